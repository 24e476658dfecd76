//! `history.csv` and `probes.csv`: a row per iteration.

use std::path::Path;

use super::folder::{HISTORY, PROBES};
use super::layout::file_name;
use super::table::Table;
use super::{OutputError, removing};
use crate::case::Setup;
use crate::solver::{Iteration, Quantities, Stage};

const HEADER: &str = "iteration,seconds,residual,cl,cd,cm,cd_pressure,cd_viscous,turbulence_residual,cfl,\
                      linear_iterations,level,stage";
const IN_TIME: &str = ",time,step,mass,energy,kinetic_energy";

/// The open history of a run.
#[derive(Debug)]
pub struct History {
    steps: Table,
    probes: Option<Table>,
}

impl History {
    /// Opens the history in `folder`, keeping its rows up to iteration `resumed`.
    pub fn open(folder: &Path, setup: &Setup, resumed: usize) -> Result<Self, OutputError> {
        let time = setup.problem.time.as_ref();
        let further = time.map(|_| IN_TIME).or(setup.problem.flow.target_cl.map(|_| ",alpha"));
        let steps = Table::open(folder.join(HISTORY), &[HEADER, further.unwrap_or("")].concat(), resumed)?;
        let probes = match time.map_or(0, |time| time.probes.len()) {
            0 => removing(&folder.join(PROBES)).map(|()| None)?,
            count => Some(Table::open(folder.join(PROBES), &probe_header(setup, count), resumed)?),
        };
        Ok(Self { steps, probes })
    }

    /// The rows wait for [`flush`](Self::flush).
    pub fn append(&mut self, iteration: &Iteration, seconds: f64) {
        let Iteration { iteration: number, level, linear_iterations, coefficients: c, .. } = *iteration;
        let stage = match iteration.stage {
            Stage::DefectCorrection => "defect_correction",
            Stage::Newton => "newton",
            Stage::Time => "time",
        };
        let [residual, cfl] = [iteration.residual, iteration.cfl]
            .map(|value| Some(value).filter(|value| iteration.time_step.is_none() || !value.is_nan()));
        let forces = [c.cl, c.cd, c.cm, c.cd_pressure, c.cd_viscous];
        let row =
            (number, seconds, residual, forces, iteration.turbulence_residual, cfl, linear_iterations, level, stage);
        let Some(moment) = &iteration.time_step else { return self.steps.push((row, iteration.alpha.as_slice())) };
        self.steps.push((row, moment.time, moment.step, moment.mass, moment.energy, moment.kinetic_energy));
        if let Some(probes) = &mut self.probes {
            probes.push((number, moment.time, &moment.probes));
        }
    }

    /// Rows that cannot be written are kept for the next time.
    pub fn flush(&mut self) -> Result<(), OutputError> {
        self.steps.flush()?;
        self.probes.as_mut().map_or(Ok(()), Table::flush)
    }
}

/// Some columns of a folder's history of so many iterations, from evenly spaced rows. What is absent is not a number.
pub(super) fn read<const N: usize>(folder: &Path, names: [&str; N], iterations: usize) -> csv::Result<Vec<[f64; N]>> {
    const MOST_ROWS: usize = 4000;
    let mut reader = csv::Reader::from_path(folder.join(HISTORY))?;
    let header = reader.headers()?;
    let places = names.map(|name| header.iter().position(|title| title == name));
    let row = |row: csv::StringRecord| {
        places.map(|place| place.and_then(|place| row.get(place)?.parse().ok()).unwrap_or(f64::NAN))
    };
    reader.records().step_by(iterations.div_ceil(MOST_ROWS).max(1)).map(|read| read.map(row)).collect()
}

fn probe_header(Setup { grid, problem, .. }: &Setup, count: usize) -> String {
    let unknowns = Quantities::new(grid, problem).unknowns;
    let columns = |probe| unknowns.iter().map(move |unknown| format!(",{}_{probe}", file_name(grid, unknown)));
    format!("iteration,time{}", (1..=count).flat_map(columns).collect::<String>())
}
