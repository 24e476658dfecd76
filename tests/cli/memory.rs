//! The memory estimate, and cases that cannot fit.

use std::process::Command;

use crate::project::{FULMAR, Project, from_recipe, printed};
use crate::samples::column;
use crate::samples::{Channel, assert_mentions};

const BRIEF: &str = "--threads 1 --overwrite --set solver.residual_drop=2";

#[test]
fn a_real_run_lies_within_the_estimate() {
    let peak = |project: &Project, options: &str| {
        // The run ends before its first Krylov vectors.
        project.run(&format!("{BRIEF} {options}"), 0);
        let stages = column(&project.result("history.csv"), "stage");
        let steps = stages.iter().take_while(|&stage| stage != "newton").count();
        project.run(&format!("{BRIEF} {options} --set solver.max_iterations={steps}"), 3);
        project.number("peak_memory")
    };
    let program = peak(&from_recipe("[bump]\ncells = [44, 20]"), "");
    for cells in ["[352, 120]", "[88, 12, 32]"] {
        let project = from_recipe(&format!("[bump]\ncells = {cells}"));
        for model in ["euler", "sa-neg"] {
            let options = format!("--set flow.model={model}");
            let (peak, estimate) = (peak(&project, &options), &project.report(&options)["memory"]);
            let [least, most] = ["least", "most"].map(|key| estimate[key].as_f64().unwrap());
            let is_close = (least..1.6 * least).contains(&(peak - program)) && peak < most;
            assert!(is_close, "{cells} {model}: {peak}, of which {program} are the program's, against {estimate}");
        }
    }
}

/// Generating this grid would itself take more than the limit, and minutes.
#[test]
fn a_generated_grid_over_the_address_limit_is_refused_unmade() {
    let project = from_recipe("[box]\ncells = [1000, 1000, 1000]");
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -v 500000 && exec \"$0\" run wing.toml --device cpu --threads 1", FULMAR]);
    let message = printed(limited.current_dir(project.path()), 2);
    assert_mentions(message, &["cannot fit", "1000000000 cells need 1890.0 GB", "512 MB that `ulimit`", "fewer cells"]);
    assert_mentions(project.run("", 2), &["cannot fit", "on the machine"]);
    assert!(!project.path().join("results").exists());
}

#[test]
fn a_grid_file_is_refused_only_if_it_cannot_fit() {
    let project = Project::with(&Channel::Solid.case(), &[("channel.xyz", &Channel::Solid.plot3d(0.25))]);
    let least = project.report("")["memory"]["least"].as_f64().unwrap();
    let with = |share: f64, command: &str, exit| {
        printed(project.command(command).env("FULMAR_MEMORY_GB", (share * least / 1e9).to_string()), exit)
    };
    let run = "run wing.toml --device cpu --set solver.max_iterations=1";
    assert_mentions(with(0.99, run, 2), &["cannot fit", "60 cells"]);
    assert_mentions(with(0.99, "check wing.toml", 0), &["Warning: the case cannot fit"]);
    assert_mentions(with(1.01, run, 3), &["may not fit"]);
}
