//! Implicit boundary conditions: the matrix's ghosts depend on the cells that they come from, at boundaries and at
//! rotationally periodic interfaces.

use super::ghosts::BoundaryFaces;
use super::mesh::MeshTables;
use super::mode::{Unseeded, Value};
use crate::algebra::lists::{Lists, ListsBuffer};
use crate::algebra::{Matrix, block};
use crate::device::Device;
use crate::equations::Equations;
use crate::error::Result;
use crate::launch::{Count, Field, Kernel, ListKernel, RowContext, RowKernel, TableContext};
use crate::memory::Buffer;
use crate::physics::turbulence::TurbulenceModel;
use crate::real::{Real, each, unroll};

/// The links to such ghosts: those of the boundaries' faces in their order, then those from a cell to itself, and then
/// the others through rotations.
pub struct ImplicitBoundaries {
    device: Device,
    links: Buffer<u32>,
    /// How many of them have a ghost that comes from their own cell.
    own: usize,
    /// For each link: its ghost's derivative by the cell that it comes from, less the identity.
    derivatives: Buffer<f32>,
    /// The cells that have such links, and the links of each.
    cells: Buffer<u32>,
    cell_links: ListsBuffer,
}

impl ImplicitBoundaries {
    pub fn new(device: &Device, equations: Equations, mesh: &MeshTables) -> Result<Self> {
        let (dimensions, n) = (equations.dimensions, equations.unknowns());
        let mut links: Vec<u32> = mesh.boundaries.iter().flat_map(|group| &group.faces).map(|face| face.link).collect();
        let own = links.len() + mesh.self_links.iter().map(|rotated| rotated.places.len()).sum::<usize>();
        let mut derivatives = vec![0.0; links.len() * n * n];
        for rotated in mesh.self_links.iter().chain(&mesh.rotated_links) {
            let mut block = vec![0.0; n * n];
            for (row, column) in ndarray::indices((dimensions, dimensions)) {
                block[(1 + column) * n + 1 + row] = (rotated.rotation[row][column] - f64::from(row == column)) as f32;
            }
            links.extend(&rotated.places);
            derivatives.extend(block.repeat(rotated.places.len()));
        }
        let cell = |link: &u32| link / (2 * dimensions as u32);
        let mut cells: Vec<u32> = links.iter().map(cell).collect();
        cells.sort();
        cells.dedup();
        let owners: Vec<u32> = links.iter().map(|link| cells.partition_point(|&own| own < cell(link)) as u32).collect();
        Ok(Self {
            device: device.clone(),
            links: Buffer::from_slice(device, 1, &links)?,
            own,
            derivatives: Buffer::from_slice(device, 1, &derivatives)?,
            cells: Buffer::table(device, 1, &cells, mesh.cells.ncols())?,
            cell_links: ListsBuffer::grouped(device, cells.len(), &owners)?,
        })
    }

    /// `conditions` has each group of boundary faces, and their number.
    pub fn apply<T: TurbulenceModel, const D: usize, const N: usize>(
        &self,
        conditions: impl Iterator<Item = (BoundaryFaces<T, D, N>, usize)>,
        matrix: &mut Matrix,
    ) -> Result<()> {
        let (derivatives, mut first) = (self.derivatives.field(), 0);
        for (condition, faces) in conditions {
            self.device.list(faces, &GhostDerivatives { condition, first: Count(first), blocks: derivatives })?;
            first += faces;
        }
        let links = Links::<N> { numbers: self.links.field(), derivatives, blocks: matrix.links.field() };
        let (cells, cell_links, row_sums) = (self.cells.field(), self.cell_links.lists(), matrix.row_sums.field());
        self.device.rows(self.cells.length(), &AddToRowSums { links, cells, cell_links, row_sums })?;
        self.device.rows(self.own, &ReplaceOffDiagonals { links, first: Count(0), is_rotated: false })?;
        let first = Count(self.own);
        self.device.rows(self.links.length() - first.0, &ReplaceOffDiagonals { links, first, is_rotated: true })
    }
}

/// Stores the derivatives of one condition's faces.
#[derive(Clone, Copy)]
struct GhostDerivatives<T, const D: usize, const N: usize> {
    condition: BoundaryFaces<T, D, N>,
    /// The condition's first face among all boundary faces.
    first: Count,
    blocks: Field<f32>,
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Kernel for GhostDerivatives<T, D, N> {
    fn variant(&self) -> usize {
        self.condition.variant()
    }
}

impl<T: TurbulenceModel, const D: usize, const N: usize> ListKernel for GhostDerivatives<T, D, N> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, face: C::Index) -> [C::Real; 0] {
        let (condition, fields) = (&self.condition, &self.condition.fields);
        let inside = fields.state::<Value, C>(context, condition.inside(context, 0, face));
        let ghost = fields.state::<Value, C>(context, condition.outside(context, 0, face));
        let (units, per_unit) = (fields.units(context, inside), fields.units(context, ghost).map(Real::recip));
        let start = (face + context.count(&self.first)) * (N * N);
        for column in 0..N {
            let ghost = condition.ghost::<Unseeded, C>(context, face, inside.seeded(column, &units));
            let mut derivative = ghost.column(&per_unit);
            derivative[column] = derivative[column] - 1.0;
            unroll!(N, |row| context.store(&self.blocks, 0, start + (column * N + row), derivative[row]));
        }
        []
    }
}

#[derive(Clone, Copy)]
struct Links<const N: usize> {
    numbers: Field<u32>,
    derivatives: Field<f32>,
    blocks: Field<u32>,
}

impl<const N: usize> Links<N> {
    /// Adds a link times its derivative to a block.
    #[inline(always)]
    fn add_product<C: RowContext>(&self, context: C, item: C::Index, sum: &mut [C::Real; N]) {
        let link = context.load_off_diagonal::<N>(&self.blocks, context.lookup(&self.numbers, 0, item));
        *sum = each!(|column| {
            let derivative = context.spread(&self.derivatives, item * (N * N) + column * N);
            block::times_spread(&link.columns, &derivative).mul_add(link.scale, sum[column])
        });
    }
}

/// Adds those products to each cell's sum. An item is a cell that has such links.
#[derive(Clone, Copy)]
struct AddToRowSums<const N: usize> {
    links: Links<N>,
    cells: Field<u32>,
    cell_links: Lists,
    row_sums: Field<f32>,
}

impl<const N: usize> Kernel for AddToRowSums<N> {}

impl<const N: usize> RowKernel for AddToRowSums<N> {
    #[inline(always)]
    fn run<C: RowContext>(&self, context: C, item: C::Index) {
        let cell = context.lookup(&self.cells, 0, item);
        let sum = each!(|column| context.reload_rows::<N>(&self.row_sums, cell * (N * N) + column * N));
        let sum = self.cell_links.fold::<C, N>(
            context,
            item,
            sum,
            #[inline(always)]
            |link, sum| self.links.add_product(context, link, sum),
        );
        block::store(context, &self.row_sums, cell, sum);
    }
}

/// Zeroes a link whose ghost comes from its own cell, or makes one through a rotation act on the cell beyond.
#[derive(Clone, Copy)]
struct ReplaceOffDiagonals<const N: usize> {
    links: Links<N>,
    first: Count,
    is_rotated: bool,
}

impl<const N: usize> Kernel for ReplaceOffDiagonals<N> {
    fn variant(&self) -> usize {
        usize::from(self.is_rotated)
    }
}

impl<const N: usize> RowKernel for ReplaceOffDiagonals<N> {
    #[inline(always)]
    fn run<C: RowContext>(&self, context: C, item: C::Index) {
        let (links, item) = (&self.links, item + context.count(&self.first));
        let (number, mut sum) = (context.lookup(&links.numbers, 0, item), [context.zero(); N]);
        if self.is_rotated {
            block::add_off_diagonal(&mut sum, &context.load_off_diagonal(&links.blocks, number), 1.0);
            links.add_product(context, item, &mut sum);
        }
        let mut link = block::columns_to_off_diagonal(context, sum);
        link.scale = link.scale * f64::from(self.is_rotated);
        context.store_off_diagonal(&links.blocks, number, &link);
    }
}
