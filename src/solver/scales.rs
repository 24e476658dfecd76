//! A problem in the solver's units: free-stream density, sound speed and temperature are 1, and so, about, is the size
//! of the body.

use fulmar_kernels::{BoundaryKind, Equations, FreeStreamTurbulence, MOST_TURBULENCE_EQUATIONS, PerfectGas};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::boundary::BoundaryCondition;
use super::equations;
use crate::grid::{Frame, Grid};
use crate::model::{Condition, Problem, Turbulence};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Scales {
    pub equations: Equations,
    pub gas: PerfectGas<f64>,
    /// The solver's unit of length, in the grid's. It is a power of two, so that scaling rounds nothing.
    pub length: f64,
    /// Unit vectors along the free stream, along the lift, and along the axis of pitch.
    pub stream: DVec3,
    pub lift: DVec3,
    pub pitch: DVec3,
    /// The free stream's turbulence unknowns.
    turbulence: [f64; MOST_TURBULENCE_EQUATIONS],
}

impl Scales {
    pub fn new(grid: &Grid, problem: &Problem) -> Self {
        let (Problem { flow, gas, turbulence, .. }, equations) = (problem, equations::choose(grid, problem));
        let [low, high] = body(grid);
        let length = low.distance(high).log2().round().exp2();
        let (prandtl, sutherland) =
            ([gas.prandtl, gas.turbulent_prandtl], gas.sutherland_temperature / flow.temperature);
        let [stream, lift] = flow.wind_axes(grid.frame.up).map(DVec3::from);
        let Turbulence { nu_tilde_ratio, intensity, viscosity_ratio, .. } = *turbulence;
        let levels = FreeStreamTurbulence { nu_tilde_ratio, intensity, viscosity_ratio };
        Self {
            equations,
            gas: PerfectGas {
                n_crit: turbulence.critical_amplification(),
                ..PerfectGas::new(gas.gamma, prandtl, sutherland, flow.mach, flow.unit_reynolds * length)
            },
            length,
            stream,
            lift,
            pitch: DVec3::AXES[grid.frame.up].cross(DVec3::X),
            turbulence: equations.turbulence.map(|model| model.free_stream(levels, flow.mach)).unwrap_or_default(),
        }
    }

    pub fn free_stream(&self) -> Vec<f64> {
        self.state(1.0, self.stream * self.gas.speed, 1.0)
    }

    pub fn dynamic_pressure(&self) -> f64 {
        0.5 * self.gas.speed.powi(2)
    }

    /// What an area in the solver's units is multiplied by, to be in the grid's.
    pub fn area(&self) -> f64 {
        self.length.powi(self.equations.dimensions as i32 - 1)
    }

    /// `condition` has its [totals filled in](Condition::in_stream), and `exit` is as in [`BoundaryCondition`].
    pub fn boundary(&self, condition: Condition, frame: &Frame, exit: Option<DVec3>) -> BoundaryCondition {
        let wall = |temperature: Option<f64>, velocity| {
            let kind = if temperature.is_some() { BoundaryKind::IsothermalWall } else { BoundaryKind::AdiabaticWall };
            (kind, self.state(1.0, DVec3::from(frame.to_solver(velocity)) * self.gas.speed, temperature.unwrap_or(1.0)))
        };
        let (kind, given) = match condition {
            Condition::Wall { temperature_ratio } if self.equations.viscous => wall(temperature_ratio, [0.0; 3]),
            Condition::MovingWall { temperature_ratio, velocity } if self.equations.viscous => {
                wall(temperature_ratio, velocity)
            }
            Condition::Wall { .. } | Condition::MovingWall { .. } | Condition::SlipWall | Condition::Symmetry => {
                (BoundaryKind::Mirror, self.free_stream())
            }
            Condition::Farfield => (BoundaryKind::Farfield, self.free_stream()),
            Condition::Inflow { total_pressure_ratio, total_temperature_ratio, direction } => {
                let (pressure, temperature) =
                    total_pressure_ratio.zip(total_temperature_ratio).expect("totals are known");
                (BoundaryKind::Inflow, self.state(pressure, direction.map_or(self.stream, DVec3::from), temperature))
            }
            Condition::Outflow { pressure_ratio } | Condition::MassOutflow { pressure_ratio, .. } => {
                (BoundaryKind::Outflow, self.state(pressure_ratio, DVec3::ZERO, 1.0))
            }
            Condition::SupersonicInflow => (BoundaryKind::Fixed, self.free_stream()),
            Condition::SupersonicOutflow | Condition::Extrapolate => (BoundaryKind::Extrapolate, self.free_stream()),
            Condition::Periodic { .. } => unreachable!("periodic faces are interfaces"),
        };
        let mass_flow = if let Condition::MassOutflow { mass_flow, .. } = condition { Some(mass_flow) } else { None };
        BoundaryCondition {
            kind,
            given,
            follows_stream: condition.follows_stream(),
            mass_flow: mass_flow.map(|area| area / self.area() * self.gas.speed),
            exit: exit.filter(|_| condition == Condition::Extrapolate),
        }
    }

    /// The names of the unknowns, as in [`Quantities`](super::Quantities).
    pub fn unknowns(&self) -> Vec<&'static str> {
        let turbulence = self.equations.model().unknowns.iter().copied();
        self.arrange("pressure", ["velocity_x", "velocity_y", "velocity_z"], "temperature", turbulence)
    }

    /// With the free stream's turbulence.
    pub fn state(&self, pressure_ratio: f64, velocity: DVec3, temperature: f64) -> Vec<f64> {
        self.arrange(pressure_ratio * self.gas.pressure, velocity.into(), temperature, self.turbulence)
    }

    fn arrange<T>(
        &self,
        pressure: T,
        velocity: [T; 3],
        temperature: T,
        turbulence: impl IntoIterator<Item = T>,
    ) -> Vec<T> {
        let flow =
            [pressure].into_iter().chain(velocity.into_iter().take(self.equations.dimensions)).chain([temperature]);
        flow.chain(turbulence).take(self.equations.unknowns()).collect()
    }
}

/// The corners of a box round the walls, or round the whole grid if it has none.
pub fn body(grid: &Grid) -> [DVec3; 2] {
    let walls = grid.bounds_of(|boundary| boundary.condition.is_wall());
    walls.or_else(|| grid.bounds_round(grid.patches.iter())).unwrap_or([DVec3::ZERO, DVec3::X])
}
