//! Feeds every parser with damaged input, and fails on a panic, a crash, a hang or runaway allocation.
//!
//! Each test runs itself again as a worker, which it watches. The inputs depend only on `FULMAR_FUZZ_SEED`. A run is
//! short unless `FULMAR_FUZZ_SECONDS` gives a time for each test. The input that failed is kept.

mod mutate;
mod targets;
#[allow(dead_code, reason = "the grid tests use the rest")]
#[path = "../grid/writers/mod.rs"]
mod writers;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use mutate::Random;
use targets::{INPUT, Target};

/// The folder of a worker; only a worker has it set.
const FOLDER: &str = "FULMAR_FUZZ_FOLDER";
/// The CPU time that one input may take, in the kernel's hundredths of a second, and the time on the clock.
const CPU_TICKS: u64 = 500;
const PATIENCE: Duration = Duration::from_secs(120);
/// How far a worker's address space may grow, in KiB. At four times this, allocations fail.
const GROWTH: u64 = 1 << 20;

macro_rules! fuzz {
    ($($name:ident: $inputs:literal,)*) => {$(
        #[test]
        fn $name() -> std::process::ExitCode {
            if let Some(code) = fulmar::grid::guard_hdf5(&[stringify!($name), "--exact", "--nocapture"]) {
                return code;
            }
            match env::var_os(FOLDER) {
                Some(folder) => work(&targets::$name(), $inputs, folder.as_ref()),
                None => watch(stringify!($name)),
            }
            std::process::ExitCode::SUCCESS
        }
    )*};
}

// With the number of inputs in a short run.
fuzz! {
    plot3d_text: 800,
    plot3d_binary: 800,
    map: 800,
    cgns_adf: 600,
    cgns_hdf5: 60,
    case: 500,
    recipe: 300,
    airfoil: 500,
}

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().expect("a setting is a whole number"))
}

fn address_space() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    status.split_once("VmPeak:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

fn work(target: &Target, short_run: usize, folder: &Path) {
    let try_input = |bytes: &[u8]| {
        // A new file, since some file systems flush one that is overwritten.
        fs::remove_file(folder.join(INPUT)).unwrap_or_default();
        fs::write(folder.join(INPUT), bytes).unwrap();
        (target.parse)(folder)
    };
    target.files.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    target.seeds.iter().for_each(|seed| assert_eq!(try_input(seed), Ok(()), "a seed must be sound"));

    let mut random = Random::new(setting("FULMAR_FUZZ_SEED").unwrap_or(1));
    let end = setting("FULMAR_FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let (before, mut tried, mut accepted) = (address_space(), 0, 0);
    while end.map_or(tried < short_run, |end| Instant::now() < end) {
        accepted += usize::from(try_input(&target.damaged(&mut random)).is_ok());
        tried += 1;
        assert!(address_space() - before < GROWTH, "input {tried} took over {GROWTH} KiB");
    }
    eprintln!("{}: {tried} inputs, {accepted} accepted", thread::current().name().unwrap_or_default());
}

/// The CPU time of a process so far.
fn ticks(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    status.rsplit_once(')')?.1.split_whitespace().skip(11).take(2).map(|field| field.parse::<u64>().ok()).sum()
}

fn watch(test: &str) {
    let folder = tempfile::Builder::new().prefix(&format!("fulmar-fuzz-{test}-")).tempdir().unwrap();
    let mut command = Command::new("sh");
    command.args(["-c", &format!("ulimit -v {}; exec \"$@\"", 4 * GROWTH), "sh"]).arg(env::current_exe().unwrap());
    command.args([test, "--exact", "--nocapture"]).env(FOLDER, folder.path()).stdout(Stdio::null());
    let mut worker = command.envs([("RAYON_NUM_THREADS", "1"), ("MALLOC_ARENA_MAX", "1")]).spawn().unwrap();

    let (input, process) = (folder.path().join(INPUT), worker.id());
    let progress =
        || (input.metadata().and_then(|input| input.modified()).ok(), ticks(process).unwrap_or(0), Instant::now());
    let mut last = progress();
    let fault = loop {
        thread::sleep(Duration::from_millis(50));
        let now = progress();
        match worker.try_wait().unwrap() {
            Some(status) if status.success() => return assert!(input.exists(), "the worker tried nothing"),
            Some(status) => break status.to_string(),
            None if now.0 != last.0 => last = now,
            None if now.1 > last.1 + CPU_TICKS || now.2 > last.2 + PATIENCE => {
                worker.kill().and_then(|()| worker.wait()).unwrap();
                break "a hang".into();
            }
            None => {}
        }
    };
    panic!("the worker ended with {fault}, on {}", folder.keep().join(INPUT).display());
}
