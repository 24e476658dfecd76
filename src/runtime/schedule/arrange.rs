//! Setting the open devices up for a case.

use super::plan::{self, Card};
use super::{Layout, Plan, Work};
use crate::runtime::Devices;
use crate::runtime::{Bytes, Command, DeviceChoice, DeviceProfile, GpuLimits, Response, ThreadRank, open_gpu};
use crate::solver::SolverError;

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
pub fn arrange(device: Devices, choice: DeviceChoice, limits: GpuLimits, work: &Work) -> Result<Devices, SolverError> {
    match (device.ranks().count(), device.own().is_gpu()) {
        (1, false) => Ok(device),
        (1, true) => in_process(device, choice, limits, work),
        _ => among_ranks(device, work),
    }
}

fn in_process(device: Devices, choice: DeviceChoice, limits: GpuLimits, work: &Work) -> Result<Devices, SolverError> {
    let (cpu, threads) = (fulmar_kernels::Device::cpu(), rayon::current_num_threads());
    let mut gpus = vec![device];
    for turn in (1..fulmar_kernels::Device::gpu_count()).filter(|_| choice == DeviceChoice::Hybrid) {
        let gpu = open_gpu(turn, limits).inspect_err(|absence| tracing::warn!("GPU {turn} is left out: {absence}"));
        gpus.extend(gpu.map(Devices::from));
    }
    let room = |gpu: &Devices| gpu.gpu_room(limits);
    let plan = |may_measure: bool| -> Result<_, SolverError> {
        let card = |gpu: &Devices| {
            Ok((DeviceProfile { start: 0.0, ..DeviceProfile::of(gpu.own(), may_measure)? }, room(gpu) as f64))
        };
        let (cpu, cards) =
            (DeviceProfile::of(&cpu, may_measure)?, gpus.iter().map(card).collect::<Result<Vec<Card>, SolverError>>()?);
        let is_sure = cpu.is_measured && cards[0].0.is_measured;
        Ok((Plan::choose(Plan::all(work, &cpu, &cards), choice), is_sure))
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
            let bytes = room(&gpus[0]);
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
            let member =
                |((device, threads), weight)| ThreadRank { device, threads, weight, gpu_memory: limits.memory };
            let mut crew = Devices::of_crew(devices.zip(shares).map(member).collect())?;
            crew.balances = choice == DeviceChoice::Hybrid;
            Ok(crew)
        }
    }
}

/// Batches that share so many bytes of a device.
pub(super) fn streamed(
    device: &fulmar_kernels::Device,
    bytes: u64,
    batches: usize,
    is_explicit: bool,
) -> Result<Devices, SolverError> {
    let (limited, threads) =
        (device.within(bytes as usize, is_explicit)?, rayon::current_num_threads().div_ceil(batches));
    let member = |_| Ok(ThreadRank { device: limited.sibling()?, threads, weight: 1.0, gpu_memory: Some(bytes) });
    Devices::of_crew((0..batches).map(member).collect::<Result<_, SolverError>>()?)
}

/// Unless the user has given weights, ranks on unlike devices get cells by their predicted speeds. Those whose cells may
/// not fit on their GPU stream them.
fn among_ranks(mut device: Devices, work: &Work) -> Result<Devices, SolverError> {
    let kinds: Vec<_> =
        device.seats.iter().map(|seat| (seat.name.clone(), seat.gpu.is_none().then_some(seat.threads))).collect();
    let tenants = device.tenants();
    let sharers = |rank: usize| tenants.iter().filter(|other| other.gpu == tenants[rank].gpu).count() as f64;
    if device.seats.iter().all(|seat| seat.weight.is_none()) && kinds.iter().any(|kind| *kind != kinds[0]) {
        let (cells, mut rates) = (work.size.cells as f64 / kinds.len() as f64, Vec::new());
        for (rank, reply) in device.command(|_| Command::Probe { afresh: false })?.into_iter().enumerate() {
            let Response::Probed(abilities) = reply else { unreachable!("an order has one kind of reply") };
            let share = if tenants[rank].gpu.is_some() { sharers(rank).recip() } else { 1.0 };
            rates.push(share / work.on(&abilities, cells).seconds());
        }
        // Devices of one kind differ only by the noise of their measurement.
        for (seat, kind) in device.seats.iter_mut().zip(&kinds) {
            let alike: Vec<_> =
                rates.iter().zip(&kinds).filter(|(_, other)| *other == kind).map(|(rate, _)| rate).collect();
            seat.weight = Some(alike.iter().copied().sum::<f64>() / alike.len() as f64);
        }
    }
    let (tenants, total) = (device.tenants(), device.weights().iter().sum::<f64>());
    let limit = |rank: usize| {
        let room = tenants[rank].gpu_room(&tenants)?;
        plan::batches(work, tenants[rank].weight / total, room).map(|_| room as u64)
    };
    device.command(|rank| Command::Limit(limit(rank)))?;
    Ok(device)
}
