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

pub fn send(signal: &str, process: u32) {
    Command::new("sh").args(["-c", &format!("kill -s {signal} {process}")]).assert().success();
}
