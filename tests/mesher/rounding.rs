//! Coordinates with few decimals.

use glam::DVec2;

use super::files::{read, rows, selig, surfaces};
use super::{distance, gap, load};
use fulmar::mesher::section::Section;

/// The greatest difference in curvature behind the nose. Ripples in pressure follow those in curvature.
fn ripple(file: &Section, exact: &Section) -> f64 {
    let curvature = |section: &Section, x: f64| {
        let [a, b, c] = [x - 0.002, x, x + 0.002].map(|x| DVec2::from(section.ordinates(x)));
        (a - 2.0 * b + c) / 0.002_f64.powi(2)
    };
    let error = |x: f64| (curvature(file, x) - curvature(exact, x)).abs().max_element();
    (20..190).map(|n| error(f64::from(n) / 200.0)).fold(0.0, f64::max)
}

#[test]
fn a_table_with_finer_digits_at_its_nose_is_smoothed_within_its_rounding() {
    let section = load("naca0014-blunt");
    let stations: Vec<_> = [0.0, 0.002, 0.005].into_iter().chain((1..=100).map(|n| f64::from(n) / 100.0)).collect();
    let point = |side: f64, x: f64| {
        let scale = if x < 0.01 { 1e5 } else { 1e4 };
        (scale * section.point(side * x.sqrt())).round() / scale
    };
    let points = selig(&[1.0, -1.0].map(|side| stations.iter().map(|&x| point(side, x)).collect()));
    let file = read(&rows(&points, 6));
    assert!(ripple(&file, &section) < 0.1, "{}", ripple(&file, &section));
    assert!(points.iter().all(|&point| gap(point, &file) < 0.5e-4 * 2_f64.sqrt()));
    assert!(file.is_symmetric() && distance(&file, &section) < 5e-5, "{}", distance(&file, &section));
}

#[test]
fn any_rounding_and_spacing_give_a_smooth_surface_near_the_true_one() {
    for name in ["naca0012", "naca2412-blunt", "naca4406"] {
        for (digits, intervals) in [(3, 30), (3, 60), (3, 300), (4, 50), (4, 300), (5, 100), (6, 200)] {
            let (section, unit) = (load(name), 0.1_f64.powi(digits as i32));
            let file = read(&rows(&selig(&surfaces(&section, intervals)), digits));
            let (moved, ripple) = (distance(&file, &section), ripple(&file, &section));
            assert!(moved < unit.max(5e-6) && ripple < 0.4, "{name}, {digits} digits, {intervals}: {moved}, {ripple}");
            assert_eq!(file.is_symmetric(), section.is_symmetric());
        }
    }
}

#[test]
fn a_table_that_was_scaled_after_rounding_is_smoothed_too() {
    let section = load("naca0012");
    let points: Vec<_> =
        selig(&surfaces(&section, 100)).iter().map(|point| 152.4 * (1e4 * point).round() / 1e4).collect();
    let file = read(&rows(&points, 6));
    assert!(ripple(&file, &section) < 0.1, "{}", ripple(&file, &section));
}

#[test]
fn exact_points_are_not_moved() {
    let points = selig(&surfaces(&load("naca23012"), 40));
    for (digits, limit) in [(7, 1e-7), (14, 1e-10)] {
        let file = read(&rows(&points, digits));
        assert!(points.iter().all(|&point| gap(point, &file) < 1.5 * limit), "{digits}");
    }
}
