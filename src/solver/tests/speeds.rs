//! The default scheme from very slow to hypersonic flow.

use std::f64::consts::PI;

use super::grids::{Shape, WALL};
use super::{converge, devices, problem, start};
use crate::case::{Condition, Model};
use crate::grid::{Face, Point};

#[test]
fn an_airfoils_forces_and_iterations_hold_as_the_mach_number_falls() {
    let grid = Shape::airfoil([128, 48], 1e6).whole();
    for device in devices() {
        let [usual, slow, slowest] =
            [0.1, 0.03, 0.003].map(|mach| converge(start(&grid, &problem(Model::SaNeg, mach, 4.0, 1e6), &device)));
        for other in [slow, slowest] {
            let (a, b) = (usual.coefficients, other.coefficients);
            assert!((b.cl / a.cl - 1.0).abs() < 0.01 && (b.cd - a.cd).abs() < 2e-4, "{a:?} against {b:?}");
            assert!(4 * other.linear_iterations <= 5 * usual.linear_iterations);
        }
    }
}

/// NACA Report 1135: behind a normal shock at Mach 8, the total pressure is 82.87 times the stream's static one. Billig
/// (J. Spacecraft 4, 1967) puts the shock 0.386 exp(4.67/M^2) radii ahead of a cylinder.
#[test]
fn a_cylinder_at_mach_8_has_no_carbuncle() {
    let place = |[x, y, _]: Point| {
        let (sin, cos) = (PI * (x - 0.5)).sin_cos();
        [-cos * (1.0 + 0.7 * y), sin * (1.0 + 2.2 * y), 0.0]
    };
    let sides = |face: Face, _| {
        Some(
            [[Condition::SupersonicOutflow; 2], [WALL, Condition::SupersonicInflow]][face.axis][usize::from(face.high)],
        )
    };
    let grid = Shape::new([80, 40, 0], place, sides).whole();
    for device in devices() {
        let solution = converge(start(&grid, &problem(Model::Euler, 8.0, 0.0, 0.0), &device));
        let pressures: Vec<f64> = solution.surface.iter().map(|face| 1.0 + 44.8 * face.cp).collect();
        assert!((pressures[40] / 82.87 - 1.0).abs() < 0.01, "{}", pressures[40]);
        assert!(pressures[40..].is_sorted_by(|a, b| a > b) && solution.coefficients.cl.abs() < 1e-8);
        let shocked = (0..40).filter(|&j| solution.field.blocks[0][[0, 0, j, 40]] * 1.4 > 38.0).count();
        assert!((shocked as f64 * 0.7 / 40.0 - 0.415).abs() < 0.03, "{shocked} cells");
    }
}

/// NACA Report 1135: turning away by 10 degrees takes Mach 2 to 2.385, and the pressure to 0.548 of itself.
#[test]
fn a_corner_has_the_pressure_behind_a_prandtl_meyer_fan() {
    let place = |[x, y, _]: Point| [x, y - (1.0 - y) * (x - 0.25).max(0.0) * 10f64.to_radians().tan(), 0.0];
    let sides = |face: Face, _| {
        Some(
            [[Condition::SupersonicInflow, Condition::SupersonicOutflow], [WALL, Condition::Farfield]][face.axis]
                [usize::from(face.high)],
        )
    };
    for device in devices() {
        let solution = converge(start(
            &Shape::new([96, 64, 0], place, sides).whole(),
            &problem(Model::Euler, 2.0, 0.0, 0.0),
            &device,
        ));
        for face in &solution.surface[56..] {
            assert!(((1.0 + 2.8 * face.cp) / 0.548 - 1.0).abs() < 3e-3, "{} at {:?}", 1.0 + 2.8 * face.cp, face.center);
        }
    }
}
