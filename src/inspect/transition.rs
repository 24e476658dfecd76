//! Bodies and grids on which the transition model misleads.

use crate::body::{Chord, Chords};
use crate::case::Setup;

/// From about this sweep of the leading edge, in degrees, crossflow waves grow faster than those that the model follows.
const CROSSFLOW_SWEEP: f64 = 15.0;
/// A wing is swept if it is so over this share of its span.
const SWEPT_SHARE: f64 = 0.25;
/// In local chords. Transition and a bubble need wall faces that are shorter than this.
const LONGEST_FACE: f64 = 0.03;

pub(super) fn warnings(setup: &Setup, chords: &Chords) -> impl Iterator<Item = String> {
    let predicts = setup.problem.flow.model.properties().predicts_transition;
    predicts.then(|| [crossflow(setup, chords), long_faces(setup, chords)]).into_iter().flatten().flatten()
}

fn crossflow(Setup { problem, .. }: &Setup, chords: &Chords) -> Option<String> {
    let strips = Vec::from_iter(chords.strips());
    let mut sweeps = Vec::from_iter(strips.array_windows().map(|&[(from, share, inner), (to, _, outer)]| {
        ((outer[0].leading - inner[0].leading).atan2(to - from).to_degrees().abs() + problem.flow.beta.abs(), share)
    }));
    sweeps.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut covered = 0.0;
    let (sweep, _) = sweeps.into_iter().find(|(_, share)| {
        covered += share;
        covered >= SWEPT_SHARE
    })?;
    (sweep > CROSSFLOW_SWEEP).then(|| {
        format!(
            "the leading edge is swept by {sweep:.0} degrees, but this model knows neither crossflow nor attachment-line \
             transition, so it may find too much laminar flow and too little drag: bound that with \
             `turbulence.trip_x_over_c`"
        )
    })
}

/// Behind three quarters of a chord, long faces matter little.
fn long_faces(Setup { grid, .. }: &Setup, chords: &Chords) -> Option<String> {
    let length = |face: crate::geometry::Quad| {
        let (centre, xs) = (face.centre(), face.0.map(|corner| corner.x));
        let (chord @ Chord { leading, .. }, [a, b, c, d]) = (chords.at(centre), xs);
        // Of the edges' two directions, the one along the span only follows the sweep.
        let along_chord = [(b + d - a - c, face.0[1] - face.0[0]), (c + d - a - b, face.0[2] - face.0[0])];
        let steepness = |(_, edge): &(f64, glam::DVec3)| edge.normalize_or_zero().x.abs();
        let (twice, _) = along_chord.into_iter().max_by(|a, b| steepness(a).total_cmp(&steepness(b)))?;
        (centre.x < leading + 0.75 * chord.length()).then(|| 0.5 * twice.abs() / chord.length())
    };
    let mut lengths =
        Vec::from_iter(grid.faces_of(|wall| wall.condition.is_no_slip() && wall.in_forces).filter_map(length));
    lengths.sort_by(f64::total_cmp);
    let long = *lengths.get(lengths.len() * 9 / 10)?;
    (long > LONGEST_FACE).then(|| {
        format!(
            "wall faces are up to {:.1}% of the chord long, which is too coarse to place transition or a laminar bubble: \
             use more cells along the chord, for {:.0}% or less",
            100.0 * long,
            100.0 * LONGEST_FACE
        )
    })
}
