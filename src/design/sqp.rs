//! Sequential quadratic programming: damped BFGS, and a line search on an exact penalty function.

use ndarray::{Array1, Array2, ArrayView1, Axis};
use serde::{Deserialize, Serialize};

use super::quadratic::Subproblem;

/// In the problem's norm: the length of the first step, and of the longest.
const FIRST_STEP: f64 = 3e-3;
const LONGEST_STEP: f64 = 0.03;
const TRIALS: usize = 5;
/// BFGS is slow to lower a curvature that is too high. So the first Hessian is scaled by the share of its curvature that a full
/// step has found, down to this.
const LEAST_SCALING: f64 = 0.3;
/// It has converged when so many steps have gained less than the greater of these shares: of all gains, and of the objective.
const WINDOW: usize = 6;
const LEAST_GAINS: [f64; 2] = [2e-3, 1e-4];
/// The violation that is only rounding.
const ROUNDING: f64 = 1e-9;

/// The objective and the constraints, which must not be negative; or their gradients.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Functions<T> {
    pub objective: T,
    pub constraints: Vec<T>,
}

/// It gives nothing for a design that it cannot evaluate.
pub trait Problem {
    type Error;

    fn values(&mut self, variables: &[f64]) -> Result<Option<Functions<f64>>, Self::Error>;
    /// At the variables of the last values.
    fn gradients(&mut self) -> Result<Option<Functions<Vec<f64>>>, Self::Error>;
}

pub struct Space {
    /// Measures a step, and is the first Hessian but for a factor.
    pub norm: Array2<f64>,
    /// Of each variable, either way from zero.
    pub limits: Vec<f64>,
    /// The value at which steps aim each constraint.
    pub margins: Vec<f64>,
}

/// All that is needed to go on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sqp {
    /// The start, and the design after each step.
    pub iterates: Vec<Iterate>,
    values: Functions<f64>,
    gradients: Functions<Vec<f64>>,
    /// The objective's size, by which it is divided.
    scale: f64,
    /// The factor of the first Hessian; and each step since, with the change of the Lagrangian's gradient.
    curvature: f64,
    updates: Vec<[Vec<f64>; 2]>,
    penalties: Vec<f64>,
    /// What is taken from each constraint's value, and the first iterate for which that holds.
    offsets: Vec<f64>,
    first_counted: usize,
    pub has_ended: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Iterate {
    pub variables: Vec<f64>,
    pub objective: f64,
    /// The greatest of any constraint.
    pub violation: f64,
}

impl Iterate {
    fn new(variables: Vec<f64>, values: &Functions<f64>) -> Self {
        let violation =
            values.constraints.iter().filter(|own| **own < -ROUNDING).fold(0.0, |most, own| f64::max(most, -own));
        Self { variables, objective: values.objective, violation }
    }
}

impl Sqp {
    /// With empty gradients, it only holds the start.
    pub fn new(space: &Space, start: Vec<f64>, values: Functions<f64>, gradients: Functions<Vec<f64>>) -> Self {
        let (scale, count) = (values.objective.abs().max(1e-3), space.limits.len());
        let gradient = Vec::from_iter(gradients.objective.iter().map(|own| own / scale));
        let free = Subproblem {
            hessian: &space.norm,
            gradient: &gradient,
            constraints: Vec::new(),
            bounds: vec![[-1e6, 1e6]; count],
        };
        let slope = (!gradient.is_empty()).then(|| free.solve()).flatten().map_or(0.0, |(step, _)| space.length(&step));
        Self {
            iterates: vec![Iterate::new(start, &values)],
            curvature: (slope / FIRST_STEP).max(1.0),
            updates: Vec::new(),
            penalties: vec![0.0; values.constraints.len()],
            offsets: vec![0.0; values.constraints.len()],
            first_counted: 0,
            has_ended: false,
            values,
            gradients,
            scale,
        }
    }

    pub fn can_step(&self) -> bool {
        !self.gradients.objective.is_empty()
    }

    /// The number of the feasible iterate with the least objective; or else of that which is nearest to feasible.
    pub fn best(&self) -> usize {
        let order = |(_, a): &(usize, &Iterate), (_, b): &(usize, &Iterate)| {
            a.violation.total_cmp(&b.violation).then(a.objective.total_cmp(&b.objective))
        };
        let first = self.first_counted.min(self.iterates.len() - 1);
        self.iterates.iter().enumerate().skip(first).min_by(order).map_or(0, |(number, _)| number)
    }

    /// Goes on after its end, with each constraint lower by so much than the problem gives it.
    pub fn correct(&mut self, offsets: Vec<f64>) {
        let changes = self.offsets.iter().zip(&offsets).map(|(old, new)| old - new);
        self.values.constraints.iter_mut().zip(changes).for_each(|(value, change)| *value += change);
        (self.offsets, self.first_counted, self.has_ended) = (offsets, self.iterates.len(), false);
    }

    /// Adds an iterate, or ends. A failed line search is tried once more, with the first Hessian.
    pub fn step<P: Problem>(&mut self, space: &Space, problem: &mut P) -> Result<(), P::Error> {
        while !self.search(space, problem)? {
            self.has_ended = self.updates.is_empty();
            if self.has_ended {
                return Ok(());
            }
            self.updates.clear();
            self.curvature *= 10.0;
        }
        self.has_ended = self.has_settled();
        Ok(())
    }

    fn search<P: Problem>(&mut self, space: &Space, problem: &mut P) -> Result<bool, P::Error> {
        let here = self.iterates.last().expect("there is a start").variables.clone();
        let gradient = Vec::from_iter(self.gradients.objective.iter().map(|own| own / self.scale));
        let shortfalls = self.values.constraints.iter().zip(&space.margins).map(|(value, margin)| value - margin);
        let subproblem = Subproblem {
            hessian: &self.hessian(space),
            gradient: &gradient,
            constraints: shortfalls.zip(self.gradients.constraints.iter().map(Vec::as_slice)).collect(),
            bounds: here.iter().zip(&space.limits).map(|(own, limit)| [-limit - own, limit - own]).collect(),
        };
        let Some((step, multipliers)) = subproblem.solve() else { return Ok(false) };
        for (penalty, multiplier) in self.penalties.iter_mut().zip(&multipliers) {
            *penalty = f64::max(1.5 * multiplier, penalty.midpoint(1.5 * multiplier));
        }
        let merit = self.merit(space, &self.values);
        let slope = self.merit(space, &self.linearised(&step)) - merit;
        let mut share = (LONGEST_STEP / space.length(&step)).min(1.0);
        for trial in (0..TRIALS).take_while(|_| slope < -1e-9) {
            let there = Vec::from_iter(here.iter().zip(&step).map(|(own, step)| own + share * step));
            let mut values = problem.values(&there)?;
            let constraints = values.iter_mut().flat_map(|own| &mut own.constraints);
            constraints.zip(&self.offsets).for_each(|(value, offset)| *value -= offset);
            // The gain, as a share of the linear model's. At the least of a parabola it is a half.
            let gain =
                values.as_ref().map_or(f64::NEG_INFINITY, |own| (self.merit(space, own) - merit) / (share * slope));
            let gradients = if gain > 1e-3 { problem.gradients()? } else { None };
            tracing::debug!(trial, share, gain, slope, curvature = self.curvature, "line search");
            let Some((values, gradients)) = values.zip(gradients) else {
                share *= if gain > 0.0 { 0.5 } else { (0.5 / (1.0 - gain)).max(0.2) };
                continue;
            };
            let change = self.lagrangian(&gradients, &multipliers) - self.lagrangian(&self.gradients, &multipliers);
            self.updates.push([step.iter().map(|own| share * own).collect(), change.to_vec()]);
            self.curvature *= if trial == 0 { (2.0 * (1.0 - gain)).clamp(LEAST_SCALING, 1.0) } else { 2.0 };
            self.iterates.push(Iterate::new(there, &values));
            (self.values, self.gradients) = (values, gradients);
            return Ok(true);
        }
        Ok(false)
    }

    /// With Powell's damping, which keeps it positive definite.
    fn hessian(&self, space: &Space) -> Array2<f64> {
        let outer = |own: &Array1<f64>| own.view().insert_axis(Axis(1)).dot(&own.view().insert_axis(Axis(0)));
        let mut hessian = &space.norm * self.curvature;
        for [step, change] in self.updates.iter().map(|pair| pair.each_ref().map(ArrayView1::from)) {
            let expected = hessian.dot(&step);
            let (modelled, found) = (step.dot(&expected), step.dot(&change));
            let share = if found < 0.2 * modelled { 0.8 * modelled / (modelled - found) } else { 1.0 };
            let change = &change * share + &expected * (1.0 - share);
            hessian = hessian + outer(&change) / step.dot(&change) - outer(&expected) / modelled;
        }
        hessian
    }

    fn merit(&self, space: &Space, values: &Functions<f64>) -> f64 {
        let shortfalls = values.constraints.iter().zip(&space.margins).map(|(value, margin)| (margin - value).max(0.0));
        values.objective / self.scale + shortfalls.zip(&self.penalties).map(|(own, penalty)| own * penalty).sum::<f64>()
    }

    fn linearised(&self, step: &[f64]) -> Functions<f64> {
        let after =
            |(value, gradient): (&f64, &Vec<f64>)| value + ArrayView1::from(gradient).dot(&ArrayView1::from(step));
        Functions {
            objective: after((&self.values.objective, &self.gradients.objective)),
            constraints: self.values.constraints.iter().zip(&self.gradients.constraints).map(after).collect(),
        }
    }

    fn lagrangian(&self, gradients: &Functions<Vec<f64>>, multipliers: &[f64]) -> Array1<f64> {
        let mut sum = &ArrayView1::from(&gradients.objective) / self.scale;
        gradients.constraints.iter().zip(multipliers).for_each(|(own, by)| sum.scaled_add(-by, &ArrayView1::from(own)));
        sum
    }

    /// A design that stays infeasible has settled when its violation no longer falls either.
    fn has_settled(&self) -> bool {
        let Some(recent) = self.iterates.last_chunk::<{ WINDOW + 1 }>() else { return false };
        let [first, .., last] = recent;
        let gains = [(self.iterates[0].objective - last.objective).abs(), last.objective.abs()];
        let least = f64::max(LEAST_GAINS[0] * gains[0], LEAST_GAINS[1] * gains[1]);
        let is_stuck = recent.iter().all(|own| own.violation > 0.0 && last.violation > 0.99 * own.violation);
        (first.objective - last.objective).abs() < least && (last.violation == 0.0 || is_stuck)
    }
}

impl Space {
    fn length(&self, step: &[f64]) -> f64 {
        let step = ArrayView1::from(step);
        step.dot(&self.norm.dot(&step)).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    /// Rosenbrock's valley in a disc of this radius, with no value where y is below -0.01.
    struct Valley(f64, [f64; 2]);

    impl Problem for Valley {
        type Error = Infallible;

        fn values(&mut self, variables: &[f64]) -> Result<Option<Functions<f64>>, Infallible> {
            let [x, y] = [variables[0], variables[1]];
            let objective = (1.0 - x).powi(2) + 100.0 * (y - x * x).powi(2);
            self.1 = [x, y];
            Ok((y > -0.01).then(|| Functions { objective, constraints: vec![self.0 - x * x - y * y] }))
        }

        fn gradients(&mut self) -> Result<Option<Functions<Vec<f64>>>, Infallible> {
            let [x, y] = self.1;
            let objective = vec![2.0 * (x - 1.0) - 400.0 * x * (y - x * x), 200.0 * (y - x * x)];
            Ok(Some(Functions { objective, constraints: vec![vec![-2.0 * x, -2.0 * y]] }))
        }
    }

    fn best(mut valley: Valley) -> Iterate {
        let space = Space { norm: Array2::eye(2) * 1e-2, limits: vec![2.0; 2], margins: vec![1e-6] };
        let (Ok(Some(values)), Ok(Some(gradients))) = (valley.values(&[0.0; 2]), valley.gradients()) else { panic!() };
        let mut sqp = Sqp::new(&space, vec![0.0; 2], values, gradients);
        while !sqp.has_ended {
            sqp.step(&space, &mut valley).unwrap();
            assert!(sqp.iterates.len() < 40);
        }
        sqp.iterates[sqp.best()].clone()
    }

    #[test]
    fn it_finds_the_known_least_on_the_unit_circle() {
        let Iterate { variables, violation, .. } = best(Valley(1.0, [0.0; 2]));
        assert!((variables[0] - 0.7864).abs() < 2e-4 && (variables[1] - 0.6177).abs() < 2e-4 && violation == 0.0);
    }

    #[test]
    fn it_ends_when_no_design_is_feasible() {
        assert_eq!(best(Valley(-1.0, [0.0; 2])).violation, 1.0);
    }
}
