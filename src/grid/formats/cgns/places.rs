//! The part of a zone's outside that a condition or a connection is on.

use std::array::from_fn;
use std::collections::HashSet;

use super::container::Result;
use super::contents::File;
use super::tree::Node;
use crate::geometry::Hexahedron;
use crate::grid::topology::face_map::{rectangles, sides};
use crate::grid::topology::region::{Facet, Region};
use crate::grid::{Block, Face};

/// Indices, counted from 1.
pub(super) enum Points {
    /// Two opposite corners, in either order.
    Range([[usize; 3]; 2]),
    List(Vec<[usize; 3]>),
}

impl Points {
    /// The `PointRange` or `PointList` of a node, whose name ends in `suffix`. Its indices are those of `zone`.
    pub fn of(node: &Node, suffix: &str, file: &File, zone: usize) -> Result<Self> {
        let dimensions = file.contents.zones[zone].dimensions;
        let points = |set: &Node, most: usize| {
            let indices = set.integers(most * dimensions)?;
            if indices.is_empty() || indices.len() % dimensions != 0 {
                return Err(set.fault(format!("each point should have {dimensions} indices")));
            }
            Ok(indices
                .chunks(dimensions)
                .map(|point| from_fn(|axis| *point.get(axis).unwrap_or(&1)))
                .collect::<Vec<_>>())
        };
        if let Some(range) = node.child(&format!("PointRange{suffix}"))? {
            let ends = points(&range, 2)?.try_into().map_err(|_| range.fault("it should be two points"))?;
            return Ok(Self::Range(ends));
        }
        let list = node.child(&format!("PointList{suffix}"))?;
        let list = list.ok_or_else(|| node.fault(format!("it has no PointRange{suffix} and no PointList{suffix}")))?;
        let outer_cells: usize = sides(&file.blocks[zone..=zone]).map(|side| side.count()).sum();
        points(&list, 4 * outer_cells).map(Self::List)
    }

    /// The first and the last, counted from 0, if they are nodes of the block.
    pub fn ends(&self, block: &Block) -> Option<[[usize; 3]; 2]> {
        let ends = match self {
            Self::Range(ends) => *ends,
            Self::List(points) => [*points.first()?, *points.last()?],
        };
        ends.iter().all(|&end| is_within(end, block)).then(|| ends.map(|end| end.map(|index| index - 1)))
    }
}

fn is_within(point: [usize; 3], block: &Block) -> bool {
    (0..3).all(|axis| (1..=block.size()[axis]).contains(&point[axis]))
}

/// What indices count.
#[derive(Clone, Copy, PartialEq)]
enum Location {
    Nodes,
    /// Cells along the side; across it, nodes. The side's axis may be unsaid.
    Faces(Option<usize>),
    /// The cells that touch the side.
    Cells(Option<usize>),
}

impl Location {
    fn of(node: &Node) -> Result<Self> {
        let normal = || {
            let index = node.child("InwardNormalIndex")?.map(|index| index.values(3)).transpose()?;
            Ok::<_, String>(index.and_then(|index| index.iter().position(|&step| step != 0.0)))
        };
        Ok(match node.text_of("GridLocation")?.as_deref() {
            None | Some("Vertex") => Self::Nodes,
            Some("IFaceCenter") => Self::Faces(Some(0)),
            Some("JFaceCenter") => Self::Faces(Some(1)),
            Some("KFaceCenter") => Self::Faces(Some(2)),
            Some("FaceCenter" | "EdgeCenter") => Self::Faces(normal()?),
            Some("CellCenter") => Self::Cells(normal()?),
            Some(other) => return Err(node.fault(format!("the GridLocation {other:?} is not supported"))),
        })
    }
}

/// The regions that a node's points cover; none if they are only an edge or a corner.
pub(super) fn regions(node: &Node, points: &Points, blocks: &[Block], zone: usize) -> Result<Vec<Region>> {
    let (block, location) = (&blocks[zone..=zone], Location::of(node)?);
    let covering = |is_in: &dyn Fn(Facet) -> bool| {
        rectangles(block, |facet| is_in(facet).then_some(())).into_iter().map(|(region, ())| region).collect()
    };
    let regions: Result<Vec<Region>> = match points {
        Points::Range(ends) => spanned(*ends, location, &block[0]).map(Vec::from_iter),
        Points::List(points) if location == Location::Nodes => {
            let listed: HashSet<_> = points.iter().collect();
            let depth = block[0].dimensions();
            let corner = |cell: [usize; 3], n: usize| from_fn(|a| cell[a] + 1 + usize::from(a < depth) * (n >> a & 1));
            Ok(covering(&|facet| {
                Hexahedron::corners_of(facet.face).iter().all(|&n| listed.contains(&corner(facet.cell, n)))
            }))
        }
        Points::List(points) => {
            let facets = points.iter().filter_map(|&point| spanned([point; 2], location, &block[0]).transpose());
            let listed: Result<HashSet<_>> = facets.map(|region| Ok(region?.ends()[0])).collect();
            listed.map(|listed| covering(&|facet| listed.contains(&facet)))
        }
    };
    let regions = regions.map_err(|problem| node.fault(problem))?;
    Ok(regions.into_iter().map(|region| Region { block: zone, ..region }).collect())
}

/// The region between two points.
fn spanned([from, to]: [[usize; 3]; 2], location: Location, block: &Block) -> Result<Option<Region>> {
    let (size, dimensions) = (block.size(), block.dimensions());
    let (first, last) = (from_fn(|a| from[a].min(to[a])), from_fn(|a| from[a].max(to[a])));
    let points = || format!("the points {:?} to {:?}", &from[..dimensions], &to[..dimensions]);
    if !is_within(first, block) || !is_within(last, block) {
        return Err(format!("{} are outside the zone, which has {:?} nodes", points(), &size[..dimensions]));
    }
    let single = |axis: usize| first[axis] == last[axis];
    if location == Location::Nodes && (0..dimensions).filter(|&axis| single(axis)).count() > 1 {
        return Ok(None);
    }
    let region = |face: Face| {
        let (axis, mut side) = (face.axis, Region::side(0, face, block.cells()));
        let (normal, layer) = match location {
            Location::Nodes => (None, false),
            Location::Faces(normal) => (normal, false),
            Location::Cells(normal) => (normal, first[axis] == side.cells[axis].end),
        };
        let on_side = single(axis) && (layer || first[axis] == if face.high { size[axis] } else { 1 });
        for along in (0..dimensions).filter(|&along| along != axis) {
            side.cells[along] = first[along] - 1..last[along] - usize::from(location == Location::Nodes);
        }
        let fits = (0..dimensions).all(|along| side.cells[along].end < size[along]);
        (on_side && fits && normal.is_none_or(|normal| normal == axis)).then_some(side)
    };
    let mut candidates: Vec<Region> = Face::all(dimensions).filter_map(region).collect();
    // In a zone one cell thick, any strip of faces round the edge could also be a strip of a span face.
    if candidates.iter().any(|region| size[region.face.axis] > 2) {
        candidates.retain(|region| size[region.face.axis] > 2);
    }
    match candidates.len() {
        // Some programs give nodes, whatever they call them.
        0 if location != Location::Nodes => match spanned([from, to], Location::Nodes, block)? {
            None => Err(format!("{} are not faces on a side of the zone", points())),
            region => Ok(region),
        },
        0 => Err(format!("{} are not on a side of the zone", points())),
        1 => Ok(candidates.pop()),
        _ => Err(format!(
            "{} may be on face {} or {}; export the conditions at vertices",
            points(),
            candidates[0].face,
            candidates[1].face
        )),
    }
}
