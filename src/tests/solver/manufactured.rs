//! The order of accuracy, on a manufactured solution.
//!
//! The sources come from the equations as the textbooks write them, differentiated numerically: nothing here calls the
//! solver's physics.

use std::array::from_fn;
use std::f64::consts::PI;

use super::grids::{Shape, WALL};
use super::{at_centres, converge, devices, problem, start};
use crate::grid::{self, Block, Face, Grid, Point};
use crate::model::{BoundaryEntry, Condition, Model, Selector};

const MACH: f64 = 0.4;
const ALPHA: f64 = 30.0;
const REYNOLDS: f64 = 50.0;
const VISCOSITY: f64 = MACH / REYNOLDS;
/// SST's free stream, and the y of its wall. At that distance neither blending function is near 0 or 1.
const INTENSITY: f64 = 0.2;
const VISCOSITY_RATIO: f64 = 2.0;
const WALL_Y: f64 = -2.7;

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
        let k = 1.5 * (INTENSITY * MACH).powi(2);
        let [first, omega] = if self.model == Model::SaNeg {
            [(3.0, 2.0); 2]
        } else {
            [k, k / VISCOSITY_RATIO].map(|base| (base, 0.4 * base))
        };
        let (base, size) =
            [(1.0 / 1.4, 0.05), (MACH * cos, 0.1), (MACH * sin, 0.1), (0.0, 0.1), (1.0, 0.1), first, omega][v];
        let size = if v == 3 && self.dimensions == 2 { 0.0 } else { size };
        // Omega falls wherever k rises. F1 has a switch, too sharp for these grids, where their gradients turn to agree.
        let (wave, size) = if v == 6 { (5.0, -size) } else { (v as f64, size) };
        base + size * window * (2.0 * at[0] + (wave - 2.0) * at[1] + 1.5 * at[2] + wave).cos()
    }

    fn gradient(self, v: usize, at: Point, axis: usize) -> f64 {
        if axis < self.dimensions { derivative(|at| self.unknown(v, at), at, axis) } else { 0.0 }
    }

    /// Density, viscosity and the Spalart-Allmaras variable.
    fn properties(self, at: Point) -> [f64; 3] {
        let (t, s) = (self.unknown(4, at), 198.6 / 540.0);
        let viscosity = MACH / REYNOLDS * t.powf(1.5) * (1.0 + s) / (t + s);
        [1.4 * self.unknown(0, at) / t, viscosity, self.unknown(5, at) * MACH / REYNOLDS]
    }

    /// The fluxes of mass, momentum and energy along an axis.
    fn flux(self, at: Point, axis: usize) -> [f64; 5] {
        let [density, viscosity, working] = self.properties(at);
        let chi_cubed = (density * working / viscosity).powi(3);
        let eddy = match self.model {
            Model::SaNeg => density * working * chi_cubed / (chi_cubed + 7.1f64.powi(3)),
            Model::Sstm => self.sst_closure(at)[0],
            _ => 0.0,
        };
        let viscosity = if self.model == Model::Euler { 0.0 } else { viscosity };
        let u: Point = from_fn(|a| self.unknown(1 + a, at));
        let divergence: f64 = (0..3).map(|a| self.gradient(1 + a, at, a)).sum();
        let identity = |a: usize| f64::from(u8::from(a == axis));
        let stress: Point = from_fn(|a| {
            (viscosity + eddy)
                * (self.gradient(1 + a, at, axis) + self.gradient(1 + axis, at, a)
                    - 2.0 / 3.0 * divergence * identity(a))
        });
        let mass = density * u[axis];
        let [x, y, z] = from_fn(|a| mass * u[a] + self.unknown(0, at) * identity(a) - stress[a]);
        let enthalpy = 2.5 * self.unknown(4, at) + 0.5 * u.iter().map(|u| u * u).sum::<f64>();
        let conduction = 2.5 * (viscosity / 0.72 + eddy / 0.9) * self.gradient(4, at, axis);
        [mass, x, y, z, mass * enthalpy - (0..3).map(|a| stress[a] * u[a]).sum::<f64>() - conduction]
    }

    /// With no wall, the Spalart-Allmaras equation has no destruction.
    fn sa_source(self, at: Point) -> f64 {
        let [density, viscosity, working] = self.properties(at);
        let vorticity = self.rate(at, -1.0);
        let production = 0.1355
            * (1.0 - 1.2 * (-0.5 * (density * working / viscosity).powi(2)).exp())
            * vorticity
            * self.unknown(5, at);
        let transport = |axis: usize| {
            let diffusive = |at: Point| {
                let [density, viscosity, working] = self.properties(at);
                (viscosity / density + working) * self.gradient(5, at, axis)
            };
            let gradient = self.gradient(5, at, axis);
            self.unknown(1 + axis, at) * gradient
                - 1.5 * (derivative(diffusive, at, axis) + 0.622 * MACH / REYNOLDS * gradient * gradient)
        };
        density * ((0..self.dimensions).map(transport).sum::<f64>() - production)
    }

    /// The magnitude of the strain if `sign` is 1, and of the vorticity if it is -1.
    fn rate(self, at: Point, sign: f64) -> f64 {
        let entry = |(a, b)| self.gradient(1 + a, at, b) + sign * self.gradient(1 + b, at, a);
        (ndarray::indices((3, 3)).into_iter().map(|pair| entry(pair).powi(2)).sum::<f64>() / 2.0).sqrt()
    }

    /// SST's eddy viscosity, F1, and cross-diffusion before it is blended.
    fn sst_closure(self, at: Point) -> [f64; 3] {
        let ([density, viscosity, _], d) = (self.properties(at), at[1] - WALL_Y);
        let (k, omega) = (self.unknown(5, at), self.unknown(6, at) / VISCOSITY);
        let gradients: f64 = (0..3).map(|a| self.gradient(5, at, a) * self.gradient(6, at, a) / VISCOSITY).sum();
        let cross_diffusion = 2.0 * density * 0.856 * gradients / omega;
        let (eddy, viscous) = (k.sqrt() / (0.09 * omega * d), viscosity / (density * d * d * omega));
        let (arg1, arg2) = (eddy.max(500.0 * viscous), (2.0 * eddy).max(500.0 * viscous));
        let eddy_viscosity = density * 0.31 * k / (0.31 * omega).max(self.rate(at, -1.0) * arg2.powi(2).tanh());
        [eddy_viscosity, arg1.powi(4).tanh(), cross_diffusion]
    }

    /// Of k if `v` is 5, and else of omega times the free stream's viscosity.
    fn sst_source(self, v: usize, at: Point) -> f64 {
        let blend = |f1: f64, inner: f64, outer: f64| f1 * inner + (1.0 - f1) * outer;
        let ([density, ..], [eddy_viscosity, f1, cross_diffusion]) = (self.properties(at), self.sst_closure(at));
        let (k, omega, strain) = (self.unknown(5, at), self.unknown(6, at) / VISCOSITY, self.rate(at, 1.0));
        let gamma = |beta: f64, sigma: f64| beta / 0.09 - sigma * 0.41 * 0.41 / 0.3;
        let gained = if v == 5 {
            let destruction = 0.09 * density * omega * k;
            (eddy_viscosity * strain * strain).min(20.0 * destruction) - destruction
        } else {
            let production = blend(f1, gamma(0.075, 0.5), gamma(0.0828, 0.856)) * density * strain * strain;
            (production - blend(f1, 0.075, 0.0828) * density * omega * omega + (1.0 - f1) * cross_diffusion) * VISCOSITY
        };
        let transport = |axis: usize| {
            let diffusive = |at: Point| {
                let [eddy_viscosity, f1, _] = self.sst_closure(at);
                let sigma = if v == 5 { blend(f1, 0.85, 1.0) } else { blend(f1, 0.5, 0.856) };
                (self.properties(at)[1] + sigma * eddy_viscosity) * self.gradient(v, at, axis)
            };
            density * self.unknown(1 + axis, at) * self.gradient(v, at, axis) - derivative(diffusive, at, axis)
        };
        (0..self.dimensions).map(transport).sum::<f64>() - gained
    }

    /// Which of the seven unknowns the solver has.
    fn unknowns(self) -> impl Iterator<Item = usize> {
        (0..5 + self.model.properties().unknowns.len()).filter(move |&v| v != 3 || self.dimensions == 3)
    }

    fn sources(self, at: Point) -> Vec<f64> {
        let divergence =
            |v: usize| (0..self.dimensions).map(|axis| derivative(|at| self.flux(at, axis)[v], at, axis)).sum();
        let source = |v| match (v, self.model) {
            _ if at[1] < 0.0 => 0.0,
            (..5, _) => divergence(v),
            (_, Model::SaNeg) => self.sa_source(at),
            _ => self.sst_source(v, at),
        };
        self.unknowns().map(source).collect()
    }

    /// The root-mean-square error of each unknown.
    fn errors(self, shape: &Shape, device: &fulmar_kernels::Device) -> Vec<f64> {
        let grid = if self.model == Model::Sstm { with_distant_wall(shape) } else { shape.whole() };
        let mut problem = problem(self.model, MACH, ALPHA, REYNOLDS);
        (problem.turbulence.intensity, problem.turbulence.viscosity_ratio) = (Some(INTENSITY), VISCOSITY_RATIO);
        let mut solver = start(&grid, &problem, device);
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

/// A 2-D shape between far fields, and apart from it a block with a wall. No flow passes from one to the other.
fn with_distant_wall(shape: &Shape) -> Grid {
    let floor = Block::from_fn([9, 9, 1], |[i, j, _]| [i as f64 / 8.0, WALL_Y + j as f64 / 8.0, 0.0]);
    let sides = [1, 2].into_iter().flat_map(|block| Face::all(2).map(move |face| (block, face)));
    let entries = sides.map(|(block, face)| {
        let condition = if (block, face.number()) == (2, 2) { WALL } else { Condition::Farfield };
        BoundaryEntry {
            name: None,
            condition,
            in_forces: true,
            on: vec![Selector::Region { block, face, nodes: [None; 3] }],
        }
    });
    grid::assemble(vec![shape.block.clone(), floor], None, &Vec::from_iter(entries), &[]).unwrap()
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
    for model in [Model::SaNeg, Model::Sstm] {
        Manufactured { dimensions: 2, model }.assert_order(twisted(2), 64, 0.9);
    }
}
