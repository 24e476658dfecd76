//! Flows with exact solutions. `fulmar validate` has more.

use super::grids::{Shape, WALL};
use super::{converge, devices, problem, start};
use crate::model::{Condition, Model};

/// A plate from x = 0 to 1 behind a stretch of symmetry, with the given wall.
fn plate(wall: Condition) -> Shape {
    let stretch = |share: f64, rate: f64| (rate * share).sinh() / rate.sinh();
    Shape::new(
        [96, 64, 0],
        |[x, y, _]| [stretch((4.0 * x - 1.0) / 3.0, 4.0) * if x < 0.25 { 8.0 } else { 1.0 }, stretch(y, 8.0), 0.0],
        move |face, [i, _, _]| {
            Some(match (face.axis, face.high) {
                (1, false) if i < 24 => Condition::Symmetry,
                (1, false) => wall,
                (0, true) => Condition::Outflow { pressure_ratio: 1.0 },
                _ => Condition::Farfield,
            })
        },
    )
}

#[test]
fn a_laminar_plate_has_the_friction_of_blasius() {
    let grid = plate(WALL).whole();
    for device in devices() {
        let outcome = converge(start(&grid, &problem(Model::Laminar, 0.2, 0.0, 1e5), &device));
        let faces: Vec<_> = outcome.surface.iter().filter(|face| (0.2..0.7).contains(&face.center[0])).collect();
        assert!(faces.len() > 10);
        for face in faces {
            let ratio = face.cf[0] * (1e5 * face.center[0]).sqrt() / 0.664;
            assert!((ratio - 1.0).abs() < 0.015, "{ratio} at {:?}", face.center);
            let height = grid.blocks[0].node([0, 1, 0])[1] / 2.0;
            assert!((face.yplus / (height * 1e5 * (face.cf[0] / 2.0).sqrt()) - 1.0).abs() < 0.02);
        }
    }
}

/// At a Prandtl number of 1, total enthalpy is linear in speed through a boundary layer (Crocco and Busemann).
#[test]
fn a_heated_or_adiabatic_plate_has_the_temperatures_of_crocco() {
    let mut problem = problem(Model::Laminar, 0.6, 0.0, 1e5);
    problem.gas.prandtl = 1.0;
    let total = 1.0 + 0.2 * 0.6 * 0.6;
    for (device, ratio) in
        devices().flat_map(|device| [None, Some(0.6), Some(1.5)].map(|ratio| (device.clone(), ratio)))
    {
        let outcome = converge(start(&plate(Condition::Wall { temperature_ratio: ratio }).whole(), &problem, &device));
        let (values, wall) = (&outcome.field.blocks[0], ratio.unwrap_or(total));
        for j in 0..40 {
            let (speed, temperature) = (values[[1, 0, j, 84]], values[[3, 0, j, 84]]);
            let expected = wall + (total - wall) * speed / 0.6 - 0.2 * speed * speed;
            assert!((temperature - expected).abs() < 3e-3, "{temperature} against {expected} at {j} for {ratio:?}");
        }
    }
}

#[test]
fn a_duct_runs_at_the_mach_number_of_its_pressure_ratio() {
    let inflow = Condition::Inflow {
        total_pressure_ratio: Some(1.2),
        total_temperature_ratio: Some(1.1),
        direction: Some([1.0, 0.0, 0.0]),
    };
    let shape = Shape::twisted([12, 10, 6], move |face, _| {
        Some(if face.axis > 0 {
            Condition::SlipWall
        } else {
            [inflow, Condition::Outflow { pressure_ratio: 0.95 }][usize::from(face.high)]
        })
    });
    let temperature = 1.1 * (0.95f64 / 1.2).powf(0.4 / 1.4);
    let expected = [0.95 / 1.4, (5.0 * (1.1 - temperature)).sqrt(), 0.0, 0.0, temperature];
    for device in devices() {
        let outcome = converge(start(&shape.whole(), &problem(Model::Euler, 0.3, 0.0, 0.0), &device));
        for ((v, ..), value) in outcome.field.blocks[0].indexed_iter() {
            assert!((value - expected[v]).abs() < 1e-8, "{value} for unknown {v}");
        }
    }
}

#[test]
fn wall_distance_counts_no_slip_walls_only() {
    let floor = |face: crate::grid::Face, [i, _, _]: [usize; 3]| {
        Some(if face.axis == 0 {
            Condition::Farfield
        } else if !face.high && i >= 5 {
            WALL
        } else {
            Condition::SlipWall
        })
    };
    let grid = Shape::new([10, 6, 0], |[x, y, _]| [30.0 * x, 7.0 * y, 0.0], floor).whole();
    let solver = start(&grid, &problem(Model::SaNeg, 0.2, 0.0, 1e3), &fulmar_kernels::Device::cpu());
    let distances = solver.finish(crate::solver::Status::Interrupted).unwrap().derived.remove(0);
    for ((k, j, i), distance) in distances.index_axis(ndarray::Axis(0), 1).indexed_iter() {
        let [x, y, _] = grid.blocks[0].centre([i, j, k]);
        assert!((distance - (15.0 - x).max(0.0).hypot(y)).abs() < 1e-12);
    }
}

#[test]
fn a_tripped_plate_is_laminar_ahead_of_the_trip_and_turbulent_behind() {
    let grid = plate(WALL).whole();
    for (device, model) in devices().flat_map(|device| [Model::SaNeg, Model::Sstm].map(|model| (device.clone(), model)))
    {
        let [tripped, turbulent] = [Some(0.3), None].map(|trip| {
            let mut problem = problem(model, 0.2, 0.0, 1e6);
            problem.turbulence.trip = trip;
            converge(start(&grid, &problem, &device))
        });
        for (face, twin) in tripped.surface.iter().zip(&turbulent.surface) {
            let (x, friction) = (face.center[0], face.cf[0]);
            let [laminar, turbulent] = [0.664 / (1e6 * x).sqrt(), twin.cf[0]].map(|expected| friction / expected);
            assert!(!(0.1..0.22).contains(&x) || (laminar - 1.0).abs() < 0.05, "{laminar} at {x} for {model:?}");
            assert!(!(0.5..0.9).contains(&x) || (turbulent - 1.0).abs() < 0.15, "{turbulent} at {x} for {model:?}");
        }
    }
}
