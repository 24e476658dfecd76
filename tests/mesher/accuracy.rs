//! Forces on generated grids, against published values.

use fulmar::Status;
use fulmar::case::Settings;
use fulmar::internals::solver::Coefficients;
use glam::DVec2;

use crate::random::{set_up, solve};
use crate::{common, gap, load};

const RAE_2822: &str = include_str!("../../cases/rae2822.toml");
const NACA_0012: &str = "grid = { airfoil = 'naca0012-tmr' }\n\
    flow = { model = 'sa-neg', mach = 0.15, alpha = 10.0, reynolds = 6e6, temperature = 300.0 }";

/// The limit of CFL3D, FUN3D and TAU without a point vortex, from NASA's Turbulence Modeling Resource.
const NASA_CL: f64 = 1.0910;
const NASA_CD: f64 = 0.01227;

fn forces(case: &str, overrides: &[&str]) -> Coefficients {
    measure(case, overrides).0
}

/// The forces, and the greatest y+.
fn measure(case: &str, overrides: &[&str]) -> (Coefficients, f64) {
    let outcome = solve(&set_up(case, &[overrides, &["solver.residual_drop=8"]].concat()), None).outcome;
    assert_eq!(outcome.status, Status::Converged);
    let yplus = outcome.surface.iter().map(|face| face.yplus).fold(0.0, f64::max);
    println!("{overrides:?}: {:.6?}, y+ {yplus:.2}, {} cycles", outcome.coefficients, outcome.linear_iterations);
    (outcome.coefficients, yplus)
}

#[test]
fn both_topologies_give_the_same_forces() {
    for airfoil in ["grid.airfoil=naca0012-tmr", "grid.airfoil=naca0012-blunt"] {
        let on = |topology| forces(NACA_0012, &[airfoil, topology, "grid.cells=[224, 64]"]);
        let [c, o] = ["grid.topology=c", "grid.topology=o"].map(on);
        assert!((c.cl / o.cl - 1.0).abs() < 0.005 && (c.cd - o.cd).abs() < 2e-4);
    }
}

#[test]
#[ignore = "takes a CPU minute"]
fn the_naca_0012_family_tends_to_nasas_values() {
    let level = |n: usize| forces(NACA_0012, &[&format!("grid.cells=[{}, {}]", 224 * n, 64 * n)]);
    let [_, coarse, medium, fine] = [1, 2, 4, 8].map(level);
    assert!((medium.cl / NASA_CL - 1.0).abs() < 0.0025 && (medium.cd - NASA_CD).abs() < 1e-4);
    let richardson = |force: fn(Coefficients) -> f64| {
        let ratio = (force(medium) - force(coarse)) / (force(fine) - force(medium));
        let limit = force(fine) + (force(fine) - force(medium)) / (ratio - 1.0);
        println!("order {:.2}, limit {limit:.6}", ratio.log2());
        assert!(ratio > 1.0, "the family converges monotonically");
        limit
    };
    let (cl, cd) = (richardson(|forces| forces.cl), richardson(|forces| forces.cd));
    assert!((cl / NASA_CL - 1.0).abs() < 0.0015 && (cd - NASA_CD).abs() < 0.5e-4);
}

/// The experiment's values are those of AGARD AR-138. They hang on its wall corrections, hence the wide limits.
#[test]
fn the_rae_2822_case_is_near_its_experiment() {
    let Coefficients { cl, cd, .. } = forces(RAE_2822, &[]);
    assert!((cl / 0.803 - 1.0).abs() < 0.03 && (cd / 0.0168 - 1.0).abs() < 0.06);
}

#[test]
fn the_rae_2822_fit_passes_through_the_measured_points() {
    let Some(path) = common::reference("rae2822/coordinates.dat") else { return };
    let section = load(toml::from_str::<Settings>(RAE_2822).unwrap().grid.airfoil.unwrap());
    for line in std::fs::read_to_string(path).unwrap().lines().filter(|line| !line.starts_with('#')) {
        let row: Vec<f64> = line.split_whitespace().map(|number| number.parse().unwrap()).collect();
        assert!(row[1..3].iter().all(|&y| gap(DVec2::new(row[0], y), &section) < 5e-5), "{line}");
    }
}

#[test]
#[ignore = "takes some CPU seconds"]
fn yplus_stays_under_one_at_high_lift() {
    let conditions =
        [("naca0012", 15, "6e6"), ("naca0012", 16, "1e8"), ("naca4412-blunt", 14, "3e7"), ("naca0006", 7, "3e7")];
    for (airfoil, alpha, reynolds) in conditions {
        let keys =
            [format!("grid.airfoil={airfoil}"), format!("flow.alpha={alpha}"), format!("flow.reynolds={reynolds}")];
        assert!(measure(NACA_0012, &keys.each_ref().map(String::as_str)).1 <= 1.0);
    }
}
