//! What a study works with: the device, the cases, the published data, and its findings so far.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::data::Table;
use super::{Check, Limit, Options, Result, StudyResult, ValidationError};
use crate::case::{Case, Setup};
use crate::output::{BoundaryLayer, Panel};
use crate::runtime::RuntimeError;
use crate::runtime::schedule::{self, Work};
use crate::runtime::{DeviceChoice, Devices, DistributedSolver, Field, GpuLimits, break_if_set, step_to_end};
use crate::solver::{Iteration, Outcome, Status};

pub struct Bench<'a> {
    device: Devices,
    request: (DeviceChoice, GpuLimits),
    cases: &'a Path,
    data: Option<&'a Path>,
    interrupt: &'a AtomicBool,
    pub findings: StudyResult,
}

/// A case that has been solved.
pub struct Run {
    pub setup: Setup,
    pub steps: Vec<Iteration>,
    pub outcome: Outcome,
}

impl Run {
    pub fn has_succeeded(&self) -> bool {
        matches!(self.outcome.status, Status::Converged | Status::Finished)
    }

    /// A quantity of a run in time, against that time.
    pub fn history(&self, quantity: impl Fn(&Iteration) -> f64) -> Vec<[f64; 2]> {
        self.steps.iter().filter_map(|step| Some([step.time_step.as_ref()?.time, quantity(step)])).collect()
    }
}

/// The keys that a study sets in a case, as `table.key=value`.
macro_rules! keys {
    ($($key:literal),*) => { &[$(format!($key)),*] };
}
pub(super) use keys;

impl<'a> Bench<'a> {
    pub fn new(device: Devices, cases: &'a Path, options: &Options<'a>) -> Self {
        Self {
            device,
            request: (options.device, options.gpu),
            cases,
            data: options.data,
            interrupt: options.interrupt,
            findings: StudyResult::default(),
        }
    }

    pub fn check(&mut self, quantity: impl Into<String>, value: f64, limit: Limit) {
        self.findings.checks.push(Check { quantity: quantity.into(), value, limit });
    }

    pub fn plot(&mut self, panel: Panel) {
        self.findings.panels.push(panel);
    }

    /// `case` is a file's path from `validation/`. A run that does not converge or finish is a miss.
    pub fn solve(&mut self, case: &str, keys: &[String]) -> Result<Run> {
        self.attempt(case, keys).inspect(|run| self.require_success(case, keys, run))
    }

    /// The same, from a given flow if there is one, and with the flow at the end.
    pub fn solve_whole(&mut self, case: &str, keys: &[String], start: Option<&Field>) -> Result<(Run, Field)> {
        let end = |_: &Setup, solver: DistributedSolver, status| {
            solver.finish(status).map(|solution| (solution.outcome, solution.field))
        };
        self.march(case, keys, start, end).inspect(|(run, _)| self.require_success(case, keys, run))
    }

    /// The same, with its boundary layers.
    pub fn solve_with_layers(&mut self, case: &str, keys: &[String]) -> Result<(Run, Vec<BoundaryLayer>)> {
        let end = |setup: &Setup, mut solver: DistributedSolver, status| {
            let outcome = solver.outcome(Some(status), true)?;
            let layers = BoundaryLayer::all(setup, &outcome, &mut |slab| solver.fetch(slab));
            solver.release().map(|()| (outcome, layers))
        };
        self.march(case, keys, None, end).inspect(|(run, _)| self.require_success(case, keys, run))
    }

    /// Leaves it to the study to judge how the run ended.
    pub fn attempt(&self, case: &str, keys: &[String]) -> Result<Run> {
        Ok(self.march(case, keys, None, |_, mut solver, status| Ok((solver.outcome(Some(status), false)?, ())))?.0)
    }

    /// Where the published file is, if there is a folder of data that has it, gzipped or not.
    pub fn file(&mut self, name: &str) -> Option<PathBuf> {
        let plain = std::path::absolute(self.data?.join(name)).ok()?;
        let found = [plain.clone(), plain.with_added_extension("gz")].into_iter().find(|path| path.is_file());
        if found.is_none() && !self.findings.absent.contains(&plain) {
            self.findings.absent.push(plain);
        }
        found
    }

    pub fn table(&mut self, name: &str) -> Result<Option<Table>> {
        self.file(name).map(Table::read).transpose()
    }

    fn march<T>(
        &self,
        case: &str,
        keys: &[String],
        start: Option<&Field>,
        end: impl FnOnce(&Setup, DistributedSolver, Status) -> std::result::Result<(Outcome, T), RuntimeError>,
    ) -> Result<(Run, T)> {
        let (started, path) = (Instant::now(), self.cases.join("validation").join(case));
        let setup = Case::read(&path, &keys.iter().map(String::as_str).collect::<Vec<_>>())?.load()?;
        let ((choice, limits), work) = (self.request, Work::new(setup.size(), &setup.settings));
        let device = schedule::arrange(self.device.again(), choice, limits, &work)?;
        device.admit(setup.size())?;
        let (mut solver, mut steps) = (DistributedSolver::new(&setup.grid, &setup.problem, device)?, Vec::new());
        start.map(|field| solver.start_from(field)).transpose()?;
        let status = step_to_end(&mut solver, setup.problem.limits.max_seconds, started, &mut |step: &Iteration| {
            steps.push(step.clone());
            break_if_set(self.interrupt)
        })?;
        if status == Status::Interrupted {
            return Err(ValidationError::Interrupted);
        }
        let (outcome, more) = end(&setup, solver, status)?;
        let Outcome { iterations, linear_iterations, coefficients, .. } = outcome;
        tracing::debug!(
            "{case} {keys:?}: {status:?}, {iterations} steps, {linear_iterations} cycles, {coefficients:.7?}"
        );
        Ok((Run { setup, steps, outcome }, more))
    }

    fn require_success(&mut self, case: &str, keys: &[String], run: &Run) {
        if !run.has_succeeded() {
            let quantity = format!("{case} {} ended as {:?}", keys.join(" "), run.outcome.status);
            self.check(quantity, f64::NAN, Limit::AtLeast(run.setup.settings.solver.residual_drop));
        }
    }
}

/// The key that names a file, whatever its path has in it.
pub fn path_key(key: &str, path: &Path) -> String {
    format!("{key}={}", toml::Value::from(path.to_string_lossy().as_ref()))
}
