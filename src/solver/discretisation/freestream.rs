//! The free stream on one grid, which can be changed without setting the grid up again.

use fulmar_kernels::{DeviceGrid, FlowField};

use super::forces::ForceSurfaces;
use super::vortex::Vortex;
use crate::solver::config::SolverConfig;
use crate::solver::error::Result;

/// A lift that is this near its target has met it.
pub const LIFT_TOLERANCE: f64 = 1e-8;
/// Defect correction turns the stream by this share of what would meet the target, and by at most so many degrees.
const GAIN: f64 = 0.25;
const LARGEST_STEP: f64 = 0.5;
/// The most degrees from the first guess.
const FARTHEST: f64 = 45.0;
/// A flow with no larger a separated fraction has not stalled. Up to half of this lies between the stagnation point and
/// the nose.
pub const ATTACHED: f64 = 0.08;

/// The angles of attack that a case with a target lift may take, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Incidence {
    /// Any at which the flow is attached.
    Attached,
    /// Those between two, in either order.
    Between(f64, f64),
    /// One, whatever lift it gives.
    Held(f64),
}

pub struct Freestream {
    /// At the case's own angle of attack.
    config: SolverConfig,
    /// The present one, in degrees.
    pub alpha: f64,
    pub incidence: Incidence,
    groups: Vec<BoundaryData>,
    pub vortex: Option<Vortex>,
}

/// What the given states of a group of boundary faces are made from.
pub struct BoundaryData {
    /// One of its boundaries.
    pub boundary: usize,
    pub faces: usize,
    /// At a wall, with a turbulence model, this takes the place of the last unknown.
    pub inv_wall_dist_sq: Vec<f64>,
}

impl BoundaryData {
    pub fn states(&self, config: &SolverConfig) -> Vec<f64> {
        let given = config.conditions[self.boundary].given.iter();
        let mut states: Vec<f64> = given.flat_map(|&value| std::iter::repeat_n(value, self.faces)).collect();
        states.truncate(states.len() - self.inv_wall_dist_sq.len());
        [states, self.inv_wall_dist_sq.clone()].concat()
    }
}

impl Freestream {
    pub fn new(config: &SolverConfig, groups: Vec<BoundaryData>, vortex: Option<Vortex>) -> Self {
        Self { config: config.clone(), alpha: config.alpha, incidence: Incidence::Attached, groups, vortex }
    }

    pub fn has_target(&self) -> bool {
        self.config.target_cl.is_some()
    }

    pub fn bubble_fraction(&self) -> f64 {
        self.config.bubble_fraction
    }

    /// Nothing while the angle is held.
    pub fn target(&self) -> Option<f64> {
        self.config.target_cl.filter(|_| !matches!(self.incidence, Incidence::Held(_)))
    }

    /// The configuration at the present angle.
    fn config(&self) -> SolverConfig {
        self.config.at_incidence(self.alpha)
    }

    /// Takes a configuration that the first [can become](SolverConfig::can_become).
    pub fn set_conditions(
        &mut self,
        config: &SolverConfig,
        flow: &mut FlowField,
        surface: &mut ForceSurfaces,
    ) -> Result<()> {
        (self.config, self.alpha) = (config.clone(), config.alpha);
        flow.grid.set_gas(config.scales.gas);
        for (number, group) in self.groups.iter().enumerate() {
            config.conditions[group.boundary]
                .mass_flow
                .inspect(|&mass_flow| flow.grid.set_mass_flow(number, mass_flow));
        }
        flow.reset_cfl_factors()?;
        self.impose(&mut flow.grid, surface, true)
    }

    pub fn set_alpha(&mut self, alpha: f64, grid: &mut DeviceGrid, surface: &mut ForceSurfaces) -> Result<()> {
        self.alpha = match self.incidence {
            Incidence::Attached => alpha.clamp(self.config.alpha - FARTHEST, self.config.alpha + FARTHEST),
            Incidence::Between(a, b) => alpha.clamp(a.min(b), a.max(b)),
            Incidence::Held(alpha) => alpha,
        };
        self.impose(grid, surface, false)
    }

    /// A cautious angle for a flow whose lift is short by `error`.
    pub fn alpha_towards_target(&self, error: f64, surface: &ForceSurfaces) -> f64 {
        self.alpha + (GAIN * error / surface.thin_wing_slope()).clamp(-LARGEST_STEP, LARGEST_STEP)
    }

    fn impose(&mut self, grid: &mut DeviceGrid, surface: &mut ForceSurfaces, on_all: bool) -> Result<()> {
        let config = self.config();
        surface.set_free_stream(&config);
        self.vortex.iter_mut().for_each(|vortex| vortex.follow(&config));
        let changed = self
            .groups
            .iter()
            .enumerate()
            .filter(|(_, group)| on_all || config.conditions[group.boundary].follows_stream);
        Ok(changed
            .into_iter()
            .try_for_each(|(number, group)| grid.set_boundary_data(number, &group.states(&config)))?)
    }
}
