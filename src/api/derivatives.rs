//! The derivatives of a solver's coefficients.

use super::error::RunError;
use super::solver::Solver;
use crate::case::{Case, Conditions, Setup};
use crate::deformation::Deformation;
use crate::grid::Grid;
use crate::model::{Coefficient, Problem};
use crate::output::{Gradient, LinearCoefficients};
use crate::solver::{DerivativeRequest, Functional, Outcome, Perturbation, SolverConfig, Status};

/// Of the central differences of the residual: in degrees, and relative to the Mach or the Reynolds number.
const STEPS: [f64; 2] = [1e-4, 5e-6];

/// How derivatives are found.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Method {
    Adjoint,
    Tangent,
}

impl Solver {
    /// The derivatives of coefficients such as `"cd"`, or `"cl:flap"` for one wall, by the conditions and by every node of
    /// the [`surface`](Self::surface). Each takes one adjoint solve, which starts from its last.
    ///
    /// It is an error if the last solve, or an adjoint, has not converged.
    pub fn gradient(&mut self, of: &[&str]) -> Result<Vec<Gradient>, RunError> {
        self.differentiate(of, Method::Adjoint)
    }

    /// The same by the conditions alone, from one tangent solve for each of those. That is quicker for many coefficients.
    pub fn tangent(&mut self, of: &[&str]) -> Result<Vec<Gradient>, RunError> {
        self.differentiate(of, Method::Tangent)
    }

    fn differentiate(&mut self, of: &[&str], method: Method) -> Result<Vec<Gradient>, RunError> {
        let of = of.iter().map(|name| name.parse()).collect::<Result<Vec<_>, _>>().map_err(RunError::BadCoefficient)?;
        self.context.clone().run(|| {
            let outcome = self.outcome(false)?;
            self.gradients(&of, method, &outcome)
        })
    }

    /// Called inside the context.
    pub(crate) fn gradients(
        &mut self,
        of: &[Coefficient],
        method: Method,
        outcome: &Outcome,
    ) -> Result<Vec<Gradient>, RunError> {
        check(&self.case, &self.setup.grid, of)?;
        if outcome.status != Status::Converged {
            return Err(RunError::NotConverged(outcome.status));
        }
        let (has_target, mut all) = (self.conditions.target_cl.is_some(), Vec::new());
        for coefficient in of.iter().chain(has_target.then_some(&Coefficient::LIFT)) {
            all.extend((!all.contains(&coefficient)).then_some(coefficient));
        }
        let free = self.at_fixed_angle(&all, method, outcome)?;
        let own = |wanted: &Coefficient| &free[all.iter().position(|own| *own == wanted).expect("it is among them")];
        let has_surface = method == Method::Adjoint && Deformation::obstacle(&self.setup.grid).is_none();
        let mut gradients = Vec::new();
        for coefficient in of {
            let (mut gradient, mut terms) = (own(coefficient).clone(), vec![(coefficient.to_string(), 1.0)]);
            if let Some(lift) = has_target.then(|| own(&Coefficient::LIFT)) {
                let by_lift = gradient.alpha / lift.alpha;
                gradient.mach -= by_lift * lift.mach;
                gradient.reynolds = gradient.reynolds.zip(lift.reynolds).map(|(own, lift)| own - by_lift * lift);
                gradient.target_cl = Some(by_lift);
                terms.push((lift.of.clone(), -by_lift));
            }
            if has_surface {
                let by_nodes = self.flow.by_nodes(&terms)?;
                let by_surface = self.deformation()?.transpose(&by_nodes);
                gradient.surface = Some(self.in_file_axes(&by_surface));
            }
            gradients.push(gradient);
        }
        Ok(gradients)
    }

    /// By the conditions.
    fn at_fixed_angle(
        &mut self,
        of: &[&Coefficient],
        method: Method,
        outcome: &Outcome,
    ) -> Result<Vec<Gradient>, RunError> {
        let (perturbations, orders) = (self.perturbations(outcome.alpha)?, self.setup.problem.limits.adjoint_drop());
        let (linear, is_tangent) = (LinearCoefficients::new(&self.setup), method == Method::Tangent);
        let functionals =
            of.iter().map(|own| Functional { name: own.to_string(), weights: linear.weights(own, outcome) });
        let request = DerivativeRequest { functionals: functionals.collect(), perturbations, orders, is_tangent };
        let found = self.flow.by_conditions(&request)?;
        if let Some((number, solve)) = found.solves.iter().enumerate().find(|(_, solve)| !solve.has_converged) {
            let system = if is_tangent { "tangent".into() } else { format!("adjoint of {}", of[number]) };
            return Err(RunError::LinearSolve {
                system,
                orders: solve.orders,
                wanted: orders,
                iterations: solve.iterations,
            });
        }
        let gradient = |(number, (coefficient, by)): (usize, (&&Coefficient, &Vec<f64>))| {
            let solves = if is_tangent { &found.solves[..] } else { &found.solves[number..=number] };
            let turned = |step: f64| linear.value(coefficient, &outcome.boundaries, outcome.alpha + step);
            Gradient {
                of: coefficient.to_string(),
                value: turned(0.0),
                alpha: by[0] + (turned(STEPS[0]) - turned(-STEPS[0])) / (2.0 * STEPS[0]),
                mach: by[1],
                reynolds: by.get(2).copied(),
                target_cl: None,
                surface: None,
                linear_iterations: solves.iter().map(|solve| solve.iterations).sum(),
                residual_drop: solves.iter().map(|solve| solve.orders).fold(f64::INFINITY, f64::min),
            }
        };
        Ok(of.iter().zip(&found.derivatives).enumerate().map(gradient).collect())
    }

    /// Of the angle, the Mach number and, if the case gives one, the Reynolds number; about this angle.
    fn perturbations(&self, alpha: f64) -> Result<Vec<Perturbation>, RunError> {
        let (base, equations) =
            (self.conditions, SolverConfig::new(&self.setup.grid, &self.setup.problem).scales.equations);
        let config = |conditions: Conditions, alpha: f64| -> Result<SolverConfig, RunError> {
            let Setup { grid, problem, .. } = self.setup_at(conditions)?;
            let flow = crate::model::Flow { alpha, target_cl: None, ..problem.flow };
            let mut config = SolverConfig::new(&grid, &Problem { flow, ..problem });
            config.scales.equations = equations;
            Ok(config)
        };
        let pair = |change: f64, at: &dyn Fn(f64) -> Result<SolverConfig, RunError>| {
            Ok(Perturbation([at(-change)?, at(change)?], 2.0 * change))
        };
        let by_alpha = pair(STEPS[0], &|step| config(base, alpha + step));
        let by_mach = pair(STEPS[1] * base.mach, &|step| config(Conditions { mach: base.mach + step, ..base }, alpha));
        let by_reynolds = base.reynolds.filter(|_| equations.viscous).map(|reynolds| {
            pair(STEPS[1] * reynolds, &|step| config(Conditions { reynolds: Some(reynolds + step), ..base }, alpha))
        });
        [by_alpha, by_mach].into_iter().chain(by_reynolds).collect()
    }
}

/// Refuses a case that is not steady, and a coefficient of what is no wall.
pub(crate) fn check(case: &Case, grid: &Grid, of: &[Coefficient]) -> Result<(), RunError> {
    if case.settings().time.is_some() {
        return Err(case.refusal("time", "only a steady flow has gradients").into());
    }
    let walls =
        Vec::from_iter(grid.boundaries.iter().filter(|own| own.condition.is_wall()).map(|own| own.name.as_str()));
    let is_unknown =
        |own: &&Coefficient| own.boundary.as_deref().map_or(walls.is_empty(), |name| !walls.contains(&name));
    of.iter().find(is_unknown).map_or(Ok(()), |own| {
        let known =
            if walls.is_empty() { "the grid has none".into() } else { format!("the walls are {}", walls.join(", ")) };
        Err(RunError::BadCoefficient(format!("`{own}` names no wall: {known}")))
    })
}
