//! What `converged` vouches for, and the one list of warnings.

use std::fs;

use crate::project::{Project, printed};
use crate::samples::{assert_mentions, column, numbers, read_json};

fn warnings(project: &Project) -> Vec<String> {
    serde_json::from_value(project.summary()["warnings"].clone()).unwrap()
}

#[test]
fn a_small_residual_drop_still_gives_converged_forces() {
    let project = Project::new();
    project.run("", 0);
    let [cl, cd, work] = ["cl", "cd", "linear_iterations"].map(|key| project.number(key));
    for drop in [1, 2, 3] {
        project.run(&format!("--overwrite --set solver.residual_drop={drop}"), 0);
        assert!((project.number("cl") / cl - 1.0).abs() < 1e-4 && (project.number("cd") / cd - 1.0).abs() < 1e-4);
        assert!(project.number("linear_iterations") < 0.8 * work);
        let iterations = project.number("iterations");
        project.run(&format!("--resume --set solver.residual_drop={drop}"), 0);
        assert_eq!(project.number("iterations"), iterations);
    }
}

#[test]
fn a_warm_point_is_solved_at_its_own_angle_whatever_the_drop() {
    let project = Project::new();
    let lifts = |drop: u32| {
        let sweep =
            format!("polar wing.toml --alpha=1,1.02,1.5,2 --threads 1 --overwrite --set solver.residual_drop={drop}");
        printed(&mut project.command(&sweep), 0);
        assert_eq!(column(&project.result("polar.csv"), "start")[1], "warm");
        numbers(&project.result("polar.csv"), "cl")
    };
    let (rough, exact) = (lifts(2), lifts(10));
    assert!(rough.iter().zip(&exact).all(|(rough, exact)| (rough / exact - 1.0).abs() < 1e-4), "{rough:?} {exact:?}");
}

#[test]
fn a_run_and_a_row_of_a_polar_have_the_same_warnings_as_the_console_and_the_report() {
    let project = Project::new();
    let options = "--threads 1 --set flow.reynolds=6e6 --set reference.area=1000";
    project.run("--set flow.reynolds=6e6", 0);
    assert!(warnings(&project).is_empty() && project.number("separated_fraction") < 0.01);

    let text = project.run(&format!("--overwrite {options} --set flow.alpha=18"), 0);
    let (stalled, separated) = (warnings(&project), project.number("separated_fraction"));
    assert!(stalled.len() == 2 && stalled[0].contains("area") && stalled[1].contains("separated over"), "{stalled:?}");
    let faces = project.result("surface.csv");
    let [cfx, cfy, x, y] = ["cfx", "cfy", "area_x", "area_y"].map(|name| numbers(&faces, name));
    let (sin, cos) = 18f64.to_radians().sin_cos();
    let area = |face: usize| x[face].hypot(y[face]);
    let reversed: f64 = (0..x.len()).filter(|&face| cfx[face] * cos + cfy[face] * sin < 0.0).map(area).sum();
    assert!(separated > 0.2 && (separated - reversed / (0..x.len()).map(area).sum::<f64>()).abs() < 0.01);
    let report = fs::read_to_string(project.result("report.html")).unwrap();
    assert!(stalled.iter().all(|warning| text.contains(&format!("Warning: {warning}\n"))));
    assert_mentions(report, &["Warnings", "separated over"]);

    let text = printed(&mut project.command(&format!("polar wing.toml {options} --alpha=2,18")), 0);
    assert_eq!(column(&project.result("polar.csv"), "warnings"), [stalled[0].clone(), stalled.join(" | ")]);
    assert_eq!(numbers(&project.result("polar.csv"), "separated_fraction")[1], separated);
    assert_mentions(text, &[&format!("Warning: {}\n", stalled[0]), &format!("18°: {}\n", stalled[1])]);
    assert_mentions(fs::read_to_string(project.result("fulmar-polar.html")).unwrap(), &["18°: the flow is separated"]);
}

#[test]
fn what_is_logged_on_the_way_reaches_the_summary_and_a_grid_study_once() {
    let case = "grid = { airfoil = 'naca0012', cells = [64, 16] }\nflow = { model = 'euler', mach = 0.5, alpha = 1 }\n\
                boundary = [{ type = 'wall', temperature_ratio = 2, on = ['airfoil'] }]";
    let project = Project::with(case, &[]);
    let text = printed(&mut project.command("refine wing.toml --threads 1 --finer 2"), 0);
    let study = read_json(&project.result("refine.json"));
    let warning = study["warnings"][0].as_str().unwrap();
    assert!(warning.contains("no effect in an Euler run") && text.matches(warning).count() == 2, "{text}");
    assert!(study["levels"].as_array().unwrap().iter().all(|level| level["warnings"][0] == warning));
    assert!(column(&project.result("refine.csv"), "warnings").iter().all(|cell| cell.starts_with(warning)));
}
