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
    rows: csv::Writer<File>,
}

impl History {
    /// Opens the history in `folder`, keeping its rows up to iteration `resumed`. A killed run may have written more
    /// of them than its checkpoint holds.
    pub fn open(folder: &Path, resumed: usize) -> Result<Self, OutputError> {
        let path = folder.join(HISTORY);
        let file = writing(&path, |path| open_at(path, resumed))?;
        Ok(Self { path, rows: csv::WriterBuilder::new().has_headers(false).from_writer(file) })
    }

    pub fn append(&mut self, iteration: &Iteration, seconds: f64) -> Result<(), OutputError> {
        let Iteration { level, residual, turbulence_residual, cfl, linear_iterations, coefficients: c, .. } =
            *iteration;
        let stage = match iteration.stage {
            Stage::DefectCorrection => "defect_correction",
            Stage::Newton => "newton",
        };
        let forces = [c.cl, c.cd, c.cm, c.cd_pressure, c.cd_viscous];
        let row =
            (iteration.iteration, seconds, residual, forces, turbulence_residual, cfl, linear_iterations, level, stage);
        writing(&self.path, |_| {
            self.rows.serialize(row)?;
            self.rows.flush()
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
