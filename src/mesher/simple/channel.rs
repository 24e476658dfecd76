//! The flat plate and the bump in a channel of NASA's Turbulence Modeling Resource (TMR).
//!
//! Spacings are stated as TMR does, for the finest grid of its family.

use std::f64::consts::PI;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::grid::Block;
use crate::mesher::generator::{Context, Generator};
use crate::mesher::limits::{counts, positive};
use crate::mesher::mesh::{WALL, boundary, part_of_side, side};
use crate::mesher::spacing::share;
use crate::mesher::stretch::{Measure, between, from_wall, sample};
use crate::mesher::{Mesh, MeshError};
use crate::model::{BoundaryEntry, Condition, Reference};

/// A plate from x = 0 to 2, in a box from x = -1/3 to 2 and y = 0 to 1.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Plate {
    /// Cells along the stream, and from the wall.
    #[schemars(inner(range(min = 1)))]
    pub cells: Vec<usize>,
    /// The height of the first cell; by default NASA's, which is 5e-7 with 384 cells.
    pub wall_spacing: Option<f64>,
}

impl Default for Plate {
    fn default() -> Self {
        Self { cells: vec![136, 96], wall_spacing: None }
    }
}

/// The node at which TMR reports friction. Cells grow up to it, and are even behind it.
const FRICTION_STATION: f64 = 0.970084071;

impl Generator for Plate {
    fn resolution(&mut self) -> (&mut Vec<usize>, Option<&mut f64>) {
        (&mut self.cells, self.wall_spacing.as_mut())
    }

    fn reference(&self) -> Result<Reference, MeshError> {
        Ok(Reference { area: 2.0, length: 1.0, moment_center: [0.0; 3] })
    }

    fn build(&self, _: &Context) -> Result<Mesh, MeshError> {
        let [along, layers] = counts("plate.cells", &self.cells, [8, 2])?;
        let ends = share(along, 3.0 / 17.0);
        let ahead = from_wall(0.001 * 96.0 * 3.0);
        let front = between(0.001 * 352.0 / FRICTION_STATION, 0.0101 * 352.0 / FRICTION_STATION);
        let x = joined([
            sample(ends, |s| -ahead(1.0 - s) / 3.0),
            sample(along - 2 * ends, |s| FRICTION_STATION * front(s)),
            sample(ends, |s| 2.0 - (1.0 - s) * (2.0 - FRICTION_STATION)),
        ]);
        let y = sample(layers, from_wall(slope("plate.wall_spacing", self.wall_spacing, layers, 5e-7 * 384.0)?));

        let mut boundaries = inlet_and_exit();
        boundaries.extend([
            boundary("plate", WALL, [part_of_side(1, false, ends..=along)]),
            boundary("floor", Condition::Symmetry, [part_of_side(1, false, 0..=ends)]),
            boundary("top", Condition::Farfield, [side(0, 1, true)]),
        ]);
        let block = Block::from_fn([along + 1, layers + 1, 1], |[i, j, _]| [x[i], y[j], 0.0]);
        Ok(Mesh { blocks: vec![block], boundaries, reference: self.reference()?, up: None })
    }
}

/// A wall from x = 0 to 1.5 with a bump 0.05 high, in a channel from x = -25 to 26.5 that is 5 high.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Bump {
    /// Cells along the stream, and from the wall. Three counts give the 3-D bump: the span's goes between those two.
    #[schemars(inner(range(min = 1)))]
    pub cells: Vec<usize>,
    /// The height of the first cell; by default NASA's, which is 5e-7 with 640 cells.
    pub wall_spacing: Option<f64>,
}

impl Default for Bump {
    fn default() -> Self {
        Self { cells: vec![176, 80], wall_spacing: None }
    }
}

const BUMP_LENGTH: f64 = 1.5;
const CHANNEL_HEIGHT: f64 = 5.0;
/// From the ends of the wall to the ends of the channel.
const CHANNEL_RUN: f64 = 25.0;

impl Generator for Bump {
    fn resolution(&mut self) -> (&mut Vec<usize>, Option<&mut f64>) {
        (&mut self.cells, self.wall_spacing.as_mut())
    }

    fn reference(&self) -> Result<Reference, MeshError> {
        Ok(Reference { area: BUMP_LENGTH, length: 1.0, moment_center: [0.0; 3] })
    }

    fn build(&self, _: &Context) -> Result<Mesh, MeshError> {
        let [along, across, layers] = match self.cells.len() {
            3 => counts("bump.cells", &self.cells, [8, 2, 2])?,
            _ => counts("bump.cells", &self.cells, [8, 2]).map(|[along, layers]| [along, 0, layers])?,
        };
        let ends = share(along, 3.0 / 11.0);
        let node = bump_nodes(along, ends, layers, slope("bump.wall_spacing", self.wall_spacing, layers, 3.2e-4)?);
        let normal = if across == 0 { 1 } else { 2 };
        let mut boundaries = inlet_and_exit();
        let floor = [0..=ends, along - ends..=along].map(|nodes| part_of_side(normal, false, nodes));
        boundaries.extend([
            boundary("bump", WALL, [part_of_side(normal, false, ends..=along - ends)]),
            boundary("floor", Condition::Symmetry, floor),
            boundary("top", Condition::Symmetry, [side(0, normal, true)]),
        ]);
        let block = if across == 0 {
            Block::from_fn([along + 1, layers + 1, 1], |[i, j, _]| [node(i, j)[0], node(i, j)[1], 0.0])
        } else {
            boundaries.push(boundary("sides", Condition::Symmetry, [side(0, 1, false), side(0, 1, true)]));
            Block::from_fn([along + 1, across + 1, layers + 1], |[i, j, k]| {
                let ([x, z], y) = (node(i, k), j as f64 / across as f64 - 1.0);
                [if i == 0 || i == along { x } else { x + 0.3 * (PI * y).sin().powi(4) }, y, z]
            })
        };
        Ok(Mesh { blocks: vec![block], boundaries, reference: self.reference()?, up: Some(normal) })
    }
}

fn bump_height(x: f64) -> f64 {
    if (0.3..=1.2).contains(&x) { 0.05 * (PI * x / 0.9 - PI / 3.0).sin().powi(4) } else { 0.0 }
}

/// The 2-D grid, which has `ends` cells ahead of the wall and as many behind it.
fn bump_nodes(along: usize, ends: usize, layers: usize, wall_slope: f64) -> impl Fn(usize, usize) -> [f64; 2] {
    let (run, half) = (from_wall(8e-4 * 384.0 / CHANNEL_RUN), between(8e-4 * 320.0 / 0.75, 3.72e-3 * 320.0 / 0.75));
    let over_wall = |s: f64| if s < 0.5 { 0.5 * half(2.0 * s) } else { 1.0 - 0.5 * half(2.0 - 2.0 * s) };
    let arc = Measure::new(|from, to| {
        let [from, to] = [from, to].map(|s| BUMP_LENGTH * s);
        (to - from).hypot(bump_height(to) - bump_height(from))
    });
    let stations = |on_wall: &dyn Fn(f64) -> f64| {
        joined([
            sample(ends, |s| -CHANNEL_RUN * run(1.0 - s)),
            sample(along - 2 * ends, |s| BUMP_LENGTH * on_wall(over_wall(s))),
            sample(ends, |s| BUMP_LENGTH + CHANNEL_RUN * run(s)),
        ])
    };
    let (floor, top) = (stations(&|s| arc.position(s)), stations(&|s| s));
    let [near, far] = [wall_slope, wall_slope.max(2e-4 * 640.0)].map(|slope| from_wall(slope / CHANNEL_HEIGHT));
    let (near, far) = (sample(layers, near), sample(layers, far));
    move |i, j| {
        let away = (-floor[i]).max(floor[i] - BUMP_LENGTH).max(0.0) / CHANNEL_RUN;
        let (rise, wall) = (near[j] + away * (far[j] - near[j]), bump_height(floor[i]));
        [floor[i] + rise * (top[i] - floor[i]), wall + rise * (CHANNEL_HEIGHT - wall)]
    }
}

/// The sum of `layers` cells as high as the first.
fn slope(key: &str, wall_spacing: Option<f64>, layers: usize, usual: f64) -> Result<f64, MeshError> {
    wall_spacing.map_or(Ok(usual), |spacing| Ok(positive(key, spacing)? * layers as f64))
}

/// Runs of nodes, each of which starts where the last ends.
fn joined(runs: [Vec<f64>; 3]) -> Vec<f64> {
    let [first, middle, last] = &runs;
    [&first[..first.len() - 1], middle, &last[1..]].concat()
}

fn inlet_and_exit() -> Vec<BoundaryEntry> {
    vec![
        boundary("inflow", Condition::STREAM_INFLOW, [side(0, 0, false)]),
        boundary("outflow", Condition::Outflow { pressure_ratio: 1.0 }, [side(0, 0, true)]),
    ]
}
