//! The line that names a table's columns: what each holds, and which of them belong together.

use super::Column::{self, Alpha, Cd, Cf, Cl, Cm, Cp, Station, X};
use super::columns::{SEPARATORS, cells};

/// The pairs that are plotted.
const PLOTTED: [[Column; 2]; 5] = [[X, Cp], [X, Cf], [Alpha, Cl], [Alpha, Cm], [Cd, Cl]];
/// What may follow `x`, `cp` or `cf`.
const SURFACES: [&str; 9] = ["upper", "lower", "top", "bottom", "bot", "up", "low", "u", "l"];
/// What marks a column as the uncertainty of another.
const UNCERTAINTIES: [&str; 6] = ["err", "std", "dev", "uncert", "rms", "±"];

/// A column that is understood.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Field {
    pub place: usize,
    pub column: Column,
    /// The factor on its numbers.
    pub scale: f64,
    is_over_chord: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Header {
    pub separator: char,
    pub titles: Vec<String>,
    /// Each gives one point for each row. Several may share a column.
    pub series: Vec<Vec<Field>>,
}

impl Header {
    /// Nothing if the line names no pair that is plotted.
    pub fn parse(line: &str) -> Result<Option<Self>, String> {
        for separator in SEPARATORS {
            let titles = titles(line, separator);
            let mut fields = Vec::from_iter(titles.iter().enumerate().filter_map(|(place, title)| field(place, title)));
            if !is_plotted(&fields) {
                continue;
            } else if let Some(field) = fields.iter().find(|field| field.scale.is_nan()) {
                let title = &titles[field.place];
                return Err(format!(
                    "`{title}` may be scaled by a factor: give the plain values, under the plain name"
                ));
            } else if fields.iter().any(|field| field.is_over_chord)
                && count(&fields, X) > count(&fields, Cp).max(count(&fields, Cf))
            {
                fields.retain(|field| field.column != X || field.is_over_chord);
            }
            let series = series(&fields, &titles).ok_or(
                "it is unclear which of the repeated columns belong together: put each `x` or `alpha` before its own \
                 values, and rename the columns that are not to be drawn",
            )?;
            return Ok(Some(Self { separator, titles, series }));
        }
        Ok(None)
    }

    /// Whether a line of words starts as this header does, and so names the columns of another table.
    pub fn is_echoed_by(&self, line: &str) -> bool {
        let titles = titles(line, self.separator);
        let is_named = |title: &String| title.parse::<f64>().is_err() && !title.contains('=');
        titles.len() > 1 && titles[0].eq_ignore_ascii_case(&self.titles[0]) && titles.iter().all(is_named)
    }

    /// The number of columns up to the last that is understood.
    pub fn needed(&self) -> usize {
        self.series.iter().flatten().map(|field| field.place + 1).max().unwrap_or(0)
    }

    /// Whether the columns that are understood are in their places in a row of these cells.
    pub fn fits(&self, cells: &[String], separator: char) -> bool {
        let (width, needed) = (self.titles.len(), self.needed());
        if cells.len() >= width {
            let ends_in_a_note = needed < width && cells[width - 1].starts_with(char::is_alphabetic);
            return ends_in_a_note || cells[width..].iter().all(String::is_empty);
        }
        // Between spaces, a name of two words such as XFOIL's `Top Xtr` looks like two columns.
        let is_one_word =
            |(place, title): (usize, &String)| field(place, title).is_some() || title.eq_ignore_ascii_case("cdp");
        let is_certain = match self.separator {
            ' ' => self.titles[..needed].iter().enumerate().all(is_one_word),
            own => own == separator,
        };
        cells.len() >= needed && is_certain
    }
}

/// Between spaces, a unit or a surface stays with the name before it.
fn titles(line: &str, separator: char) -> Vec<String> {
    let mut titles: Vec<String> = Vec::new();
    for cell in cells(line, separator) {
        let word = cell.to_lowercase();
        let is_qualifier =
            word.starts_with(['(', '[']) || ["deg", "degrees", "rad", "upper", "lower"].contains(&&*word);
        match titles.last_mut() {
            Some(last) if separator == ' ' && is_qualifier => *last += &format!(" {cell}"),
            _ => titles.push(cell),
        }
    }
    while titles.pop_if(|title| title.is_empty()).is_some() {}
    titles
}

/// The scale is not a number if the title has a factor, which may as well have multiplied as divided the values.
fn field(place: usize, title: &str) -> Option<Field> {
    let title = title.to_lowercase().replace(['−', '–'], "-").replace(['$', '\\', '{', '}'], "");
    let (name, unit) = title.split_at(title.find(['(', '[', ',', '%', '*', '×']).unwrap_or(title.len()));
    let word = name.replace([' ', '_', '.', '°'], "");
    let negated = ["-", "minus", "neg"].iter().find_map(|sign| word.strip_prefix(sign));
    let word = negated.unwrap_or(&word).replace("x/l", "xc").replace("xoverc", "xc").replace("x/c", "xc");
    let word = word.replace('-', "");
    let is = |stems: &[&str], endings: &[&str]| {
        stems.iter().filter_map(|stem| word.strip_prefix(stem)).any(|rest| rest.is_empty() || endings.contains(&rest))
    };
    let column = match &*word {
        _ if is(&["x", "xc"], &SURFACES) => X,
        _ if is(&["cp"], &SURFACES) => Cp,
        _ if is(&["cf"], &SURFACES) => Cf,
        _ if is(&["alpha", "alfa", "aoa", "α"], &["deg", "degrees", "rad"]) => Alpha,
        "station" => Station,
        "cl" => Cl,
        "cd" => Cd,
        "cm" => Cm,
        _ => return None,
    };
    let scale = match column {
        _ if UNCERTAINTIES.iter().any(|mark| unit.contains(mark)) || unit == "*" => return None,
        _ if unit.contains("10") || unit.contains("1e") => f64::NAN,
        X if unit.contains('%') => 0.01,
        Alpha if title.contains("rad") && !title.contains("grad") => 1f64.to_degrees(),
        Cd if unit.contains("count") => 1e-4,
        _ => 1.0,
    };
    let scale = if negated.is_some() { -scale } else { scale };
    Some(Field { place, column, scale, is_over_chord: word.starts_with("xc") })
}

fn count(fields: &[Field], column: Column) -> usize {
    fields.iter().filter(|field| field.column == column).count()
}

fn is_plotted(fields: &[Field]) -> bool {
    PLOTTED.iter().any(|pair| pair.iter().all(|&column| count(fields, column) > 0))
}

/// Tables side by side each start with the same quantity. Within one, `cp` or `cf` may repeat against one `x`.
fn series(fields: &[Field], titles: &[String]) -> Option<Vec<Vec<Field>>> {
    let (shared, rest): (Vec<Field>, Vec<Field>) =
        fields.iter().partition(|field| field.column == Station && count(fields, Station) == 1);
    let mut tables: Vec<_> = rest.chunk_by(|_, next| next.column != rest[0].column).collect();
    if !tables.iter().all(|table| is_plotted(table)) {
        tables = vec![&rest];
    }
    let mut all = Vec::new();
    for table in tables {
        let most = table.iter().map(|field| count(table, field.column)).max()?;
        let may_repeat = |field: &Field| {
            let is_paired = count(table, Cp).max(count(table, Cf)) == most;
            // `CL` beside `Cl` is the lift beside the rolling moment.
            let is_alike = |other: &Field| other.column != field.column || titles[other.place] == titles[field.place];
            match field.column {
                X | Station => is_paired && count(table, field.column) == most,
                Cp | Cf => count(table, X) == 1 || count(table, field.column) == most,
                Alpha => false,
                Cl | Cd | Cm => count(table, Alpha) == 1 && table.iter().all(is_alike),
            }
        };
        if !table.iter().all(|field| count(table, field.column) == 1 || may_repeat(field)) {
            return None;
        }
        for turn in 0..most {
            let is_taken = |&(at, field): &(usize, &Field)| {
                count(&table[..at], field.column) == turn
                    || matches!(field.column, X | Alpha | Station) && count(table, field.column) == 1
            };
            all.push(
                table.iter().enumerate().filter(is_taken).map(|(_, field)| *field).chain(shared.clone()).collect(),
            );
        }
    }
    Some(all)
}
