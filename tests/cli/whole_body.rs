//! The totals of half models and wedges are the whole body's, and those of plates and bumps their own.

use fulmar::grid::Block;
use fulmar::grid::Point;

use crate::loads::{assert_close, components, solved};
use crate::project::{Project, from_recipe};
use crate::samples::{assert_mentions, numbers, plot3d};
use crate::wing::wing;

const SUPERSONIC: &str = "--threads 1 --set flow.model=euler --set flow.mach=2";

fn cone(degrees: f64, cells: usize) -> Project {
    from_recipe(&format!("[ramp]\nangle = 10\ncells = [16, 12]\n[span]\ndegrees = {degrees}\ncells = {cells}"))
}

fn copies(project: &Project, options: &str) -> f64 {
    project.report(options)["directions"]["copies"].as_f64().unwrap()
}

#[test]
fn a_cone_has_drag_alone_whatever_share_of_it_is_meshed() {
    for (degrees, cells) in [(0.1, 1), (2.0, 1), (90.0, 4), (120.0, 4), (180.0, 6)] {
        let project = cone(degrees, cells);
        let total = solved(&project, SUPERSONIC);
        let (summary, drag) = (project.summary(), project.number("cd"));
        let own = &summary["boundaries"]["ramp"];
        assert!(own["cl"].as_f64().unwrap() < -drag && own["cd"] == drag, "{own}");
        assert_close(&total, &[drag, 0.0, 0.0, 0.0, 0.0, 0.0].repeat(2), 1e-12);
        for name in ["cl", "cm"] {
            let history = numbers(&project.result("history.csv"), name);
            assert!(project.number(name) == 0.0 && history.iter().all(|&value| value == 0.0), "{name} at {degrees}");
        }
        assert_close(&[copies(&project, "--set flow.mach=2") * degrees], &[360.0], 1e-9);
    }
}

#[test]
fn the_drag_of_a_cone_has_a_moment_about_a_centre_off_its_axis() {
    let project = cone(2.0, 1);
    let total = solved(&project, &format!("{SUPERSONIC} --set reference.moment_center=[0.3,0.5,0.25]"));
    let drag = project.number("cd");
    // It acts below the centre, and to the right of it.
    assert_close(&total[..6], &[drag, 0.0, 0.0, 0.0, -0.5 * drag, 0.25 * drag], 1e-12);
    assert_close(&[project.number("cm")], &[-0.5 * drag], 1e-12);
}

#[test]
fn the_means_in_time_are_the_whole_bodys() {
    let project = cone(2.0, 1);
    project.run(&format!("{SUPERSONIC} --set time.end=0.1 --set time.average_from=0.05"), 0);
    let mean = &project.summary()["averages"]["mean"];
    assert!(mean["cl"] == 0.0 && mean["cm"] == 0.0 && mean["cd"].as_f64().unwrap() > 1e-3, "{mean}");
}

/// A sector of a flared tube, to six digits. It lies askew, round an axis along x through y = 1 and z = 2.
fn flare(up: &str, sides: &str, cells: usize) -> Project {
    let node = |[i, j, k]: [usize; 3]| -> Point {
        let (x, angle) = (i as f64 / 12.0, (30.0 + (10 * k / cells) as f64).to_radians());
        let radius = 0.5 + 0.15 * x + j as f64 / 8.0;
        [x, 1.0 + radius * angle.cos(), 2.0 + radius * angle.sin()].map(|value| format!("{value:.6}").parse().unwrap())
    };
    let case = format!(
        "grid = {{ file = 'a.xyz', up = '{up}' }}\nflow = {{ model = 'euler', mach = 2 }}\n\
         reference = {{ area = 0.1, length = 1 }}\n\
         [[boundary]]\ntype = 'wall'\non = [{{ block = 1, face = 'jmin' }}]\n\
         [[boundary]]\ntype = 'farfield'\n\
         on = [{{ block = 1, face = 'imin' }}, {{ block = 1, face = 'imax' }}, {{ block = 1, face = 'jmax' }}]\n\
         [[boundary]]\n{sides}\non = [{{ block = 1, face = 'kmin' }}, {{ block = 1, face = 'kmax' }}]"
    );
    Project::with(&case, &[("a.xyz", &plot3d(&[Block::from_fn([13, 9, cells + 1], node)]))])
}

#[test]
fn a_sector_finds_its_axis_from_symmetry_planes_or_from_a_rotation() {
    let periodic = "type = 'periodic'\nrotation = { axis = [1, 0, 0], center = [5, 1, 2], degrees = 10 }";
    for sides in ["type = 'symmetry'", periodic] {
        for (up, above, right, cells) in [("y", 1.0, -2.0, 2), ("z", 2.0, 1.0, 2), ("z", 2.0, 1.0, 1)] {
            let project = flare(up, sides, cells);
            let total = solved(&project, "--threads 1");
            let drag = project.number("cd");
            assert!(drag > 0.01 && project.number("cl") == 0.0);
            assert_close(&total[..6], &[drag, 0.0, 0.0, 0.0, above * drag, right * drag], 1e-5);
            assert_close(&[project.number("cm")], &[above * drag], 1e-5);
        }
    }
}

#[test]
fn a_half_wing_has_the_whole_ones_newtons_about_any_centre() {
    let options = "--threads 1 --set flow.model=euler --set reference.moment_center=[0.2,0.7,-0.4] \
                   --set output.dimensional=true --set grid.metres_per_unit=1";
    for up in ["y", "z"] {
        let [half, whole] = [false, true].map(|is_whole| {
            let project = wing(is_whole, up);
            (solved(&project, options), components(&project.summary()["dimensional"]["total"]), project.number("cm"))
        });
        assert!(whole.0[3].abs() > 0.02, "the lift has an arm: {whole:?}");
        assert_close(&half.0, &whole.0, 1e-8);
        assert_close(&half.1, &whole.1, 1e-7 * whole.1[2]);
        assert_close(&[half.2], &[whole.2], 1e-8);
    }
}

#[test]
fn a_body_in_or_between_symmetry_planes_keeps_its_own_forces() {
    let span = "[span]\nwidth = 0.5\ncells = 2";
    for (recipe, flow) in [
        ("[bump]\ncells = [44, 4, 20]", "--set flow.mach=0.3"),
        ("[bump]\ncells = [44, 20]", "--set flow.mach=0.3"),
        (&format!("[ramp]\ncells = [16, 12]\n{span}"), "--set flow.mach=2"),
        (&format!("[airfoil]\nsection = 'naca2412'\ncells = [64, 16]\n{span}"), ""),
    ] {
        let project = from_recipe(recipe);
        let total =
            solved(&project, &format!("--threads 1 --set flow.model=euler --set solver.residual_drop=3 {flow}"));
        let summary = project.summary();
        let own = summary["loads"]["boundaries"].as_object().unwrap().values().next().unwrap();
        assert!(total == components(own) && project.number("cl").abs() > 1e-3, "{recipe}: {total:?}");
    }
}

#[test]
fn a_floor_or_a_ground_plane_takes_no_lift_away() {
    let open = |sides: &str| format!("--set flow.mach=2 --set boundary=[{{type='farfield',on=[{sides}]}}]");
    let plate = from_recipe("[plate]\ncells = [34, 24]\n[span]\nwidth = 0.5\ncells = 2");
    let ramp = from_recipe("[ramp]\ncells = [16, 12]\n[span]\nwidth = 0.5\ncells = 2");
    for project in [&plate, &ramp] {
        assert_eq!(copies(project, &open("'zmin','zmax'")), 1.0);
    }
    assert_eq!(copies(&plate, &open("'zmax'")), 2.0);

    // A plate that ends on the plane y = 0, over a ground plane.
    let block = Block::from_fn([5, 5, 3], |[i, j, k]| [i as f64, j as f64, k as f64]);
    let case = "grid = { file = 'a.xyz', up = 'z' }\nflow = { model = 'euler', mach = 0.5 }\n\
        reference = { area = 16, length = 4 }\nboundary = [{ type = 'wall', on = [{ block = 1, face = 'kmax' }] },\n\
        { type = 'symmetry', on = [{ block = 1, face = 'jmin' }, { block = 1, face = 'kmin' }] },\n\
        { type = 'farfield', on = [{ block = 1, face = 'imin' }, { block = 1, face = 'imax' }, { block = 1, face = 'jmax' }] }]";
    assert_eq!(copies(&Project::with(case, &[("a.xyz", &plot3d(&[block]))]), ""), 2.0);
}

#[test]
fn a_stream_that_breaks_the_symmetry_is_blamed_on_its_own_angle() {
    assert_mentions(wing(false, "z").check("--set flow.beta=4", 2), &["flow.beta=4", "symmetry plane", "whole body"]);
    let thin = cone(0.1, 1);
    for angle in ["flow.alpha=4", "flow.beta=4", "flow.target_cl=0.1"] {
        assert_mentions(thin.check(&format!("--set flow.mach=2 --set {angle}"), 2), &[angle]);
    }
}
