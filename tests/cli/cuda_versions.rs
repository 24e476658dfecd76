//! Old and new drivers, GPUs and NVRTCs, as stand-ins.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::project::{FULMAR, Project, printed};
use crate::samples::assert_mentions;
use crate::stand_ins::{self, NVRTC_12_9, Release};

const NVRTC_11_5: Release = ([11, 5], "35,70,80,86");
const NVRTC_12_0: Release = ([12, 0], "50,70,80,90");
const NVRTC_13_0: Release = ([13, 0], "75,80,90,100,110,120,121");
const V100: u32 = 70;
const A100: u32 = 80;
const H100: u32 = 90;
const RTX_5090: u32 = 120;
const THOR: u32 = 110;

const PIP: &str = "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12";
const SYSTEM: &str = "system/libnvrtc.so";

/// A folder that holds a driver, a home, and a checkout with the program in it.
struct Machine(TempDir);

impl Machine {
    fn new(driver: [u32; 2], capability: u32, system_nvrtc: Release) -> Self {
        let machine = Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        stand_ins::driver(&machine.path("system"), driver, capability);
        machine.install(SYSTEM, system_nvrtc);
        fs::create_dir_all(machine.path("checkout/target/release")).unwrap();
        fs::hard_link(FULMAR, machine.path("checkout/target/release/fulmar")).unwrap();
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn install(&self, file: &str, release: Release) {
        stand_ins::nvrtc(&self.path(file), release, &[]);
    }

    /// How messages name the library in this file.
    fn naming(&self, file: &str, ([major, minor], _): Release) -> String {
        format!("NVRTC {major}.{minor} at {}", self.path(file).display())
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(self.path("checkout/target/release/fulmar"));
        let libraries = env::join_paths([self.path("system"), self.path("more")]).unwrap();
        command.args(arguments.split_whitespace()).env_clear().env("LD_LIBRARY_PATH", libraries);
        command.env("HOME", self.path("home")).env("PATH", self.path("environment/bin"));
        command
    }
}

/// The driver's functions among a file's symbols, where they follow this prefix.
fn functions(file: &Path, prefix: &str) -> HashSet<String> {
    let symbols = printed(Command::new("nm").args(["--demangle", "--defined-only"]).arg(file), 0);
    let names = symbols.lines().filter_map(|line| line.split_once(prefix)?.1.split([':', '.']).next());
    let is_function = |name: &&str| name.strip_prefix("cu").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    names.filter(is_function).map(str::to_owned).collect()
}

/// cudarc keeps the address of each function that the program can call in a static of that name.
#[test]
fn every_function_of_the_driver_that_is_used_is_in_cuda_12_0_and_13() {
    let (mut used, machine) =
        (functions(FULMAR.as_ref(), " cudarc::driver::sys::"), Machine::new([12, 0], H100, NVRTC_12_0));
    assert!(used.contains("cuLaunchKernel") && used.contains("cuIpcOpenMemHandle_v2"), "{used:?}");
    used.extend(functions(&machine.path("system/libcuda.so"), " T "));
    assert!(used.contains("cuEventElapsedTime"));
    for (package, version) in [("cuda_runtime", "12000"), ("cu13", "13000")] {
        let find = format!(
            "import glob, sys; print(*(file for folder in sys.path \
             for file in glob.glob(folder + '/nvidia/{package}/include/cuda.h')), end='')"
        );
        let path = Command::new("python3").args(["-c", &find]).output().map(|found| found.stdout).unwrap_or_default();
        let Ok(header) = fs::read_to_string(String::from_utf8(path).unwrap()) else {
            return eprintln!("skipped: python3 lacks the CUDA headers of scripts/requirements.txt");
        };
        assert!(header.contains(&format!("#define CUDA_VERSION {version}")), "nvidia.{package} is of another version");
        let code = header.lines().filter(|line| !line.trim_start().starts_with('*'));
        let words: HashSet<_> = code.flat_map(|line| line.split([' ', '(', ')'])).collect();
        let missing = Vec::from_iter(used.iter().filter(|name| !words.contains(name.as_str())));
        assert!(missing.is_empty(), "CUDA {version} lacks {missing:?}");
    }
}

#[test]
fn a_run_is_tuned_on_the_oldest_driver() {
    let (machine, project) = (Machine::new([12, 0], A100, NVRTC_12_9), Project::new());
    let mut run = machine.command(
        "run wing.toml --device gpu --threads 1 --set grid.cells=[800,128] --set flow.model=euler --set time.end=1 \
         --set output.volume=false",
    );
    let text = printed(run.current_dir(project.path()).env("FULMAR_TUNE", "now"), 0);
    assert_mentions(text, &["the stand-in has timed a launch", &machine.naming(SYSTEM, NVRTC_12_9)]);
}

#[test]
fn an_older_driver_is_refused_by_its_version() {
    let text = printed(&mut Machine::new([11, 8], A100, NVRTC_12_9).command("probe --list-gpus"), 1);
    assert_mentions(text, &["its driver is for CUDA 11.8", "CUDA 12.0 or later"]);
}

/// Each is a driver, a GPU, the system's NVRTC, and what is wrong with that.
const MISMATCHES: [([u32; 2], u32, Release, &str); 4] = [
    ([13, 0], V100, NVRTC_13_0, "is too new for the GPU"),
    ([12, 8], RTX_5090, NVRTC_12_0, "is too old for the GPU"),
    ([12, 2], A100, NVRTC_11_5, "is older than 12.0"),
    ([12, 4], H100, NVRTC_13_0, "is too new for the driver"),
];

#[test]
fn a_suitable_nvrtc_is_found_beside_an_unsuitable_one() {
    let files = [
        &format!("checkout/.tools/venv/{PIP}"),
        "more/libnvrtc.so.12",
        &format!("home/.local/{PIP}"),
        &format!("environment/{PIP}"),
    ];
    for ((driver, gpu, system, _), file) in MISMATCHES.into_iter().zip(files) {
        let machine = Machine::new(driver, gpu, system);
        machine.install(file, NVRTC_12_9);
        assert_mentions(printed(&mut machine.command("probe --list-gpus"), 0), &[&machine.naming(file, NVRTC_12_9)]);
    }
}

#[test]
fn the_systems_nvrtc_is_kept_unless_it_fails() {
    let (machine, file) = (Machine::new([13, 0], H100, NVRTC_13_0), format!("checkout/.tools/venv/{PIP}"));
    machine.install(&file, NVRTC_12_9);
    let listed =
        |cache: &str| printed(machine.command("probe --list-gpus").env("FULMAR_CACHE", machine.path(cache)), 0);
    assert_mentions(listed("first"), &[&machine.naming(SYSTEM, NVRTC_13_0)]);
    stand_ins::nvrtc(&machine.path(SYSTEM), NVRTC_13_0, &["BROKEN".into()]);
    assert_mentions(listed("second"), &[&machine.naming(&file, NVRTC_12_9)]);
    fs::write(machine.path(SYSTEM), "no library").unwrap();
    assert_mentions(listed("third"), &[&machine.naming(&file, NVRTC_12_9)]);
}

/// The stand-in driver loads no real NVRTC's code, so any that this machine has is passed over too.
#[test]
fn without_a_suitable_nvrtc_a_run_is_refused_with_what_to_install() {
    let too_new_for_cuda_12 = ([13, 0], THOR, NVRTC_12_9, "does not know the GPU");
    for (driver, gpu, system, fault) in MISMATCHES.into_iter().chain([too_new_for_cuda_12]) {
        let (machine, project) = (Machine::new(driver, gpu, system), Project::new());
        let text = printed(machine.command("run wing.toml --device gpu").current_dir(project.path()), 1);
        let package = if gpu == THOR { "nvidia-cuda-nvrtc" } else { "nvidia-cuda-nvrtc-cu12" };
        let phrases =
            [format!("{} {fault}", machine.naming(SYSTEM, system)), format!("`pip install --upgrade {package}`")];
        assert_mentions(text, &phrases.each_ref().map(String::as_str));
        assert!(!project.result("history.csv").exists());
    }
}

/// Cargo, Debian's tools and Python are mocks. The last has pip bring the library.
#[test]
fn the_run_script_installs_nvrtc_only_if_the_systems_is_unsuitable() {
    for (gpu, is_installed) in [(H100, false), (V100, true)] {
        let (machine, source) = (Machine::new([13, 0], gpu, NVRTC_13_0), Path::new(env!("CARGO_MANIFEST_DIR")));
        machine.install(&format!("wheel/{PIP}"), NVRTC_12_9);
        let prepare = r#"mkdir -p checkout/scripts checkout/.tools/venv/bin environment/bin
            cp "$0"/scripts/run "$0"/scripts/setup.sh checkout/scripts; cp "$0"/Cargo.toml checkout
            mock() { printf '#!/bin/sh\n%s\n' "$2" >"$1"; chmod +x "$1"; }
            mock environment/bin/cargo 'echo cargo 99.0'; mock environment/bin/dpkg-query 'echo ii'
            mock checkout/.tools/venv/bin/python 'case "$*" in *nvrtc-cu12) cp -r wheel/lib checkout/.tools/venv; esac'"#;
        printed(Command::new("sh").args(["-ec", prepare]).arg(source).current_dir(machine.path("")), 0);
        let mut script = Command::new(machine.path("checkout/scripts/run"));
        script.arg("--help").current_dir(machine.path("")).env_clear().env("HOME", machine.path("home"));
        script.env("LD_LIBRARY_PATH", machine.path("system"));
        printed(script.env("PATH", format!("{}:/usr/bin:/bin", machine.path("environment/bin").display())), 0);
        assert_eq!(machine.path(&format!("checkout/.tools/venv/{PIP}")).exists(), is_installed);
        printed(&mut machine.command("probe --list-gpus"), 0);
    }
}
