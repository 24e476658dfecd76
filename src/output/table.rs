//! A CSV file that grows by a row for each iteration, whose number is its first column.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use serde::Serialize;

use super::{OutputError, writing};
use crate::ownership;

#[derive(Debug)]
pub(super) struct Table {
    path: PathBuf,
    file: File,
    /// What the disk has not taken yet.
    pending: Vec<u8>,
}

impl Table {
    /// Keeps the file's rows up to iteration `resumed`. A killed run may have written more of them than its checkpoint
    /// holds.
    pub fn open(path: PathBuf, header: &str, resumed: usize) -> Result<Self, OutputError> {
        let file = writing(&path, |path| {
            ownership::check(path).map_err(io::Error::other)?;
            // A backup made of hard links must not be cut and continued with it.
            if path.metadata().is_ok_and(|file| file.nlink() > 1) {
                ownership::replace(path, |copy| fs::copy(path, copy).map(drop))?;
            }
            let (mut file, header) =
                (File::options().create(true).read(true).append(true).open(path)?, format!("{header}\n"));
            let kept = bytes_to_keep(&file, &header, resumed)?;
            file.set_len(kept)?;
            if kept == 0 {
                file.write_all(header.as_bytes())?;
            }
            Ok(file)
        })?;
        Ok(Self { path, file, pending: Vec::new() })
    }

    pub fn push(&mut self, row: impl Serialize) {
        self.pending.extend(rows(|rows| rows.serialize(row)));
    }

    /// Rows that cannot be written are kept for the next time.
    pub fn flush(&mut self) -> Result<(), OutputError> {
        writing(&self.path, |_| {
            while !self.pending.is_empty() {
                match self.file.write(&self.pending)? {
                    0 => return Err(io::ErrorKind::WriteZero.into()),
                    written => self.pending.drain(..written),
                };
            }
            Ok(())
        })
    }
}

/// The text of the rows that `add` gives.
pub(crate) fn rows(add: impl FnOnce(&mut csv::Writer<Vec<u8>>) -> csv::Result<()>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).buffer_capacity(512).from_writer(Vec::new());
    add(&mut writer).expect("numbers and words make rows");
    writer.into_inner().expect("memory takes them")
}

/// Zero if the file has another header.
fn bytes_to_keep(file: &File, header: &str, resumed: usize) -> io::Result<u64> {
    let is_kept = |row: &str| {
        let iteration = row.split(',').next().and_then(|number| number.parse::<usize>().ok());
        row.ends_with('\n') && iteration.is_some_and(|iteration| iteration <= resumed)
    };
    let (mut reader, mut line, mut kept) = (BufReader::new(file), Vec::new(), 0);
    loop {
        line.clear();
        reader.read_until(b'\n', &mut line)?;
        if !(if kept == 0 { line == header.as_bytes() } else { is_kept(&String::from_utf8_lossy(&line)) }) {
            return Ok(kept);
        }
        kept += line.len() as u64;
    }
}
