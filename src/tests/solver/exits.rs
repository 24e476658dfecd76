//! Extrapolation at exits, and the balance of mass.

use std::f64::consts::{FRAC_PI_2, PI};

use super::grids::{Shape, WALL, seeded};
use super::{assert_same_forces, converge, described, devices, problem, run_to_end, start};
use crate::grid::{Face, Point};
use crate::model::Condition::{self, Extrapolate, Farfield, MassOutflow, Outflow, SlipWall, Symmetry};
use crate::model::{Flux, Model};
use crate::solver::Outcome;

const INFLOW: Condition = Condition::STREAM_INFLOW;
const OUTFLOW: Condition = Outflow { pressure_ratio: 1.0 };

/// A plate whose grid lines lean by `skew` degrees.
fn plate(skew: f64, [inlet, exit, top]: [Condition; 3]) -> Shape {
    let place = move |[x, y, _]: Point| {
        let height = (10.0 * y).exp_m1() / 10f64.exp_m1();
        [1.25 * x - 0.25 + height * skew.to_radians().tan(), height, 0.0]
    };
    Shape::new([40, 32, 0], place, move |face, [i, _, _]| {
        Some([[inlet, exit], [if i < 8 { Symmetry } else { WALL }, top]][face.axis][usize::from(face.high)])
    })
}

/// A plane nozzle, `throat` wide between ends of unit width. Its walls are oblique to the axes.
fn nozzle(throat: f64, ends: [Condition; 2]) -> Shape {
    let place = move |[x, y, _]: Point| [8.0 * x, (y - 0.5) * (1.0 - (1.0 - throat) * (PI * x).sin().powi(2)), 0.0];
    Shape::new([64, 8, 0], place, between_slip_walls(ends))
}

fn between_slip_walls(ends: [Condition; 2]) -> impl Fn(Face, [usize; 3]) -> Option<Condition> {
    move |face, _| Some(if face.axis > 0 { SlipWall } else { ends[usize::from(face.high)] })
}

#[track_caller]
fn assert_balanced(Outcome { mass_flows, .. }: &Outcome) {
    let (net, gross) = mass_flows.iter().fold((0.0, 0.0), |(net, gross), (_, flow)| (net + flow, gross + flow.abs()));
    assert!(gross > 0.5 && net.abs() < 1e-10 * gross, "{mass_flows:?}");
}

#[test]
fn extrapolation_at_a_subsonic_exit_converges_as_an_outflow_does() {
    let bend = |exit| {
        let place = |[x, y, _]: Point| [(3.0 - y) * (FRAC_PI_2 * x).sin(), -(3.0 - y) * (FRAC_PI_2 * x).cos(), 0.0];
        Shape::new([24, 8, 0], place, between_slip_walls([INFLOW, exit]))
    };
    let cases: [(&dyn Fn(Condition) -> Shape, _, _); 6] = [
        (&|exit| plate(0.0, [Farfield, exit, Farfield]), Model::SaNeg, 0.2),
        (&|exit| plate(45.0, [INFLOW, exit, Farfield]), Model::SaNeg, 0.2),
        (&|exit| plate(-15.0, [INFLOW, exit, Symmetry]), Model::Laminar, 0.7),
        (&|exit| plate(0.0, [INFLOW, exit, Extrapolate]), Model::Laminar, 0.05),
        (&|exit| nozzle(0.7, [INFLOW, exit]), Model::Euler, 0.3),
        (&bend, Model::Euler, 0.3),
    ];
    for (device, (shape, model, mach)) in devices().flat_map(|device| cases.map(|case| (device.clone(), case))) {
        let [expected, got] = [OUTFLOW, Extrapolate].map(|exit| {
            converge(start(&shape(exit).shuffled(2, &mut seeded(4)), &problem(model, mach, 0.0, 1e5), &device))
        });
        assert_same_forces(&expected, &got, 1e-8);
        assert!(10 * got.linear_iterations <= 11 * expected.linear_iterations, "{model:?} at Mach {mach}");
        assert_balanced(&got);
    }
}

/// At an area ratio of 2, a choked nozzle's exit is at Mach 2.197 (NACA Report 1135).
#[test]
fn a_choked_nozzle_leaves_through_extrapolated_faces_at_its_supersonic_speed() {
    let reservoir =
        Condition::Inflow { total_pressure_ratio: Some(4.0), total_temperature_ratio: Some(1.0), direction: None };
    for (device, inlet) in devices().flat_map(|device| [INFLOW, reservoir].map(|inlet| (device.clone(), inlet))) {
        let grid = nozzle(0.5, [inlet, Extrapolate]).whole();
        let solution = converge(start(&grid, &problem(Model::Euler, 0.6, 0.0, 0.0), &device));
        let cells = &solution.field.blocks[0];
        let mach = (0..8).map(|j| cells[[1, 0, j, 63]] / cells[[3, 0, j, 63]].sqrt()).sum::<f64>() / 8.0;
        assert!((mach / 2.197 - 1.0).abs() < 0.01, "{mach}");
        assert_balanced(&solution);
    }
}

#[test]
fn extrapolated_sides_along_the_flow_keep_its_pressure() {
    let (section, problem) = (nozzle(0.8, [INFLOW, Extrapolate]), problem(Model::Euler, 0.3, 0.0, 0.0));
    for device in devices() {
        let [expected, got] = [Condition::Periodic { motion: None }, Extrapolate]
            .map(|sides| converge(start(&section.extruded_between(2, sides).whole(), &problem, &device)));
        let differences = &expected.field.blocks[0] - &got.field.blocks[0];
        assert!(differences.iter().all(|difference| difference.abs() < 1e-8), "{differences}");
    }
}

#[test]
fn in_time_extrapolated_faces_keep_any_uniform_flow() {
    let grid = Shape::twisted([8, 6, 0], between_slip_walls([Extrapolate; 2])).whole();
    for (device, method) in devices().flat_map(|device| ["rk4", "dual"].map(|method| (device.clone(), method))) {
        let tables = format!("[initial]\npressure = '1.5'\n[time]\nend = 0.05\nstep = 0.005\nmethod = '{method}'");
        let solution = run_to_end(start(&grid, &described("model = 'euler'\nmach = 0.3", &tables), &device));
        let pressures = solution.field.blocks[0].index_axis(ndarray::Axis(0), 0);
        assert!(pressures.iter().all(|pressure| (pressure - 1.5 / 1.4).abs() < 1e-12), "{pressures}");
    }
}

#[test]
fn mass_flows_balance_between_every_kind_of_inlet_and_exit() {
    let subsonic = [OUTFLOW, MassOutflow { mass_flow: 0.9, pressure_ratio: 1.0 }, Farfield, Extrapolate];
    let supersonic = [OUTFLOW, Condition::SupersonicOutflow, Farfield, Extrapolate];
    let streams = [(0.4, [INFLOW, Farfield], subsonic), (2.0, [Condition::SupersonicInflow, Farfield], supersonic)];
    for (device, (mach, inlets, exits)) in devices().flat_map(|device| streams.map(|row| (device.clone(), row))) {
        for (inlet, exit) in inlets.into_iter().flat_map(|inlet| exits.map(|exit| (inlet, exit))) {
            // A far field at each end is one boundary, which has only its net flow.
            let grid = nozzle(0.8, [inlet, exit]).shuffled(2, &mut seeded(5));
            let solution = converge(start(&grid, &problem(Model::Euler, mach, 0.0, 0.0), &device));
            match solution.mass_flows[..] {
                [(_, net)] => assert!(inlet == exit && net.abs() < 1e-10, "{net}"),
                _ => assert_balanced(&solution),
            }
        }
    }
}

/// Limiters act on each component of velocity, and so differ between a cell and its image in an oblique wall.
#[test]
fn no_flux_lets_mass_through_an_oblique_slip_wall() {
    let grid = nozzle(0.8, [INFLOW, Extrapolate]).whole();
    for device in devices() {
        for flux in [Flux::Roe, Flux::Hllc, Flux::AusmUp, Flux::Jst] {
            let mut problem = problem(Model::Euler, 2.0, 0.0, 0.0);
            problem.numerics.flux = flux;
            assert_balanced(&converge(start(&grid, &problem, &device)));
        }
    }
}
