//! How a rank carries out its orders.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use fulmar_kernels::Transport;
use ndarray::Array4;

use super::protocol::{Command, Purpose, Response};
use super::staging::StagingBuffer;
use super::threads::WorkerThreads;
use super::{DeviceProfile, devices};
use crate::exchange::{self, Comm};
use crate::partition::{Cut, Decomposition, Slab};
use crate::solver::config::SolverConfig;
use crate::solver::driver::{self, Driver};
use crate::solver::results::Status;
use crate::solver::{Result, SolverError};

/// One rank, with what its orders have given it so far.
pub struct Worker {
    pub ranks: Comm,
    pub device: Option<fulmar_kernels::Device>,
    limit: Option<u64>,
    course: Option<Box<dyn Driver>>,
    shelf: StagingBuffer,
    /// The shelf of the course before this one, while its values move to their new ranks.
    former: Option<StagingBuffer>,
    /// The seconds of the last step, less those of waiting for other ranks.
    busy: f64,
    /// Brings a frozen copy from the device to the shelf.
    fetching: Option<JoinHandle<Result<Vec<f64>>>>,
    /// On the master, if the other ranks are threads.
    pub(super) crew: Option<Arc<WorkerThreads>>,
}

/// Carries out the master's orders until it has no more, and gives the job's exit status. Every rank but the master
/// calls this, inside its thread pool. After each step, the master learns whether `interrupt` is set.
pub fn serve(ranks: Comm, interrupt: &AtomicBool) -> u8 {
    Worker::new(ranks, None).serve(interrupt)
}

/// Lets the other ranks return from [`serve`], with this exit status. The master calls this last, however its run has
/// ended.
pub fn shut_down(ranks: Comm, status: u8) {
    (1..ranks.count()).for_each(|rank| ranks.send(rank, &Command::Quit(status)));
}

impl Worker {
    pub fn new(ranks: Comm, device: Option<fulmar_kernels::Device>) -> Self {
        let (limit, course, shelf, former, busy, fetching, crew) = Default::default();
        Self { ranks, device, limit, course, shelf, former, busy, fetching, crew }
    }

    /// The same ranks and devices, with no course.
    pub fn again(&self) -> Self {
        Self { crew: self.crew.clone(), limit: self.limit, ..Self::new(self.ranks, self.device.clone()) }
    }

    pub fn serve(mut self, interrupt: &AtomicBool) -> u8 {
        let job = self.ranks;
        loop {
            let order = job.receive(0);
            match order {
                Command::Quit(status) => return status,
                Command::Open(..) => self.ranks = job,
                _ => {}
            }
            match self.obey_or_abort(order, interrupt) {
                Ok(Response::Stepped(..)) => drop(self.compare(interrupt.load(Ordering::Relaxed))),
                Ok(reply) if !reply.is_agreed() => job.send(0, &reply),
                Err(error) if self.ranks.count() == 1 => job.abort(error),
                _ => {}
            }
        }
    }

    /// On the master: gives each rank its order, and carries out its own. The replies come in the order of the ranks,
    /// and must all be taken.
    pub fn command<F: FnMut(usize) -> Command>(&mut self, order: F) -> Result<impl Iterator<Item = Response> + use<F>> {
        self.command_heeding(&AtomicBool::new(false), order)
    }

    /// The same for an order of many steps.
    pub fn command_heeding<F: FnMut(usize) -> Command>(
        &mut self,
        interrupt: &AtomicBool,
        mut order: F,
    ) -> Result<impl Iterator<Item = Response> + use<F>> {
        let ranks = self.ranks;
        (1..ranks.count()).for_each(|rank| ranks.send(rank, &order(rank)));
        let own = self.obey_or_abort(order(0), interrupt)?;
        let others = if own.is_agreed() { 1 } else { ranks.count() };
        Ok([own].into_iter().chain((1..others).map(move |rank| ranks.receive(rank))))
    }

    /// On the master: starts a course on every rank.
    pub fn start(&mut self, config: &SolverConfig, deal: &Decomposition) -> Result<()> {
        let ranks = self.ranks;
        self.command(|rank| Command::start(config, deal, rank, ranks)).map(drop)
    }

    /// All ranks call this after a step. It gives whether any has been interrupted, and each one's busy seconds.
    pub fn compare(&self, is_interrupted: bool) -> (bool, Vec<f64>) {
        let all = self.ranks.gather(&[f64::from(is_interrupted), self.busy]);
        let all = all.as_chunks::<2>().0;
        (all.iter().any(|rank| rank[0] != 0.0), all.iter().map(|rank| rank[1]).collect())
    }

    /// Puts values on a rank's shelf: any rank's from the master, and otherwise this one's.
    pub fn put(&mut self, rank: usize, pieces: Vec<(Slab, Array4<f64>)>) {
        if rank == self.ranks.rank() {
            pieces.iter().for_each(|(slab, values)| self.shelf.write(slab, values.view()));
        } else {
            self.ranks.send(rank, &Command::Put(pieces));
        }
    }

    /// On the master: fills a slab from the shelves of the ranks that have cuts of it.
    pub fn fetch(&mut self, cuts: &[(usize, Vec<Cut>)], values: &mut Array4<f64>) {
        self.settle();
        for (rank, cuts) in cuts.iter().filter(|(rank, _)| *rank > 0) {
            self.ranks.send(*rank, &Command::Fetch(cuts.iter().map(|cut| cut.of_piece.clone()).collect()));
        }
        for (rank, cuts) in cuts {
            if *rank == 0 {
                cuts.iter()
                    .for_each(|cut| self.kept().read_into(&cut.of_piece, values.slice_mut(cut.of_slab.in_block())));
                continue;
            }
            let Response::Fetched(pieces) = self.ranks.receive(*rank) else {
                unreachable!("an order has one kind of reply")
            };
            cuts.iter().zip(pieces).for_each(|(cut, piece)| values.slice_mut(cut.of_slab.in_block()).assign(&piece));
        }
    }

    /// Other ranks are in the middle of the same order, and cannot be called back, unless all have failed alike.
    fn obey_or_abort(&mut self, order: Command, interrupt: &AtomicBool) -> Result<Response> {
        self.obey(order, interrupt).map_err(|error| {
            let is_shared = self.ranks.count() == 1 || matches!(error, SolverError::NoGas(_));
            if is_shared { error } else { self.ranks.abort(error) }
        })
    }

    fn obey(&mut self, order: Command, interrupt: &AtomicBool) -> Result<Response> {
        if !matches!(order, Command::Step) {
            self.settle();
        }
        self.former.take_if(|_| !matches!(order, Command::Put(_) | Command::Fetch(_)));
        match order {
            Command::Open(choice, limits) => {
                let opened = devices::open(choice, limits, self.ranks).map_err(|absence| absence.to_string());
                self.device = opened.as_ref().ok().map(|(device, _)| device.clone());
                return Ok(Response::Opened(opened.map(|(_, seat)| seat)));
            }
            Command::Probe { afresh } => {
                let abilities = if afresh {
                    DeviceProfile::measure(self.device(), None)
                } else {
                    DeviceProfile::of(self.device(), true)
                };
                return Ok(Response::Probed(Box::new(abilities?)));
            }
            Command::Echo(rounds) => self.ranks.echo(rounds),
            Command::Limit(bytes) => self.limit = bytes,
            Command::Start(start) => {
                let ((config, outline, nodes), whole) = (*start, self.device().clone());
                let is_explicit = !config.is_implicit();
                let device =
                    &self.limit.map_or(Ok(whole.clone()), |bytes| whole.within(bytes as usize, is_explicit))?;
                // Its memory goes first.
                self.former = self.course.take().map(|_| std::mem::take(&mut self.shelf));
                let course = self.course.insert(driver::start(device, self.ranks, config, outline, nodes)?);
                self.shelf = StagingBuffer::new(&course.hierarchy().levels[0]);
            }
            Command::Put(pieces) => self.put(self.ranks.rank(), pieces),
            Command::TakeUp(purpose) => self.take_up(purpose)?,
            Command::Step => {
                let (stepped, busy) = exchange::busy(|| self.course().step());
                self.busy = busy;
                return stepped.map(|(iteration, status)| Response::Stepped(iteration, status));
            }
            Command::Freeze => {
                self.shelf.take();
                let (controls, values) = self.course().save()?;
                self.fetching = Some(thread::spawn(values));
                return Ok(Response::Frozen(controls));
            }
            Command::Fetch(slabs) => {
                return Ok(Response::Fetched(slabs.iter().map(|slab| self.kept().read(slab)).collect()));
            }
            Command::Release => drop(self.shelf.take()),
            Command::Show(status) => {
                self.shelf.take();
                let (findings, values) = self.course().show(status)?;
                self.course.take_if(|_| status.is_some());
                self.shelf.values = values;
                return Ok(Response::Shown(Box::new(findings)));
            }
            Command::Measure => {
                let transfers = self.device().is_gpu().then(|| self.device().transfers());
                return Ok(Response::Measured(exchange::peak_memory(), transfers.unwrap_or_default()));
            }
            Command::Detach => (self.ranks, self.device) = (Comm::alone(), Some(self.device().sibling()?)),
            Command::Solve { config, continues, seconds } => return self.solve(*config, continues, seconds, interrupt),
            Command::Quit(_) => {}
        }
        Ok(Response::Done)
    }

    fn solve(
        &mut self,
        config: SolverConfig,
        continues: bool,
        seconds: Option<f64>,
        interrupt: &AtomicBool,
    ) -> Result<Response> {
        let (ranks, started) = (self.ranks, Instant::now());
        let steady = self.course().as_steady().expect("points are steady");
        steady.begin_point(config, continues)?;
        let mut steps = Vec::new();
        let status = loop {
            let is_late = seconds.is_some_and(|limit| started.elapsed().as_secs_f64() >= limit);
            let stops = [(interrupt.load(Ordering::Relaxed), Status::Interrupted), (is_late, Status::TimeLimit)];
            if let Some((_, status)) = stops.into_iter().find(|(stops, _)| !ranks.all(!stops)) {
                break status;
            } else if let Some(status) = steady.step_point(&mut steps)? {
                break status;
            }
        };
        Ok(Response::Solved(status, steady.is_warm(), steps, Box::new(steady.findings(Some(status))?)))
    }

    fn take_up(&mut self, purpose: Purpose) -> Result<()> {
        let values = self.shelf.take();
        match purpose {
            Purpose::Sources => self.course().add_sources(values),
            Purpose::Start => self.course().start_from(&values),
            Purpose::Resume(controls) => self.course().resume(&controls, values),
        }
    }

    fn device(&self) -> &fulmar_kernels::Device {
        self.device.as_ref().expect("a device is open")
    }

    fn kept(&self) -> &StagingBuffer {
        self.former.as_ref().unwrap_or(&self.shelf)
    }

    /// Waits until a frozen copy is on the shelf.
    fn settle(&mut self) {
        if let Some(fetching) = self.fetching.take() {
            let values = fetching.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            self.shelf.values = values.unwrap_or_else(|error| self.ranks.abort(error));
        }
    }

    fn course(&mut self) -> &mut dyn Driver {
        self.course.as_deref_mut().expect("a run has started")
    }
}
