//! Newton's method with the angle of attack as one more unknown, and the lift as one more equation.
//!
//! Let `b` be the residual's derivative by the angle, and `p` the preconditioner's answer to it. A step is `z - p da`,
//! and the equation of the lift gives `da` for any `z`. That leaves the Jacobian with a term of rank one, in vectors of
//! the usual size. A poor `p` would only make the solve longer.

use std::slice::from_ref;

use fulmar_kernels::KrylovVector;

use crate::solver::Result;
use crate::solver::discretisation::Discretisation;
use crate::solver::linear::multigrid::Multigrid;

/// The degrees of the difference that gives `b`.
const NUDGE: f64 = 1e-4;

pub struct FixedLift {
    /// `p`; and what the residual and the lift gain from a degree, with the flow moved by that.
    answer: KrylovVector,
    response: KrylovVector,
    slope: f64,
    /// The degrees that meet the target if `z` is zero.
    first_turn: f64,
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
        let (Some(miss), alpha) = (grid.lift_miss()?, grid.alpha()) else { return Ok(None) };
        let (mut answer, mut response) = (scratch.sibling()?, scratch.sibling()?);
        grid.turn_to(alpha + NUDGE)?;
        grid.evaluate(false)?;
        response.combine(0.0, &[1.0], from_ref(grid.flow.weighted_residual()))?;
        let direct = (miss - grid.lift_miss()?.unwrap_or(miss)) / NUDGE;
        grid.turn_to(alpha)?;
        grid.evaluate(false)?;
        // The difference is taken before it is scaled, so that it is zero wherever the residuals are the same.
        response.combine(1.0, &[-1.0], from_ref(grid.flow.weighted_residual()))?;
        scratch.combine(0.0, &[NUDGE.recip()], from_ref(&response))?;
        multigrid.apply(&grid.flow, scratch, &mut answer)?;
        grid.flow.multiply(&answer, &mut response)?;
        let slope = direct - grid.lift_slope()?;
        response.combine(-1.0, &[1.0], from_ref(scratch))?;
        tracing::debug!(alpha, miss, slope, "trim");
        Ok(Some(Self { answer, response, slope, first_turn: miss / slope, lifts: Vec::new() }))
    }

    /// Adds to a copy of the residual what the first turn would, and gives its length.
    pub fn pose(&mut self, residual: &mut KrylovVector) -> Result<f64> {
        self.lifts.clear();
        Ok(residual.combine(1.0, &[self.first_turn], from_ref(&self.response))?)
    }

    /// Adds the term of rank one to the product that has just been formed.
    pub fn complete(&mut self, grid: &mut Discretisation, product: &mut KrylovVector) -> Result<()> {
        let lift = grid.lift_slope()?;
        self.lifts.push(lift);
        product.combine(1.0, &[-lift / self.slope], from_ref(&self.response))?;
        Ok(())
    }

    /// Takes the solve's answer for a right-hand side of unit length, and the weights of its directions. Adds the flow's
    /// response to the turn, and gives that turn in degrees.
    pub fn finish(&self, solution: &mut KrylovVector, weights: &[f64], norm: f64) -> Result<f64> {
        let lift: f64 = self.lifts.iter().zip(weights).map(|(lift, weight)| lift * weight).sum();
        let turn = self.first_turn + norm * lift / self.slope;
        solution.combine(1.0, &[turn / norm], from_ref(&self.answer))?;
        Ok(turn)
    }
}
