//! The options that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use clap::Args;

use crate::case::{Case, CaseError};
use crate::exchange::Comm;
use crate::output::Earlier;
use crate::run::Options;
use crate::runtime::{DeviceChoice, GpuLimits};

const MAX_THREADS: usize = 1024;

#[derive(Args)]
pub struct CaseArguments {
    /// The case file
    #[arg(value_name = "CASE.toml")]
    file: PathBuf,
    /// The folder for the results [default: results/CASE]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Override a key of the case; may be repeated
    #[arg(long, value_name = "table.key=value")]
    set: Vec<String>,
}

impl CaseArguments {
    pub fn read(&self) -> Result<Case, CaseError> {
        Case::read(&self.file, &self.set.iter().map(String::as_str).collect::<Vec<_>>())
    }

    pub fn out(&self) -> PathBuf {
        self.out.clone().unwrap_or_else(|| Path::new("results").join(self.file.file_stem().unwrap_or_default()))
    }
}

#[derive(Args)]
pub struct CheckArguments {
    #[command(flatten)]
    pub case: CaseArguments,
    /// Print the whole report as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct MachineArguments {
    /// Where to solve; auto takes what is predicted to be fastest
    #[arg(long, value_name = "auto|cpu|gpu|hybrid", default_value = "auto", value_parser = device)]
    pub device: DeviceChoice,
    /// CPU threads of each rank [default: its share of the cores that it may use]
    #[arg(long, value_name = "N", value_parser = count)]
    pub threads: Option<NonZeroUsize>,
    /// The most of each GPU's memory to take, such as 4GB; the rest is streamed or goes to the CPU
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    gpu_memory: Option<u64>,
    /// The share of each GPU's multiprocessors to use, such as 0.25
    #[arg(long, value_name = "SHARE", value_parser = share)]
    gpu_share: Option<f64>,
}

impl MachineArguments {
    pub fn gpu_limits(&self) -> GpuLimits {
        GpuLimits { memory: self.gpu_memory, share: self.gpu_share }
    }
}

#[derive(Args)]
pub struct RunArguments {
    #[command(flatten)]
    pub case: CaseArguments,
    #[command(flatten)]
    pub machine: MachineArguments,
    /// Continue from the checkpoint, or start afresh if there is none
    #[arg(long, conflicts_with = "overwrite")]
    resume: bool,
    /// Replace earlier results
    #[arg(long)]
    overwrite: bool,
}

impl RunArguments {
    pub fn options<'a>(&self, out: &'a Path, ranks: Comm, interrupt: &'a AtomicBool) -> Options<'a> {
        let earlier = match (self.resume, self.overwrite) {
            (true, _) => Earlier::Resume,
            (_, true) => Earlier::Overwrite,
            _ => Earlier::Refuse,
        };
        let machine = &self.machine;
        Options {
            out,
            earlier,
            device: machine.device,
            gpu: machine.gpu_limits(),
            threads: machine.threads,
            ranks,
            interrupt,
        }
    }
}

fn device(word: &str) -> Result<DeviceChoice, String> {
    match word.to_lowercase().as_str() {
        "auto" => Ok(DeviceChoice::Auto),
        "cpu" => Ok(DeviceChoice::Cpu),
        "gpu" => Ok(DeviceChoice::Gpu),
        "hybrid" => Ok(DeviceChoice::Hybrid),
        _ => Err("expected auto, cpu, gpu or hybrid".into()),
    }
}

pub fn count(number: &str) -> Result<NonZeroUsize, String> {
    let threads = number.parse::<NonZeroUsize>().ok().filter(|threads| threads.get() <= MAX_THREADS);
    threads.ok_or_else(|| format!("expected a number from 1 to {MAX_THREADS}"))
}

fn bytes(size: &str) -> Result<u64, String> {
    let bytes = size.parse::<bytesize::ByteSize>().ok().map(|size| size.as_u64()).filter(|&bytes| bytes >= 1_000_000);
    bytes.ok_or_else(|| "expected a size of at least 1MB, with its unit, such as 500MB or 4GiB".into())
}

fn share(number: &str) -> Result<f64, String> {
    let (digits, whole) = number.strip_suffix('%').map_or((number, 1.0), |digits| (digits, 100.0));
    let share = digits.trim().parse::<f64>().ok().map(|number| number / whole);
    share
        .filter(|&share| share > 0.0 && share <= 1.0)
        .ok_or_else(|| "expected a share above 0 and up to 1, or up to 100%".into())
}
