//! One level of the preconditioner.

use super::block::VECTOR;
use super::coarsen::{Clear, Coarsen, Prolong, Restrict};
use super::lines::LineSet;
use super::lists::ListsBuffer;
use super::smooth::{Factor, Sweep};
use crate::comm::transport::Neighbour;
use crate::device::Device;
use crate::equations::{Equations, specialise};
use crate::error::Result;
use crate::halo::Halo;
use crate::launch::{Count, Lines, Scalar, off_diagonal_words};
use crate::memory::Buffer;

/// The cells of a level, and the lines through them.
///
/// A cell has `2 D` *links*, numbered `cell * 2 D + 2 axis + end`.
pub struct Connectivity {
    /// The cell that each link leads to; at a boundary, its own. Other ranks' cells are numbered after this one's.
    pub neighbours: Vec<u32>,
    /// How those cells get their values.
    pub halo: Vec<Neighbour>,
    /// For each axis, lines that together hold every cell once.
    pub lines: Vec<LineSet>,
}

/// How the cells of a level make up those of the next coarser. Aggregates keep their cells' axes.
pub struct Aggregates {
    pub parents: Vec<u32>,
    pub coarse_cells: usize,
}

/// A block matrix, with its line factors, a right-hand side and a solution.
pub struct Matrix {
    pub(super) device: Device,
    pub(super) equations: Equations,
    pub(super) cells: usize,
    neighbours: Buffer<u32>,
    halo: Halo,
    pub(crate) row_sums: Buffer<f32>,
    pub(crate) links: Buffer<u32>,
    pub(crate) right_side: Buffer<f32>,
    pub(crate) solution: Buffer<f32>,
    axes: Vec<Axis>,
    scratch: Buffer<f32>,
    transfer: Option<Transfer>,
}

struct Axis {
    slots: Buffer<u32>,
    starts: Buffer<u32>,
    host_starts: Vec<u32>,
    /// The first line of each colour, and the end of the last.
    colours: Vec<usize>,
    inner_colours: usize,
    inverses: Buffer<f32>,
}

struct Transfer {
    parents: Buffer<u32>,
    coarse_cells: usize,
    cells: ListsBuffer,
    crossings: ListsBuffer,
}

impl Matrix {
    /// `aggregates` is absent on the coarsest level.
    pub fn new(
        device: &Device,
        equations: Equations,
        graph: &Connectivity,
        aggregates: Option<&Aggregates>,
    ) -> Result<Self> {
        let (n, sides) = (equations.unknowns(), 2 * equations.dimensions);
        let cells = graph.neighbours.len() / sides;
        let with_ghosts = cells + graph.halo.iter().map(|neighbour| neighbour.receives.len()).sum::<usize>();
        assert_eq!(graph.lines.len(), equations.dimensions);
        let axes = graph
            .lines
            .iter()
            .map(|set| Axis::new(device, set, &graph.neighbours, sides, n))
            .collect::<Result<Vec<_>>>()?;
        let widest = graph
            .lines
            .iter()
            .flat_map(|set| set.colours.windows(2).map(|colour| set.starts[colour[1]] - set.starts[colour[0]]));
        Ok(Self {
            device: device.clone(),
            equations,
            cells,
            neighbours: Buffer::table(device, 1, &graph.neighbours, with_ghosts)?,
            halo: Halo::new(device, &graph.halo, with_ghosts, VECTOR)?,
            row_sums: Buffer::zeros(device, 1, cells * n * n)?,
            links: Buffer::zeros(device, 1, cells * sides * off_diagonal_words(n))?,
            right_side: Buffer::zeros(device, 1, cells * VECTOR)?,
            solution: Buffer::zeros(device, 1, with_ghosts * VECTOR)?,
            scratch: device.line_scratch(widest.max().unwrap_or(0) as usize)?,
            axes,
            transfer: aggregates
                .map(|aggregates| Transfer::new(device, &graph.neighbours, sides, aggregates))
                .transpose()?,
        })
    }

    /// Sets the blocks to the sums of the next finer level's.
    pub fn coarsen(&mut self, fine: &Matrix) -> Result<()> {
        let transfer = fine.transfer_to(self);
        self.links.discard()?;
        specialise!(
            self.equations,
            self.device.rows(
                self.cells,
                &Coarsen::<D, N> {
                    cells: transfer.cells.lists(),
                    crossings: transfer.crossings.lists(),
                    fine_row_sums: fine.row_sums.field(),
                    fine_links: fine.links.field(),
                    row_sums: self.row_sums.field(),
                    links: self.links.field(),
                }
            )
        )
    }

    /// Factors the lines along every axis. The next coarser level must have been filled.
    pub fn factor(&mut self) -> Result<()> {
        for axis in &mut self.axes {
            axis.inverses.discard()?;
            let lines = axis.starts.length() - 1;
            specialise!(
                self.equations,
                self.device.rows(
                    lines,
                    &Factor::<D, N> {
                        starts: axis.starts.field(),
                        slots: axis.slots.field(),
                        row_sums: self.row_sums.field(),
                        links: self.links.field(),
                        inverses: axis.inverses.field(),
                        mean_length: (self.cells / lines.max(1)).max(1),
                    }
                )
            )?;
        }
        self.row_sums.discard()
    }

    /// Says that the right-hand side and the solution have served.
    pub(crate) fn discard_vectors(&mut self) -> Result<()> {
        self.right_side.discard().and(self.solution.discard())
    }

    /// Sets the right-hand side to the sums of the next finer level's.
    pub fn restrict(&mut self, fine: &Matrix) -> Result<()> {
        let cells = fine.transfer_to(self).cells.lists();
        self.device
            .rows(self.cells, &Restrict { cells, fine: fine.right_side.field(), coarse: self.right_side.field() })
    }

    /// Starts the solution from the prolongation of the next coarser level's, or from zero.
    pub fn start(&mut self, coarse: Option<&Matrix>) -> Result<()> {
        let Some(coarse) = coarse else { return self.device.rows(self.cells, &Clear(self.solution.field())) };
        let parents = self.transfer_to(coarse).parents.field();
        self.device.rows(self.cells, &Prolong { parents, coarse: coarse.solution.field(), fine: self.solution.field() })
    }

    /// A sweep of line Gauss-Seidel along one axis, colour by colour, with under-relaxation. Other ranks' cells keep the values that they
    /// had before the sweep.
    pub fn sweep(&mut self, axis: usize, relaxation: f64) -> Result<()> {
        let Axis { colours, inner_colours, .. } = &self.axes[axis];
        let inner = || self.sweep_colours(axis, &colours[..=*inner_colours], relaxation);
        self.halo.exchange((self.solution.field().by_entry(), self.equations.unknowns()), inner, |_| Ok(()))?;
        self.sweep_colours(axis, &colours[*inner_colours..], relaxation)
    }

    fn sweep_colours(&self, axis: usize, colours: &[usize], relaxation: f64) -> Result<()> {
        let set = &self.axes[axis];
        for colour in colours.windows(2) {
            let lines = Lines {
                starts: set.starts.field(),
                host_starts: &set.host_starts,
                lines: colour[0]..colour[1],
                scratch: self.scratch.field(),
            };
            specialise!(
                self.equations,
                self.device.lines(
                    &lines,
                    &Sweep::<D, N> {
                        slots: set.slots.field(),
                        neighbours: self.neighbours.field(),
                        links: self.links.field(),
                        inverses: set.inverses.field(),
                        right_side: self.right_side.field(),
                        solution: self.solution.field(),
                        across: [1, 2].map(|step| Count(2 * ((axis + step) % D))),
                        relaxation: Scalar(relaxation),
                    }
                )
            )?;
        }
        Ok(())
    }

    pub(crate) fn assert_fits(&self, device: &Device, equations: Equations, cells: usize) {
        self.links.assert_is_on(device);
        assert!(
            self.equations.coarse() == equations.coarse() && self.cells == cells,
            "the matrix belongs to another grid"
        );
    }

    fn transfer_to(&self, coarse: &Matrix) -> &Transfer {
        let transfer = self.transfer.as_ref().expect("the finer level has aggregates");
        coarse.assert_fits(&self.device, self.equations, transfer.coarse_cells);
        transfer
    }
}

impl Axis {
    fn new(device: &Device, set: &LineSet, neighbours: &[u32], sides: usize, n: usize) -> Result<Self> {
        let cells = neighbours.len() / sides;
        set.assert_sound(neighbours, sides);
        Ok(Self {
            slots: Buffer::table(device, 1, &set.slots, cells * sides)?,
            starts: Buffer::table(&device.resident(), 1, &set.starts, cells + 1)?,
            host_starts: set.starts.clone(),
            colours: set.colours.clone(),
            inner_colours: set.inner_colours,
            inverses: Buffer::zeros(device, 1, cells * n * n)?,
        })
    }
}

impl Transfer {
    fn new(device: &Device, neighbours: &[u32], sides: usize, aggregates: &Aggregates) -> Result<Self> {
        let &Aggregates { ref parents, coarse_cells } = aggregates;
        assert_eq!(parents.len() * sides, neighbours.len());
        let mut coarse_links = Vec::with_capacity(neighbours.len());
        for (&parent, neighbours) in parents.iter().zip(neighbours.chunks(sides)) {
            coarse_links.extend((0..).zip(neighbours).map(|(side, &neighbour)| {
                if parents.get(neighbour as usize) == Some(&parent) { u32::MAX } else { parent * sides as u32 + side }
            }));
        }
        Ok(Self {
            parents: Buffer::table(device, 1, parents, coarse_cells)?,
            coarse_cells,
            cells: ListsBuffer::grouped(device, coarse_cells, parents)?,
            crossings: ListsBuffer::grouped(device, coarse_cells * sides, &coarse_links)?,
        })
    }
}
