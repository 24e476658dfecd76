//! The devices that the ranks have opened.

use std::sync::Arc;

use fulmar_kernels::{Cluster, GpuIdentity, GpuUnavailable, SharedHostMemory};
use serde::{Deserialize, Serialize};

use super::memory::{AvailableMemory, RankMemory, Shortage};
use super::protocol::{Command, Response};
use super::worker::Worker;
use crate::exchange::Comm;
use crate::model::Size;
use crate::solver::{Result, SolverError};

/// Where to solve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeviceChoice {
    /// Whichever of the others is predicted to be fastest.
    #[default]
    Auto,
    Cpu,
    Gpu,
    /// The CPU and the GPUs at once.
    Hybrid,
}

/// How much of each GPU a run may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GpuLimits {
    /// Bytes for fields. By default, what is free.
    pub memory: Option<u64>,
    /// Of its multiprocessors, up to 1.
    pub share: Option<f64>,
}

/// On each rank: the CPU, with the threads of the current `rayon` pool, or one GPU.
pub struct Devices {
    pub(super) hand: Worker,
    pub(crate) seats: Vec<DeviceInfo>,
    /// Whether cells follow the ranks' measured speeds, unless the environment says otherwise.
    pub(crate) balances: bool,
}

/// What a rank has opened.
#[derive(Clone, Serialize, Deserialize)]
pub struct DeviceInfo {
    pub machine: usize,
    pub name: String,
    pub gpu: Option<GpuIdentity>,
    pub threads: usize,
    /// Why `auto` took no GPU, and whether the user can mend that.
    pub passed_over: Option<(String, bool)>,
    /// Its share of the cells is in proportion to this, or else to 1.
    pub weight: Option<f64>,
    pub room: AvailableMemory,
}

impl Devices {
    /// Called on the master. Logs the reason if a GPU was passed over. Starting a GPU takes some tenths of a second.
    pub fn open(choice: DeviceChoice, ranks: Comm) -> Result<Self> {
        Self::open_within(choice, GpuLimits::default(), ranks)
    }

    pub(crate) fn open_within(choice: DeviceChoice, limits: GpuLimits, ranks: Comm) -> Result<Self> {
        let mut hand = Worker::new(ranks, None);
        let replies: Vec<_> = hand.command(|_| Command::Open(choice, limits))?.collect();
        let seat = |(rank, reply)| match reply {
            Response::Opened(seat) => seat.map_err(|reason| SolverError::NoGpu(ranks.about(rank, &reason))),
            _ => unreachable!("an order has one kind of reply"),
        };
        let seats = replies.into_iter().enumerate().map(seat).collect::<Result<Vec<_>>>()?;
        for (rank, seat) in
            seats.iter().enumerate().filter(|(rank, seat)| seat.machine == *rank || seats[seat.machine].gpu.is_some())
        {
            match &seat.passed_over {
                Some((reason, true)) => tracing::warn!("falling back on the CPU: {}", ranks.about(rank, reason)),
                Some((reason, false)) if rank == 0 || seats[0].gpu.is_some() => {
                    tracing::info!("using the CPU, since {}", ranks.about(rank, reason))
                }
                _ => {}
            }
        }
        Ok(Self { hand, seats, balances: choice == DeviceChoice::Hybrid })
    }

    /// The same devices, for a run that starts after this one's has ended.
    pub fn again(&self) -> Self {
        Self { hand: self.hand.again(), seats: self.seats.clone(), balances: self.balances }
    }

    /// Refuses a case that cannot fit in the memory that the ranks had when they opened their devices. Gives the
    /// shortage of one that may not.
    pub fn admit(&self, size: Size) -> Result<Option<Shortage>> {
        match Shortage::worst(size, &self.tenants()) {
            Some(shortage) if shortage.is_certain() => Err(SolverError::Memory(shortage)),
            doubt => Ok(doubt),
        }
    }

    /// `cpu`, `gpu`, or `hybrid` if the ranks have both.
    pub fn kind(&self) -> &'static str {
        match self.seats.iter().filter(|seat| seat.gpu.is_some()).count() {
            0 => "cpu",
            gpus if gpus == self.seats.len() => "gpu",
            _ => "hybrid",
        }
    }

    /// The model of the first GPU, or the instruction set of the first CPU, or both.
    pub fn name(&self) -> String {
        let first = [true, false].map(|is_gpu| self.seats.iter().find(|seat| seat.gpu.is_some() == is_gpu));
        first.into_iter().flatten().map(|seat| seat.name.as_str()).collect::<Vec<_>>().join(" and ")
    }

    pub(crate) fn ranks(&self) -> Comm {
        self.hand.ranks
    }

    pub(crate) fn own(&self) -> &fulmar_kernels::Device {
        self.hand.device.as_ref().expect("a device is open")
    }

    /// Gives every rank an order, and their replies.
    pub(crate) fn command(&mut self, order: impl FnMut(usize) -> Command) -> Result<Vec<Response>> {
        Ok(self.hand.command(order)?.collect())
    }

    /// The bytes that fields may take on the first rank's GPU.
    pub(crate) fn gpu_room(&self, limits: GpuLimits) -> u64 {
        self.seats[0].room.gpu.into_iter().chain(limits.memory).min().unwrap_or(u64::MAX)
    }

    pub(crate) fn weights(&self) -> Vec<f64> {
        self.seats.iter().map(|seat| seat.weight.unwrap_or(1.0)).collect()
    }

    pub(crate) fn tenants(&self) -> Vec<RankMemory> {
        let first_on =
            |gpu: GpuIdentity| self.seats.iter().position(|seat| seat.gpu.is_some_and(|own| own.uuid == gpu.uuid));
        let tenant = |(seat, weight): (&DeviceInfo, f64)| RankMemory {
            machine: seat.machine,
            gpu: seat.gpu.and_then(first_on),
            weight,
            room: seat.room,
        };
        self.seats.iter().zip(self.weights()).map(tenant).collect()
    }

    /// Says who has what, and whether processes share a GPU badly.
    pub(crate) fn log(&self) {
        let (seats, is_alone) = (&self.seats, self.seats.len() == 1 || self.hand.crew.is_some());
        if is_alone || self.kind() == "cpu" {
            let on = if is_alone { String::new() } else { format!(", on {} ranks", seats.len()) };
            return tracing::info!("device: {} ({}){on}", self.kind(), self.name());
        }
        let mut time_sliced = false;
        for (rank, DeviceInfo { machine, name, gpu, .. }) in seats.iter().enumerate() {
            let device = gpu.map_or("cpu".into(), |gpu| {
                let shared =
                    seats.iter().filter(|other| other.gpu.is_some_and(|other| other.uuid == gpu.uuid)).count() > 1;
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
impl From<fulmar_kernels::Device> for Devices {
    fn from(device: fulmar_kernels::Device) -> Self {
        let seats = vec![DeviceInfo::new(&device, 0, None)];
        Self { hand: Worker::new(Comm::alone(), Some(device)), seats, balances: false }
    }
}

impl DeviceInfo {
    pub(super) fn new(device: &fulmar_kernels::Device, machine: usize, gpu_memory: Option<u64>) -> Self {
        /// Kernels' code and the pool's gaps take some of what is free.
        const USABLE: f64 = 0.93;
        let gpu = device.free_memory().map(|free| ((USABLE * free as f64) as u64).min(gpu_memory.unwrap_or(u64::MAX)));
        let (name, threads, room) = (
            device.name().to_owned(),
            rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads()),
            AvailableMemory { gpu, ..AvailableMemory::of_host() },
        );
        Self { machine, name, gpu: device.gpu_identity(), threads, passed_over: None, weight: None, room }
    }
}

/// One of the GPUs, within the limits.
pub(crate) fn open_gpu(turn: usize, limits: GpuLimits) -> std::result::Result<fulmar_kernels::Device, GpuUnavailable> {
    let reserved = match std::env::var("FULMAR_HALO_SMS") {
        Ok(text) => text
            .trim()
            .parse()
            .map_err(|_| GpuUnavailable::Unusable(format!("FULMAR_HALO_SMS is `{text}`, and no count")))?,
        Err(_) => 0,
    };
    Ok(fulmar_kernels::Device::gpu(turn)?.confined(limits.share.unwrap_or(1.0), reserved))
}

/// Opens this rank's device. The ranks of a machine take its GPUs in turn; in a hybrid job, one each while they last.
pub fn open(
    choice: DeviceChoice,
    limits: GpuLimits,
    ranks: Comm,
) -> std::result::Result<(fulmar_kernels::Device, DeviceInfo), GpuUnavailable> {
    let ((machine, local_rank), cpu) = (ranks.machine(), fulmar_kernels::Device::cpu());
    let wants_gpu = match choice {
        DeviceChoice::Hybrid => ranks.count() == 1 || local_rank < fulmar_kernels::Device::gpu_count().max(1),
        _ => choice != DeviceChoice::Cpu,
    };
    let may_fall_back = choice == DeviceChoice::Auto || (choice == DeviceChoice::Hybrid && ranks.count() > 1);
    let (device, passed_over) = match wants_gpu.then(|| open_gpu(local_rank, limits)) {
        None => (cpu, None),
        Some(Ok(gpu)) => (gpu, None),
        Some(Err(absence)) if may_fall_back => {
            (cpu, Some((absence.to_string(), matches!(absence, GpuUnavailable::Unusable(_)))))
        }
        Some(Err(absence)) => return Err(absence),
    };
    let weight = std::env::var("FULMAR_WEIGHT").ok().map(|text| match text.trim().parse() {
        Ok(weight) if (1e-3..=1e3).contains(&weight) => weight,
        _ => ranks.abort(format!("FULMAR_WEIGHT is `{text}`, but must be a number from 0.001 to 1000")),
    });
    let seat = DeviceInfo { passed_over, weight, ..DeviceInfo::new(&device, machine, limits.memory) };
    Ok((join_cluster(device, ranks, None), seat))
}

pub(super) fn join_cluster(
    device: fulmar_kernels::Device,
    ranks: Comm,
    shared_memory: Option<SharedHostMemory>,
) -> fulmar_kernels::Device {
    if ranks.count() == 1 {
        return device;
    }
    let is_on = |variable| std::env::var(variable).map_or(true, |value| value != "0");
    let ipc_group = (is_on("FULMAR_IPC") && !ranks.is_crew()).then_some(ranks.machine().0 as u64);
    let wish = std::env::var("FULMAR_DEVICE_POINTERS").ok();
    let device_pointers =
        device.is_gpu() && wish.as_deref() != Some("0") && ranks.takes_device_pointers(wish.as_deref() == Some("1"));
    // A batch that is streamed would be brought in once for its core, and again for its rim.
    let overlap = is_on("FULMAR_OVERLAP") && device.peak_within_limit().is_none();
    device.in_cluster(Cluster { transport: Arc::new(ranks), shared_memory, ipc_group, device_pointers, overlap })
}
