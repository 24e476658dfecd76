//! What one rank does in a run, steady or in time. All ranks make the same calls together.

use fulmar_kernels::{Device, DeviceGrid, Snapshot, Transport};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::config::SolverConfig;
use super::discretisation::forces::ForceSurfaces;
use super::restart::RestartState;
use super::results::{Coefficients, Iteration, LiftPeak, Status, WallFace};
use super::scales::Scales;
use super::steady::Steady;
use super::unsteady::Unsteady;
use super::{Result, SolverError};
use crate::exchange::Comm;
use crate::grid::Point;
use crate::partition::{Cell, GlobalTopology, Hierarchy, Nodes};

/// Arrays of values are on the rank's cells of the finest level, one quantity after another.
pub trait Driver: Send {
    fn hierarchy(&self) -> &Hierarchy;
    /// `sources` are in a unit volume of the grid's. Only a steady run takes them.
    fn add_sources(&mut self, sources: Vec<f64>) -> Result<()>;
    fn start_from(&mut self, state: &[f64]) -> Result<()>;
    /// Goes on from what [`save`](Self::save) gave.
    fn resume(&mut self, controls: &RestartState, values: Vec<f64>) -> Result<()>;
    fn save(&mut self) -> Result<(RestartState, Pending)>;
    /// Takes a step, and says why the run should end, if it should.
    fn step(&mut self) -> Result<(Iteration, Option<Status>)>;
    /// The findings, and the values of [`Quantities::results`](super::Quantities::results). With a status, the run has
    /// ended. Only a run in time can go on afterwards.
    fn show(&mut self, status: Option<Status>) -> Result<(RankResults, Vec<f64>)>;
    /// A steady run can go on to further points.
    fn as_steady(&mut self) -> Option<&mut Steady> {
        None
    }
}

/// Values that have been set aside on the device. Any thread can fetch them, while the run goes on.
pub type Pending = Box<dyn FnOnce() -> Result<Vec<f64>> + Send>;

pub fn followed_by(first: Snapshot, rest: Vec<f64>) -> Pending {
    Box::new(move || {
        let mut values = first.read()?;
        values.extend(rest);
        Ok(values)
    })
}

/// The coefficients and norms are those of all ranks; the rest is this rank's.
#[derive(Default, Serialize, Deserialize)]
pub struct RankResults {
    pub coefficients: Coefficients,
    pub boundaries: Vec<(usize, Coefficients)>,
    pub mass_flows: Vec<(usize, f64)>,
    pub alpha: f64,
    pub lift_peak: Option<LiftPeak>,
    pub separated_fraction: f64,
    pub iterations: usize,
    pub linear_iterations: usize,
    pub residual_drop: f64,
    /// The size of its residual, and the cell; for a run that failed.
    pub worst: Option<(f32, Cell)>,
    pub surface: Vec<WallFace>,
}

pub fn start(
    device: &Device,
    ranks: Comm,
    config: SolverConfig,
    outline: GlobalTopology,
    nodes: Nodes,
) -> Result<Box<dyn Driver>> {
    let hierarchy = Hierarchy::new(outline, ranks.rank(), config.scales.equations.scheme.ghosts());
    Ok(match config.schedule {
        Some(_) => Box::new(Unsteady::new(device, ranks, config, hierarchy, nodes)?),
        None => Box::new(Steady::new(device, ranks, config, hierarchy, nodes)?),
    })
}

/// Lays the case's formulas, if it has any, over a state. If they describe no gas somewhere, all ranks fail alike.
pub fn apply_formulas(config: &SolverConfig, centres: &[Point], mut state: Vec<f64>, ranks: Comm) -> Result<Vec<f64>> {
    let Some(initial) = &config.initial else { return Ok(state) };
    let points = ranks.gather(&initial.write(&config.scales, centres, &mut state).unwrap_or([f64::NAN; 3]));
    points
        .as_chunks()
        .0
        .iter()
        .find(|point| !point[0].is_nan())
        .map_or(Ok(state), |&point| Err(SolverError::NoGas(point)))
}

/// The findings that the loads make.
pub fn loads(grid: &mut DeviceGrid, surface: &mut ForceSurfaces) -> Result<RankResults> {
    let (coefficients, boundaries, mass_flows) =
        (surface.total(grid)?, surface.by_boundary(grid)?, surface.mass_flows(grid)?);
    let (separated_fraction, surface) = (surface.separated_fraction(grid)?, surface.faces(grid)?);
    Ok(RankResults { coefficients, boundaries, mass_flows, separated_fraction, surface, ..RankResults::default() })
}

/// The unknowns, with what is derived from them; and then the `moments`.
pub fn results(grid: &DeviceGrid, distances: &[f64], moments: &[f64], scales: &Scales) -> Result<Vec<f64>> {
    let (spin, cells) = (grid.read_vorticity_and_q()?, grid.cell_count());
    let mut values = vec![0.0; grid.unknowns() * cells + 2 * distances.len() + spin.len() + moments.len()];
    let mut rest = &mut values[..];
    let [state, viscosities, own_distances, vorticity, q] =
        [grid.unknowns() * cells, distances.len(), distances.len(), spin.len() - cells, cells]
            .map(|length| rest.split_off_mut(..length).expect("there is room"));
    grid.read_state_into(state)?;
    if scales.equations.turbulence.is_some() {
        grid.read_eddy_viscosity_into(viscosities)?;
        viscosities.par_iter_mut().for_each(|viscosity| *viscosity /= scales.gas.viscosity);
        own_distances.copy_from_slice(distances);
    }
    for (values, spin, power) in [(vorticity, &spin[..spin.len() - cells], 1), (q, &spin[spin.len() - cells..], 2)] {
        values.par_iter_mut().zip(spin).for_each(|(value, &spin)| *value = f64::from(spin) / scales.length.powi(power));
    }
    rest.copy_from_slice(moments);
    Ok(values)
}
