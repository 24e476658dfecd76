//! Where the sections lie, and the reference values that follow from it.

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::mesher::MeshError;
use crate::mesher::limits::{positive, require, within};
use crate::mesher::section::SectionSpec;
use crate::model::Reference;

/// A streamwise section of the wing. Angles are in degrees.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Station {
    /// The distance from the symmetry plane; 0 at the first station.
    pub y: f64,
    /// The section's length.
    pub chord: f64,
    /// The section, if it is not the wing's.
    pub section: Option<SectionSpec>,
    /// The sweep of the leading edge from the station before to this one; positive backwards.
    pub sweep: Option<f64>,
    /// In place of `sweep`: the x of the leading edge. With neither, it is that of the station before.
    pub x: Option<f64>,
    /// The rise of the leading edge from the station before to this one.
    pub dihedral: Option<f64>,
    /// In place of `dihedral`: the z of the leading edge. With neither, it is that of the station before.
    pub z: Option<f64>,
    /// The section's turn about its leading edge, nose up.
    #[serde(default)]
    pub twist: f64,
}

const MOST_STATIONS: usize = 256;
/// In degrees.
const MOST_SWEEP: f64 = 70.0;
const MOST_DIHEDRAL: f64 = 30.0;
const MOST_TWIST: f64 = 20.0;

/// A station's place.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlacedSection {
    pub y: f64,
    pub chord: f64,
    /// x and z.
    pub leading_edge: DVec2,
    /// In radians.
    twist: f64,
}

impl PlacedSection {
    /// The x and z of a point of the unit section.
    pub fn place(&self, point: DVec2) -> DVec2 {
        self.leading_edge + self.chord * DVec2::from_angle(-self.twist).rotate(point)
    }
}

pub struct Planform {
    pub ribs: Vec<PlacedSection>,
}

impl Planform {
    pub fn new(stations: &[Station]) -> Result<Self, MeshError> {
        let problem = format!("must be given 2 to {MOST_STATIONS} times, from the root to the tip");
        require((2..=MOST_STATIONS).contains(&stations.len()), "wing.station", problem)?;
        let mut ribs: Vec<PlacedSection> = Vec::new();
        for (station, number) in stations.iter().zip(1..) {
            ribs.push(station.rib(ribs.last(), |name| format!("wing.station.{number}.{name}"))?);
        }
        let planform = Self { ribs };
        let slenderness = planform.tip().y / planform.reference().length;
        let problem = "must give a semispan of 0.1 to 100 mean aerodynamic chords";
        require((0.1..=100.0).contains(&slenderness), "wing.station", problem)?;
        Ok(planform)
    }

    pub fn tip(&self) -> &PlacedSection {
        &self.ribs[self.ribs.len() - 1]
    }

    /// The half wing's area up to the last station, its mean aerodynamic chord, and the quarter point of that chord.
    pub fn reference(&self) -> Reference {
        // The integral over the span of the chord times a value that is linear between ribs.
        let weighted = |value: fn(&PlacedSection) -> f64| -> f64 {
            let panel = |[inner, outer]: &[PlacedSection; 2]| {
                let ends = value(inner) * (2.0 * inner.chord + outer.chord);
                (outer.y - inner.y) / 6.0 * (ends + value(outer) * (inner.chord + 2.0 * outer.chord))
            };
            self.ribs.array_windows().map(panel).sum()
        };
        let area = weighted(|_| 1.0);
        let length = weighted(|rib| rib.chord) / area;
        let (x, z) = (weighted(|rib| rib.leading_edge.x) / area, weighted(|rib| rib.leading_edge.y) / area);
        Reference { area, length, moment_center: [x + 0.25 * length, 0.0, z] }
    }
}

impl Station {
    fn rib(&self, inner: Option<&PlacedSection>, key: impl Fn(&str) -> String) -> Result<PlacedSection, MeshError> {
        match inner {
            Some(inner) => require(self.y > inner.y, &key("y"), "must be greater than that of the station before")?,
            None => require(self.y == 0.0, &key("y"), "must be 0: the first station is on the symmetry plane")?,
        }
        // One coordinate of the leading edge, which is given outright or by the angle of the panel that ends here.
        let coordinate = |axis: usize, names: [&str; 2], [given, angle]: [Option<f64>; 2], most: f64| {
            let [given_key, angle_key] = names.map(&key);
            require(given.and(angle).is_none(), &angle_key, format!("cannot be given with `{}`", names[0]))?;
            let Some(inner) = inner else {
                require(angle.is_none(), &angle_key, "belongs to the station at the outer end of its panel")?;
                return Ok(given.unwrap_or(0.0));
            };
            let (start, width) = (inner.leading_edge[axis], self.y - inner.y);
            let angle = within(&angle_key, angle.unwrap_or(0.0), -most..=most)?;
            let fits = given.is_none_or(|end| (end - start).abs().atan2(width).to_degrees() <= most);
            require(fits, &given_key, format!("gives a {} of more than {most} degrees", names[1]))?;
            Ok(given.unwrap_or(start + width * angle.to_radians().tan()))
        };
        let x = coordinate(0, ["x", "sweep"], [self.x, self.sweep], MOST_SWEEP)?;
        let z = coordinate(1, ["z", "dihedral"], [self.z, self.dihedral], MOST_DIHEDRAL)?;
        Ok(PlacedSection {
            y: self.y,
            chord: positive(&key("chord"), self.chord)?,
            leading_edge: DVec2::new(x, z),
            twist: within(&key("twist"), self.twist, -MOST_TWIST..=MOST_TWIST)?.to_radians(),
        })
    }
}
