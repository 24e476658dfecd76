//! Several devices of one process as the ranks of one solver.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread::{self, JoinHandle};

use fulmar_kernels::Commons;

use super::device::{Device, Seat, join_cluster};
use super::hand::{Hand, dismiss};
use super::{Result, SolverError};
use crate::exchange::Ranks;

/// One device of a crew.
pub struct Member {
    pub device: fulmar_kernels::Device,
    /// Of the host. The first member has those of the caller's pool.
    pub threads: usize,
    /// Its share of the cells is in proportion to this.
    pub weight: f64,
    /// The bytes that it may take of a GPU, if that is less than is free.
    pub gpu_memory: Option<u64>,
}

/// The threads of all members but the first, which end when this is dropped.
pub(super) struct Crew {
    master: Ranks,
    threads: Vec<JoinHandle<()>>,
}

impl Device {
    /// Whatever is done with it must be inside [`attempt`](crate::exchange::attempt).
    pub(crate) fn of_crew(members: Vec<Member>) -> Result<Self> {
        let (all, mut hands, mut seats) = (Ranks::crew(members.len()), Vec::new(), Vec::new());
        let commons = Commons::among(&Vec::from_iter(members.iter().map(|member| member.device.clone())));
        for ((&ranks, commons), Member { device, threads, weight, gpu_memory }) in all.iter().zip(commons).zip(members)
        {
            seats.push(Seat { weight: Some(weight), threads, ..Seat::new(&device, 0, gpu_memory) });
            hands.push((Hand::new(ranks, Some(join_cluster(device, ranks, commons))), threads));
        }
        let (mut hands, mut crew) = (hands.into_iter(), Crew { master: all[0], threads: Vec::new() });
        let (mut master, _) = hands.next().expect("a crew has a member");
        for (hand, threads) in hands {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            let (pool, ranks) =
                (pool.map_err(|error| SolverError::Crew(format!("cannot start the threads: {error}")))?, hand.ranks);
            crew.threads.push(thread::spawn(move || {
                pool.install(|| ranks.work_in_crew(|| hand.serve(&AtomicBool::new(false))))
            }));
        }
        master.crew = Some(Arc::new(crew));
        Ok(Self { hand: master, seats, balances: false })
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        // The others may be in the middle of a step.
        if thread::panicking() {
            self.master.abandon();
        }
        dismiss(self.master, 0);
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}
