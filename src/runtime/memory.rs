//! The memory that a run needs, and the memory that its ranks have.

use std::collections::BTreeMap;
use std::fmt;

use rlimit::Resource;
use serde::{Deserialize, Serialize};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::cgroup;
use super::environment::{Environment, MEMORY_GB};
use crate::model::Size;
use crate::solver::linear::multigrid::MOST_FLEXIBLE_CELLS;
use crate::solver::nonlinear::newton::{KRYLOV_VECTORS, RECYCLED_VECTORS};

/// Bytes a cell for each dimension and unknown, without Krylov vectors: a little outside the least and the most
/// that were measured. `docs/performance.md` has the measurements.
const IMPLICIT: [f64; 2] = [105.0, 150.0];
const EXPLICIT: [f64; 2] = [12.0, 80.0];
/// The program and its libraries.
const PROGRAM: f64 = 30e6;

/// The bytes that a solve takes on its device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct RequiredMemory {
    /// No run that takes a step on the finest grid takes less.
    pub least: f64,
    /// With the Krylov vectors of any run whose linear solves need no recycled subspace.
    pub most: f64,
}

impl RequiredMemory {
    pub fn of(size: Size) -> Self {
        Self::of_share(size, 1.0)
    }

    /// About what most runs take.
    pub(crate) fn usual(self) -> f64 {
        0.25 * self.least + 0.75 * (self.most - PROGRAM)
    }

    /// With that subspace.
    pub(crate) fn utmost(self, size: Size) -> f64 {
        let recycled = if size.cells < MOST_FLEXIBLE_CELLS { RECYCLED_VECTORS } else { 0 };
        self.most + size.cells as f64 * size.unknowns as f64 * krylov_bytes(size, recycled)
    }

    fn of_share(size @ Size { cells, dimensions, unknowns, explicit }: Size, share: f64) -> Self {
        let values = share * cells as f64 * unknowns as f64;
        let [least, most] = if explicit { EXPLICIT } else { IMPLICIT }.map(|bytes| bytes * dimensions as f64);
        let krylov = krylov_bytes(size, KRYLOV_VECTORS);
        Self { least: values * least, most: values * (most + krylov) + PROGRAM }
    }

    /// Beside a GPU, the host has to hold at least the nodes and the flow, and what does not fit in the GPU's `available`.
    fn of_host(size: Size, share: f64, available: f64) -> Self {
        let (bytes, solve) =
            (share * size.cells as f64 * ((3 + size.unknowns) * size_of::<f64>()) as f64, Self::of_share(size, share));
        // What has once been moved out keeps its place on the host.
        Self {
            least: bytes + (solve.least - available).max(0.0),
            most: bytes + if solve.most > available { solve.most } else { PROGRAM },
        }
    }
}

/// For each unknown of a cell, in so many linear iterations.
fn krylov_bytes(size: Size, iterations: usize) -> f64 {
    let vectors = if size.explicit { 0 } else { iterations * if size.cells < MOST_FLEXIBLE_CELLS { 2 } else { 1 } };
    (vectors * size_of::<f32>()) as f64
}

impl fmt::Display for RequiredMemory {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} to {}", Bytes(self.least), Bytes(self.most))
    }
}

/// Shown in MB or GB.
pub struct Bytes(pub f64);

impl fmt::Display for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            ..1e9 => write!(formatter, "{:.0} MB", (self.0 / 1e6).ceil()),
            _ => write!(formatter, "{:.1} GB", self.0 / 1e9),
        }
    }
}

/// The bytes that one rank could still take, as far as they are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AvailableMemory {
    /// Free on its machine and within its control group, with the swap that it may use. The machine's ranks share it.
    pub machine: Option<u64>,
    /// Its own limit, from `ulimit -v` or `-d`.
    pub process: Option<u64>,
    /// Free on its GPU, which it may share.
    pub gpu: Option<u64>,
}

impl AvailableMemory {
    /// This process's, apart from any GPU.
    pub fn of_host() -> Self {
        let stated = Environment::get().ok().and_then(|environment| environment.memory_gb);
        let limits = [Resource::AS, Resource::DATA].into_iter().filter_map(|resource| resource.get_soft().ok());
        Self {
            machine: stated.map(|gigabytes| (gigabytes * 1e9) as u64).or_else(free_on_machine),
            process: limits.filter(|&limit| limit != rlimit::INFINITY).min(),
            gpu: None,
        }
    }
}

fn free_on_machine() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    // A group's `free_memory` leaves out its file cache, which the kernel would give up.
    let group = system.process(own).and_then(|process| process.cgroup_limits());
    let in_group = group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
    let swap = system.free_swap().min(cgroup::swap_allowance());
    (system.total_memory() > 0).then(|| system.available_memory().min(in_group) + swap)
}

/// One rank, as a user of memory. Machines and GPUs are known by the first rank that has them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RankMemory {
    pub machine: usize,
    pub gpu: Option<usize>,
    pub weight: f64,
    pub available: AvailableMemory,
}

impl RankMemory {
    /// Its part of its GPU's memory, which goes by weight.
    pub fn gpu_memory(&self, all: &[Self]) -> Option<f64> {
        let sharers: f64 = all.iter().filter(|other| other.gpu == self.gpu).map(|other| other.weight).sum();
        self.gpu.map(|_| self.available.gpu.map_or(f64::INFINITY, |available| available as f64 * self.weight / sharers))
    }
}

/// Whether some rank's share may not stay on its GPU.
pub(super) fn overdraws_a_gpu(size: Size, ranks: &[RankMemory]) -> bool {
    let total: f64 = ranks.iter().map(|rank| rank.weight).sum();
    ranks.iter().any(|rank| {
        rank.gpu_memory(ranks)
            .is_some_and(|available| RequiredMemory::of_share(size, rank.weight / total).most > available)
    })
}

/// A store of memory, by the first rank that draws on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Pool {
    Machine(usize),
    Process(usize),
}

/// A store of memory that a run would or might overdraw.
#[derive(Clone, Debug)]
pub struct Shortage {
    cells: usize,
    ranks: usize,
    pool: Pool,
    required: RequiredMemory,
    available: f64,
}

impl Shortage {
    /// The worst shortage of a run on one rank's CPU here.
    pub fn on_this_cpu(size: Size) -> Option<Self> {
        Self::worst(size, &[RankMemory { machine: 0, gpu: None, weight: 1.0, available: AvailableMemory::of_host() }])
    }

    pub(super) fn worst(size: Size, ranks: &[RankMemory]) -> Option<Self> {
        let total: f64 = ranks.iter().map(|rank| rank.weight).sum();
        let mut pools = BTreeMap::<Pool, (RequiredMemory, f64)>::new();
        for (number, rank @ RankMemory { machine, weight, available, .. }) in ranks.iter().enumerate() {
            let share = weight / total;
            let required = rank.gpu_memory(ranks).map_or(RequiredMemory::of_share(size, share), |available| {
                RequiredMemory::of_host(size, share, available)
            });
            for (pool, available) in
                [(Pool::Machine(*machine), available.machine), (Pool::Process(number), available.process)]
            {
                let Some(available) = available else { continue };
                let (sum, largest) = pools.entry(pool).or_default();
                *sum = RequiredMemory { least: sum.least + required.least, most: sum.most + required.most };
                *largest = largest.max(available as f64);
            }
        }
        let (cells, ranks) = (size.cells, ranks.len());
        let all =
            pools.into_iter().map(|(pool, (required, available))| Self { cells, ranks, pool, required, available });
        let strain = |shortage: &Self| shortage.required.least / shortage.available;
        all.filter(|shortage| shortage.required.most > shortage.available)
            .max_by(|a, b| strain(a).total_cmp(&strain(b)))
    }

    /// Whether even the least that the run could take is too much.
    pub fn is_certain(&self) -> bool {
        self.required.least > self.available
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { cells, ranks, pool, required, available } = self;
        let (Pool::Machine(rank) | Pool::Process(rank)) = pool;
        let whose = if *ranks > 1 { format!(" of rank {rank}") } else { String::new() };
        let (place, limit, cures) = match pool {
            Pool::Process(_) => ("in the process", "`ulimit` allows", "more ranks, or a higher limit".to_owned()),
            Pool::Machine(_) => (
                "on the machine",
                "is free for the job",
                format!("a job with more memory, or ranks on more machines ({MEMORY_GB} overrides what is free)"),
            ),
        };
        write!(
            formatter,
            "the case {} fit in memory: its {cells} cells need {required} {place}{whose}, against {} that {limit}. \
             Use fewer cells, {cures}",
            if self.is_certain() { "cannot" } else { "may not" },
            Bytes(*available)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;

    #[test]
    fn ranks_share_their_machine_and_their_gpu() {
        let size = Size::new(10_000_000, 3, Model::SaNeg, None);
        let some = Some((0.6 * RequiredMemory::of(size).least) as u64);
        let refuses = |ranks: &[RankMemory]| Shortage::worst(size, ranks).is_some_and(|worst| worst.is_certain());
        let first = RankMemory {
            machine: 0,
            gpu: None,
            weight: 1.0,
            available: AvailableMemory { machine: some, ..AvailableMemory::default() },
        };
        let elsewhere = RankMemory { machine: 1, ..first };
        assert!(refuses(&[first]) && refuses(&[first, first]) && !refuses(&[first, elsewhere]));
        assert!(refuses(&[first, RankMemory { weight: 2.0, ..elsewhere }]));

        let limited =
            RankMemory { available: AvailableMemory { process: some, ..AvailableMemory::default() }, ..first };
        assert!(refuses(&[limited]) && !refuses(&[limited, limited]));

        assert!(!refuses(&[RankMemory { gpu: Some(0), ..first }]));
        let on_gpu = RankMemory { gpu: Some(0), available: AvailableMemory { gpu: some, ..first.available }, ..first };
        assert!(!refuses(&[on_gpu, on_gpu]) && overdraws_a_gpu(size, &[on_gpu, on_gpu]));
        let small = RankMemory {
            available: AvailableMemory { gpu: some.map(|bytes| bytes / 4), ..on_gpu.available },
            ..on_gpu
        };
        let own_gpus = [0, 1, 2, 3].map(|gpu| RankMemory { gpu: Some(gpu), ..on_gpu });
        assert!(refuses(&[small]) && !overdraws_a_gpu(size, &own_gpus));
    }
}
