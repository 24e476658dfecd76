//! The user's own data, for the plots of a report: tables of numbers under a line that names their columns.

mod columns;
mod header;
#[cfg(test)]
mod tests;

use std::path::Path;

use columns::{SEPARATORS, cells};

use crate::grid::{Input, unreadable};
pub use columns::Column;
use header::Header;

const COMMENTS: [char; 3] = ['#', '%', '!'];
const MISSING: [&str; 6] = ["", "-", "--", "na", "n/a", "#n/a"];

/// The value of each [`Column`]. One that is absent is not a number.
type Point = [f64; Column::Cm as usize + 1];

/// One file.
#[derive(Clone, Debug, PartialEq)]
pub struct Measured {
    pub name: String,
    points: Vec<Point>,
}

impl Measured {
    pub(super) fn read(path: &Path) -> Result<Self, String> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let read = Input::open(path).map_err(unreadable).and_then(|input| Self::parse(name, &input.text()?));
        read.map_err(|problem| format!("{}: {problem}", path.display()))
    }

    fn parse(name: String, text: &str) -> Result<Self, String> {
        let mut reader = Reader::default();
        for (number, line) in lines(text) {
            reader.take(&line).map_err(|problem| format!("line {number}: {problem}"))?;
        }
        if reader.points.is_empty() {
            return Err("it has no numbers under a line that names `x` and `cp` or `cf`, `alpha` and `cl` or `cm`, or `cd` and `cl`".into());
        }
        Ok(Self { name, points: reader.points })
    }

    /// The points that have a value in each of some columns.
    pub fn rows<const N: usize>(&self, columns: [Column; N]) -> Vec<[f64; N]> {
        let rows = self.points.iter().map(|point| columns.map(|column| point[column as usize]));
        rows.filter(|row| row.iter().all(|value| value.is_finite())).collect()
    }
}

/// With their numbers. Tecplot's list of variables, which may have a line for each, becomes one line of names.
fn lines(text: &str) -> Vec<(usize, String)> {
    let (mut lines, mut is_listing) = (Vec::<(usize, String)>::new(), false);
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
        let line = line.replace('\u{a0}', " ");
        let list = line
            .split_once('=')
            .filter(|(word, _)| word.trim_matches([' ', '\t', '#']).eq_ignore_ascii_case("variables"));
        if let Some((_, listed)) = lines.last_mut().filter(|_| is_listing && line.trim_start().starts_with('"')) {
            *listed += &format!(" {line}");
        } else {
            is_listing = list.is_some();
            lines.push((number, list.map_or(&*line, |(_, names)| names).to_owned()));
        }
    }
    lines
}

#[derive(Default)]
struct Reader {
    header: Option<Header>,
    /// Whether the header is no comment, so that comments are only notes.
    has_plain_header: bool,
    points: Vec<Point>,
}

impl Reader {
    fn take(&mut self, line: &str) -> Result<(), String> {
        const OTHER: &str = "a table with other columns begins, which needs a file of its own";
        let is_comment = line.trim_start().starts_with(COMMENTS) && !line.starts_with("#N/A");
        let packed = line.to_lowercase().replace(' ', "");
        if is_comment && self.has_plain_header {
            return Ok(());
        } else if packed.contains("f=block") || packed.contains("datapacking=block") {
            return Err("Tecplot's BLOCK order is not supported: export the zone in POINT order".into());
        } else if let Some(header) = Header::parse(line.trim_start_matches(' ').trim_start_matches(COMMENTS))? {
            if !self.points.is_empty() && self.header.as_ref().is_some_and(|old| old.series != header.series) {
                return Err(OTHER.into());
            }
            (self.header, self.has_plain_header) = (Some(header), !is_comment);
            return Ok(());
        }
        let Some(header) = self.header.as_ref().filter(|_| !is_comment) else { return Ok(()) };
        let mut separators = [header.separator].into_iter().chain(SEPARATORS);
        match separators.find_map(|separator| points(header, line, separator)) {
            Some(points) => self.points.extend(points?),
            None if header.is_echoed_by(line) => return Err(OTHER.into()),
            None if has_data(header, line) => {
                return Err(format!("the row does not have a number for each of the columns {:?}", header.titles));
            }
            None => {}
        }
        Ok(())
    }
}

/// Those of a row, if its cells fit the header when it is split so.
fn points(header: &Header, line: &str, separator: char) -> Option<Result<Vec<Point>, String>> {
    let cells = Some(cells(line, separator)).filter(|cells| header.fits(cells, separator))?;
    let mut points = Vec::new();
    for series in &header.series {
        let mut point: Point = [f64::NAN; _];
        for field in series {
            point[field.column as usize] = field.scale * number(&cells[field.place])?;
        }
        let has = |column: Column| !point[column as usize].is_nan();
        if series.iter().any(|field| field.column == Column::Station) && !has(Column::Station) && has(Column::X) {
            return Some(Err("the row has no station: give it in every row".into()));
        }
        points.extend(series.iter().any(|field| has(field.column)).then_some(point));
    }
    Some(Ok(points))
}

/// Whether a line that fits no header was meant as a row, and is no title or setting.
fn has_data(header: &Header, line: &str) -> bool {
    let starts_as_number = |cell: &str| {
        cell.trim_start_matches([' ', '\t', '"', '-', '−', '+', '.']).starts_with(|first: char| first.is_ascii_digit())
    };
    let holds_numbers = |separator| {
        let cells = cells(line, separator);
        header.series.iter().flatten().filter_map(|field| cells.get(field.place)).any(|cell| starts_as_number(cell))
    };
    let is_setting = line.contains('=') && !starts_as_number(line);
    !is_setting && (holds_numbers(header.separator) || starts_as_number(line))
}

/// A comma within a cell is a decimal one.
fn number(cell: &str) -> Option<f64> {
    let cell = cell.to_lowercase().replace(['−', '–'], "-");
    if MISSING.contains(&&*cell) { Some(f64::NAN) } else { cell.replace(',', ".").replace('d', "e").parse().ok() }
}
