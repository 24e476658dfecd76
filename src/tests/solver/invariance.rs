//! Converged forces do not depend on how the user wrote the grid.

use super::grids::{Shape, seeded};
use super::{assert_same_forces, converge, devices, problem, start};
use crate::model::Model;

#[test]
fn forces_do_not_depend_on_cuts_or_orientation() {
    let cases = [
        (Shape::airfoil([101, 37], 1e6), problem(Model::SaNeg, 0.7, 2.0, 1e6)),
        (Shape::channel([29, 19, 7]), problem(Model::SaNeg, 0.5, 0.0, 1e5)),
    ];
    for device in devices() {
        for (shape, problem) in &cases {
            let whole = converge(start(&shape.whole(), problem, &device));
            assert!(whole.coefficients.cd_viscous > 1e-3);
            for (seed, cuts) in [(1, 0), (2, 3), (3, 12)] {
                let cut = converge(start(&shape.shuffled(cuts, &mut seeded(seed)), problem, &device));
                assert_same_forces(&whole, &cut, 1e-7);
                assert!(
                    cut.linear_iterations <= 2 * whole.linear_iterations,
                    "{} with {cuts} cuts",
                    cut.linear_iterations
                );
            }
        }
    }
}

#[test]
fn forces_do_not_depend_on_the_unit_of_length() {
    let shapes: [fn() -> Shape; 2] = [|| Shape::airfoil([96, 32], 1e5), || Shape::channel([24, 16, 4])];
    for (device, shape) in devices().flat_map(|device| shapes.map(|shape| (device.clone(), shape))) {
        let solve = |unit: f64| {
            let grid = shape().scaled(unit).whole();
            let mut problem = problem(Model::SaNeg, 0.5, 0.0, 1e5 / unit);
            problem.reference.area = unit.powi(grid.dimensions as i32 - 1);
            (problem.reference.length, problem.reference.moment_center) = (unit, [0.25 * unit, 0.0, 0.0]);
            converge(start(&grid, &problem, &device))
        };
        let metres = solve(1.0);
        for unit in [1e-6, 39.37, 1e5] {
            assert_same_forces(&metres, &solve(unit), 1e-7);
        }
    }
}

#[test]
fn an_extruded_airfoil_has_the_forces_of_its_section_whichever_axis_is_up() {
    let (section, problem) = (Shape::airfoil([64, 24], 1e5), problem(Model::SaNeg, 0.3, 4.0, 1e5));
    for device in devices() {
        let flat = converge(start(&section.whole(), &problem, &device));
        assert!(flat.coefficients.cl > 0.4 && flat.coefficients.cm < -0.02, "camber lifts, and pitches the nose down");
        let mut wing = section.extruded(3).whole();
        assert_same_forces(&flat, &converge(start(&wing, &problem, &device)), 1e-7);
        wing.blocks[0] = wing.blocks[0].map(|[x, y, z]| [x, z, y]).unwrap();
        wing.frame.up = 2;
        assert_same_forces(&flat, &converge(start(&wing, &problem, &device)), 1e-7);
    }
}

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
