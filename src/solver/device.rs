//! Choosing where each rank solves.

use std::sync::Arc;

use fulmar_kernels::{Absence, Cluster, GpuIdentity};
use serde::{Deserialize, Serialize};

use super::memory::{Room, Shortage, Tenant};
use super::orders::{Hand, Order, Reply};
use super::{Result, SolverError};
use crate::case::Size;
use crate::exchange::Ranks;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeviceChoice {
    /// A GPU if one can be used, and otherwise the CPU.
    Auto,
    Cpu,
    Gpu,
}

/// On each rank: the CPU, with the threads of the current `rayon` pool, or one GPU.
pub struct Device {
    pub(super) hand: Hand,
    /// Each rank's share of the cells is in proportion to its weight.
    pub(super) weights: Vec<f64>,
    pub(super) tenants: Vec<Tenant>,
}

/// What a rank has opened.
#[derive(Serialize, Deserialize)]
pub struct Seat {
    machine: usize,
    name: String,
    gpu: Option<GpuIdentity>,
    /// Why `auto` took no GPU, and whether the user can mend that.
    passed_over: Option<(String, bool)>,
    weight: f64,
    room: Room,
}

impl Device {
    /// Called on the master. Logs the choice, and the reason if a GPU was passed over. Starting a GPU takes some tenths
    /// of a second.
    pub fn open(choice: DeviceChoice, ranks: Ranks) -> Result<Self> {
        let mut hand = Hand::new(ranks, None);
        let replies: Vec<_> = hand.command(|_| Order::Open(choice))?.collect();
        let seat = |(rank, reply)| match reply {
            Reply::Opened(seat) => seat.map_err(|reason| SolverError::NoGpu(ranks.about(rank, &reason))),
            _ => unreachable!("an order has one kind of reply"),
        };
        let seats = replies.into_iter().enumerate().map(seat).collect::<Result<Vec<_>>>()?;
        log(&seats, ranks);
        Ok(Self { hand, weights: seats.iter().map(|seat| seat.weight).collect(), tenants: tenants(&seats) })
    }

    /// The same devices, for a run that starts after this one's has ended.
    pub fn again(&self) -> Self {
        let hand = Hand::new(self.hand.ranks, self.hand.device.clone());
        Self { hand, weights: self.weights.clone(), tenants: self.tenants.clone() }
    }

    /// Refuses a case that cannot fit in the memory that the ranks had when they opened their devices. Gives the
    /// shortage of one that may not.
    pub fn admit(&self, size: Size) -> Result<Option<Shortage>> {
        match Shortage::worst(size, &self.tenants) {
            Some(shortage) if shortage.is_certain() => Err(SolverError::Memory(shortage)),
            doubt => Ok(doubt),
        }
    }

    /// The master's: `cpu` or `gpu`.
    pub fn kind(&self) -> &'static str {
        if self.own().is_gpu() { "gpu" } else { "cpu" }
    }

    /// The model of the master's GPU, or its CPU's instruction set.
    pub fn name(&self) -> String {
        self.own().name().to_owned()
    }

    fn own(&self) -> &fulmar_kernels::Device {
        self.hand.device.as_ref().expect("a device is open")
    }
}

/// For one rank alone.
impl From<fulmar_kernels::Device> for Device {
    fn from(device: fulmar_kernels::Device) -> Self {
        Self { hand: Hand::new(Ranks::alone(), Some(device)), weights: vec![1.0], tenants: Vec::new() }
    }
}

/// Opens this rank's device. The ranks of a machine take its GPUs in turn.
pub fn open(choice: DeviceChoice, ranks: Ranks) -> std::result::Result<(fulmar_kernels::Device, Seat), Absence> {
    let ((machine, local_rank), cpu) = (ranks.machine(), fulmar_kernels::Device::cpu());
    let (mut device, passed_over) =
        match (choice, (choice != DeviceChoice::Cpu).then(|| fulmar_kernels::Device::gpu(local_rank))) {
            (_, None) => (cpu, None),
            (_, Some(Ok(gpu))) => (gpu, None),
            (DeviceChoice::Gpu, Some(Err(absence))) => return Err(absence),
            (_, Some(Err(absence))) => (cpu, Some((absence.to_string(), matches!(absence, Absence::Unusable(_))))),
        };
    if ranks.count() > 1 {
        let is_on = |variable| std::env::var(variable).map_or(true, |value| value != "0");
        let ipc_group = is_on("FULMAR_IPC").then_some(machine as u64);
        let device_pointers = device.is_gpu() && is_on("FULMAR_DEVICE_POINTERS") && ranks.takes_device_pointers();
        let (transport, overlap) = (Arc::new(ranks), is_on("FULMAR_OVERLAP"));
        device = device.in_cluster(Cluster { transport, ipc_group, device_pointers, overlap });
    }
    let weight = std::env::var("FULMAR_WEIGHT").map_or(1.0, |text| match text.trim().parse() {
        Ok(weight) if (1e-3..=1e3).contains(&weight) => weight,
        _ => ranks.abort(format!("FULMAR_WEIGHT is `{text}`, but must be a number from 0.001 to 1000")),
    });
    let room = Room { gpu: device.free_memory().map(|bytes| bytes as u64), ..Room::of_host() };
    let seat = Seat { machine, name: device.name().to_owned(), gpu: device.gpu_identity(), passed_over, weight, room };
    Ok((device, seat))
}

fn tenants(seats: &[Seat]) -> Vec<Tenant> {
    let first_on = |gpu: GpuIdentity| seats.iter().position(|seat| seat.gpu.is_some_and(|own| own.uuid == gpu.uuid));
    let tenant = |seat: &Seat| Tenant {
        machine: seat.machine,
        gpu: seat.gpu.and_then(first_on),
        weight: seat.weight,
        room: seat.room,
    };
    seats.iter().map(tenant).collect()
}

/// Says once for each machine why it has no GPU or shares one badly, and then who has what.
fn log(seats: &[Seat], ranks: Ranks) {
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
    if seats.iter().all(|seat| seat.gpu.is_none()) || seats.len() == 1 {
        let (kind, on) = (if seats[0].gpu.is_some() { "gpu" } else { "cpu" }, format!(", on {} ranks", seats.len()));
        return tracing::info!("device: {kind} ({}){}", seats[0].name, if seats.len() > 1 { &on } else { "" });
    }
    let mut time_sliced = false;
    for (rank, Seat { machine, name, gpu, .. }) in seats.iter().enumerate() {
        let device = gpu.map_or("cpu".into(), |gpu| {
            let shared = seats.iter().filter(|other| other.gpu.is_some_and(|other| other.uuid == gpu.uuid)).count() > 1;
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
