//! NACA four- and five-digit sections.

use glam::DVec2;

use super::Flaw;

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

/// A section of unit chord from the origin to (1, 0).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Naca {
    camber: Camber,
    /// Half the thickness, in the terms of [`ORIGINAL`].
    thickness: [f64; 5],
    pub blunt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Camber {
    /// Two parabolas, which meet at their crest.
    FourDigit { height: f64, crest: f64 },
    /// Two cubics, which meet without curvature at `joint`. The second is straight unless the line is reflexed.
    FiveDigit { scale: f64, joint: f64, reflex: f64 },
}

impl Naca {
    /// Reads a name in any letter case, with or without spaces, hyphens or underscores between its parts. Gives nothing
    /// if it is not that of a NACA section.
    pub fn parse(name: &str) -> Option<Result<Self, Flaw>> {
        let plain = name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '-' || c == '_', "");
        if plain == "naca0012tmr" {
            let camber = Camber::FourDigit { height: 0.0, crest: 0.0 };
            return Some(Ok(Self { camber, thickness: TMR_0012.map(|term| TMR_SCALE * term), blunt: false }));
        }
        let number = plain.strip_prefix("naca")?;
        let (number, blunt) = number.strip_suffix("blunt").map_or((number, false), |number| (number, true));
        let digits: Vec<_> = number.chars().map(|c| c.to_digit(10)).collect::<Option<_>>()?;
        let (camber, percent) = match digits[..] {
            [height, crest, tens, units] => (Camber::four_digit(height, crest), 10 * tens + units),
            [lift, crest, reflexed, tens, units] => (Camber::five_digit(lift, [crest, reflexed]), 10 * tens + units),
            _ => return None,
        };
        Some(camber.and_then(|camber| Self::new(camber, percent, blunt)))
    }

    fn new(camber: Camber, percent: u32, blunt: bool) -> Result<Self, Flaw> {
        if !(1..=40).contains(&percent) {
            return Err(Flaw::new("its thickness, the last two digits, must be from 01 to 40"));
        }
        let mut terms = ORIGINAL;
        if !blunt {
            terms[4] = CLOSING;
        }
        let section = Self { camber, thickness: terms.map(|term| f64::from(percent) / 100.0 * term), blunt };
        if section.doubles_back() {
            let reason = "its camber line bends so tightly for its thickness that the lower surface crosses itself";
            return Err(Flaw::new(reason));
        }
        Ok(section)
    }

    /// The square of `u` is the station on the camber line.
    pub fn point(&self, u: f64) -> DVec2 {
        let x = u * u;
        if x == 1.0 && !self.blunt {
            return DVec2::X;
        }
        let [root, a, b, c, d] = self.thickness;
        let half_thickness = root * u.abs() + x * (a + x * (b + x * (c + x * d)));
        let (middle, tangent) = self.camber.at(x);
        middle + half_thickness.copysign(u) * tangent.perp()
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

impl Camber {
    fn four_digit(height: u32, crest: u32) -> Result<Self, Flaw> {
        if height > 0 && crest == 0 {
            return Err(Flaw::new(
                "it has camber, so the position of the camber, the second digit, must be from 1 to 9",
            ));
        }
        Ok(Self::FourDigit { height: f64::from(height) / 100.0, crest: f64::from(crest) / 10.0 })
    }

    fn five_digit(lift: u32, digits: [u32; 2]) -> Result<Self, Flaw> {
        let unknown = "the second and third digits of a five-digit section must be 10, 20, 30, 40 or 50, or if it is \
            reflexed 21, 31, 41 or 51; give a 6-series section as a coordinate file";
        let &(_, joint, k1, reflex) =
            FIVE_DIGIT_LINES.iter().find(|line| line.0 == digits).ok_or_else(|| Flaw::new(unknown))?;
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
        };
        (DVec2::new(x, y), DVec2::new(1.0, slope).normalize())
    }
}
