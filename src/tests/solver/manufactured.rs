//! The order of accuracy, on a manufactured solution.
//!
//! The sources come from the equations as the textbooks write them, differentiated numerically: nothing here calls the
//! solver's physics.

use std::array::from_fn;
use std::f64::consts::PI;

use super::grids::Shape;
use super::{at_centres, converge, devices, problem, start};
use crate::grid::Point;
use crate::model::{Condition, Model};

const MACH: f64 = 0.4;
const ALPHA: f64 = 30.0;
const REYNOLDS: f64 = 50.0;

#[derive(Clone, Copy)]
struct Manufactured {
    dimensions: usize,
    model: Model,
}

/// A fourth-order central difference.
fn derivative(f: impl Fn(Point) -> f64, at: Point, axis: usize) -> f64 {
    let value = |steps: f64| f(from_fn(|a| at[a] + if a == axis { 1e-3 * steps } else { 0.0 }));
    (8.0 * (value(1.0) - value(-1.0)) - (value(2.0) - value(-2.0))) / 12e-3
}

impl Manufactured {
    /// Pressure, three velocities, temperature and turbulence: the free stream, with waves that fade at the boundary.
    fn unknown(self, v: usize, at: Point) -> f64 {
        let window: f64 = at[..self.dimensions].iter().map(|x| (PI * x).sin().powi(4)).product();
        let (sin, cos) = ALPHA.to_radians().sin_cos();
        let (base, size) =
            [(1.0 / 1.4, 0.05), (MACH * cos, 0.1), (MACH * sin, 0.1), (0.0, 0.1), (1.0, 0.1), (3.0, 2.0)][v];
        let size = if v == 3 && self.dimensions == 2 { 0.0 } else { size };
        base + size * window * (2.0 * at[0] + (v as f64 - 2.0) * at[1] + 1.5 * at[2] + v as f64).cos()
    }

    fn slope(self, v: usize, at: Point, axis: usize) -> f64 {
        if axis < self.dimensions { derivative(|at| self.unknown(v, at), at, axis) } else { 0.0 }
    }

    /// Density, viscosity and the Spalart-Allmaras variable.
    fn medium(self, at: Point) -> [f64; 3] {
        let (t, s) = (self.unknown(4, at), 198.6 / 540.0);
        let viscosity = MACH / REYNOLDS * t.powf(1.5) * (1.0 + s) / (t + s);
        [1.4 * self.unknown(0, at) / t, viscosity, self.unknown(5, at) * MACH / REYNOLDS]
    }

    /// The fluxes of mass, momentum and energy along an axis.
    fn flux(self, at: Point, axis: usize) -> [f64; 5] {
        let [density, viscosity, working] = self.medium(at);
        let chi_cubed = (density * working / viscosity).powi(3);
        let eddy =
            if self.model == Model::SaNeg { density * working * chi_cubed / (chi_cubed + 7.1f64.powi(3)) } else { 0.0 };
        let viscosity = if self.model == Model::Euler { 0.0 } else { viscosity };
        let u: Point = from_fn(|a| self.unknown(1 + a, at));
        let divergence: f64 = (0..3).map(|a| self.slope(1 + a, at, a)).sum();
        let identity = |a: usize| f64::from(u8::from(a == axis));
        let stress: Point = from_fn(|a| {
            (viscosity + eddy)
                * (self.slope(1 + a, at, axis) + self.slope(1 + axis, at, a) - 2.0 / 3.0 * divergence * identity(a))
        });
        let mass = density * u[axis];
        let [x, y, z] = from_fn(|a| mass * u[a] + self.unknown(0, at) * identity(a) - stress[a]);
        let enthalpy = 2.5 * self.unknown(4, at) + 0.5 * u.iter().map(|u| u * u).sum::<f64>();
        let conduction = 2.5 * (viscosity / 0.72 + eddy / 0.9) * self.slope(4, at, axis);
        [mass, x, y, z, mass * enthalpy - (0..3).map(|a| stress[a] * u[a]).sum::<f64>() - conduction]
    }

    /// With no wall, the Spalart-Allmaras equation has no destruction.
    fn turbulence_source(self, at: Point) -> f64 {
        let [density, viscosity, working] = self.medium(at);
        let spin = |a: usize| self.slope(1 + a, at, (a + 1) % 3) - self.slope(1 + (a + 1) % 3, at, a);
        let vorticity = (0..3).map(|a| spin(a).powi(2)).sum::<f64>().sqrt();
        let production = 0.1355
            * (1.0 - 1.2 * (-0.5 * (density * working / viscosity).powi(2)).exp())
            * vorticity
            * self.unknown(5, at);
        let transport = |axis: usize| {
            let diffusive = |at: Point| {
                let [density, viscosity, working] = self.medium(at);
                (viscosity / density + working) * self.slope(5, at, axis)
            };
            let slope = self.slope(5, at, axis);
            self.unknown(1 + axis, at) * slope
                - 1.5 * (derivative(diffusive, at, axis) + 0.622 * MACH / REYNOLDS * slope * slope)
        };
        density * ((0..self.dimensions).map(transport).sum::<f64>() - production)
    }

    /// Which of the six unknowns the solver has.
    fn unknowns(self) -> impl Iterator<Item = usize> {
        (0..6).filter(move |&v| (v != 3 || self.dimensions == 3) && (v != 5 || self.model == Model::SaNeg))
    }

    fn sources(self, at: Point) -> Vec<f64> {
        let divergence =
            |v: usize| (0..self.dimensions).map(|axis| derivative(|at| self.flux(at, axis)[v], at, axis)).sum();
        self.unknowns().map(|v| if v == 5 { self.turbulence_source(at) } else { divergence(v) }).collect()
    }

    /// The root-mean-square error of each unknown.
    fn errors(self, shape: &Shape, device: &fulmar_kernels::Device) -> Vec<f64> {
        let grid = shape.whole();
        let mut solver = start(&grid, &problem(self.model, MACH, ALPHA, REYNOLDS), device);
        solver.add_sources(at_centres(&grid, |at| self.sources(at))).unwrap();
        let field = converge(solver).field;
        let exact = at_centres(&grid, |at| self.unknowns().map(|v| self.unknown(v, at)).collect());
        (&field.blocks[0] - &exact[0]).outer_iter().map(|errors| errors.pow2().mean().unwrap().sqrt()).collect()
    }

    /// The observed order of each unknown, between a grid and one twice as fine, on each device.
    fn assert_order(self, shape: impl Fn(usize) -> Shape, cells: usize, least: f64) {
        for device in devices() {
            let [coarse, fine] = [cells, 2 * cells].map(|cells| self.errors(&shape(cells), &device));
            let orders: Vec<f64> = coarse.iter().zip(&fine).map(|(coarse, fine)| (coarse / fine).log2()).collect();
            eprintln!("{:?} in {}-D converges at orders {orders:.2?}", self.model, self.dimensions);
            assert!(orders.iter().all(|&order| order > least));
        }
    }
}

fn twisted(dimensions: usize) -> impl Fn(usize) -> Shape {
    move |cells| Shape::twisted([cells, cells, (dimensions - 2) * cells], |_, _| Some(Condition::Farfield))
}

#[test]
fn a_manufactured_solution_converges_at_second_order_in_two_dimensions() {
    for model in [Model::Euler, Model::Laminar] {
        Manufactured { dimensions: 2, model }.assert_order(twisted(2), 64, 1.9);
    }
}

#[test]
fn a_manufactured_solution_converges_at_second_order_in_three_dimensions() {
    Manufactured { dimensions: 3, model: Model::Laminar }.assert_order(twisted(3), 20, 1.9);
}

/// Turbulence is advected at first order, as in NASA's reference results.
#[test]
fn a_manufactured_turbulent_solution_converges_at_first_order() {
    Manufactured { dimensions: 2, model: Model::SaNeg }.assert_order(twisted(2), 64, 0.9);
}
