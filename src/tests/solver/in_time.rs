//! Runs in time. `fulmar validate` has the shock tube and the orders of accuracy.

use super::grids::Shape;
use super::{described, devices, march, start};
use crate::model::Condition;

const PERIODIC: Condition = Condition::Periodic { motion: None };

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
            (steps.last().unwrap().time_step.as_ref().unwrap(), 0.1 * grid.blocks[0].centre([0, 16, 0])[1].sin());
        assert_eq!(last.probes[0][3], solution.field.blocks[0][[3, 0, 16, 0]]);
        let moments = [3, 8].map(|n| solution.derived[0][[solution.derived[0].dim().0 - 10 + n, 0, 16, 0]]);
        let got = [last.probes[0][3] / peak, moments[0] / peak, moments[1] / (peak * peak), last.kinetic_energy];
        let want = [(-0.5f64).exp(), mean(1.0), mean(2.0) - mean(1.0).powi(2), 0.25 * (-1f64).exp()];
        assert!(got.iter().zip(want).all(|(got, want)| (got / want - 1.0).abs() < 5e-3), "{got:?} against {want:?}");
    }
}

/// The strain's change along the flow is nothing in a frame that moves with it, so its two parts must cancel. First-order
/// advection would itself tell the frames apart.
#[test]
fn the_correction_for_rotation_is_the_same_in_a_moving_frame() {
    let grid = Shape::new([48, 48, 0], |point| point.map(|share| std::f64::consts::TAU * share), |_, _| Some(PERIODIC))
        .whole();
    let made = |model: &str, drift: f64, device: &_| {
        let tables = format!(
            "[numerics]\nturbulence_order = 2\n[turbulence]\nnu_tilde_ratio = 20\n[time]\nend = 0.4\nstep = 0.01\n[initial]\n\
             pressure = '1 + gamma * mach^2 * (cos(2*x) + cos(2*y)) / 4'\n\
             velocity = ['{drift} + sin(x) * cos(y)', '-cos(x) * sin(y)']"
        );
        let problem = described(&format!("model = '{model}'\nmach = 0.15\nreynolds = 1e4"), &tables);
        let values = march(start(&grid, &problem, device)).0.field.blocks.remove(0);
        values.index_axis(ndarray::Axis(0), 4).mapv(|value| (value - 20.0).powi(2)).mean().unwrap().sqrt()
    };
    for device in devices() {
        let [plain, still, moving] =
            [("sa-neg", 0.0), ("sa-neg-rc", 0.0), ("sa-neg-rc", 2.0)].map(|(model, drift)| made(model, drift, &device));
        assert!((moving - still).abs() < 0.1 * (plain - still).abs(), "{plain}, {still} and {moving}");
    }
}
