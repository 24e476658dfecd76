//! Several devices of one process as the ranks of one solver.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread::{self, JoinHandle};

use fulmar_kernels::SharedHostMemory;

use super::devices::{DeviceInfo, Devices, join_cluster};
use super::worker::{Worker, shut_down};
use crate::exchange::Comm;
use crate::solver::{Result, SolverError};

/// One device of a crew.
pub struct ThreadRank {
    pub device: fulmar_kernels::Device,
    /// Of the host. The first member has those of the caller's pool.
    pub threads: usize,
    /// Its share of the cells is in proportion to this.
    pub weight: f64,
    /// The bytes that it may take of a GPU, if that is less than is free.
    pub gpu_memory: Option<u64>,
}

/// The threads of all members but the first, which end when this is dropped.
pub(super) struct WorkerThreads {
    master: Comm,
    threads: Vec<JoinHandle<()>>,
}

impl Devices {
    /// Whatever is done with it must be inside [`attempt`](crate::exchange::catch_abort).
    pub(crate) fn of_crew(members: Vec<ThreadRank>) -> Result<Self> {
        let (all, mut hands, mut seats) = (Comm::crew(members.len()), Vec::new(), Vec::new());
        let shared_memory =
            SharedHostMemory::among(&Vec::from_iter(members.iter().map(|member| member.device.clone())));
        for ((&ranks, shared_memory), ThreadRank { device, threads, weight, gpu_memory }) in
            all.iter().zip(shared_memory).zip(members)
        {
            seats.push(DeviceInfo { weight: Some(weight), threads, ..DeviceInfo::new(&device, 0, gpu_memory) });
            hands.push((Worker::new(ranks, Some(join_cluster(device, ranks, shared_memory))), threads));
        }
        let (mut hands, mut crew) = (hands.into_iter(), WorkerThreads { master: all[0], threads: Vec::new() });
        let (mut master, _) = hands.next().expect("a crew has a member");
        for (hand, threads) in hands {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            let (pool, ranks) =
                (pool.map_err(|error| SolverError::Rank(format!("cannot start the threads: {error}")))?, hand.ranks);
            crew.threads.push(thread::spawn(move || {
                pool.install(|| ranks.work_in_crew(|| hand.serve(&AtomicBool::new(false))))
            }));
        }
        master.crew = Some(Arc::new(crew));
        Ok(Self { hand: master, seats, balances: false })
    }
}

impl Drop for WorkerThreads {
    fn drop(&mut self) {
        // The others may be in the middle of a step.
        if thread::panicking() {
            self.master.abandon();
        }
        shut_down(self.master, 0);
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}
