//! NACA four-digit sections.

use glam::DVec2;

use super::MeshError;

/// Half the thickness of a section one chord thick, as coefficients of sqrt(x), x, x^2, x^3 and x^4. The last is
/// -0.1036 for the original -0.1015, which closes the trailing edge.
const CLOSED: [f64; 5] = [5.0 * 0.2969, 5.0 * -0.1260, 5.0 * -0.3516, 5.0 * 0.2843, 5.0 * -0.1036];

/// The NACA 0012 of NASA's Turbulence Modeling Resource: the original, continued to a sharp edge and rescaled.
const TMR_0012: [f64; 5] = [0.298222773, -0.127125232, -0.357907906, 0.291984971, -0.105174606];
const TMR_SCALE: f64 = 0.594689181;

/// The largest thickness, in chords.
const THICKEST: f64 = 0.4;

/// A section of unit chord from the origin to (1, 0).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Naca {
    /// The greatest height of the camber line, and where it lies.
    camber: f64,
    crest: f64,
    /// Half the thickness, in the terms of [`CLOSED`].
    thickness: [f64; 5],
}

impl Naca {
    /// Reads a name in any letter case, with or without spaces, hyphens or underscores between its parts.
    pub fn parse(name: &str) -> Result<Self, MeshError> {
        let plain = name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '-' || c == '_', "");
        if plain == "naca0012tmr" {
            return Ok(Self { camber: 0.0, crest: 0.0, thickness: TMR_0012.map(|term| TMR_SCALE * term) });
        }
        let digits: Option<Vec<_>> =
            plain.strip_prefix("naca").and_then(|rest| rest.chars().map(|c| c.to_digit(10).map(f64::from)).collect());
        let Some(&[camber, crest, tens, units]) = digits.as_deref() else {
            return Err(MeshError::UnknownSection(name.into()));
        };
        let thickness = (10.0 * tens + units) / 100.0;
        let section =
            Self { camber: camber / 100.0, crest: crest / 10.0, thickness: CLOSED.map(|term| thickness * term) };
        let reason = if thickness == 0.0 || thickness > THICKEST {
            "its thickness, the last two digits, must be from 01 to 40"
        } else if camber > 0.0 && crest == 0.0 {
            "it has camber, so the position of the camber, the second digit, must be from 1 to 9"
        } else if section.doubles_back() {
            "its camber line bends so tightly for its thickness that the lower surface crosses itself"
        } else {
            return Ok(section);
        };
        Err(MeshError::Shape { section: name.into(), reason })
    }

    pub fn is_symmetric(&self) -> bool {
        self.camber == 0.0
    }

    pub fn nose_radius(&self) -> f64 {
        0.5 * self.thickness[0].powi(2)
    }

    /// The unit vector along which the camber line leaves the trailing edge.
    pub fn trailing_direction(&self) -> DVec2 {
        self.camber_line(1.0).1
    }

    /// A point of the surface, from the trailing edge at -1 along the lower side to the nose at 0, and back to 1. The
    /// parameter's square is the distance along the chord, which makes the curve smooth at the nose.
    pub fn point(&self, parameter: f64) -> DVec2 {
        let x = parameter * parameter;
        let [root, a, b, c, d] = self.thickness;
        let half_thickness = root * parameter.abs() + x * (a + x * (b + x * (c + x * d)));
        let (middle, tangent) = self.camber_line(x);
        middle + half_thickness.copysign(parameter) * tangent.perp()
    }

    /// The point of the camber line at `x`, and its unit tangent.
    fn camber_line(&self, x: f64) -> (DVec2, DVec2) {
        let arm = if x < self.crest { self.crest } else { 1.0 - self.crest };
        let along = (x - self.crest) / arm;
        let slope = -2.0 * self.camber * along / arm;
        (DVec2::new(x, self.camber * (1.0 - along * along)), DVec2::new(1.0, slope).normalize())
    }

    /// Whether the lower surface runs against the camber line anywhere, as it does past the centre of a bend.
    fn doubles_back(&self) -> bool {
        const STEPS: u32 = 2000;
        (0..STEPS).any(|step| {
            let [from, to] = [step, step + 1].map(|step| -f64::from(step) / f64::from(STEPS));
            (self.point(to) - self.point(from)).dot(self.camber_line(from * to).1) <= 0.0
        })
    }
}
