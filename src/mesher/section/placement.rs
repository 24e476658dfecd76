//! Which point of a file becomes the origin, and which length the unit chord.

use glam::DVec2;

/// A file is at unit chord if its length is 1 to within this, and is reported if not to within the second.
const ABOUT_UNIT: f64 = 0.1;
const NOTABLE_LENGTH: f64 = 0.03;
/// The chords of tables in percent and in thousandths, and the part by which their lengths may differ from those.
const TABLE_CHORDS: [f64; 2] = [100.0, 1000.0];
const TABLE_TOLERANCE: f64 = 0.005;
/// A file's origin is meant for its leading edge if it lies within this of it, in chords.
const NEAR_NOSE: f64 = 0.15;
/// A drawing's chord line is reported if it is steeper than this, in degrees.
const NOTABLE_SLOPE: f64 = 1.0;

/// A section in its file's coordinates.
pub(super) struct Drawing {
    /// The point furthest from `tail`, which is the middle of the trailing edge.
    pub nose: DVec2,
    pub tail: DVec2,
    /// A point of the file at the nose that is level with the tail, if there is one: the start of its author's chord.
    pub level_nose: Option<DVec2>,
    /// The length of the camber line. Deflecting a flap keeps it, and shortens the chord.
    pub camber_length: f64,
}

/// In the file's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Placement {
    pub origin: DVec2,
    pub chord: f64,
    /// Whether the file's own axes are kept, so that its x axis is the reference line.
    pub keeps_axes: bool,
}

impl Drawing {
    pub fn placement(&self) -> Placement {
        let nose = self.level_nose.unwrap_or(self.nose);
        let length = nose.distance(self.tail);
        let has_chord = |chord: f64, tolerance: f64| {
            length <= (1.0 + tolerance) * chord && self.camber_length >= (1.0 - tolerance) * chord
        };
        let in_table = |&chord: &f64| self.level_nose.is_none() && has_chord(chord, TABLE_TOLERANCE);
        let own_chord = if has_chord(1.0, ABOUT_UNIT) { Some(1.0) } else { TABLE_CHORDS.into_iter().find(in_table) };
        if own_chord == Some(1.0) && !has_chord(1.0, NOTABLE_LENGTH) {
            tracing::warn!(
                "the airfoil's file has a chord of {length:.3}, which is near enough to 1 that it is not scaled: \
                the coefficients and the Reynolds number are per unit length of the file"
            );
        }
        let chord = own_chord.unwrap_or(length);
        if own_chord.is_some() && nose.length() < NEAR_NOSE * chord {
            return Placement { origin: DVec2::ZERO, chord, keeps_axes: true };
        }
        let nose_up = -(self.tail - nose).to_angle().to_degrees();
        if nose_up.abs() > NOTABLE_SLOPE {
            tracing::warn!(
                "the airfoil's chord line is inclined to its file's x axis, from which alpha is measured: \
                the chord meets the stream at alpha {nose_up:+.2} degrees"
            );
        }
        Placement { origin: nose, chord, keeps_axes: false }
    }
}
