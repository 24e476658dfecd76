//! What is watched in a flow that changes: its totals, single cells, and running means.

use super::fields::Fields;
use super::grid::{DeviceGrid, in_precision};
use super::mesh::CellGeometry;
use super::mode::Values;
use crate::error::Result;
use crate::launch::{CellContext, CellKernel, Field, Kernel, ListKernel, Scalar, Site, TableContext};
use crate::memory::Buffer;
use crate::physics::turbulence::TurbulenceModel;
use crate::real::{Real, unroll};

/// Integrals over the whole grid. They are not finite if any cell's pressure or temperature is not positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Totals {
    pub volume: f64,
    pub mass: f64,
    /// Internal and kinetic.
    pub energy: f64,
    pub kinetic_energy: f64,
}

/// Cells whose states are read at every step.
pub struct CellSampler {
    places: Buffer<u32>,
    values: Buffer<f64>,
    /// All places are below this.
    bound: usize,
}

/// For each unknown its mean over time, and then for each its variance.
pub struct Statistics(Buffer<f64>);

impl DeviceGrid {
    pub fn totals(&self) -> Result<Totals> {
        let [volume, mass, energy, kinetic_energy] = in_precision!(
            self,
            self.device.cells(&self.domain, &Integrate::<M, T, D, N>(M::default(), self.fields()))
        )?;
        Ok(Totals { volume, mass, energy, kinetic_energy })
    }
}

fn bound(grid: &DeviceGrid) -> usize {
    grid.state.double.length().max(grid.state.single.length())
}

impl CellSampler {
    pub fn new(grid: &DeviceGrid, places: &[u32]) -> Result<Self> {
        let bound = bound(grid);
        let values = Buffer::zeros(&grid.device, 1, places.len() * grid.unknowns())?;
        Ok(Self { places: Buffer::table(&grid.device, 1, places, bound)?, values, bound })
    }

    /// One cell's state after another.
    pub fn read(&mut self, grid: &DeviceGrid) -> Result<Vec<f64>> {
        assert!(self.bound <= bound(grid) && self.values.length() == self.places.length() * grid.unknowns());
        let (places, values) = (self.places.field_on(&grid.device), self.values.field());
        in_precision!(grid, {
            let kernel = Sample::<M, T, D, N> { _mode: M::default(), fields: grid.fields(), places, values };
            grid.device.list(self.places.length(), &kernel)
        })?;
        self.values.read()
    }
}

impl Statistics {
    pub fn new(grid: &DeviceGrid) -> Result<Self> {
        Buffer::zeros(&grid.device, 2 * grid.unknowns(), grid.cell_count()).map(Self)
    }

    /// Takes in the present state, which has this share of all the time so far.
    pub fn add(&mut self, grid: &DeviceGrid, share: f64) -> Result<()> {
        assert_eq!((self.0.components(), self.0.length()), (2 * grid.unknowns(), grid.cell_count()));
        let (share, moments) = (Scalar(share), self.0.field_on(&grid.device));
        in_precision!(grid, {
            let kernel = Accumulate::<M, T, D, N> { _mode: M::default(), fields: grid.fields(), share, moments };
            grid.device.cells(&grid.domain, &kernel).map(drop)
        })
    }

    pub fn read(&self) -> Result<Vec<f64>> {
        self.0.read()
    }

    pub fn write(&mut self, values: &[f64]) -> Result<()> {
        self.0.write(values)
    }
}

#[derive(Clone, Copy)]
struct Integrate<M, T, const D: usize, const N: usize>(M, Fields<T, D, N>);

impl<M: Values, T: TurbulenceModel, const D: usize, const N: usize> Kernel for Integrate<M, T, D, N> {}

impl<M: Values, T: TurbulenceModel, const D: usize, const N: usize> CellKernel<4> for Integrate<M, T, D, N> {
    type Precision = f64;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 4] {
        let (fields, gas) = (&self.1, self.1.gas::<M, C>(context));
        let w = fields.state::<M, C>(context, site.at);
        let volume = fields.geometry::<M, C>(context, CellGeometry::VOLUME, site.cell);
        let (mass, poison) = (gas.density(w) * volume, w.pressure().min(w.temperature()).sqrt() * 0.0);
        let kinetic = mass * w.velocity().square() * 0.5;
        let energy = w.pressure() * gas.heat_capacity * volume + kinetic + poison;
        [M::result(volume), M::result(mass), M::result(energy), M::result(kinetic)]
    }
}

#[derive(Clone, Copy)]
struct Sample<M, T, const D: usize, const N: usize> {
    _mode: M,
    fields: Fields<T, D, N>,
    places: Field<u32>,
    values: Field<f64>,
}

impl<M: Values, T: TurbulenceModel, const D: usize, const N: usize> Kernel for Sample<M, T, D, N> {}

impl<M: Values, T: TurbulenceModel, const D: usize, const N: usize> ListKernel for Sample<M, T, D, N> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, probe: C::Index) -> [C::Real; 0] {
        let w = self.fields.state::<M, C>(context, context.lookup(&self.places, 0, probe));
        unroll!(N, |v| context.store(&self.values, 0, probe * N + v, M::result(w.0[v])));
        []
    }
}

/// West's update (Commun. ACM 22, 1979), which loses no digits to a large mean.
#[derive(Clone, Copy)]
struct Accumulate<M, T, const D: usize, const N: usize> {
    _mode: M,
    fields: Fields<T, D, N>,
    share: Scalar,
    moments: Field<f64>,
}

impl<M: Values, T: TurbulenceModel, const D: usize, const N: usize> Kernel for Accumulate<M, T, D, N> {}

impl<M: Values, T: TurbulenceModel, const D: usize, const N: usize> CellKernel for Accumulate<M, T, D, N> {
    type Precision = f64;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let (w, share) = (self.fields.state::<M, C>(context, site.at), context.scalar(&self.share));
        unroll!(N, |v| {
            let mean = context.reload(&self.moments, v, site.cell);
            let (step, variance) = (M::result(w.0[v]) - mean, context.reload(&self.moments, N + v, site.cell));
            context.store(&self.moments, v, site.cell, step.mul_add(share, mean));
            context.store(&self.moments, N + v, site.cell, step.square().mul_add(share, variance) * (-share + 1.0));
        });
        []
    }
}
