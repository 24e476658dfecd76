//! Newton's method at a fixed lift: the angle of attack is one more unknown, and the lift one more equation.
//!
//! Let `b` be the residual's derivative by the angle, and `p` the preconditioner's answer to it. A step is `z - p da`,
//! and the equation of the lift gives `da` for any `z`. That leaves the bordered Jacobian with a term of rank one, in
//! vectors of the usual size. A poor `p` would only make the solve longer.

use std::slice::from_ref;

use fulmar_kernels::KrylovVector;

use crate::solver::discretisation::Discretisation;
use crate::solver::error::Result;
use crate::solver::linear::multigrid::Multigrid;

/// The degrees of the finite difference that gives `b`.
const FD_STEP: f64 = 1e-4;

pub struct FixedLift {
    /// `p`; and what the residual and the lift gain from a degree, with the flow moved by that.
    answer: KrylovVector,
    response: KrylovVector,
    slope: f64,
    /// The degrees that meet the target if `z` is zero.
    first_change: f64,
    /// What each direction of the solve adds to the lift.
    lifts: Vec<f64>,
}

impl FixedLift {
    /// For an evaluated flow, and a preconditioner that has been built for it. Nothing if there is no target.
    pub fn new(
        grid: &mut Discretisation,
        multigrid: &mut Multigrid,
        scratch: &mut KrylovVector,
    ) -> Result<Option<Self>> {
        let (Some(error), alpha) = (grid.lift_error()?, grid.alpha()) else { return Ok(None) };
        let (mut answer, mut response) = (scratch.sibling()?, scratch.sibling()?);
        grid.set_alpha(alpha + FD_STEP)?;
        grid.evaluate(false)?;
        response.combine(0.0, &[1.0], from_ref(grid.flow.weighted_residual()))?;
        let direct = (error - grid.lift_error()?.unwrap_or(error)) / FD_STEP;
        grid.set_alpha(alpha)?;
        grid.evaluate(false)?;
        // The difference is taken before it is scaled, so that it is zero wherever the residuals are the same.
        response.combine(1.0, &[-1.0], from_ref(grid.flow.weighted_residual()))?;
        scratch.combine(0.0, &[FD_STEP.recip()], from_ref(&response))?;
        multigrid.apply(&grid.flow, scratch, &mut answer)?;
        let slope = direct - grid.multiply_with_lift(&answer, &mut response)?;
        response.combine(-1.0, &[1.0], from_ref(scratch))?;
        tracing::debug!(alpha, error, slope, "fixed lift");
        Ok(Some(Self { answer, response, slope, first_change: error / slope, lifts: Vec::new() }))
    }

    /// Adds to a copy of the residual what the first change of angle would, and gives its length.
    pub fn add_to_right_side(&self, residual: &mut KrylovVector) -> Result<f64> {
        Ok(residual.combine(1.0, &[self.first_change], from_ref(&self.response))?)
    }

    /// The Jacobian's product, with the term of rank one.
    pub fn multiply(
        &mut self,
        grid: &mut Discretisation,
        vector: &KrylovVector,
        product: &mut KrylovVector,
    ) -> fulmar_kernels::Result<()> {
        let lift = grid.multiply_with_lift(vector, product)?;
        self.lifts.push(lift);
        product.combine(1.0, &[-lift / self.slope], from_ref(&self.response)).map(drop)
    }

    /// Takes the solve's answer for a right-hand side of unit length, and the weights of its directions. Adds the flow's
    /// response to the change of angle, and gives that in degrees.
    pub fn finish(&self, solution: &mut KrylovVector, weights: &[f64], norm: f64) -> Result<f64> {
        let lift: f64 = self.lifts.iter().zip(weights).map(|(lift, weight)| lift * weight).sum();
        let change = self.first_change + norm * lift / self.slope;
        solution.combine(1.0, &[change / norm], from_ref(&self.answer))?;
        Ok(change)
    }
}
