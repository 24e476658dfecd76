//! The first stage, on every grid: damped steps of the preconditioner alone, with no line search.

use fulmar_kernels::{Change, FlowField, KrylovVector, Norms};

use super::Result;
use super::multigrid::Multigrid;

/// The first-order matrix underestimates the second-order scheme's response to short waves.
const DAMPING: f64 = 1.0 / 1.4;
const HIGHEST_CFL: f64 = 1e5;
/// The most steps that one preconditioner serves.
const LAG: usize = 4;
/// A relative change of turbulence, in any cell, that outdates the preconditioner. Near transition the source's
/// derivative changes tenfold over such a step, and a cell that keeps the old one oscillates.
const TURBULENCE_DRIFT: f64 = 0.5;

pub struct DefectCorrection {
    pub cfl: f64,
    pub steps: usize,
    /// The CFL number and the step at which the preconditioner was built, unless it is out of date.
    built: Option<(f64, usize)>,
}

impl DefectCorrection {
    /// From the free stream, which is far from any answer.
    pub fn cold() -> Self {
        Self { cfl: 10.0, steps: 0, built: None }
    }

    /// From a coarser grid's solution, or an earlier run's.
    pub fn warm() -> Self {
        Self { cfl: 1e3, ..Self::cold() }
    }

    /// Takes a step, and undoes it if the residual is no longer finite. `change` is scratch space.
    pub fn step(
        &mut self,
        flow: &mut FlowField,
        multigrid: &mut Multigrid,
        change: &mut KrylovVector,
    ) -> Result<Norms> {
        if !self.built.is_some_and(|(cfl, step)| self.cfl <= 2.0 * cfl && self.steps < step + LAG) {
            multigrid.rebuild(flow, self.cfl, false)?;
            self.built = Some((self.cfl, self.steps));
        }
        multigrid.apply(flow, flow.weighted_residual(), change)?;
        let change = Change(change, -DAMPING);
        let size = flow.begin(change)?;
        if size.flow > 1.0 || size.turbulence > TURBULENCE_DRIFT {
            self.built = None;
        }
        flow.advance(change)?;
        self.steps += 1;
        let norms = flow.evaluate(false)?;
        if norms.total().is_finite() {
            self.cfl = (2.0 * self.cfl).min(HIGHEST_CFL);
            return Ok(norms);
        }
        (self.cfl, self.built) = (self.cfl / 10.0, None);
        flow.restore()?;
        Ok(flow.evaluate(false)?)
    }
}
