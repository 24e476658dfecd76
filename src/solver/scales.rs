//! A problem in the solver's units: free-stream density, sound speed and temperature are 1, and so, about, is the size
//! of the body.

use fulmar_kernels::{BoundaryKind, Equations, Gas};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::case::{Condition, Problem};
use crate::grid::{Beyond, Grid};

#[derive(Clone, Serialize, Deserialize)]
pub struct Scales {
    pub equations: Equations,
    pub gas: Gas<f64>,
    /// The solver's unit of length, in the grid's. It is a power of two, so that scaling rounds nothing.
    pub length: f64,
    /// Unit vectors along the free stream and along the lift.
    pub stream: DVec3,
    pub lift: DVec3,
    nu_tilde: f64,
}

impl Scales {
    pub fn new(grid: &Grid, Problem { flow, gas, .. }: &Problem) -> Self {
        let length = body_size(grid).log2().round().exp2();
        let (prandtl, sutherland) =
            ([gas.prandtl, gas.turbulent_prandtl], gas.sutherland_temperature / flow.temperature);
        let [stream, lift] = flow.wind_axes(grid.frame.up).map(DVec3::from);
        Self {
            equations: flow.model.equations(grid.dimensions),
            gas: Gas::new(gas.gamma, prandtl, sutherland, flow.mach, flow.unit_reynolds * length),
            length,
            stream,
            lift,
            nu_tilde: flow.nu_tilde_ratio,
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

    /// The kernels' form of a condition, and the state that it is given.
    pub fn boundary(&self, condition: Condition) -> (BoundaryKind, Vec<f64>) {
        match condition {
            Condition::Wall { temperature_ratio: None } if self.equations.viscous => {
                (BoundaryKind::AdiabaticWall, self.free_stream())
            }
            Condition::Wall { temperature_ratio: Some(ratio) } if self.equations.viscous => {
                (BoundaryKind::IsothermalWall, self.state(1.0, DVec3::ZERO, ratio))
            }
            Condition::Wall { .. } | Condition::SlipWall | Condition::Symmetry => {
                (BoundaryKind::Mirror, self.free_stream())
            }
            Condition::Farfield => (BoundaryKind::Farfield, self.free_stream()),
            Condition::Inflow { total_pressure_ratio, total_temperature_ratio, direction } => {
                let direction = direction.map_or(self.stream, DVec3::from);
                (BoundaryKind::Inflow, self.state(total_pressure_ratio, direction, total_temperature_ratio))
            }
            Condition::Outflow { pressure_ratio } => {
                (BoundaryKind::Outflow, self.state(pressure_ratio, DVec3::ZERO, 1.0))
            }
            Condition::SupersonicInflow => (BoundaryKind::Fixed, self.free_stream()),
            Condition::SupersonicOutflow | Condition::Extrapolate => (BoundaryKind::Extrapolate, self.free_stream()),
            Condition::Periodic { .. } => unreachable!("periodic faces are interfaces"),
        }
    }

    /// The names of the unknowns, as in [`Quantities`](super::Quantities).
    pub fn unknowns(&self) -> Vec<&'static str> {
        self.arrange("pressure", ["velocity_x", "velocity_y", "velocity_z"], "temperature", "nu_tilde")
    }

    fn state(&self, pressure_ratio: f64, velocity: DVec3, temperature: f64) -> Vec<f64> {
        self.arrange(pressure_ratio * self.gas.pressure, velocity.into(), temperature, self.nu_tilde)
    }

    fn arrange<T>(&self, pressure: T, velocity: [T; 3], temperature: T, turbulence: T) -> Vec<T> {
        let flow =
            [pressure].into_iter().chain(velocity.into_iter().take(self.equations.dimensions)).chain([temperature]);
        flow.chain(self.equations.turbulent.then_some(turbulence)).collect()
    }
}

/// The diagonal of a box round the walls, or round the whole grid if it has none.
fn body_size(grid: &Grid) -> f64 {
    let diagonal = |walls_only: bool| {
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for patch in &grid.patches {
            if !walls_only
                || matches!(patch.beyond, Beyond::Boundary(index) if grid.boundaries[index].condition.is_wall())
            {
                for &node in grid.patch_nodes(patch) {
                    (low, high) = (low.min(node.into()), high.max(node.into()));
                }
            }
        }
        Some(low.distance(high)).filter(|size| size.is_normal())
    };
    diagonal(true).or_else(|| diagonal(false)).unwrap_or(1.0)
}
