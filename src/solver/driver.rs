//! What one rank does in a run, steady or in time. All ranks make the same calls together.

use fulmar_kernels::{DeviceGrid, Snapshot};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::adjoint::{ConditionDerivatives, DerivativeRequest};
use super::config::SolverConfig;
use super::discretisation::ForceSurfaces;
use super::error::{Result, SolverError};
use super::restart::RestartState;
use super::results::{Coefficients, Iteration, LiftPeak, Status, WallFace, WallIntegrals};
use super::scales::Scales;
use crate::partition::{Cell, Hierarchy, Nodes};

/// Arrays of values are on the rank's cells of the finest level, one quantity after another.
pub trait Driver: Send {
    fn hierarchy(&self) -> &Hierarchy;

    /// Begins a solve that the last one [can become](SolverConfig::can_become). If it `continues` from the last ones, it
    /// differs only in its angle or its target lift.
    fn set_conditions(&mut self, _config: SolverConfig, _continues: bool) -> Result<()> {
        Err(SolverError::NotSteady)
    }

    /// The same on other nodes, from the present flow.
    fn set_nodes(&mut self, _config: SolverConfig, _nodes: Nodes) -> Result<()> {
        Err(SolverError::NotSteady)
    }

    /// They are in a unit volume of the grid's.
    fn add_sources(&mut self, _sources: Vec<f64>) -> Result<()> {
        Err(SolverError::NotSteady)
    }

    /// Of a converged flow.
    fn by_conditions(&mut self, _request: &DerivativeRequest) -> Result<ConditionDerivatives> {
        Err(SolverError::NotSteady)
    }

    /// Of a weighted sum of the last request's functionals, by the nodes that the flow was solved on.
    fn by_nodes(&mut self, _nodes: &Nodes, _terms: &[(String, f64)]) -> Result<Nodes> {
        Err(SolverError::NotSteady)
    }

    fn start_from(&mut self, state: &[f64]) -> Result<()>;
    /// Goes on from what [`save`](Self::save) gave.
    fn resume(&mut self, restart: &RestartState, values: Vec<f64>) -> Result<()>;
    fn save(&mut self) -> Result<(RestartState, Pending)>;
    /// Takes a step, and says why the run should end, if it should.
    fn step(&mut self) -> Result<(Iteration, Option<Status>)>;
    /// `status` is how the solve has ended, if it has. It can go on afterwards.
    fn results(&mut self, status: Option<Status>) -> Result<RankResults>;
    /// The values of [`Quantities::results`](crate::solver::Quantities::results) that go with those.
    fn volume(&mut self) -> Result<Vec<f64>>;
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

/// The integrals and norms are those of all ranks; the rest is this rank's.
#[derive(Default, Serialize, Deserialize)]
pub struct RankResults {
    pub coefficients: Coefficients,
    pub boundaries: Vec<(usize, Coefficients, WallIntegrals)>,
    pub mass_flows: Vec<(usize, f64)>,
    pub alpha: f64,
    pub lift_peak: Option<LiftPeak>,
    pub separated_fraction: f64,
    pub is_warm: bool,
    pub iterations: usize,
    pub linear_iterations: usize,
    pub residual_drop: f64,
    /// The size of its residual, and the cell; for a run that failed.
    pub worst: Option<(f32, Cell)>,
    pub surface: Vec<WallFace>,
}

/// The results that the loads make.
pub fn loads(grid: &mut DeviceGrid, surface: &mut ForceSurfaces) -> Result<RankResults> {
    let (coefficients, boundaries, mass_flows) =
        (surface.total(grid)?, surface.by_boundary(grid)?, surface.mass_flows(grid)?);
    let (separated_fraction, surface) = (surface.separated_fraction(grid)?, surface.faces(grid)?);
    Ok(RankResults { coefficients, boundaries, mass_flows, separated_fraction, surface, ..RankResults::default() })
}

/// The unknowns, with what is derived from them; and then the `moments`.
pub fn volume(grid: &DeviceGrid, distances: &[f64], moments: &[f64], scales: &Scales) -> Result<Vec<f64>> {
    let (vorticity_and_q, cells) = (grid.read_vorticity_and_q()?, grid.cell_count());
    let mut values = vec![0.0; grid.unknowns() * cells + 2 * distances.len() + vorticity_and_q.len() + moments.len()];
    let mut rest = &mut values[..];
    let [state, viscosities, own_distances, vorticity, q] =
        [grid.unknowns() * cells, distances.len(), distances.len(), vorticity_and_q.len() - cells, cells]
            .map(|length| rest.split_off_mut(..length).expect("there is room"));
    grid.read_state_into(state)?;
    if scales.equations.turbulence.is_some() {
        grid.read_eddy_viscosity_into(viscosities)?;
        viscosities.par_iter_mut().for_each(|viscosity| *viscosity /= scales.gas.viscosity);
        own_distances.copy_from_slice(distances);
    }
    for (values, vorticity_and_q, power) in [
        (vorticity, &vorticity_and_q[..vorticity_and_q.len() - cells], 1),
        (q, &vorticity_and_q[vorticity_and_q.len() - cells..], 2),
    ] {
        values
            .par_iter_mut()
            .zip(vorticity_and_q)
            .for_each(|(value, &vorticity_and_q)| *value = f64::from(vorticity_and_q) / scales.length.powi(power));
    }
    rest.copy_from_slice(moments);
    Ok(values)
}
