//! The numbers in a coordinate file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use glam::DVec2;

use super::ShapeError;

const MOST_BYTES: u64 = 2 << 20;
const MOST_ROWS: usize = 10_000;
/// The fewest rows that make a section, and the most that may come before its points.
const FEWEST_ROWS: usize = 9;
const HEADER_ROWS: usize = 3;

/// A point, and the line of the file that it is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Vertex {
    pub at: DVec2,
    pub line: usize,
}

/// A line that holds only numbers.
#[derive(Clone)]
struct Row {
    numbers: Vec<f64>,
    line: usize,
}

/// Any other line that is not blank.
struct TextLine {
    fields: Vec<String>,
    line: usize,
}

pub(super) fn read(path: &Path) -> Result<String, ShapeError> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| ShapeError::new(format!("cannot read {}: {error}", path.display())))? as u64 > MOST_BYTES {
        return Err(ShapeError::new(format!("the file is longer than the limit of {} MiB", MOST_BYTES >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The points of a file in its own order, without its titles, counts, notes and further tables.
pub(super) fn vertices(text: &str) -> Result<Vec<Vertex>, ShapeError> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let (mut rows, mut prose) = (Vec::new(), Vec::new());
    for (fields, line) in text.split(['\n', '\r']).map(fields).zip(1..) {
        // NACA's tables put a row of dots where they give no ordinate.
        if fields.last().is_none_or(|last| last.chars().all(|c| c == '.')) {
            continue;
        }
        match fields.iter().map(|field| number(field)).collect() {
            Some(numbers) => rows.push(Row { numbers, line }),
            None => prose.push(TextLine { fields, line }),
        }
        if rows.len() > MOST_ROWS {
            return Err(ShapeError::new(format!("it has more than the limit of {MOST_ROWS} points")));
        }
    }
    let (rows, notes) = rows.split_at(table_length(&rows, &prose));
    let has_reference = prose.iter().flat_map(|prose| &prose.fields).any(|word| word.eq_ignore_ascii_case("NumCoords"));
    let rows = without_header(rows, has_reference)?;
    if let Some(TextLine { fields, line }) = prose.iter().find(|prose| prose.is_damaged(rows)) {
        return Err(ShapeError::at(*line, format!("{:?} is not a row of numbers", fields.join(" "))));
    }
    let vertices = columns(rows)?;
    let width = rows[0].numbers.len();
    let further: Vec<_> = notes.iter().filter(|row| row.numbers.len() == width).cloned().collect();
    if further.len() >= FEWEST_ROWS && has_both_surfaces(&further) {
        return Err(second_element(further[0].line));
    }
    Ok(vertices)
}

fn second_element(line: usize) -> ShapeError {
    ShapeError::at(line, "a second element starts here, and only one can be meshed")
}

/// The number of rows before the notes. These start once both surfaces are given: at a line of text, or at a row of
/// another width that a blank line sets off.
fn table_length(rows: &[Row], prose: &[TextLine]) -> usize {
    let starts_notes = |&n: &usize| {
        let (last, next) = (&rows[n - 1], &rows[n]);
        let width = last.numbers.len();
        let is_set_off = match prose.get(prose.partition_point(|prose| prose.line < last.line)) {
            Some(text) if text.line < next.line => {
                !(text.fields.len() <= width
                    && text.has_number()
                    && (next.numbers.len(), next.line) == (width, last.line + 2))
            }
            _ => next.line > last.line + 1 && next.numbers.len() != width,
        };
        is_set_off && has_both_surfaces(&rows[HEADER_ROWS..n])
    };
    (FEWEST_ROWS..rows.len()).find(starts_notes).unwrap_or(rows.len())
}

/// Whether rows pass the middle of the chord twice, not counting a jump from one end to the other.
fn has_both_surfaces(rows: &[Row]) -> bool {
    let Ok(vertices) = columns(rows) else { return false };
    let [low, high] = [f64::min, f64::max].map(|pick| vertices.iter().map(|vertex| vertex.at.x).fold(f64::NAN, pick));
    let passes = |edge: &&[Vertex]| {
        let [from, to] = [edge[0], edge[1]].map(|vertex| (vertex.at.x - low) / (high - low));
        (from < 0.5) != (to < 0.5) && (to - from).abs() < 0.8
    };
    vertices.windows(2).filter(passes).count() >= 2
}

/// Splits a line, up to any comment. A comma is a decimal mark only if something else parts the numbers.
fn fields(line: &str) -> Vec<String> {
    let line = line.split(['#', '!']).next().unwrap_or_default();
    let parts = line.split(|c: char| c.is_whitespace() || ";|\"'()[]\u{1a}".contains(c));
    let parts: Vec<_> = parts.map(|part| part.trim_matches(',')).filter(|part| !part.is_empty()).collect();
    if parts.len() > 1 && !line.contains('.') {
        return parts.iter().map(|part| part.replace(',', ".")).collect();
    }
    parts.iter().flat_map(|part| part.split(',')).filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

/// Also reads Fortran's exponents and a typesetter's minus sign.
fn number(field: &str) -> Option<f64> {
    field.replace(['d', 'D'], "e").replace('\u{2212}', "-").parse().ok().filter(|value: &f64| value.abs() < 1e30)
}

impl TextLine {
    fn has_number(&self) -> bool {
        self.fields.iter().any(|field| starts_as_number(field))
    }

    /// Whether it was meant to be one of the table's rows, unlike a title, a label or a note.
    fn is_damaged(&self, rows: &[Row]) -> bool {
        let (first, last) = (&rows[0], &rows[rows.len() - 1]);
        if (first.line..last.line).contains(&self.line) {
            return self.has_number();
        }
        // A first or last row lies next to the table, and its x is near that of its neighbour.
        let (neighbour, field) = (if self.line < first.line { first } else { last }, &self.fields[0]);
        let x = (1..=field.len().min(32)).rev().find_map(|end| number(field.get(..end)?));
        let size = rows.iter().map(|row| (row.numbers[0] - neighbour.numbers[0]).abs());
        self.line.abs_diff(neighbour.line) == 1
            && self.fields.len() <= first.numbers.len()
            && field.contains('.')
            && !field.ends_with('%')
            && x.is_some_and(|x| (x - neighbour.numbers[0]).abs() <= 0.15 * size.fold(0.0, f64::max))
    }
}

fn starts_as_number(field: &str) -> bool {
    field.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
}

/// Drops the numbers that may come before the points: a name, a count, the domain of an MSES file, Lednicer's counts,
/// and the reference point of an AeroDyn file.
fn without_header(rows: &[Row], has_reference: bool) -> Result<&[Row], ShapeError> {
    if rows.len() < 5 {
        return Err(ShapeError::new(
            "it holds no table of coordinates: give only x and y on each line, as plain UTF-8 text",
        ));
    }
    let width = rows[rows.len() / 2].numbers.len();
    let rows = &rows[rows.iter().take(2).take_while(|row| row.numbers.len() != width).count()..];
    let (first, rest) = (&rows[0], &rows[1..]);
    let &[upper, lower] = &first.numbers[..] else { return Ok(rows) };
    // The first point of a drawing lies next to the second, even if it is whole numbers.
    let point = |row: &Row| DVec2::new(row.numbers[0], row.numbers[row.numbers.len() - 1]);
    let size = rest.iter().map(|row| point(row).distance(point(&rest[0]))).fold(0.0, f64::max);
    let is_far = point(first).distance(point(&rest[0])) > 0.25 * size;
    if [upper, lower].iter().any(|count| count.fract() != 0.0 || *count < 2.0) {
        let is_set_off = rest[0].line - first.line > rest[1].line - rest[0].line;
        return Ok(if is_far && (has_reference || is_set_off) { rest } else { rows });
    }
    let second_start = rest.get(upper as usize).map(|row| point(row).distance(point(&rest[0])));
    let counted = upper + lower == rest.len() as f64;
    if counted && (is_far || second_start.is_some_and(|distance| distance < 0.01 * size)) {
        return Ok(rest);
    }
    if is_far {
        return Err(ShapeError::at(
            first.line,
            format!("it counts {upper} and {lower} points, but {} follow", rest.len()),
        ));
    }
    Ok(rows)
}

/// Takes x and y from two columns, from three of which one is constant, or from a table of x and both ordinates.
fn columns(rows: &[Row]) -> Result<Vec<Vertex>, ShapeError> {
    let width = rows[rows.len() / 2].numbers.len();
    if let Some(row) = rows.iter().find(|row| row.numbers.len() != width) {
        return Err(ShapeError::at(row.line, format!("expected {width} numbers, found {}", row.numbers.len())));
    }
    if let Some(row) = rows.iter().find(|row| row.numbers == [999.0; 2]) {
        return Err(second_element(row.line));
    }
    let pair = |x: usize, y: usize| {
        rows.iter().map(move |row| Vertex { at: DVec2::new(row.numbers[x], row.numbers[y]), line: row.line })
    };
    let varies = |&column: &usize| rows.iter().any(|row| row.numbers[column] != rows[0].numbers[column]);
    let is_station = |pair: &[Row]| (pair[1].numbers[0] - pair[0].numbers[0]).signum();
    let has_stations = rows.windows(2).map(is_station).sum::<f64>().abs() == (rows.len() - 1) as f64;
    match (width, &(0..width).filter(varies).collect::<Vec<_>>()[..]) {
        (1, _) => Err(ShapeError::at(rows[0].line, "it has one column: give x and y on each line")),
        (2, _) => Ok(pair(0, 1).collect()),
        (3, &[x, y]) if !has_stations || x > 0 => Ok(pair(x, y).collect()),
        (3, [_, _, _]) if has_stations && !is_numbering(rows) => Ok(pair(0, 1).rev().chain(pair(0, 2)).collect()),
        _ => {
            Err(ShapeError::at(rows[0].line, format!("cannot tell which of {width} columns to use: give only x and y")))
        }
    }
}

/// Whether the first column counts the rows.
fn is_numbering(rows: &[Row]) -> bool {
    rows.windows(2).all(|pair| pair[1].numbers[0] == pair[0].numbers[0] + 1.0)
}

pub(super) fn furthest(vertices: &[Vertex], measure: impl Fn(DVec2) -> f64) -> usize {
    (0..vertices.len()).max_by(|&a, &b| measure(vertices[a].at).total_cmp(&measure(vertices[b].at))).unwrap_or(0)
}
