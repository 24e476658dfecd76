//! A circular cylinder: an O-grid, or its front alone for flow behind a bow shock.

use std::f64::consts::{PI, TAU};

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::wall_slope;
use crate::grid::Block;
use crate::mesher::generator::{Context, Generator};
use crate::mesher::limits::{counts, require, within};
use crate::mesher::mesh::{WALL, boundary, side};
use crate::mesher::spacing::bisect;
use crate::mesher::stretch::{from_wall, sample};
use crate::mesher::{Mesh, MeshError};
use crate::model::{Condition, Reference};

/// A cylinder of unit diameter about the origin.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Cylinder {
    /// Cells round the cylinder, and outward.
    #[schemars(inner(range(min = 1)))]
    pub cells: Vec<usize>,
    /// The radius of the O-grid, in diameters; 100 by default.
    pub farfield: Option<f64>,
    /// Meshes only the front half, out to beyond the bow shock at this Mach number.
    pub front_mach: Option<f64>,
    /// The height of the first cell; by default it follows the Reynolds number.
    pub wall_spacing: Option<f64>,
}

impl Default for Cylinder {
    fn default() -> Self {
        Self { cells: vec![128, 96], farfield: None, front_mach: None, wall_spacing: None }
    }
}

const RADIUS: f64 = 0.5;
/// The part by which cells are narrower in the wake, and wider at the front, than their mean.
const WAKE_CLUSTERING: f64 = 0.4;
/// The depth of the front grid, over that of the shock layer.
const SHOCK_MARGIN: f64 = 1.6;

impl Generator for Cylinder {
    fn resolution(&mut self) -> (&mut Vec<usize>, Option<&mut f64>) {
        (&mut self.cells, self.wall_spacing.as_mut())
    }

    fn reference(&self) -> Result<Reference, MeshError> {
        Ok(Reference { area: 1.0, length: 1.0, moment_center: [0.0; 3] })
    }

    fn build(&self, context: &Context) -> Result<Mesh, MeshError> {
        let [around, layers] = counts("cylinder.cells", &self.cells, [8, 4])?;
        let slope = wall_slope("cylinder.wall_spacing", self.wall_spacing, layers, context)?;
        let mut boundaries = vec![boundary("cylinder", WALL, [side(0, 1, false)])];
        let block = if let Some(mach) = self.front_mach {
            require(self.farfield.is_none(), "cylinder.farfield", "cannot be given with `front_mach`")?;
            boundaries.push(boundary("inflow", Condition::SupersonicInflow, [side(0, 1, true)]));
            boundaries.push(boundary("outflow", Condition::SupersonicOutflow, [side(0, 0, false), side(0, 0, true)]));
            front(around, layers, slope, within("cylinder.front_mach", mach, 2.0..=50.0)?)
        } else {
            boundaries.push(boundary("farfield", Condition::Farfield, [side(0, 1, true)]));
            ring(around, layers, slope, within("cylinder.farfield", self.farfield.unwrap_or(100.0), 2.0..=10_000.0)?)
        };
        Ok(Mesh { blocks: vec![block], boundaries, reference: self.reference()?, up: None })
    }
}

/// Far from the wall, radii grow by a constant ratio, which keeps the cells' shape. i runs clockwise from the wake.
fn ring(around: usize, layers: usize, wall_slope: f64, farfield: f64) -> Block {
    let radii = |scale: f64| move |s: f64| RADIUS + scale * (s * ((farfield - RADIUS) / scale).ln_1p()).exp_m1();
    let scale = bisect(0.0, RADIUS, |scale| scale * ((farfield - RADIUS) / scale).ln_1p() > wall_slope);
    let radii = sample(layers, radii(scale));
    let angles = sample(around, |s| WAKE_CLUSTERING * (TAU * s).sin() - TAU * s);
    Block::from_fn([around + 1, layers + 1, 1], |[i, j, _]| {
        (radii[j] * DVec2::from_angle(angles[i % around])).extend(0.0).to_array()
    })
}

/// i runs clockwise from the bottom to the top.
fn front(around: usize, layers: usize, wall_slope: f64, mach: f64) -> Block {
    let rays = sample(around, |s| DVec2::from_angle(PI * (1.5 - s)));
    let depth = |ray: DVec2| SHOCK_MARGIN * bisect(0.0, 100.0, |gap| is_ahead_of_shock((RADIUS + gap) * ray, mach));
    let rise = sample(layers, from_wall(wall_slope / depth(DVec2::NEG_X)));
    let depths: Vec<_> = rays.iter().copied().map(depth).collect();
    Block::from_fn([around + 1, layers + 1, 1], |[i, j, _]| {
        ((RADIUS + depths[i] * rise[j]) * rays[i]).extend(0.0).to_array()
    })
}

/// Billig's correlation for air (J. Spacecraft 4, 1967): a hyperbola that tends to the Mach angle.
fn is_ahead_of_shock(point: DVec2, mach: f64) -> bool {
    let standoff = RADIUS * 0.386 * (4.67 / (mach * mach)).exp();
    let curvature_radius = RADIUS * 1.386 * (1.8 / (mach - 1.0).powf(0.75)).exp();
    let axis = curvature_radius * (mach * mach - 1.0);
    let behind_vertex = axis * ((1.0 + point.y * point.y / (axis * curvature_radius)).sqrt() - 1.0);
    point.x < behind_vertex - RADIUS - standoff
}
