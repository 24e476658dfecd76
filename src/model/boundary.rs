//! Boundary conditions, and the faces that the case puts them on.

use serde::Serialize;

use super::{Face, Gas};

/// A physical boundary condition. Ratios are to the free stream's static values; directions are in the file's axes
/// in a [`BoundaryEntry`], and in the solver's axes in a checked grid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Condition {
    /// No-slip (slip in an Euler run); adiabatic unless a temperature is given.
    Wall {
        /// Of the wall, if it is isothermal.
        temperature_ratio: Option<f64>,
    },
    /// The same, sliding along itself at this velocity, over the free stream's speed. It is in the file's axes everywhere.
    MovingWall {
        /// Of the wall, if it is isothermal.
        temperature_ratio: Option<f64>,
        /// Of the wall.
        velocity: [f64; 3],
    },
    /// A wall that bears no shear.
    SlipWall,
    /// A flat plane of symmetry.
    Symmetry,
    /// Riemann invariants against the free stream.
    Farfield,
    /// Subsonic inflow from a reservoir. The totals and the unit direction are the free stream's unless they are given.
    Inflow {
        /// Of the reservoir.
        total_pressure_ratio: Option<f64>,
        /// Of the reservoir.
        total_temperature_ratio: Option<f64>,
        /// Of the entering flow.
        direction: Option<[f64; 3]>,
    },
    /// Subsonic outflow against a static pressure.
    Outflow {
        /// Of the static pressure.
        pressure_ratio: f64,
    },
    /// Subsonic outflow at the one pressure that passes a mass flow: that of the free stream through this area. The
    /// given pressure is a first guess.
    MassOutflow {
        /// As an area, in grid units.
        mass_flow: f64,
        /// Of the static pressure.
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
        /// From one set of faces to the other.
        motion: Option<Motion>,
    },
}

/// A rigid motion, in the file's axes and the grid's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub enum Motion {
    /// By this vector.
    Translation([f64; 3]),
    /// About an axis, by the right-hand rule.
    Rotation {
        /// Its direction.
        axis: [f64; 3],
        /// A point on it.
        center: [f64; 3],
        /// The angle.
        degrees: f64,
    },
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
    /// In the results.
    pub name: Option<String>,
    /// What holds there.
    pub condition: Condition,
    /// Whether a wall counts towards the total forces.
    pub in_forces: bool,
    /// Its faces.
    pub on: Vec<Selector>,
}

/// A set of block faces.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Selector {
    /// The patches of the map that have this name or type.
    Named(String),
    /// Part of a block's face. `block` and the node ranges along i, j and k count from 1; no range is the whole face.
    Region {
        /// The block.
        block: usize,
        /// Its side.
        face: Face,
        /// The first and last node along each index.
        nodes: [Option<[usize; 2]>; 3],
    },
}
