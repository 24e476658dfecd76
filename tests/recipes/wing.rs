//! The wing mesher.

use std::f64::consts::PI;
use std::fs;

use fulmar::grid::Block;
use fulmar::internals::case::RecipeFile;
use fulmar::internals::grid::PatchKind;
use fulmar::mesher::Mesh;
use fulmar::mesher::section::Section;
use glam::DVec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::reference;
use crate::support::{assembled, assert_near, assert_nested, at, attempt, shipped, solve};

pub const RECTANGLE: &str =
    "[wing]\nsection = 'naca0012'\ncells = [32, 10, 16]\nstation = [{ y = 0, chord = 1 }, { y = 3, chord = 1 }]\n";

/// Like a transport's, in metres, with a blunt trailing edge.
const CRANKED: &str = "reynolds = 2e7
[wing]
section = { upper = [0.17, 0.16, 0.2, 0.19], lower = [-0.15, -0.14, -0.13, 0.05], trailing_edge_thickness = 0.004 }
station = [
    { y = 0, chord = 7, x = 10, twist = 3 },
    { y = 5.5, chord = 4, sweep = 28, dihedral = 3 },
    { y = 16, chord = 1.5, x = 18.2, z = 1.4, twist = -2 },
]
";

fn m6(cells: [usize; 3]) -> Mesh {
    RecipeFile::read(&shipped("meshes/onera_m6.toml"), &[&format!("wing.cells={cells:?}")])
        .unwrap()
        .build(None)
        .unwrap()
}

fn sized(recipe: &str, cells: [usize; 3]) -> Mesh {
    attempt(recipe, &[&format!("wing.cells={cells:?}")]).unwrap()
}

/// NASA's Turbulence Modeling Resource gives these; its tip reaches 1218.535 mm, for a root chord of 810.491 mm.
#[test]
fn the_m6_has_the_published_planform_and_tip() {
    let mesh = m6([128, 40, 16]);
    assert_near(mesh.reference.area, 1.15315084119231, 1e-12);
    assert_near(mesh.reference.length, 0.801672958512342, 1e-12);
    let reach = (0..=56).map(|i| at(&mesh.blocks[1], [i, 4, 0]).y).fold(0.0, f64::max);
    assert_near(reach, 1218.535 / 810.491, 1e-4);
}

#[test]
fn the_m6_section_fits_the_published_points() {
    let Some(path) = reference("onera_m6/geometry/profile_M6_streamwise_root.dat") else { return };
    let wing = RecipeFile::read(&shipped("meshes/onera_m6.toml"), &[]).unwrap().recipe.wing.unwrap();
    let section = Section::load(&wing.section.unwrap(), &path).unwrap();
    for line in fs::read_to_string(path).unwrap().lines().skip(4) {
        let point: Vec<_> = line.split_whitespace().map(|word| word.parse::<f64>().unwrap() / 1.0055).collect();
        let [lower, upper] = section.ordinates(point[0]);
        assert!((upper - point[1]).abs().max((lower + point[1]).abs()) < 3e-5, "{line}");
    }
}

#[test]
fn the_tip_has_no_pole_and_the_trailing_edge_is_fine() {
    let mesh = m6([128, 40, 80]);
    assert!(assembled(&mesh).patches.iter().all(|patch| patch.beyond != PatchKind::Collapsed));
    let wrap = mesh.blocks[0].read_all().unwrap().mapv(DVec3::from);
    assert!(wrap[[0, 0, 0]].distance(wrap[[0, 0, 1]]) < 5e-4);
    // Rows change their width gradually, up to and over the tip, but where its tail narrows to a point.
    for (k, j, i) in ndarray::indices((81, 39, 129)) {
        let [inner, outer] = [j, j + 1].map(|j| wrap[[k, j, i]].distance(wrap[[k, j + 1, i]]));
        let limit = if i.min(128 - i) < 16 { 4.0 } else { 2.0 };
        assert!((inner / outer).max(outer / inner) < limit, "{inner}, {outer} at {i}, {j}, {k}");
    }
}

#[test]
fn the_wall_passes_through_the_stations() {
    let mesh = sized(CRANKED, [64, 20, 16]);
    let wall = |i, j| at(&mesh.blocks[0], [i, j, 0]);
    let crank = DVec3::new(10.0 + 5.5 * 28_f64.to_radians().tan(), 5.5, 5.5 * 3_f64.to_radians().tan());
    for (nose, chord, twist) in
        [(10.0 * DVec3::X, 7.0, 3.0), (crank, 4.0, 0.0), (DVec3::new(18.2, 16.0, 1.4), 1.5, -2.0)]
    {
        let row = (0..=20).find(|&j| wall(32, j).distance(nose) < 1e-9).unwrap();
        let (sine, cosine) = f64::to_radians(twist).sin_cos();
        assert!(wall(0, row).distance(nose + chord * DVec3::new(cosine, 0.0, -sine)) < 1e-9);
        assert_near(wall(1, row).distance(wall(63, row)), 0.004 * chord, 1e-9);
    }
    assert_near(mesh.reference.area, 5.5 * 5.5 + 10.5 * 2.75, 1e-14);
}

/// The mean aerodynamic chord of a trapezoid of taper 1/2 is 7/9 of the root's, and lies at 4/9 of the semispan.
#[test]
fn moments_are_about_the_quarter_point_of_the_mean_chord() {
    let tip = "wing.station.2={ y = 9, chord = 0.5, sweep = 45, z = 0.9 }";
    let reference = attempt(RECTANGLE, &["inviscid=true", tip]).unwrap().reference;
    assert_near(reference.length, 7.0 / 9.0, 1e-14);
    assert!(DVec3::from(reference.moment_center).distance(DVec3::new(4.0 + 7.0 / 36.0, 0.0, 0.4)) < 1e-14);
}

#[test]
fn doubling_the_counts_refines_the_same_grid() {
    assert_nested(&m6([32, 10, 20]), &m6([64, 20, 40]), 1e-12);
    assert_nested(&sized(CRANKED, [64, 20, 16]), &sized(CRANKED, [128, 40, 32]), 1e-12);
}

/// Else the first layer would pass through the wall's continuation on one side, and its cells there would be twisted.
#[test]
fn the_line_from_a_cambered_trailing_edge_halves_its_angle() {
    let overrides = ["reynolds=1e7", "wing.section=naca6409", "wing.cells=[128, 10, 64]"];
    let wrap = &attempt(RECTANGLE, &overrides).unwrap().blocks[0];
    let line = (at(wrap, [0, 0, 1]) - at(wrap, [0; 3])).normalize();
    let [lower, upper] = [1, 127].map(|i| (at(wrap, [0; 3]) - at(wrap, [i, 0, 0])).normalize());
    assert!(line.distance((lower + upper).normalize()) < 0.005, "{line}");
}

#[test]
fn a_given_wall_spacing_and_far_field_are_met() {
    let overrides = ["wing.wall_spacing=1e-6", "wing.farfield=30", "wing.cells=[64, 10, 256]"];
    let wrap = &attempt(RECTANGLE, &overrides).unwrap().blocks[0];
    for i in 0..=64 {
        assert_near(at(wrap, [i, 0, 0]).distance(at(wrap, [i, 0, 1])), 1e-6, 0.05);
        assert_near(at(wrap, [i, 0, 0]).distance(at(wrap, [i, 0, 256])), 30.0, 0.02);
    }
}

/// Helmbold's lift slope for an aspect ratio of 6 is 4.53; a rectangle has less, and a thick section more.
#[test]
fn a_rectangular_wing_has_the_lift_of_theory() {
    let [lift] =
        solve(&RECTANGLE.replace("[32, 10, 16]", "[64, 12, 24]"), "model = 'euler'\nmach = 0.2\nalpha = 4", ["cl"]);
    let aspect = 6.0_f64;
    assert_near(lift, 2.0 * PI * aspect / (2.0 + (aspect * aspect + 4.0).sqrt()) * 4_f64.to_radians(), 0.05);
}

#[test]
fn turbulent_flow_converges_on_unlike_wings() {
    let forward = RECTANGLE.replace("naca0012", "naca4412").replace("3, chord = 1", "2, chord = 0.5, sweep = -25");
    let cranked = format!("{CRANKED}cells = [32, 12, 24]");
    for recipe in [forward.replace("10, 16]", "10, 24]"), cranked] {
        let flow = "model = 'sa-neg'\nmach = 0.5\nalpha = 2\nreynolds = 5e6";
        let [lift, friction, linear] = solve(&recipe, flow, ["cl", "cd_viscous", "linear_iterations"]);
        assert!((0.2..0.6).contains(&lift) && (0.004..0.009).contains(&friction), "{lift}, {friction}");
        assert!(linear < 150.0, "{linear}");
    }
}

#[test]
fn bad_wings_are_refused_with_their_cause() {
    for (key, cause) in [
        ("station=[{ y = 0, chord = 1 }]", "2 to 256 times"),
        ("station.1.y=1", "symmetry plane"),
        ("station.2.y=0", "greater than that of the station before"),
        ("station.2.y=3000", "semispan"),
        ("station.2.chord=0", "greater than 0"),
        ("station.1.sweep=20", "outer end"),
        ("station.2.sweep=80", "from -70 to 70"),
        ("station.2.z=3", "dihedral of more than 30"),
        ("station.2={ y = 1, chord = 1, x = 0, sweep = 0 }", "cannot be given with `x`"),
        ("station.2.twist=45", "from -20 to 20"),
        ("station.2.section=naca12", "naca12"),
        ("cells=[64, 20]", "must be 3 numbers"),
        ("cells=[65, 20, 40]", "even"),
        ("cells=[512, 20, 40]", "32 or more along the span"),
        ("cells=[2048, 2048, 2048]", "the limit is"),
        ("farfield=1", "from 5 to 10000"),
        ("wall_spacing=1", "mean aerodynamic chords"),
    ] {
        let message = attempt(RECTANGLE, &["inviscid=true", &format!("wing.{key}")]).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

/// Up to 6% camber, 6 to 20% thick.
fn section(blunt: bool) -> impl Strategy<Value = String> {
    let naca =
        (0..=6, 2..=6, 6..=20).prop_map(|(camber, crest, thickness)| format!("'naca{camber}{crest}{thickness:02}'"));
    let cst = (0.08..0.25, -0.04..0.04, 0.0..0.15, -3.5..-1.7).prop_map(
        move |(half, front, rear, edge): (f64, f64, f64, f64)| {
            let side = |half: f64| [half + front, half + 0.5 * rear, 0.8 * half + rear];
            let edge = if blunt { 10_f64.powf(edge) } else { 0.0 };
            format!("{{ upper = {:?}, lower = {:?}, trailing_edge_thickness = {edge:?} }}", side(half), side(-half))
        },
    );
    prop_oneof![naca, cst]
}

/// One to three panels, for aspect ratios from about 1 to 40.
fn stations(is_blunt: bool) -> impl Strategy<Value = String> {
    let panel = (0.3..1.0, 0.4..1.05, -40.0..60.0, -10.0..15.0, -6.0..6.0, section(is_blunt));
    (section(is_blunt), -0.3..1.0, prop::collection::vec(panel, 1..=3)).prop_map(|(root, span, panels)| {
        let (mut y, mut chord, count) = (0.0, 1.0, panels.len() as f64);
        let mut text = format!("[[wing.station]]\ny = 0\nchord = 1\nsection = {root}\n");
        for (width, taper, sweep, dihedral, twist, section) in panels {
            (y, chord) = (y + width * 10_f64.powf(span) / count.sqrt(), chord * taper);
            text += &format!("[[wing.station]]\ny = {y}\nchord = {chord}\nsweep = {sweep}\ndihedral = {dihedral}\n");
            text += &format!("twist = {twist}\nsection = {section}\n");
        }
        text
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 0, failure_persistence: None, ..Default::default() })]

    #[test]
    fn random_wings_have_positive_volumes_and_a_flat_root(
        stations in any::<bool>().prop_flat_map(stations),
        (side, rows, layers) in (16..=64_usize, 8..=40_usize, 16..=48_usize),
        reynolds in prop::option::weighted(0.8, 4.0..8.0),
    ) {
        let flow = reynolds.map_or("inviscid = true".into(), |order| format!("reynolds = {}", 10_f64.powf(order)));
        let grid = assembled(&sized(&format!("{flow}\n{stations}"), [2 * side, rows, layers]));
        prop_assert!(grid.blocks.iter().all(Block::is_right_handed));
        prop_assert!(grid.patches.iter().all(|patch| patch.beyond != PatchKind::Collapsed));
        prop_assert!(grid.blocks.iter().all(|block| block.bounds()[0][1] >= 0.0));
        let root = grid.blocks[0].read([0..2 * side + 1, 0..1, 0..layers + 1]).unwrap();
        prop_assert!(root.iter().all(|node| node[1] == 0.0));
    }
}
