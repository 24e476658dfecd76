//! `fulmar probe`: measuring all that a machine or a job has, and what a case would take on it.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde::Serialize;

use super::plan::GpuProfile;
use super::{Plan, Work};
use crate::exchange::Comm;
use crate::runtime::device::{DeviceChoice, GpuLimits, open_gpu};
use crate::runtime::devices::Devices;
use crate::runtime::error::RuntimeError;
use crate::runtime::profile::DeviceProfile;
use crate::runtime::protocol::{Echo, Message, Profile};

/// The bytes of a long message between ranks.
const LONG_MESSAGE: usize = 1 << 22;
const ROUNDS: usize = 200;

#[derive(Clone, Debug, Default, Serialize)]
pub struct ProbeReport {
    /// Of a process alone.
    pub cpu: Option<DeviceProfile>,
    pub gpus: Vec<GpuReport>,
    /// Why there are none.
    pub no_gpu: Option<String>,
    /// Of a job: its ranks, and the way from the first to one other on each machine.
    pub ranks: Vec<RankReport>,
    pub links: Vec<Link>,
    /// For a case: each way to run it here, and the one that `auto` would take.
    pub plans: Vec<Plan>,
    pub chosen: Option<Plan>,
}

#[derive(Clone, Debug, Serialize)]
pub struct GpuReport {
    #[serde(flatten)]
    pub profile: DeviceProfile,
    pub multiprocessors: usize,
    pub free_memory: usize,
    pub mps: bool,
    /// Its version and path.
    pub nvrtc: String,
    /// The seconds that the GPU takes to turn to another process's work.
    pub switch: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RankReport {
    #[serde(flatten)]
    pub profile: DeviceProfile,
    /// The first rank there.
    pub machine: usize,
    pub mps: Option<bool>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Link {
    pub to_rank: usize,
    /// Seconds one way, and bytes a second.
    pub latency: f64,
    pub bandwidth: f64,
}

/// Measures afresh, and caches the results. `second_process` starts a process that calls [`be_second_process`].
pub fn probe(
    (choice, limits): (DeviceChoice, GpuLimits),
    ranks: Comm,
    work: Option<&Work>,
    second_process: Option<Command>,
) -> Result<ProbeReport, RuntimeError> {
    if ranks.count() > 1 {
        return probe_job(Devices::open(choice, limits, ranks)?);
    }
    let (cpu, mut report) = (DeviceProfile::measure(&fulmar_kernels::Device::cpu(), None)?, ProbeReport::default());
    let (mut gpus_available, mut second_process): (Vec<GpuProfile>, _) = (Vec::new(), second_process);
    for number in (0..).take_while(|&number| {
        choice != DeviceChoice::Cpu && (number == 0 || number < fulmar_kernels::Device::gpu_count())
    }) {
        let started = Instant::now();
        let gpu = match open_gpu(number, limits) {
            Ok(gpu) => gpu,
            Err(reason) => {
                report.no_gpu = Some(reason.to_string());
                continue;
            }
        };
        let profile = DeviceProfile::measure(&gpu, Some(started.elapsed().as_secs_f64()))?;
        let available = Devices::from(gpu.clone()).gpu_memory(limits);
        gpus_available.push((DeviceProfile { share: gpu.share(), ..profile.clone() }, available as f64));
        let switch = second_process
            .take()
            .map(|second_process| switch_seconds(&gpu.bare().map_err(io::Error::other)?, second_process));
        report.gpus.push(GpuReport {
            profile,
            multiprocessors: gpu.multiprocessors().unwrap_or(0),
            free_memory: gpu.free_memory().unwrap_or(0),
            mps: gpu.gpu_identity().is_some_and(|identity| identity.mps),
            nvrtc: gpu.nvrtc().unwrap_or_default(),
            switch: switch.and_then(|switch| {
                switch.inspect_err(|error| tracing::warn!("no second process could use the GPU: {error}")).ok()
            }),
        });
    }
    report.plans = work.map_or(Vec::new(), |work| Plan::all(work, &cpu, &gpus_available));
    report.chosen = work.map(|_| Plan::choose(report.plans.clone(), choice));
    Ok(ProbeReport { cpu: Some(cpu), ..report })
}

/// The ranks measure at the same time, so those of a machine share its memory's bandwidth as they will in a run.
fn probe_job(mut device: Devices) -> Result<ProbeReport, RuntimeError> {
    let mut report = ProbeReport::default();
    for (profile, info) in device.workers.broadcast(|| Profile { afresh: true })?.into_iter().zip(&device.ranks) {
        report.ranks.push(RankReport { profile, machine: info.machine, mps: info.gpu.map(|gpu| gpu.mps) });
    }
    let neighbour = device.ranks.iter().skip(1).position(|info| info.machine == 0).map(|before| before + 1);
    let firsts = (1..device.ranks.len()).filter(|&rank| device.ranks[rank].machine == rank);
    for to_rank in neighbour.into_iter().chain(firsts) {
        let ranks = device.comm();
        let [latency, long] = [(8, ROUNDS), (LONG_MESSAGE, 10)].map(|(bytes, rounds)| {
            ranks.send(to_rank, &Message::from(Echo { rounds }));
            ranks.time_echoes(to_rank, bytes, rounds)
        });
        report.links.push(Link { to_rank, latency, bandwidth: LONG_MESSAGE as f64 / long });
    }
    Ok(report)
}

/// Two processes launch in turn. Against the same with the second only answering, a round has two switches more, and one
/// launch.
fn switch_seconds(gpu: &fulmar_kernels::Device, mut second_process: Command) -> io::Result<f64> {
    let mut child = second_process.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (mut to, mut from) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let mut median = |order: Option<u8>| {
        let mut round = || {
            let started = Instant::now();
            gpu.ping().map_err(io::Error::other)?;
            order.map_or(Ok(()), |order| to.write_all(&[order]).and_then(|()| from.read_exact(&mut [0])))?;
            Ok(started.elapsed().as_secs_f64())
        };
        let mut seconds = (0..ROUNDS).map(|_| round()).collect::<io::Result<Vec<_>>>()?;
        io::Result::Ok(*seconds.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1)
    };
    let times = [Some(1), Some(0), None].map(&mut median);
    drop(to);
    child.wait()?;
    let [both, answered, launch] = times;
    Ok(((both? - answered? - launch?) / 2.0).max(0.0))
}

/// Answers each byte of the standard input, after a launch on the first GPU if the byte is not zero.
pub fn be_second_process() -> io::Result<()> {
    let gpu = fulmar_kernels::Device::gpu(0, Default::default()).map_err(io::Error::other)?;
    for byte in io::stdin().lock().bytes() {
        if byte? != 0 {
            gpu.ping().map_err(io::Error::other)?;
        }
        io::stdout().write_all(&[0]).and_then(|()| io::stdout().flush())?;
    }
    Ok(())
}
