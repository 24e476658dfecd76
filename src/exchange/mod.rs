//! The ranks of a job, and messages between them. Nothing else sees MPI.

mod backend;
#[cfg(feature = "mpi")]
mod cuda_aware;
mod launcher;
#[cfg(feature = "mpi")]
mod mpi;
#[cfg(not(feature = "mpi"))]
#[path = "no_mpi.rs"]
mod mpi;
mod placement;
mod threads;
mod waiting;

use std::fmt::Display;
use std::io::Write;
use std::ops::AddAssign;
use std::time::Instant;

use fulmar_kernels::{ExchangePhase, Interfaces, Message, Neighbour, Transport};
use serde::Serialize;
use serde::de::DeserializeOwned;

use backend::Backend;
use launcher::Launch;
use placement::Placement;
pub(crate) use placement::peak_memory;
use threads::ThreadComm;
pub(crate) use threads::catch_abort;
pub(crate) use waiting::busy;

/// A communicator: a place among the ranks, which are the processes of a job or threads of one process. Rank 0 is the master.
///
/// Messages are exchanged by one thread at a time, never from inside a parallel loop.
#[derive(Clone, Copy, Debug)]
pub struct Comm {
    rank: usize,
    count: usize,
    placement: Placement,
    backend: Backend,
}

/// The processes of an MPI job. If it has started MPI, that ends when it is dropped.
pub struct Job {
    ranks: Comm,
    _library: Option<mpi::Library>,
}

impl Job {
    /// Joins an MPI that the program has initialised, and leaves it running. Otherwise starts MPI if a launcher has started
    /// several ranks. All ranks call this together, and Fulmar's messages then have a communicator of their own.
    ///
    /// Among several ranks, a panic or a failure of one from then on aborts the job: the others would wait for ever.
    pub fn join() -> Result<Self, String> {
        match launcher::several_ranks() {
            _ if mpi::is_initialised() => Ok(Self::of(mpi::start()?)),
            Some(launch) => Self::launch(launch),
            None => Ok(Self::ALONE),
        }
    }

    /// For work that one process does, without MPI. Nothing if a launcher has started another process to do it.
    pub fn first_alone() -> Option<Self> {
        launcher::several_ranks().is_none_or(|launch| launch.is_first).then_some(Self::ALONE)
    }

    const ALONE: Self = Self { ranks: Comm::alone(), _library: None };

    fn launch(launch @ Launch { variable, count: expected, .. }: Launch) -> Result<Self, String> {
        let launched = format!("started by a launcher with {expected} ranks ({variable})");
        let cure = "use the `mpirun` of the MPI that Fulmar was built with, or `srun --mpi=pmix` (`pmi2` for MPICH)";
        // Open MPI 4 ends the process if it cannot start, so this cannot wait.
        if launch.is_first && launch.is_srun_without_pmix() && mpi::open_mpi_version().is_some() {
            let _ = writeln!(std::io::stderr(), "note: {launched} and no PMIx. If MPI fails to start, {cure}");
        }
        let started @ (_, _, count) = mpi::start().map_err(|reason| format!("{launched}, but {reason}"))?;
        if count != expected {
            return Err(format!("{launched}, but MPI sees {count}: {cure}"));
        }
        Ok(Self::of(started))
    }

    fn of((library, rank, count): (Option<mpi::Library>, usize, usize)) -> Self {
        let ranks = Comm { rank, count, ..Comm::alone() };
        if count > 1 {
            std::panic::set_hook(Box::new(move |panic| ranks.abort(panic)));
        }
        let placement = Placement::among(&ranks.to_each(&vec![placement::local_placement(); count]), rank);
        Self { ranks: Comm { placement, ..ranks }, _library: library }
    }

    /// This process's place in it.
    pub fn ranks(&self) -> Comm {
        self.ranks
    }
}

impl Default for Comm {
    fn default() -> Self {
        Self::alone()
    }
}

impl Comm {
    /// One process, without MPI.
    pub const fn alone() -> Self {
        Self { rank: 0, count: 1, placement: Placement::ALONE, backend: Backend::Mpi }
    }

    /// So many ranks, each for a thread of this process.
    pub(crate) fn of_threads(count: usize) -> Vec<Self> {
        let comm = ThreadComm::new(count);
        (0..count).map(|rank| Self { rank, count, backend: Backend::Threads(comm, rank), ..Self::alone() }).collect()
    }

    pub(crate) fn is_threads(self) -> bool {
        matches!(self.backend, Backend::Threads(..))
    }

    /// Does the whole work of a rank that is a thread. However that fails, the others do not wait for it.
    pub(crate) fn as_thread<T>(self, work: impl FnOnce() -> T) {
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_err() {
            self.abandon();
        }
    }

    /// Makes the other threads give up.
    pub(crate) fn abandon(self) {
        if let Backend::Threads(comm, _) = self.backend {
            comm.fail("one of the solver's threads has failed".into());
        }
    }

    /// This process's, counted from 0.
    pub fn rank(self) -> usize {
        self.rank
    }

    /// The number of ranks.
    pub fn count(self) -> usize {
        self.count
    }

    /// This rank's share of the cores that it may run on.
    pub fn default_threads(self) -> usize {
        (std::thread::available_parallelism().map_or(1, usize::from) / self.placement.sharing_cores).max(1)
    }

    /// Prints one message and ends the whole job, whatever the other ranks are waiting for. Within one process it
    /// unwinds to [`catch_abort`] instead.
    pub fn abort(self, message: impl Display) -> ! {
        if let Backend::Threads(comm, _) = self.backend {
            comm.abort(message.to_string());
        } else if self.count == 1 {
            threads::unwind(message.to_string());
        }
        // If all ranks meet the same trouble, the master's message comes first and the others are never printed.
        if self.rank > 0 {
            std::thread::sleep(std::time::Duration::from_millis(500 + 20 * self.rank.min(100) as u64));
        }
        // In one piece, or the launcher's own output may land in the middle.
        let _ = std::io::stderr().write_all(format!("error: {}\n", self.about(self.rank, message)).as_bytes());
        mpi::abort(1)
    }

    /// A message about one rank, which names it if there are several.
    pub(crate) fn about(self, rank: usize, message: impl Display) -> String {
        if self.count > 1 { format!("on rank {rank}: {message}") } else { message.to_string() }
    }

    /// The lowest rank on this machine, and how many of its ranks come before this one.
    pub(crate) fn machine(self) -> (usize, usize) {
        (self.placement.machine, self.placement.local_rank)
    }

    /// Whether halos can be sent straight from a GPU's memory. The user may vouch for what MPI cannot tell.
    pub(crate) fn takes_device_pointers(self, is_vouched_for: bool) -> bool {
        self.count > 1 && !self.is_threads() && mpi::takes_device_pointers(is_vouched_for)
    }

    pub(crate) fn send(self, rank: usize, message: &impl Serialize) {
        self.backend.send(rank, encode(message));
    }

    pub(crate) fn receive<T: DeserializeOwned>(self, rank: usize) -> T {
        decode(&self.backend.receive(rank))
    }

    /// Nothing if no message from that rank has come.
    pub(crate) fn try_receive<T: DeserializeOwned>(self, rank: usize) -> Option<T> {
        self.backend.try_receive(rank).map(|bytes| decode(&bytes))
    }

    /// Sends back so many messages of the master's.
    pub(crate) fn echo(self, rounds: usize) {
        (0..rounds).for_each(|_| self.backend.send(0, self.backend.receive(0)));
    }

    /// The least seconds that a message of this length takes one way, to a rank that [echoes](Self::echo).
    pub(crate) fn time_echoes(self, rank: usize, bytes: usize, rounds: usize) -> f64 {
        let mut message = vec![1; bytes];
        let round = |_| {
            let started = Instant::now();
            self.backend.send(rank, std::mem::take(&mut message));
            message = self.backend.receive(rank);
            started.elapsed().as_secs_f64() / 2.0
        };
        (0..rounds).map(round).fold(f64::INFINITY, f64::min)
    }

    /// Of a number from each rank, in their order.
    pub(crate) fn sum(self, own: f64) -> f64 {
        self.gather(&[own]).iter().sum()
    }

    /// Whether every rank says yes.
    pub(crate) fn all(self, yes: bool) -> bool {
        !self.gather(&[f64::from(yes)]).contains(&0.0)
    }

    /// Builds an exchange plan. Each of `wanted` is a rank, what to ask it for, and the place here that the answer
    /// fills. That rank finds the place to send from with `locate`.
    pub(crate) fn plan<T: Serialize + DeserializeOwned>(
        self,
        wanted: Vec<(usize, T, u32)>,
        locate: impl Fn(T) -> u32,
    ) -> Vec<Neighbour> {
        if self.count == 1 {
            return Vec::new();
        }
        let mut neighbours: Vec<_> = (0..self.count).map(|rank| Neighbour { rank, ..Neighbour::default() }).collect();
        let mut requests: Vec<Vec<T>> = (0..self.count).map(|_| Vec::new()).collect();
        for (rank, request, place) in wanted {
            requests[rank].push(request);
            neighbours[rank].receives.push(place);
        }
        for (neighbour, requests) in neighbours.iter_mut().zip(self.to_each(&requests)) {
            neighbour.sends = requests.into_iter().map(&locate).collect();
        }
        neighbours.retain(|neighbour| !(neighbour.sends.is_empty() && neighbour.receives.is_empty()));
        neighbours
    }

    /// Follows a plan on the host, for the set-up's own fields.
    pub(crate) fn fill_ghosts<T: Copy + Serialize + DeserializeOwned>(self, plan: &Interfaces, field: &mut [T]) {
        for &[ghost, source] in &plan.local {
            field[ghost as usize] = field[source as usize];
        }
        for (place, value) in self.send_values(plan, field, false) {
            field[place] = value;
        }
    }

    /// Its transpose: adds what each ghost holds to the place that fills it.
    pub(crate) fn add_ghosts<T: Copy + AddAssign + Serialize + DeserializeOwned>(
        self,
        plan: &Interfaces,
        field: &mut [T],
    ) {
        for &[ghost, source] in &plan.local {
            let value = field[ghost as usize];
            field[source as usize] += value;
        }
        for (place, value) in self.send_values(plan, field, true) {
            field[place] += value;
        }
    }

    /// The values that come from other ranks, with their places. `is_reversed` sends them from the ghosts.
    fn send_values<T: Copy + Serialize + DeserializeOwned>(
        self,
        plan: &Interfaces,
        field: &[T],
        is_reversed: bool,
    ) -> Vec<(usize, T)> {
        if self.count == 1 {
            return Vec::new();
        }
        let ends =
            plan.remote.iter().map(
                |Neighbour { rank, sends, receives }| {
                    if is_reversed { (*rank, receives, sends) } else { (*rank, sends, receives) }
                },
            );
        let mut messages = vec![Vec::new(); self.count];
        ends.clone().for_each(|(rank, from, _)| messages[rank].extend(from.iter().map(|&place| field[place as usize])));
        let messages = self.to_each(&messages);
        ends.flat_map(|(rank, _, to)| to.iter().map(|&place| place as usize).zip(messages[rank].iter().copied()))
            .collect()
    }

    /// Sends each rank its message, and gives the one from each.
    fn to_each<T: Serialize + DeserializeOwned>(self, messages: &[T]) -> Vec<T> {
        self.backend.all_to_all(messages.iter().map(encode).collect()).iter().map(|bytes| decode(bytes)).collect()
    }
}

impl Transport for Comm {
    fn exchange(&self, messages: &[Message], on: &mut dyn FnMut(ExchangePhase)) {
        waiting::counted(|worked| {
            self.backend.exchange(messages, &mut |moment| {
                let started = Instant::now();
                on(moment);
                *worked += started.elapsed();
            })
        })
    }

    fn gather(&self, values: &[f64]) -> Vec<f64> {
        if self.count > 1 { waiting::counted(|_| self.backend.gather(values, self.count)) } else { values.to_vec() }
    }
}

fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("a message is plain data")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("all ranks run the same version of Fulmar")
}
