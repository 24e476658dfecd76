//! Trailing edges that are neither a wedge nor cut square: rounded bases and cusps.

use std::f64::consts::{FRAC_PI_2, TAU};

use fulmar::mesher::Topology;
use glam::DVec2;

use super::files::{read, rows, selig};
use super::{gap, load, stations};

/// What `fulmar check` prints for these points, which it must accept.
fn checked(rows: &[String], keys: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("section.dat"), rows.join("\n")).unwrap();
    std::fs::write(folder.path().join("case.toml"), format!("grid.airfoil = 'section.dat'\nflow.mach = 0.15\n{keys}"))
        .unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_fulmar"));
    let output = command.current_dir(folder.path()).args(["check", "case.toml"]).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{text}");
    text
}

const VISCOUS: &str = "flow.model = 'sa-neg'\nflow.reynolds = 6e6";

/// The upper surface of a NACA 0018 that is opened to a base, whose corner is rounded in so many steps.
fn flatback(half_base: f64, radius: f64, steps: u32) -> Vec<DVec2> {
    let section = load("naca0018");
    let surface = stations(40).map(|x| (1.0 - radius) * section.point(x.sqrt()) + x * half_base * DVec2::Y);
    let centre = DVec2::new(1.0 - radius, half_base - radius);
    let corner = |n: u32| centre + radius * DVec2::from_angle(FRAC_PI_2 * f64::from(steps - n) / f64::from(steps));
    surface.chain((1..=steps).map(corner)).collect()
}

#[test]
fn a_rounded_base_is_symmetric_however_it_is_listed() {
    for (half_base, radius, steps) in [(0.005, 0.002, 3), (0.02, 0.005, 3), (0.05, 0.004, 8), (0.01, 0.0095, 5)] {
        let upper = flatback(half_base, radius, steps);
        let lower = upper.iter().map(|point| point * DVec2::new(1.0, -1.0)).collect();
        let open = selig(&[upper, lower]);
        let from_nose = [&open[open.len() / 2..], &open[..=open.len() / 2]].concat();
        let closed = [&open[..], &open[..1]].concat();
        for points in [&open, &closed, &[&[DVec2::X], &open[..], &[DVec2::X]].concat(), &from_nose] {
            let file = read(&rows(points, 5));
            assert!(file.is_symmetric() && Topology::suiting(&file) == Topology::O, "{half_base}");
            assert!((file.trailing_edge_thickness() - 2.0 * (half_base - radius)).abs() < 1e-9);
        }
        assert!(checked(&rows(&open, 5), VISCOUS).contains("No problem found"));
    }
}

#[test]
fn a_rounded_base_is_found_on_a_cambered_section() {
    let upper = flatback(0.05, 0.004, 20);
    let lower = upper.iter().map(|point| point * DVec2::new(1.0, -1.0)).collect();
    let cambered = |point: &DVec2| point + 0.2 * point.x * (1.0 - point.x) * DVec2::Y;
    let file = read(&rows(&selig(&[upper, lower]).iter().map(cambered).collect::<Vec<_>>(), 8));
    assert!((file.trailing_edge_thickness() - 0.092).abs() < 1e-9);
}

#[test]
fn a_round_tail_is_symmetric_with_or_without_a_point_at_its_end() {
    for (count, start) in [(40, 0.0), (40, 0.5), (41, 0.5), (400, 0.5), (4000, 0.0)] {
        let point = |n| DVec2::from_angle(TAU * (f64::from(n) + start) / f64::from(count)) * DVec2::new(0.5, 0.1);
        let file = read(&rows(&(0..count).map(|n| point(n) + 0.5 * DVec2::X).collect::<Vec<_>>(), 6));
        assert!(file.is_symmetric(), "{count} points from {start}");
    }
}

fn joukowski(centre: DVec2, count: u32) -> Vec<DVec2> {
    let image = |n: u32| {
        let s = centre + (DVec2::X - centre).rotate(DVec2::from_angle(TAU * f64::from(n) / f64::from(count)));
        s + DVec2::new(s.x, -s.y) / s.length_squared()
    };
    let front = (0..count).map(|n| image(n).x).fold(0.0, f64::min);
    (0..=count).map(|n| (image(n) - front * DVec2::X) / (2.0 - front)).collect()
}

#[test]
fn cusps_mesh_in_silence() {
    let sections = [(0.0, 80, 6), (0.1, 60, 5), (0.05, 200, 4), (0.05, 100, 3)];
    for (camber, count, digits) in sections {
        let points = joukowski(DVec2::new(-0.08, camber), count);
        let rows = rows(&points, digits);
        for keys in [
            VISCOUS.into(),
            format!("{VISCOUS}\ngrid.topology = 'o'"),
            "flow.model = 'euler'\ngrid.cells = [96, 32]".into(),
        ] {
            let text = checked(&rows, &keys);
            assert!(text.contains("No problem found") && !text.contains("back to back"), "{digits}, {keys}: {text}");
        }
        let file = read(&rows);
        assert!(points.iter().all(|&point| gap(point, &file) < 2.0 * 0.1_f64.powi(digits as i32) + 1e-5), "{digits}");
        assert!((10..60).map(|n| file.ordinates(1.0 - 0.8_f64.powi(n))).all(|[lower, upper]| upper > lower));
    }
}

#[test]
fn a_kink_before_a_long_last_step_does_not_cross_the_surfaces() {
    let section = load("naca0008");
    let side = |sign: f64| stations(20).take(18).map(|x| section.point(sign * x.sqrt())).collect::<Vec<_>>();
    let upper = [side(1.0), vec![DVec2::new(0.98, 0.0019), DVec2::X]].concat();
    let lower = [side(-1.0), vec![DVec2::new(0.96, -0.0037), DVec2::new(0.965, -0.0025), DVec2::X]].concat();
    let file = read(&rows(&selig(&[upper, lower]), 7));
    assert!(file.ordinates(0.985)[0].abs() < 0.0015, "{:?}", file.ordinates(0.985));
}

#[test]
fn a_wake_cut_taken_for_wall_is_still_pointed_out() {
    let upper: Vec<_> = stations(30).map(|x| load("naca0012").point(x.sqrt())).collect();
    let lower = upper.iter().map(|point| point * DVec2::new(1.0, -1.0)).collect();
    let wall = "[[boundary]]\ntype = 'wall'\non = [{ block = 1, face = 'jmin', i = [64, 386] }]";
    assert!(checked(&rows(&selig(&[upper, lower]), 6), &format!("{VISCOUS}\n{wall}")).contains("back to back"));
}
