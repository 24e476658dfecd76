//! The flow on one grid.

use super::boundaries::Boundaries;
use super::fields::{EDDY_VISCOSITY, Fields, Mode, Pair, Slope, Value, derived_size};
use super::gradients::CellGradients;
use super::jacobian::Assemble;
use super::loads::{Wall, WallLoad, WallTotals};
use super::mesh::{CellGeometry, FaceGeometry, Mesh};
use super::residual::{Product, Residual};
use super::steps::{Advance, Begin, Direction, Measure, Trial};
use super::transfers::{FromMatrix, Interpolate, Keep, Place, ToMatrix};
use crate::algebra::{KrylovVector, Matrix};
use crate::device::{Device, Result};
use crate::domain::{Domain, Part};
use crate::equations::{Equations, specialise};
use crate::launch::Scalar;
use crate::memory::Buffer;
use crate::physics::Gas;

/// A state, its residual, and all that a steady solver does with them.
///
/// Arrays of values hold one unknown after another, each for every cell. Whatever changes the state must be followed by
/// [`evaluate`](Self::evaluate) before the residual, loads or derivatives are used.
pub struct FlowField {
    device: Device,
    equations: Equations,
    gas: Gas<f64>,
    domain: Domain,
    faces: Buffer<f64>,
    cells: Buffer<f64>,
    boundaries: Boundaries,
    walls: Vec<Wall>,
    state: (Buffer<f64>, Buffer<f32>),
    derived: (Buffer<f64>, Buffer<f32>),
    sources: Option<Buffer<f64>>,
    residual: Buffer<f64>,
    weighted: KrylovVector,
    /// The state at the start of a step.
    start: Buffer<f64>,
    caution: Buffer<f32>,
    inertia: Buffer<f32>,
}

/// A flow's state, and then each cell's factor on the CFL number.
pub struct Memento(Buffer<f64>);

impl Memento {
    pub fn read(&self) -> Result<Vec<f64>> {
        self.0.read()
    }
}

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
    pub fn new(device: &Device, equations: Equations, gas: Gas<f64>, mesh: &Mesh) -> Result<Self> {
        let (dimensions, n) = (equations.dimensions, equations.unknowns());
        let domain = Domain::new(device, dimensions, mesh.parts.clone())?;
        let (cells, places) = (domain.cell_count, mesh.places);
        assert_eq!(Part::pack(dimensions, mesh.parts.iter().map(|part| part.cells)), (mesh.parts.clone(), places));
        assert_eq!(mesh.faces.dim(), (dimensions * FaceGeometry::size(dimensions), places));
        assert_eq!(mesh.cells.dim(), (CellGeometry::SIZE, cells));
        let upload = |array: &ndarray::Array2<f64>| {
            Buffer::from_slice(device, array.nrows(), array.as_slice().expect("rows are contiguous"))
        };
        let pair = |components| {
            Result::Ok((Buffer::zeros(device, components, places)?, Buffer::zeros(device, components, places)?))
        };
        Ok(Self {
            device: device.clone(),
            equations,
            gas,
            domain,
            faces: upload(&mesh.faces)?,
            cells: upload(&mesh.cells)?,
            boundaries: Boundaries::new(device, equations, mesh)?,
            walls: mesh.walls.iter().map(|group| Wall::new(device, group, places)).collect::<Result<_>>()?,
            state: pair(n)?,
            derived: pair(if equations.viscous { derived_size(dimensions, n) } else { 1 })?,
            sources: None,
            residual: Buffer::zeros(device, n, cells)?,
            weighted: KrylovVector::zeros(device, n, cells)?,
            start: Buffer::zeros(device, n, cells)?,
            caution: Buffer::from_slice(device, 1, &vec![1.0; cells])?,
            inertia: Buffer::zeros(device, 1, cells)?,
        })
    }

    pub fn unknowns(&self) -> usize {
        self.equations.unknowns()
    }

    /// Of this rank.
    pub fn cell_count(&self) -> usize {
        self.domain.cell_count
    }

    pub fn write_state(&mut self, values: &[f64]) -> Result<()> {
        self.start.write(values)?;
        self.restore()
    }

    /// Gives every cell the same state.
    pub fn fill(&mut self, state: &[f64]) -> Result<()> {
        self.start.fill(state)?;
        self.restore()
    }

    /// Sets the state from an evaluated flow on a coarser grid. `donors` holds, for each cell, the place of its parent
    /// there; and then likewise, axis by axis, the place of the parent's neighbour nearest to it.
    pub fn interpolate(&mut self, coarse: &FlowField, donors: &[u32]) -> Result<()> {
        let donors = Buffer::table(&self.device, self.equations.dimensions + 1, donors, coarse.state.0.length())?;
        assert!(coarse.equations == self.equations && donors.length() == self.cell_count());
        let (donors, coarse, fine) = (donors.field(), coarse.state.0.field(), self.start.field());
        specialise!(
            self.equations,
            self.device.list(self.cell_count(), &Interpolate::<D, N> { donors, coarse, fine })
        )?;
        self.restore()
    }

    /// Adds sources in a unit volume to the balances.
    pub fn write_sources(&mut self, values: &[f64]) -> Result<()> {
        self.sources.insert(Buffer::zeros(&self.device, self.equations.unknowns(), self.cell_count())?).write(values)
    }

    /// A copy, on the device, of all that a step depends on.
    pub fn remember(&self) -> Result<Memento> {
        let kept = Buffer::zeros(&self.device, self.equations.unknowns() + 1, self.cell_count())?;
        let mut memento = Memento(kept);
        self.remember_in(&mut memento).map(|()| memento)
    }

    pub fn remember_in(&self, Memento(kept): &mut Memento) -> Result<()> {
        assert_eq!((kept.components(), kept.length()), (self.equations.unknowns() + 1, self.cell_count()));
        let (state, caution, kept) = (self.state.0.field(), self.caution.field(), kept.field());
        specialise!(self.equations, self.device.cells(&self.domain, &Keep::<N> { state, caution, kept })).map(drop)
    }

    /// Goes back to the values of a [`Memento`].
    pub fn recall(&mut self, values: &[f64]) -> Result<()> {
        let (state, caution) = values.split_at(self.equations.unknowns() * self.cell_count());
        self.caution.write(&caution.iter().map(|&factor| factor as f32).collect::<Vec<_>>())?;
        self.write_state(state)
    }

    pub fn read_state(&self) -> Result<Vec<f64>> {
        Ok(self.without_ghosts(&self.state.0.read()?))
    }

    pub fn read_eddy_viscosity(&self) -> Result<Vec<f64>> {
        assert!(self.equations.viscous);
        Ok(self.without_ghosts(&self.derived.0.read_components(EDDY_VISCOSITY..EDDY_VISCOSITY + 1)?))
    }

    pub fn read_residual(&self) -> Result<Vec<f64>> {
        self.residual.read()
    }

    /// The residual, with each equation weighted as in the norms.
    pub fn weighted_residual(&self) -> &KrylovVector {
        &self.weighted
    }

    /// Computes the residual. With `trial`, also judges the step from the last [`begin`](Self::begin).
    pub fn evaluate(&mut self, trial: bool) -> Result<Norms> {
        let (residual, weighted) = (self.residual.field(), self.weighted.values.field());
        let trial = trial.then(|| Trial { start: self.start.field(), inertia: self.inertia.field() });
        let [flow, turbulence, trial] = specialise!(self.equations, {
            let fields = self.complete::<_, D, N>(Value)?;
            self.device.faces(
                &self.domain,
                &Residual { fields, sources: self.sources.as_ref().map(Buffer::field), residual },
            )?;
            self.device.cells(&self.domain, &Measure { fields, residual, weighted, trial })?.map(f64::sqrt)
        });
        Ok(Norms { flow, turbulence, trial })
    }

    /// The weighted residual's derivative along `vector`, with the pseudo-time term of the last
    /// [`assemble`](Self::assemble) and the weights held fixed.
    pub fn multiply(&mut self, vector: &KrylovVector, product: &mut KrylovVector) -> Result<()> {
        let (from, product) = (self.field_of(vector), self.field_of(product));
        specialise!(self.equations, {
            self.device.cells(&self.domain, &Place::<f32, N> { from, to: self.state.1.field() })?;
            let fields = self.complete::<_, D, N>(Slope)?;
            self.device.faces(&self.domain, &Product { fields, inertia: self.inertia.field(), product })
        })
    }

    /// Sets the preconditioner's blocks. Unless `exact_source`, the turbulence source may not weaken the diagonal.
    pub fn assemble(&mut self, matrix: &mut Matrix, cfl: f64, exact_source: bool) -> Result<()> {
        matrix.assert_fits(self.equations, self.cell_count());
        specialise!(self.equations, {
            self.device.cells(
                &self.domain,
                &Assemble::<D, N> {
                    fields: self.fields(),
                    cfl: Scalar(cfl),
                    caution: self.caution.field(),
                    source_floor: Scalar(if exact_source { f64::NEG_INFINITY } else { 0.0 }),
                    inertia: self.inertia.field(),
                    sums: matrix.sums.field(),
                    links: matrix.links.field(),
                },
            )?;
            self.boundaries.fold::<D, N>(self.fields(), matrix)
        })
    }

    /// Makes a weighted residual the matrix's right-hand side.
    pub fn pose(&self, vector: &KrylovVector, matrix: &mut Matrix) -> Result<()> {
        matrix.assert_fits(self.equations, self.cell_count());
        let (vector, right_side) = (self.field_of(vector), matrix.right_side.field());
        specialise!(
            self.equations,
            self.device.cells(&self.domain, &ToMatrix::<D, N> { fields: self.fields(), vector, right_side })
        )
        .map(drop)
    }

    /// Copies the matrix's solution.
    pub fn collect(&self, matrix: &Matrix, vector: &mut KrylovVector) -> Result<()> {
        matrix.assert_fits(self.equations, self.cell_count());
        let (solution, vector) = (matrix.solution.field(), self.field_of(vector));
        specialise!(self.equations, self.device.cells(&self.domain, &FromMatrix::<D, N> { solution, vector })).map(drop)
    }

    /// Starts a step. Cells where it is too large to be safe get a shorter pseudo-time step from now on.
    pub fn begin(&mut self, change: Change) -> Result<StepSize> {
        let (direction, start, caution) = (self.direction(change), self.start.field(), self.caution.field());
        let [flow, turbulence] = specialise!(
            self.equations,
            self.device.cells(&self.domain, &Begin::<D, N> { fields: self.fields(), direction, start, caution })
        )?;
        Ok(StepSize { flow, turbulence })
    }

    /// Sets the state to the step's start plus a change, cut to what is safe in each cell.
    pub fn advance(&mut self, change: Change) -> Result<()> {
        let (direction, start) = (self.direction(change), self.start.field());
        specialise!(
            self.equations,
            self.device.cells(&self.domain, &Advance::<D, N> { fields: self.fields(), direction, start })
        )
        .map(drop)
    }

    /// Sets the state back to the step's start.
    pub fn restore(&mut self) -> Result<()> {
        let (from, to) = (self.start.field(), self.state.0.field());
        specialise!(self.equations, self.device.cells(&self.domain, &Place::<f64, N> { from, to })).map(drop)
    }

    /// The loads on each of the mesh's groups of wall faces.
    pub fn wall_totals(&mut self) -> Result<Vec<WallTotals>> {
        self.walls
            .iter()
            .map(|wall| specialise!(self.equations, wall.totals::<D, N>(&self.device, self.fields())))
            .collect()
    }

    /// The loads on each face of each group.
    pub fn wall_loads(&mut self) -> Result<Vec<Vec<WallLoad>>> {
        self.wall_totals()?;
        self.walls.iter().map(Wall::read).collect()
    }

    /// Fills all that the fluxes read, from the state of the cells.
    fn complete<M: Mode, const D: usize, const N: usize>(&self, mode: M) -> Result<Fields<D, N>> {
        let fields = self.fields();
        self.boundaries.fill_states(mode, fields)?;
        if self.equations.viscous {
            self.device.cells(&self.domain, &CellGradients(mode, fields))?;
            self.boundaries.fill_gradients(mode, fields)?;
        }
        Ok(fields)
    }

    fn fields<const D: usize, const N: usize>(&self) -> Fields<D, N> {
        let pair =
            |(values, slopes): &(Buffer<f64>, Buffer<f32>)| Pair { values: values.field(), slopes: slopes.field() };
        Fields {
            gas: self.gas.map(|&value| Scalar(value)),
            viscous: self.equations.viscous,
            faces: self.faces.field(),
            cells: self.cells.field(),
            state: pair(&self.state),
            derived: pair(&self.derived),
        }
    }

    fn field_of(&self, vector: &KrylovVector) -> crate::memory::Field<f32> {
        assert_eq!(
            (vector.values.components(), vector.values.length()),
            (self.equations.unknowns(), self.cell_count())
        );
        vector.values.field()
    }

    fn direction(&self, Change(vector, scale): Change) -> Direction {
        Direction { vector: self.field_of(vector), scale: Scalar(scale) }
    }

    fn without_ghosts(&self, values: &[f64]) -> Vec<f64> {
        let components = values.chunks(self.state.0.length().max(1));
        let mut cells = Vec::with_capacity(components.len() * self.cell_count());
        for component in components {
            for part in &self.domain.parts {
                for (k, j) in (0..part.cells[2]).flat_map(|k| (0..part.cells[1]).map(move |j| (k, j))) {
                    cells.extend_from_slice(&component[part.at([0, j, k])..][..part.cells[0]]);
                }
            }
        }
        cells
    }
}
