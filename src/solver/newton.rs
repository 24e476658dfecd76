//! The second stage, on the user's grid: Newton's method with exact products, a pseudo-time term and a line search.

use fulmar_kernels::{Change, FlowField, KrylovVector, Norms};

use super::Result;
use super::gmres::Gmres;
use super::multigrid::Multigrid;
use super::progress::Progress;

pub const FIRST_CFL: f64 = 1e6;
const HIGHEST_CFL: f64 = 1e9;
/// The share of the residual that a linear solve may leave, unless less is enough to converge.
const TOLERANCE: f64 = 0.05;
const HALVINGS: usize = 3;

pub struct Newton {
    pub cfl: f64,
    gmres: Gmres,
}

impl Newton {
    pub fn new(cfl: f64) -> Self {
        Self { cfl, gmres: Gmres::default() }
    }

    /// Takes a step, or none if no step helps. `change` is scratch space.
    pub fn step(
        &mut self,
        flow: &mut FlowField,
        multigrid: &mut Multigrid,
        change: &mut KrylovVector,
        progress: &Progress,
    ) -> Result<Norms> {
        let (norm, goal) = (progress.norm(), progress.goal());
        // A step may raise the residual on its way to the answer, but not round and round a cycle.
        let acceptable = if progress.steps_since_lowest() < 2 { 2.0 * norm } else { norm };
        multigrid.rebuild(flow, self.cfl, true)?;
        let left = self.gmres.solve(flow, multigrid, norm, TOLERANCE.max(0.5 * goal / norm), change)?;
        let size = flow.begin(Change(change, -norm))?.flow;
        let mut length = size.max(1.0).recip();
        for _ in (0..=HALVINGS).take_while(|_| left < 0.99) {
            flow.advance(Change(change, -norm * length))?;
            let norms = flow.evaluate(true)?;
            tracing::debug!(left, size, length, trial = norms.trial / norm, "Newton step");
            if norms.trial < acceptable {
                if length < 0.3 || left > 0.5 {
                    self.cfl *= 0.3;
                } else if length == 1.0 && norms.trial <= norm {
                    self.cfl = (4.0 * self.cfl).min(HIGHEST_CFL);
                }
                return Ok(norms);
            }
            length /= 2.0;
        }
        self.cfl *= 0.1;
        flow.restore()?;
        Ok(flow.evaluate(false)?)
    }
}
