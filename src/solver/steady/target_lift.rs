//! Finding the angle of a target lift before the stall.
//!
//! The angle is first an unknown of the iteration itself, which costs little. That answer is kept if its flow is attached:
//! a separated flow may have the same lift at several angles. Otherwise the [`LiftCurve`] is followed from attached flow.

use super::continuation::{self, SolvedFlow};
use super::sequence::GridSequence;
use crate::solver::config::SolverConfig;
use crate::solver::discretisation::{ATTACHED, Incidence};
use crate::solver::error::Result;
use crate::solver::nonlinear::lift_curve::{LiftCurve, Trial};
use crate::solver::results::{LiftPeak, Stage, Status};

/// The orders of magnitude to which a sample is solved, besides its forces' having settled.
const SAMPLE_DROP: f64 = 4.0;
/// How many fallbacks of Newton's method a sample may have before it is given up: after a long step, and after a short one.
const FALLBACKS: [usize; 2] = [1, 3];
/// A sample whose residual stagnates still has a lift, if that has stayed within this share of itself since the first.
const STEADY_LIFT: f64 = 0.005;
/// The most samples whose flows are kept to start from.
const KEPT_FLOWS: usize = 5;

#[derive(Default)]
pub struct TargetLift {
    /// Once the iteration has met a separated flow.
    pub curve: Option<LiftCurve>,
    /// A checkpoint does not hold these. A trial that lacks the flow to start from starts from the free stream.
    flows: Vec<SolvedFlow>,
    /// The least and the greatest lift of the present trial, since its first fallback.
    range: Option<[f64; 2]>,
}

impl TargetLift {
    pub fn resume(curve: Option<LiftCurve>) -> Self {
        Self { curve, ..Self::default() }
    }

    fn trial(&self) -> Option<Trial> {
        self.curve.as_ref().map(LiftCurve::next)
    }

    /// What the present solve may do with the angle, and the orders of magnitude that its residual must fall.
    pub fn aim(&self, config: &SolverConfig) -> (Incidence, f64) {
        match self.trial() {
            None => (Incidence::Attached, config.residual_drop),
            Some(Trial::Root { from, to, .. }) => (Incidence::Between(from, to), config.residual_drop),
            Some(Trial::Origin(alpha) | Trial::Sample { alpha, .. } | Trial::Peak(LiftPeak { alpha, .. })) => {
                (Incidence::Held(alpha), SAMPLE_DROP)
            }
        }
    }

    pub fn peak(&self) -> Option<LiftPeak> {
        self.trial().and_then(|trial| if let Trial::Peak(peak) = trial { Some(peak) } else { None })
    }

    /// Takes how a step of `stage` on the finest grid has left its solve, and gives how that leaves the run. If the run
    /// goes on with another solve, this begins it.
    pub fn after_step(
        &mut self,
        sequence: &mut GridSequence,
        stage: Stage,
        verdict: Option<Status>,
    ) -> Result<Option<Status>> {
        let (Some(target), fallbacks) = (sequence.config.target_cl, sequence.fallbacks()) else { return Ok(verdict) };
        match self.trial() {
            None if stage != Stage::Newton && verdict.is_none() => return Ok(None),
            None => {
                let has_failed = verdict.is_some_and(|status| status != Status::Converged);
                if !has_failed && sequence.grids[0].separated_fraction()? <= ATTACHED {
                    return Ok(verdict);
                }
                self.curve = Some(LiftCurve::new(target, sequence.config.alpha));
            }
            Some(Trial::Root { .. }) => return Ok(verdict),
            // The results are to be those of the peak, so its sample is solved for again.
            Some(Trial::Peak(_)) => {
                return Ok((verdict.is_some() || fallbacks > FALLBACKS[0]).then_some(Status::BeyondStall));
            }
            Some(trial) => {
                let cl = sequence.finest_solver().map_or(f64::NAN, |solver| solver.coefficients.cl);
                let range = self.range.or((fallbacks == 1).then_some([cl; 2]));
                self.range = range.map(|[least, greatest]| [least.min(cl), greatest.max(cl)]);
                let is_narrow = |[least, greatest]: [f64; 2]| greatest - least <= STEADY_LIFT * cl.abs();
                let is_steady = fallbacks > FALLBACKS[0] && self.range.is_some_and(is_narrow);
                let is_given_up =
                    trial != Trial::Origin(0.0) && fallbacks > FALLBACKS[usize::from(trial.is_decisive())];
                let has_ended = verdict.is_some() || is_steady || is_given_up;
                if !has_ended || !self.add_sample(sequence, is_steady || verdict == Some(Status::Converged))? {
                    return Ok(verdict);
                }
            }
        }
        self.begin_trial(sequence).map(|()| None)
    }

    /// Says whether the curve can be followed on.
    fn add_sample(&mut self, sequence: &mut GridSequence, has_lift: bool) -> Result<bool> {
        let (grid, Some(curve)) = (&mut sequence.grids[0], &mut self.curve) else { return Ok(false) };
        let (alpha, cl, separated) = (grid.alpha(), grid.coefficients()?.cl, grid.separated_fraction()?);
        tracing::debug!(alpha, cl, separated, has_lift, "lift curve");
        self.range = None;
        self.flows.retain(|flow| flow.alpha != alpha);
        if has_lift {
            self.flows.sort_by(|a, b| (a.alpha - alpha).abs().total_cmp(&(b.alpha - alpha).abs()));
            self.flows.truncate(KEPT_FLOWS - 1);
            self.flows.push(SolvedFlow { alpha, cl, state: grid.flow.grid.read_state()? });
        }
        let goes_on = curve.add(has_lift.then_some(cl), separated > ATTACHED);
        if matches!(curve.next(), Trial::Origin(_)) {
            self.flows.clear();
        }
        Ok(goes_on)
    }

    /// Starts from the line through the trial's first flow and the one before that.
    fn begin_trial(&self, sequence: &mut GridSequence) -> Result<()> {
        sequence.start_cold(self.aim(&sequence.config))?;
        let (alpha, from) = match self.trial() {
            None | Some(Trial::Origin(_)) => return Ok(()),
            Some(Trial::Sample { alpha, from } | Trial::Root { alpha, from, .. }) => (alpha, from),
            Some(Trial::Peak(peak)) => (peak.alpha, peak.alpha),
        };
        let direction = self.curve.as_ref().map_or(1.0, LiftCurve::direction);
        let behind = |flow: &SolvedFlow| direction * (from - flow.alpha);
        let mut line: Vec<_> = self.flows.iter().filter(|flow| behind(flow) > -1e-9).collect();
        line.sort_by(|a, b| behind(b).total_cmp(&behind(a)));
        if line.last().is_none_or(|flow| behind(flow) > 1e-9) {
            return Ok(());
        }
        let state = continuation::extrapolate(&line[line.len().saturating_sub(2)..], alpha, &sequence.config);
        sequence.start_at(alpha, &state)
    }
}
