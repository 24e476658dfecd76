//! Runs in time against exact solutions.

use ndarray::Array4;

use super::grids::Shape;
use super::{at_centres, described, devices, march, start};
use crate::case::Condition;
use crate::grid::{Grid, Point};
use crate::solver::Status;

const PERIODIC: Condition = Condition::Periodic { motion: None };

/// Sod's densities and speed between the waves (Toro, Riemann Solvers and Numerical Methods for Fluid Dynamics, table
/// 4.3), and the shock's speed.
const BESIDE_CONTACT: [f64; 2] = [0.42632, 0.26557];
const SPEED: f64 = 0.92745;
const SHOCK: f64 = 1.75216;

#[test]
fn sods_tube_has_the_exact_waves_with_no_overshoot_and_conserves_mass_and_energy() {
    let grid = Shape::new([200, 1, 0], |[x, y, _]| [x, 0.005 * y, 0.0], |_, _| Some(Condition::SlipWall)).whole();
    let exact = |x: f64| match (x - 0.5) / 0.2 {
        ray if ray < -0.07027 => (1.0 / 1.2 - ray / (6.0 * 1.4f64.sqrt())).min(1.0).powi(5),
        ray if ray < SHOCK => BESIDE_CONTACT[usize::from(ray > SPEED)],
        _ => 0.125,
    };
    let schemes = [
        ("", "", 1e-13),
        ("flux = 'hllc'", "method = 'rk4'\ncfl = 1.0", 1e-13),
        ("flux = 'ausm+-up'", "", 1e-13),
        ("reconstruction = 'weno5-z'", "", 1e-13),
        ("flux = 'central'", "", 1e-13),
        ("precision = 'f32'", "", 2e-5),
        ("", "method = 'dual'\nstep = 5e-4\ninner_drop = 9.0", 1e-10),
    ];
    for (device, (numerics, time, round_off)) in devices().flat_map(|device| schemes.map(|row| (device.clone(), row))) {
        // At this Mach number the unit of speed is Sod's.
        let flow = format!("model = 'euler'\nmach = {}", 1.4f64.sqrt().recip());
        let problem =
            described(&flow, &format!("[initial]\nproblem = 'sod'\n[numerics]\n{numerics}\n[time]\nend = 0.2\n{time}"));
        let (solution, steps) = march(start(&grid, &problem, &device));
        assert_eq!(solution.status, Status::Finished);
        let last = steps.last().unwrap().moment.as_ref().unwrap();
        assert!((last.mass - 0.5625).abs() < round_off && (last.energy - 1.375).abs() < 3.0 * round_off, "{last:?}");

        let values = &solution.field.blocks[0];
        let density = |i: usize| 1.4 * values[[0, 0, 0, i]] / values[[3, 0, 0, i]];
        let error = (0..200).map(|i| (density(i) - exact((i as f64 + 0.5) / 200.0)).abs()).sum::<f64>() / 200.0;
        let fastest = (0..200).map(|i| values[[1, 0, 0, i]] * 1.4f64.sqrt()).fold(0.0, f64::max);
        let behind_shock = (148..170).map(density).fold(0.0, f64::max);
        let overshoot = (fastest / SPEED).max(behind_shock / BESIDE_CONTACT[1]) - 1.0;
        eprintln!("Sod {numerics:?} {time:?}: mean error {error:.5}, overshoot {overshoot:.4}");
        assert!(error < 0.004 && overshoot < 0.01, "{error} and {overshoot} for {numerics} {time}");
    }
}

/// A periodic square of side 16, whose inner nodes are moved by a wave of this height.
fn square(cells: usize, wave: f64) -> Grid {
    let place = move |[x, y, _]: Point| {
        let shift = wave * (std::f64::consts::TAU * x).sin() * (std::f64::consts::TAU * y).sin();
        [16.0 * x - 8.0 + shift, 16.0 * y - 8.0 + shift, 0.0]
    };
    Shape::new([cells, cells, 0], place, |_, _| Some(PERIODIC)).whole()
}

fn vortex(grid: &Grid, tables: &str, device: &fulmar_kernels::Device) -> Array4<f64> {
    let problem = described("model = 'euler'\nmach = 0.5", &format!("[initial]\nproblem = 'vortex'\n{tables}"));
    let (mut solution, _) = march(start(grid, &problem, device));
    assert_eq!(solution.status, Status::Finished);
    solution.field.blocks.remove(0)
}

/// The root mean square of the difference in temperature.
fn distance(a: &Array4<f64>, b: &Array4<f64>) -> f64 {
    (a - b).index_axis(ndarray::Axis(0), 3).mapv(|error| error * error).mean().unwrap().sqrt()
}

/// The grid's metrics are of second order, so no scheme has more on curved cells.
#[test]
fn an_isentropic_vortex_converges_at_each_schemes_order() {
    let moved = |[x, y, _]: Point| {
        let cooling = 10.0 / (11.2 * std::f64::consts::PI.powi(2)) * (1.0 - (x - 0.5).powi(2) - y * y).exp();
        vec![1.0 - cooling; 4]
    };
    let weno = "reconstruction = 'weno5-z'";
    let schemes = [("", 0.0, 2.0), (weno, 0.0, 5.0), ("flux = 'central'", 0.0, 6.0), ("", 0.5, 2.0), (weno, 0.5, 2.0)];
    for (device, (numerics, wave, design)) in devices().flat_map(|device| schemes.map(|row| (device.clone(), row))) {
        let [coarse, fine] = [160, 240].map(|cells| {
            let (grid, tables) =
                (square(cells, wave), format!("[numerics]\n{numerics}\n[time]\nend = 0.5\nmethod = 'rk4'\ncfl = 1.0"));
            distance(&vortex(&grid, &tables, &device), &at_centres(&grid, moved)[0])
        });
        let order = (coarse / fine).log(1.5);
        eprintln!("vortex {numerics:?}, wave {wave}: errors {coarse:.2e} and {fine:.2e}, order {order:.2}");
        assert!(order > design - 0.3, "{order} for {numerics} on a wave of {wave}");
    }
}

#[test]
fn dual_time_stepping_is_of_second_order() {
    let grid = square(32, 0.5);
    for device in devices() {
        let exact = vortex(&grid, "[time]\nend = 1.0\nmethod = 'rk4'\ncfl = 0.3", &device);
        let [long, short] = [0.05, 0.025].map(|step| {
            distance(
                &exact,
                &vortex(
                    &grid,
                    &format!("[time]\nend = 1.0\nmethod = 'dual'\nstep = {step}\ninner_drop = 5.0"),
                    &device,
                ),
            )
        });
        assert!(((long / short).log2() - 2.0).abs() < 0.2, "{long} and {short}");
    }
}

/// A shear wave decays as exp(-t/Re), so its mean and variance in time are known too.
#[test]
fn a_decaying_shear_wave_has_the_exact_probes_means_and_variances() {
    let grid =
        Shape::new([2, 64, 2], |point| point.map(|share| std::f64::consts::TAU * share), |_, _| Some(PERIODIC)).whole();
    let tables =
        "[initial]\nvelocity = ['0', '0', 'sin(y)']\n[time]\nend = 5.0\naverage_from = 1.0\nprobes = [[1.0, 1.6, 1.0]]";
    let mean = |power: f64| ((-0.1 * power).exp() - (-0.5 * power).exp()) / (0.4 * power);
    for device in devices() {
        let (solution, steps) =
            march(start(&grid, &described("model = 'laminar'\nmach = 0.1\nreynolds = 10.0", tables), &device));
        let (last, peak) =
            (steps.last().unwrap().moment.as_ref().unwrap(), 0.1 * grid.blocks[0].centre([0, 16, 0])[1].sin());
        assert_eq!(last.probes[0][3], solution.field.blocks[0][[3, 0, 16, 0]]);
        let moments = [3, 8].map(|n| solution.derived[0][[n, 0, 16, 0]]);
        let got = [last.probes[0][3] / peak, moments[0] / peak, moments[1] / (peak * peak), last.kinetic_energy];
        let want = [(-0.5f64).exp(), mean(1.0), mean(2.0) - mean(1.0).powi(2), 0.25 * (-1f64).exp()];
        assert!(got.iter().zip(want).all(|(got, want)| (got / want - 1.0).abs() < 5e-3), "{got:?} against {want:?}");
    }
}
