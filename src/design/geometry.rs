//! The measures of a shape that can be constrained, with their derivatives by the nodes.

use glam::DVec3;

use super::body::{Body, Combination, Section, combined};
use super::spline::cosine;

/// The names of the kinds.
pub const NAMES: [&str; 7] = ["area", "volume", "planform", "thickness", "max_thickness", "nose", "tail"];
/// A section that is thinner than this many chords has no thickness to keep.
const THIN: f64 = 1e-5;

pub struct Measure {
    form: Form,
    /// What is taken from its size, and what that is then divided by.
    origin: f64,
    unit: f64,
}

enum Form {
    /// In 2-D, the area.
    Volume,
    Planform,
    /// The greatest of these combinations of the nodes' heights.
    Height(Vec<Combination>),
}

impl Measure {
    /// All of one of the [`NAMES`], at so many stations. A thickness is taken at these shares of the chord, or all along it.
    pub fn all(body: &Body, name: &str, stations: usize, shares: Option<&[f64]>) -> Vec<Self> {
        let relative = |form: Form| {
            let mut measure = Self { form, origin: 0.0, unit: 1.0 };
            measure.unit = measure.of(body, &body.nodes).0;
            measure
        };
        let thicknesses = |section: &Section, shares: &[f64]| {
            let sides = shares.iter().filter_map(|&share| body.top_and_bottom(section, share));
            let gaps = sides.map(|[top, bottom]| combined([(&top, 1.0), (&bottom, -1.0)]));
            Vec::from_iter(gaps.filter(|gap| body.at(gap).z > THIN * section.length()))
        };
        let spread = |count: u32| {
            Vec::from_iter((1..=count).map(|n| f64::from(n) / f64::from(count + 1)).map(|t| 0.2 * t + 0.8 * cosine(t)))
        };
        let between = || body.spread(2 * stations - 1);
        match name {
            "area" | "volume" => {
                let is_closed = body.sections.iter().any(|section| !thicknesses(section, &[0.5]).is_empty());
                Vec::from_iter(is_closed.then(|| relative(Form::Volume)))
            }
            "planform" => vec![relative(Form::Planform)],
            "thickness" => {
                let gaps = between().flat_map(|section| thicknesses(section, shares.unwrap_or(&spread(24))));
                gaps.map(|gap| relative(Form::Height(vec![gap]))).collect()
            }
            "max_thickness" => {
                let gaps = between().map(|section| thicknesses(section, &spread(100)));
                gaps.filter(|gaps| !gaps.is_empty()).map(Form::Height).map(relative).collect()
            }
            _ => {
                let of_edge = |section: &Section| {
                    let edge = section.edges[usize::from(name == "tail")].clone();
                    Self { origin: body.at(&edge).z, unit: section.length(), form: Form::Height(vec![edge]) }
                };
                body.spread(stations).map(of_edge).collect()
            }
        }
    }

    /// Its value with the nodes here, and its derivatives by them.
    pub fn of(&self, body: &Body, nodes: &[DVec3]) -> (f64, Vec<(usize, DVec3)>) {
        let (mut size, mut derivatives) = (0.0, Vec::new());
        if let Form::Height(all) = &self.form {
            let height = |own: &Combination| own.iter().map(|&(node, weight)| nodes[node].z * weight).sum::<f64>();
            let greatest = all.iter().max_by(|a, b| height(a).total_cmp(&height(b))).expect("there is a height");
            size = height(greatest);
            derivatives.extend(greatest.iter().map(|&(node, weight)| (node, DVec3::Z * weight)));
        } else {
            for facet in &body.facets {
                let ((area, by_corners), share) = (projection(facet, nodes), (facet.len() as f64).recip());
                let (height, by_height) = match self.form {
                    Form::Volume => (facet.iter().map(|&node| nodes[node].z * share).sum(), area * share),
                    _ => (projection(facet, &body.nodes).0.signum(), 0.0),
                };
                size += area * height;
                let corners = facet.iter().zip(by_corners);
                derivatives.extend(corners.map(|(&node, own)| (node, own * height + DVec3::Z * by_height)));
            }
        }
        derivatives.iter_mut().for_each(|(_, own)| *own /= self.unit);
        ((size - self.origin) / self.unit, derivatives)
    }
}

/// A facet's signed size as seen from above, and the derivatives of that by its corners.
fn projection(facet: &[usize], nodes: &[DVec3]) -> (f64, [DVec3; 3]) {
    match facet[..] {
        [a, b, c] => {
            let [a, b, c] = [a, b, c].map(|node| nodes[node]);
            (0.5 * (b - a).cross(c - a).z, [c - b, a - c, b - a].map(|opposite| 0.5 * DVec3::Z.cross(opposite)))
        }
        _ => (nodes[facet[1]].x - nodes[facet[0]].x, [-DVec3::X, DVec3::X, DVec3::ZERO]),
    }
}
