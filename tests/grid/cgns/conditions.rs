//! Boundary conditions and families.

use fulmar::case::Condition;
use fulmar::case::Condition::*;
use fulmar::grid::Block;

use super::*;

const BOTTOM: [[i64; 2]; 2] = [[1, 1], [5, 1]];

fn condition_of(grid: &Grid, name: &str) -> Condition {
    grid.boundaries.iter().find(|boundary| boundary.name == name).unwrap().condition
}

fn in_family(name: &str, kind: &str, range: [[i64; 2]; 2], family: &str) -> Node {
    condition(name, kind, range).with([Node::word("FamilyName", family)])
}

#[test]
fn types_that_take_no_values_become_conditions() {
    for (kind, expected) in [
        ("BCWall", WALL),
        ("BCWallViscous", WALL),
        ("BCWallViscousHeatFlux", WALL),
        ("BCWallInviscid", SlipWall),
        ("BCSymmetryPlane", Symmetry),
        ("BCExtrapolate", Extrapolate),
        ("BCInflowSupersonic", SupersonicInflow),
        ("BCOutflowSupersonic", SupersonicOutflow),
    ] {
        let own = loaded(&plate(vec![condition("Floor", kind, BOTTOM)], vec![]), &[]).unwrap();
        assert_eq!((condition_of(&own, "Floor"), condition_of(&own, "far")), (expected, Farfield));
        let shared = plate(vec![in_family("dom-7", "FamilySpecified", BOTTOM, "Body")], vec![family("Body", kind)]);
        assert_eq!(condition_of(&loaded(&shared, &[]).unwrap(), "Body"), expected);
    }
    let outer = Node::new("Aircraft", "Family_t", Data::None).with([family("Wing", "BCWallInviscid")]);
    let nested = plate(vec![in_family("dom-7", "FamilySpecified", BOTTOM, "/Base/Aircraft/Wing")], vec![outer]);
    assert_eq!(condition_of(&loaded(&nested, &[]).unwrap(), "Wing"), SlipWall);
    refused(loaded(&plate(vec![condition("Axis", "BCDegenerateLine", BOTTOM)], vec![]), &[]), &["Axis", "has area"]);
}

#[test]
fn other_types_must_be_given_by_the_case() {
    let heated =
        Node::new("Set", "BCDataSet_t", Data::None).with([Node::group("NeumannData", [reals("Flux", &[9.0])])]);
    for (kind, extra, key) in [
        ("BCInflowSubsonic", None, "total_pressure_ratio"),
        ("BCOutflowSubsonic", None, "pressure_ratio"),
        ("BCWallViscousIsothermal", None, "temperature_ratio"),
        ("BCWallViscousHeatFlux", Some(heated), "temperature_ratio"),
        ("BCInflow", None, "\"...\""),
        ("BCGeneral", None, "\"...\""),
        ("UserDefined", None, "\"...\""),
        ("FamilySpecified", None, "\"...\""),
    ] {
        let file = plate(vec![in_family("dom-7", kind, BOTTOM, "Odd \"one\"").with(extra)], vec![]);
        let on = offered(&refused(loaded(&file, &[]), &[kind, key]));
        assert_eq!(on, named("Odd \"one\""));
        for on in [on, named("DOM-7"), named(kind)] {
            assert_has(&loaded(&file, &[called("given", SlipWall, on)]).unwrap(), &["1 jmin 1-5 given"]);
        }
    }
}

#[test]
fn a_name_that_covers_several_types_is_not_offered() {
    let pieces = [("a", "BCOutflow", [[1, 1], [3, 1]]), ("b", "BCWall", [[3, 1], [5, 1]])];
    let file = plate(pieces.map(|(name, kind, range)| in_family(name, kind, range, "Unspecified")).into(), vec![]);
    assert_eq!(offered(&refused(loaded(&file, &[]), &[])), [part(1, "jmin", [Some([1, 3]), None, None])]);
}

#[test]
fn every_way_to_give_the_points_covers_the_same_faces() {
    let nodes: Vec<_> = (2..=4).flat_map(|i| (1..=3).map(move |k| [i, 4, k])).collect();
    let faces = [[2, 4, 1], [3, 4, 2], [2, 4, 2], [3, 4, 1]];
    let others = [entry(Farfield, [self::faces(1, "imin imax jmin kmin kmax"), rest_of_the_top()].concat())];
    for (location, set) in [
        ("Vertex", points("PointRange", &[[4, 4, 1], [2, 4, 3]])),
        ("Vertex", points("PointList", &nodes)),
        ("JFaceCenter", points("PointRange", &[[2, 4, 1], [3, 4, 2]])),
        ("JFaceCenter", points("PointList", &faces)),
        ("FaceCenter", points("PointRange", &[[2, 4, 1], [3, 4, 2]])),
        ("FaceCenter", points("PointList", &faces)),
        ("CellCenter", points("PointRange", &[[2, 3, 1], [3, 3, 2]])),
    ] {
        let lid =
            Node::new("lid", "BC_t", Data::Text("BCWall".into())).with([Node::word("GridLocation", location), set]);
        let edge = condition("curve", "BCGeneral", [[1, 1, 1], [5, 1, 1]]);
        let file = root([base("Base", 3, [zone("Box", &lattice([5, 4, 3]), vec![lid, edge], vec![])])]);
        assert_has(&loaded(&file, &others).unwrap(), &["1 jmax 2-4 1-3 lid"]);
    }
}

fn rest_of_the_top() -> Vec<fulmar::case::Selector> {
    [[1, 2], [4, 5]].map(|i| part(1, "jmax", [Some(i), None, None])).into()
}

#[test]
fn points_that_are_not_on_one_side_are_refused() {
    let with = |node: Node| loaded(&plate(vec![node], vec![]), &[]);
    refused(with(condition("Floor", "BCWall", [[1, 1], [6, 1]])), &["/Base/Plate/ZoneBC/Floor", "outside the zone"]);
    refused(with(condition("Floor", "BCWall", [[1, 2], [5, 2]])), &["not on a side"]);
    let corner = condition("Floor", "BCWall", [[1, 1], [1, 1]]).with([Node::word("GridLocation", "EdgeCenter")]);
    refused(with(corner), &["imin or jmin"]);
    refused(with(condition("Rim", "BCOverset", BOTTOM)), &["overset", "\"Rim\""]);
}

#[test]
fn a_zone_one_cell_thick_is_its_2d_twin() {
    let flat = loaded(&plate(vec![condition("Floor", "BCWall", BOTTOM)], vec![]), &[]).unwrap();
    let side = |name, kind, family, range| condition(name, kind, range).with([Node::word("FamilyName", family)]);
    let conditions = vec![
        side("a", "BCWall", "Floor", [[1, 1, 1], [2, 5, 1]]),
        side("b", "BCFarfield", "far", [[1, 1, 4], [2, 5, 4]]),
        side("c", "BCFarfield", "far", [[1, 1, 1], [2, 1, 4]]),
        side("d", "BCFarfield", "far", [[1, 5, 1], [2, 5, 4]]),
        side("e", "BCSymmetryPlane", "span", [[1, 1, 1], [1, 5, 4]]),
        side("f", "BCSymmetryPlane", "span", [[2, 1, 1], [2, 5, 4]]),
    ];
    let block = Block::from_fn([2, 5, 4], |[i, j, k]| [j as f64, -0.3 * i as f64, k as f64]);
    let thick = loaded(&root([base("Base", 3, [zone("Slab", &block, conditions, vec![])])]), &[]).unwrap();
    assert_eq!((thick.dimensions, &thick.blocks, outline(&thick)), (2, &flat.blocks, outline(&flat)));
}
