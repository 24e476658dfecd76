//! Nodes of a base, a zone or a family that ask for another flow than the one that would be solved on the grid.

use super::container::Result;
use super::tree::Node;

/// Refuses such a node by its label, unless its values make it idle.
pub(super) fn check(label: &str, node: &Node) -> Result<()> {
    let (what, cure) = match label {
        "Axisymmetry_t" => {
            ("an axisymmetric flow on a plane grid", "Turn the grid about its axis into a wedge, or remove")
        }
        "RotatingCoordinates_t" if rotates(node)? => ("a rotating frame", "Remove"),
        "Gravity_t" if !is_zero(node, "GravityVector")? => ("gravity", "Remove"),
        "RigidGridMotion_t" if moves(node)? => ("a moving grid", "Remove"),
        "ArbitraryGridMotion_t" if deforms(node)? => ("a deforming grid", "Remove"),
        _ => return Ok(()),
    };
    Err(node.fault(format!("{label} asks for {what}, which is not supported. {cure} that node to solve without it")))
}

pub(super) fn rotates(frame: &Node) -> Result<bool> {
    Ok(!is_zero(frame, "RotationRateVector")?)
}

fn is_zero(node: &Node, array: &str) -> Result<bool> {
    node.child(array)?.map_or(Ok(true), |array| array.is_zero())
}

fn moves(motion: &Node) -> Result<bool> {
    let origins = motion.child("OriginLocation")?.map_or(Ok(Vec::new()), |origins| origins.values(6))?;
    let (before, after) = origins.split_at(origins.len() / 2);
    let rates = ["RigidRotationAngle", "RigidVelocity", "RigidRotationRate"];
    rates.iter().try_fold(before != after, |moves, array| Ok(moves || !is_zero(motion, array)?))
}

fn deforms(motion: &Node) -> Result<bool> {
    let mut velocities = motion.names().filter(|name| name.starts_with("GridVelocity"));
    velocities.try_fold(motion.text()? == "DeformingGrid", |moves, array| Ok(moves || !is_zero(motion, array)?))
}
