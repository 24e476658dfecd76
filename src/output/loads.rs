//! All six components of the walls' loads, their heat, and the mass through inflows and outflows.

use std::collections::BTreeMap;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::body::Symmetry;
use crate::case::{Air, Setup};
use crate::model::{Coefficient, Component, Flow};
use crate::solver::{Coefficients, Outcome, WallIntegrals};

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

/// The coefficients of a case, which are linear in the integrals over its walls.
pub(crate) struct LinearCoefficients<'a> {
    setup: &'a Setup,
    symmetry: Symmetry,
    units: Units,
}

/// Those of an [`Outcome`].
type Walls = [(usize, Coefficients, WallIntegrals)];

impl<'a> LinearCoefficients<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        let (area, length) = (setup.problem.reference.area, setup.problem.reference.length);
        let span = setup.settings.reference.span.unwrap_or(length);
        let moments = [span, length, span].map(|arm| (area * arm).recip());
        // The reference area is the meshed part's, so it grows with the copies as the loads do.
        let units = Units { force: area.recip(), moments, heat: area.recip(), mass: 1.0, copies: 1.0 };
        Self { setup, symmetry: Symmetry::of(&setup.grid, &setup.problem), units }
    }

    /// At an angle of attack in degrees.
    pub fn value(&self, coefficient: &Coefficient, walls: &Walls, alpha: f64) -> f64 {
        Loads::of_walls(self.setup, walls, alpha, self.symmetry, &self.units).coefficient(coefficient)
    }

    /// A coefficient's derivatives by the integrals over each wall.
    pub fn weights(&self, coefficient: &Coefficient, outcome: &Outcome) -> Vec<(usize, WallIntegrals)> {
        let of_wall = |wall: usize| {
            let of = |unit| self.value(coefficient, &[(wall, Coefficients::default(), unit)], outcome.alpha);
            let zero = WallIntegrals::default();
            let of_load = |unit: &dyn Fn([DVec3; 2]) -> WallIntegrals| {
                let along = |which: usize, axis: DVec3| of(unit([0, 1].map(|own| axis * f64::from(own == which))));
                [0, 1].map(|which| DVec3::from(DVec3::AXES.map(|axis| along(which, axis))))
            };
            WallIntegrals {
                pressure: of_load(&|pressure| WallIntegrals { pressure, ..zero }),
                friction: of_load(&|friction| WallIntegrals { friction, ..zero }),
                heat: of(WallIntegrals { heat: 1.0, ..zero }),
            }
        };
        outcome.boundaries.iter().map(|&(wall, ..)| (wall, of_wall(wall))).collect()
    }
}

impl Loads {
    pub(crate) fn new(setup: &Setup, outcome: &Outcome) -> Self {
        let LinearCoefficients { symmetry, units, .. } = LinearCoefficients::new(setup);
        Self::of(setup, outcome, symmetry, &units)
    }

    pub(crate) fn coefficient(&self, coefficient: &Coefficient) -> f64 {
        let load = coefficient.boundary.as_ref().map_or(Some(&self.total), |name| self.boundaries.get(name));
        load.map_or(0.0, |Load { whole, pressure, friction, heat }| match coefficient.component {
            Component::Lift => whole.wind.lift,
            Component::Drag => whole.wind.drag,
            Component::Pitch => whole.body.pitch,
            Component::PressureDrag => pressure.wind.drag,
            Component::ViscousDrag => friction.wind.drag,
            Component::Side => whole.body.side,
            Component::Roll => whole.body.roll,
            Component::Yaw => whole.body.yaw,
            Component::Heat => *heat,
        })
    }

    fn of(setup: &Setup, outcome: &Outcome, symmetry: Symmetry, units: &Units) -> Self {
        let named = |&(port, flow): &(usize, f64)| (setup.grid.boundaries[port].name.clone(), flow * units.mass);
        let mass_flows = outcome.mass_flows.iter().map(named).collect();
        Self { mass_flows, ..Self::of_walls(setup, &outcome.boundaries, outcome.alpha, symmetry, units) }
    }

    fn of_walls(
        Setup { grid, problem, .. }: &Setup,
        walls: &Walls,
        alpha: f64,
        symmetry: Symmetry,
        units: &Units,
    ) -> Self {
        let walls = walls.iter().map(|&(wall, _, integrals)| (&grid.boundaries[wall], integrals));
        let total: WallIntegrals = walls.clone().filter(|(wall, _)| wall.in_forces).map(|(_, own)| own).sum();
        let wind = Flow { alpha, ..problem.flow }.wind_axes(grid.frame.up).map(DVec3::from);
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
            mass_flows: BTreeMap::new(),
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
