//! Other codes' test cases, with the boundaries that their input decks have.

use fulmar::case::{Case, Setup};
use fulmar::internals::inspect;
use fulmar::internals::runtime::{Devices, DistributedSolver, Stepper};
use fulmar::internals::solver::Outcome;
use fulmar::{Comm, DeviceChoice, Status};

use crate::{assert_within, common};

fn load(name: &str, overrides: &[&str]) -> Option<Setup> {
    Some(Case::read(&common::reference("suite")?.join(name).join("case.toml"), overrides).unwrap().load().unwrap())
}

/// Converges within so many linear iterations, with all that enters leaving.
fn solve(setup: &Setup, most: usize) -> Outcome {
    let device = Devices::open(DeviceChoice::Cpu, Default::default(), Comm::alone()).unwrap();
    let mut solver = DistributedSolver::new(&setup.grid, &setup.problem, device).unwrap();
    while solver.status().is_none() {
        solver.step().unwrap();
    }
    assert_eq!(solver.status(), Some(Status::Converged));
    let outcome = solver.outcome(Some(Status::Converged), false).unwrap();
    assert!(outcome.linear_iterations <= most, "{} linear iterations", outcome.linear_iterations);
    assert!(outcome.mass_flows.iter().map(|(_, flow)| flow).sum::<f64>().abs() < 1e-10, "{:?}", outcome.mass_flows);
    outcome
}

fn inflow_warnings(setup: &Setup) -> Vec<String> {
    inspect::warnings(setup).into_iter().filter(|warning| warning.contains("the inflow")).collect()
}

#[test]
fn plates_with_an_extrapolated_exit_match_cfl3d() {
    for (name, drag) in [("plate", 0.003_110_5), ("skewed_plate", 0.003_188_7)] {
        let Some(setup) = load(name, &[]) else { return };
        assert_within(0.3, solve(&setup, 50).coefficients.cd, drag);
        assert_eq!(inflow_warnings(&setup), [""; 0]);
    }
}

#[test]
fn the_axisymmetric_bump_on_a_periodic_wedge_matches_cfl3d() {
    let Some(setup) = load("axisymmetric_bump", &[]) else { return };
    // The bound is wide, since SST's count hangs on the last bits.
    assert_within(0.3, solve(&setup, 1000).coefficients.cd, 0.000_224_62);
}

#[test]
fn what_enters_a_nozzle_leaves_through_its_supersonic_exit() {
    let Some(setup) = load("nozzle", &[]) else { return };
    assert!(solve(&setup, 65).mass_flows.iter().all(|(_, flow)| flow.abs() > 0.9));
    assert_eq!(inflow_warnings(&setup), [""; 0]);
}

#[test]
fn an_inclined_duct_is_told_the_direction_that_gives_its_mass_flow() {
    let Some(setup) = load("curved_duct", &[]) else { return };
    let warnings = inflow_warnings(&setup).concat();
    assert!(warnings.contains("at 30 degrees") && warnings.contains("[0.866, 0.5, 0.0]"), "{warnings}");
    let Some(setup) = load("curved_duct", &["boundary.1.direction=[0.866, 0.5, 0.0]"]) else { return };
    assert_within(0.5, solve(&setup, 60).mass_flows[0].1.abs(), 0.129);
    assert_eq!(inflow_warnings(&setup), [""; 0]);
}
