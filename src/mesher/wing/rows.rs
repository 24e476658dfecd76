//! The rows of nodes along the span, and the section that each of them has.

use std::collections::BTreeMap;

use glam::DVec2;
use rayon::prelude::*;

use super::plane::{Foci, Plane};
use super::planform::{PlacedSection, Planform};
use super::ring::Ring;
use crate::mesher::MeshError;
use crate::mesher::limits::refusal;
use crate::mesher::spacing::bisect;
use crate::mesher::stretch::between;

/// The width of the first row, over the mean. A swept wing has a kink at its root.
const ROOT_WIDTH: f64 = 0.7;
/// The width of the last row times the cells along a side, in tip chords. It is about that of the tip's widest cells.
const TIP_WIDTH: f64 = 0.6;
/// How far inboard rows are drawn towards the tip where its cells are narrower, in tip chords.
const BAND: f64 = 0.5;
/// The fewest rows for which a grid is nested in the next finer one, if the wing has a crank.
const FEWEST_NESTED: usize = 12;

pub struct Rows {
    /// From the root to the last station.
    pub planes: Vec<Plane>,
    /// The inner edge of the band in which rows are drawn towards the tip. The wing is straight from there on.
    pub band: Plane,
    /// The width to which the rows narrow at the tip, before that.
    pub tip_width: f64,
}

impl Rows {
    /// For so many cells from the nose to the tail, and rows before the rounded tip.
    pub fn new(planform: &Planform, rings: &[Ring], [side, rows]: [usize; 2]) -> Result<Self, MeshError> {
        let (ribs, tip) = (&planform.ribs, planform.tip());
        let tip_width = (TIP_WIDTH * tip.chord / side as f64).min(tip.y / rows as f64);
        let band = (tip.y - BAND * tip.chord).max(ribs[ribs.len() - 2].y);
        let mut planes = planes(ribs, rings, [vec![band], positions(planform, rows, tip_width)].concat())?;
        Ok(Self { band: planes.remove(0), planes, tip_width })
    }
}

/// The last of the `positions` is the tip's.
fn planes(ribs: &[PlacedSection], rings: &[Ring], positions: Vec<f64>) -> Result<Vec<Plane>, MeshError> {
    let plane = |y: f64| {
        let panel = ribs[1..ribs.len() - 1].partition_point(|rib| rib.y < y);
        let ([inner, outer], [from, to]) = ([&ribs[panel], &ribs[panel + 1]], [&rings[panel], &rings[panel + 1]]);
        let loft = |from, to| inner.place(from).lerp(outer.place(to), (y - inner.y) / (outer.y - inner.y));
        let foci = Foci { nose: loft(from.foci.nose, to.foci.nose), tail: loft(from.foci.tail, to.foci.tail) };
        let points: Vec<_> = from.points.iter().zip(&to.points).map(|(&from, &to)| loft(from, to)).collect();
        let wake = loft(from.wake, to.wake) - loft(DVec2::ZERO, DVec2::ZERO);
        Plane::new(y, foci, wake, &points).ok_or_else(|| {
            let problem = format!("gives a section at y = {y:.4} that is too hooked or rough to mesh");
            refusal(&format!("wing.station.{}", panel + 2), problem)
        })
    };
    // In order, so that a refusal names the same station every time.
    let planes: Vec<_> = positions.into_par_iter().map(plane).collect();
    let mut planes = planes.into_iter().collect::<Result<Vec<_>, _>>()?;
    if let Some((tip, inboard)) = planes.split_last_mut() {
        inboard.par_iter_mut().for_each(|plane| plane.follow(tip));
    }
    Ok(planes)
}

/// Rows narrow towards both ends, and are shifted a little so that they fall on the stations.
fn positions(planform: &Planform, rows: usize, tip_width: f64) -> Vec<f64> {
    let tip = planform.tip();
    let stretch = between(ROOT_WIDTH, tip_width * rows as f64 / tip.y);
    let knots = knots(&planform.ribs, rows, |y| bisect(0.0, 1.0, |s| tip.y * stretch(s) > y));
    let between_knots = |&[(first, from, y), (last, to, _)]: &[Knot; 2]| {
        let inner = (first + 1..last).map(move |row| from + (to - from) * (row - first) as f64 / (last - first) as f64);
        [y].into_iter().chain(inner.map(move |s| tip.y * stretch(s)))
    };
    knots.array_windows().flat_map(between_knots).chain([tip.y]).collect()
}

/// A row that lies on a station: its number, the stretching's parameter there, and y.
type Knot = (usize, f64, f64);

/// The rows are chosen among those of the family's coarsest grid. Of stations that want the same one, the sharpest
/// crank gets it.
fn knots(ribs: &[PlacedSection], rows: usize, parameter: impl Fn(f64) -> f64) -> Vec<Knot> {
    let mut coarsest = rows;
    while coarsest.is_multiple_of(2) && coarsest >= 2 * FEWEST_NESTED {
        coarsest /= 2;
    }
    let mut cranks: Vec<_> = ribs.array_windows().map(|ribs| (crank(ribs), ribs[1].y)).collect();
    cranks.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut knots = BTreeMap::from([(0, (0.0, 0.0)), (coarsest, (1.0, ribs[ribs.len() - 1].y))]);
    for (_, y) in cranks.into_iter().rev() {
        let s = parameter(y);
        if knots.values().all(|(other, _)| (s - other).abs() * coarsest as f64 > 0.25) {
            knots.entry(((s * coarsest as f64).round() as usize).clamp(1, coarsest - 1)).or_insert((s, y));
        }
    }
    knots.into_iter().map(|(row, (s, y))| (row * (rows / coarsest), s, y)).collect()
}

/// How sharply the leading and trailing edges bend at the middle rib.
fn crank([inner, middle, outer]: &[PlacedSection; 3]) -> f64 {
    let slope = |from: &PlacedSection, to: &PlacedSection, edge| (to.place(edge) - from.place(edge)) / (to.y - from.y);
    [DVec2::ZERO, DVec2::X].iter().map(|&edge| slope(inner, middle, edge).distance(slope(middle, outer, edge))).sum()
}
