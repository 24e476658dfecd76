//! All six components of the walls' loads, their heat, and the mass through inflows and outflows.

use std::collections::BTreeMap;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::case::{Air, Setup, Symmetry};
use crate::model::Flow;
use crate::solver::{Outcome, WallFace};

/// As coefficients, or in SI units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
pub struct Load {
    #[serde(flatten)]
    pub whole: Components,
    pub pressure: Components,
    pub friction: Components,
    /// Into the walls.
    pub heat: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Components {
    pub body: BodyAxes,
    pub wind: WindAxes,
}

/// Forces are positive aft, to the right and up; moments with the right wing down, the nose up and the nose right.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BodyAxes {
    pub axial: f64,
    pub side: f64,
    pub normal: f64,
    pub roll: f64,
    pub pitch: f64,
    pub yaw: f64,
}

/// The same, in axes that are turned to the free stream.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindAxes {
    pub drag: f64,
    pub side: f64,
    pub lift: f64,
    pub roll: f64,
    pub pitch: f64,
    pub yaw: f64,
}

/// The free stream and the loads in SI units; in 2-D, for a metre of span.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Dimensional {
    pub air: Air,
    pub dynamic_pressure: f64,
    #[serde(rename = "per_metre_of_span")]
    pub is_for_a_metre: bool,
    /// How many of the meshed part make the whole body: 2 for a half model.
    pub copies: f64,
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

/// Force and moment, of pressure and of friction; and heat.
#[derive(Clone, Copy, Default)]
struct Sums([[DVec3; 2]; 2], f64);

/// Of pressure and of friction, over the dynamic pressure.
pub(super) fn forces(face: &WallFace) -> [DVec3; 2] {
    let area = DVec3::from(face.area);
    [area * -face.cp, DVec3::from(face.cf) * area.length()]
}

impl Loads {
    pub fn new(setup: &Setup, outcome: &Outcome) -> Self {
        let (area, length) = (setup.problem.reference.area, setup.problem.reference.length);
        let span = setup.settings.reference.span.unwrap_or(length);
        let moments = [span, length, span].map(|arm| (area * arm).recip());
        // The reference area is the meshed part's, so it grows with the copies as the loads do.
        let units = Units { force: area.recip(), moments, heat: area.recip(), mass: 1.0, copies: 1.0 };
        Self::of(setup, outcome, Symmetry::of(&setup.grid, &setup.problem), &units)
    }

    fn of(Setup { grid, problem, .. }: &Setup, outcome: &Outcome, symmetry: Symmetry, units: &Units) -> Self {
        let mut centre = DVec3::from(grid.frame.to_solver(problem.reference.moment_center));
        centre.z = if grid.dimensions == 3 { centre.z } else { 0.0 };
        let (mut total, mut walls) = (Sums::default(), BTreeMap::<_, Sums>::new());
        for face in &outcome.surface {
            let boundary = &grid.boundaries[face.boundary];
            for Sums(loads, heat) in
                [walls.entry(&boundary.name).or_default()].into_iter().chain(boundary.in_forces.then_some(&mut total))
            {
                for (load, force) in loads.iter_mut().zip(forces(face)) {
                    *load = [load[0] + force, load[1] + (DVec3::from(face.center) - centre).cross(force)];
                }
                *heat += face.heat_flux * DVec3::from(face.area).length();
            }
        }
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
        let load = |Sums([pressure, friction], heat): Sums| Load {
            whole: components([0, 1].map(|n| pressure[n] + friction[n])),
            pressure: components(pressure),
            friction: components(friction),
            heat: heat * units.heat,
        };
        let whole = total.0.map(|load| symmetry.mean_load(load).map(|vector| vector * units.copies));
        Self {
            total: load(Sums(whole, total.1 * units.copies)),
            boundaries: walls.into_iter().map(|(name, sums)| (name.clone(), load(sums))).collect(),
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
    pub fn new(setup @ Setup { grid, problem, settings, .. }: &Setup, outcome: &Outcome) -> Option<Self> {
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
