//! One point of a polar.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::stream::{Stream, Variation};
use crate::output::{Loads, Profile, Transition};
use crate::solver::{Coefficients, LiftPeak, Status};

pub(super) type Request = (Stream, Goal);

/// What a point is given besides its Mach number.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Goal {
    /// An angle of attack, in degrees.
    Alpha(f64),
    /// A target lift coefficient.
    Cl(f64),
}

/// A point that has ended, well or not.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Point {
    /// Of the free stream.
    pub mach: f64,
    /// What else the sweep has given it.
    #[serde(default)]
    pub variation: Variation,
    /// The angle or the lift that it was given.
    pub goal: Goal,
    /// How it ended.
    pub status: Status,
    /// The angle of attack, in degrees.
    pub alpha: f64,
    /// Nothing if it diverged.
    pub forces: Option<Coefficients>,
    /// All six components, by boundary too.
    pub loads: Option<Loads>,
    /// Orders of magnitude below the free stream's residual.
    pub residual_drop: Option<f64>,
    /// Nonlinear steps on all grids, or steps in time.
    pub iterations: usize,
    /// Applications of the preconditioner on the user's grid.
    pub linear_iterations: usize,
    /// Whether it started from the points before it.
    pub is_warm: bool,
    /// On the clock.
    pub seconds: f64,
    /// The share of the walls' area with reversed flow.
    #[serde(default)]
    pub separated_fraction: Option<f64>,
    /// Of a lift that is beyond the stall.
    #[serde(default)]
    pub lift_peak: Option<LiftPeak>,
    /// Of an airfoil with a transition model or a trip.
    #[serde(default)]
    pub transition: Option<Transition>,
    /// As in a [`Summary`](crate::Summary).
    #[serde(default)]
    pub hinge_moment: Option<f64>,
    /// Those that a run of its own would give.
    #[serde(default)]
    pub warnings: Vec<String>,
    pub(super) profile: Option<Profile>,
}

impl Point {
    /// Such as `Mach 0.7, CL 0.5`.
    pub(super) fn label(&self) -> String {
        format!("{}, {}", self.request().0, self.goal)
    }

    pub(super) fn request(&self) -> Request {
        (Stream { mach: self.mach, variation: self.variation }, self.goal)
    }
}

/// The points that share a name: the groups in the order of their first points, and each in that of a quantity.
pub(super) fn groups<'a>(
    points: impl IntoIterator<Item = &'a Point>,
    name: impl Fn(&Point) -> String,
    order: fn(&Point) -> f64,
) -> Vec<(String, Vec<&'a Point>)> {
    let (mut places, mut groups) = (HashMap::new(), Vec::new());
    for point in points {
        let place = *places.entry(name(point)).or_insert_with_key(|name| {
            groups.push((name.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(point);
    }
    groups.iter_mut().for_each(|(_, points)| points.sort_by(|a, b| order(a).total_cmp(&order(b))));
    groups
}

impl fmt::Display for Goal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Alpha(alpha) => write!(formatter, "{alpha}°"),
            Self::Cl(cl) => write!(formatter, "CL {cl}"),
        }
    }
}
