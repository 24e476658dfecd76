//! Free-form deformation: B-spline volumes round the body, whose control points move up and down.

use std::collections::HashMap;

use glam::{DMat3, DVec3};
use ndarray::Array3;

use super::body::Body;
use super::spline::Basis;

/// A point counts as inside a volume up to this much of that beyond its sides.
const MARGIN: f64 = 1e-3;

pub struct FreeForm {
    volumes: Vec<Volume>,
    /// Control points that coincide share a variable.
    pub variables: usize,
    /// Where a 2-D body lies between the sides of the volumes.
    plane: Option<f64>,
}

/// With even knots, as pyGeo's are.
struct Volume {
    bases: [Basis; 3],
    points: Array3<(DVec3, usize)>,
}

impl FreeForm {
    /// One that just holds the body, with so many control points along the chord and the span, in two layers.
    pub fn round(body: &Body, [along_chord, along_span]: [usize; 2]) -> Self {
        let (counts, [low, high]) = ([along_chord, if body.has_span() { along_span } else { 1 }, 2], body.bounds);
        let margin = DVec3::new(0.0, 0.0, 0.01 * (high.x - low.x));
        let places = counts.map(|count| match count {
            1 => vec![0.0],
            _ => Basis::new(count, |t| t).abscissae().collect(),
        });
        let point = |(i, j, k)| {
            low - margin + (high - low + 2.0 * margin) * DVec3::new(places[0][i], places[1][j], places[2][k])
        };
        Self::new(body, vec![Array3::from_shape_fn(counts, point)])
    }

    /// From blocks of control points in the body's axes. A flat block is given a span.
    pub fn new(body: &Body, blocks: Vec<Array3<DVec3>>) -> Self {
        let (mut numbers, kept) = (HashMap::new(), DVec3::new(1.0, f64::from(body.has_span()), 1.0));
        let mut numbered = |point: DVec3| {
            let (next, place) = (numbers.len(), (point * kept).to_array().map(|own| (own + 0.0).to_bits()));
            (point, *numbers.entry(place).or_insert(next))
        };
        let mut volume = |block: Array3<DVec3>| {
            let counts: [usize; 3] = block.dim().into();
            let points = Array3::from_shape_fn(counts.map(|count| count.max(2)), |index| {
                let index: [usize; 3] = index.into();
                let own = [0, 1, 2].map(|axis| index[axis].min(counts[axis] - 1));
                numbered(block[own] + DVec3::Y * f64::from(own != index))
            });
            Volume { bases: counts.map(|count| Basis::new(count.max(2), |t| t)), points }
        };
        let volumes = Vec::from_iter(blocks.into_iter().map(&mut volume));
        let plane = volumes.first().filter(|_| !body.has_span()).map(|first| first.at(DVec3::splat(0.5)).y);
        Self { volumes, variables: numbers.len(), plane }
    }

    /// The share of each variable in a point's rise; or nothing, if no volume holds it.
    pub fn weights(&self, point: DVec3) -> Option<Vec<(usize, f64)>> {
        let point = point.with_y(self.plane.unwrap_or(point.y));
        let (volume, place) = self.volumes.iter().find_map(|volume| Some((volume, volume.place_of(point)?)))?;
        Some(volume.terms(place).map(|((_, variable), weight)| (variable, weight)).collect())
    }
}

impl Volume {
    fn terms(&self, place: DVec3) -> impl Iterator<Item = ((DVec3, usize), f64)> {
        let [along_i, along_j, along_k] = [0, 1, 2].map(|axis| self.bases[axis].at(place[axis]));
        let pairs = along_i.flat_map(move |(i, a)| along_j.clone().map(move |(j, b)| (i, j, a * b)));
        pairs.flat_map(move |(i, j, ab)| along_k.clone().map(move |(k, c)| (self.points[[i, j, k]], ab * c)))
    }

    fn at(&self, place: DVec3) -> DVec3 {
        self.terms(place).map(|((point, _), weight)| point * weight).sum()
    }

    /// By Newton's method, from the nearest control point.
    fn place_of(&self, point: DVec3) -> Option<DVec3> {
        const STEP: f64 = 1e-6;
        let distance = |own: &(_, &(DVec3, usize))| own.1.0.distance_squared(point);
        let (nearest, _) = self.points.indexed_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let nearest: [usize; 3] = nearest.into();
        let mut place = DVec3::from([0, 1, 2].map(|a| self.bases[a].abscissae().nth(nearest[a]).unwrap_or(0.5)));
        for _ in 0..50 {
            let here = self.at(place);
            let [a, b, c] = DVec3::AXES.map(|axis| (self.at(place + axis * STEP) - here) / STEP);
            let step = Some(DMat3::from_cols(a, b, c).inverse() * (point - here)).filter(|step| step.is_finite())?;
            place = (place + step).clamp(DVec3::splat(-MARGIN), DVec3::splat(1.0 + MARGIN));
            if step.length() < 1e-10 {
                return Some(place);
            }
        }
        None
    }
}
