//! `fulmar probe`: measuring all that a machine or a job has, and what a case would take on it.

use std::io::{self, Read, Write};
use std::process::{self, Stdio};
use std::time::Instant;

use serde::Serialize;

use super::plan::Card;
use super::{Plan, Work};
use crate::exchange::Comm;
use crate::runtime::{Command, DeviceChoice, DeviceProfile, Devices, GpuLimits, Response, open_gpu};
use crate::solver::SolverError;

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
    pub abilities: DeviceProfile,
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
    pub abilities: DeviceProfile,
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

/// Measures afresh, and caches the results. `rival` starts a process that calls [`be_rival`].
pub fn probe(
    (choice, limits): (DeviceChoice, GpuLimits),
    ranks: Comm,
    work: Option<&Work>,
    rival: Option<process::Command>,
) -> Result<ProbeReport, SolverError> {
    if ranks.count() > 1 {
        return probe_job(Devices::open_within(choice, limits, ranks)?);
    }
    let (cpu, mut findings) = (DeviceProfile::measure(&fulmar_kernels::Device::cpu(), None)?, ProbeReport::default());
    let (mut cards, mut rival): (Vec<Card>, _) = (Vec::new(), rival);
    for turn in (0..)
        .take_while(|&turn| choice != DeviceChoice::Cpu && (turn == 0 || turn < fulmar_kernels::Device::gpu_count()))
    {
        let started = Instant::now();
        let gpu = match open_gpu(turn, limits) {
            Ok(gpu) => gpu,
            Err(absence) => {
                findings.no_gpu = Some(absence.to_string());
                continue;
            }
        };
        let abilities = DeviceProfile::measure(&gpu, Some(started.elapsed().as_secs_f64()))?;
        let room = Devices::from(gpu.clone()).gpu_room(limits);
        cards.push((DeviceProfile { share: gpu.share(), ..abilities.clone() }, room as f64));
        let switch = rival.take().map(|rival| switch_seconds(&gpu.bare().map_err(io::Error::other)?, rival));
        findings.gpus.push(GpuReport {
            abilities,
            multiprocessors: gpu.multiprocessors().unwrap_or(0),
            free_memory: gpu.free_memory().unwrap_or(0),
            mps: gpu.gpu_identity().is_some_and(|identity| identity.mps),
            nvrtc: gpu.nvrtc().unwrap_or_default(),
            switch: switch.and_then(|switch| {
                switch.inspect_err(|error| tracing::warn!("no second process could use the GPU: {error}")).ok()
            }),
        });
    }
    findings.plans = work.map_or(Vec::new(), |work| Plan::all(work, &cpu, &cards));
    findings.chosen = work.map(|_| Plan::choose(findings.plans.clone(), choice));
    Ok(ProbeReport { cpu: Some(cpu), ..findings })
}

/// The ranks measure at the same time, so those of a machine share its memory's bandwidth as they will in a run.
fn probe_job(mut device: Devices) -> Result<ProbeReport, SolverError> {
    let mut findings = ProbeReport::default();
    for (rank, reply) in device.command(|_| Command::Probe { afresh: true })?.into_iter().enumerate() {
        let (Response::Probed(abilities), seat) = (reply, &device.seats[rank]) else {
            unreachable!("an order has one kind of reply")
        };
        findings.ranks.push(RankReport {
            abilities: *abilities,
            machine: seat.machine,
            mps: seat.gpu.map(|gpu| gpu.mps),
        });
    }
    let neighbour = device.seats.iter().skip(1).position(|seat| seat.machine == 0).map(|before| before + 1);
    let firsts = (1..device.seats.len()).filter(|&rank| device.seats[rank].machine == rank);
    for to_rank in neighbour.into_iter().chain(firsts) {
        let ranks = device.ranks();
        let [latency, long] = [(8, ROUNDS), (LONG_MESSAGE, 10)].map(|(bytes, rounds)| {
            ranks.send(to_rank, &Command::Echo(rounds));
            ranks.time_echoes(to_rank, bytes, rounds)
        });
        findings.links.push(Link { to_rank, latency, bandwidth: LONG_MESSAGE as f64 / long });
    }
    Ok(findings)
}

/// Two processes launch in turn. Against the same with the rival only answering, a round has two switches more, and one
/// launch.
fn switch_seconds(gpu: &fulmar_kernels::Device, mut rival: process::Command) -> io::Result<f64> {
    let mut child = rival.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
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
pub fn be_rival() -> io::Result<()> {
    let gpu = fulmar_kernels::Device::gpu(0).map_err(io::Error::other)?;
    for byte in io::stdin().lock().bytes() {
        if byte? != 0 {
            gpu.ping().map_err(io::Error::other)?;
        }
        io::stdout().write_all(&[0]).and_then(|()| io::stdout().flush())?;
    }
    Ok(())
}
