//! The first stage, on every grid: damped steps of the preconditioner alone, with no line search.

use fulmar_kernels::{Change, FlowField, KrylovVector, Memento, Norms};
use serde::{Deserialize, Serialize};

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
    pub controls: Controls,
    /// What the preconditioner was built from.
    linearised: Memento,
}

/// All that the stage carries from step to step, but for fields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    pub cfl: f64,
    steps: usize,
    most_steps: usize,
    /// The CFL number and the step at which the preconditioner was built, if the next step can use it.
    built: Option<(f64, usize)>,
}

impl Controls {
    /// From the free stream, which is far from any answer.
    pub fn cold() -> Self {
        Self { cfl: 10.0, steps: 0, most_steps: 40, built: None }
    }

    /// From a coarser grid's solution, or an earlier run's.
    pub fn warm(finest: bool) -> Self {
        Self { cfl: 1e3, most_steps: if finest { 20 } else { 30 }, ..Self::cold() }
    }

    pub fn is_lagged(&self) -> bool {
        self.built.is_some()
    }

    pub fn is_spent(&self) -> bool {
        self.steps >= self.most_steps
    }
}

impl DefectCorrection {
    pub fn new(flow: &FlowField, controls: Controls) -> Result<Self> {
        Ok(Self { controls: Controls { built: None, ..controls }, linearised: flow.remember()? })
    }

    /// Goes on with the preconditioner of an earlier run, whose [`linearised`](Self::linearised) values are given. This
    /// changes the flow's state.
    pub fn resume(
        flow: &mut FlowField,
        multigrid: &mut Multigrid,
        controls: Controls,
        linearised: &[f64],
    ) -> Result<Self> {
        let Some((cfl, _)) = controls.built else { return Self::new(flow, controls) };
        flow.recall(linearised)?;
        flow.evaluate(false)?;
        multigrid.rebuild(flow, cfl, false)?;
        Ok(Self { controls, linearised: flow.remember()? })
    }

    /// What the preconditioner was built from, if the next step can use it.
    pub fn linearised(&self) -> Option<&Memento> {
        self.controls.built.map(|_| &self.linearised)
    }

    /// Takes a step, and undoes it if the residual is no longer finite. `change` is scratch space.
    pub fn step(
        &mut self,
        flow: &mut FlowField,
        multigrid: &mut Multigrid,
        change: &mut KrylovVector,
    ) -> Result<Norms> {
        let controls = &mut self.controls;
        let (built_cfl, built_step) = controls.built.take().map_or_else(
            || {
                flow.remember_in(&mut self.linearised)?;
                multigrid.rebuild(flow, controls.cfl, false).map(|()| (controls.cfl, controls.steps))
            },
            Ok,
        )?;
        multigrid.apply(flow, flow.weighted_residual(), change)?;
        let change = Change(change, -DAMPING);
        let size = flow.begin(change)?;
        flow.advance(change)?;
        controls.steps += 1;
        let norms = flow.evaluate(false)?;
        if !norms.total().is_finite() {
            controls.cfl /= 10.0;
            flow.restore()?;
            return Ok(flow.evaluate(false)?);
        }
        controls.cfl = (2.0 * controls.cfl).min(HIGHEST_CFL);
        let drifted = size.flow > 1.0 || size.turbulence > TURBULENCE_DRIFT;
        if !drifted && controls.cfl <= 2.0 * built_cfl && controls.steps < built_step + LAG {
            controls.built = Some((built_cfl, built_step));
        }
        Ok(norms)
    }
}
