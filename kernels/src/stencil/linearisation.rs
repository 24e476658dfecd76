//! The exact derivative of the steady residual and of the loads on the walls, or its transpose.
//!
//! Forward, it takes a change of the state to those of the residual and the loads. Transposed, it takes an adjoint for each
//! equation and a weight for each load to the derivative of their weighted sum: by the state, and by the mesh.

use super::flow_field::{Change, FlowField};
use super::loads::WallTotals;
use super::mesh::MeshDerivatives;
use super::scaling::{CellVector, Place, Scaling};
use crate::algebra::KrylovVector;
use crate::device::Step;
use crate::error::Result;
use crate::launch::{Field, Float};
use crate::linear_map::{Active, Direction, LinearMap};

/// The residual is never stored, so this stands for its address.
const RESIDUAL: usize = 1;

pub struct Linearisation<'a> {
    flow: &'a FlowField,
    direction: Direction,
    in_passes: bool,
    /// Those of the residual, and then those of the loads, from this one on.
    steps: Vec<Step>,
    first_load: usize,
    scaling: Scaling,
    /// Without the loads; and with them, and then also with the mesh.
    single: Option<LinearMap<f32>>,
    double: Option<LinearMap<f64>>,
    has_mesh: bool,
}

impl FlowField {
    /// About the present state, which must have been evaluated.
    pub fn linearise(&mut self, direction: Direction) -> Result<Linearisation<'_>> {
        let device = self.grid.device.clone();
        let mut steps = device.trace().of(|| self.sweep_residual(Some(Field::over(RESIDUAL, 0, 0)), false))?;
        let first_load = steps.len();
        steps.extend(device.trace().of(|| self.grid.wall_totals().map(drop))?);
        let scaling = Scaling::new(&self.grid, direction)?;
        let (in_passes, single, double) = (device.is_gpu(), None, None);
        Ok(Linearisation {
            flow: self,
            direction,
            in_passes,
            steps,
            first_load,
            scaling,
            single,
            double,
            has_mesh: false,
        })
    }
}

/// All ranks make the same calls together.
impl<'a> Linearisation<'a> {
    pub fn flow(&self) -> &'a FlowField {
        self.flow
    }

    /// The same with the launches that a GPU makes, for tests on the CPU.
    pub fn in_passes(self) -> Self {
        Self { in_passes: true, ..self }
    }

    /// The product with a vector, in double precision. Forward, `loads` gets the change of each of the mesh's groups of wall
    /// faces. Transposed, it has their weights.
    pub fn apply(&mut self, vector: &CellVector, loads: &mut Vec<WallTotals>, product: &mut CellVector) -> Result<()> {
        let (grid, [input, output]) = (&self.flow.grid, self.ends());
        let mut map = match self.double.take().filter(|_| !self.has_mesh) {
            Some(map) => map,
            None => self.map(&self.steps, false)?,
        };
        self.scaling.copy(grid, (vector.field(grid), Place::Cells), (map.shadow(input.0), input.1), false)?;
        run_with_loads(&mut map, loads, grid.wall_count())?;
        self.scaling.copy(grid, (map.shadow(output.0), output.1), (product.field(grid), Place::Cells), true)?;
        (self.double, self.has_mesh) = (Some(map), false);
        Ok(())
    }

    /// The product without the loads, in single precision: from the linear solver's units, to its norm's weights.
    pub fn multiply(&mut self, vector: &KrylovVector, product: &mut KrylovVector) -> Result<()> {
        let (flow, [input, output]) = (self.flow, self.ends());
        let mut map = self.single.take().map_or_else(|| self.map(&self.steps[..self.first_load], false), Ok)?;
        self.scaling.in_units(&flow.grid, (flow.field_of(vector), 1.0), (map.shadow(input.0), input.1), false)?;
        map.run()?;
        self.scaling.weigh(&flow.grid, (map.shadow(output.0), output.1), 1.0, flow.field_of(product))?;
        self.single = Some(map);
        Ok(())
    }

    /// Gives a residual of the linear system the norm's weights, and a factor. It is left zero.
    pub fn weigh(&self, residual: &mut CellVector, factor: f64, weighted: &mut KrylovVector) -> Result<()> {
        let FlowField { grid, .. } = self.flow;
        self.scaling.weigh(grid, (residual.field(grid), Place::Cells), factor, self.flow.field_of(weighted))
    }

    /// Adds a change in the linear solver's units to a solution.
    pub fn correct(&self, solution: &mut CellVector, Change(vector, factor): Change) -> Result<()> {
        let FlowField { grid, .. } = self.flow;
        self.scaling.in_units(grid, (self.flow.field_of(vector), factor), (solution.field(grid), Place::Cells), true)
    }

    pub fn add(&self, sum: &mut CellVector, term: &CellVector) -> Result<()> {
        self.scaling.add(&self.flow.grid, term, sum)
    }

    /// The derivatives by the mesh of the residual and the loads, summed with these weights.
    pub fn by_mesh(&mut self, adjoint: &CellVector, loads: &[WallTotals]) -> Result<MeshDerivatives> {
        assert_eq!(self.direction, Direction::Transposed);
        let grid = &self.flow.grid;
        self.single = None;
        let mut map = match self.double.take().filter(|_| self.has_mesh) {
            Some(map) => map,
            None => self.map(&self.steps, true)?,
        };
        self.scaling.copy(grid, (adjoint.field(grid), Place::Cells), (map.shadow(RESIDUAL), Place::Cells), false)?;
        run_with_loads(&mut map, &mut loads.to_vec(), grid.wall_count())?;
        let derivatives = grid.mesh_derivatives(&mut |field| map.take(field.field().address))?;
        (self.double, self.has_mesh) = (Some(map), true);
        Ok(derivatives)
    }

    /// The fields whose shadows take a vector, and give its product.
    fn ends(&self) -> [(usize, Place); 2] {
        let (state, residual) =
            ((self.flow.grid.state.double.field().address, Place::WithGhosts), (RESIDUAL, Place::Cells));
        if self.direction == Direction::Forward { [state, residual] } else { [residual, state] }
    }

    fn map<P: Float>(&self, steps: &[Step], with_mesh: bool) -> Result<LinearMap<P>> {
        let grid = &self.flow.grid;
        let mut active = Vec::from_iter(grid.differentiable_fields(with_mesh).into_iter().map(Active::of));
        active.push(Active { address: RESIDUAL, components: grid.unknowns(), length: grid.cell_count() });
        LinearMap::new(&grid.device, steps, &active, (self.direction, self.in_passes), grid.state.double.length())
    }
}

/// The totals of the last launches are those of so many groups of wall faces.
fn run_with_loads(map: &mut LinearMap<f64>, loads: &mut Vec<WallTotals>, walls: usize) -> Result<()> {
    let first = map.totals.len() - walls;
    loads.resize(walls, WallTotals::default());
    map.totals[first..].iter_mut().zip(loads.iter()).for_each(|(totals, loads)| *totals = loads.entries().into());
    map.run()?;
    loads.iter_mut().zip(&map.totals[first..]).for_each(|(loads, totals)| *loads = WallTotals::from_entries(totals));
    Ok(())
}
