//! One suite for both back ends, on grids that the tests make. `tests/solver` has the published cases.

mod back_ends;
mod boundaries;
mod exact;
mod exits;
mod failures;
mod grids;
mod in_time;
mod invariance;
mod linearisation;
mod manufactured;
mod residual;
mod snapshots;

use fulmar_kernels::Device;
use ndarray::{Array3, Array4, Zip};

use crate::case::Case;
use crate::grid::{Block, Grid, Point};
use crate::model::{
    Flow, Flux, Gas, Limits, Method, Model, Numerics, Problem, Reconstruction, Reference, Time, Turbulence,
};
use crate::runtime::Stepper;
use crate::runtime::{DistributedSolver, Solution};
use crate::solver::{Iteration, Outcome, Status};

const MODELS: [Model; 3] = [Model::Euler, Model::Laminar, Model::SaNeg];

fn gpu() -> Option<Device> {
    Device::gpu(0, Default::default()).inspect_err(|reason| eprintln!("skipped on the GPU: {reason}")).ok()
}

/// The CPU, and the GPU if there is one.
fn devices() -> impl Iterator<Item = Device> {
    [Device::cpu()].into_iter().chain(gpu())
}

fn problem(model: Model, mach: f64, alpha: f64, reynolds: f64) -> Problem {
    let unit_reynolds = if model == Model::Euler { f64::INFINITY } else { reynolds };
    Problem {
        flow: Flow { model, mach, alpha, beta: 0.0, target_cl: None, unit_reynolds, temperature: 300.0 },
        turbulence: Turbulence::default(),
        numerics: Numerics::default(),
        time: None,
        initial: None,
        gas: Gas::default(),
        reference: Reference { area: 1.0, length: 1.0, moment_center: [0.25, 0.0, 0.0] },
        limits: Limits::default(),
    }
}

/// The problem of a case that has these keys in `[flow]`, and these further tables.
fn described(flow: &str, tables: &str) -> Problem {
    let text = format!("[grid]\nairfoil = 'naca0012'\ncells = [32, 16]\n[flow]\n{flow}\n{tables}");
    Case::parse(&text, "case.toml".as_ref(), &[]).unwrap().load().unwrap().problem
}

/// Steps of this length, to this end.
fn in_time(problem: Problem, method: Method, step: f64, end: f64) -> Problem {
    let (cfl, inner_drop) = if method == Method::Dual { (None, Some(6.0)) } else { (Some(0.8), None) };
    let (method, step, probes) = (Some(method), Some(step), Vec::new());
    Problem {
        time: Some(Time { end, method, step, cfl, inner_drop, average_from: None, frame_every: None, probes }),
        ..problem
    }
}

/// Every model, flux and option, at least once.
fn variants(mach: f64, alpha: f64, reynolds: f64) -> Vec<Problem> {
    let with = |model, flux, change: fn(&mut Problem)| {
        let mut problem = problem(model, mach, alpha, reynolds);
        problem.numerics.flux = flux;
        change(&mut problem);
        problem
    };
    let dual = |problem| in_time(problem, Method::Dual, 0.01, 0.02);
    vec![
        with(Model::Euler, Flux::Roe, |_| ()),
        with(Model::Laminar, Flux::Roe, |_| ()),
        with(Model::SaNeg, Flux::Roe, |_| ()),
        with(Model::Euler, Flux::Hllc, |problem| problem.flow.mach += 1.0),
        with(Model::Laminar, Flux::AusmUp, |_| ()),
        with(Model::SaNegRcQcr2000, Flux::Jst, |problem| problem.numerics.turbulence_order = 2),
        with(Model::Sstm, Flux::Roe, |problem| problem.turbulence.trip = Some(0.3)),
        with(Model::SstVm, Flux::Roe, |problem| problem.flow.mach += 1.0),
        with(Model::Sst2003m, Flux::Roe, |problem| problem.flow.mach = 0.1),
        with(Model::SaNegAft, Flux::Roe, |problem| problem.turbulence.trip = Some(0.6)),
        dual(with(Model::SaNegDdes, Flux::Central, |_| ())),
        dual(with(Model::SaNegRc, Flux::Jst, |_| ())),
        dual(with(Model::Euler, Flux::Hllc, |problem| problem.numerics.reconstruction = Reconstruction::Weno5Z)),
    ]
}

fn start(grid: &Grid, problem: &Problem, device: &Device) -> DistributedSolver {
    DistributedSolver::new(grid, problem, device.clone().into()).unwrap()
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

fn march(mut solver: DistributedSolver) -> (Solution, Vec<Iteration>) {
    let mut steps = Vec::new();
    loop {
        steps.push(solver.step().unwrap().iteration);
        if let Some(status) = solver.status() {
            return (solver.finish(status).unwrap(), steps);
        }
    }
}

fn run_to_end(solver: DistributedSolver) -> Solution {
    march(solver).0
}

#[track_caller]
fn converge(solver: DistributedSolver) -> Solution {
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
