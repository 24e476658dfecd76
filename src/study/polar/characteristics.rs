//! What an aerodynamicist reads off a polar. Nothing is stated that the sweep does not reach on both sides.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::point::{Goal, Point, groups};
use super::stream::Variation;
use crate::case::Settings;
use crate::geometry::crossings;
use crate::output::{OutputError, OwnedFile};
use crate::solver::{LARGE_SEPARATION, Status};

/// The lift slope is that of the points within so many degrees of the one with the least lift.
const LINEAR_RANGE: f64 = 4.0;
/// A lift coefficient that is zero but for the solver's tolerance.
const NO_LIFT: f64 = 1e-6;
/// The slope of drag by Mach number at which it diverges.
const DIVERGENCE: f64 = 0.1;

/// A number that a polar shows, and where. What it does not belong to one value of is nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Characteristic {
    /// What it is.
    pub quantity: Quantity,
    /// In the quantity's unit.
    pub value: f64,
    /// The Mach number of its curve.
    pub mach: Option<f64>,
    /// What else the sweep has given that.
    pub variation: Variation,
    /// In degrees.
    pub alpha: Option<f64>,
    /// The lift coefficient.
    pub cl: Option<f64>,
}

/// The kinds of [`Characteristic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Quantity {
    /// The lift coefficient at its first peak.
    ClMax,
    /// Of the lift coefficient, per degree.
    LiftSlope,
    /// The angle of attack of no lift, in degrees.
    ZeroLiftAlpha,
    /// The greatest ratio of lift to drag.
    BestLiftToDrag,
    /// Where drag, at one angle or one lift, first rises by 0.1 for a unit of Mach number.
    DragDivergenceMach,
}

/// The angle, the lift and the drag of a point that has converged.
fn converged(point: &Point) -> Option<[f64; 3]> {
    point.forces.filter(|_| point.status == Status::Converged).map(|forces| [point.alpha, forces.cl, forces.cd])
}

pub(super) fn of(points: &[Point]) -> Vec<Characteristic> {
    let by_stream = groups(points, |point| point.request().0.name(), |point| point.alpha);
    let by_goal = groups(points, |point| format!("{}{}", point.goal, point.variation), |point| point.mach);
    let of_angles = by_stream.iter().flat_map(|(_, curve)| along_angles(curve));
    of_angles.chain(by_goal.iter().filter_map(|(_, curve)| drag_divergence(curve))).collect()
}

/// The angle and the lift of the last point before that first falls, having risen above zero. A flow with no steady state
/// shows such a fall too.
pub(super) fn first_peak(curve: &[&Point]) -> Option<[f64; 2]> {
    let has_ended = |point: &&&Point| matches!(point.status, Status::Converged | Status::Stalled | Status::BeyondStall);
    let lifts = Vec::from_iter(curve.iter().filter(has_ended).filter_map(|point| Some((*point, point.forces?.cl))));
    let found = lifts.iter().filter_map(|(point, _)| point.lift_peak).find(|peak| peak.cl > 0.0);
    let is_peak = |[before, own, after]: &&[(&Point, f64); 3]| {
        let has_stalled = after.0.status == Status::Converged || after.0.separated_fraction > Some(LARGE_SEPARATION);
        own.0.status == Status::Converged && own.1 > before.1.max(0.0) && own.1 > after.1 && has_stalled
    };
    let seen = lifts.array_windows().find(is_peak).map(|[_, (point, cl), _]| [point.alpha, *cl]);
    found.map(|peak| [peak.alpha, peak.cl]).or(seen)
}

fn along_angles(curve: &[&Point]) -> Vec<Characteristic> {
    let (mach, variation, peak) = (Some(curve[0].mach), curve[0].variation, first_peak(curve));
    let stated =
        |quantity, value, [alpha, cl]: [Option<f64>; 2]| Characteristic { quantity, value, mach, variation, alpha, cl };
    let good = Vec::from_iter(curve.iter().copied().filter_map(converged));
    let rising =
        Vec::from_iter(good.iter().filter(|row| peak.is_none_or(|peak| row[0] < peak[0])).map(|row| [row[0], row[1]]));
    let nearest = rising.iter().min_by(|a, b| a[1].abs().total_cmp(&b[1].abs()));
    let linear =
        nearest.map(|at| Vec::from_iter(rising.iter().filter(|row| (row[0] - at[0]).abs() <= LINEAR_RANGE).copied()));
    let zero_lift = nearest.filter(|at| at[1].abs() < NO_LIFT && rising.len() > 1).map(|at| at[0]);
    let zero_lift = zero_lift.or(crossings(&rising, 0.0).rfind(|(_, rises)| *rises).map(|(alpha, _)| alpha));
    let glide = |n: usize| good[n][1] / good[n][2];
    let best = (0..good.len()).max_by(|&a, &b| glide(a).total_cmp(&glide(b))).filter(|&n| n > 0 && n + 1 < good.len());
    let all = [
        peak.map(|at| stated(Quantity::ClMax, at[1], at.map(Some))),
        linear
            .and_then(|rows| slope(&rows))
            .map(|slope| stated(Quantity::LiftSlope, slope, [nearest.map(|at| at[0]), None])),
        zero_lift.map(|alpha| stated(Quantity::ZeroLiftAlpha, alpha, [None; 2])),
        best.map(|n| stated(Quantity::BestLiftToDrag, glide(n), [good[n][0], good[n][1]].map(Some))),
    ];
    all.into_iter().flatten().collect()
}

/// Of the least-squares line.
fn slope(points: &[[f64; 2]]) -> Option<f64> {
    let middle = points.iter().map(|point| point[0]).sum::<f64>() / points.len() as f64;
    let [rise, run] =
        [1, 0].map(|n| points.iter().map(|point| (point[0] - middle) * (point[n] - points[0][n])).sum::<f64>());
    (run > 1e-12).then(|| rise / run)
}

fn drag_divergence(curve: &[&Point]) -> Option<Characteristic> {
    let drags = Vec::from_iter(curve.iter().filter_map(|point| Some([point.mach, converged(point)?[2]])));
    let slopes =
        Vec::from_iter(drags.array_windows().map(|[a, b]| [a[0].midpoint(b[0]), (b[1] - a[1]) / (b[0] - a[0])]));
    let (value, _) = crossings(&slopes, DIVERGENCE).next().filter(|(_, rises)| *rises)?;
    let (alpha, cl) = match curve[0].goal {
        Goal::Alpha(alpha) => (Some(alpha), None),
        Goal::Cl(cl) => (None, Some(cl)),
    };
    Some(Characteristic {
        quantity: Quantity::DragDivergenceMach,
        value,
        mach: None,
        variation: curve[0].variation,
        alpha,
        cl,
    })
}

pub(super) fn write(folder: &Path, all: &[Characteristic], settings: &Settings) -> Result<(), OutputError> {
    OwnedFile::CHARACTERISTICS.write_rows(folder, |rows| {
        all.iter().try_for_each(|&Characteristic { quantity, value, mach, variation, alpha, cl }| {
            let Variation { reynolds, beta, flap } = variation.or(settings);
            rows.serialize((quantity, value, [mach, reynolds, beta, flap, alpha, cl]))
        })
    })
}

/// A sentence.
impl fmt::Display for Characteristic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (Self { value, variation, .. }, [mach, alpha, cl]) =
            (self, [self.mach, self.alpha, self.cl].map(Option::unwrap_or_default));
        let what = match self.quantity {
            Quantity::ClMax => format!("CLmax is {value:.3}, at {alpha:.2}°"),
            Quantity::LiftSlope => format!("the lift slope is {value:.4} per degree, near {alpha:.2}°"),
            Quantity::ZeroLiftAlpha => format!("the zero-lift angle is {value:.2}°"),
            Quantity::BestLiftToDrag => format!("the best L/D is {value:.1}, at {alpha:.2}° and CL {cl:.3}"),
            Quantity::DragDivergenceMach => {
                let goal = self.cl.map_or(Goal::Alpha(alpha), Goal::Cl);
                return write!(formatter, "At {goal}{variation}, the drag-divergence Mach number is {value:.3}.");
            }
        };
        write!(formatter, "At Mach {mach}{variation}, {what}.")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn point(mach: f64, alpha: f64, cl: f64, cd: f64) -> Point {
        let forces = json!({ "cl": cl, "cd": cd, "cd_pressure": 0, "cd_viscous": cd, "cm": 0 });
        let point = json!({
            "mach": mach, "goal": { "alpha": alpha }, "status": "converged", "alpha": alpha, "forces": forces,
            "iterations": 1, "linear_iterations": 1, "is_warm": false, "seconds": 1
        });
        serde_json::from_value(point).unwrap()
    }

    fn values(points: &[Point]) -> Vec<(Quantity, f64)> {
        of(points).iter().map(|found| (found.quantity, (found.value * 1e6).round() / 1e6)).collect()
    }

    /// The lift is 0.1 (alpha + 1.5) up to 12 degrees, and the drag 0.0049 + 0.01 CL^2, so L/D is greatest at CL 0.7.
    #[test]
    fn only_what_a_sweep_brackets_is_stated() {
        let at = |alpha: f64| {
            let cl = 0.1 * (alpha.min(24.0 - alpha) + 1.5);
            point(0.1, alpha, cl, 0.0049 + 0.01 * cl * cl + 0.1 * (alpha - 12.0).max(0.0))
        };
        let whole = [14.0, -4.0, -2.0, 0.0, 2.0, 5.5, 8.0, 12.0].map(at);
        let expected = [
            (Quantity::ClMax, 1.35),
            (Quantity::LiftSlope, 0.1),
            (Quantity::ZeroLiftAlpha, -1.5),
            (Quantity::BestLiftToDrag, 71.428571),
        ];
        assert_eq!(values(&whole), expected);
        assert_eq!(values(&[0.0, 2.0, 4.0].map(at)), [(Quantity::LiftSlope, 0.1)]);
        assert_eq!(values(&[at(0.0)]), []);
    }

    /// The slope of (M - 0.7)^2 is 0.1 at Mach 0.75.
    #[test]
    fn drag_diverges_where_its_slope_is_a_tenth() {
        let at = |mach: f64| point(mach, 2.0, 0.5, 0.01 + (mach - 0.7).powi(2));
        assert_eq!(values(&[0.7, 0.72, 0.76, 0.8].map(at)), [(Quantity::DragDivergenceMach, 0.75)]);
        assert_eq!(values(&[0.7, 0.72, 0.74].map(at)), []);
        assert_eq!(values(&[0.76, 0.78, 0.8].map(at)), []);
    }
}
