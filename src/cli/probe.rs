//! `fulmar probe`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use clap::Args;
use fulmar_kernels::Device;

use super::arguments::MachineArguments;
use super::{Exit, Failure, end_on_signals, print, progress};
use crate::api::{Context, Machine};
use crate::case::Case;
use crate::exchange::Comm;
use crate::runtime::DeviceProfile;
use crate::runtime::schedule::{self, Layout, Limit, Plan, ProbeReport, Work};

#[derive(Args)]
pub struct ProbeArguments {
    /// A case whose time is to be predicted
    #[arg(value_name = "CASE.toml")]
    case: Option<PathBuf>,
    /// Override a key of the case; may be repeated
    #[arg(long, value_name = "table.key=value", requires = "case")]
    set: Vec<String>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Only name each GPU and its NVRTC, or say why it cannot be used
    #[arg(long, conflicts_with_all = ["case", "json"])]
    pub list_gpus: bool,
    #[command(flatten)]
    pub machine: MachineArguments,
    /// Be the second process with which a switch of contexts is timed
    #[arg(long, hide = true)]
    second_process: bool,
}

pub fn probe(arguments: &ProbeArguments, ranks: Comm) -> Result<Exit, Failure> {
    end_on_signals()?;
    if arguments.second_process {
        return schedule::be_second_process()
            .map(|()| Exit::Success)
            .map_err(|error| Failure(Exit::Failed, error.to_string()));
    } else if arguments.list_gpus {
        return list_gpus();
    } else if arguments.case.is_some() && ranks.count() > 1 {
        return Err(Failure(
            Exit::BadInput,
            "a case's time is predicted for one process: leave out the launcher, or the case".into(),
        ));
    }
    progress::log_to(std::io::stderr, true);
    let (machine, set) = (&arguments.machine, Vec::from_iter(arguments.set.iter().map(String::as_str)));
    let setup = arguments.case.as_ref().map(|path| Case::read(path, &set)?.load()).transpose();
    let work = setup.map_err(|error| Failure(Exit::BadInput, error.to_string()))?.map(|setup| Work::of(&setup));
    let mut second_process = std::env::current_exe().ok().map(Command::new);
    second_process.as_mut().map(|second_process| second_process.args(["probe", "--rival"]));
    let measure = || schedule::probe((machine.device, machine.gpu_limits()), ranks, work.as_ref(), second_process);
    let report = Context::new(Machine { ranks, threads: machine.threads, ..Machine::default() })
        .and_then(|context| Ok(context.run(measure)?));
    let report = report.map_err(|error| Failure(Exit::Failed, error.to_string()))?;
    print(&if arguments.json {
        format!("{:#}\n", serde_json::json!(report))
    } else {
        describe(&report).expect("a string takes any text")
    })
}

fn list_gpus() -> Result<Exit, Failure> {
    for number in 0..Device::gpu_count().max(1) {
        let gpu =
            Device::gpu(number, Default::default()).map_err(|reason| Failure(Exit::Failed, reason.to_string()))?;
        print(&format!("GPU {number}: {}, with {}\n", gpu.name(), gpu.nvrtc().unwrap_or_default()))?;
    }
    Ok(Exit::Success)
}

fn describe(
    ProbeReport { cpu, gpus, no_gpu, ranks, links, plans, chosen }: &ProbeReport,
) -> Result<String, std::fmt::Error> {
    let (mut text, on_off) = (String::new(), |on| if on { "on" } else { "off" });
    if let Some(cpu) = cpu {
        writeln!(text, "CPU: {}", speeds(cpu))?;
    }
    for (number, gpu) in gpus.iter().enumerate() {
        writeln!(text, "GPU {number}: {}", speeds(&gpu.profile))?;
        let switch =
            gpu.switch.map_or(String::new(), |seconds| format!(", a switch between processes {:.0} us", seconds * 1e6));
        writeln!(
            text,
            "  {} multiprocessors, {:.1} GB free, MPS {}",
            gpu.multiprocessors,
            gpu.free_memory as f64 / 1e9,
            on_off(gpu.mps)
        )?;
        writeln!(text, "  kernels are compiled by {}", gpu.nvrtc)?;
        writeln!(text, "  starting takes {:.2} s{switch}", gpu.profile.start)?;
        writeln!(text, "  GB/s in copies of      pinned: up   down   pageable: up   down")?;
        for link in &gpu.profile.transfers {
            let [a, b, c, d] =
                [link.pinned_up, link.pinned_down, link.pageable_up, link.pageable_down].map(|speed| speed / 1e9);
            writeln!(text, "  {:>13} KiB {a:>15.1} {b:>6.1} {c:>14.1} {d:>6.1}", link.bytes >> 10)?;
        }
    }
    no_gpu.iter().try_for_each(|reason| writeln!(text, "No GPU: {reason}"))?;
    for (number, rank) in ranks.iter().enumerate() {
        let mps = rank.mps.map_or(String::new(), |on| format!("; MPS {}", on_off(on)));
        writeln!(text, "Rank {number}, on the machine of rank {}: {}{mps}", rank.machine, speeds(&rank.profile))?;
    }
    for link in links {
        writeln!(text, "MPI to rank {}: {:.1} us, {:.1} GB/s", link.to_rank, link.latency * 1e6, link.bandwidth / 1e9)?;
    }
    plans.iter().try_for_each(|plan| {
        writeln!(text, "{}{}", prediction(plan), if Some(plan) == chosen.as_ref() { " (chosen)" } else { "" })
    })?;
    Ok(text)
}

fn speeds(DeviceProfile { name, threads, speeds, .. }: &DeviceProfile) -> String {
    format!(
        "{name}{}\n  memory {:.0} GB/s; {:.0} Gflop/s in f64, {:.0} in f32; a launch {:.1} us, {:.1} with its result",
        threads.map_or(String::new(), |threads| format!(", {threads} thread(s)")),
        speeds.bandwidth / 1e9,
        speeds.f64_rate / 1e9,
        speeds.f32_rate / 1e9,
        speeds.launch * 1e6,
        speeds.round_trip * 1e6
    )
}

fn prediction(Plan { layout, iteration, seconds }: &Plan) -> String {
    let place = match layout {
        Layout::Cpu => "On the CPU".into(),
        Layout::Gpu => "On the GPU".into(),
        Layout::Streamed { batches } => format!("Streamed through the GPU in {batches} batch(es)"),
        Layout::Hybrid { shares } => format!("Hybrid, with {:.0}% on the CPU", 100.0 * shares[shares.len() - 1]),
    };
    let limit = match iteration.limit {
        Limit::MemoryBandwidth => "the memory's bandwidth",
        Limit::Arithmetic => "arithmetic",
        Limit::Latency => "latency",
        Limit::Link => "the link to the host",
    };
    format!(
        "{place}: {:.2} ms an iteration, limited by {limit}; roughly {seconds:.1} s in all",
        iteration.seconds * 1e3
    )
}
