//! Shape optimisation: from a case with `[design]` to the results of its best shape.

mod body;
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

use crate::api::{Context, RunError, derivatives};
use crate::case::{Case, Conditions};
use crate::deformation::Deformation;
use crate::output::{Earlier, Folder, FolderError, ReportData, Summary, removing};
use crate::ownership;
use crate::run::{self, Options};
use crate::solver::Status;
use evaluation::Evaluator;
pub use record::DesignStep;
use record::{Identity, Record};
use shape::Shape;
use sqp::{Problem, Space, Sqp};
use task::Task;

/// The best design's own run should give its drag to within this share.
const AGREEMENT: f64 = 0.02;
/// The most times that it goes on because that run breaks a constraint.
const CORRECTIONS: usize = 3;

/// How an optimisation has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DesignStatus {
    /// At a feasible design that further steps do not improve.
    Converged,
    /// At `design.max_steps`, with a feasible design.
    StepLimit,
    /// With no design that meets the constraints.
    Infeasible,
    /// By an interruption, or at `solver.max_seconds`. It can be resumed.
    Interrupted,
}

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
    let (started, mut options) = (Instant::now(), *options);
    loop {
        if let Some(optimized) = attempt(case, &options, started, &mut watch)? {
            return Ok(optimized);
        }
        options.earlier = Earlier::Resume;
    }
}

/// An airfoil's own run is on a new grid, where its coefficients differ a little. If that breaks a constraint, this moves the
/// bounds by the differences and gives nothing: it is then to be resumed.
fn attempt(
    case: &Case,
    options: &Options,
    first_started: Instant,
    mut watch: &mut dyn FnMut(&DesignStep),
) -> Result<Option<Optimized>, RunError> {
    let (started, table) = (Instant::now(), case.settings().design.clone().unwrap_or_default());
    let context = Context::new(options.machine())?;
    let (setup, shape, task, space) = context.run(|| -> Result<_, RunError> {
        let setup = case.load()?;
        if let Some(obstacle) = Deformation::obstacle(&setup.grid) {
            return Err(case.refusal("grid", &format!("this grid cannot be deformed: {obstacle}")).into());
        }
        let shape = Shape::new(case, &table, &setup.grid)?;
        let task = Task::new(case, &table, &shape)?;
        (0..task.points.len())
            .try_for_each(|point| derivatives::check(case, &setup.grid, &task.coefficients(point)))?;
        let margins = task.sides().map(|(_, side)| side.margin).collect();
        let space = Space { norm: shape.norm(), limits: shape.limits.clone(), margins };
        Ok((setup, shape, task, space))
    })?;
    let (folder, identity) = (claim(case, options)?, Identity::new(&setup, &shape));
    let resumed = if options.earlier == Earlier::Resume { Record::read(folder.path(), &identity)? } else { None };
    let max_seconds = case.settings().solver.max_seconds.unwrap_or(f64::INFINITY);
    let should_stop =
        || options.interrupt.load(Ordering::Relaxed) || first_started.elapsed().as_secs_f64() > max_seconds;
    let mut evaluator = Evaluator::new(case, options.machine(), (&shape, &task), &should_stop)?;
    let variables = shape.limits.iter().filter(|&&limit| limit > 0.0).count();
    tracing::info!("{variables} design variables, and {} constraints", space.margins.len());

    let before = resumed.as_ref().and_then(|record| record.steps.last()).map_or(0.0, |step| step.seconds);
    let mut add_step = |record: &mut Record, evaluator: &Evaluator| {
        record.steps.push(last_step(record, evaluator, &task, before + started.elapsed().as_secs_f64()));
        record.steps.last().map(&mut watch);
    };
    let mut record = match resumed {
        Some(record) => record,
        None => {
            record::FILES.iter().try_for_each(|name| removing(&folder.path().join(name)))?;
            folder.clear(false)?;
            let mut record = start(&mut evaluator, &space, identity)?;
            add_step(&mut record, &evaluator);
            record
        }
    };
    record.write(folder.path(), &task)?;
    while !record.sqp.has_ended && record.steps.len() <= table.max_steps {
        match record.sqp.step(&space, &mut evaluator) {
            Ok(true) => add_step(&mut record, &evaluator),
            Ok(false) => {}
            Err(RunError::NotConverged(Status::Interrupted)) => {
                let (status, best) = (DesignStatus::Interrupted, record.sqp.best());
                return Ok(Some(Optimized { status, steps: record.steps, best, result: None }));
            }
            Err(error) => return Err(error),
        }
        record.write(folder.path(), &task)?;
    }
    drop(evaluator);

    let best = record.sqp.best();
    let status = match (record.steps[best].violation > 0.0, record.sqp.has_ended) {
        (true, _) => DesignStatus::Infeasible,
        (false, true) => DesignStatus::Converged,
        (false, false) => DesignStatus::StepLimit,
    };
    let mut optimized = Optimized { status, steps: record.steps.clone(), best, result: None };
    let conditions = Conditions { alpha: record.steps[best].points[0][0], ..task.points[0].0 };
    let design = (&shape, &record.sqp.iterates[best].variables[..]);
    let path = context.run(|| export::write((case, &setup), design, conditions, folder.path()))?;
    drop(folder);
    let extend = |summary: &mut Summary, report: &mut ReportData| {
        summary.warnings.extend(disagreements(&task, &record.steps[best], summary));
        report.design = report::section((&shape, &task), &record, &optimized.verdict(), &report.profiles);
    };
    let options = Options { earlier: Earlier::Overwrite, ..*options };
    let summary = run::run_extended(&Case::read(&path, &[])?, &options, &extend)?;
    let found = Vec::from_iter(task.constraints.iter().map(|constraint| constraint.in_run(&summary)));
    let is_broken =
        task.constraints.iter().zip(&found).any(|(own, value)| value.is_some_and(|value| own.slack(value) < 0.0));
    if is_broken
        && (status, summary.status) == (DesignStatus::Converged, Status::Converged)
        && record.corrections < CORRECTIONS
    {
        tracing::info!("on its own grid the design breaks a constraint: going on, with the difference allowed for");
        let seen = &record.steps[best].constraints;
        record
            .sqp
            .correct(task.sides().map(|(n, side)| found[n].map_or(0.0, |own| side.factor * (seen[n] - own))).collect());
        record.corrections += 1;
        return Ok(record.write(options.out, &task).map(|()| None)?);
    }
    optimized.result = Some((path, summary));
    Ok(Some(optimized))
}

impl Optimized {
    /// How it ended, in a sentence or two.
    pub fn verdict(&self) -> String {
        let (steps, [first, best]) = (self.steps.len() - 1, [&self.steps[0], &self.steps[self.best]]);
        let ending = match self.status {
            DesignStatus::Converged => format!("The design converged in {steps} steps"),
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
    let earlier = if options.earlier == Earlier::Resume && !has_record { Earlier::Refuse } else { options.earlier };
    if earlier == Earlier::Refuse && has_record {
        return Err(FolderError::HoldsResults(options.out.into()).into());
    }
    Ok(Folder::claim(options.out, earlier)?)
}

fn start(evaluator: &mut Evaluator, space: &Space, identity: Identity) -> Result<Record, RunError> {
    let failure = |evaluator: &mut Evaluator| evaluator.failure.take().expect("a failed design has a cause");
    let values = evaluator.values(&vec![0.0; space.limits.len()])?.ok_or_else(|| failure(evaluator))?;
    let gradients = evaluator.gradients()?.ok_or_else(|| failure(evaluator))?;
    Ok(Record::new(identity, evaluator.profiles()?, Sqp::new(space, values, gradients)))
}

/// That of the last iterate, which was the last design to be evaluated.
fn last_step(record: &Record, evaluator: &Evaluator, task: &Task, seconds: f64) -> DesignStep {
    let (step, sign) = (record.steps.len(), task.points.iter().map(|(_, weight)| weight).sum::<f64>().signum());
    let nearest = task.constraints.iter().zip(evaluator.constrained()).filter_map(|(constraint, values)| {
        values.into_iter().min_by(|a, b| constraint.slack(*a).total_cmp(&constraint.slack(*b)))
    });
    let points = evaluator.summaries.iter().map(|own| [own.alpha, own.forces.cl, own.forces.cd, own.forces.cm]);
    let iterate = &record.sqp.iterates[step];
    let (objective, violation) = (sign * iterate.objective, iterate.violation);
    DesignStep { step, objective, violation, seconds, points: points.collect(), constraints: nearest.collect() }
}

/// Where a design's own run differs from what the optimiser saw.
fn disagreements(task: &Task, step: &DesignStep, summary: &Summary) -> Vec<String> {
    let (seen, found) = (step.points[0][2], summary.forces.cd);
    let drag = ((found - seen).abs() > AGREEMENT * seen.abs().max(1e-3)).then(|| {
        format!(
            "solved afresh, the design has CD {found:.6} where the optimiser saw {seen:.6}: the grid is too coarse for it, or \
             its flow has a second steady state"
        )
    });
    let broken = task.constraints.iter().filter(|_| step.violation == 0.0).filter_map(|constraint| {
        let value = constraint.in_run(summary).filter(|&value| constraint.slack(value) < 0.0)?;
        Some(format!("solved afresh, the design has {} {value:.6}, beyond its bound", constraint.name))
    });
    drag.into_iter().chain(broken).collect()
}
