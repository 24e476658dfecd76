//! The spatial discretisation on one grid of the sequence: its flow, its forces and its free stream.

use fulmar_kernels::{FlowField, Interfaces, KrylovVector, Norms};

use super::forces::ForceSurfaces;
use super::freestream::{ATTACHED, Freestream, Incidence};
use crate::exchange::Comm;
use crate::grid::Point;
use crate::partition::Ghosts;
use crate::solver::config::SolverConfig;
use crate::solver::error::Result;
use crate::solver::results::Coefficients;

pub struct Discretisation<Flow = FlowField> {
    pub flow: Flow,
    pub surface: ForceSurfaces,
    /// In the grid's units.
    pub wall_distances: Vec<f64>,
    pub(super) stream: Freestream,
    /// Kept if the nodes may move.
    pub(super) tables: Option<GhostTables>,
}

/// How a level's ghost cells are filled. It does not depend on where the nodes are.
pub(super) struct GhostTables {
    pub ghosts: Ghosts,
    /// For the first layer at interfaces, and for all.
    pub near: Interfaces,
    pub deep: Interfaces,
    /// Whether some boundary's inner layers are themselves ghosts, on any rank.
    pub thin: bool,
}

impl Discretisation {
    /// As [`FlowField::evaluate`], with a far field that follows the state's own lift if it is to.
    pub fn evaluate(&mut self, trial: bool) -> Result<Norms> {
        let norms = self.flow.evaluate(trial)?;
        let Some(vortex) = &self.stream.vortex else { return Ok(norms) };
        let lift = self.surface.total(&mut self.flow.grid)?.cl;
        vortex.impose(&mut self.flow.grid, if lift.is_finite() { lift } else { 0.0 })?;
        Ok(self.flow.evaluate(trial)?)
    }

    /// The residual without weights, if the far field has a vortex and that had this lift.
    pub fn residual_with_vortex(&mut self, lift: f64) -> Result<Option<Vec<f64>>> {
        let Some(vortex) = &self.stream.vortex else { return Ok(None) };
        vortex.impose(&mut self.flow.grid, lift)?;
        Ok(Some(self.flow.read_residual()?))
    }

    /// The free stream, with the case's formulas over it. All ranks call this together.
    pub fn first_state(&mut self, config: &SolverConfig, centres: &[Point], comm: Comm) -> Result<Vec<f64>> {
        self.flow.fill(&config.scales.free_stream())?;
        config.apply_formulas(centres, self.flow.grid.read_state()?, comm)
    }

    pub fn coefficients(&mut self) -> Result<Coefficients> {
        self.surface.total(&mut self.flow.grid)
    }

    /// Takes another free stream. The flow must then be given a state.
    pub fn set_conditions(&mut self, config: &SolverConfig) -> Result<()> {
        self.stream.set_conditions(config, &mut self.flow, &mut self.surface)
    }

    /// The angle of attack, in degrees.
    pub fn alpha(&self) -> f64 {
        self.stream.alpha
    }

    /// The same, if the case has a target lift.
    pub fn found_alpha(&self) -> Option<f64> {
        self.stream.has_target().then(|| self.alpha())
    }

    /// Says which angles the stream may be turned to from now on.
    pub fn confine(&mut self, incidence: Incidence) {
        self.stream.incidence = incidence;
    }

    /// Changes nothing unless the case has a target lift. The flow must then be evaluated.
    pub fn set_alpha(&mut self, alpha: f64) -> Result<()> {
        self.found_alpha().map_or(Ok(()), |_| self.stream.set_alpha(alpha, &mut self.flow.grid, &mut self.surface))
    }

    /// The lift that the angle is to be changed for.
    pub fn target_cl(&self) -> Option<f64> {
        self.stream.target()
    }

    /// What the lift is short of that.
    pub fn lift_error(&mut self) -> Result<Option<f64>> {
        self.target_cl().map(|target| Ok(target - self.coefficients()?.cl)).transpose()
    }

    /// An angle that takes the lift some way towards its target. A coarse grid stalls early, and the finer ones would not
    /// recover from an angle beyond their own stall, so a flow that must stay attached is not loaded once it separates.
    pub fn alpha_towards_target(&mut self) -> Result<f64> {
        let (Some(target), Some(error)) = (self.target_cl(), self.lift_error()?) else { return Ok(self.alpha()) };
        let must_stay_attached = self.stream.incidence == Incidence::Attached && error * (target - error) > 0.0;
        if !error.is_finite() || must_stay_attached && self.separated_fraction()? > ATTACHED {
            return Ok(self.alpha());
        }
        Ok(self.stream.alpha_towards_target(error, &self.surface))
    }

    /// Beyond what laminar bubbles may cover. All ranks call this together.
    pub fn separated_fraction(&mut self) -> Result<f64> {
        Ok((self.surface.separated_fraction(&self.flow.grid)? - self.stream.bubble_fraction()).max(0.0))
    }

    /// As [`FlowField::multiply`], and gives the lift coefficient's derivative along the vector.
    pub fn multiply_with_lift(
        &mut self,
        vector: &KrylovVector,
        product: &mut KrylovVector,
    ) -> fulmar_kernels::Result<f64> {
        Ok(self.surface.lift(&self.flow.multiply_with_loads(vector, product)?))
    }
}
