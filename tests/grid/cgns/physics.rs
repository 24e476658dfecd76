//! Whatever would change the flow is honoured, or refused by name.

use fulmar::case::Condition;
use fulmar::case::Condition::SlipWall;
use fulmar::grid::Block;

use super::*;

const BOTTOM: [[i64; 2]; 2] = [[1, 1], [5, 1]];

fn set(kind: &str, children: impl IntoIterator<Item = Node>) -> Node {
    Node::new(&format!("Set of {kind}"), "BCDataSet_t", Data::Text(kind.into())).with(children)
}

fn data(side: &str, name: &str, values: &[f64]) -> Node {
    Node::new(&format!("{side}Data"), "BCData_t", Data::None).with([reals(name, values)])
}

fn rotation(rate: f64) -> Node {
    Node::group(
        "RotatingCoordinates",
        [reals("RotationCenter", &[1.0, 0.0]), reals("RotationRateVector", &[0.0, rate])],
    )
}

/// A floor that has these nodes itself, and one that has them through its family.
fn floors(kind: &str, nodes: Vec<Node>) -> [Node; 2] {
    let member = condition("dom-1", "FamilySpecified", BOTTOM).with([Node::word("FamilyName", "Floor")]);
    let family = Node::new("Floor", "Family_t", Data::None).with([Node::word("FamilyBC", kind).with(nodes.clone())]);
    [plate(vec![condition("Floor", kind, BOTTOM).with(nodes)], vec![]), plate(vec![member], vec![family])]
}

fn floor(file: &Node) -> Condition {
    loaded(file, &[]).unwrap().boundaries.iter().find(|boundary| boundary.name == "Floor").unwrap().condition
}

#[test]
fn a_data_set_narrows_a_wall_and_its_zeros_change_nothing() {
    for (kind, sets, expected) in [
        ("BCWall", vec![set("BCWallInviscid", [])], SlipWall),
        ("BCWall", vec![set("BCWallInviscid", [points("PointRange", &BOTTOM)])], SlipWall),
        ("BCWall", vec![set("BCWallInviscid", []), set("BCWallViscous", [])], WALL),
        ("BCWallInviscid", vec![set("BCWall", [data("Dirichlet", "VelocityNormal", &[0.0])])], SlipWall),
        ("BCWallViscous", vec![set("BCWallViscousHeatFlux", [data("Neumann", "Temperature", &[0.0; 5])])], WALL),
    ] {
        floors(kind, sets).iter().for_each(|file| assert_eq!(floor(file), expected, "{kind}"));
    }
}

#[test]
fn a_condition_with_more_than_its_type_is_left_to_the_case() {
    let valued = |side, name| set("BCWall", [data(side, name, &[0.0, 0.0, 0.1, 0.0, 0.0])]);
    let property =
        |name, kind| Node::group("BCProperty", [Node::group(name, [Node::word(&format!("{name}Type"), kind)])]);
    for (kind, node, named_as) in [
        ("BCWallInviscid", valued("Dirichlet", "VelocityNormal"), "VelocityNormal"),
        ("BCWall", set("BCWallInviscid", [data("Dirichlet", "MassFlow", &[2.0])]), "MassFlow"),
        ("BCWallViscous", valued("Dirichlet", "VelocityX"), "VelocityX"),
        ("BCWall", valued("Neumann", "Temperature"), "Neumann value \"Temperature\""),
        ("BCWall", set("BCWallViscousIsothermal", []), "BCWallViscousIsothermal"),
        ("BCWallViscous", set("BCWallInviscid", []), "BCWallInviscid"),
        ("BCWall", set("BCWallInviscid", [points("PointRange", &[[1, 1], [3, 1]])]), "BCWallInviscid"),
        ("BCWall", property("WallFunction", "Generic"), "WallFunction_t"),
        ("BCWallInviscid", property("Area", "BleedArea"), "BleedArea"),
        ("BCExtrapolate", set("BCExtrapolate", [data("Dirichlet", "Pressure", &[9e4])]), "Pressure"),
    ] {
        for file in floors(kind, vec![node]) {
            let on = offered(&refused(loaded(&file, &[]), &[named_as]));
            assert_has(&loaded(&file, &[called("given", SlipWall, on)]).unwrap(), &["1 jmin 1-5 given"]);
        }
    }
    let hub = condition("dom-1", "BCWall", BOTTOM).with([Node::word("FamilyName", "Hub")]);
    refused(
        loaded(&plate(vec![hub], vec![family("Hub", "BCWall").with([rotation(9.0)])]), &[]),
        &["RotatingCoordinates_t"],
    );
}

#[test]
fn other_frames_forces_and_motions_are_refused_unless_they_are_zero() {
    let with = |in_zone: Option<Node>, in_base: Option<Node>| {
        let zone = zone("Plate", &lattice([5, 4, 1]), far("imin imax jmin jmax"), vec![]).with(in_zone);
        loaded(&root([base("Base", 2, [zone]).with(in_base)]), &[])
    };
    let axis = [reals("AxisymmetryReferencePoint", &[0.0; 2]), reals("AxisymmetryAxisVector", &[1.0, 0.0])];
    refused(with(None, Some(Node::group("Axisymmetry", axis))), &["/Base/Axisymmetry", "Axisymmetry_t", "wedge"]);
    for size in [0.0, 2.0] {
        let motion = |label, kind: &str, array| Some(Node::new("Motion", label, Data::Text(kind.into())).with([array]));
        let rigid = |array| motion("RigidGridMotion_t", "ConstantRate", array);
        let rotor = Node::new("Rotor", "Family_t", Data::None).with([rotation(size)]);
        for (in_zone, in_base, label) in [
            (None, Some(rotation(size)), "RotatingCoordinates_t"),
            (Some(rotation(size)), None, "RotatingCoordinates_t"),
            (Some(Node::word("FamilyName", "Rotor")), Some(rotor), "RotatingCoordinates_t"),
            (None, Some(Node::group("Gravity", [reals("GravityVector", &[0.0, size])])), "Gravity_t"),
            (rigid(reals("RigidVelocity", &[size, 0.0])), None, "RigidGridMotion_t"),
            (rigid(reals("OriginLocation", &[1.0, 0.0, 1.0, size])), None, "RigidGridMotion_t"),
            (
                motion("ArbitraryGridMotion_t", "NonDeformingGrid", reals("GridVelocityX", &[size; 20])),
                None,
                "Arbitrary",
            ),
        ] {
            let grid = with(in_zone, in_base);
            if size == 0.0 { assert!(grid.is_ok(), "{label}") } else { drop(refused(grid, &[label, "not supported"])) }
        }
    }
}

#[test]
fn coordinates_are_converted() {
    let with = |factors: [[f64; 2]; 2]| {
        let mut grid = coordinates(&lattice([5, 4, 1]));
        for (array, factors) in grid.children.iter_mut().zip(factors) {
            array.children.push(Node { label: "DataConversion_t".into(), ..reals("DataConversion", &factors) });
        }
        let zone = bare_zone("Plate", &[5, 4]).with([grid, Node::group("ZoneBC", far("imin imax jmin jmax"))]);
        loaded(&root([base("Base", 2, [zone])]), &[])
    };
    let expected = Block::from_fn([5, 4, 1], |[i, j, _]| [0.5 * i as f64 - 1.0, 0.25 * j as f64, 0.0]);
    assert_eq!(with([[0.5, -1.0], [0.25, 0.0]]).unwrap().blocks, [expected]);
    refused(with([[1.0, 0.0], [0.0, 0.0]]), &["CoordinateY/DataConversion", "scale"]);
}
