//! The methods that take a flow one step on in time. Steps are in the solver's units.

use fulmar_kernels::{DeviceGrid, ExplicitFlow, KrylovVector, Norms, RungeKuttaStage};

use crate::model::Method;
use crate::solver::discretisation::Discretisation;
use crate::solver::discretisation::ForceSurfaces;
use crate::solver::error::Result;
use crate::solver::linear::multigrid::Multigrid;
use crate::solver::nonlinear::convergence::Convergence;
use crate::solver::nonlinear::newton::Newton;
use crate::solver::results::Status;
use crate::solver::scales::Scales;

/// Shu and Osher (J. Comput. Phys. 77, 1988). The register keeps the step's start.
const SSP_RK3: [RungeKuttaStage; 3] = [
    RungeKuttaStage { register: [0.0, 1.0, 0.0], conserved: [0.0, 1.0, 1.0] },
    RungeKuttaStage { register: [1.0, 0.0, 0.0], conserved: [0.75, 0.25, 0.25] },
    RungeKuttaStage { register: [1.0, 0.0, 0.0], conserved: [1.0 - 2.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0] },
];

/// Carpenter and Kennedy (NASA TM 109112, 1994). The register sums the changes.
const RK4: [RungeKuttaStage; 5] = [
    low_storage(0.0, 1432997174477.0 / 9575080441755.0),
    low_storage(-567301805773.0 / 1357537059087.0, 5161836677717.0 / 13612068292357.0),
    low_storage(-2404267990393.0 / 2016746695238.0, 1720146321549.0 / 2090206949498.0),
    low_storage(-3550918686646.0 / 2091501179385.0, 3134564353537.0 / 4481467310338.0),
    low_storage(-1275806237668.0 / 842570457699.0, 2277821191437.0 / 14882151754819.0),
];

const fn low_storage(keep: f64, weight: f64) -> RungeKuttaStage {
    RungeKuttaStage { register: [keep, 0.0, 1.0], conserved: [weight, 1.0, 0.0] }
}

/// Newton steps that one step in time may take.
const MOST_INNER_STEPS: usize = 200;

pub enum Integrator {
    Explicit(Box<Discretisation<ExplicitFlow>>, Method),
    Dual(Box<DualTime>),
}

/// The second-order backward difference, solved by Newton's method.
pub struct DualTime {
    pub grid: Discretisation,
    pub multigrid: Multigrid,
    newton: Newton,
    change: KrylovVector,
    /// The last step's residuals, over their sum at its start.
    pub left: [f64; 2],
}

impl Integrator {
    pub fn parts(&mut self) -> (&mut DeviceGrid, &mut ForceSurfaces, &mut Vec<f64>) {
        match self {
            Self::Explicit(grid, _) => (&mut grid.flow.grid, &mut grid.surface, &mut grid.wall_distances),
            Self::Dual(dual) => (&mut dual.grid.flow.grid, &mut dual.grid.surface, &mut dual.grid.wall_distances),
        }
    }

    pub fn write_state(&mut self, values: &[f64]) -> Result<()> {
        match self {
            Self::Explicit(grid, _) => grid.flow.write_state(values)?,
            Self::Dual(dual) => dual.grid.flow.write_state(values)?,
        }
        Ok(())
    }

    /// Fills what loads are formed from, after the state has changed.
    pub fn complete(&mut self) -> Result<()> {
        match self {
            Self::Explicit(grid, _) => Ok(grid.flow.complete()?),
            Self::Dual(dual) => dual.grid.evaluate(false).map(drop),
        }
    }
}

pub fn runge_kutta(flow: &mut ExplicitFlow, method: Method, step: f64) -> Result<()> {
    let stages = if method == Method::Rk4 { &RK4[..] } else { &SSP_RK3 };
    Ok(flow.advance(stages, step)?)
}

impl DualTime {
    pub fn new(grid: Discretisation, multigrid: Multigrid) -> Result<Self> {
        let change = grid.flow.weighted_residual().sibling()?;
        Ok(Self { grid, multigrid, newton: Newton::in_time(), change, left: [1.0; 2] })
    }

    /// `last` is the step before, or zero. Says why the run should end, if this step could not be solved.
    pub fn step(
        &mut self,
        [last, step]: [f64; 2],
        orders: f64,
        scales: &Scales,
        cells: usize,
    ) -> Result<Option<Status>> {
        // The difference is unstable if steps grow much faster than this, so it then starts anew, at first order.
        let growth = if step < 2.0 * last { step / last } else { 0.0 };
        let weights = [(1.0 + 2.0 * growth) / (1.0 + growth), -1.0 - growth, growth * growth / (1.0 + growth)];
        self.grid.flow.begin_time_step(step, weights)?;
        let start = self.grid.evaluate(false)?;
        let mut convergence = Convergence::new(
            Norms { flow: start.total(), turbulence: start.total(), ..start },
            orders,
            cells,
            &scales.gas,
        );
        convergence.update(start);
        self.newton.restart();
        for _ in 0..MOST_INNER_STEPS {
            if convergence.has_converged() || convergence.has_stalled() || convergence.has_blown_up() {
                break;
            }
            convergence.update(self.newton.step(
                &mut self.grid,
                &mut self.multigrid,
                &mut self.change,
                &convergence,
            )?);
        }
        self.left = convergence.each_relative();
        let failure = if convergence.has_blown_up() { Status::Diverged } else { Status::Stalled };
        Ok((!convergence.has_converged()).then_some(failure))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The error at t = 1 of y' = y cos(y), from y = 1, against far shorter steps.
    fn error(stages: &[RungeKuttaStage], steps: usize) -> f64 {
        let solve = |steps: usize| {
            let (mut y, mut register) = (1f64, 0.0);
            for RungeKuttaStage { register: r, conserved: c } in stages.iter().cycle().take(steps * stages.len()) {
                let change = y * y.cos() / steps as f64;
                register = r[0] * register + r[1] * y + r[2] * change;
                y = c[0] * register + c[1] * y + c[2] * change;
            }
            y
        };
        (solve(steps) - solve(1000)).abs()
    }

    #[test]
    fn the_runge_kutta_methods_have_their_orders() {
        for (stages, order) in [(&SSP_RK3[..], 3.0), (&RK4, 4.0)] {
            assert!(((error(stages, 20) / error(stages, 40)).log2() - order).abs() < 0.15);
        }
    }
}
