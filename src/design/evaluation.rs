//! The flows round a design, and their adjoints.

use std::ops::ControlFlow;

use glam::DVec3;

use super::shape::Shape;
use super::sqp::{Functions, Problem};
use super::task::{Subject, Task};
use crate::api::{Machine, RunError, Solver};
use crate::case::Case;
use crate::model::Coefficient;
use crate::output::{Profile, Summary};
use crate::solver::{Iteration, Status};

/// The orders by which a trial's residual falls at most, and an adjoint's by default.
const TRIAL_DROP: f64 = 8.0;
const ADJOINT_DROP: f64 = 5.0;
/// A trial is given up after so many linear iterations, or twice the most of a solve so far.
const TRIAL_ITERATIONS: usize = 300;

pub struct Evaluator<'a> {
    shape: &'a Shape,
    task: &'a Task,
    should_stop: &'a (dyn Fn() -> bool + Sync),
    /// One for each flight point, which so starts warm; or one for all, since a job's ranks hold one at a time. With each is
    /// the point that it has solved for the present design.
    solvers: Vec<(Solver, Option<usize>)>,
    /// Of the present design, in the body's axes.
    nodes: Vec<DVec3>,
    pub summaries: Vec<Summary>,
    /// Of any solve that has converged.
    most_iterations: Option<usize>,
    /// Whether there is a design to fall back on.
    pub is_trial: bool,
    /// Why the last design had no values or gradients.
    pub failure: Option<RunError>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        case: &Case,
        machine: Machine,
        (shape, task): (&'a Shape, &'a Task),
        should_stop: &'a (dyn Fn() -> bool + Sync),
    ) -> Result<Self, RunError> {
        let limits = &case.settings().solver;
        let case = case.with(&[
            &format!("solver.residual_drop={:?}", limits.residual_drop.min(TRIAL_DROP)),
            &format!("solver.adjoint_drop={:?}", limits.adjoint_drop.unwrap_or(ADJOINT_DROP)),
        ])?;
        let count = if machine.ranks.count() == 1 { task.points.len() } else { 1 };
        let solvers = (0..count).map(|_| Solver::new(&case, machine).map(|solver| (solver, None)));
        let (solvers, (nodes, summaries, most_iterations, failure)) =
            (solvers.collect::<Result<_, _>>()?, Default::default());
        Ok(Self { shape, task, should_stop, solvers, nodes, summaries, most_iterations, is_trial: false, failure })
    }

    /// For each constraint, the value of each thing that it bounds.
    pub fn constrained(&self) -> Vec<Vec<f64>> {
        let values = |subject: &Subject| match subject {
            Subject::Coefficient(of, point) => vec![self.summaries[*point].loads.coefficient(of)],
            Subject::Geometry(all) => all.iter().map(|own| own.of(&self.shape.body, &self.nodes).0).collect(),
        };
        self.task.constraints.iter().map(|constraint| values(&constraint.subject)).collect()
    }

    /// The walls' pressures at the first point.
    pub fn profiles(&mut self) -> Result<Vec<Profile>, RunError> {
        let solver = self.solved(0)?;
        solver.context.clone().run(|| solver.outcome(false).map(|outcome| Profile::of(&solver.setup, &outcome.surface)))
    }

    fn solved(&mut self, point: usize) -> Result<&mut Solver, RunError> {
        let number = point % self.solvers.len();
        if self.solvers[number].1 != Some(point) {
            self.solve(point)?;
        }
        Ok(&mut self.solvers[number].0)
    }

    fn solve(&mut self, point: usize) -> Result<Summary, RunError> {
        let (number, should_stop) = (point % self.solvers.len(), self.should_stop);
        let ((solver, solved), conditions) = (&mut self.solvers[number], self.task.points[point].0);
        *solved = None;
        let positions = Vec::from_iter(self.nodes.iter().map(|&node| self.shape.body.turned(node)));
        solver.context.clone().run(|| solver.move_walls(&positions))?;
        if solver.conditions() != conditions {
            solver.set_conditions(conditions)?;
        }
        let most =
            self.most_iterations.filter(|_| self.is_trial).map_or(usize::MAX, |most| TRIAL_ITERATIONS.max(2 * most));
        let summary = solver.solve(|step: &Iteration| match should_stop() || step.linear_iterations > most {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        })?;
        tracing::debug!(point, status = ?summary.status, iterations = summary.linear_iterations, "a design's flow");
        if summary.status != Status::Converged {
            return Err(RunError::NotConverged(summary.status));
        }
        (*solved, self.most_iterations) = (Some(point), self.most_iterations.max(Some(summary.linear_iterations)));
        Ok(summary)
    }

    /// By the variables, for each of the coefficients that a point needs.
    fn gradients_at(&mut self, point: usize) -> Result<Vec<(Coefficient, Vec<f64>)>, RunError> {
        let (of, shape) = (self.task.coefficients(point), self.shape);
        if of.is_empty() {
            return Ok(Vec::new());
        }
        let (names, solver) = (Vec::from_iter(of.iter().map(Coefficient::to_string)), self.solved(point)?);
        let gradients = solver.gradient(&Vec::from_iter(names.iter().map(String::as_str)))?;
        let by_walls = gradients.iter().map(|gradient| gradient.by_walls(&solver.setup.grid).into_iter());
        let by_variables = by_walls.map(|own| shape.transpose(own.map(|own| shape.body.turned(own)).enumerate()));
        Ok(of.into_iter().zip(by_variables).collect())
    }

    /// A folded grid, and a flow or an adjoint that does not converge, only fail a design.
    fn unless_failed<T>(&mut self, result: Result<T, RunError>) -> Result<Option<T>, RunError> {
        match result {
            Ok(found) => Ok(Some(found)),
            Err(RunError::NotConverged(_)) if (self.should_stop)() => Err(RunError::NotConverged(Status::Interrupted)),
            Err(error @ (RunError::Case(_) | RunError::NotConverged(_) | RunError::LinearSolve { .. })) => {
                tracing::debug!("a design has failed: {error}");
                self.failure = Some(error);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

impl Problem for Evaluator<'_> {
    type Error = RunError;

    fn values(&mut self, variables: &[f64]) -> Result<Option<Functions<f64>>, RunError> {
        let Task { objective, points, constraints } = self.task;
        self.nodes = self.shape.nodes(variables);
        let summaries = (0..points.len()).map(|point| self.solve(point)).collect();
        let Some(summaries) = self.unless_failed(summaries)? else { return Ok(None) };
        self.summaries = summaries;
        let terms =
            self.summaries.iter().zip(points).map(|(own, (_, weight))| weight * own.loads.coefficient(objective));
        let mut values = Functions { objective: terms.sum(), constraints: Vec::new() };
        for (constraint, own) in constraints.iter().zip(self.constrained()) {
            for side in constraint.sides() {
                values.constraints.extend(own.iter().map(|value| side.factor * (value - side.bound)));
            }
        }
        Ok(Some(values))
    }

    fn gradients(&mut self) -> Result<Option<Functions<Vec<f64>>>, RunError> {
        let (Task { objective, points, constraints }, shape) = (self.task, self.shape);
        let found: Result<Vec<_>, _> = (0..points.len()).rev().map(|point| self.gradients_at(point)).collect();
        let Some(found) = self.unless_failed(found)? else { return Ok(None) };
        let of = |wanted: &Coefficient, point: usize| {
            found[points.len() - 1 - point].iter().find(|(own, _)| own == wanted).map(|(_, gradient)| gradient.clone())
        };
        let mut gradients = Functions { objective: vec![0.0; shape.limits.len()], constraints: Vec::new() };
        for (point, (_, weight)) in points.iter().enumerate() {
            let terms = gradients.objective.iter_mut().zip(of(objective, point).unwrap_or_default());
            terms.for_each(|(sum, own)| *sum += weight * own);
        }
        for constraint in constraints {
            let all = match &constraint.subject {
                Subject::Coefficient(coefficient, point) => Vec::from_iter(of(coefficient, *point)),
                Subject::Geometry(all) => {
                    all.iter().map(|own| shape.transpose(own.of(&shape.body, &self.nodes).1)).collect()
                }
            };
            for side in constraint.sides() {
                gradients
                    .constraints
                    .extend(all.iter().map(|own| own.iter().map(|slope| side.factor * slope).collect()));
            }
        }
        Ok(Some(gradients))
    }
}
