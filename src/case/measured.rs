//! The user's own data, for the plots of a report: tables of numbers under a line that names their columns.

use std::path::Path;

use crate::grid::{Input, unreadable};

/// The quantities that a column can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    X,
    Cp,
    Cf,
    Station,
    Alpha,
    Cl,
    Cd,
    Cm,
}

use Column::{Alpha, Cd, Cf, Cl, Cm, Cp, Station, X};

/// The pairs that are plotted.
const PLOTTED: [[Column; 2]; 5] = [[X, Cp], [X, Cf], [Alpha, Cl], [Alpha, Cm], [Cd, Cl]];

/// One file.
#[derive(Clone, Debug, PartialEq)]
pub struct Measured {
    pub name: String,
    columns: Vec<Option<Column>>,
    /// An empty cell is not a number.
    rows: Vec<Vec<f64>>,
}

impl Measured {
    pub(super) fn read(path: &Path) -> Result<Self, String> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let read = Input::open(path).map_err(unreadable).and_then(|input| Self::parse(name, &input.text()?));
        read.map_err(|problem| format!("{}: {problem}", path.display()))
    }

    fn parse(name: String, text: &str) -> Result<Self, String> {
        let mut table = Self { name, columns: Vec::new(), rows: Vec::new() };
        for (line, number) in text.split(['\r', '\n']).filter(|line| !line.trim().is_empty()).zip(1..) {
            let cells = cells(line);
            let values: Vec<_> =
                cells.iter().map(|cell| if cell.is_empty() { Some(f64::NAN) } else { cell.parse().ok() }).collect();
            let columns: Vec<_> = cells.iter().map(|cell| column(cell)).collect();
            if PLOTTED.iter().any(|pair| pair.iter().all(|&wanted| columns.contains(&Some(wanted)))) {
                if !table.rows.is_empty() && columns != table.columns {
                    return Err(format!(
                        "its line {number}, without blank ones, begins a table with other columns, which needs a file of its own"
                    ));
                }
                table.columns = columns;
                continue;
            }
            let known =
                || table.columns.iter().zip(&values).filter(|(column, _)| column.is_some()).map(|(_, value)| value);
            if !known().flatten().any(|value| !value.is_nan()) || line.trim_start().starts_with(['#', '%', '!']) {
                continue;
            } else if values.len() != table.columns.len() || known().any(Option::is_none) {
                return Err(format!(
                    "its line {number}, without blank ones, does not have a number for each of its {} columns",
                    table.columns.len()
                ));
            }
            table.rows.push(values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect());
        }
        if table.rows.is_empty() {
            return Err("it has no numbers under a line that names `x` and `cp` or `cf`, or two of `alpha`, `cl`, `cd` and `cm`".into());
        }
        Ok(table)
    }

    /// The values in some columns; nothing if it lacks one.
    pub fn rows<const N: usize>(&self, columns: [Column; N]) -> Vec<[f64; N]> {
        let places = columns.map(|wanted| self.columns.iter().position(|&column| column == Some(wanted)));
        let row =
            |row: &Vec<f64>| places.iter().all(Option::is_some).then(|| places.map(|place| row[place.unwrap_or(0)]));
        self.rows.iter().filter_map(row).collect()
    }
}

/// With semicolons or tabs between the cells, a comma is a decimal one.
fn cells(line: &str) -> Vec<String> {
    let line = line
        .split_once('=')
        .filter(|(word, _)| word.trim().eq_ignore_ascii_case("variables"))
        .map_or(line, |(_, rest)| rest);
    let line = line.trim_start_matches(['#', '%', '!', ' ']).trim_end_matches(' ');
    let tidy = |cell: &str| cell.trim().trim_matches('"').replace(',', ".").replace('−', "-");
    match [';', '\t', ','].into_iter().find(|&separator| line.contains(separator)) {
        Some(separator) => line.split(separator).map(tidy).collect(),
        None => line.split_whitespace().map(tidy).collect(),
    }
}

fn column(title: &str) -> Option<Column> {
    let word =
        title.split(['(', '[']).next()?.replace(|character: char| !character.is_alphanumeric(), "").to_lowercase();
    match word.as_str() {
        "x" | "xc" => Some(X),
        "cp" => Some(Cp),
        "cf" => Some(Cf),
        "station" => Some(Station),
        "alpha" | "aoa" | "α" => Some(Alpha),
        "cl" => Some(Cl),
        "cd" => Some(Cd),
        "cm" => Some(Cm),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_reads_alike_however_it_was_saved() {
        for text in [
            "x,cp\n0.5,-1.25\n1,0\n",
            "Test 12, run 3\r\n\r\n\"X/C\", \"C_p\", tap\r\n0.5, -1.25, upper\r\n,,\r\n1, 0, lower\r\n",
            "Cp (-);x/c\n-1,25;0,5\n0;1",
            "# x  cp\r  .5  -125E-2\r# a note\r 1 0\r",
            "VARIABLES = \"x\" \"cp\"\nZONE T=\"a\"\n0.5 -1.25\n1 0\n",
            "x\tcf\tcp\n0,5\t\t-1,25\n1\t3\t0\n",
        ] {
            assert_eq!(
                Measured::parse(String::new(), text).unwrap().rows([X, Cp]),
                [[0.5, -1.25], [1.0, 0.0]],
                "{text}"
            );
        }
    }

    #[test]
    fn what_is_ambiguous_is_refused_with_its_cause() {
        let faults = [("0.5 1\n", "names `x`"), ("x,cp\n0,5,1,25\n", "line 2"), ("x cp\n1 one\n", "line 2")];
        for (text, cause) in faults.into_iter().chain([("x cp\n1 2\nx cf\n1 3\n", "other columns")]) {
            assert!(Measured::parse(String::new(), text).unwrap_err().contains(cause), "{text}");
        }
    }
}
