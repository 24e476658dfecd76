//! One suite for both back ends, on grids that the tests make. `tests/solver` has the published cases.

mod back_ends;
mod exact;
mod failures;
mod grids;
mod invariance;
mod manufactured;
mod residual;

use fulmar_kernels::Device;
use ndarray::{Array3, Array4, Zip};

use super::{Outcome, Solution, Solver, Status};
use crate::case::{Flow, Gas, Limits, Model, Problem, Reference};
use crate::grid::{Block, Grid, Point};

const MODELS: [Model; 3] = [Model::Euler, Model::Laminar, Model::SaNeg];

fn gpu() -> Option<Device> {
    Device::gpu(0).inspect_err(|absence| eprintln!("skipped on the GPU: {absence}")).ok()
}

/// The CPU, and the GPU if there is one.
fn devices() -> impl Iterator<Item = Device> {
    [Device::cpu()].into_iter().chain(gpu())
}

fn problem(model: Model, mach: f64, alpha: f64, reynolds: f64) -> Problem {
    let unit_reynolds = if model == Model::Euler { f64::INFINITY } else { reynolds };
    Problem {
        flow: Flow { model, mach, alpha, unit_reynolds, temperature: 300.0, nu_tilde_ratio: 3.0 },
        gas: Gas::default(),
        reference: Reference { area: 1.0, length: 1.0, moment_center: [0.25, 0.0, 0.0] },
        limits: Limits::default(),
    }
}

fn start<'a>(grid: &'a Grid, problem: &Problem, device: &Device) -> Solver<'a> {
    Solver::new(grid, problem, device.clone().into()).unwrap()
}

/// Arrays on a grid's blocks, of the values at each cell's centre.
fn at_centres(grid: &Grid, values: impl Fn(Point) -> Vec<f64> + Sync) -> Vec<Array4<f64>> {
    let block = |block: &Block| {
        let [ni, nj, nk] = block.cells();
        let cells = Zip::indexed(&Array3::<()>::default((nk, nj, ni)))
            .par_map_collect(|(k, j, i), _| values(block.centre([i, j, k])));
        Array4::from_shape_fn((cells[[0; 3]].len(), nk, nj, ni), |(v, k, j, i)| cells[[k, j, i]][v])
    };
    grid.blocks.iter().map(block).collect()
}

fn run_to_end(mut solver: Solver) -> Solution {
    loop {
        solver.step().unwrap();
        if let Some(status) = solver.status() {
            return solver.finish(status).unwrap();
        }
    }
}

#[track_caller]
fn converge(solver: Solver) -> Solution {
    let outcome = run_to_end(solver);
    assert_eq!(outcome.status, Status::Converged, "after {} orders", outcome.residual_drop);
    outcome
}

#[track_caller]
fn assert_same_forces(a: &Outcome, b: &Outcome, tolerance: f64) {
    let [a, b] = [a, b].map(|outcome| outcome.coefficients);
    let differences = [a.cl - b.cl, a.cd - b.cd, a.cd_viscous - b.cd_viscous, a.cm - b.cm];
    assert!(differences.iter().all(|difference| difference.abs() <= tolerance), "{a:?} against {b:?}");
}
