//! The solver of all ranks, as the master sees it: by the user's blocks.
//!
//! A field is never whole here. Each rank stages its own share, which the master fetches or fills slab by slab.

use std::time::Instant;

use fulmar_kernels::Transfers;
use ndarray::{Array4, ArrayView4};

use super::devices::Devices;
use super::environment::Environment;
use super::error::{Result, RuntimeError};
use super::load_balancing::LoadMonitor;
use super::memory::{RankMemory, Shortage, overdraws_a_gpu};
use super::outcome::combine;
use super::protocol::{
    FinishDownload, Load, Put, Release, Results, SetConditions, SetNodes, SetUp, Snapshot, Solve, TakeStep, Usage,
};
use super::stepping::{Step, Stepper};
use super::worker::Purpose;
use super::workers::Workers;
use crate::grid::Grid;
use crate::model::{Problem, Size};
use crate::partition::{Decomposition, Slab};
use crate::solver::{Iteration, Outcome, Quantities, RestartState, SolverConfig, Status, max_cells};

pub struct DistributedSolver {
    pub(super) workers: Workers,
    memory: Vec<RankMemory>,
    pub(super) grid: Grid,
    problem: Problem,
    pub(super) decomposition: Decomposition,
    config: SolverConfig,
    /// If cells are to move between ranks of unequal speed.
    monitor: Option<LoadMonitor>,
    /// The iterations and the linear iterations of the last step, and of the last before cells were moved.
    latest: [usize; 2],
    earlier: [usize; 2],
    /// How the last step has left the solve.
    status: Option<Status>,
    /// The number of quantities that there are to fetch.
    staged: usize,
}

impl DistributedSolver {
    /// For one solve. Its coarse grids are freed as it leaves them.
    pub fn new(grid: &Grid, problem: &Problem, devices: Devices) -> Result<Self> {
        Self::set_up(grid, problem, devices, false)
    }

    /// For one solve after another.
    pub fn reusable(grid: &Grid, problem: &Problem, devices: Devices) -> Result<Self> {
        Self::set_up(grid, problem, devices, true)
    }

    fn set_up(grid: &Grid, problem: &Problem, devices: Devices, is_reused: bool) -> Result<Self> {
        let (started, weights, memory) = (Instant::now(), devices.weights(), devices.memory());
        let config = SolverConfig { keeps_grids: is_reused, ..SolverConfig::new(grid, problem) };
        let (decomposition, cells) = decompose(grid, &weights, &config)?;
        if weights.len() > 1 && !devices.comm().is_threads() {
            let largest = cells.iter().max().unwrap_or(&0);
            tracing::info!("{} parts; the largest rank has {largest} cells", decomposition.topology.blocks.len());
        }
        // Balancing follows the clock, so that no two runs have the same bits. A move would also lose the earlier solves.
        let balances = weights.len() > 1 && !is_reused && Environment::get()?.balance.unwrap_or(devices.balances);
        let (grid, problem, (latest, earlier, status, staged)) = (grid.clone(), problem.clone(), Default::default());
        let (workers, monitor) = (devices.workers, None);
        let mut solver =
            Self { workers, memory, grid, problem, decomposition, config, monitor, latest, earlier, status, staged };
        solver.set_up_workers()?;
        solver.monitor = balances.then(|| LoadMonitor::new(cells, started.elapsed().as_secs_f64()));
        Ok(solver)
    }

    fn set_up_workers(&mut self) -> Result<()> {
        let (grid, decomposition, config) = (&self.grid, &self.decomposition, &self.config);
        let config = SolverConfig { max_iterations: config.max_iterations - self.earlier[0], ..config.clone() };
        let command = |rank| {
            let nodes = decomposition.nodes(grid, rank)?;
            Ok(SetUp { config: config.clone(), topology: decomposition.topology.clone(), nodes })
        };
        self.workers.scatter(command).map(drop)
    }

    /// Begins another solve: of the same case in another free stream, or on a grid of its own.
    pub fn set_conditions(&mut self, grid: &Grid, problem: &Problem) -> Result<()> {
        let mut turned = self.problem.clone();
        (turned.flow.alpha, turned.flow.target_cl) = (problem.flow.alpha, problem.flow.target_cl);
        let (continues, has_same_nodes) = (turned == *problem, grid.blocks == self.grid.blocks);
        if !self.take(grid, problem, has_same_nodes)? {
            return Ok(());
        }
        self.workers.broadcast(|| SetConditions { config: self.config.clone(), continues }).map(drop)
    }

    /// Begins another solve, on the same blocks and patches with their nodes moved.
    pub fn set_nodes(&mut self, grid: &Grid, problem: &Problem) -> Result<()> {
        if !self.take(grid, problem, true)? {
            return Ok(());
        }
        let command = |rank| Ok(SetNodes { config: self.config.clone(), nodes: self.decomposition.nodes(grid, rank)? });
        self.workers.scatter(command).map(drop)
    }

    /// Says whether the workers' set-up serves on. Otherwise they have been set up anew.
    fn take(&mut self, grid: &Grid, problem: &Problem, may_serve: bool) -> Result<bool> {
        let config = SolverConfig { keeps_grids: self.config.keeps_grids, ..SolverConfig::new(grid, problem) };
        // Whatever is not finite must not reach the next solve.
        let serves = may_serve && self.status != Some(Status::Diverged) && self.config.can_become(&config);
        (self.grid, self.problem, self.config) = (grid.clone(), problem.clone(), config);
        (self.latest, self.earlier, self.status, self.staged) = Default::default();
        if !serves {
            let weights = Vec::from_iter(self.memory.iter().map(|rank| rank.weight));
            self.decomposition = decompose(grid, &weights, &self.config)?.0;
            self.set_up_workers()?;
        }
        Ok(serves)
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    pub fn quantities(&self) -> Quantities {
        Quantities::new(&self.grid, &self.problem)
    }

    /// Why the solve should end, once it should. The stepping loop keeps the time limit.
    #[cfg(any(test, feature = "internals"))]
    pub fn status(&self) -> Option<Status> {
        self.status
    }

    /// Each rank's cells.
    pub(crate) fn cells(&self) -> Vec<usize> {
        self.decomposition.cell_counts(self.memory.len())
    }

    /// Moves cells once the imbalance has wasted as much time as that takes.
    fn balance(&mut self, Step { iteration, busy_seconds, .. }: &Step) -> Result<()> {
        let Some(mut monitor) = self.monitor.take() else { return Ok(()) };
        // Coarse grids say little of a rank's speed, since waiting for messages is most of their time.
        if iteration.level == 0 {
            monitor.record(busy_seconds);
        }
        if let Some(rates) = monitor.rates_once_worth_a_move().filter(|_| self.staged == 0) {
            let started = Instant::now();
            let has_moved = self.repartition(&rates, |cells| monitor.gains_by(cells))?;
            let cost = if has_moved { started.elapsed().as_secs_f64() } else { monitor.cost() };
            if has_moved {
                tracing::info!("moved cells between ranks of unequal speed, in {cost:.2} s");
                tracing::debug!("each rank's cells: {:?}", self.cells());
            }
            monitor = LoadMonitor::new(self.cells(), cost);
        }
        self.monitor = Some(monitor);
        Ok(())
    }

    /// Between steps, decomposes the grid anew for these weights, if the ranks surely have memory for their new cells and
    /// `accept` likes their counts. The run goes on as one that resumes on other ranks does. Says whether it did so.
    pub(crate) fn repartition(&mut self, weights: &[f64], accept: impl FnOnce(&[usize]) -> bool) -> Result<bool> {
        let Ok((decomposition, cells)) = decompose(&self.grid, weights, &self.config) else { return Ok(false) };
        let weighted = |(rank, &cells): (&RankMemory, &usize)| RankMemory { weight: cells as f64, ..*rank };
        let memory: Vec<_> = self.memory.iter().zip(&cells).map(weighted).collect();
        let Problem { flow, time, .. } = &self.problem;
        let size = Size::new(self.grid.cell_count(), self.grid.dimensions, flow.model, time.as_ref());
        if Shortage::worst(size, &memory).is_some() || overdraws_a_gpu(size, &memory) || !accept(&cells) {
            return Ok(false);
        }
        let restart = self.snapshot()?;
        let former = std::mem::replace(&mut self.decomposition, decomposition);
        self.earlier = self.latest;
        self.set_up_workers()?;
        for slab in Vec::from_iter(self.slabs()) {
            let mut values = slab.zeros(self.staged);
            self.workers.fetch(&former.cuts(&slab), &mut values);
            self.put(&slab, values.view())?;
        }
        self.load(Purpose::Resume(restart.into())).map(|()| true)
    }

    /// They cover the grid, in the solver's order.
    pub(super) fn slabs(&self) -> impl Iterator<Item = Slab> {
        self.grid.blocks.iter().enumerate().flat_map(|(index, block)| Slab::cover(index, block.cells()))
    }

    /// Scatters a slab's values, indexed `[quantity, k, j, i]`, to the ranks that own its cells.
    pub fn put(&mut self, slab: &Slab, values: ArrayView4<f64>) -> Result<()> {
        self.decomposition.cuts(slab).into_iter().try_for_each(|(rank, cuts)| {
            let pieces = cuts.into_iter().map(|cut| (cut.of_piece, values.slice(cut.of_slab.in_block()).to_owned()));
            self.workers.send(rank, Put { pieces: pieces.collect() })
        })
    }

    /// Uses the values that every cell has been [`put`](Self::put).
    pub fn load(&mut self, purpose: Purpose) -> Result<()> {
        self.staged = 0;
        self.workers.broadcast(|| Load { purpose: purpose.clone() }).map(drop)
    }

    /// Has every rank stage a copy of its state, which further steps leave as it is. Its quantities are the unknowns,
    /// and then the [memory](Quantities::memory) that goes with the restart state.
    pub fn snapshot(&mut self) -> Result<RestartState> {
        let restart = self.workers.broadcast(|| Snapshot {})?.remove(0);
        self.staged = self.quantities().state_count(&restart);
        Ok(restart)
    }

    /// Waits until the snapshot can be [fetched](Self::fetch).
    pub fn await_snapshot(&mut self) -> Result<()> {
        self.workers.send(0, FinishDownload {})
    }

    /// A slab of what the ranks have staged, indexed `[quantity, k, j, i]`.
    pub fn fetch(&self, slab: &Slab) -> Array4<f64> {
        let mut values = slab.zeros(self.staged);
        self.workers.fetch(&self.decomposition.cuts(slab), &mut values);
        values
    }

    /// Frees what the ranks have staged.
    pub fn release(&mut self) -> Result<()> {
        self.staged = 0;
        self.workers.broadcast(|| Release {}).map(drop)
    }

    /// The loads on the user's grid, to which a coarser grid's state is interpolated. `status` is how the solve has ended,
    /// if it has. `with_volume` stages the [results](Quantities::results) in place of any snapshot.
    pub fn outcome(&mut self, status: Option<Status>, with_volume: bool) -> Result<Outcome> {
        let results = self.workers.broadcast(|| Results { status, with_volume })?;
        let mut outcome = combine(&self.grid, &self.decomposition, status.unwrap_or(Status::Finished), results);
        outcome.iterations += self.earlier[0];
        outcome.linear_iterations += self.earlier[1];
        self.staged = if with_volume { self.quantities().results().len() } else { 0 };
        Ok(outcome)
    }

    /// The most bytes of the host's memory that each rank has held so far, where the system tells; and what all GPUs
    /// have copied.
    pub fn usage(&mut self) -> Result<(Option<Vec<u64>>, Transfers)> {
        let (peaks, transfers): (Vec<_>, Vec<_>) = self.workers.broadcast(|| Usage {})?.into_iter().unzip();
        Ok((peaks.into_iter().collect(), transfers.into_iter().sum()))
    }

    /// Lets a [detached](Devices::alone) rank step to the end, and returns at once.
    pub fn begin_detached_solve(&mut self) -> Result<()> {
        self.workers.send(0, Solve { max_seconds: self.problem.limits.max_seconds })
    }

    /// How that has ended, and its steps; once it has.
    pub fn poll_detached_solve(&mut self) -> Option<(Status, Vec<Iteration>)> {
        self.workers.poll::<Solve>().inspect(|(status, _)| self.status = Some(*status))
    }
}

impl Stepper for DistributedSolver {
    fn step(&mut self) -> Result<Step> {
        let mut step = self.workers.broadcast(|| TakeStep {})?.remove(0);
        step.iteration.iteration += self.earlier[0];
        step.iteration.linear_iterations += self.earlier[1];
        self.latest = [step.iteration.iteration, step.iteration.linear_iterations];
        self.status = step.status;
        if step.status.is_none() {
            self.balance(&step)?;
        }
        Ok(step)
    }
}

/// With each rank's number of cells.
pub(super) fn decompose(grid: &Grid, weights: &[f64], config: &SolverConfig) -> Result<(Decomposition, Vec<usize>)> {
    let decomposition = Decomposition::new(grid, weights, config.is_implicit());
    let cells = decomposition.cell_counts(weights.len());
    let most = max_cells(config.scales.equations.unknowns());
    match cells.iter().find(|&&cells| cells > most) {
        Some(&cells) => Err(RuntimeError::TooLarge(cells, most)),
        None => Ok((decomposition, cells)),
    }
}
