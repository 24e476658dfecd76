//! A working folder with a small airfoil case, and the built program to run on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::samples::{AIRFOIL, read_json};

pub const FULMAR: &str = env!("CARGO_BIN_EXE_fulmar");

/// A working folder with `wing.toml` in it.
pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("wing.toml"), AIRFOIL).unwrap();
        Self(folder)
    }

    /// With this case instead, and these files beside it.
    pub fn with(case: &str, files: &[(&str, &str)]) -> Self {
        let project = Self::new();
        for (name, text) in files.iter().chain([&("wing.toml", case)]) {
            fs::write(project.path().join(name), text).unwrap();
        }
        project
    }

    /// Checks the case, and gives all that it printed.
    #[track_caller]
    pub fn check(&self, options: &str, exit: i32) -> String {
        printed(&mut self.command(&format!("check wing.toml {options}")), exit)
    }

    #[track_caller]
    pub fn report(&self, options: &str) -> Value {
        serde_json::from_str(&self.check(&format!("--json {options}"), 0)).unwrap()
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// `arguments` are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(FULMAR);
        command.current_dir(self.path()).args(arguments.split_whitespace());
        command
    }

    /// Runs the case on the CPU, and gives all that it printed.
    #[track_caller]
    pub fn run(&self, options: &str, exit: i32) -> String {
        printed(&mut self.command(&format!("run wing.toml --device cpu {options}")), exit)
    }

    pub fn result(&self, name: &str) -> PathBuf {
        self.path().join("results/wing").join(name)
    }

    pub fn summary(&self) -> Value {
        read_json(&self.result("summary.json"))
    }

    pub fn number(&self, key: &str) -> f64 {
        self.summary()[key].as_f64().unwrap()
    }
}

#[track_caller]
pub fn printed(command: &mut Command, exit: i32) -> String {
    let finished = command.assert().code(exit);
    let output = finished.get_output();
    String::from_utf8([&output.stderr[..], &output.stdout].concat()).unwrap()
}

/// A project whose grid comes from this recipe.
pub fn from_recipe(recipe: &str) -> Project {
    let case = "[grid]\nrecipe = 'a.toml'\n[flow]\nmodel = 'sa-neg'\nmach = 0.2\nreynolds = 5e6\n";
    Project::with(case, &[("a.toml", recipe)])
}

/// One of the scripts that read files with VTK, or nothing if Python has no VTK.
pub fn vtk_script(name: &str) -> Option<Command> {
    if !Command::new("python3").args(["-c", "import vtkmodules"]).output().is_ok_and(|run| run.status.success()) {
        eprintln!("skipped: python3 cannot import vtk");
        return None;
    }
    let mut script = Command::new("python3");
    script.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli").join(name));
    Some(script)
}

pub fn send(signal: &str, process: u32) {
    Command::new("sh").args(["-c", &format!("kill -s {signal} {process}")]).assert().success();
}
