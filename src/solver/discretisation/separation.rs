//! How much of the walls has reversed flow.

use fulmar_kernels::{CellSampler, DeviceGrid, Transport};
use glam::DVec3;

use crate::exchange::Comm;
use crate::partition::{Ghosts, Level, Metrics};
use crate::solver::config::SolverConfig;
use crate::solver::error::Result;

/// A flow with a larger [separated fraction](WallCells::separated_fraction) may be unsteady, or have other steady states.
pub const LARGE_SEPARATION: f64 = 0.12;
/// Flow within this angle, in radians, of crossing the stream is not reversed. On a base, round-off would else decide.
const CROSSFLOW: f64 = 1e-3;

/// This rank's cells beside the walls that count towards the forces and stand still.
#[derive(Default)]
pub struct WallCells {
    places: Vec<u32>,
    areas: Vec<f64>,
    dimensions: usize,
    comm: Comm,
    probes: Option<CellSampler>,
}

impl WallCells {
    pub fn new(level: &Level, ghosts: &Ghosts, metrics: &Metrics, config: &SolverConfig, comm: Comm) -> Self {
        let dimensions = level.dimensions();
        let counts = |boundary: &usize| {
            let condition = &config.conditions[*boundary];
            let moves = condition.kind.is_no_slip() && condition.given[1..=dimensions].iter().any(|&u| u != 0.0);
            config.walls[*boundary] == Some(true) && !moves
        };
        let faces = (0..config.walls.len()).filter(counts).flat_map(|boundary| &ghosts.boundaries[boundary]);
        let (places, areas) =
            faces.map(|face| (level.place(face.cell) as u32, metrics.side(face.cell, face.face).1.length())).unzip();
        Self { places, areas, dimensions, comm, probes: None }
    }

    /// The share of the walls' area beside which the flow runs against `stream`. All ranks call this together.
    pub fn separated_fraction(&mut self, grid: &DeviceGrid, stream: DVec3) -> Result<f64> {
        let probes = self.probes.take().map_or_else(|| CellSampler::new(grid, &self.places), Ok)?;
        let states = self.probes.insert(probes).read(grid)?;
        let is_reversed = |state: &[f64]| {
            let velocity = DVec3::from(std::array::from_fn(|a| if a < self.dimensions { state[1 + a] } else { 0.0 }));
            velocity.dot(stream) < -CROSSFLOW * velocity.length()
        };
        let cells = states.chunks(grid.unknowns()).zip(&self.areas);
        let reversed = cells.filter(|(state, _)| is_reversed(state)).map(|(_, area)| area).sum();
        let all = self.comm.gather(&[reversed, self.areas.iter().sum()]);
        let [reversed, whole] = [0, 1].map(|first| all.iter().skip(first).step_by(2).sum::<f64>());
        Ok(if reversed > 0.0 { reversed / whole } else { 0.0 })
    }
}
