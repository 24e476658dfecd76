//! The residual and its derivative, with no solver round them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fulmar_kernels::{Change, Device, FlowField, FluxScheme};
use proptest::prelude::RngExt;

use super::grids::{Shape, seeded};
use super::{devices, gpu, variants};
use crate::exchange::Comm;
use crate::grid::{Grid, Point};
use crate::model::{Condition, Problem};
use crate::partition::{Decomposition, Hierarchy};
use crate::solver::SolverConfig;
use crate::solver::discretisation::DiscretisationBuilder;
use crate::solver::scales::Scales;

/// A flow on a grid, and the centres of its cells.
pub struct Sample {
    pub flow: FlowField,
    free_stream: Vec<f64>,
    scales: Scales,
    centres: Vec<Point>,
}

impl Sample {
    pub fn new(grid: &Grid, problem: &Problem, device: &Device) -> Self {
        let (decomposition, config) = (Decomposition::new(grid, &[1.0], true), SolverConfig::new(grid, problem));
        let (level, nodes) = (
            &Hierarchy::new(decomposition.topology.clone(), 0, config.scales.equations.scheme.ghosts()).levels[0],
            decomposition.nodes(grid, 0).unwrap(),
        );
        let flow = DiscretisationBuilder::new(level, &nodes, &config, Comm::alone())
            .build(device, &config, false)
            .unwrap()
            .unwrap()
            .flow;
        let centres = level.map_cells(|cell| grid.blocks[cell.block].centre(cell.index));
        Self { flow, free_stream: config.scales.free_stream(), scales: config.scales, centres }
    }

    /// The free stream with waves strong enough to make it sonic in places, and SA-neg's unknown negative in others. A
    /// supersonic stream also gets a strong shock.
    pub fn wavy(&self) -> Vec<f64> {
        // JST's sensor has no derivative where thin cells are alike.
        let ripple = if self.scales.equations.scheme.flux == FluxScheme::Jst { 0.05 } else { 0.0 };
        let value = |name: &str, v: usize, [x, y, z]: Point| {
            let phase = 7.0 * x + (3 + v) as f64 * y - 4.0 * z + 2.0 * v as f64;
            let (base, wave) = (self.free_stream[v], phase.sin() + ripple * (97.0 * phase).sin());
            match name {
                "nu_tilde" => base + 12.0 * wave,
                "amplification" => 7.0 + 6.0 * wave,
                "intermittency" => 0.5 + 0.4 * wave,
                "k" => 1e-3 * (2.0 * wave).exp(),
                "omega" => 1e-3 * (3.0 * wave).exp(),
                "pressure" if self.scales.equations.scheme.strong_shocks && x + y > 0.9 => 3.0 * (base + 0.15 * wave),
                _ => base + 0.15 * wave,
            }
        };
        let names = self.scales.unknowns().into_iter().enumerate();
        names.flat_map(|(v, name)| self.centres.iter().map(move |&centre| value(name, v, centre))).collect()
    }

    /// Those of a change to a state.
    pub fn units(&self, state: &[f64]) -> Vec<f64> {
        let (names, cells) = (self.scales.unknowns(), self.centres.len());
        let unit = |n: usize| match names[n / cells] {
            "nu_tilde" => 1024.0,
            "amplification" => 64.0,
            "intermittency" => 16.0,
            "k" => 1e-3 * self.scales.gas.speed.powi(2),
            "omega" => state[n],
            _ => 1.0,
        };
        (0..state.len()).map(unit).collect()
    }

    pub fn residual(&mut self, state: &[f64]) -> Vec<f64> {
        self.flow.write_state(state).unwrap();
        self.flow.read_residual().unwrap()
    }
}

#[test]
fn uniform_flow_stays_uniform_on_a_twisted_grid_of_many_blocks() {
    for (device, cells) in devices().flat_map(|device| [(device.clone(), [23, 17, 0]), (device, [13, 11, 7])]) {
        let grid = Shape::twisted(cells, |_, _| Some(Condition::Farfield)).shuffled(6, &mut seeded(1));
        for problem in variants(0.9, 25.0, 1e3) {
            let Sample { mut flow, free_stream, scales, .. } = Sample::new(&grid, &problem, &device);
            flow.fill(&free_stream).unwrap();
            flow.evaluate(false).unwrap();
            // Menter's unknowns, and those of detached eddies, decay in a uniform stream.
            let decays = free_stream.len() == grid.dimensions + 4 || scales.equations.model().resolves_eddies;
            let steady = if decays { grid.dimensions + 2 } else { free_stream.len() };
            let residual = flow.weighted_residual().read().unwrap().into_iter().take(steady * grid.cell_count());
            let largest = residual.map(f32::abs).max_by(f32::total_cmp).unwrap();
            let allowed = 1e-15 * problem.flow.mach.max(1.0).powi(3) * scales.gas.inverse_mach_scale;
            assert!(f64::from(largest) < allowed, "{largest} for {problem:?} on {cells:?}");
        }
    }
}

/// A device whose memory is paged has addresses of its own, as a GPU has.
#[test]
fn a_field_of_another_device_is_refused_before_any_launch() {
    let (grid, problem) = (Shape::channel([8, 6, 0]).whole(), variants(0.5, 0.0, 1e3).remove(0));
    for other in [Device::cpu().within(1 << 20, false).unwrap()].into_iter().chain(gpu()) {
        let [mut own, foreign] = [Device::cpu(), other].map(|device| Sample::new(&grid, &problem, &device).flow);
        let [mut near, mut far] = [&own, &foreign].map(|flow| flow.weighted_residual().sibling().unwrap());
        let mut snapshot = foreign.snapshot().unwrap();
        let assert_refused = |work: &mut dyn FnMut()| {
            let panic = catch_unwind(AssertUnwindSafe(work)).unwrap_err();
            assert_eq!(panic.downcast_ref(), Some(&"this field belongs to another device"));
        };
        assert_refused(&mut || drop(own.multiply(&far, &mut near)));
        assert_refused(&mut || drop(own.multiply(&near, &mut far)));
        assert_refused(&mut || drop(own.advance(Change(&far, 1.0))));
        assert_refused(&mut || drop(own.snapshot_into(&mut snapshot)));
        assert_refused(&mut || drop(near.dots(std::slice::from_ref(&far))));
    }
}

#[test]
fn the_residual_does_not_depend_on_cuts_or_orientation() {
    for device in devices() {
        for (seed, shape) in
            (0..).zip([Shape::airfoil([37, 17], 1e4), Shape::channel([16, 9, 0]), Shape::channel([12, 7, 5])])
        {
            for problem in variants(0.8, 0.0, 1e3) {
                let [whole, cut] = [shape.whole(), shape.shuffled(9, &mut seeded(seed))].map(|grid| {
                    let mut sample = Sample::new(&grid, &problem, &device);
                    sample.residual(&sample.wavy());
                    (sample.flow.weighted_residual().read().unwrap(), sample.centres)
                });
                let cells = whole.1.len();
                for (cell, centre) in whole.1.iter().enumerate() {
                    let twin =
                        cut.1.iter().position(|other| (0..3).all(|a| (other[a] - centre[a]).abs() < 1e-12)).unwrap();
                    for (a, b) in whole.0[cell..].iter().step_by(cells).zip(cut.0[twin..].iter().step_by(cells)) {
                        assert!(
                            (a - b).abs() <= 2e-7 * a.abs() + 1e-12,
                            "{a} against {b} for {problem:?} at {centre:?}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn the_jacobian_vector_product_matches_finite_differences() {
    let supersonic = |face: crate::grid::Face, _| {
        Some([Condition::SupersonicInflow, Condition::Extrapolate][usize::from(face.high)])
    };
    let shapes = [Shape::channel([16, 9, 0]), Shape::channel([12, 7, 5]), Shape::twisted([9, 8, 0], supersonic)];
    for (device, problem) in devices()
        .flat_map(|device| variants(0.85, 3.0, 300.0).into_iter().map(move |problem| (device.clone(), problem)))
    {
        for shape in &shapes {
            let mut random = seeded(2);
            let mut sample = Sample::new(&shape.shuffled(3, &mut random), &problem, &device);
            // The product is in single precision, so both are given a state that this holds exactly.
            let state: Vec<f64> = sample.wavy().into_iter().map(|value| f64::from(value as f32)).collect();
            let units = sample.units(&state);
            let direction: Vec<f32> =
                units.iter().map(|unit| random.random_range(-1.0..1.0) / unit.max(1.0) as f32).collect();
            let moved = |step: f64| {
                (0..state.len()).map(|n| state[n] + step * f64::from(direction[n]) * units[n]).collect::<Vec<_>>()
            };
            let (ahead, behind, here) =
                (sample.residual(&moved(1e-7)), sample.residual(&moved(-1e-7)), sample.residual(&state));

            // WENO's weights come from second differences, which keep few digits of single precision.
            let allowed = if sample.scales.equations.scheme.ghosts() > 2 { 2e-4 } else { 1e-5 };
            let flow = &mut sample.flow;
            let [mut vector, mut product] = [(); 2].map(|()| flow.weighted_residual().sibling().unwrap());
            vector.write(&direction).unwrap();
            flow.multiply(&vector, &mut product).unwrap();
            let (product, weighted) = (product.read().unwrap(), flow.weighted_residual().read().unwrap());
            let expected: Vec<f64> =
                (0..state.len()).map(|n| (ahead[n] - behind[n]) / 2e-7 * f64::from(weighted[n]) / here[n]).collect();
            for (equation, (product, expected)) in
                product.chunks(flow.grid.cell_count()).zip(expected.chunks(flow.grid.cell_count())).enumerate()
            {
                let error: f64 = product.iter().zip(expected).map(|(&got, want)| (f64::from(got) - want).powi(2)).sum();
                let size: f64 = expected.iter().map(|want| want * want).sum();
                assert!(
                    (error / size).sqrt() < allowed,
                    "{} in equation {equation} for {problem:?}",
                    (error / size).sqrt()
                );
            }
        }
    }
}
