//! An optimisation's set-up, and its steps.

use super::evaluation::Evaluator;
use super::record::{self, DesignStep, Identity, Record};
use super::shape::Shape;
use super::sqp::{Functions, Problem, Space, Sqp};
use super::task::Task;
use crate::api::{RunError, derivatives};
use crate::case::{Case, DesignTable, Setup};
use crate::deformation::Deformation;
use crate::output::{Folder, FolderError, Summary, removing};
use crate::solver::Status;

/// The most times that it goes on because the best design's own run breaks a constraint.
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

pub struct Design<'a> {
    pub case: &'a Case,
    pub setup: Setup,
    pub shape: Shape,
    pub task: Task,
    table: DesignTable,
    space: Space,
    /// The variables of step 0.
    start: Vec<f64>,
}

impl<'a> Design<'a> {
    pub fn new(case: &'a Case) -> Result<Self, RunError> {
        let (table, setup) = (case.settings().design.clone().unwrap_or_default(), case.load()?);
        if let Some(obstacle) = Deformation::obstacle(&setup.grid) {
            return Err(case.refusal("grid", &format!("this grid cannot be deformed: {obstacle}")).into());
        }
        let shape = Shape::new(case, &table, &setup.grid)?;
        let task = Task::new(case, &table, &shape)?;
        (0..task.points.len())
            .try_for_each(|point| derivatives::check(case, &setup.grid, &task.coefficients(point)))?;
        let start = match case.design_file(|table| &table.start) {
            Some(path) => record::best_variables(&path, &shape).map_err(|why| case.refusal("design.start", &why))?,
            None => vec![0.0; shape.limits.len()],
        };
        let margins = Vec::from_iter(task.sides().map(|(_, side)| side.margin));
        let variables = shape.limits.iter().filter(|&&limit| limit > 0.0).count();
        tracing::info!("{variables} design variables, and {} constraints", margins.len());
        let space = Space { norm: shape.norm(), limits: shape.limits.clone(), margins };
        Ok(Self { case, setup, shape, task, table, space, start })
    }

    /// What a folder has of it.
    pub fn resumed(&self, folder: &Folder) -> Result<Option<Record>, FolderError> {
        Record::read(folder.path(), &Identity::new(&self.setup, &self.shape))
    }

    /// Takes steps to the end, and records each. `show` also gives a step its time.
    pub fn iterate(
        &self,
        mut evaluator: Evaluator,
        resumed: Option<Record>,
        folder: &Folder,
        show: &mut dyn FnMut(&mut DesignStep),
    ) -> Result<(Record, DesignStatus), RunError> {
        let mut record =
            resumed.filter(|own| own.sqp.can_step()).map_or_else(|| self.begin(&mut evaluator, folder), Ok)?;
        evaluator.is_trial = true;
        loop {
            if record.steps.len() < record.sqp.iterates.len() {
                record.steps.push(self.last_step(&record, &evaluator));
                record.steps.last_mut().map(&mut *show);
            }
            record.write(folder.path(), &self.task)?;
            if record.sqp.has_ended || record.steps.len() > self.table.max_steps {
                break;
            }
            match record.sqp.step(&self.space, &mut evaluator) {
                Err(RunError::NotConverged(Status::Interrupted)) => return Ok((record, DesignStatus::Interrupted)),
                other => other?,
            }
            record.failure =
                evaluator.failure.take().map(|error| (record.steps.len(), error.to_string())).or(record.failure);
        }
        let status = match (record.steps[record.sqp.best()].violation > 0.0, record.sqp.has_ended) {
            (true, _) => DesignStatus::Infeasible,
            (false, true) => DesignStatus::Converged,
            (false, false) => DesignStatus::StepLimit,
        };
        Ok((record, status))
    }

    /// An airfoil's own run is on a new grid, where its coefficients differ a little. If that breaks a constraint, this moves
    /// the bounds by the differences. It says whether it has.
    pub fn correct(&self, record: &mut Record, summary: &Summary) -> bool {
        let Task { constraints, .. } = &self.task;
        let is_broken = constraints.iter().any(|own| own.in_run(summary).is_some_and(|value| own.slack(value) < 0.0));
        if !is_broken || summary.status != Status::Converged || record.corrections == CORRECTIONS {
            return false;
        }
        tracing::info!("on its own grid the design breaks a constraint: going on, with the difference allowed for");
        let seen = &record.steps[record.sqp.best()].constraints;
        let offsets = self.task.sides().map(|(number, side)| {
            constraints[number].in_run(summary).map_or(0.0, |found| side.factor * (seen[number] - found))
        });
        record.sqp.correct(offsets.collect());
        record.corrections += 1;
        true
    }

    /// Earlier results go once the start is known to have the gradients that a step needs.
    fn begin(&self, evaluator: &mut Evaluator, folder: &Folder) -> Result<Record, RunError> {
        let failure = |evaluator: &mut Evaluator| evaluator.failure.take().expect("a failed design has a cause");
        let values = evaluator.values(&self.start)?.ok_or_else(|| failure(evaluator))?;
        let gradients = if self.table.max_steps == 0 { Some(Functions::default()) } else { evaluator.gradients()? };
        let gradients = gradients.ok_or_else(|| failure(evaluator))?;
        folder.clear(false)?;
        record::SHAPE_FILES.iter().try_for_each(|name| removing(&folder.path().join(name)))?;
        let sqp = Sqp::new(&self.space, self.start.clone(), values, gradients);
        Ok(Record::new(Identity::new(&self.setup, &self.shape), evaluator.profiles()?, sqp))
    }

    /// That of the last iterate, which was the last design to be evaluated.
    fn last_step(&self, record: &Record, evaluator: &Evaluator) -> DesignStep {
        let (step, sign) =
            (record.steps.len(), self.task.points.iter().map(|(_, weight)| weight).sum::<f64>().signum());
        let nearest = self.task.constraints.iter().zip(evaluator.constrained()).filter_map(|(constraint, values)| {
            values.into_iter().min_by(|a, b| constraint.slack(*a).total_cmp(&constraint.slack(*b)))
        });
        let points = evaluator.summaries.iter().map(|own| [own.alpha, own.forces.cl, own.forces.cd, own.forces.cm]);
        let iterate = &record.sqp.iterates[step];
        let (objective, violation) = (sign * iterate.objective, iterate.violation);
        DesignStep {
            step,
            objective,
            violation,
            seconds: 0.0,
            points: points.collect(),
            constraints: nearest.collect(),
        }
    }
}
