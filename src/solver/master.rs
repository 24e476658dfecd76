//! The solver as its owner sees it, by the user's blocks.

use ndarray::{Array4, Axis, Slice};

use super::orders::{Hand, Order, Reply};
use super::results::{Field, Iteration, Outcome, Snapshot, Status, WallFace, WorstCell};
use super::scales::Scales;
use super::setting::Setting;
use super::{Device, MAX_CELLS, Result, SolverError};
use crate::case::Problem;
use crate::grid::{Grid, GridError};
use crate::partition::{Cell, Deal};

/// A steady run, which its owner advances step by step.
pub struct Solver<'a> {
    grid: &'a Grid,
    deal: Deal<'a>,
    scales: Scales,
    hand: Hand,
    status: Option<Status>,
}

impl<'a> Solver<'a> {
    pub fn new(grid: &'a Grid, problem: &Problem, Device { mut hand, weights }: Device) -> Result<Self> {
        let (deal, setting) = (Deal::new(grid, &weights), Setting::new(grid, problem));
        let largest = (0..weights.len()).map(|rank| deal.cell_count(rank)).max().unwrap_or(0);
        if largest > MAX_CELLS {
            return Err(SolverError::TooLarge(largest));
        }
        if weights.len() > 1 {
            tracing::info!("{} parts; the largest rank has {largest} cells", deal.outline.blocks.len());
        }
        let ranks = hand.ranks;
        // The ranks before this one are already at work, and cannot be called back.
        let nodes = |rank| deal.nodes(rank).unwrap_or_else(|error| ranks.abort(GridError::from(error)));
        hand.command(|rank| Order::Start(Box::new((setting.clone(), deal.outline.clone(), nodes(rank))))).map(drop)?;
        Ok(Self { grid, deal, scales: setting.scales, hand, status: None })
    }

    /// Adds sources to the balances of mass, momentum, energy and turbulence, before the first step.
    ///
    /// `sources` holds what a unit volume gains, laid out as the blocks of a [`Field`], in its units and the grid's
    /// length.
    pub fn add_sources(&mut self, mut sources: Vec<Array4<f64>>) -> Result<()> {
        self.check(&sources, self.scales.equations.unknowns())?;
        for block in &mut sources {
            // The kernels count enthalpy from the free stream's.
            let mass = block.index_axis(Axis(0), 0).to_owned();
            block.index_axis_mut(Axis(0), self.grid.dimensions + 1).scaled_add(-self.scales.gas.enthalpy, &mass);
            *block *= self.scales.length;
        }
        self.hand.command(|rank| Order::AddSources(self.deal.cut_out(rank, &sources))).map(drop)
    }

    /// Starts from a field on the user's grid, instead of from the free stream on the coarsest.
    pub fn start_from(&mut self, field: &Field) -> Result<()> {
        self.check_field(field, &self.scales.unknowns())?;
        self.hand.command(|rank| Order::StartFrom(self.deal.cut_out(rank, &field.blocks))).map(drop)
    }

    /// Goes on from where a run of the same case was. With the same ranks and devices, it takes the same steps.
    pub fn resume(&mut self, Snapshot { field, memory, controls }: &Snapshot) -> Result<()> {
        self.check_field(field, &self.scales.unknowns())?;
        self.check_field(memory, &self.scales.memory_names(controls.is_lagged()))?;
        let values = |rank| {
            let pieces =
                self.deal.cut_out(rank, &field.blocks).into_iter().zip(self.deal.cut_out(rank, &memory.blocks));
            pieces
                .map(|(state, memory)| {
                    ndarray::concatenate(Axis(0), &[state.view(), memory.view()]).expect("the sizes agree")
                })
                .collect()
        };
        self.hand.command(|rank| Order::Resume(controls.clone(), values(rank))).map(drop)
    }

    pub fn step(&mut self) -> Result<Iteration> {
        let Some(Reply::Stepped(iteration, status)) = self.hand.command(|_| Order::Step)?.next() else {
            unreachable!("an order has one kind of reply")
        };
        self.status = status;
        Ok(iteration)
    }

    /// Why the run should end, once it should. The owner keeps the time limit.
    pub fn status(&self) -> Option<Status> {
        self.status
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let (mut state, mut memory, mut agreed) = (Vec::new(), Vec::new(), None);
        let unknowns = self.scales.unknowns();
        for (rank, reply) in self.hand.command(|_| Order::Save)?.enumerate() {
            let Reply::Saved(controls, values) = reply else { unreachable!("an order has one kind of reply") };
            let part = |quantities: Slice| {
                values.iter().map(|piece| piece.slice_axis(Axis(0), quantities).to_owned()).collect()
            };
            self.deal.put_back(rank, part((..unknowns.len()).into()), &mut state);
            self.deal.put_back(rank, part((unknowns.len()..).into()), &mut memory);
            agreed = Some(controls);
        }
        let controls = agreed.expect("there is a rank");
        let memory = Field { unknowns: self.scales.memory_names(controls.is_lagged()), blocks: memory };
        Ok(Snapshot { field: Field { unknowns, blocks: state }, memory, controls })
    }

    /// The results on the user's grid, to which a coarser grid's state is interpolated.
    pub fn finish(mut self, status: Status) -> Result<Outcome> {
        let (mut state, mut turbulence, mut surface, mut worst) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut agreed = None;
        for (rank, reply) in self.hand.command(|_| Order::Finish(status))?.enumerate() {
            let Reply::Finished(found) = reply else { unreachable!("an order has one kind of reply") };
            self.deal.put_back(rank, found.state, &mut state);
            if self.scales.equations.turbulent {
                self.deal.put_back(rank, found.turbulence, &mut turbulence);
            }
            surface.extend(found.surface.into_iter().map(|face| {
                let Cell { block, index } = self.deal.user_cell(Cell { block: face.block, index: face.cell });
                WallFace { block, cell: index, ..face }
            }));
            worst.extend(found.worst);
            agreed = Some((
                found.coefficients,
                found.boundaries,
                found.iterations,
                found.linear_iterations,
                found.residual_drop,
            ));
        }
        surface.sort_by_key(|face| (face.boundary, face.block, face.face, face.cell[2], face.cell[1], face.cell[0]));
        let worst_cell = worst.into_iter().min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, cell)| {
            let Cell { block, index } = self.deal.user_cell(cell);
            WorstCell { block, cell: index, position: self.grid.blocks[block].centre(index) }
        });
        let (coefficients, boundaries, iterations, linear_iterations, residual_drop) = agreed.expect("there is a rank");
        let field = Field { unknowns: self.scales.unknowns(), blocks: state };
        Ok(Outcome {
            status,
            coefficients,
            boundaries,
            iterations,
            linear_iterations,
            residual_drop,
            worst_cell,
            field,
            turbulence,
            surface,
        })
    }

    fn check_field(&self, field: &Field, names: &[&str]) -> Result<()> {
        if field.unknowns == names { self.check(&field.blocks, names.len()) } else { Err(SolverError::ForeignField) }
    }

    fn check(&self, blocks: &[Array4<f64>], quantities: usize) -> Result<()> {
        let shapes = self.grid.blocks.iter().map(|block| block.cells()).map(|[ni, nj, nk]| (quantities, nk, nj, ni));
        if blocks.iter().map(|block| block.dim()).eq(shapes) { Ok(()) } else { Err(SolverError::ForeignField) }
    }
}
