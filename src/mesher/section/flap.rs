//! A plain flap: the rear of a section, turned about a hinge.

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The least distance, in chords, from the hinge to either end of the bend. A grid can follow a bend of this length.
const SHORTEST_BEND: f64 = 0.01;
/// The bend is this many times as long as one whose inner side would just fold.
const MARGIN: f64 = 2.0;

/// `grid.flap`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Flap {
    /// The x of the hinge, in chords.
    #[schemars(range(min = 0.3, max = 0.95))]
    pub hinge: f64,
    /// Its y, from one surface to the other; by default, halfway between them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hinge_y: Option<f64>,
    /// The deflection, positive with the trailing edge down.
    #[serde(default)]
    #[schemars(range(min = -45, max = 45))]
    pub degrees: f64,
}

/// What turns the points of a section. Ahead of a short bend they stay, and behind it they turn as one body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Deflection {
    hinge: DVec2,
    /// Anticlockwise, in radians.
    angle: f64,
    /// Half the bend's length.
    reach: f64,
}

impl Deflection {
    /// `surfaces` are the y of the lower and the upper one at the hinge. This fills in the flap's default.
    pub fn new(flap: &mut Flap, [lower, upper]: [f64; 2]) -> Result<Self, String> {
        let (y, slack) = (*flap.hinge_y.get_or_insert(lower.midpoint(upper)), 0.1 * (upper - lower));
        if !(lower - slack..=upper + slack).contains(&y) {
            return Err(format!("`hinge_y` must lie within the section: there, from {lower:.4} to {upper:.4}"));
        }
        let (angle, depth) = (-flap.degrees.to_radians(), (y - lower).max(upper - y));
        let reach = (MARGIN * 0.75 * angle.abs() * depth).max(SHORTEST_BEND);
        if flap.hinge + reach > 0.99 {
            return Err("this flap is too short for its thickness and its deflection: move the hinge forward".into());
        }
        Ok(Self { hinge: DVec2::new(flap.hinge, y), angle, reach })
    }

    pub fn turn(&self, point: DVec2) -> DVec2 {
        let arm = point - self.hinge;
        let part = (0.5 + 0.5 * arm.x / self.reach).clamp(0.0, 1.0);
        let angle = self.angle * part * part * (3.0 - 2.0 * part);
        if angle == 0.0 { point } else { self.hinge + DVec2::from_angle(angle).rotate(arm) }
    }
}
