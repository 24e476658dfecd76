//! A search tree of oriented boxes over rectangles of wall faces.
//!
//! A box that lies along the wall is as thin as the wall is flat, so it bounds the distance to second order in its
//! size, and a search opens a few boxes on each level however far away the point is. An axis-aligned box bounds it
//! only to first order: with the same faces in `rstar`'s R*-tree, the ONERA M6 grid of 409,600 cells took 8 us a point
//! on one core against 0.8 us here, and the 3-D bump 2.5 us against 0.4 us.

use glam::DVec3;
use ndarray::{ArrayView2, Axis, Slice};

use super::facet::Facet;
use crate::geometry::Point;

/// A rectangle of wall nodes. In 2-D it is one node wide.
pub type WallPatch<'a> = ArrayView2<'a, Point>;

/// Children to a node.
const WIDTH: usize = 4;

#[derive(Clone, Debug)]
pub struct Tree {
    /// Children come before their parents, so the root is last.
    nodes: Vec<Node>,
    facets: Vec<Facet>,
}

/// The best answer so far.
#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    pub facet: usize,
    pub squared_distance: f64,
}

/// The boxes of a node's children, side by side for the vector units.
#[derive(Clone, Debug)]
struct Node {
    slabs: [Slabs; 3],
    children: [Child; WIDTH],
}

/// For each child, the space between two parallel planes.
#[derive(Clone, Copy, Debug)]
struct Slabs {
    normal: [[f64; WIDTH]; 3],
    middle: [f64; WIDTH],
    half_width: [f64; WIDTH],
}

#[derive(Clone, Copy, Debug)]
enum Child {
    Node(usize),
    Facet(usize),
}

impl Tree {
    /// A tree over one patch or more.
    pub fn new(patches: Vec<WallPatch>) -> Self {
        let mut tree = Self { nodes: Vec::new(), facets: Vec::new() };
        tree.add_node(patches);
        tree
    }

    /// The nearest facet to a point. The search is the shorter the nearer the facet `guess` is.
    pub fn nearest(&self, point: Point, guess: usize) -> Nearest {
        let point = DVec3::from(point);
        let mut nearest = Nearest { facet: guess, squared_distance: self.facets[guess].squared_distance(point) };
        self.search(self.nodes.len() - 1, point, guess, &mut nearest);
        nearest
    }

    pub fn facet(&self, index: usize) -> &Facet {
        &self.facets[index]
    }

    fn search(&self, node: usize, point: DVec3, guess: usize, nearest: &mut Nearest) {
        let node = &self.nodes[node];
        let mut bounds = node.squared_distances(point);
        loop {
            let lane = (1..WIDTH).fold(0, |best, lane| if bounds[lane] < bounds[best] { lane } else { best });
            let may_be_nearer = bounds[lane] < nearest.squared_distance;
            if !may_be_nearer {
                return;
            }
            bounds[lane] = f64::INFINITY;
            match node.children[lane] {
                Child::Node(child) => self.search(child, point, guess, nearest),
                Child::Facet(facet) if facet == guess => {}
                Child::Facet(facet) => {
                    let squared_distance = self.facets[facet].squared_distance(point);
                    if squared_distance < nearest.squared_distance {
                        *nearest = Nearest { facet, squared_distance };
                    }
                }
            }
        }
    }

    fn add_node(&mut self, patches: Vec<WallPatch>) -> Child {
        let mut node = Node::EMPTY;
        for (lane, group) in halve(patches).into_iter().flat_map(halve).enumerate() {
            node.enclose(lane, &group);
            node.children[lane] = match only_facet(&group) {
                Some(facet) => {
                    self.facets.push(facet);
                    Child::Facet(self.facets.len() - 1)
                }
                None => self.add_node(group),
            };
        }
        self.nodes.push(node);
        Child::Node(self.nodes.len() - 1)
    }
}

impl Node {
    /// Every child is infinitely far from every point.
    const EMPTY: Self = Self {
        slabs: [Slabs { normal: [[0.0; WIDTH]; 3], middle: [0.0; WIDTH], half_width: [f64::NEG_INFINITY; WIDTH] }; 3],
        children: [Child::Facet(0); WIDTH],
    };

    /// Fits a child's box round a group of patches.
    fn enclose(&mut self, lane: usize, patches: &[WallPatch]) {
        for (slabs, normal) in self.slabs.iter_mut().zip(box_axes(&patches[patches.len() / 2])) {
            let heights = patches.iter().flatten().map(|&node| normal.dot(node.into()));
            let (low, high) = heights.fold((f64::MAX, f64::MIN), |(low, high), next| (low.min(next), high.max(next)));
            for (row, component) in slabs.normal.iter_mut().zip(normal.to_array()) {
                row[lane] = component;
            }
            slabs.middle[lane] = 0.5 * (high + low);
            slabs.half_width[lane] = 0.5 * (high - low);
        }
    }

    /// The squared distance from a point to each child's box.
    fn squared_distances(&self, point: DVec3) -> [f64; WIDTH] {
        let mut sums = [0.0; WIDTH];
        for Slabs { normal: [x, y, z], middle, half_width } in &self.slabs {
            for lane in 0..WIDTH {
                let height = x[lane] * point.x + y[lane] * point.y + z[lane] * point.z;
                let gap = (height - middle[lane]).abs() - half_width[lane];
                let gap = if gap > 0.0 { gap } else { 0.0 };
                sums[lane] += gap * gap;
            }
        }
        sums
    }
}

/// The facet that a group consists of, if it is down to one.
fn only_facet(patches: &[WallPatch]) -> Option<Facet> {
    let [patch] = patches else { return None };
    let corner = |index: [usize; 2]| DVec3::from(patch[index]);
    match patch.dim() {
        (1, 2) => Some(Facet::Segment([[0, 0], [0, 1]].map(corner))),
        (2, 2) => Some(Facet::Fan([[0, 0], [0, 1], [1, 1], [1, 0]].map(corner))),
        _ => None,
    }
}

/// Splits several patches by where they lie, and a lone patch across its longer side. One facet stays whole.
fn halve(mut patches: Vec<WallPatch>) -> Vec<Vec<WallPatch>> {
    if let [patch] = patches[..] {
        let lengths = spans(&patch).map(DVec3::length_squared);
        let divisible = (0..2).filter(|&axis| patch.len_of(Axis(axis)) > 2);
        let Some(axis) = divisible.max_by(|&a, &b| lengths[a].total_cmp(&lengths[b])).map(Axis) else {
            return vec![patches];
        };
        let middle = patch.len_of(axis) / 2;
        return [Slice::from(..=middle), Slice::from(middle..)]
            .map(|half| vec![patch.slice_axis_move(axis, half)])
            .into();
    }
    let center = |patch: &WallPatch| DVec3::from(patch[[patch.nrows() / 2, patch.ncols() / 2]]);
    let low = patches.iter().map(center).fold(DVec3::MAX, DVec3::min);
    let high = patches.iter().map(center).fold(DVec3::MIN, DVec3::max);
    let axis = (high - low).max_position();
    patches.sort_by(|a, b| center(a)[axis].total_cmp(&center(b)[axis]));
    let upper = patches.split_off(patches.len() / 2);
    vec![patches, upper]
}

/// The vectors across a patch through its middle, along each of its indices.
fn spans(patch: &WallPatch) -> [DVec3; 2] {
    [patch.column(patch.ncols() / 2), patch.row(patch.nrows() / 2)]
        .map(|line| DVec3::from(line[line.len() - 1]) - DVec3::from(line[0]))
}

/// Orthonormal axes: along a patch's longer side, across the patch, and normal to it. A segment's second axis is z.
fn box_axes(patch: &WallPatch) -> [DVec3; 3] {
    let [a, b] = spans(patch);
    let (long, short) = if a.length_squared() > b.length_squared() { (a, b) } else { (b, a) };
    let along = long.normalize_or(DVec3::X);
    // Turning a known orthonormal pair keeps the axes orthonormal however degenerate the patch is.
    let (u, v) = along.any_orthonormal_pair();
    let short = short.normalize_or(DVec3::Z);
    let (sin, cos) = short.dot(v).atan2(short.dot(u)).sin_cos();
    [along, cos * u + sin * v, cos * v - sin * u]
}
