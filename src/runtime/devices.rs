//! The devices that all ranks have opened.

use fulmar_kernels::{Device, GpuIdentity, SharedHostMemory};

use super::device::{self, DeviceChoice, DeviceInfo, GpuLimits, OpenError};
use super::environment::Environment;
use super::error::{Result, RuntimeError};
use super::memory::{RankMemory, Shortage};
use super::protocol::Open;
use super::workers::Workers;
use crate::exchange::Comm;
use crate::model::Size;

/// On each rank: the CPU, with the threads of the current `rayon` pool, or one GPU.
pub struct Devices {
    pub(super) workers: Workers,
    pub(crate) ranks: Vec<DeviceInfo>,
    /// Whether cells follow the ranks' measured speeds, unless the environment says otherwise.
    pub(crate) balances: bool,
}

/// One of several devices of this process, each of which is a rank on a thread of its own.
pub struct ThreadRank {
    pub device: Device,
    /// Of the host. The first rank has those of the caller's pool.
    pub threads: usize,
    /// Its share of the cells is in proportion to this.
    pub weight: f64,
    /// The bytes that it may take of a GPU, if that is less than is free.
    pub gpu_memory: Option<u64>,
}

impl Devices {
    /// Called on the master. Logs the reason if a GPU was passed over. Starting a GPU takes some tenths of a second.
    pub fn open(choice: DeviceChoice, limits: GpuLimits, comm: Comm) -> Result<Self> {
        let mut workers = Workers::all(comm, None);
        let opened = |(rank, opened)| match opened {
            Ok(info) => Ok(info),
            Err(OpenError::NoGpu(reason)) => Err(RuntimeError::NoGpu(comm.about(rank, reason))),
            Err(OpenError::Environment(bad)) => Err(RuntimeError::Environment(comm.about(rank, bad))),
        };
        let ranks = workers.broadcast(|| Open { choice, limits })?.into_iter().enumerate().map(opened);
        let ranks: Vec<DeviceInfo> = ranks.collect::<Result<_>>()?;
        for (rank, info) in
            ranks.iter().enumerate().filter(|(rank, info)| info.machine == *rank || ranks[info.machine].gpu.is_some())
        {
            match &info.passed_over {
                Some((reason, true)) => tracing::warn!("falling back on the CPU: {}", comm.about(rank, reason)),
                Some((reason, false)) if rank == 0 || ranks[0].gpu.is_some() => {
                    tracing::info!("using the CPU, since {}", comm.about(rank, reason))
                }
                _ => {}
            }
        }
        Ok(Self { workers, ranks, balances: choice == DeviceChoice::Hybrid })
    }

    /// Whatever is done with these must be inside [`catch_abort`](crate::exchange::catch_abort).
    pub(crate) fn of_threads(threads: Vec<ThreadRank>) -> Result<Self> {
        let info = |rank: &ThreadRank| DeviceInfo {
            weight: Some(rank.weight),
            threads: rank.threads,
            ..DeviceInfo::new(&rank.device, 0, rank.gpu_memory)
        };
        let (ranks, environment) = (threads.iter().map(info).collect(), Environment::get()?);
        let shared = SharedHostMemory::among(&Vec::from_iter(threads.iter().map(|rank| rank.device.clone())));
        let workers =
            Comm::of_threads(threads.len()).into_iter().zip(shared).zip(threads).map(|((comm, shared), rank)| {
                (comm, device::connect(rank.device, comm, shared, environment), rank.threads)
            });
        Ok(Self { workers: Workers::of_threads(workers)?, ranks, balances: false })
    }

    /// The same devices, for a run that starts after this one's has ended.
    pub fn again(&self) -> Self {
        Self { workers: self.workers.again(), ranks: self.ranks.clone(), balances: self.balances }
    }

    /// One of them, to work alone beside the others. This rank's can be had several times, with a stream each.
    pub(crate) fn alone(&self, rank: usize) -> Result<Self> {
        let workers = match rank {
            0 => Workers::all(Comm::alone(), Some(self.own().sibling()?)),
            _ => Workers::detached(self.comm(), rank),
        };
        Ok(Self { workers, ranks: vec![DeviceInfo { machine: 0, ..self.ranks[rank].clone() }], balances: false })
    }

    /// Refuses a case that cannot fit in the memory that the ranks had when they opened their devices. Gives the
    /// shortage of one that may not.
    pub fn admit(&self, size: Size) -> Result<Option<Shortage>> {
        match Shortage::worst(size, &self.memory()) {
            Some(shortage) if shortage.is_certain() => Err(RuntimeError::Memory(shortage)),
            doubt => Ok(doubt),
        }
    }

    /// `cpu`, `gpu`, or `hybrid` if the ranks have both.
    pub fn kind(&self) -> &'static str {
        match self.ranks.iter().filter(|info| info.gpu.is_some()).count() {
            0 => "cpu",
            gpus if gpus == self.ranks.len() => "gpu",
            _ => "hybrid",
        }
    }

    /// The model of the first GPU, or the instruction set of the first CPU, or both.
    pub fn name(&self) -> String {
        let first = [true, false].map(|is_gpu| self.ranks.iter().find(|info| info.gpu.is_some() == is_gpu));
        first.into_iter().flatten().map(|info| info.name.as_str()).collect::<Vec<_>>().join(" and ")
    }

    pub(crate) fn comm(&self) -> Comm {
        self.workers.comm()
    }

    /// This rank's.
    pub(crate) fn own(&self) -> &Device {
        self.workers.own().expect("this rank is among them").device()
    }

    /// The bytes that fields may take on the first rank's GPU.
    pub(crate) fn gpu_memory(&self, limits: GpuLimits) -> u64 {
        self.ranks[0].memory.gpu.into_iter().chain(limits.memory).min().unwrap_or(u64::MAX)
    }

    pub(crate) fn weights(&self) -> Vec<f64> {
        self.ranks.iter().map(|info| info.weight.unwrap_or(1.0)).collect()
    }

    pub(crate) fn memory(&self) -> Vec<RankMemory> {
        let first_on =
            |gpu: GpuIdentity| self.ranks.iter().position(|info| info.gpu.is_some_and(|own| own.uuid == gpu.uuid));
        let of_rank = |(info, weight): (&DeviceInfo, f64)| RankMemory {
            machine: info.machine,
            gpu: info.gpu.and_then(first_on),
            weight,
            available: info.memory,
        };
        self.ranks.iter().zip(self.weights()).map(of_rank).collect()
    }

    /// Says who has what, and whether processes share a GPU badly.
    pub(crate) fn log(&self) {
        let (ranks, is_alone) = (&self.ranks, self.ranks.len() == 1 || self.comm().is_threads());
        if is_alone || self.kind() == "cpu" {
            let on = if is_alone { String::new() } else { format!(", on {} ranks", ranks.len()) };
            return tracing::info!("device: {} ({}){on}", self.kind(), self.name());
        }
        let mut time_sliced = false;
        for (rank, DeviceInfo { machine, name, gpu, .. }) in ranks.iter().enumerate() {
            let device = gpu.map_or("cpu".into(), |gpu| {
                let shared =
                    ranks.iter().filter(|other| other.gpu.is_some_and(|other| other.uuid == gpu.uuid)).count() > 1;
                time_sliced |= shared && !gpu.mps;
                format!("gpu {}{}", gpu.ordinal, if gpu.mps { " through MPS" } else { "" })
            });
            tracing::info!("rank {rank}, on the machine of rank {machine}: {device} ({name})");
        }
        if time_sliced {
            tracing::warn!(
                "ranks share a GPU without MPS, which is slow: start one rank for each GPU, or use scripts/with-mps"
            );
        }
    }
}

/// For one rank alone.
impl From<Device> for Devices {
    fn from(device: Device) -> Self {
        let ranks = vec![DeviceInfo::new(&device, 0, None)];
        Self { workers: Workers::all(Comm::alone(), Some(device)), ranks, balances: false }
    }
}
