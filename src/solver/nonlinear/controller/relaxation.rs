//! The CFL number of defect correction, the age of its preconditioner, and the length of the stage.

use fulmar_kernels::StepSize;
use serde::{Deserialize, Serialize};

use super::NEAR_THE_ANSWER;
use super::oscillation::LiftRecord;
use crate::solver::results::Coefficients;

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
/// A strong shock moves a cell in a few steps, and only at a low CFL number. Steps that are too large halve that, down to
/// the first of these. Those below the second do not count, up to so many on a grid.
const LOWEST_HALVED_CFL: f64 = 2.0;
const SETTLED_CFL: f64 = 100.0;
const MOST_WAITS: usize = 150;
/// A step that is this many times too large is undone, unless its CFL number is as low as the second.
const WILD_STEP: f64 = 10.0;
const SHORT_CFL: f64 = 20.0;
/// Near the answer, a relative change of turbulence above this is that of a transition front. It moves about a cell in a
/// step of either stage, so the finest grid takes up to so many more of these cheap ones.
const MOVING_FRONT: f64 = 0.04;
const FRONT_STEPS: usize = 40;
/// The longest stage. A separation takes hundreds of steps to grow.
const MOST_STEPS: usize = 240;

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
    #[serde(default)]
    watch: Watch,
    /// How many more steps may follow a front, and whether the last did.
    #[serde(default)]
    front_steps: usize,
    #[serde(default)]
    pub(super) follows_front: bool,
}

/// How far the stage has got in finding that the flow has no steady state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Watch {
    #[default]
    Off,
    /// Newton's method has failed.
    Suspecting(LiftRecord),
    /// The lift has then oscillated, which long steps may have caused. This is the second half of a stage of short ones.
    Confirming(LiftRecord),
}

/// What a step has shown.
#[derive(Clone, Copy)]
pub struct Relaxation {
    pub size: StepSize,
    /// The flow's residual over the free stream's, before the step and after it.
    pub residuals: [f64; 2],
}

impl DefectCorrectionState {
    /// From the free stream, which is far from any answer.
    pub fn cold() -> Self {
        let (built, built_alpha, steps, waits, is_capped, watch, front_steps, follows_front) = Default::default();
        Self {
            cfl: 10.0,
            steps,
            most_steps: 40,
            built,
            built_alpha,
            waits,
            is_capped,
            watch,
            front_steps,
            follows_front,
        }
    }

    /// From a coarser grid's solution, or an earlier run's.
    pub fn warm(finest: bool) -> Self {
        let (most_steps, front_steps) = if finest { (20, FRONT_STEPS) } else { (30, 0) };
        Self { cfl: 1e3, most_steps, front_steps, ..Self::cold() }
    }

    /// After Newton's method has made no headway for the `fallback`th time.
    pub(super) fn again(fallback: usize) -> Self {
        let watch = Watch::Suspecting(LiftRecord::default());
        Self { most_steps: (10 << fallback.min(5)).min(MOST_STEPS), watch, ..Self::warm(true) }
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
    pub fn observe(&mut self, Relaxation { size, residuals: [before, after] }: Relaxation) -> bool {
        let is_large = size.flow > 1.0;
        self.steps += 1;
        if !after.is_finite() || (size.flow > WILD_STEP && self.cfl > SHORT_CFL) {
            (self.cfl, self.built) = (self.cfl / 10.0, None);
            return false;
        }
        let highest = if self.is_capped { STABLE_CFL } else { HIGHEST_CFL };
        self.cfl = if is_large { (0.5 * self.cfl).max(LOWEST_HALVED_CFL) } else { (2.0 * self.cfl).min(highest) };
        self.waits += usize::from(self.cfl < SETTLED_CFL && self.waits < MOST_WAITS);
        self.follows_front = self.front_steps > 0 && after < NEAR_THE_ANSWER && size.turbulence > MOVING_FRONT;
        if self.follows_front {
            (self.front_steps, self.most_steps) = (self.front_steps - 1, self.most_steps + 1);
        }
        let has_drifted = is_large || size.turbulence > TURBULENCE_DRIFT;
        let serves = |&(cfl, step): &(f64, usize)| self.cfl <= 2.0 * cfl && self.steps < step + LAG;
        self.built = self.built.filter(|built| !has_drifted && serves(built));
        if after > before.max(RISING) {
            *self = self.capped();
        }
        true
    }

    /// Takes the forces after a step. A fallback that ends with an oscillating lift goes on with short steps.
    pub fn observe_forces(&mut self, forces: Coefficients) {
        let is_spent = self.is_spent();
        match &mut self.watch {
            Watch::Confirming(record) if self.steps > MOST_STEPS / 2 => record.add(forces),
            Watch::Suspecting(record) => {
                record.add(forces);
                if is_spent && record.oscillates() {
                    let watch = Watch::Confirming(LiftRecord::default());
                    *self = Self { most_steps: MOST_STEPS, watch, ..Self::warm(true) }.capped();
                }
            }
            _ => {}
        }
    }

    /// Whether even short steps have kept the lift oscillating, to the end of the stage.
    pub(super) fn is_unsteady(&self) -> bool {
        self.is_spent() && matches!(self.watch, Watch::Confirming(record) if record.oscillates())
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

    fn step(size: f64, residuals: [f64; 2]) -> Relaxation {
        Relaxation { size: StepSize { flow: size, turbulence: 0.0 }, residuals }
    }

    fn cfls(state: &mut DefectCorrectionState, step: Relaxation, count: usize) -> Vec<f64> {
        Vec::from_iter((0..count).map(|_| if state.observe(step) { state.cfl } else { f64::NAN }))
    }

    #[test]
    fn the_cfl_number_grows_until_the_residual_rises_far() {
        let mut state = DefectCorrectionState::warm(true);
        assert_eq!(cfls(&mut state, step(0.1, [0.1, 0.05]), 8)[5..], [64e3, HIGHEST_CFL, HIGHEST_CFL]);
        assert_eq!(cfls(&mut state, step(0.1, [0.05, 0.1]), 1), [HIGHEST_CFL]);
        assert_eq!(cfls(&mut state, step(0.1, [0.1, 0.6]), 1), [STABLE_CFL]);
        assert_eq!(cfls(&mut state, step(0.1, [0.6, 0.1]), 2), [STABLE_CFL; 2]);
    }

    #[test]
    fn a_step_that_overflows_is_undone_and_shortened() {
        let mut state = DefectCorrectionState::cold();
        state.set_preconditioner(0.0);
        assert!(!state.observe(step(0.1, [1.0, f64::NAN])));
        assert_eq!((state.cfl, state.preconditioner()), (1.0, None));
    }

    #[test]
    fn a_preconditioner_serves_until_the_steps_or_the_flow_have_changed() {
        let served = |cfl, step| {
            let mut state = DefectCorrectionState { cfl, ..DefectCorrectionState::cold() };
            state.set_preconditioner(0.0);
            (1..).find(|_| state.observe(step) && state.preconditioner().is_none()).unwrap()
        };
        let [small, large, rising] = [step(0.1, [0.1, 0.05]), step(2.0, [0.1, 0.05]), step(0.1, [0.1, 0.6])];
        assert_eq!([served(HIGHEST_CFL, small), served(10.0, small)], [LAG, 2]);
        assert_eq!([served(HIGHEST_CFL, large), served(HIGHEST_CFL, rising)], [1, 1]);
    }

    #[test]
    fn large_steps_halve_the_cfl_number_and_wild_ones_are_undone() {
        let mut state = DefectCorrectionState::warm(true);
        assert!(!state.observe(step(50.0, [0.1, 0.1])) && !state.observe(step(50.0, [0.1, 0.1])));
        assert_eq!(cfls(&mut state, step(50.0, [0.1, 0.1]), 4), [5.0, 2.5, 2.0, 2.0]);
    }

    #[test]
    fn the_steps_of_a_moving_shock_do_not_count_for_ever() {
        let length = |size| {
            let mut state = DefectCorrectionState::warm(true);
            (1..).find(|_| state.observe(step(size, [0.1, 0.1])) && state.is_spent()).unwrap()
        };
        assert_eq!([length(0.5), length(2.0)], [20, 20 + MOST_WAITS]);
    }

    #[test]
    fn a_front_is_followed_for_a_while_on_the_finest_grid() {
        let followed = |finest, residual| {
            let mut state = DefectCorrectionState::warm(finest);
            let step = Relaxation { size: StepSize { flow: 0.01, turbulence: 0.3 }, residuals: [residual; 2] };
            (0..).find(|_| state.observe(step) && !state.follows_front).unwrap()
        };
        assert_eq!([followed(true, 1e-4), followed(true, 1e-2), followed(false, 1e-4)], [FRONT_STEPS, 0, 0]);
    }

    #[test]
    fn a_flow_is_unsteady_if_short_steps_too_keep_its_lift_oscillating() {
        let end = |fallback, amplitude: fn(f64) -> f64| {
            let mut state = DefectCorrectionState::again(fallback);
            let steps = (1..).find(|&n| {
                let cl = 1.0 + amplitude(state.cfl) * (0.5 * f64::from(n)).sin();
                state.observe(step(0.1, [0.1, 0.1]));
                state.observe_forces(Coefficients { cl, ..Coefficients::default() });
                state.is_spent()
            });
            (steps.unwrap(), state.is_unsteady())
        };
        assert_eq!([end(1, |_| 0.2), end(2, |_| 0.001), end(2, |_| 0.2)], [(260, true), (40, false), (280, true)]);
        assert_eq!(end(2, |cfl| if cfl > STABLE_CFL { 0.2 } else { 0.0 }), (280, false));
    }
}
