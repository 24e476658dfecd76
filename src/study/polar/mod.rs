//! A polar: one case at many angles and lifts, in many free streams, and with its flap at many angles.

mod characteristics;
mod export;
mod extrapolation;
mod log;
mod plan;
mod point;
mod report;
mod stream;
mod workers;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use crate::api::{Context, RunError, prepare};
use crate::case::Case;
use crate::inspect;
use crate::output::{Execution, Seconds};
use crate::run::Options;
use crate::runtime::schedule::{self, Work};
use crate::solver::Status;
pub use characteristics::{Characteristic, Quantity};
pub use export::Export;
use log::PolarLog;
use plan::Plan;
pub use point::{Goal, Point};
pub use stream::Variation;
use workers::Shared;

pub const MOST_POINTS: usize = 10_000;

/// At each flap angle, Reynolds number, sideslip and Mach number, every angle and then every lift. What is empty is the case's own.
#[derive(Clone, Debug, Default)]
pub struct Sweep {
    /// Mach numbers.
    pub mach: Vec<f64>,
    /// In degrees.
    pub alpha: Vec<f64>,
    /// Target lift coefficients.
    pub cl: Vec<f64>,
    /// Reynolds numbers. A generated grid is made anew for each.
    pub reynolds: Vec<f64>,
    /// Angles of sideslip, in degrees.
    pub beta: Vec<f64>,
    /// Deflections of `grid.flap`, in degrees.
    pub flap: Vec<f64>,
    /// Other programs' formats, in which an airfoil's polar is written too.
    pub exports: Vec<Export>,
    /// How many points are solved at once on a machine. By default, as suits the case.
    pub workers: Option<NonZeroUsize>,
    /// About the values themselves, for every point's list.
    pub warnings: Vec<String>,
}

/// The result of [`polar`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Polar {
    /// Those that only earlier sweeps in the folder had, and then this sweep's in its order.
    pub points: Vec<Point>,
    /// What those show, such as the greatest lift.
    pub characteristics: Vec<Characteristic>,
    /// How many of this sweep's an interruption has left unsolved.
    pub unsolved: usize,
    /// Where it ran, and for how long.
    pub execution: Execution,
    /// How many points were solved at once.
    pub workers: usize,
    /// The path of `report.html`.
    pub report: PathBuf,
}

/// Solves the points that the folder does not have yet, and writes the results. `watch` sees each as it ends.
pub fn polar(
    case: &Case,
    sweep: &Sweep,
    options: &Options,
    mut watch: impl FnMut(&Point) + Send,
) -> Result<Polar, RunError> {
    super::require_steady(case, "a polar")?;
    let (started, machine, wanted) = (Instant::now(), options.machine(), plan::points(case, sweep)?);
    let context = Context::new(machine)?;
    context.run(|| {
        sweep.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let (setup, devices) = prepare(&case.clone().without_target(), machine, wanted.len())?;
        let plan = Plan::new(case, &setup, &wanted)?;
        let exports = export::plan(options.out, case, &setup, &sweep.exports, &wanted)?;
        let log = PolarLog::open(options, case, &setup, (&wanted, exports), &mut watch)?;
        let pending: Vec<_> =
            plan.in_solving_order().filter(|task| !log.has_converged((task.stream, task.goal))).collect();
        // The user may want to stop, so what can be said of each stream is said first.
        for tasks in pending.chunk_by(|a, b| a.stream == b.stream) {
            inspect::warnings(&tasks[0].own_setup()).iter().for_each(|warning| context.warnings.show(warning));
        }
        let (execution, work) = (Execution::on(&devices), Work::new(setup.size(), &setup.settings));
        let workers = schedule::workers(&devices, &work, pending.len(), sweep.workers);
        let (log, began) = (Mutex::new(log), started.elapsed().as_secs_f64());
        let shared = Shared { case, log: &log, interrupt: options.interrupt };
        let worked = workers::work(shared, &context, devices, workers, &pending);
        let (points, unsolved) = log.into_inner().expect("no worker has panicked").close()?;
        worked?;
        let total = started.elapsed().as_secs_f64();
        let execution = Execution { seconds: Seconds { setup: began, solve: total - began, total }, ..execution };
        let characteristics = characteristics::of(&points);
        characteristics::write(options.out, &characteristics, case.settings())?;
        export::write(options.out, &sweep.exports, &points, &setup)?;
        let mut polar = Polar { points, characteristics, unsolved, execution, workers, report: PathBuf::new() };
        polar.report = report::write(options.out, &polar, case.settings(), &setup.measured)?;
        Ok(polar)
    })
}

impl Polar {
    /// Those of all points, each once.
    pub fn warnings(&self) -> Vec<String> {
        super::warnings::merged(self.points.iter().map(|point| (point.label(), &point.warnings)))
    }

    /// How it ended.
    pub fn headline(&self) -> String {
        let converged = self.points.iter().filter(|point| point.status == Status::Converged).count();
        let (count, Execution { seconds, device_name, .. }) = (self.points.len() + self.unsolved, &self.execution);
        let ending = if self.unsolved > 0 {
            format!(" It was interrupted with {} to go.", self.unsolved)
        } else {
            String::new()
        };
        format!("{converged} of {count} points converged, after {:.2} s on {device_name}.{ending}", seconds.total)
    }
}
