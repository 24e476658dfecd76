//! The NACA sections that have closed formulas: four and five digits, their modifications, and the 16-series.

use std::f64::consts::PI;

use glam::DVec2;

use super::ShapeError;

/// Half the thickness of a section one chord thick, as coefficients of sqrt(x), x, x^2, x^3 and x^4.
const ORIGINAL: [f64; 5] = [5.0 * 0.2969, 5.0 * -0.1260, 5.0 * -0.3516, 5.0 * 0.2843, 5.0 * -0.1015];
/// The last coefficient that closes the trailing edge.
const CLOSING: f64 = 5.0 * -0.1036;

/// The NACA 0012 of NASA's Turbulence Modeling Resource: the original, continued to a sharp edge and rescaled.
const TMR_0012: [f64; 5] = [0.298222773, -0.127125232, -0.357907906, 0.291984971, -0.105174606];
const TMR_SCALE: f64 = 0.594689181;

/// The five-digit camber lines for a design lift coefficient of 0.3: their second and third digits, r, k1 and k2/k1.
#[expect(clippy::approx_constant, reason = "0.318 is not 1/pi")]
const FIVE_DIGIT_LINES: [([u32; 2], f64, f64, f64); 9] = [
    ([1, 0], 0.0580, 361.4, 0.0),
    ([2, 0], 0.1260, 51.64, 0.0),
    ([3, 0], 0.2025, 15.957, 0.0),
    ([4, 0], 0.2900, 6.643, 0.0),
    ([5, 0], 0.3910, 3.230, 0.0),
    ([2, 1], 0.1300, 51.99, 0.000764),
    ([3, 1], 0.2170, 15.793, 0.00677),
    ([4, 1], 0.3180, 6.520, 0.0303),
    ([5, 1], 0.4410, 3.191, 0.1355),
];

/// The modified thickness forms, by the tenth of the chord at which they are thickest: the slope at the trailing edge of
/// a section 20% thick (Stack and von Doenhoff, NACA Report 492).
const TRAILING_SLOPES: [(u32, f64); 5] = [(2, 0.200), (3, 0.234), (4, 0.315), (5, 0.465), (6, 0.700)];

/// The uniform-load line is vertical at both ends. Thickness is laid off as if they lay this much further out, in chords.
const END_MARGIN: f64 = 1e-3;

/// A section of unit chord from the origin to (1, 0).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Naca {
    camber: Camber,
    thickness: Thickness,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Camber {
    /// Two parabolas, which meet at their crest.
    FourDigit { height: f64, crest: f64 },
    /// Two cubics, which meet without curvature at `joint`. The second is straight unless the line is reflexed.
    FiveDigit { scale: f64, joint: f64, reflex: f64 },
    /// The line a = 1, which carries its design lift evenly along the chord.
    UniformLoad { lift: f64 },
}

/// Half a section's thickness.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Thickness {
    /// In the terms of [`ORIGINAL`].
    FourDigit { terms: [f64; 5], blunt: bool },
    /// Coefficients of sqrt(x), x, x^2 and x^3 up to the thickest station, and behind it of the powers of 1 - x.
    Modified { thickest: f64, front: [f64; 4], rear: [f64; 4] },
}

impl Naca {
    pub fn new(camber: Camber, thickness: Thickness) -> Result<Self, ShapeError> {
        let section = Self { camber, thickness };
        if section.doubles_back() {
            let reason = "its camber line bends so tightly for its thickness that the lower surface crosses itself";
            return Err(ShapeError::new(reason));
        }
        Ok(section)
    }

    pub fn tmr_0012() -> Self {
        let thickness = Thickness::FourDigit { terms: TMR_0012.map(|term| TMR_SCALE * term), blunt: false };
        Self { camber: Camber::FourDigit { height: 0.0, crest: 0.0 }, thickness }
    }

    pub fn is_sharp(&self) -> bool {
        matches!(self.thickness, Thickness::FourDigit { blunt: false, .. })
    }

    /// The square of `u` is the station on the camber line.
    pub fn point(&self, u: f64) -> DVec2 {
        let x = u * u;
        if x == 1.0 && self.is_sharp() {
            return DVec2::X;
        }
        let (middle, tangent) = self.camber.at(x);
        middle + self.thickness.at(u.abs()).copysign(u) * tangent.perp()
    }

    /// Whether the lower surface runs against the camber line anywhere, as it does past the centre of a bend.
    fn doubles_back(&self) -> bool {
        const STEPS: u32 = 2000;
        (0..STEPS).any(|step| {
            let [from, to] = [step, step + 1].map(|step| -f64::from(step) / f64::from(STEPS));
            (self.point(to) - self.point(from)).dot(self.camber.at(from * to).1) <= 0.0
        })
    }
}

impl Thickness {
    pub fn four_digit(percent: [u32; 2], blunt: bool) -> Result<Self, ShapeError> {
        let (ratio, mut terms) = (thickness_ratio(percent)?, ORIGINAL);
        if !blunt {
            terms[4] = CLOSING;
        }
        Ok(Self::FourDigit { terms: terms.map(|term| ratio * term), blunt })
    }

    /// `nose` is the index of the leading edge's radius, which is 6 on the four-digit form.
    pub fn modified(percent: [u32; 2], nose: u32, tenths: u32) -> Result<Self, ShapeError> {
        let unknown = "the last digit of a modified section, the place of its greatest thickness, must be from 2 to 6";
        let &(_, slope) =
            TRAILING_SLOPES.iter().find(|form| form.0 == tenths).ok_or_else(|| ShapeError::new(unknown))?;
        let (ratio, thickest) = (thickness_ratio(percent)?, f64::from(tenths) / 10.0);
        // Each part reaches half the thickness with no slope, and the front takes its curvature there from the rear.
        let (d0, d1, arm) = (0.01, 5.0 * slope, 1.0 - thickest);
        let d2 = (3.0 * (0.5 - d0) - 2.0 * d1 * arm) / arm.powi(2);
        let d3 = (d1 * arm - 2.0 * (0.5 - d0)) / arm.powi(3);
        let a0 = ORIGINAL[0] * if nose == 9 { 3_f64.sqrt() } else { f64::from(nose) / 6.0 };
        // What the cubic must add to the root's term, in its value and its two derivatives times powers of x.
        let root = a0 * thickest.sqrt();
        let (value, rise, bend) =
            (0.5 - root, -0.5 * root, (2.0 * d2 + 6.0 * d3 * arm) * thickest.powi(2) + 0.25 * root);
        let a1 = (3.0 * value - 2.0 * rise + 0.5 * bend) / thickest;
        let a2 = (3.0 * (rise - value) - bend) / thickest.powi(2);
        let a3 = (value - rise + 0.5 * bend) / thickest.powi(3);
        let [front, rear] = [[a0, a1, a2, a3], [d0, d1, d2, d3]].map(|terms| terms.map(|term| ratio * term));
        Ok(Self::Modified { thickest, front, rear })
    }

    /// The value at the station whose square root is given.
    fn at(&self, root: f64) -> f64 {
        let x = root * root;
        match *self {
            Self::FourDigit { terms: [a0, a1, a2, a3, a4], .. } => a0 * root + x * (a1 + x * (a2 + x * (a3 + x * a4))),
            Self::Modified { thickest, front: [a0, a1, a2, a3], .. } if x < thickest => {
                a0 * root + x * (a1 + x * (a2 + x * a3))
            }
            Self::Modified { rear, .. } => rear.iter().rev().fold(0.0, |sum, term| sum * (1.0 - x) + term),
        }
    }
}

fn thickness_ratio([tens, units]: [u32; 2]) -> Result<f64, ShapeError> {
    match 10 * tens + units {
        percent @ 1..=40 => Ok(f64::from(percent) / 100.0),
        _ => Err(ShapeError::new("the two digits of its thickness must be from 01 to 40")),
    }
}

impl Camber {
    pub fn uniform_load(tenths: u32) -> Self {
        Self::UniformLoad { lift: f64::from(tenths) / 10.0 }
    }

    pub fn four_digit(height: u32, crest: u32) -> Result<Self, ShapeError> {
        if height > 0 && crest == 0 {
            return Err(ShapeError::new(
                "it has camber, so the position of the camber, the second digit, must be from 1 to 9",
            ));
        }
        Ok(Self::FourDigit { height: f64::from(height) / 100.0, crest: f64::from(crest) / 10.0 })
    }

    pub fn five_digit(lift: u32, digits: [u32; 2]) -> Result<Self, ShapeError> {
        let unknown = "the second and third digits of a five-digit section must be 10, 20, 30, 40 or 50, or if it is \
            reflexed 21, 31, 41 or 51; give a section of another family as a coordinate file";
        let &(_, joint, k1, reflex) =
            FIVE_DIGIT_LINES.iter().find(|line| line.0 == digits).ok_or_else(|| ShapeError::new(unknown))?;
        Ok(Self::FiveDigit { scale: f64::from(lift) / 2.0 * k1 / 6.0, joint, reflex })
    }

    /// The point of the line at `x`, and its unit tangent.
    fn at(&self, x: f64) -> (DVec2, DVec2) {
        let (y, slope) = match *self {
            Self::FourDigit { height, crest } => {
                let arm = if x < crest { crest } else { 1.0 - crest };
                let along = (x - crest) / arm;
                (height * (1.0 - along * along), -2.0 * height * along / arm)
            }
            Self::FiveDigit { scale, joint, reflex } => {
                let (cubic, along) = (if x < joint { 1.0 } else { reflex }, x - joint);
                let fall = reflex * (1.0 - joint).powi(3) + joint.powi(3);
                let y = cubic * along.powi(3) - fall * x + joint.powi(3);
                (scale * y, scale * (3.0 * cubic * along * along - fall))
            }
            Self::UniformLoad { lift } => {
                let (scale, term) = (lift / (4.0 * PI), |part: f64| if part > 0.0 { -part * part.ln() } else { 0.0 });
                (scale * (term(x) + term(1.0 - x)), scale * ((1.0 - x + END_MARGIN) / (x + END_MARGIN)).ln())
            }
        };
        (DVec2::new(x, y), DVec2::new(1.0, slope).normalize())
    }
}
