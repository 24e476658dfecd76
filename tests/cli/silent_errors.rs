//! Cases that would converge to wrong forces, and sound ones that look like them.

use std::f64::consts::PI;

use fulmar::grid::Block;
use fulmar::grid::Point;
use serde_json::json;

use crate::project::{Project, from_recipe};
use crate::samples::{assert_mentions, plot3d};

/// A duct along x, whose jmin side is a symmetry boundary. `section` places a node from its j and k, and x.
fn duct(section: impl Fn(f64, f64, f64) -> Point) -> Project {
    let block = Block::from_fn([9, 3, 9], |[i, j, k]| section(i as f64 / 8.0, j as f64 / 2.0, k as f64 / 8.0));
    let others = ["imin", "imax", "jmax", "kmin", "kmax"].map(|face| format!("{{ block = 1, face = '{face}' }}"));
    let case = format!(
        "grid = {{ file = 'a.xyz', up = 'z' }}\nflow = {{ model = 'euler', mach = 0.5 }}\n\
         reference = {{ area = 1, length = 1 }}\n\
         [[boundary]]\ntype = 'symmetry'\non = [{{ block = 1, face = 'jmin' }}]\n\
         [[boundary]]\ntype = 'farfield'\non = [{}]",
        others.join(", ")
    );
    Project::with(&case, &[("a.xyz", &plot3d(&[block]))])
}

#[test]
fn a_symmetry_face_that_is_not_flat_is_refused() {
    let bulging = duct(|x, y, z| [x, y + 1e-3 * (PI * x).sin() * (PI * z).sin(), z]);
    for message in [bulging.check("", 2), bulging.run("", 2)] {
        assert_mentions(message, &["`symmetry` on block 1 (jmin) is not flat", "(0.5, 0.001, 0.5) is 1.00e-3 off"]);
    }
    let bent = duct(|x, y, z| [x, y + 0.2 * (z - 0.5).abs(), z]);
    assert_mentions(bent.check("", 2), &["not flat"]);
}

#[test]
fn rounded_planes_and_planes_that_meet_in_a_corner_are_flat() {
    let six_digits = |value: f64| format!("{value:.5e}").parse().unwrap();
    duct(|x, y, z| [500.0 * x, 731.7 + 500.0 * (y + z / 3.0), 500.0 * (z - y / 3.0)].map(six_digits)).check("", 0);

    // The planes y = 0 and z = 0, on one side of the block.
    let corner = duct(|x, out, round| {
        let (y, z) = ((1.0 - 2.0 * round).max(0.0), (2.0 * round - 1.0).max(0.0));
        [x, y + out, z + out]
    });
    corner.check("", 0);
    assert_mentions(corner.check("--set flow.alpha=2", 2), &["passes through the symmetry plane"]);
}

#[test]
fn a_reference_area_far_from_the_projected_one_is_doubted() {
    let airfoil = "[airfoil]\nsection = 'naca2412'\ncells = [96, 96]\n";
    for recipe in [
        airfoil,
        &format!("{airfoil}[span]\nwidth = 3\ncells = 2"),
        &format!("{airfoil}[span]\nwidth = 3\ncells = 1"),
        "[plate]\ncells = [34, 96]",
        "[bump]\ncells = [44, 4, 80]",
        "[cylinder]\ncells = [32, 64]",
    ] {
        let project = from_recipe(recipe);
        let report = project.report("");
        assert_eq!(report["warnings"], json!([]), "{recipe}");
        for factor in [0.12, 0.5, 2.0, 1e6] {
            let area = factor * report["areas"]["reference"].as_f64().unwrap();
            assert_mentions(project.check(&format!("--set reference.area={area:e}"), 0), &["projected area"]);
        }
    }
}

#[test]
fn a_coarse_wall_is_doubted_with_a_turbulence_model_only() {
    let project = from_recipe("[plate]\ncells = [34, 24]\nwall_spacing = 1e-4");
    let ran = project.run("--threads 1 --set solver.max_iterations=1 --set reference.area=4", 3);
    for text in [ran, project.check("--set reference.area=4", 0)] {
        assert_mentions(text, &["y+ on `", "is estimated at 9.", "2 times the walls' projected area"]);
    }
    assert_eq!(project.report("--set flow.model=laminar")["warnings"], json!([]));
}

#[test]
fn what_is_logged_while_loading_is_in_the_report() {
    let report = duct(|x, y, z| [x, y, z]).report("");
    assert_eq!(report["warnings"], json!(["no wall counts towards the forces, so they will be zero"]));
}
