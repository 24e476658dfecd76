//! Finds, from the coordinates, the faces that meet and the faces that have no area.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use glam::{DAffine3, DVec3};
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};

use super::face_map::{FaceMap, facets, rectangles, sides};
use super::region::{Facet, Region};
use crate::geometry::Hexahedron;
use crate::grid::{Block, CellMap, Face, Point};

/// Nodes meet when they are this close, measured in cells along each index direction of both sides. A thin cell
/// therefore allows little across its thickness, whatever its length.
const GAP: f64 = 0.01;
/// The wider gap that is allowed where rounding explains it.
const ROUNDED_GAP: f64 = 0.25;
/// The relative error of a coordinate written to seven digits, or in single precision.
const ROUNDING: f64 = 1e-6;

/// A facet's area over that of the opposite face of its cell.
pub fn area_ratio(blocks: &[Block], facet: Facet) -> f64 {
    let (cell, face) = (facet.shape(blocks), facet.face);
    cell.face(face).area().length() / cell.face(Face { high: !face.high, ..face }).area().length()
}

/// Where two facets meet.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// Not to be searched.
    Excluded,
    Free,
    /// The side that was reached first, with the number of its map.
    First(u32),
    Second,
}

/// The two sides of an interface, which mirror each other.
pub type Interface = [(Region, CellMap); 2];

/// The interfaces among some of a grid's facets.
pub struct Connections {
    links: FaceMap<Link>,
    maps: Vec<CellMap>,
    numbers: HashMap<CellMap, u32>,
}

impl Connections {
    /// Pairs up those of the `eligible` facets that meet.
    pub fn find(matcher: &Matcher, eligible: impl Fn(Facet) -> bool) -> Self {
        Self::find_moved(matcher, 0, |_| true, eligible)
    }

    /// The same for facets that meet after a motion, by its odd number, or its inverse. One of a pair must `seek`.
    pub fn find_moved(
        matcher: &Matcher,
        motion: usize,
        seeks: impl Fn(Facet) -> bool,
        eligible: impl Fn(Facet) -> bool,
    ) -> Self {
        let (blocks, motions) = (matcher.blocks, motion..=motion + motion % 2);
        let mut connections =
            Self { links: FaceMap::new(blocks, Link::Excluded), maps: Vec::new(), numbers: HashMap::new() };
        facets(blocks).filter(|&facet| eligible(facet)).for_each(|facet| connections.links[facet] = Link::Free);
        // Most interfaces start at the corners of sides, and these spare the search tree all their other facets.
        let corners = sides(blocks).flat_map(|side| side.corners());
        let is_first = |facet: Facet| facet.face.tangents().iter().all(|&axis| facet.cell[axis] == 0);
        connections.sweep(matcher, motions.clone(), corners, |facet| is_first(facet) && seeks(facet), &seeks);
        connections.sweep(matcher, motions, facets(blocks), &seeks, &seeks);
        connections
    }

    /// Takes each free facet that `seeks` a twin. It first tries the maps of the neighbours before it, so the tree of
    /// `candidates` is asked about once an interface, and only if the facet `searches`.
    fn sweep(
        &mut self,
        matcher: &Matcher,
        motions: RangeInclusive<usize>,
        candidates: impl Iterator<Item = Facet>,
        searches: impl Fn(Facet) -> bool,
        seeks: impl Fn(Facet) -> bool,
    ) {
        let blocks = matcher.blocks;
        let open: Vec<Facet> = candidates.filter(|&facet| self.links[facet] == Link::Free).collect();
        if open.is_empty() {
            return;
        }
        let centers = open.iter().enumerate().map(|(number, facet)| GeomWithData::new(facet.center(blocks), number));
        let tree = RTree::bulk_load(centers.collect());
        for facet in facets(blocks) {
            let hopeful = || seeks(facet) && (searches(facet) || self.maps_before(facet).next().is_some());
            if self.links[facet] != Link::Free || !hopeful() {
                continue;
            }
            let probe = Probe::new(blocks, facet);
            let free = |other: &Facet| *other != facet && self.links[*other] == Link::Free;
            let join = |map: CellMap| Some((map, matcher.twin_of(&probe, &map).filter(free)?));
            let search_by = |motion: usize| {
                let reach = probe.reach(matcher.motions[motion].inverse());
                let near = tree.locate_in_envelope(reach).map(|center| open[center.data]).filter(free);
                near.flat_map(|other| orientations(facet, other)).find_map(|map| join(CellMap { motion, ..map }))
            };
            let search = || motions.clone().filter(|_| searches(facet)).find_map(search_by);
            let Some((map, twin)) = self.maps_before(facet).find_map(join).or_else(search) else { continue };
            let number = *self.numbers.entry(map).or_insert_with(|| {
                self.maps.push(map);
                self.maps.len() as u32 - 1
            });
            self.links[facet] = Link::First(number);
            self.links[twin] = Link::Second;
        }
    }

    pub fn joins(&self, facet: Facet) -> bool {
        matches!(self.links[facet], Link::First(_) | Link::Second)
    }

    pub fn interfaces(&self, blocks: &[Block]) -> Vec<Interface> {
        let both = |(region, map): (Region, &CellMap)| {
            let [a, b] = region.ends().map(|end| end.across(map, blocks).expect("a joined facet has a twin"));
            let back = map.inverse(region.block);
            [(region, *map), (Region::spanning(a, b), back)]
        };
        rectangles(blocks, |facet| self.map(facet)).into_iter().map(both).collect()
    }

    fn map(&self, facet: Facet) -> Option<&CellMap> {
        match self.links[facet] {
            Link::First(number) => Some(&self.maps[number as usize]),
            _ => None,
        }
    }

    fn maps_before(&self, facet: Facet) -> impl Iterator<Item = CellMap> {
        facet.face.tangents().into_iter().filter_map(move |axis| {
            let mut before = facet;
            before.cell[axis] = facet.cell[axis].checked_sub(1)?;
            self.map(before).copied()
        })
    }
}

/// The eight ways to lay one facet on another.
fn orientations(facet: Facet, other: Facet) -> impl Iterator<Item = CellMap> {
    let [u, v] = other.face.tangents();
    let reversals = [[false, false], [true, false], [false, true], [true, true]];
    [[u, v], [v, u]].into_iter().flat_map(move |axes| reversals.map(|reversed| facet.map_to(&other, axes, reversed)))
}

/// Decides whether two facets of a checked grid meet.
pub struct Matcher<'a> {
    pub blocks: &'a [Block],
    /// As in [`Grid::motions`](crate::grid::Grid::motions).
    pub motions: Vec<DAffine3>,
    right_handed: Vec<bool>,
}

impl<'a> Matcher<'a> {
    pub fn new(blocks: &'a [Block]) -> Self {
        let right_handed = blocks.iter().map(Block::is_right_handed).collect();
        Self { blocks, motions: vec![DAffine3::IDENTITY], right_handed }
    }

    /// Whether the area vector of a facet's cell points out of the block.
    pub fn faces_outward(&self, facet: Facet) -> bool {
        facet.face.high == self.right_handed[facet.block]
    }

    pub fn outward_area(&self, facet: Facet) -> DVec3 {
        facet.shape(self.blocks).face(facet.face).area() * if self.faces_outward(facet) { 1.0 } else { -1.0 }
    }

    /// Whether a facet has the same nodes as the one that the map leads to, with their cells on opposite sides.
    pub fn meets(&self, facet: Facet, map: &CellMap) -> bool {
        self.twin_of(&Probe::new(self.blocks, facet), map).is_some()
    }

    fn twin_of(&self, probe: &Probe, map: &CellMap) -> Option<Facet> {
        let facet = probe.facet;
        let same_hand = self.right_handed[facet.block] == self.right_handed[map.block];
        let turns_depth = self.blocks[facet.block].dimensions() == 2 && (map.axis[2], map.sign[2]) != (2, 1);
        if turns_depth || map.keeps_handedness() != same_hand {
            return None;
        }
        let twin = facet.across(map, self.blocks)?;
        let mut other = twin.shape(self.blocks);
        let rounding = probe.rounding.max(ROUNDING * other.corners[0].length());
        if map.motion > 0 {
            other.corners = other.corners.map(|corner| self.motions[map.motion].transform_point3(corner));
        }
        let gaps = Hexahedron::corners_of(facet.face).map(|corner| {
            let high = |a: usize| (corner >> a & 1 == 1) ^ (map.sign[a] < 0) ^ (a == facet.face.axis);
            let opposite: usize = (0..3).map(|a| usize::from(high(a)) << map.axis[a]).sum();
            other.corners[opposite] - probe.cell.corners[corner]
        });
        let small_in = |cell: &Hexahedron| {
            let gradients = cell.index_gradients();
            gaps.iter().all(|&gap| {
                let allowed = if gap.length() <= rounding { ROUNDED_GAP } else { GAP };
                gradients.iter().all(|&gradient| gradient.dot(gap).abs() <= allowed)
            })
        };
        (gaps == [DVec3::ZERO; 4] || small_in(&probe.cell) && small_in(&other)).then_some(twin)
    }
}

/// A facet whose twin is sought.
struct Probe {
    facet: Facet,
    cell: Hexahedron,
    /// How far rounding may have moved a node here.
    rounding: f64,
}

impl Probe {
    fn new(blocks: &[Block], facet: Facet) -> Self {
        let cell = facet.shape(blocks);
        Self { facet, rounding: ROUNDING * cell.corners[0].length(), cell }
    }

    /// The box that holds the centre of any facet that meets this one, once this one has moved.
    fn reach(&self, motion: DAffine3) -> AABB<Point> {
        let extent: DVec3 = (0..3).map(|axis| motion.transform_vector3(self.cell.span(axis)).abs()).sum();
        let center = motion.transform_point3(self.cell.face(self.facet.face).centre());
        let rounding = self.rounding.max(ROUNDING * center.length());
        let half = (GAP * extent).max(DVec3::splat(rounding)).min(ROUNDED_GAP * extent);
        AABB::from_corners((center - half).into(), (center + half).into())
    }
}
