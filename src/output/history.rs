//! `history.csv`: a row per iteration, on disk as soon as the iteration ends.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::folder::HISTORY;
use super::{OutputError, writing};
use crate::solver::{Iteration, Stage};

const HEADER: &str = "iteration,seconds,residual,cl,cd,cm,cd_pressure,cd_viscous,turbulence_residual,cfl,\
                      linear_iterations,level,stage\n";

/// The open history of a run.
#[derive(Debug)]
pub struct History {
    path: PathBuf,
    file: File,
    /// What the disk has not taken yet.
    pending: Vec<u8>,
}

impl History {
    /// Opens the history in `folder`, keeping its rows up to iteration `resumed`. A killed run may have written more
    /// of them than its checkpoint holds.
    pub fn open(folder: &Path, resumed: usize) -> Result<Self, OutputError> {
        let path = folder.join(HISTORY);
        let file = writing(&path, |path| open_at(path, resumed))?;
        Ok(Self { path, file, pending: Vec::new() })
    }

    /// A row that cannot be written is kept, with a warning, and tried again with the next.
    pub fn append(&mut self, iteration: &Iteration, seconds: f64) {
        let Iteration { level, residual, turbulence_residual, cfl, linear_iterations, coefficients: c, .. } =
            *iteration;
        let stage = match iteration.stage {
            Stage::DefectCorrection => "defect_correction",
            Stage::Newton => "newton",
            Stage::Time => "time",
        };
        let forces = [c.cl, c.cd, c.cm, c.cd_pressure, c.cd_viscous];
        let row =
            (iteration.iteration, seconds, residual, forces, turbulence_residual, cfl, linear_iterations, level, stage);
        let was_written = self.is_written();
        csv::Writer::from_writer(&mut self.pending).serialize(row).expect("numbers and a word make a row");
        if let Err(error) = self.flush()
            && was_written
        {
            tracing::warn!("{error}; no checkpoint is written until it can be");
        }
    }

    /// Whether the file has every row.
    pub fn is_written(&self) -> bool {
        self.pending.is_empty()
    }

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

fn open_at(path: &Path, resumed: usize) -> io::Result<File> {
    let mut file = File::options().create(true).read(true).append(true).open(path)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let is_kept = |row: &&str| {
        let iteration = row.split(',').next().and_then(|number| number.parse::<usize>().ok());
        row.ends_with('\n') && iteration.is_some_and(|iteration| iteration <= resumed)
    };
    match String::from_utf8_lossy(&bytes).strip_prefix(HEADER) {
        Some(rows) => {
            let kept: usize = rows.split_inclusive('\n').take_while(is_kept).map(str::len).sum();
            file.set_len((HEADER.len() + kept) as u64)?;
        }
        None => {
            file.set_len(0)?;
            file.write_all(HEADER.as_bytes())?;
        }
    }
    Ok(file)
}
