//! An inflow's defaults, and the warnings about its totals and direction.

use fulmar::grid::Block;

use crate::project::{Project, from_recipe, printed};
use crate::samples::{assert_mentions, column, numbers, plot3d};

const AT_MACH_02: &str = "total_pressure_ratio = 1.02828\ntotal_temperature_ratio = 1.008";

/// A duct from a grid file, whose floor and roof rise by these angles in degrees.
fn duct(slopes: [f64; 2], roof: &str, inflow: &str) -> Project {
    let block = Block::from_fn([9, 5, 1], |[i, j, _]| {
        let (x, share) = (i as f64 / 8.0, j as f64 / 4.0);
        let [floor, roof] = slopes.map(|degrees| x * degrees.to_radians().tan());
        [x, floor + share * (2.0 + roof - floor), 0.0]
    });
    let case = format!(
        "[grid]\nfile = 'duct.xyz'\n[flow]\nmodel = 'euler'\nmach = 0.2\n[reference]\narea = 1\nlength = 1\n\
         [[boundary]]\ntype = 'inflow'\non = [{{ block = 1, face = 'imin' }}]\n{inflow}\n\
         [[boundary]]\ntype = 'outflow'\npressure_ratio = 1\non = [{{ block = 1, face = 'imax' }}]\n\
         [[boundary]]\ntype = 'wall'\non = [{{ block = 1, face = 'jmin' }}]\n\
         [[boundary]]\ntype = '{roof}'\non = [{{ block = 1, face = 'jmax' }}]\n"
    );
    Project::with(&case, &[("duct.xyz", &plot3d(&[block]))])
}

fn warnings(project: &Project, options: &str) -> String {
    let report = project.report(options);
    let all = report["warnings"].as_array().unwrap().iter().map(ToString::to_string);
    all.filter(|warning| warning.contains("the inflow")).collect()
}

/// Between parallel walls the flow is uniform, so the duct carries the free stream's mass flow only if it has its totals.
#[test]
fn default_totals_let_in_the_free_stream_at_any_mach_number() {
    let project = duct([0.0; 2], "slip_wall", "");
    for options in ["flow.mach=0.05", "flow.mach=0.7", "flow.mach=0.7 --set gas.gamma=1.2", "flow.mach=2"] {
        let start = "--set initial.pressure='1.001'";
        let printed = project.run(&format!("--overwrite {start} --set {options}"), 0);
        let flow = project.summary()["loads"]["mass_flows"]["outflow"].as_f64().unwrap();
        assert!((flow - 2.0).abs() < 1e-7 && !printed.contains("the inflow"), "{flow} with {options}: {printed}");
    }
    let refusal = project.check("--set boundary.2.pressure_ratio=1.1", 2);
    assert_mentions(refusal, &["the free stream's total pressure", "cannot drive a flow"]);
}

#[test]
fn default_totals_follow_the_mach_number_in_a_polar() {
    let project = duct([2.0, 0.0], "slip_wall", "");
    printed(&mut project.command("polar wing.toml --device cpu --threads 1 --mach=0.1,0.2,0.5"), 0);
    for (lift, mach) in numbers(&project.result("polar.csv"), "cl").into_iter().zip([0.1, 0.2, 0.5]) {
        project.run(&format!("--overwrite --set flow.mach={mach}"), 0);
        assert!((lift - project.number("cl")).abs() < 1e-7 && lift.abs() > 0.01, "{lift} at Mach {mach}");
    }
}

#[test]
fn totals_of_another_free_stream_are_pointed_out() {
    for roof in ["farfield", "symmetry"] {
        let project = duct([0.0; 2], roof, AT_MACH_02);
        assert_eq!(warnings(&project, ""), "");
        for mach in ["0.1", "0.21", "0.5"] {
            let warning = warnings(&project, &format!("--set flow.mach={mach}"));
            assert_mentions(warning, &["a flow at Mach 0.200", &format!("at Mach {mach} are")]);
        }
    }
    assert_mentions(warnings(&duct([0.0; 2], "farfield", "total_temperature_ratio = 1.1"), ""), &["1.10000"]);
    assert_eq!(warnings(&from_recipe("plate = { cells = [34, 24] }"), "--set flow.mach=0.6"), "");
}

#[test]
fn each_point_of_a_polar_is_warned_of_its_own_mismatch() {
    let project = duct([2.0, 0.0], "farfield", AT_MACH_02);
    printed(&mut project.command("polar wing.toml --device cpu --threads 1 --mach=0.15,0.2,0.3"), 0);
    let warnings = column(&project.result("polar.csv"), "warnings");
    assert_mentions(&warnings[0], &["the inflow", "at Mach 0.15 are"]);
    assert!(!warnings[1].contains("the inflow"), "{}", warnings[1]);
    assert_mentions(&warnings[2], &["the inflow", "at Mach 0.3 are"]);
}

#[test]
fn a_duct_that_its_totals_drive_gets_no_warning() {
    for (totals, options) in [
        ("total_pressure_ratio = 1.2\ntotal_temperature_ratio = 1.05", ""),
        ("total_pressure_ratio = 1.1", ""),
        ("total_pressure_ratio = 5\ntotal_temperature_ratio = 1.5838", ""),
        (AT_MACH_02, "--set flow.mach=0.3 --set boundary.2.pressure_ratio=0.9"),
        (AT_MACH_02, "--set flow.mach=0.3 --set boundary.2.mass_flow=1"),
    ] {
        assert_eq!(warnings(&duct([0.0, -20.0], "wall", totals), options), "");
    }
}

#[test]
fn a_direction_across_the_duct_or_off_the_free_stream_is_pointed_out() {
    for slopes in [[30.0, -30.0], [-15.0, 15.0], [0.0, 25.0], [3.0, 3.0]] {
        assert_eq!(warnings(&duct(slopes, "wall", ""), ""), "");
    }
    assert_mentions(warnings(&duct([-20.0, -25.0], "wall", ""), ""), &["at 20 degrees to the walls"]);
    assert_mentions(warnings(&duct([0.0; 2], "wall", ""), "--set flow.alpha=8"), &["at 8 degrees to the walls"]);
    assert_eq!(warnings(&duct([45.0; 2], "wall", "direction = [1, 1, 0]"), ""), "");

    let beside_far_field = duct([0.0; 2], "farfield", "direction = [1, 0, 0]");
    assert_eq!(warnings(&beside_far_field, ""), "");
    assert_mentions(warnings(&beside_far_field, "--set flow.alpha=3"), &["3.0 degrees away"]);
}
