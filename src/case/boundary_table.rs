//! `[[boundary]]` as it is written, and its translation into a [`BoundaryEntry`].

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::fault::{Fault, require, require_positive};
use super::{BoundaryEntry, Condition, List, Selector};
use crate::grid::Face;

/// One `[[boundary]]` table. The keys of all types are in one struct, since serde's tagged enums lose the place of a
/// mistake.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct BoundaryTable {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(rename = "type")]
    kind: Kind,
    on: Vec<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    in_forces: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature_ratio: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_pressure_ratio: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_temperature_ratio: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<List<f64, 3>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pressure_ratio: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Wall,
    SlipWall,
    Symmetry,
    Farfield,
    Inflow,
    Outflow,
    SupersonicInflow,
    SupersonicOutflow,
    Extrapolate,
}

impl Kind {
    /// The keys that this type takes besides `name`, `type` and `on`.
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Wall => &["in_forces", "temperature_ratio"],
            Self::SlipWall => &["in_forces"],
            Self::Inflow => &["total_pressure_ratio", "total_temperature_ratio", "direction"],
            Self::Outflow => &["pressure_ratio"],
            _ => &[],
        }
    }
}

impl BoundaryTable {
    /// Checks the table, whose dotted path is `path`.
    pub(super) fn entry(&self, path: &str) -> Result<BoundaryEntry, Fault> {
        self.check_keys(path)?;
        let printable = |name: &String| !name.trim().is_empty() && !name.contains(char::is_control);
        require(self.name.as_ref().is_none_or(printable), &format!("{path}.name"), "a name must be one line of text")?;
        require(!self.on.is_empty(), &format!("{path}.on"), "`on` must select at least one face")?;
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

    pub(super) fn fill_defaults(&mut self) {
        if self.kind.keys().contains(&"in_forces") {
            self.in_forces.get_or_insert(true);
        }
    }

    fn check_keys(&self, path: &str) -> Result<(), Fault> {
        let given = [
            ("in_forces", self.in_forces.is_some()),
            ("temperature_ratio", self.temperature_ratio.is_some()),
            ("total_pressure_ratio", self.total_pressure_ratio.is_some()),
            ("total_temperature_ratio", self.total_temperature_ratio.is_some()),
            ("direction", self.direction.is_some()),
            ("pressure_ratio", self.pressure_ratio.is_some()),
        ];
        let keys = self.kind.keys();
        match given.into_iter().find(|(key, given)| *given && !keys.contains(key)) {
            Some((key, _)) => {
                Err(Fault::at(format!("{path}.{key}"), format!("`{key}` does not apply to this type of boundary"))
                    .help(format!("its keys are {}", [&["name", "type", "on"], keys].concat().join(", "))))
            }
            None => Ok(()),
        }
    }

    fn condition(&self, path: &str) -> Result<Condition, Fault> {
        let ratio = |key: &str, value: Option<f64>| {
            require_positive(&format!("{path}.{key}"), value)?;
            value.ok_or_else(|| {
                Fault::at(format!("{path}.type"), format!("this type of boundary needs `{key}`"))
                    .help("ratios are to the free stream's static values")
            })
        };
        Ok(match self.kind {
            Kind::Wall => {
                require_positive(&format!("{path}.temperature_ratio"), self.temperature_ratio)?;
                Condition::Wall { temperature_ratio: self.temperature_ratio }
            }
            Kind::Inflow => Condition::Inflow {
                total_pressure_ratio: ratio("total_pressure_ratio", self.total_pressure_ratio)?,
                total_temperature_ratio: ratio("total_temperature_ratio", self.total_temperature_ratio)?,
                direction: self.direction.map(|List(vector)| unit(vector, &format!("{path}.direction"))).transpose()?,
            },
            Kind::Outflow => Condition::Outflow { pressure_ratio: ratio("pressure_ratio", self.pressure_ratio)? },
            Kind::SlipWall => Condition::SlipWall,
            Kind::Symmetry => Condition::Symmetry,
            Kind::Farfield => Condition::Farfield,
            Kind::SupersonicInflow => Condition::SupersonicInflow,
            Kind::SupersonicOutflow => Condition::SupersonicOutflow,
            Kind::Extrapolate => Condition::Extrapolate,
        })
    }
}

fn unit(vector: [f64; 3], key: &str) -> Result<[f64; 3], Fault> {
    let length = vector.into_iter().fold(0.0, f64::hypot);
    require(length.is_normal(), key, "a direction needs a finite length that is not zero")?;
    Ok(vector.map(|component| component / length))
}

/// One item of `on`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
enum Target {
    Named(String),
    Region(Region),
}

/// Not derived, because an untagged enum would hide which key of a region is wrong.
impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TargetVisitor)
    }
}

struct TargetVisitor;

impl<'de> Visitor<'de> for TargetVisitor {
    type Value = Target;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a name in quotes, or a face such as { block = 1, face = \"jmin\" }")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Target, E> {
        Ok(Target::Named(name.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Target, A::Error> {
        Region::deserialize(MapAccessDeserializer::new(map)).map(Target::Region)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Region {
    block: usize,
    face: Side,
    #[serde(skip_serializing_if = "Option::is_none")]
    i: Option<List<usize, 2>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    j: Option<List<usize, 2>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    k: Option<List<usize, 2>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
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
        require(self.block > 0, &format!("{path}.block"), "blocks are counted from 1")?;
        let face = Face { axis: self.face as usize / 2, high: self.face as usize % 2 == 1 };
        let nodes = [self.i, self.j, self.k].map(|range| range.map(|List([a, b])| [a.min(b), a.max(b)]));
        for (axis, index) in ["i", "j", "k"].into_iter().enumerate() {
            let Some([first, last]) = nodes[axis] else { continue };
            let key = format!("{path}.{index}");
            require(axis != face.axis, &key, &format!("{index} is fixed on this face, so it takes no range"))?;
            require(first > 0, &key, "nodes are counted from 1")?;
            require(first < last, &key, "a range needs two different nodes")?;
        }
        Ok(Selector::Region { block: self.block, face, nodes })
    }
}
