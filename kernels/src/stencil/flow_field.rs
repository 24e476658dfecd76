//! The flow on one grid, for an implicit solver.

use std::mem::replace;

use super::grid::DeviceGrid;
use super::implicit_bc::ImplicitBoundaries;
use super::jacobian::Assemble;
use super::loads::WallTotals;
use super::mesh::MeshTables;
use super::mode::{Derivative, Tangent, Value};
use super::norms::{ResidualOut, SumSquares, Trial};
use super::pseudo_time::PseudoTime;
use super::residual::{Bdf2, Product, Residual};
use super::steps::{Advance, Bdf2History, Begin, Direction, InitialiseTurbulence};
use super::transfers::{CopySnapshot, FromMatrix, Interpolate, Place, SeedTangent, ToMatrix};
use crate::algebra::{KrylovVector, Matrix};
use crate::backend::Stream;
use crate::device::Device;
use crate::equations::{Equations, specialise};
use crate::error::Result;
use crate::launch::{CellKernel, Field, Scalar};
use crate::memory::Buffer;
use crate::physics::PerfectGas;

/// A state, its residual, and all that an implicit solver does with them.
///
/// Whatever changes the state must be followed by [`evaluate`](Self::evaluate) before the residual, loads or
/// derivatives are used. A change of state is in the linear solver's units: 1 for the flow, and for turbulence
/// the model's own.
pub struct FlowField {
    pub grid: DeviceGrid,
    implicit_boundaries: ImplicitBoundaries,
    sources: Option<Buffer<f64>>,
    time: Option<Time>,
    squares: Buffer<f64>,
    weighted: KrylovVector,
    /// The state at the start of a step.
    start: Buffer<f64>,
    cfl_factor: Buffer<f32>,
    pseudo_time: Buffer<f32>,
}

/// A [`Bdf2`] difference, and the state at the start of its time step.
struct Time {
    rate: f64,
    history: Buffer<f64>,
    previous: Buffer<f64>,
}

/// A flow's state, and then each cell's factor on the CFL number.
pub struct Snapshot(Buffer<f64>, Device);

impl Snapshot {
    /// A GPU copies it on a stream of its own, so another thread can do this while the solver goes on.
    pub fn read(&self) -> Result<Vec<f64>> {
        self.0.read_async(self.1.backend())
    }
}

/// The state at the start of a step, and its pseudo-time term.
pub struct StepOrigin(Buffer<f64>, Buffer<f32>);

/// Lengths of the weighted residual.
#[derive(Clone, Copy, Debug, Default)]
pub struct Norms {
    pub flow: f64,
    pub turbulence: f64,
    /// After a trial step: of both, with the pseudo-time term, in the weights of the step's start.
    pub trial: f64,
}

impl Norms {
    pub fn total(&self) -> f64 {
        self.flow.hypot(self.turbulence)
    }
}

/// The largest changes that a step would make in any cell.
#[derive(Clone, Copy, Debug)]
pub struct StepSize {
    /// As a multiple of what is safe.
    pub flow: f64,
    /// Relative to the cell's value.
    pub turbulence: f64,
}

/// A vector times a factor, as a change of the state.
#[derive(Clone, Copy)]
pub struct Change<'a>(pub &'a KrylovVector, pub f64);

impl FlowField {
    pub fn new(device: &Device, equations: Equations, gas: PerfectGas<f64>, mesh: &MeshTables) -> Result<Self> {
        let grid = DeviceGrid::new(device, equations, gas, mesh, false)?;
        let (n, cells) = (grid.unknowns(), grid.cell_count());
        Ok(Self {
            grid,
            implicit_boundaries: ImplicitBoundaries::new(device, equations, mesh)?,
            sources: None,
            time: None,
            squares: Buffer::zeros(device, 3, cells)?,
            weighted: KrylovVector::zeros(device, n, cells)?,
            start: Buffer::zeros(device, n, cells)?,
            cfl_factor: Buffer::from_slice(device, 1, &vec![1.0; cells])?,
            pseudo_time: Buffer::zeros(device, n - equations.dimensions - 1, cells)?,
        })
    }

    /// Takes the geometry and the boundaries of a mesh that has the same parts and interfaces. The state stays.
    pub fn set_geometry(&mut self, mesh: &MeshTables) -> Result<()> {
        self.implicit_boundaries = ImplicitBoundaries::new(&self.grid.device, self.grid.equations, mesh)?;
        self.grid.set_geometry(mesh)
    }

    pub fn write_state(&mut self, values: &[f64]) -> Result<()> {
        self.start.write(values)?;
        self.restore()
    }

    /// Gives every cell the same state; the turbulence model may then change it near walls.
    pub fn fill(&mut self, state: &[f64]) -> Result<()> {
        self.start.fill(state)?;
        self.restore()?;
        self.initialise_turbulence(true)
    }

    fn initialise_turbulence(&mut self, cold: bool) -> Result<()> {
        specialise!(self.grid.equations, {
            let kernel = InitialiseTurbulence::<T, D, N> { fields: self.grid.fields(), cold };
            if const { N > D + 2 } { self.map(&kernel).map(drop) } else { Ok(()) }
        })
    }

    /// Sets the state from an evaluated flow on a coarser grid. `donors` holds, for each cell, the place of its parent
    /// there; and then likewise, axis by axis, the place of the parent's neighbour nearest to it.
    pub fn interpolate(&mut self, coarse: &FlowField, donors: &[u32]) -> Result<()> {
        let (DeviceGrid { device, equations, .. }, from) = (&self.grid, &coarse.grid.state.double);
        let donors = Buffer::table(device, equations.dimensions + 1, donors, from.length())?;
        assert!(coarse.grid.equations.coarse() == equations.coarse() && donors.length() == self.grid.cell_count());
        let (cells, donors, coarse, fine) =
            (donors.length(), donors.field(), from.field_on(device), self.start.field());
        specialise!(equations, device.list(cells, &Interpolate::<D, N> { donors, coarse, fine }))?;
        self.restore()?;
        self.initialise_turbulence(false)
    }

    /// Adds sources in a unit volume to the balances.
    pub fn write_sources(&mut self, values: &[f64]) -> Result<()> {
        self.sources.insert(self.cell_buffer(0)?).write(values)
    }

    /// Begins a step in time from the present state. The time derivative is a sum with these weights: of the state to be
    /// found, of the present one, and of the one at the start of the last step; all over the step.
    pub fn begin_time_step(&mut self, step: f64, weights: [f64; 3]) -> Result<()> {
        let [rate, present, earlier] = weights.map(|weight| weight / step);
        if self.grid.equations.keeps_velocity_gradient() {
            self.evaluate(false)?;
        }
        if self.time.is_none() {
            self.write_previous(&self.grid.read_state()?)?;
        }
        let time = self.time.as_mut().expect("there is a previous state");
        time.rate = rate;
        let (weights, history, previous) =
            ([present, earlier].map(Scalar), time.history.field(), time.previous.field());
        specialise!(
            self.grid.equations,
            self.map(&Bdf2History::<T, D, N> {
                fields: self.grid.fields(),
                weights,
                per_step: Scalar(step.recip()),
                history,
                previous
            })
        )
        .map(drop)
    }

    /// The state at the start of the last step in time.
    pub fn read_previous(&self) -> Result<Vec<f64>> {
        self.time.as_ref().map_or_else(|| self.grid.read_state(), |time| time.previous.read())
    }

    pub fn write_previous(&mut self, values: &[f64]) -> Result<()> {
        let time = Time { rate: 0.0, history: self.cell_buffer(0)?, previous: self.cell_buffer(0)? };
        self.time.insert(time).previous.write(values)
    }

    /// A copy, on the device, of all that a step depends on.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let mut snapshot = Snapshot(self.cell_buffer(1)?, self.grid.device.clone());
        self.snapshot_into(&mut snapshot).map(|()| snapshot)
    }

    pub fn snapshot_into(&self, Snapshot(kept, device): &mut Snapshot) -> Result<()> {
        assert_eq!((kept.components(), kept.length()), (self.grid.unknowns() + 1, self.grid.cell_count()));
        let (state, cfl_factor, kept) =
            (self.grid.state.double.field(), self.cfl_factor.field(), kept.field_on(&self.grid.device));
        specialise!(self.grid.equations, self.map(&CopySnapshot::<N> { state, cfl_factor, kept }))?;
        device.backend().order(Stream::Main, Stream::Output)
    }

    /// Gives every cell its full pseudo-time step again.
    pub fn reset_cfl_factors(&mut self) -> Result<()> {
        self.cfl_factor.fill(&[1.0])
    }

    /// Goes back to the values of a [`Snapshot`].
    pub fn write_snapshot(&mut self, values: &[f64]) -> Result<()> {
        let (state, cfl_factor) = values.split_at(self.grid.unknowns() * self.grid.cell_count());
        self.cfl_factor.write(&cfl_factor.iter().map(|&factor| factor as f32).collect::<Vec<_>>())?;
        self.write_state(state)
    }

    /// Evaluates the residual, and gives it without weights.
    pub fn read_residual(&mut self) -> Result<Vec<f64>> {
        let plain = self.cell_buffer(0)?;
        self.evaluate_into(Some(plain.field()), false).and_then(|_| plain.read())
    }

    /// The residual, with each equation weighted as in the norms.
    pub fn weighted_residual(&self) -> &KrylovVector {
        &self.weighted
    }

    /// Computes the residual. With `trial`, also judges the step from the last [`begin`](Self::begin).
    pub fn evaluate(&mut self, trial: bool) -> Result<Norms> {
        self.evaluate_into(None, trial)
    }

    fn evaluate_into(&mut self, plain: Option<Field<f64>>, trial: bool) -> Result<Norms> {
        self.sweep_residual(plain, trial)?;
        let [flow, turbulence, trial] = self.map(&SumSquares(self.residual_out(trial)))?.map(f64::sqrt);
        self.squares.discard().map(|()| Norms { flow, turbulence, trial })
    }

    fn residual_out(&self, trial: bool) -> ResidualOut {
        let trial =
            trial.then(|| Trial { start: self.start.field(), pseudo_time: PseudoTime(self.pseudo_time.field()) });
        ResidualOut { weighted: self.weighted.values.field(), squares: self.squares.field(), trial }
    }

    pub(super) fn sweep_residual(&mut self, plain: Option<Field<f64>>, trial: bool) -> Result<()> {
        let scales = self.residual_out(trial);
        let time = self.time.as_ref().map(|time| Bdf2 { rate: Scalar(time.rate), history: time.history.field() });
        specialise!(self.grid.equations, {
            let (fields, sources) = (self.grid.fields::<T, D, N>(), self.sources.as_ref().map(Buffer::field));
            let kernel = Residual { fields, sources, time, scales, plain };
            self.grid.sweep::<_, T, D, N>(Value, &|device, domain| device.faces(domain, &kernel))
        })
    }

    /// The weighted residual's derivative along `vector`, with the pseudo-time term of the last
    /// [`assemble`](Self::assemble) and the weights held fixed.
    pub fn multiply(&mut self, vector: &KrylovVector, product: &mut KrylovVector) -> Result<()> {
        self.differentiate(vector, product).and_then(|()| self.grid.discard_derived())
    }

    /// The same, with the derivative of the loads on each of the mesh's groups of wall faces.
    pub fn multiply_with_loads(
        &mut self,
        vector: &KrylovVector,
        product: &mut KrylovVector,
    ) -> Result<Vec<WallTotals>> {
        self.differentiate(vector, product)?;
        let loads = self.grid.wall_tangents()?;
        self.grid.discard_derived().map(|()| loads)
    }

    fn differentiate(&mut self, vector: &KrylovVector, product: &mut KrylovVector) -> Result<()> {
        let (vector, product) = (self.field_of(vector), self.field_of(product));
        specialise!(self.grid.equations, {
            let fields = self.grid.fields::<T, D, N>();
            self.map(&SeedTangent { fields, vector })?;
            let kernel =
                Product { fields, pseudo_time: PseudoTime(self.pseudo_time.field()), rate: self.rate(), product };
            self.grid.sweep::<Tangent, T, D, N>(Derivative, &|device, domain| device.faces(domain, &kernel))
        })
    }

    /// Sets the preconditioner's blocks, and the pseudo-time steps.
    pub fn assemble(&mut self, matrix: &mut Matrix, cfl: f64) -> Result<()> {
        matrix.assert_fits(&self.grid.device, self.grid.equations, self.grid.cell_count());
        specialise!(self.grid.equations, {
            let fields = self.grid.fields::<T, D, N>();
            self.map(&Assemble {
                fields,
                cfl: Scalar(cfl),
                rate: self.rate(),
                cfl_factor: self.cfl_factor.field(),
                pseudo_time: PseudoTime(self.pseudo_time.field()),
                weighted_residual: self.weighted.values.field(),
                row_sums: matrix.row_sums.field(),
                links: matrix.links.field(),
            })?;
            self.implicit_boundaries.apply(self.grid.boundaries.conditions(fields), matrix)
        })
    }

    /// Makes a weighted residual the matrix's right-hand side.
    pub fn set_right_side(&self, vector: &KrylovVector, matrix: &mut Matrix) -> Result<()> {
        matrix.assert_fits(&self.grid.device, self.grid.equations, self.grid.cell_count());
        let (vector, right_side) = (self.field_of(vector), matrix.right_side.field());
        specialise!(
            self.grid.equations,
            self.map(&ToMatrix::<T, D, N> { fields: self.grid.fields(), vector, right_side })
        )
        .map(drop)
    }

    /// Ends a multigrid cycle: copies the solution of the first of its levels. Their vectors are then arbitrary.
    pub fn read_solution(&self, levels: &mut [Matrix], vector: &mut KrylovVector) -> Result<()> {
        levels[0].assert_fits(&self.grid.device, self.grid.equations, self.grid.cell_count());
        let (solution, vector) = (levels[0].solution.field(), self.field_of(vector));
        specialise!(self.grid.equations, self.map(&FromMatrix::<N> { solution, vector }))?;
        levels.iter_mut().try_for_each(Matrix::discard_vectors)
    }

    /// Starts a step. Cells where it is too large to be safe get a shorter pseudo-time step from now on.
    pub fn begin(&mut self, change: Change) -> Result<StepSize> {
        let (direction, start, cfl_factor) = (self.direction(change), self.start.field(), self.cfl_factor.field());
        let [flow, turbulence] = specialise!(
            self.grid.equations,
            self.map(&Begin::<T, D, N> { fields: self.grid.fields(), direction, start, cfl_factor })
        )?;
        Ok(StepSize { flow, turbulence })
    }

    /// Sets the state to the step's start plus a change, cut to what is safe in each cell.
    pub fn advance(&mut self, change: Change) -> Result<()> {
        let (direction, start) = (self.direction(change), self.start.field());
        specialise!(self.grid.equations, self.map(&Advance::<T, D, N> { fields: self.grid.fields(), direction, start }))
            .map(drop)
    }

    /// Takes the step's start away, so that other steps can be begun before it is [taken back](Self::restore_step_origin).
    pub fn save_step_origin(&mut self) -> Result<StepOrigin> {
        let pseudo_time = Buffer::zeros(&self.grid.device, self.pseudo_time.components(), self.grid.cell_count())?;
        let start = self.cell_buffer(0)?;
        Ok(StepOrigin(replace(&mut self.start, start), replace(&mut self.pseudo_time, pseudo_time)))
    }

    pub fn restore_step_origin(&mut self, StepOrigin(start, pseudo_time): StepOrigin) {
        assert_eq!((start.components(), start.length()), (self.start.components(), self.start.length()));
        assert_eq!(pseudo_time.components(), self.pseudo_time.components());
        start.assert_is_on(&self.grid.device);
        (self.start, self.pseudo_time) = (start, pseudo_time);
    }

    /// Sets the state back to the step's start.
    pub fn restore(&mut self) -> Result<()> {
        let (from, to) = (self.start.field(), self.grid.state.double.field());
        specialise!(self.grid.equations, self.map(&Place::<_, N> { from, to })).map(drop)
    }

    fn map<const K: usize>(&self, kernel: &impl CellKernel<K>) -> Result<[f64; K]> {
        self.grid.device.cells(&self.grid.domain, kernel)
    }

    /// For each cell, a value for each unknown and so many more.
    fn cell_buffer(&self, more: usize) -> Result<Buffer<f64>> {
        Buffer::zeros(&self.grid.device, self.grid.unknowns() + more, self.grid.cell_count())
    }

    fn rate(&self) -> Scalar {
        Scalar(self.time.as_ref().map_or(0.0, |time| time.rate))
    }

    pub(super) fn field_of(&self, KrylovVector { values, .. }: &KrylovVector) -> Field<f32> {
        assert_eq!((values.components(), values.length()), (self.grid.unknowns(), self.grid.cell_count()));
        values.field_on(&self.grid.device)
    }

    fn direction(&self, Change(vector, scale): Change) -> Direction {
        Direction { vector: self.field_of(vector), scale: Scalar(scale) }
    }
}
