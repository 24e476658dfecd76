//! `[[boundary]]` as it is written, and its translation into a [`BoundaryEntry`].

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::case::fault::{Fault, require};
use crate::grid::Face;
use crate::model::{BoundaryEntry, Condition, List, Motion, Selector};

/// One `[[boundary]]` table. The keys of all types are in one struct, so that a key of the wrong type can be named.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BoundaryTable {
    /// Forces are also reported by name. Entries may share one if their settings are the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// The condition.
    #[serde(rename = "type")]
    kind: Kind,
    /// The faces. Text selects the patches that have this name or type in the map, the grid file or the generator; a
    /// table selects by block and face.
    #[schemars(length(min = 1))]
    on: Vec<Target>,
    /// Whether it counts towards the total forces; it is reported by name either way.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("default" = true, "x-with" = ["wall", "slip_wall"]))]
    in_forces: Option<bool>,
    /// The wall's temperature; it is adiabatic without one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0, "x-with" = ["wall"]))]
    temperature_ratio: Option<f64>,
    /// The reservoir's pressure; by default, the free stream's total pressure. It must exceed the lowest at an exit: an
    /// outflow's `pressure_ratio`, or 1 at a far field.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0, "x-with" = ["inflow"]))]
    total_pressure_ratio: Option<f64>,
    /// The reservoir's temperature; by default, the free stream's total temperature.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0, "x-with" = ["inflow"]))]
    total_temperature_ratio: Option<f64>,
    /// x, y and z in the grid's axes, of any length, pointing into the grid; by default, the free stream's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-with" = ["inflow"]))]
    direction: Option<List<f64, 3>>,
    /// The static pressure. Supersonic flow ignores one too low to push a shock upstream.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0, "x-with" = ["outflow"]))]
    pressure_ratio: Option<f64>,
    /// The mass flow, over the free stream's through a unit area (in 2-D, a unit length). The pressure is then found,
    /// and `pressure_ratio` is only its first guess.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0, "x-with" = ["outflow"]))]
    mass_flow: Option<f64>,
    /// The velocity at which the wall slides along itself: x, y and z in the grid's axes, over the free stream's speed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-with" = ["wall"]))]
    velocity: Option<List<f64, 3>>,
    /// The step from one side to the other, either way, in grid units; by default it is found from the faces.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-with" = ["periodic"]))]
    translation: Option<List<f64, 3>>,
    /// The turn from one side to the other, in place of `translation`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-with" = ["periodic"]))]
    rotation: Option<Rotation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Rotation {
    /// The axis's direction, of any length.
    axis: List<f64, 3>,
    /// A point on the axis.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("default" = [0.0, 0.0, 0.0]))]
    center: Option<List<f64, 3>>,
    /// The angle, of either sign.
    #[schemars(range(min = -360, max = 360))]
    degrees: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    /// No slip, or slip with `"euler"`.
    Wall,
    /// No flow through it and no shear; its normal viscous stress counts as `cd_viscous`.
    SlipWall,
    /// One or more mirror planes. Each must be flat, and the free stream must lie in it.
    Symmetry,
    /// Riemann invariants against the free stream.
    Farfield,
    /// Subsonic, from a reservoir. With no keys it lets in the free stream, at any Mach number.
    Inflow,
    /// Against a static pressure; requires `pressure_ratio` or `mass_flow`.
    Outflow,
    /// The free stream, imposed whole; `flow.mach` must be at least 1.
    SupersonicInflow,
    /// The state inside.
    SupersonicOutflow,
    /// The state inside; but the free stream's pressure at the subsonic exit of a steady flow.
    Extrapolate,
    /// The flow leaves through one side and comes back through the other; `on` selects both.
    Periodic,
}

impl BoundaryTable {
    /// Checks the table, whose dotted path is `path`.
    pub(in crate::case) fn entry(&self, path: &str) -> Result<BoundaryEntry, Fault> {
        let printable = |name: &String| !name.trim().is_empty() && !name.contains(char::is_control);
        require(self.name.as_ref().is_none_or(printable), &format!("{path}.name"), "a name must be one line of text")?;
        let on = self.on.iter().zip(1..).map(|(target, number)| match target {
            Target::Named(name) => Ok(Selector::Named(name.clone())),
            Target::Region(region) => region.selector(&format!("{path}.on.{number}")),
        });
        Ok(BoundaryEntry {
            name: self.name.clone(),
            condition: self.condition(path)?,
            in_forces: self.in_forces.unwrap_or(true),
            on: on.collect::<Result<_, _>>()?,
        })
    }

    pub(in crate::case) fn fill_defaults(&mut self) {
        if matches!(self.kind, Kind::Wall | Kind::SlipWall) {
            self.in_forces.get_or_insert(true);
        }
    }

    fn condition(&self, path: &str) -> Result<Condition, Fault> {
        let no_pressure = || {
            Fault::at(format!("{path}.type"), "this type of boundary needs `pressure_ratio`")
                .help("ratios are to the free stream's static values")
        };
        Ok(match self.kind {
            Kind::Wall => match (self.temperature_ratio, self.velocity) {
                (temperature_ratio, Some(List(velocity))) => Condition::MovingWall { temperature_ratio, velocity },
                (temperature_ratio, None) => Condition::Wall { temperature_ratio },
            },
            Kind::Inflow => Condition::Inflow {
                total_pressure_ratio: self.total_pressure_ratio,
                total_temperature_ratio: self.total_temperature_ratio,
                direction: self.direction.map(|List(vector)| unit(vector, &format!("{path}.direction"))).transpose()?,
            },
            Kind::Outflow => match self.mass_flow {
                Some(mass_flow) => {
                    Condition::MassOutflow { mass_flow, pressure_ratio: self.pressure_ratio.unwrap_or(1.0) }
                }
                None => Condition::Outflow { pressure_ratio: self.pressure_ratio.ok_or_else(no_pressure)? },
            },
            Kind::SlipWall => Condition::SlipWall,
            Kind::Symmetry => Condition::Symmetry,
            Kind::Farfield => Condition::Farfield,
            Kind::SupersonicInflow => Condition::SupersonicInflow,
            Kind::SupersonicOutflow => Condition::SupersonicOutflow,
            Kind::Extrapolate => Condition::Extrapolate,
            Kind::Periodic => Condition::Periodic { motion: self.motion(path)? },
        })
    }

    fn motion(&self, path: &str) -> Result<Option<Motion>, Fault> {
        let Some(Rotation { axis: List(axis), center, degrees }) = self.rotation else {
            return Ok(self.translation.map(|List(step)| Motion::Translation(step)));
        };
        require(self.translation.is_none(), &format!("{path}.rotation"), "give `translation` or `rotation`, not both")?;
        let (axis, center) = (unit(axis, &format!("{path}.rotation.axis"))?, center.map_or([0.0; 3], |List(at)| at));
        Ok(Some(Motion::Rotation { axis, center, degrees }))
    }
}

fn unit(vector: [f64; 3], key: &str) -> Result<[f64; 3], Fault> {
    let length = vector.into_iter().fold(0.0, f64::hypot);
    require(length.is_normal(), key, "a direction needs a finite length that is not zero")?;
    Ok(vector.map(|component| component / length))
}

/// One item of `on`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(untagged)]
enum Target {
    Named(String),
    Region(Region),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Region {
    /// The block, counted from 1.
    #[schemars(range(min = 1))]
    block: usize,
    /// Its side.
    face: Side,
    /// The first and last node along i, counted from 1; by default, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(inner(range(min = 1)))]
    i: Option<List<usize, 2>>,
    /// The first and last node along j, counted from 1; by default, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(inner(range(min = 1)))]
    j: Option<List<usize, 2>>,
    /// The first and last node along k, counted from 1; by default, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(inner(range(min = 1)))]
    k: Option<List<usize, 2>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Side {
    Imin,
    Imax,
    Jmin,
    Jmax,
    Kmin,
    Kmax,
}

impl Region {
    fn selector(&self, path: &str) -> Result<Selector, Fault> {
        let face = Face { axis: self.face as usize / 2, high: self.face as usize % 2 == 1 };
        let nodes = [self.i, self.j, self.k].map(|range| range.map(|List([a, b])| [a.min(b), a.max(b)]));
        for (axis, index) in ["i", "j", "k"].into_iter().enumerate() {
            let Some([first, last]) = nodes[axis] else { continue };
            let key = format!("{path}.{index}");
            require(axis != face.axis, &key, &format!("{index} is fixed on this face, so it takes no range"))?;
            require(first < last, &key, "a range needs two different nodes")?;
        }
        Ok(Selector::Region { block: self.block, face, nodes })
    }
}
