//! `fulmar check`, on grids whose figures are known exactly.

use std::f64::consts::FRAC_1_SQRT_2;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use fulmar::grid::Block;
use serde_json::{Value, json};

use crate::project::{Project, from_recipe, printed, send, vtk_script};
use crate::samples::{Channel, assert_mentions, numbers, plot3d};

fn channel(channel: Channel, grid: &str) -> Project {
    Project::with(&channel.case(), &[("channel.xyz", grid)])
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() / expected - 1.0).abs() < tolerance, "{found} is not {expected}");
}

fn place(worst: &Value) -> [u64; 4] {
    ["block", "i", "j", "k"].map(|key| worst["cell"][key].as_u64().unwrap())
}

/// The cells are 0.5 wide. Their lengths are 1 and 2 in the first block, and 8 and 12 in the second; their heights
/// are 0.1, 0.3 and 0.3, and the top layer leans by 45 degrees.
#[test]
fn the_worst_cells_are_measured_and_placed() {
    let block = |x: [f64; 3]| {
        Block::from_fn([3, 3, 4], |[i, j, k]| [x[i] + [0.0, 0.0, 0.0, 0.3][k], 0.5 * j as f64, [0.0, 0.1, 0.4, 0.7][k]])
    };
    let project = channel(Channel::Solid, &plot3d(&[block([0.0, 1.0, 3.0]), block([3.0, 11.0, 23.0])]));
    let report = project.report("");
    for (measure, value, [block, i, k]) in [
        ("smallest_volume", 0.05, [1, 1, 1]),
        ("skewness", 45.0, [0, 0, 3]),
        ("aspect_ratio", 120.0, [2, 2, 1]),
        ("stretching", 3.0, [0, 0, 2]),
        ("interface_stretching", 4.0, [1, 2, 0]),
        ("largest_volume", 1.8, [2, 2, 0]),
    ] {
        let worst = &report["quality"][measure];
        assert_near(&worst["value"], value, 1e-12);
        // An index of 0 is one along which the value does not change.
        let mut indices = place(worst).into_iter().zip([block, i, 0, k]);
        assert!(indices.all(|(found, expected)| expected == 0 || found == expected), "{measure}: {worst}");
    }
    assert_eq!((&report["cells"], &report["blocks"]), (&json!(24), &json!([[2, 2, 3], [2, 2, 3]])));
    let side = |block, face| json!({ "block": block, "face": face, "j": [1, 3], "k": [1, 4] });
    assert_eq!(report["interfaces"], json!([{ "sides": [side(1, "imax"), side(2, "imin")], "periodic": false }]));
    assert_eq!(report["areas"]["projected"], json!([0.0, 0.0, 23.0]));
    let text = project.check("", 0);
    assert_mentions(&text, &["in block 2, cell (2, 1, 1), at (17, 0.25, 0.05)", "block 1 imax j 1-3 k 1-4"]);
    assert!(!project.path().join("results").exists());
}

#[test]
fn periodic_faces_are_listed_as_interfaces() {
    let report = channel(Channel::Solid, &Channel::Solid.plot3d(0.25)).report("--set boundary.5.type=periodic");
    let periodic = report["interfaces"].as_array().unwrap().iter().filter(|interface| interface["periodic"] == true);
    let faces: Vec<_> = periodic.map(|interface| [0, 1].map(|side| &interface["sides"][side]["face"])).collect();
    assert_eq!(json!(faces), json!([["jmax", "jmin"], ["jmax", "jmin"]]));
}

#[test]
fn stretching_is_seen_between_two_slabs() {
    let block = Block::from_fn([513, 259, 1], |[i, j, _]| [i as f64, (j + j.saturating_sub(256)) as f64, 0.0]);
    assert_eq!(block.slabs().nth(1).unwrap()[1].start, 256);
    let worst = &channel(Channel::Plane, &plot3d(&[block])).report("")["quality"]["stretching"];
    assert_eq!((&worst["value"], place(worst)), (&json!(2.0), [1, 1, 257, 1]));
}

#[test]
fn a_grid_one_cell_thick_is_reported_in_its_own_axes() {
    let report = channel(Channel::Thin, &Channel::Thin.plot3d(0.25)).report("--set flow.alpha=45");
    assert_eq!((&report["dimensions"], &report["blocks"]), (&json!(2), &json!([[1, 5, 3]])));
    assert_eq!(report["boundaries"][0]["on"], json!([{ "block": 1, "face": "kmin", "j": [1, 6] }]));
    assert_eq!(report["areas"]["projected"], json!([0.0, 0.0, 5.0]));
    let half = FRAC_1_SQRT_2;
    for (name, expected) in [("drag", [half, 0.0, half]), ("lift", [-half, 0.0, half]), ("pitch", [0.0, 1.0, 0.0])] {
        let found: [f64; 3] = serde_json::from_value(report["directions"][name].clone()).unwrap();
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-15), "{name}: {found:?}");
    }
}

/// The International Standard Atmosphere at sea level, and the isentropic ratios of NACA Report 1135.
#[test]
fn the_free_stream_of_standard_air_is_derived() {
    let reynolds = 1.225 * 0.5 * 340.294 / 1.7894e-5;
    let project = Project::new();
    let stream = &project.report(&format!("--set flow.mach=0.5 --set flow.reynolds={reynolds}"))["free_stream"];
    for (key, value) in [("speed", 170.147), ("viscosity", 1.7894e-5), ("density", 1.225), ("pressure", 101_325.0)] {
        assert_near(&stream["air"][key], value, 3e-4);
    }
    assert_near(&stream["total_pressure_ratio"], 1.0 / 0.8430, 1e-4);
    assert!(project.report("--set flow.model=euler")["free_stream"]["air"]["density"].is_null());
    assert!(project.report("--set gas.gamma=1.667")["free_stream"]["air"].is_null());
}

#[test]
fn the_estimated_yplus_is_that_of_a_solved_plate() {
    let project = from_recipe("[plate]\ncells = [34, 48]");
    for flow in ["", "--set flow.mach=3", "--set flow.model=laminar --set flow.reynolds=1e5"] {
        project.run(&format!("--threads 1 --overwrite --set solver.residual_drop=7 {flow}"), 0);
        let [x, yplus] = ["x", "yplus"].map(|name| numbers(&project.result("surface.csv"), name));
        let solved = yplus[x.partition_point(|&x| x < 0.9)];
        let report = project.report(flow);
        let wall = report["boundaries"].as_array().unwrap().iter().find(|boundary| boundary["type"] == "wall");
        assert_near(&wall.unwrap()["yplus"]["mean"], solved, 0.1);
    }
}

#[test]
fn the_report_fits_a_screen_with_2000_blocks() {
    let project = from_recipe("[box]\ncells = [40, 20, 20]\nblocks = [20, 10, 10]");
    let text = project.check("", 0);
    assert_mentions(&text, &["16000 cells in 2000 blocks", "and 1996 more", "Interfaces: 5500"]);
    assert!(text.lines().count() <= 45 && text.lines().all(|line| line.len() <= 120), "{text}");
}

#[test]
fn faces_with_no_condition_can_be_pasted() {
    for kind in Channel::ALL {
        let bare = kind.case().split("[[boundary]]").next().unwrap().to_owned();
        let project = Project::with(&bare, &[("channel.xyz", &kind.plot3d(0.25))]);
        let message = project.check("", 2);
        assert_mentions(&message, &["no condition", "# from ("]);
        let pasted = message.split_once('\n').unwrap().1.replace("\"...\"", "\"farfield\"");
        fs::write(project.path().join("wing.toml"), bare + &pasted).unwrap();
        assert_eq!(project.report("")["boundaries"][0]["type"], "farfield");
    }
}

/// The nodes at i = 4 are put behind those at i = 3, which turns the cells between them inside out.
#[test]
fn folded_cells_are_written_for_paraview() {
    let x = [0.0, 1.0, 2.0, 1.5, 4.0, 5.0];
    let quad = json!([[2.0, 0.0, 0.0], [1.5, 0.0, 0.0], [1.5, 1.0, 0.0], [2.0, 1.0, 0.0]]);
    for (kind, layers, command, shape) in
        [(Channel::Plane, 1, "check", "vtkQuad"), (Channel::Solid, 3, "run --device cpu", "vtkHexahedron")]
    {
        let grid = plot3d(&[Block::from_fn([6, 3, layers], |[i, j, k]| [x[i], j as f64, k as f64])]);
        let project = channel(kind, &grid);
        let message = printed(&mut project.command(&format!("{command} wing.toml")), 2);
        assert_mentions(message, &["i = 3, j = 1", "results/wing/folded.vtu"]);
        let Some(mut reader) = vtk_script("read_cells.py") else { continue };
        let cells: Vec<Value> = serde_json::from_str(&printed(reader.arg(project.result("folded.vtu")), 0)).unwrap();
        let places: Vec<_> = cells.iter().map(|cell| &cell["place"]).collect();
        let expected = [[1, 3, 1, 1], [1, 3, 2, 1], [1, 3, 1, 2], [1, 3, 2, 2]];
        assert_eq!(json!(places), json!(expected[..layers + 1]));
        assert_eq!((&cells[0]["kind"], &json!(cells[0]["nodes"].as_array().unwrap()[..4])), (&json!(shape), &quad));
        assert!(layers == 1 || cells[0]["nodes"][6] == json!([1.5, 1.0, 1.0]));
    }
}

/// The case comes through a named pipe, which holds the check still until the signal has been sent.
#[test]
fn a_signal_ends_a_check() {
    let project = Project::new();
    let pipe = project.path().join("pipe");
    printed(Command::new("mkfifo").arg(&pipe), 0);
    let mut check = project.command("check pipe").spawn().unwrap();
    let case = fs::File::options().write(true).open(&pipe).unwrap();
    send("TERM", check.id());
    drop(case);
    assert_eq!(check.wait().unwrap().signal(), Some(15));
}

#[test]
fn a_generators_supersonic_inflow_needs_a_supersonic_stream() {
    let project = crate::project::from_recipe("[ramp]\nangle = 10.0");
    assert_mentions(project.check("", 2), &["supersonic inflow", "at least 1"]);
    project.check("--set flow.mach=2", 0);
}

#[test]
fn sideslip_does_not_turn_the_axis_of_the_pitching_moment() {
    let project = crate::project::from_recipe("[box]\ncells = [4, 4, 4]");
    let [straight, slipping] = ["0", "10"].map(|beta| project.report(&format!("--set flow.beta={beta}")));
    assert!(straight["directions"]["drag"] != slipping["directions"]["drag"]);
    assert_eq!(straight["directions"]["pitch"], slipping["directions"]["pitch"]);
}
