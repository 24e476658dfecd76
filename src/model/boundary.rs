//! Boundary conditions, and the faces that the case puts them on.

use serde::Serialize;

use super::{Face, Gas};

/// A physical boundary condition. Ratios are to the free stream's static values; directions are in the file's axes
/// in a [`BoundaryEntry`], and in the solver's axes in a checked grid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Condition {
    /// No-slip (slip in an Euler run); adiabatic unless a temperature is given.
    Wall {
        temperature_ratio: Option<f64>,
    },
    /// The same, sliding along itself at this velocity, over the free stream's speed. It is in the file's axes everywhere.
    MovingWall {
        temperature_ratio: Option<f64>,
        velocity: [f64; 3],
    },
    SlipWall,
    Symmetry,
    /// Riemann invariants against the free stream.
    Farfield,
    /// Subsonic inflow from a reservoir. The totals and the unit direction are the free stream's unless they are given.
    Inflow {
        total_pressure_ratio: Option<f64>,
        total_temperature_ratio: Option<f64>,
        direction: Option<[f64; 3]>,
    },
    /// Subsonic outflow against a static pressure.
    Outflow {
        pressure_ratio: f64,
    },
    /// Subsonic outflow at the one pressure that passes a mass flow: that of the free stream through this area. The
    /// given pressure is a first guess.
    MassOutflow {
        mass_flow: f64,
        pressure_ratio: f64,
    },
    /// The free stream, imposed whole.
    SupersonicInflow,
    /// The state inside.
    SupersonicOutflow,
    /// The same, but at the free stream's pressure where it is the subsonic exit of a steady flow.
    Extrapolate,
    /// The faces meet others after the motion or its inverse; without one, after a translation that is to be found.
    /// In a checked grid they are interfaces, so no boundary there has this condition.
    Periodic {
        motion: Option<Motion>,
    },
}

/// A rigid motion, in the file's axes and the grid's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Motion {
    Translation([f64; 3]),
    Rotation { axis: [f64; 3], center: [f64; 3], degrees: f64 },
}

impl Condition {
    /// The inflow that lets in the free stream.
    pub const STREAM_INFLOW: Self =
        Self::Inflow { total_pressure_ratio: None, total_temperature_ratio: None, direction: None };

    /// An inflow's total pressure and temperature, in a free stream of this gas and Mach number.
    pub fn totals(self, gas: &Gas, mach: f64) -> Option<[f64; 2]> {
        let Self::Inflow { total_pressure_ratio, total_temperature_ratio, .. } = self else { return None };
        Some([
            total_pressure_ratio.unwrap_or_else(|| gas.total_pressure_ratio(mach)),
            total_temperature_ratio.unwrap_or_else(|| gas.total_temperature_ratio(mach)),
        ])
    }

    /// The same condition with its totals filled in. An inflow that lets in a supersonic free stream imposes it whole.
    pub fn in_stream(self, gas: &Gas, mach: f64) -> Self {
        match (self, self.totals(gas, mach)) {
            (Self::STREAM_INFLOW, _) if mach >= 1.0 => Self::SupersonicInflow,
            (Self::Inflow { direction, .. }, Some([pressure, temperature])) => Self::Inflow {
                total_pressure_ratio: Some(pressure),
                total_temperature_ratio: Some(temperature),
                direction,
            },
            _ => self,
        }
    }

    /// Whether it is a solid surface, which bears loads.
    pub fn is_wall(self) -> bool {
        self.is_no_slip() || self == Self::SlipWall
    }

    /// Whether it imposes the free stream's direction.
    pub fn follows_stream(self) -> bool {
        matches!(self, Self::Farfield | Self::SupersonicInflow | Self::Inflow { direction: None, .. })
    }

    /// Whether the flow can enter or leave the grid through it.
    pub fn is_open(self) -> bool {
        !self.is_wall() && !matches!(self, Self::Symmetry | Self::Periodic { .. })
    }

    /// Whether a viscous flow sticks to it.
    pub fn is_no_slip(self) -> bool {
        matches!(self, Self::Wall { .. } | Self::MovingWall { .. })
    }

    /// Its `type` in a case file.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Wall { .. } | Self::MovingWall { .. } => "wall",
            Self::SlipWall => "slip_wall",
            Self::Symmetry => "symmetry",
            Self::Farfield => "farfield",
            Self::Inflow { .. } => "inflow",
            Self::Outflow { .. } | Self::MassOutflow { .. } => "outflow",
            Self::SupersonicInflow => "supersonic_inflow",
            Self::SupersonicOutflow => "supersonic_outflow",
            Self::Extrapolate => "extrapolate",
            Self::Periodic { .. } => "periodic",
        }
    }
}

/// One `[[boundary]]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct BoundaryEntry {
    pub name: Option<String>,
    pub condition: Condition,
    /// Whether a wall counts towards the total forces.
    pub in_forces: bool,
    pub on: Vec<Selector>,
}

/// A set of block faces.
#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    /// The patches of the map that have this name or type.
    Named(String),
    /// Part of a block's face. `block` and the node ranges along i, j and k count from 1; no range is the whole face.
    Region { block: usize, face: Face, nodes: [Option<[usize; 2]>; 3] },
}
