//! Periodic faces, wedges, mass flows, the point vortex and sideslip.

use std::f64::consts::{PI, TAU};

use super::grids::{Shape, WALL};
use super::{MODELS, assert_same_forces, converge, described, devices, march, problem, start};
use crate::grid::{Face, Point};
use crate::model::{Condition, Model, Motion};
use crate::solver::Status;

/// A swirl in a ring whose inner wall has four lobes, and whose grid is skewed, so that the nearest wall may be a copy.
#[test]
fn a_periodic_sector_has_the_flow_of_the_whole_ring() {
    let ring = |sectors: usize, depth: usize| {
        let place = move |[x, y, z]: Point| {
            let angle = TAU / 4.0 * sectors as f64 * x;
            let (radius, angle) = (1.0 + y + 0.1 * (1.0 - y) * (4.0 * angle + 1.0).sin(), angle + 0.5 * y);
            [radius * angle.cos(), radius * angle.sin(), z]
        };
        let motion = Some(Motion::Rotation { axis: [0.0, 0.0, 1.0], center: [0.0; 3], degrees: 90.0 });
        let sides = move |face: Face, _| {
            if face.axis > 0 { Some(WALL) } else { (sectors == 1).then_some(Condition::Periodic { motion }) }
        };
        Shape::new([8 * sectors, 8, depth], place, sides).whole()
    };
    let swirl = "[initial]\nvelocity = ['-y + x/4', 'x + y/4']\n[time]\nend = 0.2\nstep = 0.1\nmethod = 'dual'\ninner_drop = 10.0";
    for (device, (model, depth)) in
        devices().flat_map(|device| [("sa-neg", 3), ("sstm", 0)].map(|row| (device.clone(), row)))
    {
        let problem = described(&format!("model = '{model}'\nmach = 0.2\nreynolds = 300.0"), swirl);
        let [sector, whole] = [1, 4].map(|sectors| march(start(&ring(sectors, depth), &problem, &device)).0);
        assert!(sector.status == Status::Finished && 4 * sector.linear_iterations <= 5 * whole.linear_iterations);
        for (index, value) in sector.field.blocks[0].indexed_iter() {
            let twin = whole.field.blocks[0][index];
            assert!(
                (value - twin).abs() < 1e-7 * (twin.abs() + 1e-3),
                "{value} against {twin} at {index:?} for {model}"
            );
        }
    }
}

#[test]
fn a_duct_runs_at_the_mach_number_of_its_mass_flow() {
    // At Mach 0.4, from the totals of a stream at Mach 0.3.
    let (total, temperature) = (1.018f64, 1.018f64 / 1.032);
    let mass_flow = temperature.powf(2.5) * 0.4 * temperature.sqrt() / 0.3;
    let inflow = Condition::Inflow {
        total_pressure_ratio: Some(total.powf(3.5)),
        total_temperature_ratio: Some(total),
        direction: None,
    };
    let ends = [inflow, Condition::MassOutflow { mass_flow, pressure_ratio: 1.0 }];
    let shape = Shape::twisted([20, 18, 0], move |face, _| {
        Some(if face.axis > 0 { Condition::SlipWall } else { ends[usize::from(face.high)] })
    });
    let expected = [temperature.powf(3.5) / 1.4, 0.4 * temperature.sqrt(), 0.0, temperature];
    for device in devices() {
        let solution = converge(start(&shape.whole(), &problem(Model::Euler, 0.3, 0.0, 0.0), &device));
        assert!(solution.linear_iterations < 150, "{}", solution.linear_iterations);
        for ((v, ..), value) in solution.field.blocks[0].indexed_iter() {
            assert!((value - expected[v]).abs() < 1e-8, "{value} for unknown {v}");
        }
    }
}

#[test]
fn a_point_vortex_lets_the_far_field_come_near() {
    let lift = |farfield: f64, point_vortex, device: &_| {
        let mut problem = problem(Model::Euler, 0.5, 3.0, 0.0);
        problem.numerics.point_vortex = point_vortex;
        converge(start(&Shape::airfoil_within([192, 64], f64::INFINITY, farfield).whole(), &problem, device))
            .coefficients
            .cl
    };
    for device in devices() {
        let [far, near, plain] =
            [(300.0, true), (10.0, true), (10.0, false)].map(|(distance, on)| lift(distance, on, &device));
        assert!((near / far - 1.0).abs() < 3e-3 && plain / far < 0.98, "{far}, {near} and {plain}");
    }
}

/// By the independence principle, an endless wing in sideslip has the flow of its section at the Mach number across it.
#[test]
fn sideslip_leaves_an_endless_wing_the_lift_of_its_section() {
    let (section, cosine) = (Shape::airfoil([96, 32], f64::INFINITY), 30f64.to_radians().cos());
    let wing = section.extruded_between(2, Condition::Periodic { motion: None }).whole();
    for device in devices() {
        let flat = converge(start(&section.whole(), &problem(Model::Euler, 0.4 * cosine, 2.0, 0.0), &device));
        let [left, right] = [-30.0, 30.0].map(|beta| {
            let mut problem = problem(Model::Euler, 0.4, 2.0, 0.0);
            problem.flow.beta = beta;
            converge(start(&wing, &problem, &device))
        });
        assert_same_forces(&left, &right, 1e-8);
        assert!(right.field.blocks[0][[3, 0, 31, 0]] > 0.19, "with y up, a wind from the right blows along +z");
        let ratios = [right.coefficients.cl / flat.coefficients.cl, right.coefficients.cm / flat.coefficients.cm];
        assert!(ratios.iter().all(|ratio| (ratio / cosine.powi(2) - 1.0).abs() < 1e-5), "{ratios:?}");
    }
}

/// A bump on a cylinder along x, in a sector of so many cells of 5 degrees.
pub fn wedge(cells: usize, periodic: bool) -> Shape {
    let degrees = 5.0 * cells as f64;
    let place = move |[x, y, z]: Point| {
        let radius = 0.5 + 2.0 * y * y + 0.05 * (1.0 - y) * (PI * x).sin().powi(4);
        let angle = (degrees * z).to_radians();
        [3.0 * x, radius * angle.cos(), radius * angle.sin()]
    };
    let motion = Some(Motion::Rotation { axis: [1.0, 0.0, 0.0], center: [0.0; 3], degrees });
    Shape::new([32, 16, cells], place, move |face, _| {
        Some(match (face.axis, face.high) {
            (2, _) if periodic => Condition::Periodic { motion },
            (2, _) => Condition::Symmetry,
            (1, false) => WALL,
            _ => Condition::Farfield,
        })
    })
}

#[test]
fn a_periodic_wedge_one_cell_thick_converges_as_one_between_symmetry_planes_does() {
    for (device, model) in devices().flat_map(|device| MODELS.map(|model| (device.clone(), model))) {
        let [mirrored, periodic] = [false, true]
            .map(|periodic| converge(start(&wedge(1, periodic).whole(), &problem(model, 0.5, 0.0, 1e3), &device)));
        assert_same_forces(&mirrored, &periodic, 1e-9);
        assert!(10 * periodic.linear_iterations <= 11 * mirrored.linear_iterations, "{model:?}");
    }
}

/// With two ghost layers and with three, which reach through the wedge more than once.
#[test]
fn a_wedge_one_cell_thick_has_the_flow_of_a_wider_sector() {
    for (device, periodic) in devices().flat_map(|device| [false, true].map(|periodic| (device.clone(), periodic))) {
        // Only periodic faces let a swirl through.
        let swirl = if periodic { 0.1 } else { 0.0 };
        for numerics in ["flux = 'jst'", "flux = 'central'"] {
            let tables = format!(
                "[numerics]\n{numerics}\n[initial]\nvelocity = ['1', 'y/30 - {swirl}*z', 'z/30 + {swirl}*y']\n\
                 [time]\nend = 2e-4\nstep = 2e-5\nmethod = 'rk4'"
            );
            let mut problem = described("model = 'euler'\nmach = 0.3", &tables);
            // So slow a flow stays too smooth for WENO's weights, which depend on the axes.
            problem.flow.mach = 0.003;
            let [thin, wide] = [1, 4].map(|cells| march(start(&wedge(cells, periodic).whole(), &problem, &device)).0);
            assert_eq!(thin.status, Status::Finished);
            for (index, value) in thin.field.blocks[0].indexed_iter() {
                let twin = wide.field.blocks[0][index];
                assert!((value - twin).abs() < 1e-13, "{value} against {twin} at {index:?} with {numerics}");
            }
        }
    }
}
