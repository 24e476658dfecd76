//! Connections between zones.

use std::f64::consts::TAU;

use fulmar::internals::case::Condition::Farfield;
use glam::{DAffine3, DVec3};

use super::*;
use crate::periodic::{AXIS_POINT, motion_into, sector};

const LEFT: [[i64; 2]; 2] = [[1, 1], [1, 4]];
const RIGHT: [[i64; 2]; 2] = [[5, 1], [5, 4]];

/// Two zones side by side, of which the second is lifted. The first has these further conditions and connections.
fn pair(lift: f64, conditions: Vec<Node>, connections: Vec<Node>) -> Node {
    let beside = moved(&lattice([5, 4, 1]), |[x, y, z]| [x + 4.0, y + lift, z]);
    let first = zone("A", &lattice([5, 4, 1]), [conditions, far("imin jmin jmax")].concat(), connections);
    root([base("Base", 2, [first, zone("B", &beside, far("imax jmin jmax"), vec![])])])
}

fn general(kind: Option<&str>) -> Node {
    let node = Node::new("Join", "GridConnectivity_t", Data::Text("B".into())).with([points("PointRange", &RIGHT)]);
    node.with(kind.map(|kind| Node::word("GridConnectivityType", kind)))
}

#[test]
fn one_to_one_connections_must_meet() {
    for join in [connection("Join", RIGHT, "B", LEFT), general(Some("Abutting1to1"))] {
        assert_has(&loaded(&pair(0.0, vec![], vec![join.clone()]), &[]).unwrap(), &["1 imax 1-4 to 2"]);
        refused(loaded(&pair(0.3, vec![], vec![join]), &[]), &["non-matching", "\"Join\" of zone \"A\" (block 1)"]);
    }
}

#[test]
fn a_connection_overrides_a_placeholder_but_not_a_condition() {
    let under = |kind| pair(0.0, vec![condition("Both", kind, RIGHT)], vec![connection("Join", RIGHT, "B", LEFT)]);
    assert_has(&loaded(&under("UserDefined"), &[]).unwrap(), &["1 imax 1-4 to 2"]);
    refused(loaded(&under("BCWall"), &[]), &["two conditions", "\"Both\"", "\"Join\""]);
    let plate = entry(WALL, [faces(1, "imax"), faces(2, "imin")].concat());
    assert_has(&loaded(&under("BCWall"), &[plate]).unwrap(), &["1 imax 1-4 wall", "2 imin 1-4 wall"]);
}

#[test]
fn other_connections_are_refused_by_name() {
    let mixing = Node::group("GridConnectivityProperty", [Node::group("AverageInterface", [])]);
    for (node, cause) in [
        (general(Some("Abutting")), "non-matching"),
        (general(Some("Overset")), "overset"),
        (general(None), "overset"),
        (Node::new("Join", "OversetHoles_t", Data::None), "blanked"),
        (connection("Join", RIGHT, "B", LEFT).with([mixing]), "mixing planes"),
    ] {
        refused(loaded(&pair(0.0, vec![], vec![node]), &[]), &[cause, "not supported", "\"Join\""]);
    }
}

#[test]
fn a_translation_gets_the_digits_of_the_nodes() {
    let block = moved(&lattice([5, 4, 1]), |[x, y, z]| [x * TAU / 4.0, y, z]);
    let join = |name, [from, to]: [_; 2], step| {
        connection(name, from, "Base/A", to).with([periodic(&[0.0; 2], &[0.0; 2], &[step, 0.0])])
    };
    let file = |joins| root([base("Base", 2, [zone("A", &block, far("jmin jmax"), joins)])]);
    let (there, back) = (join("there", [LEFT, RIGHT], TAU), join("back", [RIGHT, LEFT], -TAU));
    for joins in [vec![there.clone(), back], vec![there]] {
        let grid = loaded(&file(joins), &[]).unwrap();
        assert_eq!(grid.motions.len(), 3);
        assert!(motion_into(&grid, "imax").abs_diff_eq(DAffine3::from_translation(DVec3::X * TAU), 1e-14));
    }
    refused(loaded(&file(vec![join("there", [LEFT, RIGHT], 6.0)]), &[]), &["\"there\"", "no twin"]);
}

#[test]
fn a_rotation_may_be_in_radians_or_degrees_and_of_either_sense() {
    let center = DVec3::from(AXIS_POINT);
    let turn =
        DAffine3::from_translation(center) * DAffine3::from_rotation_x(TAU / 7.0) * DAffine3::from_translation(-center);
    for angle in [TAU / 7.0, 360.0 / 7.0, -TAU / 7.0] {
        let join = connection("Pitch", [[1, 1, 1], [3, 4, 1]], "Sector", [[1, 1, 5], [3, 4, 5]]);
        let join = join.with([periodic(&AXIS_POINT, &[angle, 0.0, 0.0], &[0.0; 3])]);
        let file = root([base("Base", 3, [zone("Sector", &sector(7, 5), vec![], vec![join])])]);
        let grid = loaded(&file, &[entry(Farfield, faces(1, "imin imax jmin jmax"))]).unwrap();
        assert!(motion_into(&grid, "kmax").abs_diff_eq(turn, 1e-13), "{angle}");
    }
}
