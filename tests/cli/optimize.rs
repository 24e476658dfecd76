//! `fulmar optimize`.

use std::fs;
use std::path::Path;

use fulmar::grid::Block;

use crate::project::{Project, printed};
use crate::samples::{assert_mentions, column, numbers, plot3d, read_json};
use crate::wing::wing;

const TRANSONIC: &str = "[grid]\nairfoil = 'naca2412'\ncells = [96, 24]\n[flow]\nmodel = 'euler'\nmach = 0.74\ntarget_cl = 0.5\n\
    [design]\nchord_points = 8\n";

#[track_caller]
fn optimize(project: &Project, options: &str, exit: i32) -> String {
    printed(&mut project.command(&format!("optimize wing.toml --device cpu {options}")), exit)
}

fn history(project: &Project, name: &str) -> Vec<f64> {
    numbers(&project.result("design.csv"), name)
}

fn coordinates(path: &Path) -> Vec<[f64; 2]> {
    let point = |line: &str| line.split_once(' ').map(|(x, y)| [x, y].map(|own| own.parse().unwrap())).unwrap();
    fs::read_to_string(path).unwrap().lines().skip(1).map(point).collect()
}

fn area(points: &[[f64; 2]]) -> f64 {
    points.windows(2).map(|pair| 0.5 * (pair[0][0] - pair[1][0]) * (pair[0][1] + pair[1][1])).sum()
}

/// The case that it has written gives the results that it has left.
fn assert_reads_back(project: &Project) {
    printed(&mut project.command("run results/wing/optimized.toml --device cpu --out again"), 0);
    assert_eq!(read_json(&project.path().join("again/summary.json"))["cd"], project.summary()["cd"]);
}

#[test]
fn an_airfoil_loses_its_shock_within_its_constraints() {
    let constraints = "constraints = [{ of = 'cm', at_least = -0.06 }, { of = 'Area', at_least = 1.02 }]";
    let project = Project::with(&format!("{TRANSONIC}{constraints}"), &[]);
    assert_mentions(optimize(&project, "", 0), &["The design converged"]);
    let (drags, moments) = (history(&project, "cd"), history(&project, "cm"));
    assert!(moments[0] < -0.06 && drags.len() < 60, "{moments:?}");
    assert!(project.number("cd") < 0.3 * drags[0] && project.number("cm") >= -0.06, "{}", project.summary());
    assert!((project.number("cl") - 0.5).abs() < 1e-6);
    // A four-digit section's area is 0.681 times its thickness.
    let ratio = area(&coordinates(&project.result("shape.dat"))) / (0.681 * 0.12);
    assert!((1.015..1.035).contains(&ratio), "{ratio}");
    assert_mentions(fs::read_to_string(project.result("report.html")).unwrap(), &["Design", "before", "Objective"]);
    assert_reads_back(&project);
}

#[test]
fn it_resumes_where_it_stopped_and_only_the_same_case() {
    let project = Project::with(TRANSONIC, &[]);
    optimize(&project, "--set design.max_steps=5", 3);
    let whole = history(&project, "objective");
    assert_mentions(optimize(&project, "", 2), &["holds earlier results"]);
    optimize(&project, "--overwrite --set design.max_steps=0", 0);
    assert_mentions(optimize(&project, "--resume --set design.max_steps=2", 3), &["still improving after 2 steps"]);
    assert_mentions(optimize(&project, "--resume --set flow.mach=0.7", 2), &["another [flow]"]);
    assert_mentions(optimize(&project, "--resume --set solver.max_seconds=1e-6", 3), &["--resume goes on"]);
    optimize(&project, "--resume --set design.max_steps=5", 3);
    let resumed = history(&project, "objective");
    assert!(resumed.len() == 6 && whole.iter().zip(&resumed).all(|(a, b)| (a / b - 1.0).abs() < 1e-2), "{resumed:?}");
}

#[test]
fn a_design_is_carried_to_a_finer_grid() {
    let project = Project::with(TRANSONIC, &[]);
    optimize(&project, "--out coarse --set design.max_steps=6", 3);
    let finer = "--set grid.cells=[192,48] --set design.start=coarse/design.json --set design.max_steps=0";
    assert_mentions(optimize(&project, &format!("{finer} --set design.chord_points=9"), 2), &["its variables are"]);
    optimize(&project, finer, 0);
    let [coarse, fine] =
        [project.path().join("coarse/shape.dat"), project.result("shape.dat")].map(|own| coordinates(&own));
    assert!(coarse.iter().zip(&fine).all(|(a, b)| (a[1] - b[1]).abs() < 1e-4));
    assert!(project.number("cd") < 0.5 * numbers(&project.path().join("coarse/design.csv"), "cd")[0]);
}

#[test]
fn flight_points_are_summed_with_their_weights() {
    let points = "max_steps = 4\npoint = [{ weight = 2 }, { mach = 0.76, alpha = 0.5 }, { weight = 0, mach = 0.3, alpha = 2 }]\n\
        constraints = [{ of = 'cl', point = 3, at_least = 0.5 }]";
    let project = Project::with(&format!("{TRANSONIC}{points}"), &[]);
    optimize(&project, "", 3);
    let [sums, first, second, lifts] = ["objective", "cd", "cd_2", "cl_3"].map(|name| history(&project, name));
    assert!((0..5).all(|step| (sums[step] - 2.0 * first[step] - second[step]).abs() < 1e-12));
    assert!(sums[4] < 0.7 * sums[0] && lifts[4] >= 0.5 && history(&project, "alpha_2") == [0.5; 5], "{sums:?}");
}

#[test]
fn a_box_that_is_made_or_read_keeps_the_nose_and_the_tail() {
    let lattice = |length: f64| {
        let point = |[i, j, k]: [usize; 3]| [length * i as f64 / 7.0 - 0.01, 0.2 * j as f64 - 0.1, k as f64];
        plot3d(&[Block::from_fn([8, 2, 2], point)])
    };
    let project = Project::with(TRANSONIC, &[("box.xyz", &lattice(1.02)), ("short.xyz", &lattice(0.8))]);
    assert_mentions(optimize(&project, "--set design.box_file=short.xyz", 2), &["the box must hold the whole body"]);
    for option in ["design.variables=['box']", "design.box_file=box.xyz"] {
        assert_mentions(
            optimize(&project, &format!("--overwrite --set design.max_steps=8 --set {option}"), 3),
            &["16 design"],
        );
        let points = coordinates(&project.result("shape.dat"));
        assert!(project.number("cd") < 0.5 * history(&project, "cd")[0]);
        assert!(points[0][1].abs() < 2e-4 && points[points.len() / 2][1].abs() < 3e-4);
    }
}

#[test]
fn a_wing_from_a_file_is_written_back_as_a_grid() {
    let project = wing(false, "y");
    let variables = "design.variables=['sections','twist','chord','sweep','dihedral','span']";
    let options =
        "--set flow.target_cl=0.3 --set design.max_steps=3 --set design.span_points=3 --set design.chord_points=5";
    optimize(&project, &format!("{options} --set {variables}"), 3);
    let best = column(&project.result("design.csv"), "violation").iter().rposition(|own| own == "0.0").unwrap();
    let [drags, volumes, planforms] =
        ["cd", "constraint volume", "constraint planform"].map(|name| history(&project, name));
    assert!(
        drags[best] < 0.99 * drags[0] && volumes[best] >= 1.0 && (planforms[best] - 1.0).abs() <= 1e-4,
        "{drags:?}"
    );
    assert!((project.number("cd") / drags[best] - 1.0).abs() < 1e-5);
    assert_reads_back(&project);
}

/// Prandtl's lifting line: the least induced drag is that of an elliptic loading.
#[test]
fn twist_alone_makes_the_loading_of_a_rectangular_wing_elliptic() {
    let recipe =
        "[wing]\ncells = [64, 16, 32]\nsection = 'naca0012'\nstation = [{ y = 0, chord = 1 }, { y = 3, chord = 1 }]";
    let case = "[grid]\nrecipe = 'a.toml'\n[flow]\nmodel = 'euler'\nmach = 0.5\ntarget_cl = 0.375\n[design]\nvariables = ['twist']";
    let project = Project::with(case, &[("a.toml", recipe)]);
    let departure = || {
        let [places, widths, loads] =
            ["station", "width", "cl_chord"].map(|name| numbers(&project.result("span.csv"), name));
        let span: f64 = widths.iter().sum();
        let root = 0.375 * 3.0 / (std::f64::consts::FRAC_PI_4 * span);
        let gap = |n: usize| loads[n] / root - (1.0 - (places[n] / span).powi(2)).sqrt();
        ((0..places.len()).map(|n| widths[n] * gap(n).powi(2)).sum::<f64>() / span).sqrt()
    };
    project.run("", 0);
    let before = departure();
    optimize(&project, "--overwrite", 0);
    assert!(before > 0.03 && departure() < 0.02, "from {before} to {}", departure());
}

#[test]
fn mistakes_are_refused_before_any_solve() {
    let project = Project::with(TRANSONIC, &[]);
    for (key, message) in [
        ("minimize=drag", "`drag` is no coefficient"),
        ("minimize=cd:flap", "names no wall"),
        ("variables=['twist']", "a 2-D body has only"),
        ("constraints=[{of='cm'}]", "needs `at_least` or `at_most`"),
        ("constraints=[{of='size',at_most=1}]", "or for the geometry, one of area"),
        ("constraints=[{of='cl',at_least=1}]", "already held by `target_cl`"),
        ("constraints=[{of='cm',at_least=1,at_most=0}]", "is above"),
        ("constraints=[{of='cm',at_least=0,point=2}]", "only 1 flight point"),
        ("point=[{weight=0}]", "a weight above 0"),
    ] {
        assert_mentions(optimize(&project, &format!("--set design.{key}"), 2), &[message]);
    }
    assert!(!project.result("").exists());
    fs::create_dir_all(project.result("")).unwrap();
    fs::write(project.result("shape.dat"), "mine").unwrap();
    assert_mentions(optimize(&project, "--overwrite", 2), &["shape.dat was not written by Fulmar"]);
}

#[test]
fn constraints_that_no_shape_meets_end_as_such() {
    let constraints = "constraints = [{ of = 'area', at_least = 1.1 }, { of = 'thickness', at_most = 1.0 }]";
    let project = Project::with(&format!("{TRANSONIC}{constraints}"), &[]);
    assert_mentions(optimize(&project, "--set flow.mach=0.5", 3), &["No design met the constraints"]);
}
