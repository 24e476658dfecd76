//! The derivative that is made from the recorded kernels, and its transpose.

use fulmar_kernels::{CellVector, Direction, FlowField, WallTotals};
use proptest::prelude::RngExt;

use super::boundaries::wedge;
use super::grids::{Shape, seeded};
use super::residual::Sample;
use super::{devices, variants};
use crate::grid::{Face, Grid};
use crate::model::{Condition, Problem};

/// Every boundary condition, and interfaces of every orientation.
fn grids() -> Vec<Grid> {
    let ends = |ends: [Condition; 2]| move |face: Face, _| Some(ends[usize::from(face.high)]);
    let shapes = [
        Shape::channel([16, 9, 0]),
        Shape::channel([12, 7, 5]),
        Shape::airfoil([37, 17], 1e4),
        Shape::twisted([9, 8, 0], ends([Condition::SupersonicInflow, Condition::Extrapolate])),
        Shape::twisted(
            [5, 4, 3],
            ends([Condition::Farfield, Condition::MassOutflow { mass_flow: 1.0, pressure_ratio: 1.0 }]),
        ),
    ];
    shapes.iter().map(|shape| shape.shuffled(3, &mut seeded(2))).chain([wedge(2, true).whole()]).collect()
}

fn for_each_sample(check: impl Fn(Sample, &Problem)) {
    let grids = grids();
    for (device, problem) in
        devices().flat_map(|own| variants(0.85, 0.0, 300.0).into_iter().map(move |p| (own.clone(), p)))
    {
        for grid in grids.iter().filter(|_| problem.time.is_none()) {
            check(Sample::new(grid, &problem, &device), &problem);
        }
    }
}

fn product(flow: &mut FlowField, how: (Direction, bool), values: &[f64], loads: &mut Vec<WallTotals>) -> Vec<f64> {
    let [mut vector, mut product] = [(); 2].map(|()| CellVector::zeros(&flow.grid).unwrap());
    vector.write(values).unwrap();
    let linearisation = flow.linearise(how.0).unwrap();
    if how.1 { linearisation.in_passes() } else { linearisation }.apply(&vector, loads, &mut product).unwrap();
    product.read().unwrap()
}

fn entries(loads: &[WallTotals]) -> Vec<f64> {
    loads.iter().flat_map(WallTotals::entries).collect()
}

#[test]
fn the_derivative_of_the_residual_and_the_loads_matches_central_differences() {
    for_each_sample(|mut sample, problem| {
        let (state, mut random) = (sample.wavy(), seeded(3));
        let change =
            Vec::from_iter(sample.units(&state).iter().map(|unit| random.random_range(-1.0..1.0) * unit.min(1.0)));
        let [ahead, behind, _] = [1e-8, -1e-8, 0.0].map(|step| {
            let residual = sample.residual(&Vec::from_iter(state.iter().zip(&change).map(|(own, by)| own + step * by)));
            [residual, entries(&sample.flow.grid.wall_totals().unwrap())].concat()
        });
        let (mut loads, cells) = (Vec::new(), sample.flow.grid.cell_count());
        let got =
            [product(&mut sample.flow, (Direction::Forward, false), &change, &mut loads), entries(&loads)].concat();
        let expected = Vec::from_iter(ahead.iter().zip(behind).map(|(ahead, behind)| (ahead - behind) / 2e-8));
        for (equation, (got, expected)) in got.chunks(cells).zip(expected.chunks(cells)).enumerate() {
            let error = got.iter().zip(expected).map(|(got, want)| (got - want).powi(2)).sum::<f64>().sqrt();
            let size = expected.iter().map(|want| want * want).sum::<f64>().sqrt();
            assert!(error <= 1e-6 * size, "{} in equation {equation} on {cells} cells, for {problem:?}", error / size);
        }
    });
}

/// Also with the launches that a GPU makes.
#[test]
fn the_transpose_meets_the_dot_product_identity_to_round_off() {
    for_each_sample(|mut sample, problem| {
        let (state, mut random) = (sample.wavy(), seeded(4));
        let mut any = |count: usize| Vec::from_iter((0..count).map(|_| random.random_range(-1.0..1.0)));
        let change = Vec::from_iter(any(state.len()).iter().zip(sample.units(&state)).map(|(own, unit)| own * unit));
        let sizes = sample.residual(&state);
        // Each equation counts alike, whatever its size.
        let cells = sample.flow.grid.cell_count();
        let sizes = Vec::from_iter(sizes.chunks(cells).map(|own| own.iter().map(|own| own.abs()).sum::<f64>()));
        let adjoint = Vec::from_iter(any(state.len()).iter().enumerate().map(|(n, own)| own / sizes[n / cells]));
        let mut loads = Vec::new();
        let forward = product(&mut sample.flow, (Direction::Forward, false), &change, &mut loads);
        let weights = Vec::from_iter(loads.iter().map(|own| WallTotals::from_entries(&any(own.entries().len()))));
        let terms = |a: &[f64], b: &[f64]| Vec::from_iter(a.iter().zip(b).map(|(a, b)| a * b));
        let expected = [terms(&forward, &adjoint), terms(&entries(&loads), &entries(&weights))].concat();
        let (sum, size) = (expected.iter().sum::<f64>(), expected.iter().map(|own| own.abs()).sum::<f64>());
        for in_passes in [false, true] {
            let transposed =
                product(&mut sample.flow, (Direction::Transposed, in_passes), &adjoint, &mut weights.clone());
            let error = (terms(&transposed, &change).iter().sum::<f64>() - sum) / size;
            assert!(error.abs() < 1e-13, "{error} on {cells} cells, in passes: {in_passes}, for {problem:?}");
        }
    });
}

/// Makes every launch of a GPU's adjoint and tangent, for their sources.
pub fn launch_all(grid: &Grid, problem: &Problem, device: &fulmar_kernels::Device) {
    let mut sample = Sample::new(grid, problem, device);
    let state = sample.wavy();
    sample.residual(&state);
    let [vector, mut answer] = [(); 2].map(|()| sample.flow.weighted_residual().sibling().unwrap());
    let [adjoint, mut product] = [(); 2].map(|()| CellVector::zeros(&sample.flow.grid).unwrap());
    for direction in [Direction::Forward, Direction::Transposed] {
        let mut linearisation = sample.flow.linearise(direction).unwrap().in_passes();
        linearisation.multiply(&vector, &mut answer).unwrap();
        linearisation.apply(&adjoint, &mut Vec::new(), &mut product).unwrap();
        (direction == Direction::Transposed).then(|| linearisation.by_mesh(&adjoint, &[]).unwrap());
    }
}
