//! A zone's connections to others.
//!
//! Which cells meet is found from the coordinates, as for any grid. A connection says where they must meet, and by
//! what motion if it is periodic.

use glam::{DAffine3, DQuat, DVec3, EulerRot};

use super::container::Result;
use super::contents::File;
use super::entry::{Role, Row};
use super::places::{Points, regions};
use super::tree::Node;
use crate::grid::topology::periodic::rotation;

/// The relative error of a motion that is stored in single precision.
const STORED: f64 = 1e-5;

pub(super) fn read(file: &File, zone: usize) -> Result<Vec<Row>> {
    file.contents.zones[zone].connections.iter().map(|node| connection(file, zone, node)).collect()
}

fn connection(file: &File, zone: usize, node: &Node) -> Result<Row> {
    let (origin, points) = (file.origin("connection", node, zone), Points::of(node, "", file, zone)?);
    let mut period = None;
    if let Some(property) = node.child("GridConnectivityProperty")? {
        if property.names().any(|name| name == "AverageInterface") {
            return Err(format!("averaging interfaces (mixing planes) are not supported: {origin} is one"));
        }
        if let Some(periodic) = property.child("Periodic")? {
            period = Some(motion(&periodic, twin_nodes(file, zone, node, &points)?)?);
        }
    }
    let (name, regions) = (node.name.clone(), regions(node, &points, file.blocks, zone)?);
    Ok(Row { origin, alias: name.clone(), name, role: Role::Connection(period), regions })
}

/// The first and the last node of a connection, each with its twin in the donor zone.
fn twin_nodes(file: &File, zone: usize, node: &Node, points: &Points) -> Result<[(DVec3, DVec3); 2]> {
    let (zones, name) = (&file.contents.zones, node.text()?);
    let path = zones[zone].path_to(&name);
    let donor = zones.iter().position(|other| other.node.path == path);
    let donor = donor.ok_or_else(|| node.fault(format!("its donor, {name:?}, is not a zone of the grid")))?;
    let ends = |points: &Points, zone: usize| {
        let ends = points.ends(&file.blocks[zone]).ok_or_else(|| node.fault("its points are outside their zone"))?;
        Ok::<_, String>(ends.map(|end| DVec3::from(file.blocks[zone].node(end))))
    };
    let (own, twins) = (ends(points, zone)?, ends(&Points::of(node, "Donor", file, donor)?, donor)?);
    Ok([(own[0], twins[0]), (own[1], twins[1])])
}

/// The motion that a `Periodic_t` means.
///
/// Files differ in the unit of the angles, whatever they declare, in the motion's sense, and in how three angles
/// combine. So the reading is taken that carries the nodes to their twins.
fn motion(periodic: &Node, twins: [(DVec3, DVec3); 2]) -> Result<DAffine3> {
    let vector = |name| periodic.child(name)?.map_or(Ok(Vec::new()), |node| node.converted(3));
    let padded = |values: Vec<f64>| DVec3::from_slice(&[&values[..], &[0.0; 3]].concat());
    let (center, shift) = (padded(vector("RotationCenter")?), padded(vector("Translation")?));
    let angles = match vector("RotationAngle")? {
        // A file with two coordinates can only turn about z.
        angles if angles.len() < 3 => DVec3::Z * angles.iter().sum::<f64>(),
        angles => padded(angles),
    };
    let turns = [angles, angles * 1f64.to_radians()].into_iter().flat_map(|angles| {
        [DQuat::from_euler(EulerRot::XYZEx, angles.x, angles.y, angles.z), DQuat::from_scaled_axis(angles)]
    });
    let readings = turns.flat_map(|turn| {
        let (axis, angle) = turn.to_axis_angle();
        let forward = DAffine3::from_translation(shift) * rotation(axis, center, angle.to_degrees());
        [forward, forward.inverse()]
    });
    let miss = |motion: &DAffine3| twins.map(|(own, twin)| twin - motion.transform_point3(own));
    let error = |motion: &DAffine3| miss(motion).iter().map(|miss| miss.length()).sum::<f64>();
    let best = readings.filter(DAffine3::is_finite).min_by(|a, b| error(a).total_cmp(&error(b)));
    let mut best = best.ok_or_else(|| periodic.fault("its values are not finite"))?;
    // The nodes have more digits than the motion.
    let [rounding, _] = miss(&best);
    if rounding.length() <= STORED * (shift.length() + center.length()) {
        best.translation += rounding;
    }
    Ok(best)
}
