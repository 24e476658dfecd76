//! Grids from recipes in text, and runs of the program in a folder of their own.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use fulmar::grid::Block;
use fulmar::internals::case::RecipeFile;
use fulmar::internals::grid::{self, Grid};
use fulmar::mesher::Mesh;
use glam::DVec3;
use serde_json::Value;
use tempfile::TempDir;

pub fn shipped(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The grid, or the refusal as the user sees it.
pub fn attempt(recipe: &str, overrides: &[&str]) -> Result<Mesh, String> {
    let file = RecipeFile::parse(recipe, Path::new("recipe.toml"), overrides).map_err(|error| error.to_string())?;
    file.build(None).map_err(|error| file.report(&error).to_string())
}

#[track_caller]
pub fn mesh(recipe: &str) -> Mesh {
    attempt(recipe, &[]).unwrap_or_else(|error| panic!("{error}"))
}

/// Passes a run's checks: no cell is folded, and every face has a condition or a neighbour.
#[track_caller]
pub fn assembled(mesh: &Mesh) -> Grid {
    grid::assemble(mesh.blocks.clone(), mesh.up, &mesh.boundaries, &[]).unwrap_or_else(|error| panic!("{error}"))
}

pub fn at(block: &Block, index: [usize; 3]) -> DVec3 {
    block.node(index).into()
}

/// Every node of `coarse` is one of `fine`, within this part of its distance from the origin plus one.
#[track_caller]
pub fn assert_nested(coarse: &Mesh, fine: &Mesh, tolerance: f64) {
    for (coarse, fine) in coarse.blocks.iter().zip(&fine.blocks) {
        let fine = fine.read_all().unwrap();
        for ((k, j, i), &node) in coarse.read_all().unwrap().indexed_iter() {
            let (node, twin) = (DVec3::from(node), DVec3::from(fine[[2 * k, 2 * j, 2 * i]]));
            assert!(node.distance(twin) < tolerance * (1.0 + node.length()), "{i}, {j}, {k}: {node} and {twin}");
        }
    }
}

pub struct Folder(pub TempDir);

impl Folder {
    pub fn with_recipe(recipe: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::write(folder.file("recipe.toml"), recipe).unwrap();
        folder
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Gives the standard output of a success, and the standard error of a failure.
    #[track_caller]
    pub fn fulmar(&self, arguments: &[&str], exit: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fulmar"));
        let output = command.current_dir(self.0.path()).args(arguments).assert().code(exit).get_output().clone();
        String::from_utf8(if exit == 0 { output.stdout } else { output.stderr }).unwrap()
    }

    /// The summary of a run that converges.
    #[track_caller]
    pub fn solve(&self, case: &str) -> Value {
        fs::write(self.file("case.toml"), case).unwrap();
        self.fulmar(&["run", "case.toml", "--device", "cpu", "--threads", "1", "--overwrite", "--out", "out"], 0);
        serde_json::from_slice(&fs::read(self.file("out/summary.json")).unwrap()).unwrap()
    }
}

pub const NAMES_RECIPE: &str = "[grid]\nrecipe = 'recipe.toml'\n";

/// Converges a flow on a recipe's grid, and gives these numbers of its summary.
#[track_caller]
pub fn solve<const N: usize>(recipe: &str, flow: &str, keys: [&str; N]) -> [f64; N] {
    let summary = Folder::with_recipe(recipe).solve(&format!("{NAMES_RECIPE}[flow]\n{flow}"));
    keys.map(|key| summary[key].as_f64().unwrap())
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, part: f64) {
    assert!((value / expected - 1.0).abs() < part, "{value} is not within {part:e} of {expected}");
}
