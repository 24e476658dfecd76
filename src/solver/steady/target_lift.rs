//! Finding the angle of a target lift before the stall.
//!
//! The angle is first an unknown of the iteration itself, which costs little. That answer is kept if its flow is attached:
//! a separated flow may have the same lift at several angles. Otherwise the [`LiftCurve`] is followed from attached flow.

use super::Steady;
use super::continuation::{self, Known};
use super::lift_curve::{LiftCurve, Trial};
use crate::solver::discretisation::freestream::{ATTACHED, Incidence};
use crate::solver::results::{LiftPeak, Stage};
use crate::solver::{Result, Status};

/// The orders of magnitude to which a sample is solved, besides its forces' having settled.
const SAMPLE_DROP: f64 = 4.0;
/// How often Newton's method may hand back before a sample is given up: after a long step, and after a short one.
const FALLBACKS: [usize; 2] = [1, 3];
/// A sample whose residual is caught still has a lift, if that has stayed within this share of itself since the first time.
const STEADY_LIFT: f64 = 0.005;
/// The most samples whose flows are kept to start from.
const KEPT_FLOWS: usize = 5;

/// A lift curve that is being followed.
pub struct LiftSearch {
    pub curve: LiftCurve,
    /// A checkpoint does not hold these. A trial that lacks the flow to start from starts from the free stream.
    flows: Vec<Known>,
    /// The least and the greatest lift of the present trial, since Newton's method first handed back.
    range: Option<[f64; 2]>,
}

impl From<LiftCurve> for LiftSearch {
    fn from(curve: LiftCurve) -> Self {
        Self { curve, flows: Vec::new(), range: None }
    }
}

impl Steady {
    fn trial(&self) -> Option<Trial> {
        self.search.as_ref().map(|search| search.curve.next())
    }

    /// What the present solve may do with the angle, and the orders of magnitude that its residual must fall.
    pub(super) fn aim(&self) -> (Incidence, f64) {
        match self.trial() {
            None => (Incidence::Attached, self.config.residual_drop),
            Some(Trial::Root { from, to, .. }) => (Incidence::Between(from, to), self.config.residual_drop),
            Some(Trial::Origin(alpha) | Trial::Sample { alpha, .. } | Trial::Peak(LiftPeak { alpha, .. })) => {
                (Incidence::Held(alpha), SAMPLE_DROP)
            }
        }
    }

    pub(super) fn lift_peak(&self) -> Option<LiftPeak> {
        self.trial().and_then(|trial| if let Trial::Peak(peak) = trial { Some(peak) } else { None })
    }

    /// Takes how a step of `stage` on the finest grid has left its solve, and gives how that leaves the run. If the run
    /// goes on with another solve, this begins it.
    pub(super) fn seek_lift(&mut self, target: f64, stage: Stage, verdict: Option<Status>) -> Result<Option<Status>> {
        match self.trial() {
            None if stage != Stage::Newton && verdict.is_none() => return Ok(None),
            None => {
                let has_failed = verdict.is_some_and(|status| status != Status::Converged);
                if !has_failed && self.grids[0].separated_fraction()? <= ATTACHED {
                    return Ok(verdict);
                }
                self.search = Some(LiftCurve::new(target, self.config.alpha).into());
            }
            Some(Trial::Root { .. }) => return Ok(verdict),
            // The results are to be those of the peak, so its sample is solved for again.
            Some(Trial::Peak(_)) => {
                let has_ended =
                    verdict.is_some() || self.attempt.as_ref().is_some_and(|of| of.fallbacks() > FALLBACKS[0]);
                return Ok(has_ended.then_some(Status::BeyondStall));
            }
            Some(trial) => {
                let (Some(attempt), Some(search)) = (&self.attempt, &mut self.search) else { return Ok(verdict) };
                let (fallbacks, cl) = (attempt.fallbacks(), attempt.coefficients.cl);
                let range = search.range.or((fallbacks == 1).then_some([cl; 2]));
                search.range = range.map(|[least, greatest]| [least.min(cl), greatest.max(cl)]);
                let is_narrow = |[least, greatest]: [f64; 2]| greatest - least <= STEADY_LIFT * cl.abs();
                let is_steady = fallbacks > FALLBACKS[0] && search.range.is_some_and(is_narrow);
                let is_given_up =
                    trial != Trial::Origin(0.0) && fallbacks > FALLBACKS[usize::from(trial.is_decisive())];
                let has_ended = verdict.is_some() || is_steady || is_given_up;
                if !has_ended || !self.add_sample(is_steady || verdict == Some(Status::Converged))? {
                    return Ok(verdict);
                }
            }
        }
        self.begin_trial().map(|()| None)
    }

    /// Says whether the curve can be followed on.
    fn add_sample(&mut self, has_lift: bool) -> Result<bool> {
        let (grid, search) = (&mut self.grids[0], self.search.as_mut().expect("a search is under way"));
        let (alpha, cl, separated) = (grid.alpha(), grid.coefficients()?.cl, grid.separated_fraction()?);
        tracing::debug!(alpha, cl, separated, has_lift, iterations = self.iterations, "lift curve");
        search.range = None;
        search.flows.retain(|flow| flow.alpha != alpha);
        if has_lift {
            search.flows.sort_by(|a, b| (a.alpha - alpha).abs().total_cmp(&(b.alpha - alpha).abs()));
            search.flows.truncate(KEPT_FLOWS - 1);
            search.flows.push(Known { alpha, cl, state: grid.flow.grid.read_state()? });
        }
        let goes_on = search.curve.add(has_lift.then_some(cl), separated > ATTACHED);
        if matches!(search.curve.next(), Trial::Origin(_)) {
            search.flows.clear();
        }
        Ok(goes_on)
    }

    /// Starts from the line through the trial's first flow and the one before that.
    fn begin_trial(&mut self) -> Result<()> {
        self.start_cold()?;
        let LiftSearch { curve, flows, .. } = self.search.as_ref().expect("a search is under way");
        let (alpha, from) = match curve.next() {
            Trial::Origin(_) => return Ok(()),
            Trial::Sample { alpha, from } | Trial::Root { alpha, from, .. } => (alpha, from),
            Trial::Peak(peak) => (peak.alpha, peak.alpha),
        };
        let behind = |flow: &Known| curve.direction() * (from - flow.alpha);
        let mut line: Vec<_> = flows.iter().filter(|flow| behind(flow) > -1e-9).collect();
        line.sort_by(|a, b| behind(b).total_cmp(&behind(a)));
        if line.last().is_none_or(|flow| behind(flow) > 1e-9) {
            return Ok(());
        }
        let state = continuation::extrapolate(&line[line.len().saturating_sub(2)..], alpha, &self.config);
        self.start_at(alpha, &state)
    }
}
