//! All six components of the walls' loads, their heat, and the mass through inflows and outflows.

use std::collections::BTreeMap;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::body::Symmetry;
use crate::case::{Air, Setup};
use crate::model::Flow;
use crate::solver::{Outcome, WallIntegrals};

/// As coefficients, or in SI units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Loads {
    /// Of the whole body, from the walls that count towards the forces.
    pub total: Load,
    /// Of every wall as it is meshed, by its name.
    pub boundaries: BTreeMap<String, Load>,
    /// What leaves through each inflow and outflow.
    pub mass_flows: BTreeMap<String, f64>,
}

/// Of some walls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Load {
    /// Of pressure and friction together.
    #[serde(flatten)]
    pub whole: Components,
    /// Of the pressure, less the free stream's.
    pub pressure: Components,
    /// Of the viscous stress.
    pub friction: Components,
    /// Into the walls.
    pub heat: f64,
}

/// A force and a moment, in two sets of axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Components {
    /// Fixed to the grid.
    pub body: BodyAxes,
    /// Along and across the free stream.
    pub wind: WindAxes,
}

/// Forces are positive aft, to the right and up; moments with the right wing down, the nose up and the nose right.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BodyAxes {
    /// The force aft.
    pub axial: f64,
    /// The force to the right.
    pub side: f64,
    /// The force up.
    pub normal: f64,
    /// The rolling moment.
    pub roll: f64,
    /// The pitching moment.
    pub pitch: f64,
    /// The yawing moment.
    pub yaw: f64,
}

/// The same, in axes that are turned to the free stream.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WindAxes {
    /// The force along the free stream.
    pub drag: f64,
    /// The force to the right.
    pub side: f64,
    /// The force across it, upwards.
    pub lift: f64,
    /// The rolling moment.
    pub roll: f64,
    /// The pitching moment.
    pub pitch: f64,
    /// The yawing moment.
    pub yaw: f64,
}

/// The free stream and the loads in SI units; in 2-D, for a metre of span.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Dimensional {
    /// The free stream.
    pub air: Air,
    /// In Pa.
    pub dynamic_pressure: f64,
    /// Whether the grid is 2-D.
    #[serde(rename = "per_metre_of_span")]
    pub is_for_a_metre: bool,
    /// How many of the meshed part make the whole body: 2 for a half model.
    pub copies: f64,
    /// In N, N m, W and kg/s.
    #[serde(flatten)]
    pub loads: Loads,
}

/// What the sums over the faces are multiplied by.
struct Units {
    force: f64,
    /// Rolling, pitching and yawing.
    moments: [f64; 3],
    heat: f64,
    mass: f64,
    /// For the total alone.
    copies: f64,
}

impl Loads {
    pub(crate) fn new(setup: &Setup, outcome: &Outcome) -> Self {
        let (area, length) = (setup.problem.reference.area, setup.problem.reference.length);
        let span = setup.settings.reference.span.unwrap_or(length);
        let moments = [span, length, span].map(|arm| (area * arm).recip());
        // The reference area is the meshed part's, so it grows with the copies as the loads do.
        let units = Units { force: area.recip(), moments, heat: area.recip(), mass: 1.0, copies: 1.0 };
        Self::of(setup, outcome, Symmetry::of(&setup.grid, &setup.problem), &units)
    }

    fn of(Setup { grid, problem, .. }: &Setup, outcome: &Outcome, symmetry: Symmetry, units: &Units) -> Self {
        let walls = outcome.boundaries.iter().map(|&(wall, _, integrals)| (&grid.boundaries[wall], integrals));
        let total: WallIntegrals = walls.clone().filter(|(wall, _)| wall.in_forces).map(|(_, own)| own).sum();
        let wind = Flow { alpha: outcome.alpha, ..problem.flow }.wind_axes(grid.frame.up).map(DVec3::from);
        let components = |[force, moment]: [DVec3; 2]| {
            let along = |[aft, up]: [DVec3; 2]| {
                let (right, [roll, pitch, yaw]) = (up.cross(aft), units.moments);
                (
                    [aft, right, up].map(|axis| force.dot(axis) * units.force + 0.0),
                    [-aft * roll, right * pitch, -up * yaw].map(|axis| moment.dot(axis) + 0.0),
                )
            };
            let ([axial, side, normal], [roll, pitch, yaw]) = along([DVec3::X, DVec3::AXES[grid.frame.up]]);
            let body = BodyAxes { axial, side, normal, roll, pitch, yaw };
            let ([drag, side, lift], [roll, pitch, yaw]) = along(wind);
            Components { body, wind: WindAxes { drag, side, lift, roll, pitch, yaw } }
        };
        let load = |WallIntegrals { pressure, friction, heat }| Load {
            whole: components([0, 1].map(|n| pressure[n] + friction[n])),
            pressure: components(pressure),
            friction: components(friction),
            heat: heat * units.heat,
        };
        let [pressure, friction] =
            [total.pressure, total.friction].map(|load| symmetry.mean_load(load).map(|vector| vector * units.copies));
        Self {
            total: load(WallIntegrals { pressure, friction, heat: total.heat * units.copies }),
            boundaries: walls.map(|(wall, integrals)| (wall.name.clone(), load(integrals))).collect(),
            mass_flows: outcome
                .mass_flows
                .iter()
                .map(|&(port, flow)| (grid.boundaries[port].name.clone(), flow * units.mass))
                .collect(),
        }
    }
}

impl Dimensional {
    /// Nothing unless the case asks for it.
    pub(crate) fn new(setup @ Setup { grid, problem, settings, .. }: &Setup, outcome: &Outcome) -> Option<Self> {
        let air = Air::of(&problem.flow, settings).filter(|_| settings.output.dimensional)?;
        let (metres, density) = (settings.grid.metres_per_unit?, air.density?);
        let (dynamic_pressure, area) = (0.5 * density * air.speed.powi(2), metres.powi(grid.dimensions as i32 - 1));
        let (force, symmetry) = (dynamic_pressure * area, Symmetry::of(grid, problem));
        let (mass, copies) = (density * air.speed * area, symmetry.copies());
        let units = Units { force, moments: [force * metres; 3], heat: force * air.speed, mass, copies };
        Some(Self {
            air,
            dynamic_pressure,
            is_for_a_metre: grid.dimensions == 2,
            copies,
            loads: Loads::of(setup, outcome, symmetry, &units),
        })
    }
}
