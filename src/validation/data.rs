//! Published tables of numbers, in Tecplot's text format as NASA's Turbulence Modeling Resource uses it.

use std::path::PathBuf;

use super::{Result, ValidationError};
use crate::grid::{Input, unreadable};
use crate::output::Points;

pub struct Table {
    path: PathBuf,
    /// Each with the line that begins it. The first has the rows before any such line.
    zones: Vec<(String, Vec<Vec<f64>>)>,
}

impl Table {
    pub fn read(path: PathBuf) -> Result<Self> {
        let text = Input::open(&path).map_err(unreadable).and_then(|input| Ok(input.text()?.to_lowercase()));
        let mut zones = vec![(String::new(), Vec::new())];
        for line in text.map_err(|problem| ValidationError::Data(path.clone(), problem))?.lines().map(str::trim) {
            let words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
            if line.starts_with("zone") {
                zones.push((line.into(), Vec::new()));
            } else if let Ok(row) = words.map(str::parse).collect::<std::result::Result<Vec<f64>, _>>() {
                zones.last_mut().expect("there is a zone").1.extend((row.len() > 1).then_some(row));
            }
        }
        Ok(Self { path, zones })
    }

    /// Some columns, counted from 0, of the first zone whose title has all these words in it.
    pub fn columns<const N: usize>(&self, words: &[&str], columns: [usize; N]) -> Result<Vec<[f64; N]>> {
        let is_wide = |row: &Vec<f64>| columns.iter().all(|&column| column < row.len());
        let mut zones = self.zones.iter().filter(|(_, rows)| !rows.is_empty() && rows.iter().all(is_wide));
        let (_, rows) = zones.find(|(title, _)| words.iter().all(|word| title.contains(word))).ok_or_else(|| {
            let problem = format!("this has no zone {words:?} with the columns {:?}", columns.map(|column| column + 1));
            ValidationError::Data(self.path.clone(), problem)
        })?;
        Ok(rows.iter().map(|row| columns.map(|column| row[column])).collect())
    }

    pub fn points(&self, words: &[&str]) -> Result<Points> {
        self.columns(words, [0, 1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zones_are_found_by_their_titles_however_the_file_was_saved() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text =
            "\u{feff}# x\r\nVARIABLES=\"x\"\r\nZONE, T=\"Upper\"\r\n.5\t-1E-1\r\n\r\nzone t=\"lower\"\r\n1, 2, 3\r\n";
        std::fs::write(&file, text).unwrap();
        let table = Table::read(file.path().into()).unwrap();
        assert_eq!(table.points(&["upper"]).unwrap(), [[0.5, -0.1]]);
        assert_eq!(table.columns(&[], [2, 0]).unwrap(), [[3.0, 1.0]]);
        assert!(table.points(&["side"]).unwrap_err().to_string().contains("no zone [\"side\"]"));
    }
}
