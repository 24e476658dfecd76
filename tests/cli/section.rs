//! A section's flap, its CST fit, and its polars for other programs.

use std::fs;

use crate::project::{Project, printed};
use crate::samples::{AIRFOIL, assert_mentions, column, numbers};

const THIN: &str = "[grid]\nairfoil = 'naca0004'\ncells = [256, 48]\nflap = { hinge = 0.75, degrees = 2 }\n\
                    [flow]\nmodel = 'euler'\nmach = 0.1\n";

/// Glauert's theory (ARC R&M 1095) gives a flap of a quarter chord 3.826 in lift and -0.943 in hinge moment, for a radian.
#[test]
fn a_flap_has_the_lift_and_the_hinge_moment_of_thin_airfoil_theory() {
    let project = Project::with(THIN, &[]);
    project.run("--threads 1", 0);
    let [cl, moment] = ["cl", "hinge_moment"].map(|key| project.number(key));
    assert!((cl / 2f64.to_radians() / 3.826 - 1.0).abs() < 0.05, "{cl}");
    assert!((moment / 2f64.to_radians() / -0.943 - 1.0).abs() < 0.08, "{moment}");

    printed(&mut project.command("polar wing.toml --flap=-2,2 --threads 1 --overwrite"), 0);
    let table = project.result("polar.csv");
    assert_eq!(numbers(&table, "flap"), [-2.0, 2.0]);
    for (name, alone) in [("cl", cl), ("hinge_moment", moment)] {
        let found = numbers(&table, name);
        assert!((found[0] + alone).abs() < 1e-6 && (found[1] - alone).abs() < 1e-7, "{name}: {found:?}");
    }
    assert_mentions(project.check("--set grid.flap.hinge_y=0.2", 2), &["within the section"]);
}

#[test]
fn a_cst_fit_is_a_case_s_table_and_has_the_section_s_forces() {
    let project = Project::new();
    project.run("--threads 1 --set grid.airfoil=naca0015", 0);
    let fit = printed(&mut project.command("cst naca0015 --count 8"), 0);
    let fitted = Project::with(&(AIRFOIL.replace("airfoil = \"naca0012\"\n", "") + &fit), &[]);
    fitted.run("--threads 1", 0);
    assert!(["cl", "cd"].iter().all(|key| (fitted.number(key) / project.number(key) - 1.0).abs() < 0.005));
    assert_mentions(printed(&mut project.command("cst nowhere.dat"), 2), &["nowhere.dat"]);
}

#[test]
fn a_polar_sweeps_the_reynolds_number_and_is_written_for_other_programs() {
    let project = Project::new();
    let options = "--alpha=-2,0,2,12:20:2 --reynolds 1e6,4e6 --threads 1 --export xfoil,aerodyn";
    let ended = project.command(&format!("polar wing.toml {options}")).output().unwrap();
    assert_mentions(String::from_utf8_lossy(&ended.stdout), &["CLmax is", "the lift slope is", "the best L/D is"]);
    let table = project.result("polar.csv");
    let [reynolds, cl, cd] = ["reynolds", "cl", "cd"].map(|name| numbers(&table, name));
    assert_eq!(reynolds, [[1e6; 8], [4e6; 8]].concat());

    let stated = project.result("characteristics.csv");
    let (quantities, values) = (column(&stated, "quantity"), numbers(&stated, "value"));
    let value = |name: &str| values[quantities.iter().position(|own| own == name).unwrap()];
    assert!((value("cl_max") - cl[..8].iter().copied().fold(0.0, f64::max)).abs() < 1e-9);
    assert!((value("lift_slope") - cl[2] / 2.0).abs() < 1e-6 && value("zero_lift_alpha").abs() < 1e-5);

    let rows = |name: &str, width: usize| -> Vec<Vec<f64>> {
        let text = fs::read_to_string(project.result(name)).unwrap();
        let row = |line: &str| line.split_whitespace().map(|word| word.parse().ok()).collect::<Option<Vec<f64>>>();
        text.lines().filter_map(row).filter(|row| row.len() == width).collect()
    };
    let xfoil = rows("xfoil_mach-0.15_re-4e6.pol", 7);
    assert!(xfoil[2][0] == 2.0 && (xfoil[2][1] - cl[10]).abs() < 1e-4 && (xfoil[2][2] - cd[10]).abs() < 1e-5);
    let aerodyn = rows("aerodyn_mach-0.15_re-1e6.dat", 4);
    let (first, last) = (&aerodyn[0], &aerodyn[aerodyn.len() - 1]);
    assert!([first[0], last[0]] == [-180.0, 180.0] && first[1..] == last[1..]);
    assert!(aerodyn.is_sorted_by(|a, b| a[0] < b[0]));

    project.run("--threads 1 --overwrite --set flow.alpha=2 --set flow.reynolds=4e6", 0);
    assert!((project.number("cd") - cd[10]).abs() < 1e-7);
}
