//! The body's size against the case's lengths: the reference, the far field, the trip and the Reynolds number's.

use glam::DVec3;

use super::shape::Shape;
use super::text::Short;
use super::transition;
use crate::body::{Chord, Chords, Trip};
use crate::case::{Settings, Setup};
use crate::grid::Boundary;
use crate::model::{Condition, Problem};

/// A length is a generated airfoil's chord if it is within this of 1.
const UNIT_CHORD: f64 = 0.03;
/// Reference lengths over the walls' size. One beyond these is in another unit than the grid.
const SAME_UNIT: std::ops::RangeInclusive<f64> = 1e-3..=10.0;
/// In chords. A steady airfoil's forces are off by more than 1% with a far field inside the first. The second is for
/// wings, for grids that are harder to change, and for flows in time.
const NEAR_FIELD: [f64; 2] = [25.0, 10.0];
/// Below this chord Reynolds number, most of a smooth body's boundary layer is laminar.
const LOW_REYNOLDS: f64 = 8e5;
/// A trip misses a chord if it is this share of it beyond an edge, and the body if it does so on this share of the span.
const BEYOND_EDGE: f64 = 0.005;
const MISSED_SPAN: f64 = 0.05;

pub(super) fn warnings(setup: &Setup, shape: &Shape) -> Vec<String> {
    let chords = setup.problem.flow.model.is_turbulent().then(|| Chords::of(&setup.grid, shape.symmetry)).flatten();
    let of_layers = chords.iter().flat_map(|chords| {
        missed_trips(setup, chords).chain(low_reynolds(setup, shape, chords)).chain(transition::warnings(setup, chords))
    });
    lengths(setup, shape).into_iter().chain(near_field(setup, shape)).chain(of_layers).collect()
}

/// The chords to the far field, if the grid is from this generator.
fn generated_farfield(Settings { grid, .. }: &Settings, generator: &str) -> Option<f64> {
    let of_recipe = || grid.recipe_keys.as_ref()?.get(generator)?["farfield"].as_f64();
    grid.farfield.filter(|_| generator == "airfoil").or_else(of_recipe)
}

fn lengths(Setup { grid, problem: Problem { reference, .. }, settings, .. }: &Setup, shape: &Shape) -> Option<String> {
    let lengths = [
        ("`reference.length`", Some(reference.length)),
        ("`flow.reynolds_length`", settings.flow.reynolds_length),
        ("`reference.area`", Some(reference.area).filter(|_| grid.dimensions == 2 && shape.area_warning().is_none())),
    ];
    let doubted = |lengths: &[(&str, Option<f64>)], is_wrong: &dyn Fn(f64) -> bool| {
        let wrong = lengths.iter().filter_map(|&(key, value)| Some((key, value.filter(|&value| is_wrong(value))?)));
        let mut wrong = Vec::from_iter(wrong);
        // The second is the first by default.
        wrong.dedup_by(|(key, value), (_, earlier)| *key == "`flow.reynolds_length`" && value == earlier);
        let phrases = Vec::from_iter(wrong.into_iter().map(|(key, value)| format!("{key} is {}", Short(value))));
        (!phrases.is_empty()).then(|| phrases.join(" and "))
    };
    if generated_farfield(settings, "airfoil").is_some() {
        return doubted(&lengths, &|value| (value - 1.0).abs() > UNIT_CHORD).map(|keys| {
            format!(
                "{keys}, but a generated airfoil has a chord of 1, so its coefficients and Reynolds number may not be \
                 the chord's: leave that out, and give a chord in metres as `grid.metres_per_unit`"
            )
        });
    }
    let size = grid.bounds_of(Boundary::is_counted).map(|[low, high]| low.distance(high))?;
    doubted(&lengths[..1], &|value| !SAME_UNIT.contains(&(value / size)))
        .map(|key| format!("{key}, but the walls measure {}: give it in the grid's units", Short(size)))
}

fn near_field(Setup { grid, problem, settings, .. }: &Setup, shape: &Shape) -> Option<String> {
    if problem.numerics.point_vortex || problem.flow.mach >= 1.0 {
        return None;
    }
    let ([low, high], is_steady) = (grid.bounds_of(Boundary::is_counted)?, problem.time.is_none());
    let far = grid.faces_of(|boundary| boundary.condition == Condition::Farfield).flat_map(|face| face.0);
    let measured = || far.map(|node| node.distance(low.midpoint(high))).reduce(f64::min);
    let (chords, least) = match generated_farfield(settings, "airfoil") {
        Some(chords) => (chords, NEAR_FIELD[usize::from(!is_steady)]),
        None if grid.dimensions == 2 && shape.is_closed && grid.motions.len() == 1 => {
            (measured()? / (high - low).max_element(), NEAR_FIELD[1])
        }
        None => (generated_farfield(settings, "wing")?, NEAR_FIELD[1]),
    };
    let vortex = if is_steady && grid.dimensions == 2 { "write `numerics.point_vortex = true`, or " } else { "" };
    (chords < least).then(|| {
        format!(
            "the far field is only {chords:.1} chords away, which biases the lift and the drag: {vortex}move \
             the `farfield` out to 100 chords or more"
        )
    })
}

fn missed_trips(Setup { grid, problem, .. }: &Setup, chords: &Chords) -> impl Iterator<Item = String> {
    let Problem { turbulence, .. } = problem;
    let (trip, across) = (turbulence.trip.and_then(|_| Trip::of(grid, problem)), DVec3::AXES[3 - grid.frame.up]);
    let sides = [("trip", turbulence.trip, false), ("trip_lower", turbulence.trip_lower, true)];
    sides.into_iter().filter_map(move |(key, given, is_below)| {
        let (given, trip, [mut ahead, mut behind]) = (given?, trip.as_ref()?, [0.0; 2]);
        for (place, share, chords) in chords.strips() {
            let (x, margin) = (trip.x(across * place, is_below), |chord: Chord| BEYOND_EDGE * chord.length());
            let (first, last) = (chords[0], chords[chords.len() - 1]);
            ahead += if x < first.leading - margin(first) { share } else { 0.0 };
            behind += if x > last.trailing + margin(last) { share } else { 0.0 };
        }
        let (side, effect) = if ahead > behind { ("ahead of", "turbulent") } else { ("behind", "laminar") };
        let effect =
            if ahead <= behind && problem.flow.model.properties().predicts_transition { "untripped" } else { effect };
        let extent = match (100.0 * ahead.max(behind)).round() {
            100.0 => String::new(),
            percent => format!(" over {percent}% of the span"),
        };
        let share = if (1.0..=100.0).contains(&given) { given / 100.0 } else { given };
        let example = if (0.0..=1.0).contains(&share) { format!(" = {}", Short(share)) } else { String::new() };
        (ahead + behind > MISSED_SPAN).then(|| {
            format!(
                "`turbulence.{key}` misses the body: it is an x in grid units, and {given} lies {side} the \
                 walls{extent}, leaving them {effect}. For a share of the local chord, write `{key}_x_over_c{example}`"
            )
        })
    })
}

/// A duct may be turbulent throughout, and the flow round a bluff body hangs on its wake.
fn low_reynolds(
    Setup { problem: Problem { flow, turbulence, .. }, .. }: &Setup,
    shape: &Shape,
    chords: &Chords,
) -> Option<String> {
    let reynolds = flow.unit_reynolds * chords.mean();
    let model = flow.model.properties();
    let is_exempt =
        turbulence.has_trip() || model.predicts_transition || model.resolves_eddies || shape.is_duct || shape.is_bluff;
    (reynolds < LOW_REYNOLDS && !is_exempt).then(|| {
        format!(
            "the Reynolds number over the chord is only {reynolds:.1e}, at which much of a real boundary layer is \
             laminar, but this model is fully turbulent: drag and stall will mislead. Predict transition with \
             `model = \"sa-neg-aft\"`, set it with `turbulence.trip_x_over_c`, or check `flow.reynolds` and `flow.reynolds_length`"
        )
    })
}
