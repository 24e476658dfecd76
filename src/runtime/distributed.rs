//! The solver as its owner sees it, by the user's blocks.
//!
//! A field is never whole here. Each rank keeps a copy of its own share, which the owner fetches or fills slab by slab.

use std::collections::BTreeMap;

use fulmar_kernels::Transfers;
use ndarray::{Array4, ArrayView4};

use super::Devices;
use super::gather::slabs;
use super::memory::{RankMemory, Shortage, overdraws_a_gpu};
use super::protocol::{Command, Purpose, Response};
use super::worker::Worker;
use crate::grid::Grid;
use crate::model::{Problem, Size};
use crate::partition::{Cell, Decomposition, Slab};
use crate::solver::config::SolverConfig;
use crate::solver::driver::RankResults;
use crate::solver::results::{Iteration, Outcome, Status, WallFace, WorstCell};
use crate::solver::{MAX_CELLS, Quantities, RestartState, Result, SolverError};

/// A run, which its owner advances step by step.
pub struct DistributedSolver<'a> {
    pub(crate) grid: &'a Grid,
    deal: Decomposition<'a>,
    quantities: Quantities,
    hand: Worker,
    config: SolverConfig,
    size: Size,
    tenants: Vec<RankMemory>,
    pub(crate) balances: bool,
    /// The iterations and the linear iterations of the last step, and of the last before cells were moved.
    latest: [usize; 2],
    earlier: [usize; 2],
    busy: Vec<f64>,
    status: Option<Status>,
    interrupted: bool,
    /// The number of quantities that there are to fetch.
    kept: usize,
}

impl<'a> DistributedSolver<'a> {
    pub fn new(grid: &'a Grid, problem: &Problem, device: Devices) -> Result<Self> {
        let (weights, tenants, Devices { mut hand, balances, .. }) = (device.weights(), device.tenants(), device);
        let config = SolverConfig::new(grid, problem);
        let deal = deal_for(grid, &weights, &config)?;
        if weights.len() > 1 && !hand.ranks.is_crew() {
            let largest = largest(&deal, &weights);
            tracing::info!("{} parts; the largest rank has {largest} cells", deal.outline.blocks.len());
        }
        hand.start(&config, &deal)?;
        Ok(Self {
            grid,
            deal,
            quantities: Quantities::new(grid, problem),
            hand,
            config,
            size: Size::new(grid.cell_count(), grid.dimensions, problem.flow.model, problem.time.as_ref()),
            tenants,
            balances,
            latest: [0; 2],
            earlier: [0; 2],
            busy: Vec::new(),
            status: None,
            interrupted: false,
            kept: 0,
        })
    }

    /// Each rank's cells.
    pub(crate) fn cells(&self) -> Vec<usize> {
        self.deal.cell_counts(self.hand.ranks.count())
    }

    /// Each rank's seconds in the last step, less those of waiting for the others.
    pub(crate) fn busy_seconds(&self) -> &[f64] {
        &self.busy
    }

    /// Between steps, deals the grid anew for these weights, if the ranks surely have room for their new cells and
    /// `accept` likes their counts. The run goes on as one that resumes on other ranks does. Says whether it did so.
    pub(crate) fn redeal(&mut self, weights: &[f64], accept: impl FnOnce(&[usize]) -> bool) -> Result<bool> {
        let deal = Decomposition::new(self.grid, weights, self.config.is_implicit());
        let cells = deal.cell_counts(weights.len());
        let tenant = |(tenant, &cells): (&RankMemory, &usize)| RankMemory { weight: cells as f64, ..*tenant };
        let tenants: Vec<_> = self.tenants.iter().zip(&cells).map(tenant).collect();
        if Shortage::worst(self.size, &tenants).is_some()
            || overdraws_a_gpu(self.size, &tenants)
            || largest(&deal, weights) > MAX_CELLS
            || !accept(&cells)
        {
            return Ok(false);
        }
        let controls = self.freeze()?;
        self.earlier = self.latest;
        let max_iterations = self.config.max_iterations - self.earlier[0];
        self.hand.start(&SolverConfig { max_iterations, ..self.config.clone() }, &deal)?;
        let former = std::mem::replace(&mut self.deal, deal);
        for slab in slabs(self.grid) {
            let mut values = slab.zeros(self.kept);
            self.hand.fetch(&former.cuts(&slab), &mut values);
            self.put(&slab, values.view());
        }
        self.kept = 0;
        self.take_up(Purpose::Resume(controls)).map(|()| true)
    }

    pub fn quantities(&self) -> Quantities {
        self.quantities.clone()
    }

    /// Deals a slab's values, indexed `[quantity, k, j, i]`, to the ranks that own its cells.
    pub fn put(&mut self, slab: &Slab, values: ArrayView4<f64>) {
        for (rank, cuts) in self.deal.cuts(slab) {
            let pieces = cuts.into_iter().map(|cut| (cut.of_piece, values.slice(cut.of_slab.in_block()).to_owned()));
            self.hand.put(rank, pieces.collect());
        }
    }

    /// Uses the values that every cell has been [`put`](Self::put), before the first step.
    pub fn take_up(&mut self, purpose: Purpose) -> Result<()> {
        self.hand.command(|_| Command::TakeUp(purpose.clone())).map(drop)
    }

    pub fn step(&mut self) -> Result<Iteration> {
        let Some(Response::Stepped(iteration, status)) = self.hand.command(|_| Command::Step)?.next() else {
            unreachable!("an order has one kind of reply")
        };
        (self.status, (self.interrupted, self.busy)) = (status, self.hand.compare(false));
        self.latest = [self.earlier[0] + iteration.iteration, self.earlier[1] + iteration.linear_iterations];
        Ok(Iteration { iteration: self.latest[0], linear_iterations: self.latest[1], ..iteration })
    }

    /// Why the run should end, once it should. The owner keeps the time limit.
    pub fn status(&self) -> Option<Status> {
        self.status
    }

    /// Whether a rank other than the master had been interrupted when the last step ended.
    pub fn is_interrupted(&self) -> bool {
        self.interrupted
    }

    /// Has every rank keep a copy of its state, which further steps leave as it is. Its quantities are the unknowns,
    /// and then the [memory](Quantities::memory) that goes with these controls.
    pub fn freeze(&mut self) -> Result<RestartState> {
        let Some(Response::Frozen(controls)) = self.hand.command(|_| Command::Freeze)?.next() else {
            unreachable!("an order has one kind of reply")
        };
        self.kept = self.quantities().state_count(&controls);
        Ok(controls)
    }

    /// A slab of what the ranks have kept, indexed `[quantity, k, j, i]`.
    pub fn fetch(&mut self, slab: &Slab) -> Array4<f64> {
        let mut values = slab.zeros(self.kept);
        self.hand.fetch(&self.deal.cuts(slab), &mut values);
        values
    }

    /// Frees the frozen copy.
    pub fn release(&mut self) -> Result<()> {
        self.kept = 0;
        self.hand.command(|_| Command::Release).map(drop)
    }

    /// Ends the run, on the user's grid, to which a coarser grid's state is interpolated. All that is left to do is to
    /// [`fetch`](Self::fetch) the [results](Quantities::results).
    pub fn conclude(&mut self, status: Status) -> Result<Outcome> {
        self.findings(Some(status))
    }

    /// The same between two steps in time, after which the run goes on. The results take the place of a frozen copy,
    /// until they are [released](Self::release).
    pub fn show(&mut self) -> Result<Vec<WallFace>> {
        Ok(self.findings(None)?.surface)
    }

    fn findings(&mut self, status: Option<Status>) -> Result<Outcome> {
        let findings = self.hand.command(|_| Command::Show(status))?.map(|reply| match reply {
            Response::Shown(findings) => *findings,
            _ => unreachable!("an order has one kind of reply"),
        });
        let mut outcome = outcome(&self.deal, status.unwrap_or(Status::Finished), findings);
        outcome.iterations += self.earlier[0];
        outcome.linear_iterations += self.earlier[1];
        self.kept = self.quantities().results().len();
        Ok(outcome)
    }

    /// The most bytes of the host's memory that each rank has held so far, where the system tells; and what all GPUs
    /// have copied.
    pub fn usage(&mut self) -> Result<(Option<Vec<u64>>, Transfers)> {
        let usage = |reply| match reply {
            Response::Measured(bytes, transfers) => (bytes, transfers),
            _ => unreachable!("an order has one kind of reply"),
        };
        let (peaks, transfers): (Vec<_>, Vec<_>) = self.hand.command(|_| Command::Measure)?.map(usage).unzip();
        Ok((peaks.into_iter().collect(), transfers.into_iter().sum()))
    }
}

pub(crate) fn deal_for<'a>(grid: &'a Grid, weights: &[f64], config: &SolverConfig) -> Result<Decomposition<'a>> {
    let deal = Decomposition::new(grid, weights, config.is_implicit());
    let largest = largest(&deal, weights);
    if largest > MAX_CELLS { Err(SolverError::TooLarge(largest)) } else { Ok(deal) }
}

/// The most cells that any rank has.
fn largest(deal: &Decomposition, weights: &[f64]) -> usize {
    deal.cell_counts(weights.len()).into_iter().max().unwrap_or(0)
}

/// Joins each rank's findings, by the user's blocks.
pub(crate) fn outcome(deal: &Decomposition, status: Status, findings: impl Iterator<Item = RankResults>) -> Outcome {
    let (mut surface, mut worst, mut mass_flows, mut agreed) = (Vec::new(), Vec::new(), BTreeMap::new(), None);
    for mut found in findings {
        surface.extend(std::mem::take(&mut found.surface).into_iter().map(|face| {
            let Cell { block, index } = deal.user_cell(Cell { block: face.block, index: face.cell });
            WallFace { block, cell: index, ..face }
        }));
        found.mass_flows.iter().for_each(|&(port, flow)| *mass_flows.entry(port).or_default() += flow);
        worst.extend(found.worst);
        agreed = Some(found);
    }
    surface.sort_by_key(|face| (face.boundary, face.block, face.face, face.cell[2], face.cell[1], face.cell[0]));
    let worst_cell = worst.into_iter().min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, cell)| {
        let Cell { block, index } = deal.user_cell(cell);
        WorstCell { block, cell: index, position: deal.grid.blocks[block].centre(index) }
    });
    let RankResults {
        coefficients,
        boundaries,
        alpha,
        lift_peak,
        separated_fraction,
        iterations,
        linear_iterations,
        residual_drop,
        ..
    } = agreed.expect("there is a rank");
    let mass_flows = mass_flows.into_iter().collect();
    Outcome {
        status,
        coefficients,
        boundaries,
        mass_flows,
        alpha,
        lift_peak,
        separated_fraction,
        iterations,
        linear_iterations,
        residual_drop,
        worst_cell,
        surface,
    }
}
