//! `fulmar bench`.

use std::io::{self, Write};

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};

use super::arguments::MachineArguments;
use super::{Exit, Failure, columns, end_on_signals, print, progress};
use crate::bench::{self, BENCHMARKS, Measurement};
use crate::exchange::Comm;
use crate::{DeviceChoice, Machine, Status};

#[derive(Args)]
pub struct BenchArguments {
    /// The cases to time [default: all but wing-large]
    #[arg(value_name = "NAME", ignore_case = true, value_parser = names())]
    names: Vec<String>,
    /// Print the measurements as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineArguments,
}

fn names() -> PossibleValuesParser {
    BENCHMARKS.iter().map(|benchmark| PossibleValue::new(benchmark.name).help(benchmark.title)).into()
}

pub fn bench(BenchArguments { names, json, machine }: &BenchArguments, ranks: Comm) -> Result<Exit, Failure> {
    end_on_signals()?;
    let gpu = machine.gpu_limits();
    if ranks.count() > 1 || machine.device == DeviceChoice::Hybrid || gpu.memory.is_some() {
        return Err(Failure(
            Exit::BadInput,
            "this times cases that fit on one device: leave out the launcher, `hybrid` and --gpu-memory".into(),
        ));
    }
    progress::log_to(io::stderr, true);
    let is_named = |name: &str| names.iter().any(|given| given.eq_ignore_ascii_case(name));
    let chosen: Vec<_> =
        BENCHMARKS.iter().filter(|case| is_named(case.name) || (names.is_empty() && !case.is_large)).collect();
    let report = |found: &Measurement| {
        drop(writeln!(io::stderr(), "{}: {:.2e} cells a second", found.name, found.cells_per_second))
    };
    let machine = Machine { device: machine.device, gpu, ranks, threads: machine.threads };
    let found = bench::bench(&chosen, machine, report).map_err(|error| Failure::of_run(error, "results".as_ref()))?;
    let titles =
        ["", "cells", "cells a second", "to converge", "bytes a cell", "of the roofline", "set-up"].map(String::from);
    let table = || {
        format!(
            "On {}:\n{}",
            found[0].device,
            columns(&Vec::from_iter([titles].into_iter().chain(found.iter().map(row))))
        )
    };
    print(&if *json { format!("{:#}\n", serde_json::json!(found)) } else { table() })?;
    Ok(found.iter().filter_map(|found| found.status).map(Exit::from).max().unwrap_or(Exit::Success))
}

fn row(found: &Measurement) -> [String; 7] {
    let solve = match (found.status, found.seconds.zip(found.linear_iterations)) {
        (Some(Status::Converged), Some((seconds, iterations))) => format!("{seconds:.2} s, {iterations} cycles"),
        (status, _) => status.map_or(String::new(), Status::word),
    };
    [
        found.name.into(),
        found.cells.to_string(),
        format!("{:.2e}", found.cells_per_second),
        solve,
        format!("{:.0}", found.bytes_per_cell),
        format!("{:.0}%", 100.0 * found.share_of_roofline),
        format!("{:.1} s", found.setup_seconds),
    ]
}
