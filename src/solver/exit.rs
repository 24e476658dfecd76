//! Which faces of `extrapolate` boundaries are a subsonic exit.
//!
//! One wave enters through such an exit, so a steady flow needs one value there. With the state inside, nothing sets the
//! level of the pressure, and the iterations drift or diverge. These faces therefore have the free stream's pressure.

use glam::DVec3;

use crate::grid::{Grid, Patch, PatchKind};
use crate::model::{Condition, Problem};

/// The least cosine between an exit's direction and the normal of one of its faces. The flow runs along the others,
/// such as the sides of an endless wing, whose pressure is not the free stream's.
const FACING: f64 = 0.2;
/// How many cross-sections are searched for a throat.
const SECTIONS: u32 = 200;
/// A throat chokes if it has under this share of the area that the flow needs.
const CHOKED: f64 = 0.99;

/// Whether a face with this outward area vector belongs to an exit of this direction.
pub fn faces(direction: DVec3, area: DVec3) -> bool {
    area.dot(direction) > FACING * area.length()
}

/// The direction of the exit. `None` if all extrapolated faces keep the state inside: in time, in a supersonic stream,
/// behind a choked throat, and where an outflow sets another level of pressure.
pub fn direction(grid: &Grid, problem @ Problem { flow, time, .. }: &Problem) -> Option<DVec3> {
    let has = |wanted: fn(Condition) -> bool| grid.boundaries.iter().any(|boundary| wanted(boundary.condition));
    let sets_level = |condition| match condition {
        Condition::Outflow { pressure_ratio } => pressure_ratio != 1.0,
        other => matches!(other, Condition::MassOutflow { .. }),
    };
    if time.is_some() || flow.mach >= 1.0 || has(sets_level) || !has(|condition| condition == Condition::Extrapolate) {
        return None;
    }
    let outside = outer_faces(grid);
    let extrapolated = || outside.iter().filter(|face| face.condition == Condition::Extrapolate).map(|face| face.area);
    let has_other_exit = has(|condition| {
        matches!(condition, Condition::Farfield | Condition::Outflow { .. } | Condition::SupersonicOutflow)
    });
    // The angles of the stream play no part, so that all points of a polar have the same exit.
    let is_bent_duct = !has_other_exit && !extrapolated().any(|area| faces(DVec3::X, area));
    let direction = if is_bent_duct { extrapolated().sum::<DVec3>().try_normalize()? } else { DVec3::X };
    let is_exit = |face: &OuterFace| face.condition == Condition::Extrapolate && faces(direction, face.area);
    let exit: DVec3 = outside.iter().filter(|face| is_exit(face)).map(|face| face.area).sum();
    let needed = exit.length() * critical_area_ratio(grid, problem)?;
    (narrowest_section(grid, &outside, exit.try_normalize()?, is_exit) >= CHOKED * needed).then_some(direction)
}

/// A cell's side on a boundary.
struct OuterFace {
    condition: Condition,
    patch: Patch,
    area: DVec3,
}

fn outer_faces(grid: &Grid) -> Vec<OuterFace> {
    let mut faces = Vec::new();
    for patch in &grid.patches {
        let PatchKind::Boundary(boundary) = patch.beyond else { continue };
        let condition = grid.boundaries[boundary].condition;
        faces.extend(patch.single_faces().map(|patch| OuterFace { condition, area: grid.outward_area(&patch), patch }));
    }
    faces
}

/// The sonic area of the flow that leaves a unit area at the free stream's pressure, without loss and at most at the
/// speed of sound. `None` if no inflow has the pressure to drive it.
fn critical_area_ratio(grid: &Grid, Problem { flow, gas, .. }: &Problem) -> Option<f64> {
    let totals = grid.boundaries.iter().filter_map(|boundary| boundary.condition.totals(gas, flow.mach));
    let pressure = totals.map(|[pressure, _]| pressure).reduce(f64::max);
    let mach = pressure.map_or(Some(flow.mach), |ratio| gas.mach_of_total_pressure(ratio))?.min(1.0);
    Some(gas.critical_area_ratio(mach))
}

/// The least area of some surfaces that all the flow to the exit must cross. Each is a plane across `axis`, with the
/// other open faces behind it and the exit's ahead of it. The plane's own area follows from the divergence theorem.
fn narrowest_section(grid: &Grid, outside: &[OuterFace], axis: DVec3, is_exit: impl Fn(&OuterFace) -> bool) -> f64 {
    let hull = |[low, high]: [f64; 2], place: f64| [low.min(place), high.max(place)];
    let empty = [f64::INFINITY, f64::NEG_INFINITY];
    let extent =
        |face: &OuterFace| grid.patch_nodes(&face.patch).iter().map(|&node| axis.dot(node.into())).fold(empty, hull);
    let extents: Vec<_> = outside.iter().map(extent).collect();
    let [first, last] = extents.iter().flatten().copied().fold(empty, hull);
    let section = |number: u32| {
        let plane = first + (last - first) * (f64::from(number) + 0.5) / f64::from(SECTIONS);
        let parts = outside.iter().zip(&extents).map(|(face, &[low, high])| {
            let behind = if low >= plane { 1.0 } else { ((high - plane) / (high - low)).max(0.0) };
            let open = if is_exit(face) { 1.0 - behind } else { behind * f64::from(face.condition.is_open()) };
            behind * face.area.dot(axis) + open * face.area.length()
        });
        parts.sum()
    };
    (0..SECTIONS).map(section).fold(f64::INFINITY, f64::min)
}
