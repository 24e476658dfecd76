//! The CFL number of defect correction, the age of its preconditioner, and the length of the stage.

use fulmar_kernels::StepSize;
use serde::{Deserialize, Serialize};

pub const HIGHEST_CFL: f64 = 1e5;
/// A separated flow that longer steps throw about stays in bounds at this CFL number.
const STABLE_CFL: f64 = 300.0;
/// A residual that rises above this share of the free stream's is that of such a flow.
const RISING: f64 = 0.5;
/// The most steps that one preconditioner serves.
const LAG: usize = 4;
/// A relative change of turbulence, in any cell, that outdates the preconditioner. Near transition the source's
/// derivative changes tenfold over such a step, and a cell that keeps the old one oscillates.
const TURBULENCE_DRIFT: f64 = 0.5;
/// A strong shock is taken to be moving below this CFL number, for at most so many steps on a grid.
const SETTLED_CFL: f64 = 100.0;
const MOST_WAITS: usize = 150;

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
    /// Whether the CFL number is kept to the stable one.
    #[serde(default, rename = "is_gentle")]
    is_capped: bool,
}

/// What a step has shown.
#[derive(Clone, Copy)]
pub struct Relaxation {
    pub size: StepSize,
    /// The flow's residual over the free stream's, before the step and after it.
    pub residuals: [f64; 2],
    /// Whether the scheme has its sensor of strong shocks.
    pub strong_shocks: bool,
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
    pub(super) fn again(fallback: usize) -> Self {
        Self { cfl: 1e3, most_steps: (10 << fallback.min(5)).min(240), ..Self::cold() }
    }

    /// The CFL number and the angle of attack that the preconditioner was built for, if the next step can use it.
    pub fn preconditioner(&self) -> Option<(f64, f64)> {
        self.built.map(|(cfl, _)| (cfl, self.built_alpha))
    }

    /// Notes that it has been built for the next step.
    pub fn set_preconditioner(&mut self, alpha: f64) {
        (self.built, self.built_alpha) = (Some((self.cfl, self.steps)), alpha);
    }

    /// With short steps the lift lags too far behind the angle of attack to steer by.
    pub fn may_steer(&self) -> bool {
        self.cfl >= STABLE_CFL
    }

    /// Says whether the step is kept.
    pub fn observe(&mut self, Relaxation { size, residuals: [before, after], strong_shocks }: Relaxation) -> bool {
        let is_large = size.flow > 1.0;
        self.steps += 1;
        if !after.is_finite() {
            (self.cfl, self.built) = (self.cfl / 10.0, None);
            return false;
        }
        self.cfl = if strong_shocks && is_large {
            // It moves a cell in a few steps, and only at a low CFL number.
            (0.5 * self.cfl).max(2.0)
        } else {
            (self.cfl * if strong_shocks { 1.5 } else { 2.0 }).min(if self.is_capped {
                STABLE_CFL
            } else {
                HIGHEST_CFL
            })
        };
        self.waits += usize::from(strong_shocks && self.cfl < SETTLED_CFL && self.waits < MOST_WAITS);
        let has_drifted = is_large || size.turbulence > TURBULENCE_DRIFT;
        let serves = |&(cfl, step): &(f64, usize)| self.cfl <= 2.0 * cfl && self.steps < step + LAG;
        self.built = self.built.filter(|built| !has_drifted && serves(built));
        if after > before.max(RISING) && !strong_shocks {
            *self = self.capped();
        }
        true
    }

    /// With short steps for the rest of the stage.
    pub(super) fn capped(self) -> Self {
        if self.cfl > STABLE_CFL { Self { cfl: STABLE_CFL, built: None, is_capped: true, ..self } } else { self }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.steps >= self.most_steps + self.waits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(size: f64, residuals: [f64; 2], strong_shocks: bool) -> Relaxation {
        Relaxation { size: StepSize { flow: size, turbulence: 0.0 }, residuals, strong_shocks }
    }

    fn cfls(state: &mut DefectCorrectionState, step: Relaxation, count: usize) -> Vec<f64> {
        Vec::from_iter((0..count).map(|_| if state.observe(step) { state.cfl } else { f64::NAN }))
    }

    #[test]
    fn the_cfl_number_grows_until_the_residual_rises_far() {
        let mut state = DefectCorrectionState::warm(true, false);
        assert_eq!(cfls(&mut state, step(0.1, [0.1, 0.05], false), 8)[5..], [64e3, HIGHEST_CFL, HIGHEST_CFL]);
        assert_eq!(cfls(&mut state, step(0.1, [0.05, 0.1], false), 1), [HIGHEST_CFL]);
        assert_eq!(cfls(&mut state, step(0.1, [0.1, 0.6], false), 1), [STABLE_CFL]);
        assert_eq!(cfls(&mut state, step(0.1, [0.6, 0.1], false), 2), [STABLE_CFL; 2]);
    }

    #[test]
    fn a_step_that_overflows_is_undone_and_shortened() {
        let mut state = DefectCorrectionState::cold();
        state.set_preconditioner(0.0);
        assert!(!state.observe(step(0.1, [1.0, f64::NAN], false)));
        assert_eq!((state.cfl, state.preconditioner()), (1.0, None));
    }

    #[test]
    fn a_preconditioner_serves_until_the_steps_or_the_flow_have_changed() {
        let served = |cfl, step| {
            let mut state = DefectCorrectionState { cfl, ..DefectCorrectionState::cold() };
            state.set_preconditioner(0.0);
            (1..).find(|_| state.observe(step) && state.preconditioner().is_none()).unwrap()
        };
        let [small, large, rising] =
            [step(0.1, [0.1, 0.05], false), step(2.0, [0.1, 0.05], false), step(0.1, [0.1, 0.6], false)];
        assert_eq!([served(HIGHEST_CFL, small), served(10.0, small)], [LAG, 2]);
        assert_eq!([served(HIGHEST_CFL, large), served(HIGHEST_CFL, rising)], [1, 1]);
    }

    #[test]
    fn the_steps_of_a_moving_shock_do_not_count_for_ever() {
        let length = |strong_shocks| {
            let mut state = DefectCorrectionState::warm(true, strong_shocks);
            (1..).find(|_| state.observe(step(2.0, [0.1, 0.1], strong_shocks)) && state.is_spent()).unwrap()
        };
        assert_eq!([length(false), length(true)], [20, 20 + MOST_WAITS]);
    }
}
