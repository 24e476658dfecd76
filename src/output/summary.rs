//! `summary.json`: how a run ended, and its forces.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use fulmar_kernels::Transfers;
use serde::{Serialize, Serializer};

use super::folder::SUMMARY;
use super::{Averages, OutputError, Spread, replacing};
use crate::case::{Settings, Setup};
use crate::grid::Point;
use crate::solver::{Coefficients, Outcome, Status};

/// The content of `summary.json`. A number that is not finite is written as `null`.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    #[serde(serialize_with = "status_word")]
    pub status: Status,
    #[serde(flatten)]
    pub forces: Forces,
    /// Of a run in time: the time that it has reached, and its forces since `time.average_from`.
    pub time: Option<f64>,
    pub averages: Option<Averages>,
    /// Of a steady run that stalled, or reached its iteration limit, on the user's grid.
    pub spread: Option<Spread>,
    /// The least and greatest CL of a steady run whose flow is probably unsteady, whether or not it converged.
    pub restless_cl: Option<[f64; 2]>,
    pub mach: f64,
    pub alpha: f64,
    pub iterations: usize,
    pub linear_iterations: usize,
    pub residual_drop: f64,
    pub cells: usize,
    #[serde(flatten)]
    pub execution: Execution,
    /// Every wall by its name, whether or not it counts towards the total.
    pub boundaries: BTreeMap<String, Forces>,
    pub worst_cell: Option<CellPlace>,
    pub version: &'static str,
    pub case: Settings,
}

/// Force and moment coefficients.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Forces {
    pub cl: f64,
    pub cd: f64,
    pub cd_pressure: f64,
    pub cd_viscous: f64,
    pub cm: f64,
}

impl From<Coefficients> for Forces {
    fn from(Coefficients { cl, cd, cd_pressure, cd_viscous, cm }: Coefficients) -> Self {
        Self { cl, cd, cd_pressure, cd_viscous, cm }
    }
}

/// Where a run ran, and for how long.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Execution {
    pub ranks: usize,
    pub threads: usize,
    /// `cpu`, `gpu` or `hybrid`.
    pub device: &'static str,
    pub device_name: String,
    pub seconds: Seconds,
    /// Of a run that has a GPU.
    pub transfers: Option<Copies>,
    /// The most bytes of the host's memory that any one rank has held.
    pub peak_memory: Option<u64>,
}

/// Wall-clock times. The total includes writing the results.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Seconds {
    pub setup: f64,
    pub solve: f64,
    pub total: f64,
}

/// The bytes that have crossed between hosts and GPUs, in the same spans of time.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Copies {
    pub setup: Transfers,
    pub solve: Transfers,
    pub total: Transfers,
}

/// A cell as the user knows it: counted from 1, in the file's indices and axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CellPlace {
    pub block: usize,
    pub i: usize,
    pub j: usize,
    pub k: usize,
    pub position: Point,
}

impl fmt::Display for CellPlace {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { block, i, j, k, position: [x, y, z] } = self;
        write!(formatter, "block {block}, i = {i}, j = {j}, k = {k}, at ({x:.6e}, {y:.6e}, {z:.6e})")
    }
}

impl Summary {
    pub fn new(Setup { grid, problem, settings }: &Setup, outcome: &Outcome, execution: Execution) -> Self {
        let boundaries =
            outcome.boundaries.iter().map(|&(wall, forces)| (grid.boundaries[wall].name.clone(), forces.into()));
        let worst_cell = outcome.worst_cell.map(|worst| {
            let [i, j, k] = grid.frame.file_cell(worst.block, worst.cell);
            CellPlace { block: worst.block + 1, i, j, k, position: grid.frame.to_file(worst.position) }
        });
        Self {
            status: outcome.status,
            forces: outcome.coefficients.into(),
            time: None,
            averages: None,
            spread: None,
            restless_cl: None,
            mach: problem.flow.mach,
            alpha: problem.flow.alpha,
            iterations: outcome.iterations,
            linear_iterations: outcome.linear_iterations,
            residual_drop: if problem.time.is_some() { f64::NAN } else { outcome.residual_drop },
            cells: grid.cell_count(),
            execution,
            boundaries: boundaries.collect(),
            worst_cell,
            version: env!("CARGO_PKG_VERSION"),
            case: settings.clone(),
        }
    }

    /// Writes `summary.json` in `folder`.
    pub fn write(&self, folder: &Path) -> Result<(), OutputError> {
        replacing(&folder.join(SUMMARY), |path| std::fs::write(path, serde_json::to_string_pretty(self)? + "\n"))
    }
}

fn status_word<S: Serializer>(status: &Status, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match status {
        Status::Converged => "converged",
        Status::Finished => "finished",
        Status::IterationLimit => "iteration_limit",
        Status::TimeLimit => "time_limit",
        Status::Interrupted => "interrupted",
        Status::Stalled => "stalled",
        Status::Diverged => "diverged",
    })
}
