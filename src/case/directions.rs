//! Flow directions that contradict the boundaries, and so would converge to wrong forces.

use glam::DVec3;

use super::fault::{Fault, Place, require};
use super::symmetry::{check_flat, normal, planes};
use super::{Condition, Flow, Problem};
use crate::grid::{Beyond, Grid};

/// The sine of an angle that is no more than the rounding of a grid file.
const GRAZING: f64 = 1e-4;

pub(super) fn check(grid: &Grid, problem: &Problem) -> Result<(), Fault> {
    let imposes_stream = grid.boundaries.iter().any(|boundary| boundary.condition.follows_stream());
    check_stream(grid, problem, imposes_stream)?;
    if problem.flow.target_cl.is_none() {
        return Ok(());
    }
    let has_wall = grid.boundaries.iter().any(|boundary| boundary.condition.is_wall() && boundary.in_forces);
    require(
        imposes_stream && has_wall,
        "flow.target_cl",
        "a target needs a wall, and a boundary that lets the free stream in",
    )?;
    let turned = Problem { flow: Flow { alpha: problem.flow.alpha + 1.0, ..problem.flow }, ..problem.clone() };
    let blame = |fault: Fault| Fault::at("flow.target_cl", format!("at another angle of attack, {}", fault.message));
    check_stream(grid, &turned, true).map_err(blame)
}

fn check_stream(grid: &Grid, Problem { flow, reference, .. }: &Problem, imposes_stream: bool) -> Result<(), Fault> {
    let [stream, _] = flow.wind_axes(grid.frame.up).map(DVec3::from);
    if imposes_stream && grid.motions.iter().any(|motion| motion.transform_vector3(stream).distance(stream) > GRAZING) {
        let help = "the free stream is along +x, turned by `flow.alpha` and `flow.beta`";
        return Err(
            Fault::at("flow.alpha", "the free stream must lie along the axis of a periodic rotation").help(help)
        );
    }
    for patch in &grid.patches {
        let Beyond::Boundary(index) = patch.beyond else { continue };
        let boundary = &grid.boundaries[index];
        let face = grid.frame.file_face(patch.block, patch.face);
        let place = format!("`{}` on block {} ({face})", boundary.name, patch.block + 1);
        match boundary.condition {
            Condition::Symmetry => {
                let planes = planes(grid, patch);
                planes.iter().try_for_each(|plane| check_flat(grid, plane, &place, reference.length))?;
                if imposes_stream && planes.iter().any(|plane| normal(grid, plane).dot(stream).abs() > GRAZING) {
                    let message = format!("the free stream passes through the symmetry plane {place}");
                    let help = "the free stream is along +x, turned by `flow.alpha` towards `grid.up`; \
                        it must lie in the plane";
                    return Err(Fault::at("flow.alpha", message).help(help));
                }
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
                let outward = DVec3::from(grid.outward_area(patch)).normalize_or_zero();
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
    Ok(())
}
