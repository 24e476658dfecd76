//! Refuses blocks that fill the same space.
//!
//! The number of blocks that hold a point is the number of times that a ray from it leaves the grid, less the times
//! that it enters. Interfaces cancel in that count, as do the two sides of a plate. Wherever blocks overlap, the edge
//! of one lies in the other, so the count is taken at a sample of the cells along the grid's boundary.

use std::array::from_fn;

use glam::DVec3;
use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::connect::Matcher;
use super::face_map::facets;
use super::region::{Facet, Region};
use crate::geometry::Hexahedron;
use crate::grid::error::{indices, position};
use crate::grid::{Block, Point};

/// Where in a cell the count is taken. It is off the middle, or rays would run through the edges of a regular grid.
const SPOT: [f64; 3] = [0.4731, 0.5317, 0.4583];
/// Curved surfaces whose nodes differ cut into each other by up to this fraction of a face's length.
const SAG: f64 = 0.05;

/// A part of the grid's boundary, and whether another may lie against it without sharing its nodes.
pub struct OpenSide {
    pub region: Region,
    pub may_touch: bool,
}

impl OpenSide {
    /// How far from one of its facets a point must be for the count to mean something.
    fn sag(&self, blocks: &[Block], facet: Facet) -> f64 {
        let along = facet.face.tangents().into_iter().filter(|&a| self.may_touch && blocks[facet.block].cells()[a] > 1);
        SAG * along.map(|along| facet.shape(blocks).span(along).length()).fold(0.0, f64::max)
    }
}

/// Rays run both ways along x and along `up`.
pub fn check(matcher: &Matcher, open_sides: &[OpenSide], up: usize) -> Result<(), String> {
    let blocks = matcher.blocks;
    let outside = open_sides
        .iter()
        .flat_map(|open_side| open_side.region.facets().map(|facet| (facet, open_side.sag(blocks, facet))));
    let surface = Surface::new(matcher, outside, up);
    let found = open_sides.par_iter().find_map_first(|open_side| {
        let mut probes = samples(&open_side.region).map(|facet| probe(blocks, facet, open_side.sag(blocks, facet)));
        probes
            .find(|&(_, point)| surface.holds(point, 2) && surface.is_clear_of(point))
            .map(|(cell, point)| (open_side.region.block, cell, point))
    });
    let Some((block, cell, point)) = found else { return Ok(()) };

    let dimensions = blocks[block].dimensions();
    let holds = |&other: &usize| {
        let [low, high] = blocks[other].bounds();
        let sides = || facets(&blocks[other..=other]).map(|facet| (Facet { block: other, ..facet }, 0.0));
        (0..dimensions).all(|axis| (low[axis]..=high[axis]).contains(&point[axis]))
            && Surface::new(matcher, sides(), up).holds(point, 1)
    };
    let other = (0..blocks.len()).filter(|&other| other != block).find(holds);
    Err(format!(
        "blocks that overlap, as in an overset or embedded grid, are not supported: cell {} of block {}, at {}, is \
         also inside {}",
        indices(cell, dimensions),
        block + 1,
        position(point, dimensions),
        other.map_or("another part of that block".into(), |other| format!("block {}", other + 1))
    ))
}

/// Every fourth facet along each direction, but no fewer than three and no more than 32.
fn samples(region: &Region) -> impl Iterator<Item = Facet> {
    let counts = region.cells.clone().map(|cells| (cells.len() / 4).clamp(cells.len().min(3), 32));
    ndarray::indices(counts).into_iter().map(move |sample| {
        let sample: [usize; 3] = sample.into();
        let index = |a: usize| region.cells[a].start + (2 * sample[a] + 1) * region.cells[a].len() / (2 * counts[a]);
        Facet { block: region.block, face: region.face, cell: from_fn(index) }
    })
}

/// A cell at a facet, or far enough behind it, and a point in it.
fn probe(blocks: &[Block], facet: Facet, clearance: f64) -> ([usize; 3], Point) {
    let (block, outer, axis) = (&blocks[facet.block], facet.shape(blocks), facet.face.axis);
    let (mut cell, mut shape, mut depth) = (facet.cell, facet.shape(blocks), 1);
    while height(&outer, facet, shape.centre().into()) < 1.5 * clearance && depth < block.cells()[axis] {
        cell[axis] = if facet.face.high { facet.cell[axis] - depth } else { depth };
        let Ok(nodes) = block.read_cells(&cell.map(|index| index..index + 1)) else { break };
        (shape, depth) = (Hexahedron::new(&nodes, [0; 3]), 2 * depth);
    }
    let weight = |corner: usize| (0..3).map(move |a| if corner >> a & 1 == 1 { SPOT[a] } else { 1.0 - SPOT[a] });
    let weighted = (0..8).map(|corner| shape.corners[corner] * weight(corner).product::<f64>());
    (cell, weighted.sum::<DVec3>().into())
}

/// The distance of a point from the plane of a facet, whose cell is `outer`; zero if it has no area.
fn height(outer: &Hexahedron, facet: Facet, point: Point) -> f64 {
    let normal = outer.face(facet.face).area().normalize_or_zero();
    normal.dot(DVec3::from(point) - outer.face(facet.face).centre()).abs()
}

/// Facets with their sags, to be found by position.
struct Surface<'a> {
    matcher: &'a Matcher<'a>,
    tree: RTree<GeomWithData<Rectangle<Point>, (Facet, f64)>>,
    up: usize,
}

impl<'a> Surface<'a> {
    fn new(matcher: &'a Matcher, facets: impl Iterator<Item = (Facet, f64)>, up: usize) -> Self {
        let boxed = facets.filter_map(|(facet, sag)| {
            let bounds = AABB::from_points(&ring(matcher, facet).map(Point::from));
            let padded = Rectangle::from_corners(bounds.lower().map(|x| x - sag), bounds.upper().map(|x| x + sag));
            // No ray crosses a plane that holds both their directions, which spares the span faces of a thin grid.
            (bounds.lower()[3 - up] < bounds.upper()[3 - up]).then(|| GeomWithData::new(padded, (facet, sag)))
        });
        Self { matcher, tree: RTree::bulk_load(boxed.collect()), up }
    }

    fn is_clear_of(&self, point: Point) -> bool {
        self.tree.locate_in_envelope_intersecting(AABB::from_point(point)).all(|found| {
            let (facet, sag) = found.data;
            height(&facet.shape(self.matcher.blocks), facet, point) >= sag
        })
    }

    /// Whether the surface goes round a point so many times. All rays must agree, since one may slip through a seam.
    fn holds(&self, point: Point, times: i32) -> bool {
        [(self.up, 1.0), (0, 1.0), (self.up, -1.0), (0, -1.0)].into_iter().all(|(axis, sense)| {
            let mut far = point;
            far[axis] = sense * f64::MAX;
            let near = self.tree.locate_in_envelope_intersecting(AABB::from_corners(point, far));
            let exits = |facet| exits(ring(self.matcher, facet).map(|corner| corner - DVec3::from(point)), axis, sense);
            near.map(|found| exits(found.data.0)).sum::<i32>() >= times
        })
    }
}

/// A facet's corners, anticlockwise as seen from outside its block.
fn ring(matcher: &Matcher, facet: Facet) -> [DVec3; 4] {
    let ([a, b, c, d], cell) = (Hexahedron::corners_of(facet.face), facet.shape(matcher.blocks));
    if matcher.faces_outward(facet) { [a, b, d, c] } else { [a, c, d, b] }.map(|corner| cell.corners[corner])
}

/// 1 if a ray from the origin along an axis goes out through a ring, and -1 if it comes in.
///
/// The ring is spanned by four triangles round its middle, which are the same from either side.
fn exits(ring: [DVec3; 4], axis: usize, sense: f64) -> i32 {
    let middle = ((ring[0] + ring[2]) + (ring[1] + ring[3])) / 4.0;
    let crossing = |side: usize| {
        let corners = [ring[side], ring[(side + 1) % 4], middle];
        let weights: [f64; 3] = from_fn(|n| corners[(n + 1) % 3].cross(corners[(n + 2) % 3])[axis]);
        let turn = weights[0].signum();
        let ahead = turn * sense * (0..3).map(|n| weights[n] * corners[n][axis]).sum::<f64>() > 0.0;
        if ahead && weights.iter().all(|weight| weight * turn > 0.0) { (turn * sense) as i32 } else { 0 }
    };
    (0..4).map(crossing).sum()
}
