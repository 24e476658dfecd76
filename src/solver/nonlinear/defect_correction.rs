//! The first stage, on every grid: damped steps of the preconditioner alone, with no line search.

use fulmar_kernels::{Change, FlowField, KrylovVector, Norms, Snapshot, StepSize};
use serde::{Deserialize, Serialize};

use crate::solver::discretisation::Discretisation;
use crate::solver::error::Result;
use crate::solver::linear::multigrid::Multigrid;

/// The first-order matrix underestimates the second-order scheme's response to short waves.
const DAMPING: f64 = 1.0 / 1.4;
pub const HIGHEST_CFL: f64 = 1e5;
/// A separated flow that longer steps throw about stays in bounds at this CFL number.
const CFL_CAP: f64 = 300.0;
/// The most steps that one preconditioner serves.
const LAG: usize = 4;
/// A relative change of turbulence, in any cell, that outdates the preconditioner. Near transition the source's
/// derivative changes tenfold over such a step, and a cell that keeps the old one oscillates.
const TURBULENCE_DRIFT: f64 = 0.5;

/// A strong shock is taken to be moving below this CFL number, for at most so many steps on a grid.
const SETTLED_CFL: f64 = 100.0;
const MOST_WAITS: usize = 150;

pub struct DefectCorrection {
    pub controls: DefectCorrectionState,
    /// What the preconditioner was built from.
    linearised: Snapshot,
}

/// All that the stage carries from step to step, but for fields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DefectCorrectionState {
    pub cfl: f64,
    steps: usize,
    most_steps: usize,
    /// The CFL number and the step at which the preconditioner was built, if the next step can use it.
    built: Option<(f64, usize)>,
    /// The angle of attack then.
    #[serde(default)]
    built_alpha: f64,
    /// The steps that do not count towards the most.
    #[serde(default)]
    waits: usize,
    #[serde(default, rename = "is_gentle")]
    is_capped: bool,
}

impl DefectCorrectionState {
    /// From the free stream, which is far from any answer.
    pub fn cold() -> Self {
        Self { cfl: 10.0, steps: 0, most_steps: 40, built: None, built_alpha: 0.0, waits: 0, is_capped: false }
    }

    /// From a coarser grid's solution, or an earlier run's. A strong shock must first find its cells.
    pub fn warm(finest: bool, strong_shocks: bool) -> Self {
        let cfl = if strong_shocks { 5.0 } else { 1e3 };
        Self { cfl, most_steps: if finest { 20 } else { 30 }, ..Self::cold() }
    }

    /// After Newton's method has made no headway for the `fallback`th time. A separation takes hundreds of steps to grow.
    pub fn again(fallback: usize) -> Self {
        Self { cfl: 1e3, most_steps: (10 << fallback.min(5)).min(240), ..Self::cold() }
    }

    /// A strong shock moves a cell in a few steps, and only at a low CFL number. While it `moves`, steps do not count.
    fn follow_shock(&mut self, moves: bool) {
        self.cfl = if moves { (0.5 * self.cfl).max(2.0) } else { (1.5 * self.cfl).min(HIGHEST_CFL) };
        self.waits += usize::from(self.cfl < SETTLED_CFL && self.waits < MOST_WAITS);
    }

    /// Keeps the rest of the stage's steps short.
    pub fn cap_cfl(&mut self) {
        if self.cfl > CFL_CAP {
            *self = Self { cfl: CFL_CAP, built: None, is_capped: true, ..*self };
        }
    }

    pub fn is_lagged(&self) -> bool {
        self.built.is_some()
    }

    pub fn is_spent(&self) -> bool {
        self.steps >= self.most_steps + self.waits
    }
}

impl DefectCorrection {
    pub fn new(flow: &FlowField, controls: DefectCorrectionState) -> Result<Self> {
        Ok(Self { controls: DefectCorrectionState { built: None, ..controls }, linearised: flow.snapshot()? })
    }

    /// Goes on with the preconditioner of an earlier run, whose [`linearised`](Self::linearised) values are given. This
    /// changes the flow's state.
    pub fn resume(
        grid: &mut Discretisation,
        multigrid: &mut Multigrid,
        controls: DefectCorrectionState,
        linearised: &[f64],
    ) -> Result<Self> {
        let Some((cfl, _)) = controls.built else { return Self::new(&grid.flow, controls) };
        grid.flow.write_snapshot(linearised)?;
        grid.set_alpha(controls.built_alpha)?;
        grid.evaluate(false)?;
        multigrid.rebuild(&mut grid.flow, cfl, false)?;
        Ok(Self { controls, linearised: grid.flow.snapshot()? })
    }

    /// What the preconditioner was built from, if the next step can use it.
    pub fn linearised(&self) -> Option<&Snapshot> {
        self.controls.built.map(|_| &self.linearised)
    }

    /// Takes a step, and undoes it if the residual is no longer finite. `change` is scratch space.
    pub fn step(
        &mut self,
        grid: &mut Discretisation,
        multigrid: &mut Multigrid,
        change: &mut KrylovVector,
    ) -> Result<Norms> {
        let controls = &mut self.controls;
        let (built_cfl, built_step) = controls.built.take().map_or_else(
            || {
                grid.flow.snapshot_into(&mut self.linearised)?;
                controls.built_alpha = grid.alpha();
                multigrid.rebuild(&mut grid.flow, controls.cfl, false).map(|()| (controls.cfl, controls.steps))
            },
            Ok,
        )?;
        // With short steps the lift lags too far behind the angle to steer by.
        let (alpha, alpha_towards_target) =
            (grid.alpha(), if controls.cfl >= CFL_CAP { grid.alpha_towards_target()? } else { grid.alpha() });
        let (size, norms) = relax(grid, multigrid, change, alpha_towards_target)?;
        controls.steps += 1;
        if !norms.total().is_finite() {
            controls.cfl /= 10.0;
            grid.flow.restore()?;
            grid.set_alpha(alpha)?;
            return grid.evaluate(false);
        }
        if multigrid.strong_shocks {
            controls.follow_shock(size.flow > 1.0);
        } else {
            controls.cfl = (2.0 * controls.cfl).min(if controls.is_capped { CFL_CAP } else { HIGHEST_CFL });
        }
        let drifted = size.flow > 1.0 || size.turbulence > TURBULENCE_DRIFT;
        if !drifted && controls.cfl <= 2.0 * built_cfl && controls.steps < built_step + LAG {
            controls.built = Some((built_cfl, built_step));
        }
        Ok(norms)
    }
}

/// Moves the state by the preconditioner's answer to its residual, and a stream that has a target to `alpha`. `change`
/// is scratch space.
pub fn relax(
    grid: &mut Discretisation,
    multigrid: &mut Multigrid,
    change: &mut KrylovVector,
    alpha: f64,
) -> Result<(StepSize, Norms)> {
    multigrid.apply(&grid.flow, grid.flow.weighted_residual(), change)?;
    let size = grid.flow.begin(Change(change, -DAMPING))?;
    grid.flow.advance(Change(change, -DAMPING))?;
    grid.set_alpha(alpha)?;
    Ok((size, grid.evaluate(false)?))
}
