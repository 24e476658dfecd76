//! Free transition, and the boundary layers that a run reports.

use std::fs;

use crate::project::{Project, from_recipe, printed};
use crate::samples::{assert_mentions, column, numbers};

const FREE: &str = "[grid]\nairfoil = 'naca0012'\ncells = [256, 48]\n\
                    [flow]\nmodel = 'sa-neg-aft'\nmach = 0.1\nalpha = 2.0\nreynolds = 3e6\n";

/// CD, and the places of transition above and below.
fn solve(project: &Project, options: &str) -> [f64; 3] {
    project.run(&format!("--threads 1 --overwrite {options}"), 0);
    results(project)
}

fn results(project: &Project) -> [f64; 3] {
    let [upper, lower] = ["upper", "lower"].map(|side| project.summary()["transition"][side].as_f64().unwrap());
    [project.number("cd"), upper, lower]
}

/// XFOIL 6.99 gives CD 0.00539, and transition at 0.320 and 0.701.
#[test]
fn transition_is_where_the_envelope_method_has_it_and_resumes_to_the_same_bits() {
    let project = Project::with(FREE, &[]);
    let found @ [cd, upper, lower] = solve(&project, "");
    assert!(
        (cd / 0.00539 - 1.0).abs() < 0.08 && (upper - 0.320).abs() < 0.06 && (lower - 0.701).abs() < 0.06,
        "{found:?}"
    );
    assert!(project.number("linear_iterations") < 330.0 && project.summary()["warnings"] == serde_json::json!([]));
    assert_mentions(fs::read_to_string(project.result("report.html")).unwrap(), &["Boundary layer"]);

    let table = project.result("boundary_layer.csv");
    let (sides, x, growth) = (column(&table, "side"), numbers(&table, "x_over_c"), column(&table, "amplification"));
    let laminar = (0..x.len()).filter(|&n| sides[n] == "upper" && x[n] < upper).filter_map(|n| growth[n].parse().ok());
    assert!((8.0..14.0).contains(&laminar.fold(0.0, f64::max)));

    let steps = project.number("iterations") as usize - 4;
    project.run(&format!("--threads 1 --overwrite --set solver.max_iterations={steps}"), 3);
    project.run("--threads 1 --resume", 0);
    assert_eq!(results(&project), found);
}

#[test]
fn a_turbulent_stream_or_a_trip_brings_transition_forward() {
    let project = Project::with(FREE, &[]);
    let [clean, upper, lower] = solve(&project, "");
    let noisy = solve(&project, "--set turbulence.intensity=0.005");
    assert!(noisy[0] > 1.1 * clean && noisy[1] < upper - 0.05 && noisy[2] < lower - 0.05, "{noisy:?}");

    let one_side = solve(&project, "--set turbulence.trip_x_over_c=0.9 --set turbulence.trip_lower_x_over_c=0.3");
    assert!((one_side[1] - upper).abs() < 0.01 && (one_side[2] - 0.3).abs() < 0.03, "{one_side:?}");
    let rough = solve(&project, "--set turbulence.trip_x_over_c=0.05");
    let forced = solve(&project, "--set turbulence.trip_x_over_c=0.05 --set flow.model=sa-neg");
    assert!((rough[0] / forced[0] - 1.0).abs() < 0.02, "{rough:?} against {forced:?}");
}

#[test]
fn an_extruded_section_and_a_run_in_time_keep_the_steady_flow() {
    let recipe = "[airfoil]\nsection = 'naca0012'\ncells = [192, 40]\n";
    let project = from_recipe(recipe);
    let keys = "--set flow.model=sa-neg-aft --set flow.alpha=2 --set flow.reynolds=3e6";
    let [cd, upper, _] = solve(&project, keys);
    fs::copy(project.result("checkpoint.h5"), project.path().join("steady.h5")).unwrap();
    let in_time =
        solve(&project, &format!("{keys} --set initial.checkpoint=steady.h5 --set time={{step=0.1,end=0.3}}"));
    assert!((in_time[0] / cd - 1.0).abs() < 1e-3 && (in_time[1] - upper).abs() < 1e-3, "{in_time:?}");

    let extruded = from_recipe(&format!("{recipe}[span]\nwidth = 1\ncells = 2"));
    extruded.run(&format!("--threads 1 {keys} --set output.stations=[0.25]"), 0);
    assert!((extruded.number("cd") - cd).abs() < 1e-7);
    let summary = extruded.summary();
    let layer = summary["boundary_layers"].as_array().unwrap().iter().find(|layer| layer["side"] == "upper").unwrap();
    assert!(layer["station"] == 0.25 && (layer["transition"].as_f64().unwrap() - upper).abs() < 1e-3, "{layer}");
}

#[test]
fn a_laminar_plate_has_the_thicknesses_of_blasius() {
    let project = from_recipe("plate = { cells = [68, 96] }");
    project.run("--threads 1 --set flow.model=laminar --set flow.reynolds=1e6 --set flow.mach=0.1", 0);
    let table = project.result("boundary_layer.csv");
    let x = numbers(&table, "x");
    let rows = Vec::from_iter((0..x.len()).filter(|&n| (0.3..1.5).contains(&x[n])));
    assert!(rows.len() > 5);
    for (name, exact) in [("displacement_thickness", 1.7208), ("momentum_thickness", 0.6641)] {
        let values = column(&table, name);
        for &n in &rows {
            let found = values[n].parse::<f64>().unwrap() / (x[n] / 1e6).sqrt();
            assert!((found / exact - 1.0).abs() < 0.02, "{name} at {}: {found}", x[n]);
        }
    }
}

#[test]
fn a_laminar_bubble_is_located_and_is_not_taken_for_a_stall() {
    let project = Project::with(FREE, &[]);
    let options = "--set grid.airfoil=naca4412 --set flow.reynolds=1.5e5";
    let [_, transition, _] = solve(&project, options);
    let summary = project.summary();
    let layer = summary["boundary_layers"].as_array().unwrap().iter().find(|layer| layer["side"] == "upper").unwrap();
    let [from, to] = ["separation", "reattachment"].map(|key| layer[key][0].as_f64().unwrap());
    assert!(from < transition && transition < to && to - from > 0.15, "{layer}");
    assert!(project.number("separated_fraction") > 0.12 && summary["warnings"] == serde_json::json!([]), "{summary}");
}

#[test]
fn what_the_model_cannot_do_is_pointed_out() {
    let wing = |sweep| {
        from_recipe(&format!(
            "[wing]\nsection = 'naca0008'\ncells = [64, 8, 32]\n\
             station = [{{ y = 0, chord = 1 }}, {{ y = 4, chord = 1, sweep = {sweep} }}]"
        ))
        .check("--set flow.model=sa-neg-aft", 0)
    };
    assert_mentions(wing(30), &["swept by 30 degrees", "crossflow", "too coarse to place transition"]);
    assert!(!wing(5).contains("crossflow"));
    let project = Project::with(FREE, &[]);
    assert_mentions(project.check("--set turbulence.intensity=0.03", 0), &["bypass"]);
    assert_mentions(project.check("--set turbulence.n_crit=5 --set flow.model=sa-neg", 0), &["predicts no transition"]);
    let both = "check wing.toml --set turbulence.n_crit=5 --set turbulence.intensity=0.001";
    assert_mentions(printed(&mut project.command(both), 2), &["n_crit", "intensity"]);
}
