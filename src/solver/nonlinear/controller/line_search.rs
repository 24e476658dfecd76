//! The length of a Newton step, and the CFL number and the linear solver of the next.

use fulmar_kernels::StepSize;
use serde::{Deserialize, Serialize};

use super::relaxation;

pub const FIRST_CFL: f64 = 1e6;
const HIGHEST_CFL: f64 = 1e9;
/// The factors on the CFL number after a good step, a poor one and a rejected one.
const GROWTH: f64 = 4.0;
const CUT: f64 = 0.3;
const DEEP_CUT: f64 = 0.1;
/// Above this CFL number the pseudo-time term hardly shortens a step, so a cut starts from here.
const EFFECTIVE_CFL: f64 = 3e4;
/// Above this relative residual and below the first CFL number, steps follow a transient. Their forcing term is the second.
pub(super) const FAR_OFF: f64 = 1e-4;
const LOOSE_FORCING: f64 = 0.3;
/// The shares of its residual above which a linear solve is slow, poor, and of no use.
const SLOW_SOLVE: f64 = 0.3;
const POOR_SOLVE: f64 = 0.5;
const FAILED_SOLVE: f64 = 0.99;
const HALVINGS: usize = 3;
/// A step is poor if it is shortened below this.
const SHORT_STEP: f64 = 0.3;
/// A step may raise the residual on its way to the answer: by the first factor, or by the second after post-smoothing.
const RISE: f64 = 2.0;
const SMOOTHED_RISE: f64 = 3.0;
/// A first trial is post-smoothed if it leaves more than this share of the residual.
pub const SMOOTHING_GOAL: f64 = 0.7;
/// A step is small below this size.
const SMALL_STEP: f64 = 0.05;

/// All that Newton's method carries from step to step, but for fields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewtonState {
    pub cfl: f64,
    /// Set once the linear solve of a small step has been slow. All later cycles then smooth more.
    #[serde(default, rename = "is_thorough")]
    pub has_extra_sweeps: bool,
    /// Set once a linear solve has run out of vectors. All later ones then recycle a subspace.
    #[serde(default)]
    pub is_recycling: bool,
}

/// What the linear solve has shown. Here and below, residuals are over that at the step's start.
#[derive(Clone, Copy)]
pub struct NewtonDirection {
    pub linear_residual: f64,
    pub forcing: f64,
    pub size: StepSize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NewtonAction {
    /// Go this share of the way from the step's start, and [report](LineSearch::after_trial).
    Try {
        length: f64,
    },
    /// Go on by defect correction, and [report](LineSearch::after_smoothing).
    PostSmooth {
        cfl: f64,
    },
    Accept,
    Reject,
}

/// The decisions of one step.
pub struct LineSearch<'a> {
    state: &'a mut NewtonState,
    direction: NewtonDirection,
    halvings: usize,
}

impl NewtonState {
    pub fn new(cfl: f64) -> Self {
        Self { cfl, has_extra_sweeps: false, is_recycling: false }
    }

    /// The forcing term of a step from this relative residual, if it need not be solved well.
    pub fn loose_forcing(&self, residual: f64) -> Option<f64> {
        (residual > FAR_OFF && self.cfl < FIRST_CFL).then_some(LOOSE_FORCING)
    }

    fn cut(&mut self, factor: f64) {
        self.cfl = self.cfl.min(EFFECTIVE_CFL) * factor;
    }
}

impl<'a> LineSearch<'a> {
    pub fn new(state: &'a mut NewtonState, direction: NewtonDirection) -> Self {
        state.is_recycling |= direction.linear_residual > direction.forcing;
        Self { state, direction, halvings: 0 }
    }

    /// The trial that is due, if any is.
    pub fn next_trial(&mut self) -> NewtonAction {
        if self.direction.linear_residual < FAILED_SOLVE && self.halvings <= HALVINGS {
            return NewtonAction::Try { length: self.length() };
        }
        self.state.cut(DEEP_CUT);
        NewtonAction::Reject
    }

    /// `residual` has the pseudo-time term.
    pub fn after_trial(&mut self, residual: f64) -> NewtonAction {
        let (NewtonDirection { linear_residual, size, .. }, length) = (self.direction, self.length());
        if self.halvings == 0 && residual.is_finite() && residual > SMOOTHING_GOAL {
            return NewtonAction::PostSmooth { cfl: self.state.cfl.min(relaxation::HIGHEST_CFL) };
        }
        if residual.is_nan() || residual >= RISE {
            return self.halve();
        }
        let (state, is_good) = (&mut *self.state, length == 1.0 && residual <= 1.0 && linear_residual <= POOR_SOLVE);
        state.has_extra_sweeps |= linear_residual > SLOW_SOLVE && size.flow < SMALL_STEP;
        if is_good {
            state.cfl = (GROWTH * state.cfl).min(HIGHEST_CFL);
        } else if length < SHORT_STEP || linear_residual > POOR_SOLVE {
            state.cut(CUT);
        }
        NewtonAction::Accept
    }

    pub fn after_smoothing(&mut self, residual: f64) -> NewtonAction {
        if residual.is_nan() || residual >= SMOOTHED_RISE {
            return self.halve();
        }
        if residual > 1.0 || self.direction.linear_residual > POOR_SOLVE {
            self.state.cut(CUT);
        }
        NewtonAction::Accept
    }

    fn halve(&mut self) -> NewtonAction {
        self.halvings += 1;
        self.next_trial()
    }

    /// The first is the longest that is safe in every cell.
    fn length(&self) -> f64 {
        0.5f64.powi(self.halvings as i32) / self.direction.size.flow.max(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::NewtonAction::*;
    use super::*;

    /// The actions of a step whose trials and smoothings leave these residuals, and the state after it.
    fn search(linear_residual: f64, size: f64, residuals: &[f64]) -> (Vec<NewtonAction>, NewtonState) {
        let (mut state, size) = (NewtonState::new(1e3), StepSize { flow: size, turbulence: 0.0 });
        let mut search = LineSearch::new(&mut state, NewtonDirection { linear_residual, forcing: 0.05, size });
        let mut actions = vec![search.next_trial()];
        for &residual in residuals {
            let is_trial = matches!(actions.last(), Some(Try { .. }));
            actions.push(if is_trial { search.after_trial(residual) } else { search.after_smoothing(residual) });
        }
        (actions, state)
    }

    #[test]
    fn a_good_step_is_taken_whole_and_raises_the_cfl_number() {
        let (actions, state) = search(0.04, 0.5, &[0.05]);
        assert_eq!((actions, state.cfl, state.is_recycling), (vec![Try { length: 1.0 }, Accept], 4e3, false));
    }

    #[test]
    fn a_step_that_gains_little_is_post_smoothed() {
        let (actions, state) = search(0.04, 0.5, &[0.9, 0.3]);
        assert_eq!((&actions[1..], state.cfl), (&[PostSmooth { cfl: 1e3 }, Accept][..], 1e3));
    }

    #[test]
    fn a_poor_linear_solve_cuts_the_cfl_number_and_strengthens_the_solver() {
        let (actions, state) = search(0.6, 0.01, &[0.6]);
        assert_eq!((actions[1], state.cfl, state.is_recycling, state.has_extra_sweeps), (Accept, 300.0, true, true));
    }

    #[test]
    fn a_cut_from_a_huge_cfl_number_reaches_steps_that_are_short_and_loosely_solved() {
        let mut state = NewtonState::new(HIGHEST_CFL);
        assert_eq!(state.loose_forcing(1e-2), None);
        state.cut(DEEP_CUT);
        assert_eq!((state.cfl, state.loose_forcing(1e-2), state.loose_forcing(1e-6)), (3e3, Some(0.3), None));
    }

    #[test]
    fn a_bad_step_is_halved_three_times_and_then_rejected() {
        let (actions, state) = search(0.04, 2.0, &[9.0, 5.0, f64::NAN, 3.0, 2.5]);
        let lengths = [0.25, 0.125, 0.0625].map(|length| Try { length });
        assert_eq!((actions[0], &actions[2..5], actions[5]), (Try { length: 0.5 }, &lengths[..], Reject));
        assert_eq!(state.cfl, 100.0);
        assert_eq!([1.0, f64::NAN].map(|left| search(left, 0.5, &[]).0[0]), [Reject; 2]);
    }
}
