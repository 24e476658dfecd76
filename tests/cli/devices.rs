//! Which device a run takes, and what it says when it cannot have a GPU.

use std::process::Command;

use crate::project::{Project, printed};
use crate::samples::assert_mentions;

/// Runs two iterations against a stand-in for NVIDIA's driver, which fails to start with this code.
fn with_failing_driver(code: i32, device: &str, exit: i32) -> String {
    on_cells("[2048,256]", code, device, exit)
}

fn on_cells(cells: &str, code: i32, device: &str, exit: i32) -> String {
    let (project, folder) = (Project::new(), tempfile::tempdir().unwrap());
    let source = format!(
        "int cuInit(unsigned flags) {{ return {code}; }}\n\
         int cuGetErrorName(int code, const char **text) {{ *text = \"MOCK\"; return 0; }}\n\
         int cuGetErrorString(int code, const char **text) {{ *text = \"the driver is the wrong one\"; return 0; }}\n"
    );
    std::fs::write(folder.path().join("driver.c"), source).unwrap();
    let build = ["-shared", "-fPIC", "-o", "libcuda.so", "driver.c"];
    assert!(Command::new("cc").args(build).current_dir(folder.path()).status().unwrap().success());
    let libraries = format!("{}:{}", folder.path().display(), std::env::var("LD_LIBRARY_PATH").unwrap_or_default());
    let mut command = project.command(&format!(
        "run wing.toml --device {device} --threads 1 --set solver.max_iterations=2 --set grid.cells={cells}"
    ));
    printed(command.env("LD_LIBRARY_PATH", libraries), exit)
}

const NO_DEVICE: i32 = 100;
const DRIVER_MISMATCH: i32 = 803;

#[test]
fn with_no_gpu_auto_takes_the_cpu_and_says_so() {
    assert_mentions(with_failing_driver(NO_DEVICE, "auto", 3), &["using the CPU", "no GPU", "device: cpu"]);
}

#[test]
fn a_gpu_that_cannot_start_is_passed_over_with_a_warning() {
    let phrases = ["WARN falling back on the CPU", "has an NVIDIA GPU", "the driver is the wrong one"];
    assert_mentions(with_failing_driver(DRIVER_MISMATCH, "auto", 3), &phrases);
}

#[test]
fn asking_for_a_gpu_that_is_not_there_is_an_error() {
    for (code, device) in [(NO_DEVICE, "gpu"), (DRIVER_MISMATCH, "gpu"), (NO_DEVICE, "hybrid")] {
        assert_mentions(on_cells("[64,16]", code, device, 1), &["error: a GPU was asked for, and none can be used"]);
    }
}

#[test]
fn a_tiny_case_does_not_ask_for_a_gpu() {
    let text = on_cells("[64,16]", DRIVER_MISMATCH, "auto", 3);
    assert!(text.contains("device: cpu") && !text.contains("GPU"), "{text}");
}

#[test]
fn limits_that_make_no_sense_are_refused() {
    for option in ["--gpu-memory 4", "--gpu-memory lots", "--gpu-share 0", "--gpu-share 25"] {
        assert_mentions(printed(&mut Project::new().command(&format!("run wing.toml {option}")), 2), &["expected a s"]);
    }
}

#[test]
fn probe_measures_the_cpu_remembers_it_and_predicts_a_case() {
    let (project, cache) = (Project::new(), tempfile::tempdir().unwrap());
    let probe = |options: &str| {
        project.command(&format!("probe wing.toml {options}")).env("FULMAR_CACHE", cache.path()).output().unwrap()
    };
    let found: serde_json::Value = serde_json::from_slice(&probe("--json --device cpu --threads 2").stdout).unwrap();
    assert!(found["cpu"]["threads"] == 2 && found["cpu"]["speeds"]["bandwidth"].as_f64() > Some(0.0), "{found}");
    assert!(found["chosen"]["device"] == "cpu" && found["chosen"]["iteration"]["seconds"].as_f64() > Some(0.0));
    assert_eq!(std::fs::read_dir(cache.path()).unwrap().count(), 1);
    assert_mentions(String::from_utf8(probe("").stdout).unwrap(), &["GB/s", "On the CPU", "limited by"]);
}

#[test]
fn bench_reports_each_kind_of_case() {
    let ended = Project::new().command("bench Euler-F32 sa-residual airfoil --json --device cpu").output().unwrap();
    let found: serde_json::Value = serde_json::from_slice(&ended.stdout).unwrap();
    assert!(
        found[0]["cells"] == 96 * 96 * 96 && found[1]["status"].is_null() && found[2]["status"] == "converged",
        "{found}"
    );
    for (case, bytes) in [100.0..200.0, 500.0..1200.0, 1000.0..2500.0].into_iter().enumerate() {
        assert!(bytes.contains(&found[case]["bytes_per_cell"].as_f64().unwrap()), "{found}");
    }
    assert_mentions(printed(&mut Project::new().command("bench wign"), 2), &["wing"]);
}
