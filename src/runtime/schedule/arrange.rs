//! Setting the open devices up for a case.

use super::plan::{self, GpuProfile};
use super::{Layout, Plan, Work};
use crate::runtime::device::{DeviceChoice, GpuLimits, open_gpu};
use crate::runtime::devices::{Devices, ThreadRank};
use crate::runtime::error::RuntimeError;
use crate::runtime::memory::Bytes;
use crate::runtime::profile::DeviceProfile;
use crate::runtime::protocol::{LimitMemory, Profile};

/// A run that is predicted to take longer than this may first spend a second on measuring its devices.
const LONG_RUN: f64 = 30.0;

/// What to open for a run alone: the CPU, if it is expected to finish before a GPU would.
pub fn first_choice(choice: DeviceChoice, limits: GpuLimits, work: &Work, threads: usize) -> DeviceChoice {
    let gpu = DeviceProfile { share: limits.share.unwrap_or(1.0), ..DeviceProfile::expected(None) };
    let plans = Plan::all(work, &DeviceProfile::expected(Some(threads)), &[(gpu, f64::MAX)]);
    if choice == DeviceChoice::Auto && Plan::choose(plans, choice).layout == Layout::Cpu {
        DeviceChoice::Cpu
    } else {
        choice
    }
}

/// Gives the devices that the case is to run on. It is called inside the run's pool.
pub fn arrange(device: Devices, choice: DeviceChoice, limits: GpuLimits, work: &Work) -> Result<Devices, RuntimeError> {
    match (device.comm().count(), device.own().is_gpu()) {
        (1, false) => Ok(device),
        (1, true) => in_process(device, choice, limits, work),
        _ => among_ranks(device, work),
    }
}

fn in_process(device: Devices, choice: DeviceChoice, limits: GpuLimits, work: &Work) -> Result<Devices, RuntimeError> {
    let (cpu, threads) = (fulmar_kernels::Device::cpu(), rayon::current_num_threads());
    let mut gpus = vec![device];
    for number in (1..fulmar_kernels::Device::gpu_count()).filter(|_| choice == DeviceChoice::Hybrid) {
        let gpu = open_gpu(number, limits).inspect_err(|reason| tracing::warn!("GPU {number} is left out: {reason}"));
        gpus.extend(gpu.map(Devices::from));
    }
    let available = |gpu: &Devices| gpu.gpu_memory(limits);
    let plan = |may_measure: bool| -> Result<_, RuntimeError> {
        let with_memory = |gpu: &Devices| {
            Ok((DeviceProfile { start: 0.0, ..DeviceProfile::of(gpu.own(), may_measure)? }, available(gpu) as f64))
        };
        let (cpu, gpus_available) = (
            DeviceProfile::of(&cpu, may_measure)?,
            gpus.iter().map(with_memory).collect::<Result<Vec<GpuProfile>, RuntimeError>>()?,
        );
        let is_sure = cpu.is_measured && gpus_available[0].0.is_measured;
        Ok((Plan::choose(Plan::all(work, &cpu, &gpus_available), choice), is_sure))
    };
    let plan = match plan(choice == DeviceChoice::Hybrid)? {
        (rough, false) if choice == DeviceChoice::Auto && (rough.layout != Layout::Gpu || rough.seconds > LONG_RUN) => {
            plan(true)?.0
        }
        (plan, _) => plan,
    };
    tracing::debug!("{plan:?}");
    match plan.layout {
        Layout::Cpu => Ok(cpu.into()),
        Layout::Gpu => Ok(gpus.swap_remove(0)),
        Layout::Streamed { batches } => {
            let bytes = available(&gpus[0]);
            tracing::info!(
                "what does not fit in {} of the GPU is streamed through it, in {batches} batch(es)",
                Bytes(bytes as f64)
            );
            streamed(gpus[0].own(), bytes, batches, work.size.explicit)
        }
        Layout::Hybrid { shares } => {
            tracing::info!("the CPU starts with {:.0}% of the cells", 100.0 * shares[gpus.len()]);
            let devices =
                gpus.iter().map(|gpu| (gpu.own().clone(), 1)).chain([(cpu, threads.saturating_sub(gpus.len()).max(1))]);
            let rank = |((device, threads), weight)| ThreadRank { device, threads, weight, gpu_memory: limits.memory };
            let mut both = Devices::of_threads(devices.zip(shares).map(rank).collect())?;
            both.balances = choice == DeviceChoice::Hybrid;
            Ok(both)
        }
    }
}

/// Batches that share so many bytes of a device.
pub(super) fn streamed(
    device: &fulmar_kernels::Device,
    bytes: u64,
    batches: usize,
    is_explicit: bool,
) -> Result<Devices, RuntimeError> {
    let (limited, threads) =
        (device.within(bytes as usize, is_explicit)?, rayon::current_num_threads().div_ceil(batches));
    let rank = |_| Ok(ThreadRank { device: limited.sibling()?, threads, weight: 1.0, gpu_memory: Some(bytes) });
    Devices::of_threads((0..batches).map(rank).collect::<Result<_, RuntimeError>>()?)
}

/// Unless the user has given weights, ranks on unlike devices get cells by their predicted speeds. Those whose cells may
/// not fit on their GPU stream them.
fn among_ranks(mut device: Devices, work: &Work) -> Result<Devices, RuntimeError> {
    let kinds: Vec<_> =
        device.ranks.iter().map(|info| (info.name.clone(), info.gpu.is_none().then_some(info.threads))).collect();
    let memory = device.memory();
    let sharers = |rank: usize| memory.iter().filter(|other| other.gpu == memory[rank].gpu).count() as f64;
    if device.ranks.iter().all(|info| info.weight.is_none()) && kinds.iter().any(|kind| *kind != kinds[0]) {
        let (cells, mut rates) = (work.size.cells as f64 / kinds.len() as f64, Vec::new());
        for (rank, profile) in device.workers.broadcast(|| Profile { afresh: false })?.into_iter().enumerate() {
            let share = if memory[rank].gpu.is_some() { sharers(rank).recip() } else { 1.0 };
            rates.push(share / work.on(&profile, cells).seconds());
        }
        // Devices of one kind differ only by the noise of their measurement.
        for (info, kind) in device.ranks.iter_mut().zip(&kinds) {
            let alike: Vec<_> =
                rates.iter().zip(&kinds).filter(|(_, other)| *other == kind).map(|(rate, _)| rate).collect();
            info.weight = Some(alike.iter().copied().sum::<f64>() / alike.len() as f64);
        }
    }
    let (memory, total) = (device.memory(), device.weights().iter().sum::<f64>());
    let limit = |rank: usize| {
        let available = memory[rank].gpu_memory(&memory)?;
        plan::batches(work, memory[rank].weight / total, available).map(|_| available as u64)
    };
    device.workers.scatter(|rank| Ok(LimitMemory { bytes: limit(rank) }))?;
    Ok(device)
}
