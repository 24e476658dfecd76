//! The whole body, of which a grid may hold a half or a sector, and its loads.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{GRAZING, normal, planes};
use crate::geometry::Quad;
use crate::grid::{Boundary, Grid};
use crate::model::{Condition, Problem};

/// A point is on a plane or an axis if it is within this share of the body's size.
const NEAR: f64 = 1e-4;
/// The sine of the angle within which two planes are parallel.
const PARALLEL: f64 = 2e-5;
/// The same for a wedge's axis, which a grid file's rounding moves more than it does the planes.
pub const AXIAL: f64 = 1e-3;
/// A plane that holds this share of the walls' area is the floor of a plate or a bump.
const FLOOR: f64 = 0.1;
/// A plane cuts a body lengthwise if this share of the curve in which they meet is along the stream.
const LENGTHWISE: f64 = 0.1;

/// How the meshed part repeats to make the whole body. Directions are unit vectors in the solver's axes, and `offset`
/// leads from the moment centre to the nearest point of the plane or the axis. A sector's `angle` is in radians.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Symmetry {
    /// The meshed part is taken as it is.
    #[default]
    None,
    /// A half model.
    Mirror { normal: DVec3, offset: DVec3 },
    /// A sector between two symmetry planes.
    Wedge { axis: DVec3, offset: DVec3, angle: f64 },
    /// A sector between periodic faces, which may bear a torque.
    Periodic { axis: DVec3, offset: DVec3, angle: f64 },
}

impl Symmetry {
    /// A symmetry plane completes the body only if it cuts it. So a ground plane does not, nor does the floor that a plate
    /// or a bump lies in; and a body between two parallel planes stands for itself, as a 2-D one does.
    pub fn of(grid: &Grid, Problem { flow, reference, .. }: &Problem) -> Self {
        let Some([low, high]) = grid.bounds_of(Boundary::is_counted) else { return Self::None };
        let (mut centre, near) =
            (DVec3::from(grid.frame.to_solver(reference.moment_center)), NEAR * low.distance(high));
        centre.z = if grid.dimensions == 3 { centre.z } else { 0.0 };
        let beyond_rounding = |offset: DVec3| if offset.length() > near { offset } else { DVec3::ZERO };
        let to_axis = |axis: DVec3, point: DVec3| beyond_rounding((point - centre).reject_from_normalized(axis));
        if let Some((axis, point, angle)) = grid.motions.iter().find_map(rotation) {
            return Self::Periodic { axis, offset: to_axis(axis, point), angle };
        } else if grid.dimensions == 2 {
            return Self::None;
        }

        let stream = DVec3::from(flow.wind_axes(grid.frame.up)[0]);
        let mut all = Plane::all(grid, low.midpoint(high), near);
        all.retain(|plane| plane.normal.dot(stream).abs() <= GRAZING);
        let contacts = all.iter().map(|&plane| (plane, Contact::of(grid, plane, stream)));
        let (cutting, clear): (Vec<_>, Vec<_>) =
            contacts.filter(|(_, contact)| contact.area_share < FLOOR).partition(|(_, contact)| contact.length > 0.0);
        let pairs = cutting.iter().enumerate().flat_map(|(n, a)| cutting[..n].iter().map(|b| [a.0, b.0]));
        let facing = |[a, b]: &[Plane; 2]| a.normal.dot(b.normal);
        if let Some([a, b]) = pairs.min_by(|one, other| facing(one).total_cmp(&facing(other))) {
            let along = a.normal.cross(b.normal);
            if along.length() < PARALLEL {
                return Self::None;
            }
            let within_a = along.cross(a.normal);
            let point = a.point - within_a * b.height(a.point) / within_a.dot(b.normal);
            let (axis, angle) = (aligned(along, AXIAL), PI - along.length().atan2(facing(&[a, b])));
            return Self::Wedge { axis, offset: to_axis(axis, point), angle };
        }

        let lengthwise = cutting.iter().find(|(_, contact)| contact.streamwise > LENGTHWISE * contact.length);
        // A half model need not reach its plane: its fuselage may be left out of the forces.
        let is_across_span = |(plane, _): &&(Plane, Contact)| plane.normal[3 - grid.frame.up].abs() > 1.0 - GRAZING;
        let root = Vec::from_iter(cutting.iter().chain(&clear).filter(is_across_span));
        let Some((plane, _)) = lengthwise.or(root.first().copied().filter(|_| root.len() == 1)) else {
            return Self::None;
        };
        let normal = aligned(plane.normal, GRAZING);
        Self::Mirror { normal, offset: beyond_rounding(normal * -plane.height(centre)) }
    }

    /// How many of the meshed part make the whole.
    pub fn copies(self) -> f64 {
        match self {
            Self::None => 1.0,
            Self::Mirror { .. } => 2.0,
            Self::Wedge { angle, .. } | Self::Periodic { angle, .. } => TAU / angle,
        }
    }

    /// A sector's.
    pub fn axis(self) -> Option<DVec3> {
        match self {
            Self::Wedge { axis, .. } | Self::Periodic { axis, .. } => Some(axis),
            Self::None | Self::Mirror { .. } => None,
        }
    }

    /// From the meshed part's force and moment, the whole body's over the number of its [copies](Self::copies).
    pub fn mean_load(self, [force, moment]: [DVec3; 2]) -> [DVec3; 2] {
        let (kept, torque_axis, offset) = match self {
            Self::None => return [force, moment],
            Self::Mirror { normal, offset } => (force.reject_from_normalized(normal), normal, offset),
            Self::Wedge { axis, offset, .. } => (force.project_onto_normalized(axis), DVec3::ZERO, offset),
            Self::Periodic { axis, offset, .. } => (force.project_onto_normalized(axis), axis, offset),
        };
        [kept, torque_axis * torque_axis.dot(moment - offset.cross(force)) + offset.cross(kept)]
    }
}

/// A unit vector, without the components that are only rounding.
fn aligned(direction: DVec3, rounding: f64) -> DVec3 {
    direction.normalize().map(|component| if component.abs() > rounding { component } else { 0.0 }).normalize()
}

/// The axis of a motion that turns, a point on that, and the angle.
fn rotation(motion: &DAffine3) -> Option<(DVec3, DVec3, f64)> {
    let (axis, angle) = DQuat::from_mat3(&motion.matrix3).to_axis_angle();
    let point = 0.5 * (motion.translation + axis.cross(motion.translation) / (0.5 * angle).tan());
    let angle = angle.min(TAU - angle);
    (angle > PARALLEL).then(|| (aligned(axis, PARALLEL), point, angle))
}

#[derive(Clone, Copy)]
struct Plane {
    /// Out of the grid.
    normal: DVec3,
    point: DVec3,
    /// The height within which a point is on it.
    thickness: f64,
}

impl Plane {
    /// Each symmetry plane once, through a node that is near the body.
    fn all(grid: &Grid, body: DVec3, thickness: f64) -> Vec<Self> {
        let nearer = |a: &DVec3, b: &DVec3| a.distance_squared(body).total_cmp(&b.distance_squared(body));
        let patches = grid.patches_of(|boundary| boundary.condition == Condition::Symmetry);
        let pieces = patches.flat_map(|patch| planes(grid, patch)).filter_map(|piece| {
            let point = grid.patch_nodes(&piece).iter().map(|&node| DVec3::from(node)).min_by(nearer)?;
            Some((grid.outward_area(&piece).length(), Self { normal: normal(grid, &piece), point, thickness }))
        });
        // The largest piece of a plane has the best normal.
        let mut pieces = Vec::from_iter(pieces.filter(|(area, _)| *area > 0.0));
        pieces.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut distinct: Vec<Self> = Vec::new();
        for (_, piece) in pieces {
            match distinct.iter_mut().find(|plane| plane.normal.dot(piece.normal) > 1.0 - GRAZING) {
                Some(plane) => plane.point = std::cmp::min_by(plane.point, piece.point, nearer),
                None => distinct.push(piece),
            }
        }
        distinct
    }

    fn height(self, point: DVec3) -> f64 {
        self.normal.dot(point - self.point)
    }

    fn holds(self, points: &[DVec3]) -> bool {
        points.iter().all(|&point| self.height(point).abs() <= self.thickness)
    }
}

/// Where the walls in the forces meet a plane.
#[derive(Default)]
struct Contact {
    /// Of their area, which lies in it.
    area_share: f64,
    /// The length of their edges in it, and the part of that which is along the stream.
    length: f64,
    streamwise: f64,
}

impl Contact {
    fn of(grid: &Grid, plane: Plane, stream: DVec3) -> Self {
        let (mut contact, mut whole, mut lying) = (Self::default(), 0.0, 0.0);
        for face @ Quad(corners) in grid.faces_of(Boundary::is_counted) {
            let (area, shadow) = (face.area().length(), face.area().dot(plane.normal).abs());
            whole += area;
            lying += if plane.holds(&corners) && shadow > 0.99 * area { area } else { 0.0 };
            for [from, to] in face.edges().into_iter().filter(|edge| plane.holds(edge)) {
                contact.length += from.distance(to);
                contact.streamwise += (to - from).dot(stream).abs();
            }
        }
        Self { area_share: lying / whole, ..contact }
    }
}
