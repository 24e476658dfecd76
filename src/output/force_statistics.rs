//! What a run remembers of its forces: their average over time, or their last values. Checkpoints hold it.

use std::array;
use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::model::Time;
use crate::solver::nonlinear::controller::WIDE_RANGE;
use crate::solver::{Coefficients, Iteration, Stage};

/// The most iterations that a [`Spread`] covers. A run stalls after more than these have brought no gain.
const LAST: usize = 50;
/// Forces swing if they differ by this share of the mean force, and by more than a converged run's error.
const SWING: f64 = 1e-4;
const NOISE: f64 = 1e-8;

/// The coefficients, in the order of [`Coefficients`].
type Row = [f64; 5];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ForceStatistics {
    /// The time that has been averaged over.
    duration: f64,
    mean: Row,
    variance: Row,
    /// Of a steady run, on the user's grid.
    last: VecDeque<Row>,
    /// Whether Newton's method has begun there; and the least and greatest lift since it first handed back.
    #[serde(default)]
    has_newton: bool,
    #[serde(default)]
    lift: Option<[f64; 2]>,
}

/// The forces of a run in time, with each step weighted by its length.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Averages {
    /// The time that they cover.
    pub duration: f64,
    /// Over that time.
    pub mean: Coefficients,
    /// About the mean.
    pub standard_deviation: Coefficients,
}

/// The forces of a steady run's last iterations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// How many they cover.
    pub iterations: usize,
    /// Of each coefficient.
    pub mean: Coefficients,
    /// Of each coefficient.
    pub least: Coefficients,
    /// Of each coefficient.
    pub greatest: Coefficients,
}

impl ForceStatistics {
    /// A step in time counts as it does in the means of the flow, and by the same update.
    pub fn add(&mut self, step: &Iteration, average_from: Option<f64>) {
        let Coefficients { cl, cd, cd_pressure, cd_viscous, cm } = step.coefficients;
        let row = [cl, cd, cd_pressure, cd_viscous, cm];
        if let Some(moment) = &step.time_step {
            if let Some(weight) = Time::weight(average_from, moment.time, moment.step) {
                self.weigh(row, weight);
            }
        } else if step.level > 0 {
            // A solve that starts again from the free stream owes nothing to its first try.
            *self = Self::default();
        } else if row.iter().all(|value| value.is_finite()) {
            self.last.push_back(row);
            self.last.drain(..self.last.len().saturating_sub(LAST));
            // The search for a target lift changes the lift on purpose.
            if self.lift.is_some() || (self.has_newton && step.stage == Stage::DefectCorrection && step.alpha.is_none())
            {
                self.lift = Some(self.lift.map_or([cl; 2], |[least, greatest]| [least.min(cl), greatest.max(cl)]));
            }
            self.has_newton |= step.stage == Stage::Newton;
        }
    }

    pub fn averages(&self) -> Option<Averages> {
        let (mean, standard_deviation) = (forces(self.mean), forces(self.variance.map(f64::sqrt)));
        (self.duration > 0.0).then_some(Averages { duration: self.duration, mean, standard_deviation })
    }

    pub fn spread(&self) -> Option<Spread> {
        let reduce = |merge: fn(f64, f64) -> f64| {
            self.last.iter().copied().reduce(|a, b| array::from_fn(|column| merge(a[column], b[column])))
        };
        let iterations = self.last.len();
        Some(Spread {
            iterations,
            mean: forces(reduce(|a, b| a + b)?.map(|sum| sum / iterations as f64)),
            least: forces(reduce(f64::min)?),
            greatest: forces(reduce(f64::max)?),
        })
    }

    /// The least and the greatest lift of a steady run that was thrown about after it should have settled.
    pub fn oscillating_lift(&self) -> Option<[f64; 2]> {
        let [cl, cd, ..] = self.last.back()?;
        self.lift.filter(|[least, greatest]| greatest - least > (WIDE_RANGE * cl.hypot(*cd)).max(NOISE))
    }

    fn weigh(&mut self, row: Row, weight: f64) {
        self.duration += weight;
        let share = weight / self.duration;
        for ((mean, variance), value) in self.mean.iter_mut().zip(&mut self.variance).zip(row) {
            let change = value - *mean;
            *mean += share * change;
            *variance = (1.0 - share) * (*variance + share * change * change);
        }
    }
}

impl Spread {
    pub(crate) fn swings(&self) -> bool {
        let Self { mean, least, greatest, .. } = self;
        let widest = (greatest.cl - least.cl).max(greatest.cd - least.cd).max(greatest.cm - least.cm);
        widest > (SWING * mean.cl.hypot(mean.cd)).max(NOISE)
    }
}

fn forces([cl, cd, cd_pressure, cd_viscous, cm]: Row) -> Coefficients {
    Coefficients { cl, cd, cd_pressure, cd_viscous, cm }
}
