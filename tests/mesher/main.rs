//! Airfoil sections, their files and their grids.

mod accuracy;
#[path = "../common/mod.rs"]
mod common;
mod edges;
mod files;
mod grids;
mod names;
mod placement;
mod random;
mod rounding;
mod sections;

use fulmar::mesher::section::Section;
use fulmar::mesher::section::SectionSpec;
use glam::DVec2;

fn load(spec: impl Into<SectionSpec>) -> Section {
    Section::load(&spec.into(), ".".as_ref()).unwrap()
}

fn refusal(spec: impl Into<SectionSpec>) -> String {
    Section::load(&spec.into(), ".".as_ref()).unwrap_err().to_string()
}

#[track_caller]
fn assert_mentions(message: String, cause: &str) {
    assert!(message.contains(cause), "{cause:?} is not in: {message}");
}

/// Parts of the chord from its nose to its tail, closer towards both.
fn stations(intervals: usize) -> impl DoubleEndedIterator<Item = f64> {
    (0..=intervals).map(move |n| 0.5 - 0.5 * (std::f64::consts::PI * n as f64 / intervals as f64).cos())
}

/// The distance from a point to a section's surface.
fn gap(point: DVec2, section: &Section) -> f64 {
    let from = |u: f64| point.distance(section.point(u));
    let on_side = |side: f64| {
        let nearest = |centre: f64, level: i32| {
            let trials = (-5..=5).map(|n| (centre + f64::from(n) * 0.1 * 0.25_f64.powi(level)).clamp(0.0, 1.0));
            trials.map(|u| (from(side * u), u)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
        };
        from(side * (0..18).fold(0.5, nearest))
    };
    on_side(-1.0).min(on_side(1.0))
}

/// The greatest distance from a point of one section to the other's surface.
fn distance(a: &Section, b: &Section) -> f64 {
    (-50..=50).map(|n| gap(a.point(f64::from(n) / 50.0), b)).max_by(f64::total_cmp).unwrap()
}
