//! When a file keeps its own axes and chord.

use fulmar::mesher::section::{Cst, Section};
use glam::DVec2;

use crate::files::{read, rows, selig, surfaces};
use crate::random::set_up;
use crate::{gap, load, stations};

/// A section whose last quarter is bent down by an angle in degrees, round a short arc of its chord.
fn flapped(name: &str, degrees: f64) -> Vec<DVec2> {
    let (start, arc, angle) = (0.7, 0.1, degrees.to_radians());
    let bend = |point: &DVec2| {
        let along = (point.x - start).clamp(0.0, arc);
        let (turn, radius) = (DVec2::from_angle(-angle * along / arc), arc / angle);
        DVec2::new(start, -radius) + turn.rotate(DVec2::new(point.x - start - along, point.y + radius))
    };
    selig(&surfaces(&load(name), 60)).iter().map(bend).collect()
}

fn moved(points: &[DVec2], scale: f64, shift: DVec2) -> Section {
    read(&rows(&points.iter().map(|point| scale * point + shift).collect::<Vec<_>>(), 12))
}

#[test]
fn a_deflected_flap_keeps_its_axes_and_its_base() {
    for name in ["naca2412", "naca0012-blunt"] {
        for (degrees, scale) in [(40.0, 1.0), (-20.0, 1.0), (60.0, 1.0), (40.0, 100.0)] {
            let points = flapped(name, degrees);
            let file = moved(&points, scale, DVec2::ZERO);
            assert!(points.iter().all(|&point| gap(point, &file) < 1e-8), "{name} at {degrees}");
            assert_eq!(file.quarter_chord(), DVec2::new(0.25, 0.0));
            assert!((file.trailing_edge_thickness() - load(name).trailing_edge_thickness()).abs() < 1e-9);
        }
    }
}

#[test]
fn a_case_and_a_wing_have_the_files_own_points() {
    let folder = tempfile::tempdir().unwrap();
    let (path, points) = (folder.path().join("flap.dat"), flapped("naca2412", 20.0));
    std::fs::write(&path, rows(&points, 12).join("\n")).unwrap();
    let has_tail = |setup: fulmar::internals::case::Setup, tail: [f64; 3]| {
        let nodes = setup.grid.blocks[0].read_all().unwrap();
        nodes.iter().any(|node| glam::DVec3::from(*node).distance(tail.into()) < 1e-9)
    };
    let flow = "[flow]\nmodel = 'euler'\nmach = 0.3";
    let airfoil = set_up(&format!("[grid]\nairfoil = {path:?}\ncells = [56, 16]\n{flow}"), &[]);
    assert_eq!(airfoil.problem.reference.moment_center, [0.25, 0.0, 0.0]);
    assert!(has_tail(airfoil, [points[0].x, points[0].y, 0.0]));

    let recipe = folder.path().join("wing.toml");
    let stations = "station = [{ y = 0, chord = 2 }, { y = 6, chord = 2 }]";
    std::fs::write(&recipe, format!("[wing]\nsection = 'flap.dat'\ncells = [48, 16, 16]\n{stations}")).unwrap();
    let wing = set_up(&format!("[grid]\nrecipe = {recipe:?}\n{flow}"), &[]);
    assert!(has_tail(wing, [2.0 * points[0].x, 0.0, 2.0 * points[0].y]));
}

#[test]
fn a_cambered_file_is_the_section_of_its_name_in_any_unit() {
    let section = load("naca4415");
    let points = selig(&surfaces(&section, 80));
    for (scale, shift) in [(1.0, 0.0), (1.0, -0.5), (0.8, 0.0), (1.2, 0.0), (100.0, 0.0), (101.6, 0.0), (250.0, 40.0)] {
        let file = moved(&points, scale, DVec2::splat(shift));
        assert!(points.iter().all(|&point| gap(point, &file) < 1e-8), "{scale}");
    }
}

#[test]
fn a_file_near_unit_chord_is_not_scaled_but_is_fitted_about_its_chord() {
    let section = load("naca0012");
    let (points, shift) = (selig(&surfaces(&section, 80)), DVec2::new(-0.01, 0.03));
    let file = moved(&points, 1.02, shift);
    assert!(file.leading_edge().distance(shift) < 1e-12 && (file.trailing_edge().x - 1.01).abs() < 1e-12);
    assert!((file.nose_radius() / (1.02 * section.nose_radius()) - 1.0).abs() < 0.01);
    assert!(stations(20).all(|x| (file.ordinates(x)[1] - section.ordinates(x)[1]).abs() < 1e-6));
    assert!(Cst::fit(&file, 12).error(&section) < 1e-4);
}
