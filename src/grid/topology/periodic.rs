//! Pairs the faces that are declared periodic, and keeps the list of their motions.

use glam::{DAffine3, DMat3, DVec3};

use super::connect::{Connections, Interface, Matcher};
use super::face_map::{FaceMap, facets};
use super::region::Facet;
use crate::grid::{Block, Frame, Grid, Patch, PatchKind};
use crate::model::Motion;

/// Two motions, or two angles, are one if they differ by this fraction.
const ALIKE: f64 = 1e-5;
/// Faces may be translations of each other if their area vectors differ by this fraction.
const SAME_AREA: f64 = 1e-3;
/// The most motions, not counting inverses, that a grid may have.
const MAX_MOTIONS: usize = 32;

/// A rotation. An angle that nearly divides the circle is taken to divide it exactly.
pub fn rotation(axis: DVec3, center: DVec3, degrees: f64) -> DAffine3 {
    let sectors = (360.0 / degrees).round();
    let divides = sectors.abs() <= 1000.0 && (sectors * degrees / 360.0 - 1.0).abs() <= ALIKE;
    let angle = if divides { 360.0 / sectors } else { degrees }.to_radians();
    let turn = DAffine3::from_axis_angle(axis.normalize(), angle);
    DAffine3::from_translation(center) * turn * DAffine3::from_translation(-center)
}

pub fn affine(motion: Motion) -> DAffine3 {
    match motion {
        Motion::Translation(shift) => DAffine3::from_translation(shift.into()),
        Motion::Rotation { axis, center, degrees } => rotation(axis.into(), center.into(), degrees),
    }
}

/// A motion in the solver's axes, from one in the file's.
pub fn in_frame(motion: DAffine3, frame: &Frame) -> DAffine3 {
    let columns = DVec3::AXES.map(|axis| frame.to_solver(axis.into()));
    let change = DAffine3::from_mat3(DMat3::from_cols_array_2d(&columns));
    change * motion * change.inverse()
}

/// How a facet that has no condition is to be paired.
#[derive(Clone, Copy, PartialEq)]
pub enum Pairing {
    /// It is not available.
    No,
    /// Nothing is said of it, so it may be the other side of a facet that has a motion.
    Free,
    /// By the motion with this number, or by its inverse.
    By(u8),
    /// By a translation that is to be found.
    Any,
}

/// The number of a motion or of its inverse, which are added to the matcher's if they are new.
pub fn register(matcher: &mut Matcher, motion: DAffine3) -> Result<u8, String> {
    let corners = matcher.blocks.iter().flat_map(Block::bounds);
    let reach = corners.map(|corner| DVec3::from(corner).length()).fold(0.0, f64::max);
    let size = |matrix: DMat3| matrix.to_cols_array().into_iter().fold(0.0, f64::hypot);
    let turn = size(motion.matrix3 - DMat3::IDENTITY);
    let alike = |other: &DAffine3| {
        size(motion.matrix3 - other.matrix3) <= ALIKE * turn
            && motion.translation.distance(other.translation) <= ALIKE * (motion.translation.length() + turn * reach)
    };
    let number = matcher.motions.iter().position(alike).unwrap_or_else(|| {
        matcher.motions.extend([motion, motion.inverse()]);
        matcher.motions.len() - 1
    });
    if number > 2 * MAX_MOTIONS {
        return Err(format!("the periodic faces have more than the limit of {MAX_MOTIONS} different motions"));
    }
    Ok(if number % 2 == 1 { number } else { number.saturating_sub(1) } as u8)
}

/// The periodic interfaces. The facets that they join become unavailable.
pub fn join(matcher: &mut Matcher, pairings: &mut FaceMap<Pairing>) -> Result<Vec<Interface>, String> {
    let mut interfaces = Vec::new();
    for number in (0..matcher.motions.len() as u8).filter(|number| *number == 0 || number % 2 == 1) {
        interfaces.extend(join_by(matcher, pairings, number, Pairing::By(number)));
    }
    while let Some(shift) = translation(matcher, pairings) {
        let number = register(matcher, DAffine3::from_translation(shift))?;
        let found = join_by(matcher, pairings, number, Pairing::Any);
        if found.is_empty() {
            break;
        }
        interfaces.extend(found);
    }
    Ok(interfaces)
}

fn join_by(matcher: &Matcher, pairings: &mut FaceMap<Pairing>, motion: u8, wanted: Pairing) -> Vec<Interface> {
    let seeks = |facet| pairings[facet] == wanted;
    let offers = |facet| wanted != Pairing::Any && matches!(pairings[facet], Pairing::Free | Pairing::Any);
    if !facets(matcher.blocks).any(seeks) {
        return Vec::new();
    }
    let connections = Connections::find_moved(matcher, motion.into(), seeks, |facet| seeks(facet) || offers(facet));
    let interfaces = connections.interfaces(matcher.blocks);
    interfaces.iter().flatten().flat_map(|(region, _)| region.facets()).for_each(|facet| pairings[facet] = Pairing::No);
    interfaces
}

/// A translation that may pair some of the facets that have no motion.
///
/// The facets like the largest one are carried onto those that face the other way. So the two that lie furthest along
/// any direction are twins; one that follows no grid line avoids ties.
fn translation(matcher: &Matcher, pairings: &FaceMap<Pairing>) -> Option<DVec3> {
    let place = |facet: Facet| (matcher.outward_area(facet), DVec3::from(facet.center(matcher.blocks)));
    let open: Vec<_> = facets(matcher.blocks).filter(|&facet| pairings[facet] == Pairing::Any).map(place).collect();
    let largest = open.iter().map(|(area, _)| *area).max_by(|a, b| a.length().total_cmp(&b.length()))?;
    let direction = DVec3::new(1.0, std::f64::consts::E, std::f64::consts::PI);
    let furthest = |wanted: DVec3| {
        let alike = open.iter().filter(|(area, _)| area.distance(wanted) <= SAME_AREA * wanted.length());
        alike.map(|(_, center)| *center).max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
    };
    Some(furthest(largest)? - furthest(-largest)?)
}

/// Whether a patch's cells lie across it from themselves.
pub fn wraps_one_cell(patch: &Patch) -> bool {
    let PatchKind::Interface(map) = patch.beyond else { return false };
    let cell = patch.cells.clone().map(|cells| cells.start);
    map.block == patch.block && map.apply(patch.face.beyond(cell)) == cell.map(usize::cast_signed)
}

/// A motion of the x-y plane, without the rounding that would lift points out of it.
fn planar(DAffine3 { matrix3, translation }: DAffine3) -> DAffine3 {
    let [x, y, shift] = [matrix3.x_axis, matrix3.y_axis, translation].map(|column| column.with_z(0.0));
    DAffine3::from_cols(x, y, DVec3::Z, shift)
}

/// Drops the motions that no patch has, and refuses those that cannot be solved with.
pub fn settle(grid: &mut Grid) -> Result<(), String> {
    let flips =
        |patch: &&Patch| matches!(patch.beyond, PatchKind::Interface(map) if grid.motions[map.motion].z_axis.z < 0.0);
    if let Some(patch) = grid.patches.iter().find(flips).filter(|_| grid.dimensions == 2) {
        return Err(format!("the periodic faces of block {} turn the plane of the 2-D grid over", patch.block + 1));
    }
    let all = std::mem::replace(&mut grid.motions, vec![DAffine3::IDENTITY]);
    let mut numbers = vec![0; all.len()];
    for patch in &mut grid.patches {
        let PatchKind::Interface(map) = &mut patch.beyond else { continue };
        if map.motion > 0 && numbers[map.motion] == 0 {
            for old in [map.motion, map.inverse(0).motion] {
                numbers[old] = grid.motions.len();
                grid.motions.push(if grid.dimensions == 2 { planar(all[old]) } else { all[old] });
            }
        }
        map.motion = numbers[map.motion];
    }
    Ok(())
}
