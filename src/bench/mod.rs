//! A fixed set of timed cases.

mod cases;

use std::ops::ControlFlow;
use std::time::Instant;

use serde::Serialize;

use crate::api::Context;
use crate::api::{Machine, RunError};
use crate::case::Setup;
use crate::runtime::schedule::Work;
use crate::runtime::{DeviceProfile, Devices, DistributedSolver};
use crate::runtime::{RuntimeError, Stepper, step_to_end};
use crate::solver::{Iteration, Status};
use cases::Kind;
pub use cases::{BENCHMARKS, Benchmark};

/// Steps and residuals are timed for this many seconds, and at least so often, after so many that are not.
const SPELL: f64 = 0.5;
const FEWEST: usize = 3;

#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    pub name: &'static str,
    pub device: String,
    pub cells: usize,
    /// For each Runge-Kutta stage or residual; in a steady case, for each linear iteration.
    pub cells_per_second: f64,
    /// Of a steady case: how it ended, and its solve from the free stream.
    pub status: Option<Status>,
    pub seconds: Option<f64>,
    pub linear_iterations: Option<usize>,
    pub setup_seconds: f64,
    /// The peak of the fields and tables on the device.
    pub bytes_per_cell: f64,
    /// The time that the work's bytes or its arithmetic need at the device's measured speeds, over the time taken.
    pub share_of_roofline: f64,
}

/// Times each of the benchmarks on one device. `report` sees each as it ends.
pub fn bench(
    benchmarks: &[&Benchmark],
    machine: Machine,
    mut report: impl FnMut(&Measurement) + Send,
) -> Result<Vec<Measurement>, RunError> {
    Context::new(machine)?.run(|| {
        let device = Devices::open(machine.device, machine.gpu, machine.ranks)?;
        let (profile, folder) =
            (DeviceProfile::measure(device.own(), None).map_err(RuntimeError::from)?, crate::validation::unpack()?);
        let measure = |benchmark: &&Benchmark| {
            let load = |is_rehearsal| {
                Ok::<_, RunError>(benchmark.case(folder.path(), device.own().is_gpu(), is_rehearsal)?.load()?)
            };
            if device.own().is_gpu() && benchmark.kind == Kind::Steady {
                // This compiles the kernels.
                time(benchmark, &load(true)?, &device, &profile, Instant::now())?;
            }
            let started = Instant::now();
            time(benchmark, &load(false)?, &device, &profile, started).inspect(&mut report)
        };
        benchmarks.iter().map(measure).collect()
    })
}

fn time(
    &Benchmark { name, kind, .. }: &Benchmark,
    setup: &Setup,
    device: &Devices,
    profile: &DeviceProfile,
    started: Instant,
) -> Result<Measurement, RunError> {
    let (Setup { grid, problem, settings, .. }, cells) = (setup, setup.grid.cell_count());
    device.admit(setup.size())?;
    fulmar_kernels::take_peak_bytes();
    let (work, setup_seconds, mut steady) =
        (Work::new(setup.size(), settings), || started.elapsed().as_secs_f64(), None);
    let (setup_seconds, seconds, least) = if kind == Kind::Residual {
        let evaluate = crate::runtime::residual_of(grid, problem, device.own())?;
        (setup_seconds(), each(evaluate)?, work.least_for_a_residual(profile))
    } else {
        let mut solver = DistributedSolver::new(grid, problem, device.again())?;
        let (ready, began) = (setup_seconds(), Instant::now());
        if kind == Kind::Steady {
            let mut iterations = 0;
            let status = step_to_end(&mut solver, problem.limits.max_seconds, started, &mut |step: &Iteration| {
                iterations = step.linear_iterations;
                ControlFlow::Continue(())
            })?;
            steady = Some((status, began.elapsed().as_secs_f64(), iterations));
        }
        let seconds = steady.map_or_else(
            || each(|| solver.step().map(drop)),
            |(_, seconds, iterations)| Ok(seconds / iterations as f64),
        )?;
        (ready, seconds / work.passes, work.least(profile) / work.passes)
    };
    Ok(Measurement {
        name,
        device: device.name(),
        cells,
        cells_per_second: cells as f64 / seconds,
        status: steady.map(|steady| steady.0),
        seconds: steady.map(|steady| steady.1),
        linear_iterations: steady.map(|steady| steady.2),
        setup_seconds,
        bytes_per_cell: fulmar_kernels::take_peak_bytes() as f64 / cells as f64,
        share_of_roofline: least / seconds,
    })
}

/// The mean seconds of some work.
fn each(mut work: impl FnMut() -> Result<(), RuntimeError>) -> Result<f64, RuntimeError> {
    (0..FEWEST).try_for_each(|_| work())?;
    let (started, mut count) = (Instant::now(), 0);
    while count < FEWEST || started.elapsed().as_secs_f64() < SPELL {
        work()?;
        count += 1;
    }
    Ok(started.elapsed().as_secs_f64() / count as f64)
}
