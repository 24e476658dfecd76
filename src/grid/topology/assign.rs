//! Decides what lies beyond every facet.
//!
//! In order of precedence: a facet with no area is collapsed; then come the case's conditions, the file's, and the
//! interfaces found from the coordinates.

use glam::{DAffine3, DVec3};

use super::connect::{Connections, Interface, Matcher};
use super::declared::{Declared, PatchType};
use super::face_map::{FaceMap, facets, rectangles};
use super::overlap::{self, OpenSide};
use super::periodic::{self, Pairing};
use super::precedence::Precedence;
use super::region::{Facet, Region};
use super::report::{ANY_TYPE, list, selector, table, whereabouts};
use crate::grid::{Block, Frame, GridError, Patch, PatchKind};
use crate::model::Condition;

/// The relative difference between coordinates that are meant to be equal, in double precision.
const ROUND_OFF: f64 = 1e-13;
/// The greatest share of the walls' area that one side of a cusp takes.
const LONGEST_CUSP: f64 = 0.05;

/// Covers the blocks' sides with patches, whose boundaries are indices into `declared`, and lists their motions.
///
/// The first `from_case` declarations are the case's, and the rest the file's.
pub fn patches(
    blocks: &[Block],
    frame: &Frame,
    declared: &[Declared],
    from_case: usize,
) -> Result<(Vec<Patch>, Vec<DAffine3>), GridError> {
    let mut matcher = Matcher::new(blocks);
    let precedence = Precedence::new(&matcher, declared, from_case).map_err(GridError::Boundaries)?;
    let connections = Connections::find(&matcher, |facet| precedence.is_open(facet));
    let periods = periods(&mut matcher, &precedence, &connections, frame).map_err(GridError::Boundaries)?;

    let mut joined = FaceMap::new(blocks, false);
    let interfaces = connections.interfaces(blocks).into_iter().chain(periods).flatten();
    let mut patches: Vec<_> = interfaces.map(|(region, map)| region.leading_to(PatchKind::Interface(map))).collect();
    patches.iter().flat_map(|patch| Region::from(patch).facets()).for_each(|facet| joined[facet] = true);
    let mut bare = Vec::new();
    for (region, beyond) in rectangles(blocks, |facet| (!joined[facet]).then(|| precedence.beyond(facet))) {
        match beyond {
            Some(beyond) => patches.push(region.leading_to(beyond)),
            None => bare.push(region),
        }
    }
    let wanting = describe_bare(&matcher, &precedence, &bare).map_err(GridError::Boundaries)?;
    overlap::check(&matcher, &open_sides(&patches, bare, declared), frame.up).map_err(GridError::Geometry)?;
    precedence.check_complete().and(wanting.map_or(Ok(()), Err)).map_err(GridError::Boundaries)?;
    warn_of_thin_walls(&matcher, &precedence);
    patches.sort_by_key(|patch| (patch.block, patch.face, [2, 1, 0].map(|axis| patch.cells[axis].start)));
    Ok((patches, matcher.motions))
}

/// Pairs the facets that are declared periodic.
fn periods(
    matcher: &mut Matcher,
    precedence: &Precedence,
    connections: &Connections,
    frame: &Frame,
) -> Result<Vec<Interface>, String> {
    let blocks = matcher.blocks;
    if !precedence.declared.iter().any(|row| matches!(row.meaning, PatchType::Periodic(_))) {
        return Ok(Vec::new());
    }
    let mut pairing = |row: &Declared| match row.meaning {
        PatchType::Periodic(Some(motion)) => {
            periodic::register(matcher, periodic::in_frame(motion, frame)).map(Pairing::By)
        }
        PatchType::Periodic(None) => Ok(Pairing::Any),
        _ => Ok(Pairing::No),
    };
    let of_rows = precedence.declared.iter().map(&mut pairing).collect::<Result<Vec<_>, _>>()?;
    let mut pairings = FaceMap::new(blocks, Pairing::No);
    for facet in facets(blocks).filter(|&facet| !connections.joins(facet)) {
        pairings[facet] = match precedence.row(facet) {
            _ if precedence.is_open(facet) => Pairing::Free,
            row => row.map_or(Pairing::No, |row| of_rows[row]),
        };
    }
    let interfaces = periodic::join(matcher, &mut pairings)?;
    let wanted = |facet: &Facet| matches!(pairings[*facet], Pairing::By(_) | Pairing::Any);
    let Some(facet) = facets(blocks).filter(wanted).find(|&facet| precedence.beyond(facet).is_none()) else {
        return Ok(interfaces);
    };
    let advice = match pairings[facet] {
        Pairing::Any => "Select both sides, and give `rotation` or `translation` if no plain translation pairs them",
        _ => "Its nodes must land on those of a face that is periodic too, or has no condition",
    };
    Err(format!("{} has a periodic face with no twin: {}. {advice}", precedence.origin(facet), facet.describe(blocks)))
}

/// The outside of the grid: all but the interfaces between faces that lie together.
fn open_sides(patches: &[Patch], bare: Vec<Region>, declared: &[Declared]) -> Vec<OpenSide> {
    let open_side = |patch: &Patch| {
        let may_touch = match patch.beyond {
            PatchKind::Interface(map) if map.motion == 0 => return None,
            PatchKind::Boundary(row) => declared[row].condition().is_some_and(Condition::is_wall),
            _ => false,
        };
        Some(OpenSide { region: patch.into(), may_touch })
    };
    patches
        .iter()
        .filter_map(open_side)
        .chain(bare.into_iter().map(|region| OpenSide { region, may_touch: true }))
        .collect()
}

/// The message for regions that have no condition, if there are any; an error if the file says that one is joined.
fn describe_bare(matcher: &Matcher, precedence: &Precedence, bare: &[Region]) -> Result<Option<String>, String> {
    if bare.is_empty() {
        return Ok(None);
    }
    let (blocks, connections) = (matcher.blocks, Connections::find(matcher, |facet| precedence.has_area(facet)));
    let is_apart = |facet: &Facet| precedence.meaning(*facet) == Some(PatchType::Joined) && !connections.joins(*facet);
    if let Some(facet) = bare.iter().flat_map(Region::facets).find(is_apart) {
        let (origin, facet) = (precedence.origin(facet), facet.describe(blocks));
        return Err(format!(
            "non-matching interfaces are not supported: the nodes of {origin} meet no others: {facet}"
        ));
    }
    let tables = bare.iter().map(|region| {
        let one_sided = region.facets().any(|facet| connections.joins(facet));
        let hint = "\n# This meets a face that has a condition. Give both sides one, or neither for an interface.";
        let offer = table(ANY_TYPE, &selector(blocks, region));
        format!("{offer}\n{}{}", whereabouts(blocks, region), if one_sided { hint } else { "" })
    });
    Ok(Some(list("some faces have no condition and meet no other face. Add to the case, with their types:", tables)))
}

/// Walls back to back may be a plate of no thickness, but are more often a wake cut taken for part of the body.
fn warn_of_thin_walls(matcher: &Matcher, precedence: &Precedence) {
    let wall = |facet| precedence.condition(facet).is_some_and(Condition::is_wall);
    let blocks = matcher.blocks;
    let mut pairs = Connections::find(matcher, wall).interfaces(blocks);
    let area = |facet| matcher.outward_area(facet).length();
    let wall_area: f64 = facets(blocks).filter(|&facet| wall(facet)).map(area).sum();
    // The two sides of a cusp come as close, but over a short way only, and without ever sharing a face.
    pairs.retain(|[(region, map), _]| {
        let is_shared = |facet: Facet| {
            let center = DVec3::from(facet.center(blocks));
            let gap = |twin: Facet| center.distance(twin.center(blocks).into());
            facet.across(map, blocks).is_some_and(|twin| gap(twin) <= ROUND_OFF * center.length())
        };
        region.facets().any(is_shared) || region.facets().map(area).sum::<f64>() > LONGEST_CUSP * wall_area
    });
    if !pairs.is_empty() {
        let heading = "these walls lie back to back with others, and are solved as a plate of no thickness; \
                       if they are a wake cut or an interface, leave them out of the wall:";
        tracing::warn!("{}", list(heading, pairs.iter().map(|[(region, _), _]| precedence.locate(region))));
    }
}
