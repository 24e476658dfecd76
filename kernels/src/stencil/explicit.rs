//! The stages of an explicit Runge-Kutta method, on the conserved variables.

use super::fields::Fields;
use super::grid::{DeviceGrid, in_precision};
use super::mesh::{CellGeometry, MeshTables};
use super::mode::{Buffers, Mode, Number, Pair, Single, Value, Values};
use super::transfers::Place;
use crate::device::Device;
use crate::equations::{Equations, specialise};
use crate::error::Result;
use crate::launch::{CellContext, CellKernel, Context, FaceKernel, Kernel, Reduction, Scalar, Site};
use crate::physics::turbulence::TurbulenceModel;
use crate::physics::{Marching, PerfectGas, State};
use crate::real::{Real, each, unroll};

/// A flow without a turbulence model, and one more register for each cell.
pub struct ExplicitFlow {
    pub grid: DeviceGrid,
    /// A stage writes its result here, since its neighbours still read the state.
    next: Buffers,
    register: Buffers,
    /// Whether the register holds each cell's [rate](Fields::rate), as it does after a step.
    has_rates: bool,
}

/// One stage. The register, and then the conserved variables, each become a sum with three weights: of the register,
/// of the conserved variables, and of their change over the whole step at the present rate.
#[derive(Clone, Copy, Debug)]
pub struct RungeKuttaStage {
    pub register: [f64; 3],
    pub conserved: [f64; 3],
}

/// As `in_precision!`, for the equations that have no turbulence model.
macro_rules! explicitly {
    ($grid:expr, $body:expr) => {
        if $grid.single {
            type M = Single;
            specialise!(without_turbulence $grid.equations, $body)
        } else {
            type M = Value;
            specialise!(without_turbulence $grid.equations, $body)
        }
    };
}

impl ExplicitFlow {
    pub fn new(
        device: &Device,
        equations: Equations,
        gas: PerfectGas<f64>,
        mesh: &MeshTables,
        single: bool,
    ) -> Result<Self> {
        assert!(equations.turbulence.is_none() && equations.scheme.marching == Marching::Explicit);
        let grid = DeviceGrid::new(device, equations, gas, mesh, single)?;
        let buffers = |length| Buffers::zeros(device, equations.unknowns(), length, [!single, single]);
        Ok(Self { next: buffers(mesh.places)?, register: buffers(grid.cell_count())?, grid, has_rates: false })
    }

    pub fn write_state(&mut self, values: &[f64]) -> Result<()> {
        self.has_rates = false;
        let grid = &self.grid;
        assert_eq!(values.len(), grid.unknowns() * grid.cell_count());
        self.register.write(values, grid.single)?;
        in_precision!(grid, {
            let kernel = Place::<_, N> { from: *M::field(&self.register.pair()), to: *M::field(&grid.state.pair()) };
            grid.device.cells(&grid.domain, &kernel).map(drop)
        })
    }

    /// Fills the ghosts and gradients, which loads are formed from.
    pub fn complete(&mut self) -> Result<()> {
        explicitly!(self.grid, self.grid.sweep::<M, T, D, N>(M::default(), &|_, _| Ok(())))
    }

    /// One over the time step of a CFL number of 1.
    pub fn fastest_rate(&self) -> Result<f64> {
        let (grid, known) = (&self.grid, self.has_rates.then(|| self.register.pair()));
        Ok(explicitly!(grid, grid.device.cells(&grid.domain, &Rate::<M, T, D, N>(M::default(), grid.fields(), known)))?
            [0])
    }

    /// Takes a whole step.
    pub fn advance(&mut self, stages: &[RungeKuttaStage], step: f64) -> Result<()> {
        stages.iter().zip(1..).try_for_each(|(&stage, number)| self.take(stage, step, number == stages.len()))
    }

    fn take(&mut self, stage: RungeKuttaStage, step: f64, is_last: bool) -> Result<()> {
        let weights = [stage.register, stage.conserved].map(|[a, b, c]| [a, b, c * step].map(Scalar));
        let (reads, writes) = (stage.register[0] != 0.0, stage.register != [1.0, 0.0, 0.0]);
        self.has_rates = is_last;
        let (next, register) = (self.next.pair(), self.register.pair());
        explicitly!(self.grid, {
            let kernel = Advance::<M, T, D, N> {
                mode: M::default(),
                fields: self.grid.fields(),
                weights,
                reads,
                writes,
                is_last,
                next,
                register,
            };
            self.grid.sweep::<M, T, D, N>(kernel.mode, &|device, domain| device.faces(domain, &kernel))
        })?;
        std::mem::swap(&mut self.grid.state, &mut self.next);
        self.next.discard().and(self.grid.discard_derived())
    }
}

#[derive(Clone, Copy)]
struct Advance<M, T, const D: usize, const N: usize> {
    mode: M,
    fields: Fields<T, D, N>,
    weights: [[Scalar; 3]; 2],
    /// Whether the register's old values count, and whether it changes.
    reads: bool,
    writes: bool,
    /// The last stage has the new state and its faces at hand, so it leaves each cell's rate in the register.
    is_last: bool,
    next: Pair,
    register: Pair,
}

impl<M: Values, T: TurbulenceModel, const D: usize, const N: usize> Kernel for Advance<M, T, D, N> {
    fn variant(&self) -> usize {
        self.fields
            .equations
            .variant(usize::from(self.reads) + 2 * usize::from(self.writes) + 4 * usize::from(self.is_last))
    }
}

impl<M: Values, T: TurbulenceModel, const D: usize, const N: usize> FaceKernel<D, N> for Advance<M, T, D, N> {
    type Precision = M::Precision;

    #[inline(always)]
    fn face<C: Context>(&self, context: C, axis: usize, at: C::Index, stride: C::Index) -> [[C::Real; N]; 2] {
        self.fields.face_terms::<M, C>(context, axis, at, stride)
    }

    #[inline(always)]
    fn cell<C: Context>(&self, context: C, site: Site<C::Index>, sum: [C::Real; N]) {
        let (fields, gas) = (&self.fields, self.fields.gas::<M, C>(context));
        let conserved = gas.conservative(fields.state::<M, C>(context, site.at));
        let per_volume = -fields.geometry::<M, C>(context, CellGeometry::VOLUME, site.cell).recip();
        let weights: [[_; 3]; 2] = each!(|row| each!(|n| M::fixed(context.scalar(&self.weights[row][n]))));
        let next = gas.primitive(State::<_, D, N>(each!(|v| {
            let rate = M::fixed(sum[v]) * per_volume;
            let mut register = conserved.0[v].mul_add(weights[0][1], rate * weights[0][2]);
            if self.reads {
                let old = M::fixed(context.reload(M::field(&self.register), v, site.cell));
                register = if self.writes { old.mul_add(weights[0][0], register) } else { old };
            }
            if self.writes && !self.is_last {
                M::store(context, &self.register, v, site.cell, register);
            }
            conserved.0[v].mul_add(weights[1][1], register.mul_add(weights[1][0], rate * weights[1][2]))
        })));
        unroll!(N, |v| M::store(context, &self.next, v, site.at, next.0[v]));
        if self.is_last {
            M::store(context, &self.register, 0, site.cell, fields.rate::<M, C>(context, site, next));
        }
    }
}

/// The greatest of the rates, which may be known.
#[derive(Clone, Copy)]
struct Rate<M, T, const D: usize, const N: usize>(M, Fields<T, D, N>, Option<Pair>);

impl<M: Values, T: TurbulenceModel, const D: usize, const N: usize> Kernel for Rate<M, T, D, N> {
    fn variant(&self) -> usize {
        self.1.equations.variant(usize::from(self.2.is_some()))
    }
}

impl<M: Values, T: TurbulenceModel, const D: usize, const N: usize> CellKernel<1> for Rate<M, T, D, N> {
    type Precision = M::Precision;
    const REDUCTION: Reduction = Reduction::Max;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 1] {
        [M::result(match &self.2 {
            Some(known) => M::load(context, known, 0, site.cell),
            None => self.1.rate::<M, C>(context, site, self.1.state::<M, C>(context, site.at)),
        })]
    }
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Fields<T, D, N> {
    /// The sum over the axes of the fastest wave's speed over the cell's width, and of the like for diffusion.
    #[inline(always)]
    fn rate<M: Values, C: Context>(
        &self,
        context: C,
        site: Site<C::Index>,
        w: State<Number<M, C>, D, N>,
    ) -> Number<M, C> {
        let gas = self.gas::<M, C>(context);
        let (sound, mut diffusivity) = (w.temperature().sqrt(), gas.gamma.constant(0.0));
        if self.is_viscous() {
            let share = (gas.gamma * gas.conduction / gas.heat_capacity).at_least(4.0 / 3.0);
            diffusivity = gas.molecular_viscosity(w.temperature()) / gas.density(w) * share;
        }
        let mut rate = sound.constant(0.0);
        unroll!(D, |axis| {
            let per_width = self.green_gauss_weight::<M, C>(context, site, axis, 1)
                - self.green_gauss_weight::<M, C>(context, site, axis, 0);
            let square = per_width.square();
            rate = rate + w.velocity().dot(per_width).abs() + sound * square.sqrt() + diffusivity * square * 2.0;
        });
        rate
    }
}
