//! `summary.json`: how a run ended, and its forces.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use fulmar_kernels::Transfers;
use serde::Serialize;

use super::folder::SUMMARY;
use super::hinge::hinge_moment;
use super::{Averages, BoundaryLayer, Dimensional, ForceStatistics, Loads, OutputError, Spread, Transition, replacing};
use crate::case::{Settings, Setup};
use crate::grid::{Grid, Point};
use crate::runtime::Devices;
use crate::solver::{Coefficients, LiftPeak, Outcome, Status};

/// The content of `summary.json`. A number that is not finite is written as `null`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How it ended.
    pub status: Status,
    /// Of the whole body.
    #[serde(flatten)]
    pub forces: Coefficients,
    /// All that the run warned of.
    pub warnings: Vec<String>,
    /// Of a run in time: the time that it has reached, and its forces since `time.average_from`.
    pub time: Option<f64>,
    /// Of the forces of a run in time, since `time.average_from`.
    pub averages: Option<Averages>,
    /// Of a steady run that stalled, or reached its iteration limit, on the user's grid.
    pub spread: Option<Spread>,
    /// The least and greatest CL of a steady run that has not converged, and whose flow is probably unsteady.
    pub restless_cl: Option<[f64; 2]>,
    /// The share of the walls' area with reversed flow.
    pub separated_fraction: f64,
    #[serde(skip)]
    pub(super) bubble_fraction: f64,
    /// Of an airfoil in viscous flow.
    pub transition: Option<Transition>,
    /// On each side of a section, or of a wing's stations.
    pub boundary_layers: Vec<BoundaryLayer>,
    /// Of `grid.flap`, over the dynamic pressure and the square of its chord; positive if it turns the trailing edge down.
    pub hinge_moment: Option<f64>,
    /// Of a run whose target lift is beyond the stall.
    pub lift_peak: Option<LiftPeak>,
    /// Of the free stream.
    pub mach: f64,
    /// The angle of attack, in degrees.
    pub alpha: f64,
    /// Nonlinear steps on all grids, or steps in time.
    pub iterations: usize,
    /// Applications of the preconditioner on the user's grid.
    pub linear_iterations: usize,
    /// Orders of magnitude below the free stream's residual.
    pub residual_drop: f64,
    /// Of the user's grid.
    pub cells: usize,
    /// Where it ran, and for how long.
    #[serde(flatten)]
    pub execution: Execution,
    /// Every wall by its name, whether or not it counts towards the total.
    pub boundaries: BTreeMap<String, Coefficients>,
    /// All six components, by boundary too.
    pub loads: Loads,
    /// If `output.dimensional` asks for it.
    pub dimensional: Option<Dimensional>,
    /// Of a run that stalled or diverged: where the residual is largest.
    pub worst_cell: Option<CellPlace>,
    /// Of Fulmar.
    pub version: &'static str,
    /// With every default filled in.
    pub case: Settings,
}

/// Where a run ran, and for how long.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Execution {
    /// Processes.
    pub ranks: usize,
    /// Of each rank.
    pub threads: usize,
    /// `cpu`, `gpu` or `hybrid`.
    pub device: &'static str,
    /// The GPU's model, or the CPU's instruction set.
    pub device_name: String,
    /// On the clock.
    pub seconds: Seconds,
    /// Of a run that has a GPU.
    pub transfers: Option<Copies>,
    /// The most bytes of the host's memory that any one rank has held.
    pub peak_memory: Option<u64>,
}

impl Execution {
    /// With no times yet. It is called inside the run's pool.
    pub(crate) fn on(device: &Devices) -> Self {
        let ranks = if device.comm().is_threads() { 1 } else { device.comm().count() };
        Self {
            ranks,
            threads: rayon::current_num_threads(),
            device: device.kind(),
            device_name: device.name(),
            ..Self::default()
        }
    }
}

/// Wall-clock times. The total includes writing the results.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Seconds {
    /// Before the first iteration.
    pub setup: f64,
    /// From then to the last.
    pub solve: f64,
    /// In all.
    pub total: f64,
}

/// The bytes that have crossed between hosts and GPUs, in the same spans of time.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Copies {
    /// Before the first iteration.
    pub setup: Transfers,
    /// From then to the last.
    pub solve: Transfers,
    /// In all.
    pub total: Transfers,
}

/// A cell as the user knows it: counted from 1, in the file's indices and axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CellPlace {
    /// Its block.
    pub block: usize,
    /// Its first index.
    pub i: usize,
    /// Its second.
    pub j: usize,
    /// Its third; 1 in 2-D.
    pub k: usize,
    /// Of its centre.
    pub position: Point,
}

impl CellPlace {
    pub(crate) fn new(grid: &Grid, block: usize, cell: [usize; 3]) -> Self {
        let [i, j, k] = grid.frame.file_cell(block, cell);
        Self { block: block + 1, i, j, k, position: grid.frame.to_file(grid.blocks[block].centre(cell)) }
    }
}

impl fmt::Display for CellPlace {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { block, i, j, k, position: [x, y, z] } = self;
        write!(formatter, "block {block}, i = {i}, j = {j}, k = {k}, at ({x:.6e}, {y:.6e}, {z:.6e})")
    }
}

impl Summary {
    #[doc(hidden)]
    pub fn new(setup @ Setup { grid, problem, settings, .. }: &Setup, outcome: &Outcome, execution: Execution) -> Self {
        let boundaries =
            outcome.boundaries.iter().map(|&(wall, forces, _)| (grid.boundaries[wall].name.clone(), forces));
        let worst_cell = outcome.worst_cell.map(|worst| CellPlace::new(grid, worst.block, worst.cell));
        Self {
            status: outcome.status,
            warnings: Vec::new(),
            forces: outcome.coefficients,
            time: None,
            averages: None,
            spread: None,
            restless_cl: None,
            separated_fraction: outcome.separated_fraction,
            bubble_fraction: setup.problem.bubble_fraction(),
            transition: None,
            boundary_layers: Vec::new(),
            hinge_moment: hinge_moment(setup, &outcome.surface),
            lift_peak: outcome.lift_peak,
            mach: problem.flow.mach,
            alpha: outcome.alpha,
            iterations: outcome.iterations,
            linear_iterations: outcome.linear_iterations,
            residual_drop: outcome.residual_drop,
            cells: grid.cell_count(),
            execution,
            boundaries: boundaries.collect(),
            loads: Loads::new(setup, outcome),
            dimensional: Dimensional::new(setup, outcome),
            worst_cell,
            version: env!("CARGO_PKG_VERSION"),
            case: settings.clone(),
        }
    }

    pub(crate) fn with_layers(self, boundary_layers: Vec<BoundaryLayer>) -> Self {
        Self { transition: Transition::of(&boundary_layers), boundary_layers, ..self }
    }

    /// With what the steps have told, and with the warnings so far, to which those about the solution are added.
    pub(crate) fn after(self, time: Option<f64>, statistics: &ForceStatistics, warnings: Vec<String>) -> Self {
        let spread = statistics.spread().filter(|_| matches!(self.status, Status::Stalled | Status::IterationLimit));
        let restless_cl = statistics.oscillating_lift().filter(|_| spread.is_some_and(|spread| spread.swings()));
        let summary = Self { time, averages: statistics.averages(), spread, restless_cl, ..self };
        Self { warnings: [warnings, summary.solution_warnings()].concat(), ..summary }
    }

    /// Writes `summary.json` in `folder`.
    #[doc(hidden)]
    pub fn write(&self, folder: &Path) -> Result<(), OutputError> {
        replacing(&folder.join(SUMMARY), |path| std::fs::write(path, serde_json::to_string_pretty(self)? + "\n"))
    }
}
