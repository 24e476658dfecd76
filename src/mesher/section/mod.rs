//! Airfoil sections: NACA's families, CST coefficients and coordinate files, each as one smooth curve.

mod contour;
mod cst;
mod cusp;
mod designation;
mod flap;
mod least_squares;
mod naca;
mod placement;
mod rounding;
mod spec;
mod spline;
mod table;
mod traced;
mod trailing_edge;

use std::path::Path;

use glam::DVec2;

use super::MeshError;
use super::spacing::bisect;
pub use cst::Cst;
use cusp::Opening;
use flap::Deflection;
pub use flap::Flap;
use naca::Naca;
pub use spec::SectionSpec;
use traced::Traced;

/// The least and greatest thickness of a section, in chords.
const THICKNESS_LIMITS: [f64; 2] = [0.005, 0.6];
/// Lengths under this, in chords, are the rounding of five-digit coordinates.
const ROUNDING: f64 = 2e-5;
/// The most thickness, in chords, that is added to part the surfaces of a file's cusp, besides what its rounding explains.
const WIDEST_OPENING: f64 = 5e-4;

/// A section whose reference chord is 1. Its chord line runs from the origin to (1, 0), unless it comes from a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    name: String,
    shape: Shape,
    /// The leading edge, and the way from there to the middle of the trailing edge.
    nose: DVec2,
    chord: DVec2,
    /// What parts the surfaces of a cusp, and the part of the chord at which the shorter of them ends.
    opening: Option<(Opening, f64)>,
    flap: Option<Deflection>,
}

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Naca(Naca),
    Cst(Cst),
    Traced(Traced),
}

impl Shape {
    fn point(&self, u: f64) -> DVec2 {
        match self {
            Self::Naca(naca) => naca.point(u),
            Self::Cst(cst) => cst.point(u),
            Self::Traced(traced) => traced.point(u),
        }
    }
}

/// What is wrong with a section, and on which line of its file.
#[derive(Debug)]
struct ShapeError {
    line: Option<usize>,
    reason: String,
}

impl ShapeError {
    fn new(reason: impl Into<String>) -> Self {
        Self { line: None, reason: reason.into() }
    }

    fn at(line: usize, reason: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(reason) }
    }
}

impl Section {
    /// A file's path is relative to `folder`.
    pub fn load(spec: &SectionSpec, folder: &Path) -> Result<Self, MeshError> {
        let name = match spec {
            SectionSpec::Cst(cst) => return Self::new("CST", cst.check().map(|()| Shape::Cst(cst.clone()))),
            SectionSpec::Named(name) => name,
        };
        let path = folder.join(name);
        let has_extension =
            path.extension().is_some_and(|end| end.as_encoded_bytes().iter().any(u8::is_ascii_alphabetic));
        let is_path = path.is_file() || has_extension || name.contains('/');
        match designation::parse(name) {
            Some(naca) if naca.is_ok() || !is_path => Self::new(name, naca.map(Shape::Naca)),
            None if !is_path => Err(MeshError::UnknownSection(name.clone())),
            _ => Self::new(name, table::read(&path).and_then(|text| trace(&text))),
        }
    }

    /// Whether this name is that of a NACA section with a sharp trailing edge, and so of no file.
    pub(crate) fn is_sharp_naca(name: &str) -> bool {
        designation::parse(name).is_some_and(|naca| naca.is_ok_and(|naca| naca.is_sharp()))
    }

    /// The section in the text of a coordinate file. `name` is for messages.
    pub fn from_coordinates(name: &str, text: &str) -> Result<Self, MeshError> {
        Self::new(name, trace(text))
    }

    fn new(name: &str, shape: Result<Shape, ShapeError>) -> Result<Self, MeshError> {
        let section = |shape: Shape| {
            let (nose, tail) = (shape.point(0.0), shape.point(-1.0).midpoint(shape.point(1.0)));
            Self { name: name.into(), shape, nose, chord: tail - nose, opening: None, flap: None }
                .with_open_cusp()
                .checked()
        };
        shape.and_then(section).map_err(|ShapeError { line, reason }| {
            let reason = line.map(|line| format!("line {line}: ")).unwrap_or_default() + &reason;
            MeshError::Shape { section: name.into(), reason }
        })
    }

    /// As messages give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A point of the surface: the lower trailing edge at -1, the leading edge at 0 and the upper trailing edge at 1.
    /// The distance along the chord is about the square of `u`, which makes the curve smooth at the nose.
    pub fn point(&self, u: f64) -> DVec2 {
        let point = self.undeflected(u);
        self.flap.map_or(point, |flap| flap.turn(point))
    }

    /// The same with a plain flap, whose defaults this fills in.
    pub(crate) fn with_flap(self, flap: &mut Flap) -> Result<Self, String> {
        let at_hinge = |side: f64| self.point(side * bisect(0.0, 1.0, |u| self.point(side * u).x > flap.hinge)).y;
        let surfaces = [-1.0, 1.0].map(at_hinge);
        Ok(Self { flap: Some(Deflection::new(flap, surfaces)?), ..self })
    }

    fn undeflected(&self, u: f64) -> DVec2 {
        let point = self.shape.point(u);
        match self.opening {
            Some((opening, end)) if u.abs() < 1.0 => {
                point + (0.5 * opening.at(end - self.in_chord_axes(point).x)).copysign(u) * self.chord.perp()
            }
            _ => point,
        }
    }

    /// The end of the camber line, or in a file the point furthest from the trailing edge.
    pub fn leading_edge(&self) -> DVec2 {
        self.nose
    }

    /// The point that moments are taken about: (0.25, 0) unless a drawing with an inclined chord was moved or scaled.
    pub fn quarter_chord(&self) -> DVec2 {
        match &self.shape {
            Shape::Traced(traced) if traced.placement.keeps_axes => 0.25 * DVec2::X,
            _ => 0.25 * self.undeflected(-1.0).midpoint(self.undeflected(1.0)),
        }
    }

    /// The middle of the trailing edge.
    pub fn trailing_edge(&self) -> DVec2 {
        self.point(-1.0).midpoint(self.point(1.0))
    }

    /// The height of the base, in chords: exactly zero if the edge is sharp.
    pub fn trailing_edge_thickness(&self) -> f64 {
        self.point(-1.0).distance(self.point(1.0))
    }

    /// The unit vectors along which the lower and the upper surface leave the trailing edge.
    pub fn trailing_tangents(&self) -> [DVec2; 2] {
        [-1.0, 1.0].map(|end| (self.point(end) - self.point(0.9995 * end)).normalize())
    }

    /// The radius of the circle through the leading edge and the points a thousandth of the chord behind it.
    pub fn nose_radius(&self) -> f64 {
        let [lower, upper] = [-0.03, 0.03].map(|u| self.point(u) - self.nose);
        lower.length() * upper.length() * lower.distance(upper) / (2.0 * lower.perp_dot(upper).abs())
    }

    /// Whether the two surfaces mirror each other in the x axis, but for round-off.
    pub fn is_symmetric(&self) -> bool {
        let mirrored = |u: f64| self.point(u).distance(self.point(-u) * DVec2::new(1.0, -1.0)) < 1e-11;
        (0..=64).all(|step| mirrored(f64::from(step) / 64.0))
    }

    /// The heights of the lower and the upper surface over the chord line, at a part `x` of it and as parts of it.
    pub fn ordinates(&self, x: f64) -> [f64; 2] {
        [-1.0, 1.0].map(|side| self.along_chord(side * self.station(side, x)).y)
    }

    /// The size of the parameter at which one side passes a part `x` of the chord.
    fn station(&self, side: f64, x: f64) -> f64 {
        bisect(0.0, 1.0, |u| self.along_chord(side * u).x > x)
    }

    fn along_chord(&self, u: f64) -> DVec2 {
        self.in_chord_axes(self.point(u))
    }

    /// A point in the axes in which the chord line runs from the origin to (1, 0).
    fn in_chord_axes(&self, point: DVec2) -> DVec2 {
        DVec2::new(self.chord.dot(point - self.nose), self.chord.perp_dot(point - self.nose))
            / self.chord.length_squared()
    }

    fn thickness(&self, x: f64) -> f64 {
        let [lower, upper] = self.ordinates(x);
        upper - lower
    }

    fn with_open_cusp(self) -> Self {
        let limit = match &self.shape {
            Shape::Traced(traced) => WIDEST_OPENING + 2.0 * traced.resolution,
            _ => 4.0 * ROUNDING,
        };
        let end = self.along_chord(-1.0).x.min(self.along_chord(1.0).x);
        let opening = Opening::new(|distance| self.thickness(end - distance), limit);
        Self { opening: opening.map(|opening| (opening, end)), ..self }
    }

    fn checked(self) -> Result<Self, ShapeError> {
        let thickness = |x| self.thickness(x);
        let mut thickest = 0.0_f64;
        for x in cst::stations() {
            let here = thickness(x);
            if here.is_nan() || here < -ROUNDING {
                let line = match &self.shape {
                    Shape::Traced(traced) => Some(traced.line_near(self.station(1.0, x))),
                    _ => None,
                };
                let reason = format!("the upper surface crosses below the lower one at {:.1}% of the chord", 100.0 * x);
                return Err(ShapeError { line, reason });
            }
            thickest = thickest.max(here);
        }
        if !(THICKNESS_LIMITS[0]..=THICKNESS_LIMITS[1]).contains(&((1e3 * thickest).round() / 1e3)) {
            let [least, most] = THICKNESS_LIMITS.map(|limit| 100.0 * limit);
            return Err(ShapeError::new(format!(
                "it is {:.1}% thick: the limits are {least} and {most}%",
                100.0 * thickest
            )));
        }
        let is_traced = matches!(self.shape, Shape::Traced(_));
        if is_traced && thickness(0.98) - self.trailing_edge_thickness() > 2.0 * thickness(0.02) {
            return Err(ShapeError::new(
                "its round end is at the greatest x: the nose must face the stream, towards -x",
            ));
        }
        Ok(self)
    }
}

fn trace(text: &str) -> Result<Shape, ShapeError> {
    let contour = contour::Contour::new(table::vertices(text)?)?;
    Ok(Shape::Traced(Traced::new(&contour)))
}
