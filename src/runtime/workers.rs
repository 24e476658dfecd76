//! The master's handle on the workers of one solver.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use fulmar_kernels::Device;
use ndarray::Array4;

use super::error::Result;
use super::protocol::{self, Command, Detach, Fetch, Message};
use super::worker::Worker;
use crate::exchange::Comm;
use crate::partition::Cut;

pub enum Workers {
    /// All ranks of a communicator. The master's own worker is here; the others may be threads of this process.
    All { own: Box<Worker>, threads: Option<Arc<WorkerThreads>> },
    /// One other rank of a job, which works alone.
    Detached { job: Comm, rank: usize },
}

/// The threads of all ranks but the first, which end when this is dropped.
pub struct WorkerThreads {
    master: Comm,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    /// Called on the master. The other ranks must be [serving](protocol::serve).
    pub fn all(comm: Comm, device: Option<Device>) -> Self {
        Self::All { own: Box::new(Worker::new(comm, device)), threads: None }
    }

    /// The rank has an open device, and works alone until it opens another.
    pub fn detached(job: Comm, rank: usize) -> Self {
        job.send(rank, &Message::from(Detach {}));
        Self::Detached { job, rank }
    }

    /// Starts a thread for each rank but the first, with a pool of the size beside its device.
    pub fn of_threads(mut workers: impl Iterator<Item = (Comm, Device, usize)>) -> Result<Self> {
        let (master, own, _) = workers.next().expect("there is a first rank");
        let mut started = WorkerThreads { master, threads: Vec::new() };
        for (comm, device, threads) in workers {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let serve = move || comm.as_thread(|| protocol::serve(comm, Some(device), Arc::default()));
            started.threads.push(thread::spawn(move || pool.install(serve)));
        }
        Ok(Self::All { own: Box::new(Worker::new(master, Some(own))), threads: Some(Arc::new(started)) })
    }

    /// The same ranks and devices, for a solver that starts after this one has ended.
    pub fn again(&self) -> Self {
        match self {
            Self::All { own, threads } => {
                let mut worker = Worker::new(own.comm, own.device.clone());
                worker.memory_limit = own.memory_limit;
                Self::All { own: Box::new(worker), threads: threads.clone() }
            }
            &Self::Detached { job, rank } => Self::Detached { job, rank },
        }
    }

    /// That among the workers.
    pub fn comm(&self) -> Comm {
        self.own().map_or(Comm::alone(), |own| own.comm)
    }

    pub fn own(&self) -> Option<&Worker> {
        if let Self::All { own, .. } = self { Some(own) } else { None }
    }

    /// Gives every worker the same command. The responses are in the order of the ranks; a shared one comes once.
    pub fn broadcast<C: Command>(&mut self, command: impl Fn() -> C) -> Result<Vec<C::Response>> {
        self.scatter(|_| Ok(command()))
    }

    /// The same with a command for each rank, which is made just before it is sent.
    pub fn scatter<C: Command>(&mut self, mut command: impl FnMut(usize) -> Result<C>) -> Result<Vec<C::Response>> {
        let own = match self {
            Self::All { own, .. } => own,
            &mut Self::Detached { job, rank } => {
                job.send(rank, &command(0)?.into());
                return Ok(Vec::from_iter((!C::IS_SHARED).then(|| job.receive(rank))));
            }
        };
        let (comm, others) = (own.comm, 1..own.comm.count());
        // The ranks before this one may already be at work, and cannot be called back.
        let mut made = |rank| command(rank).map_err(|error| if comm.count() > 1 { comm.abort(error) } else { error });
        others.clone().try_for_each(|rank| made(rank).map(|command| comm.send(rank, &command.into())))?;
        let first = protocol::execute(made(0)?, own)?;
        Ok([first].into_iter().chain(others.filter(|_| !C::IS_SHARED).map(|rank| comm.receive(rank))).collect())
    }

    /// Gives one worker a command, and does not wait for another rank's response.
    pub fn send<C: Command>(&mut self, rank: usize, command: C) -> Result<()> {
        match self {
            Self::All { own, .. } if rank == 0 => return protocol::execute(command, own).map(drop),
            Self::All { own, .. } => own.comm.send(rank, &command.into()),
            Self::Detached { job, rank } => job.send(*rank, &command.into()),
        }
        Ok(())
    }

    /// A detached rank's response to the command that it was [sent](Self::send), once there is one.
    pub fn poll<C: Command>(&self) -> Option<C::Response> {
        if let &Self::Detached { job, rank } = self { job.try_receive(rank) } else { None }
    }

    /// Fills a slab from the staging buffers of the ranks that have cuts of it.
    pub fn fetch(&self, cuts: &[(usize, Vec<Cut>)], values: &mut Array4<f64>) {
        // A worker's rank in the communicator that reaches it, unless it is this one.
        let remote = |rank: usize| match self {
            Self::All { own, .. } => (rank > 0).then_some((own.comm, rank)),
            &Self::Detached { job, rank } => Some((job, rank)),
        };
        for ((comm, rank), cuts) in cuts.iter().filter_map(|(rank, cuts)| Some((remote(*rank)?, cuts))) {
            comm.send(rank, &Message::from(Fetch { slabs: cuts.iter().map(|cut| cut.of_piece.clone()).collect() }));
        }
        for (rank, cuts) in cuts {
            if let Some((comm, rank)) = remote(*rank) {
                let pieces: <Fetch as Command>::Response = comm.receive(rank);
                cuts.iter()
                    .zip(pieces)
                    .for_each(|(cut, piece)| values.slice_mut(cut.of_slab.in_block()).assign(&piece));
            } else if let Some(own) = self.own() {
                cuts.iter()
                    .for_each(|cut| own.staged().read_into(&cut.of_piece, values.slice_mut(cut.of_slab.in_block())));
            }
        }
    }
}

impl Drop for WorkerThreads {
    fn drop(&mut self) {
        // The others may be in the middle of a step.
        if thread::panicking() {
            self.master.abandon();
        }
        protocol::shut_down(self.master, 0);
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}
