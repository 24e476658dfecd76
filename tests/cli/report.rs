//! `report.html`, starters, completions, and the library's call.

use std::fs;
use std::ops::ControlFlow;
use std::process::Command;

use fulmar::Case;
use fulmar::DeviceChoice;
use fulmar::Machine;
use fulmar::Status;

use crate::project::{Project, printed};
use crate::samples::{AIRFOIL, Channel, assert_mentions};

#[test]
fn a_report_needs_no_other_file_and_keeps_users_text_as_text() {
    let case = Channel::Solid.case() + "[output]\nmeasured = ['<i>&.csv']";
    let project =
        Project::with(&case, &[("channel.xyz", &Channel::Solid.plot3d(0.25)), ("<i>&.csv", "X/C;Cp\r\n0,5;0,01\r\n")]);
    project.run("", 0);
    let page = fs::read_to_string(project.result("report.html")).unwrap();
    let escaped = ["=1+1, &lt;a &amp; &quot;b&quot;&gt;", "&lt;i&gt;&amp;"];
    assert_mentions(
        &page,
        &[&escaped[..], &["Converged", "data:image/png", "<circle", "y+", "Where the time went"]].concat(),
    );
    assert_mentions(&page, &[&format!("{:.7}", project.number("cd"))]);
    for absent in ["<a &", "<i>", "<script", "href=", "src=\"http", "url("] {
        assert!(!page.contains(absent), "{absent}");
    }
}

#[test]
fn a_users_own_report_is_never_replaced() {
    let project = Project::new();
    fs::create_dir_all(project.result("")).and(fs::write(project.result("report.html"), "mine")).unwrap();
    for options in ["", "--overwrite"] {
        project.run(options, 0);
        assert!(
            fs::read(project.result("report.html")).unwrap() == b"mine" && project.result("fulmar-run.html").exists()
        );
    }
}

#[test]
fn a_run_in_time_can_write_slices_and_no_volume() {
    let case = "[grid]\nrecipe = 'box.toml'\n[flow]\nmodel = 'euler'\nmach = 0.5\n[time]\nend = 0.1\ncfl = 1\n\
                [output]\nvolume = false\nslices = [{ z = 0.3 }]";
    let project = Project::with(case, &[("box.toml", "[box]\ncells = [8, 8, 8]")]);
    project.run("", 0);
    let names = || {
        Vec::from_iter(
            fs::read_dir(project.result("flow"))
                .unwrap()
                .map(|entry| entry.unwrap().file_name().into_string().unwrap()),
        )
    };
    assert!(names().contains(&"step-0-slice-1.vtp".into()) && !names().concat().contains("vts"), "{:?}", names());
    project.run("--overwrite --set output.slices=[] --set output.volume=true", 0);
    assert!(!names().concat().contains("slice"));
    assert_mentions(project.run("--overwrite --set output.slices=[{z=9.0}]", 2), &["misses the grid"]);
}

#[test]
fn starters_solve_and_replace_nothing() {
    for (kind, cells) in [("", "[96,32]"), ("--wing", "[32,8,16]")] {
        let project = Project::new();
        assert_mentions(printed(&mut project.command(&format!("new wing.toml {kind}")), 2), &["exists"]);
        assert_eq!(fs::read_to_string(project.path().join("wing.toml")).unwrap(), AIRFOIL);
        printed(&mut project.command(&format!("new cases/first {kind}")), 0);
        printed(&mut project.command(&format!("run cases/first.toml --device cpu --set grid.cells={cells}")), 0);
    }
}

#[test]
fn bash_completes_a_command() {
    let script = printed(&mut Project::new().command("completions bash"), 0);
    let asked = "COMP_WORDS=(fulmar pol); COMP_CWORD=1; _fulmar fulmar pol fulmar; echo \"${COMPREPLY[@]}\"";
    assert_eq!(printed(Command::new("bash").args(["-c", &format!("{script}\n{asked}")]), 0), "polar\n");
}

#[test]
fn the_library_gives_the_commands_forces_and_fields_in_the_files_axes() {
    let project = Project::with(&Channel::Thin.case(), &[("channel.xyz", &Channel::Thin.plot3d(0.25))]);
    project.run("", 0);
    let case = Case::read(&project.path().join("wing.toml"), &[]).unwrap();
    let (machine, mut steps) = (Machine { device: DeviceChoice::Cpu, ..Machine::default() }, 0);
    let count = |_: &_| {
        steps += 1;
        ControlFlow::Continue(())
    };
    let solved = fulmar::solve(&case, machine, count).unwrap();
    assert!(solved.summary.forces.cd == project.number("cd") && f64::from(steps) == project.number("iterations"));
    let [nodes, velocity, vorticity] =
        [solved.nodes(0), solved.vector("velocity", 0), solved.vector("vorticity", 0)].map(Option::unwrap);
    assert!(nodes.dim() == (4, 6, 1, 3) && nodes[[2, 0, 0, 2]] == 0.5 && solved.scalar("velocity", 0).is_none());
    // At a wall, the ghost has the opposite velocity.
    let shear = (velocity[[1, 3, 0, 0]] + velocity[[0, 3, 0, 0]]) / 0.5
        - (velocity[[0, 4, 0, 2]] - velocity[[0, 2, 0, 2]]) / 2.0;
    assert!((vorticity[[0, 3, 0, 1]] / shear - 1.0).abs() < 1e-5, "{shear}");

    let stopped = fulmar::solve(&case, machine, |_| ControlFlow::Break(())).unwrap().summary;
    assert_eq!((stopped.status, stopped.iterations), (Status::Interrupted, 1));
}
