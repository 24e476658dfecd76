//! Flow directions that contradict the boundaries, and so would converge to wrong forces.

use glam::DVec3;

use super::symmetry::check_flat;
use crate::body::{AXIAL, GRAZING, Symmetry, normal, planes};
use crate::case::fault::{Fault, Place, require};
use crate::grid::{Boundary, Grid, PatchKind};
use crate::model::{Condition, Flow, Problem};

pub(in crate::case) fn check(grid: &Grid, problem: &Problem) -> Result<(), Fault> {
    let imposes_stream = grid.boundaries.iter().any(|boundary| boundary.condition.follows_stream());
    check_stream(grid, problem, imposes_stream)?;
    if problem.flow.target_cl.is_none() {
        return Ok(());
    }
    let has_wall = grid.boundaries.iter().any(Boundary::is_counted);
    require(
        imposes_stream && has_wall,
        "flow.target_cl",
        "a target needs a wall, and a boundary that lets the free stream in",
    )?;
    let turned = Problem { flow: Flow { alpha: problem.flow.alpha + 1.0, ..problem.flow }, ..problem.clone() };
    let blame = |fault: Fault| Fault::at("flow.target_cl", format!("at another angle of attack, {}", fault.message));
    check_stream(grid, &turned, true).map_err(blame)
}

/// Refuses a free stream that `offends`, at the angle that makes it so.
fn forbid(grid: &Grid, flow: &Flow, offends: impl Fn(DVec3) -> bool, message: &str) -> Result<(), Fault> {
    let is_wrong = |flow: Flow| offends(flow.wind_axes(grid.frame.up)[0].into());
    if !is_wrong(*flow) {
        Ok(())
    } else if is_wrong(Flow { beta: 0.0, ..*flow }) {
        let help = "the free stream is along +x, turned by `flow.alpha` towards `grid.up`";
        Err(Fault::at("flow.alpha", message).help(help))
    } else {
        Err(Fault::at("flow.beta", message).help("sideslip needs a grid of the whole body: here `flow.beta` must be 0"))
    }
}

fn check_stream(grid: &Grid, problem: &Problem, imposes_stream: bool) -> Result<(), Fault> {
    let Problem { flow, reference, .. } = problem;
    let [stream, _] = flow.wind_axes(grid.frame.up).map(DVec3::from);
    let forbid = |offends: &dyn Fn(DVec3) -> bool, message: &str| {
        forbid(grid, flow, |stream| imposes_stream && offends(stream), message)
    };
    forbid(
        &|stream| grid.motions.iter().any(|motion| motion.transform_vector3(stream).distance(stream) > GRAZING),
        "the free stream must lie along the axis of a periodic rotation",
    )?;
    for patch in &grid.patches {
        let PatchKind::Boundary(index) = patch.beyond else { continue };
        let boundary = &grid.boundaries[index];
        let face = grid.frame.file_face(patch.block, patch.face);
        let place = format!("`{}` on block {} ({face})", boundary.name, patch.block + 1);
        match boundary.condition {
            Condition::Symmetry => {
                let planes = planes(grid, patch);
                planes.iter().try_for_each(|plane| check_flat(grid, plane, &place, reference.length))?;
                let normals = Vec::from_iter(planes.iter().map(|plane| normal(grid, plane)));
                forbid(
                    &|stream| normals.iter().any(|normal| normal.dot(stream).abs() > GRAZING),
                    &format!("the free stream passes through the symmetry plane {place}"),
                )?;
            }
            Condition::Inflow { direction, .. }
                if direction.map_or(stream, DVec3::from).dot(normal(grid, patch)) > -GRAZING =>
            {
                let help = "give the inflow a `direction` that points into the grid; the default is the free stream's";
                return Err(
                    Fault::new(Place::Whole, format!("the flow does not enter through the inflow {place}")).help(help)
                );
            }
            Condition::MovingWall { velocity, .. } => {
                let outward = grid.outward_area(patch).normalize_or_zero();
                let velocity = DVec3::from(grid.frame.to_solver(velocity)).normalize_or_zero();
                let nodes = grid.patch_nodes(patch);
                let across = |node: &[f64; 3]| {
                    (DVec3::from(*node) - DVec3::from(nodes[[0, 0]])).normalize_or_zero().dot(outward)
                };
                let leaves_plane = grid.dimensions == 2 && velocity.z != 0.0;
                if leaves_plane
                    || velocity.dot(outward).abs() > GRAZING
                    || nodes.iter().any(|node| across(node).abs() > 0.01)
                {
                    let message = format!("the moving wall {place} must be flat, and its `velocity` must lie along it");
                    return Err(Fault::new(Place::Whole, message));
                }
            }
            _ => {}
        }
    }
    // A stream at incidence only grazes the sides of a thin sector.
    Symmetry::of(grid, problem).axis().map_or(Ok(()), |axis| {
        forbid(&|stream| stream.cross(axis).length() > AXIAL, "the free stream must lie along the axis of the wedge")
    })
}
