//! A polar: one case at many angles, lifts and Mach numbers.

mod log;
mod plan;
mod report;
mod workers;

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::api::{Context, RunError, prepare};
use crate::case::Case;
use crate::inspect;
use crate::output::{Execution, Loads, Profile, Seconds};
use crate::run::Options;
use crate::runtime::schedule::{self, Work};
use crate::solver::{Coefficients, LiftPeak, Status};
use log::PolarLog;
use plan::Plan;
use workers::Shared;

pub const MOST_POINTS: usize = 10_000;

/// At each Mach number, every angle and then every lift. What is empty is the case's own.
#[derive(Clone, Debug, Default)]
pub struct Sweep {
    /// Mach numbers.
    pub mach: Vec<f64>,
    /// In degrees.
    pub alpha: Vec<f64>,
    /// Target lift coefficients.
    pub cl: Vec<f64>,
    /// How many points are solved at once on a machine. By default, as suits the case.
    pub workers: Option<NonZeroUsize>,
    /// About the values themselves, for every point's list.
    pub warnings: Vec<String>,
}

/// What a point is given besides its Mach number.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Goal {
    /// An angle of attack, in degrees.
    Alpha(f64),
    /// A target lift coefficient.
    Cl(f64),
}

/// A point that has ended, well or not.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Point {
    /// Of the free stream.
    pub mach: f64,
    /// The angle or the lift that it was given.
    pub goal: Goal,
    /// How it ended.
    pub status: Status,
    /// The angle of attack, in degrees.
    pub alpha: f64,
    /// Nothing if it diverged.
    pub forces: Option<Coefficients>,
    /// All six components, by boundary too.
    pub loads: Option<Loads>,
    /// Orders of magnitude below the free stream's residual.
    pub residual_drop: Option<f64>,
    /// Nonlinear steps on all grids, or steps in time.
    pub iterations: usize,
    /// Applications of the preconditioner on the user's grid.
    pub linear_iterations: usize,
    /// Whether it started from the points before it.
    pub is_warm: bool,
    /// On the clock.
    pub seconds: f64,
    /// The share of the walls' area with reversed flow.
    #[serde(default)]
    pub separated_fraction: Option<f64>,
    /// Of a lift that is beyond the stall.
    #[serde(default)]
    pub lift_peak: Option<LiftPeak>,
    /// Those that a run of its own would give.
    #[serde(default)]
    pub warnings: Vec<String>,
    profile: Option<Profile>,
}

/// The result of [`polar`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Polar {
    /// Those that only earlier sweeps in the folder had, and then this sweep's in its order.
    pub points: Vec<Point>,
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
        let log = PolarLog::open(options, case, &setup, &wanted, &mut watch)?;
        let pending: Vec<_> = plan.in_solving_order().filter(|task| !log.has_converged(task.mach, task.goal)).collect();
        // The user may want to stop, so what can be said of each Mach number is said first.
        for tasks in pending.chunk_by(|a, b| a.mach == b.mach) {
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
        let mut polar = Polar { points, unsolved, execution, workers, report: PathBuf::new() };
        polar.report = report::write(options.out, &polar, case.settings(), &setup.measured)?;
        Ok(polar)
    })
}

impl Point {
    /// Such as `Mach 0.7, CL 0.5`.
    fn label(&self) -> String {
        format!("Mach {}, {}", self.mach, self.goal)
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Alpha(alpha) => write!(formatter, "{alpha}°"),
            Self::Cl(cl) => write!(formatter, "CL {cl}"),
        }
    }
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
