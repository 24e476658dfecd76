//! The globalisation of the steady solver: numbers that a step has shown go in, and what to do next comes out.
//!
//! Nothing here touches a field or knows a turbulence model. This file chooses the stage; each stage's steps have their own.

mod line_search;
mod oscillation;
mod relaxation;

pub use line_search::{FIRST_CFL, LineSearch, NewtonAction, NewtonDirection, NewtonState, SMOOTHING_GOAL};
pub use oscillation::WIDE_RANGE;
pub use relaxation::{DefectCorrectionState, Relaxation};

use line_search::FAR_OFF;

use super::convergence::Convergence;
use crate::solver::results::Status;

/// Below this relative residual a flow is near enough to its answer for Newton's method.
const NEAR_THE_ANSWER: f64 = 3e-4;
/// If defect correction does not get there, Newton's method starts at this CFL number.
const FIRST_CFL_FAR_OFF: f64 = 1e4;
/// After this many steps without a new lowest residual, Newton's method falls back on defect correction, at most so
/// often. It can be caught where there is no root, such as at a separation that must grow.
const IDLE_STEPS: usize = 10;
const MOST_FALLBACKS: usize = 7;
/// It also falls back once its steps have failed down to the first CFL number. Below the second, a run ends.
const FAILED_CFL: f64 = 0.1;
const LOWEST_CFL: f64 = 1e-3;
/// After so many fallbacks, a flow that is still far off is taken to oscillate, which long steps only feed.
const UNCAPPED_FALLBACKS: usize = 3;

/// Where the work on one grid stands.
#[derive(Clone, Copy)]
pub struct Progress {
    pub stage: StageControls,
    pub convergence: Convergence,
    /// How often Newton's method has fallen back on defect correction.
    pub fallbacks: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StageControls {
    DefectCorrection(DefectCorrectionState),
    Newton(NewtonState),
}

impl Progress {
    /// How the work has ended, if it has.
    pub fn verdict(&self) -> Option<Status> {
        match self.stage {
            _ if self.convergence.has_converged() => Some(Status::Converged),
            _ if self.convergence.has_blown_up() => Some(Status::Diverged),
            StageControls::DefectCorrection(state) if state.is_unsteady() => Some(Status::Stalled),
            StageControls::DefectCorrection(state) => (state.cfl < LOWEST_CFL).then_some(Status::Diverged),
            StageControls::Newton(state) => {
                (self.convergence.has_stalled() || state.cfl < LOWEST_CFL).then_some(Status::Stalled)
            }
        }
    }

    /// The stage that should take over on the user's grid, if one should. A coarse grid is left instead.
    pub fn next_stage(&self) -> Option<StageControls> {
        let Self { convergence, fallbacks, .. } = self;
        match self.stage {
            StageControls::DefectCorrection(state) => {
                // A fallback starts near the answer, and has to get past whatever caught Newton's method.
                let is_near =
                    convergence.relative() < NEAR_THE_ANSWER && (*fallbacks == 0 || convergence.has_dropped());
                let cfl = if convergence.relative() < NEAR_THE_ANSWER { FIRST_CFL } else { FIRST_CFL_FAR_OFF };
                ((is_near && !state.follows_front) || state.is_spent() || self.verdict().is_some())
                    .then(|| StageControls::Newton(NewtonState::new(cfl)))
            }
            StageControls::Newton(state) => {
                let has_stagnated = convergence.steps_since_lowest() >= IDLE_STEPS || state.cfl < FAILED_CFL;
                let again = DefectCorrectionState::again(fallbacks + 1);
                let oscillates = *fallbacks >= UNCAPPED_FALLBACKS && convergence.relative() > FAR_OFF;
                (has_stagnated && !convergence.has_converged() && *fallbacks < MOST_FALLBACKS)
                    .then(|| StageControls::DefectCorrection(if oscillates { again.capped() } else { again }))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use fulmar_kernels::{Norms, PerfectGas};

    use super::*;

    /// After steps that have left these shares of the free stream's residual, of which ten orders are asked.
    fn after(stage: StageControls, fallbacks: usize, residuals: &[f64]) -> Progress {
        let norms = |flow| Norms { flow, ..Norms::default() };
        let mut convergence =
            Convergence::new(norms(1.0), 10.0, 100, &PerfectGas::new(1.4, [0.72, 0.9], 0.37, 0.5, 1e6));
        residuals.iter().for_each(|&residual| convergence.update(norms(residual)));
        Progress { stage, convergence, fallbacks }
    }

    #[test]
    fn defect_correction_hands_over_near_the_answer_unless_it_is_a_fallback() {
        let stage = StageControls::DefectCorrection(DefectCorrectionState::cold());
        assert_eq!(after(stage, 0, &[1e-3]).next_stage(), None);
        assert_eq!(after(stage, 0, &[1e-4]).next_stage(), Some(StageControls::Newton(NewtonState::new(FIRST_CFL))));
        assert_eq!(after(stage, 1, &[1e-4]).next_stage(), None);
        let far_off = Some(StageControls::Newton(NewtonState::new(FIRST_CFL_FAR_OFF)));
        assert_eq!(after(stage, 0, &[1e7]).next_stage(), far_off);
    }

    #[test]
    fn newtons_method_falls_back_when_it_stagnates_and_stalls_in_the_end() {
        let stage = StageControls::Newton(NewtonState::new(FIRST_CFL));
        let falling: Vec<f64> = (0..70).map(|step| 0.8f64.powi(step)).collect();
        assert!(after(stage, 0, &falling).next_stage().is_none() && after(stage, 0, &falling).verdict().is_none());
        let again = Some(StageControls::DefectCorrection(DefectCorrectionState::again(3)));
        assert_eq!([10, 11].map(|steps| after(stage, 2, &vec![1e-5; steps]).next_stage()), [None, again]);
        let capped = Some(StageControls::DefectCorrection(DefectCorrectionState::again(4).capped()));
        assert!(
            after(stage, 3, &[1e-3; 11]).next_stage() == capped && after(stage, 3, &[1e-5; 11]).next_stage() != capped
        );
        let last = after(stage, MOST_FALLBACKS, &[1e-5; 61]);
        assert_eq!((last.next_stage(), last.verdict()), (None, Some(Status::Stalled)));
    }

    #[test]
    fn the_verdict_follows_the_residual() {
        let stage = StageControls::Newton(NewtonState::new(FIRST_CFL));
        let verdicts = [1e-9, 1e-11, 1e7, f64::NAN].map(|residual| after(stage, 0, &[residual]).verdict());
        assert_eq!(verdicts, [None, Some(Status::Converged), Some(Status::Diverged), Some(Status::Diverged)]);
    }
}
