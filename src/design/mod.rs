//! Shape optimisation: from a case with `[design]` to the results of its best shape.

mod body;
mod driver;
mod evaluation;
mod export;
mod free_form;
mod geometry;
mod quadratic;
mod record;
mod report;
mod shape;
mod spline;
mod sqp;
mod task;
mod wing;

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Instant;

use crate::api::{Context, RunError};
use crate::case::Case;
use crate::output::{Earlier, Folder, FolderError, ReportData, Summary};
use crate::ownership;
use crate::run::{self, Options};
use driver::Design;
pub use driver::DesignStatus;
use evaluation::Evaluator;
pub use record::DesignStep;

/// The end of an optimisation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optimized {
    /// How it ended.
    pub status: DesignStatus,
    /// The start, and each design since.
    pub steps: Vec<DesignStep>,
    /// The step of the feasible design with the best objective; or else of that which is nearest to feasible.
    pub best: usize,
    /// A case that names that design, and the summary of its run. An interrupted optimisation has neither.
    pub result: Option<(PathBuf, Summary)>,
}

/// Optimises a case's shape, solves the best one afresh, and writes that run's results. `watch` sees each step.
pub fn optimize(case: &Case, options: &Options, mut watch: impl FnMut(&DesignStep)) -> Result<Optimized, RunError> {
    let (started, context) = (Instant::now(), Context::new(options.machine())?);
    let design = context.run(|| Design::new(case))?;
    let mut folder = claim(case, options)?;
    let mut resumed = (options.earlier == Earlier::Resume).then(|| design.resumed(&folder)).transpose()?.flatten();
    let before = resumed.as_ref().and_then(|record| record.steps.last()).map_or(0.0, |step| step.seconds);
    let max_seconds = case.settings().solver.max_seconds.unwrap_or(f64::INFINITY);
    let should_stop = || options.interrupt.load(Ordering::Relaxed) || started.elapsed().as_secs_f64() > max_seconds;
    let mut show = |step: &mut DesignStep| {
        step.seconds = before + started.elapsed().as_secs_f64();
        watch(step);
    };
    loop {
        let evaluator = Evaluator::new(case, options.machine(), (&design.shape, &design.task), &should_stop)?;
        let (mut record, status) = design.iterate(evaluator, resumed, &folder, &mut show)?;
        let mut optimized = Optimized { status, steps: record.steps.clone(), best: record.sqp.best(), result: None };
        if status == DesignStatus::Interrupted {
            return Ok(optimized);
        }
        let path = context.run(|| export::write(&design, &record, folder.path()))?;
        drop(folder);
        let extend = |summary: &mut Summary, report: &mut ReportData| {
            summary.warnings.extend(report::warnings(&design.task, &record, summary));
            report.design = report::section(&design, &record, &optimized.verdict(), &report.profiles);
        };
        let afresh = Options { earlier: Earlier::Overwrite, ..*options };
        let summary = run::run_extended(&Case::read(&path, &[])?, &afresh, &extend)?;
        if status != DesignStatus::Converged || !design.correct(&mut record, &summary) {
            optimized.result = Some((path, summary));
            return Ok(optimized);
        }
        (folder, resumed) = (Folder::claim(options.out, Earlier::Resume)?, Some(record));
    }
}

impl Optimized {
    /// How it ended, in a sentence or two.
    pub fn verdict(&self) -> String {
        let (steps, [first, best]) = (self.steps.len() - 1, [&self.steps[0], &self.steps[self.best]]);
        let ending = match self.status {
            DesignStatus::Converged => format!("The design converged in {steps} steps"),
            DesignStatus::StepLimit if steps == 0 => {
                return format!("The start has the objective {:.7}.", first.objective);
            }
            DesignStatus::StepLimit => format!("The design was still improving after {steps} steps (design.max_steps)"),
            DesignStatus::Infeasible => format!("No design met the constraints in {steps} steps"),
            DesignStatus::Interrupted => format!("The design was stopped after {steps} steps; --resume goes on"),
        };
        format!(
            "{ending}. At step {}, the objective is {:.7}; it was {:.7}.",
            best.step, best.objective, first.objective
        )
    }
}

fn claim(case: &Case, options: &Options) -> Result<Folder, RunError> {
    let files = record::FILES.map(|name| options.out.join(name));
    ownership::check_all(&files, &[], &case.inputs()).map_err(FolderError::from)?;
    export::check(case, options.out)?;
    Folder::check(options.out, case, Earlier::Overwrite)?;
    // A run's results are no optimisation to go on with.
    let has_record = ownership::is_own(&files[0]);
    let claimed = match (options.earlier, has_record) {
        (Earlier::Refuse, true) => Err(FolderError::HoldsResults(options.out.into())),
        (Earlier::Resume, false) => Folder::claim(options.out, Earlier::Refuse).map_err(|error| match error {
            FolderError::HoldsResults(path) => FolderError::Foreign(path, "they are not of an optimisation".into()),
            other => other,
        }),
        (earlier, _) => Folder::claim(options.out, earlier),
    };
    Ok(claimed?)
}
