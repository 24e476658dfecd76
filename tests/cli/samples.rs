//! Small cases, and made-up flows on them whose values tell where they belong.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use fulmar::case::{Case, Setup};
use fulmar::grid::{Block, Point};
use fulmar::internals::grid::{Grid, Patch, PatchKind};
use fulmar::internals::output::checkpoint::{self, Checkpoint, Counts};
use fulmar::internals::runtime::{Devices, DistributedSolver, Stepper};
use fulmar::internals::solver::{Coefficients, Outcome, Quantities, Slab, WallFace};
use fulmar::{Comm, DeviceChoice, Status};
use ndarray::Array4;
use serde_json::Value;

pub const AIRFOIL: &str = r#"[grid]
airfoil = "naca0012"
cells = [96, 32]

[flow]
model = "sa-neg"
mach = 0.15
alpha = 4.0
reynolds = 1e6
"#;

/// A name that means something to XML, CSV, a spreadsheet and a file system.
pub const AWKWARD_NAME: &str = r#"=1+1, <a & "b"> ../c'é"#;

/// A channel along x with a wall below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    /// A 2-D file.
    Plane,
    /// A 3-D file in the x-z plane, one cell thick in i.
    Thin,
    /// Two 3-D blocks, one behind the other, with z up.
    Solid,
}

impl Channel {
    pub const ALL: [Self; 3] = [Self::Plane, Self::Thin, Self::Solid];

    /// Writes the grid and its case in `folder`, and loads them.
    pub fn setup(self, folder: &Path, overrides: &[&str]) -> Setup {
        fs::write(folder.join("channel.xyz"), self.plot3d(0.25)).unwrap();
        fs::write(folder.join("channel.toml"), self.case()).unwrap();
        Case::read(&folder.join("channel.toml"), overrides).unwrap().load().unwrap()
    }

    pub fn plot3d(self, height: f64) -> String {
        let at = |[i, j, k]: [usize; 3], spacing: Point| {
            [i as f64 * spacing[0], j as f64 * spacing[1], k as f64 * spacing[2]]
        };
        let blocks = match self {
            Self::Plane => vec![Block::from_fn([6, 4, 1], |node| at(node, [1.0, height, 0.0]))],
            Self::Thin => vec![Block::from_fn([2, 6, 4], |[i, j, k]| at([j, i, k], [1.0, -1.0, height]))],
            Self::Solid => [0, 5]
                .map(|start| Block::from_fn([6, 3, 4], |[i, j, k]| at([i + start, j, k], [1.0, 0.5, height])))
                .into(),
        };
        plot3d(&blocks)
    }

    pub fn case(self) -> String {
        let (blocks, up, [along, across, span]) = match self {
            Self::Plane => (1, "", ["i", "j", ""]),
            Self::Thin => (1, "up = 'z'", ["j", "k", "i"]),
            Self::Solid => (2, "up = 'z'", ["i", "k", "j"]),
        };
        let face = |block: usize, index: &str, side: &str| format!("{{ block = {block}, face = '{index}{side}' }},");
        let all = |index: &str, side: &str| (1..=blocks).map(|block| face(block, index, side)).collect::<String>();
        let mut text = format!(
            "[grid]\nfile = 'channel.xyz'\n{up}\n\
             [flow]\nmodel = 'sa-neg'\nmach = 0.2\nreynolds = 1e3\n\
             [reference]\narea = 5\nlength = 2\n\
             [[boundary]]\nname = {AWKWARD_NAME:?}\ntype = 'wall'\non = [{}]\n\
             [[boundary]]\ntype = 'inflow'\ntotal_pressure_ratio = 1.02828\ntotal_temperature_ratio = 1.008\n\
             on = [{}]\n\
             [[boundary]]\ntype = 'outflow'\npressure_ratio = 1\non = [{}]\n\
             [[boundary]]\ntype = 'farfield'\non = [{}]\n",
            all(across, "min"),
            face(1, along, "min"),
            face(blocks, along, "max"),
            all(across, "max"),
        );
        if self != Self::Plane {
            text += &format!("[[boundary]]\ntype = 'symmetry'\non = [{}{}]\n", all(span, "min"), all(span, "max"));
        }
        text
    }
}

/// The text of a Plot3D file.
pub fn plot3d(blocks: &[Block]) -> String {
    let dimensions = blocks[0].dimensions();
    let mut text = format!("{}\n", blocks.len());
    for block in blocks {
        text += &(block.size().map(|nodes| nodes.to_string())[..dimensions].join(" ") + "\n");
    }
    for block in blocks {
        for axis in 0..dimensions {
            block.read_all().unwrap().iter().for_each(|node| writeln!(text, "{:?}", node[axis]).unwrap());
        }
    }
    text
}

/// A linear function of a position in the file's axes, different for each `seed`. `read_back.py` has its twin.
pub fn pattern(seed: f64, [x, y, z]: Point) -> f64 {
    seed + 0.01 * x + 0.1 * y + 0.3 * z
}

/// The mean of the nodes from `first` to `last`.
fn middle(block: &Block, first: [usize; 3], last: [usize; 3]) -> Point {
    let last = [0, 1, 2].map(|axis| last[axis].min(block.size()[axis] - 1));
    [0, 1, 2].map(|axis| 0.5 * (block.node(first)[axis] + block.node(last)[axis]))
}

/// Made-up values of these quantities in a slab. Pressure has seed 1, the velocities along the file's axes 2 to 4,
/// temperature 5, nu_tilde 6, eddy viscosity 7 and wall distance 8. Any other has 10 more than its number.
pub fn made_up(grid: &Grid, names: &[impl AsRef<str>], slab: &Slab) -> Array4<f64> {
    const SEEDED: &str = "pressure velocity_x velocity_y velocity_z temperature nu_tilde eddy_viscosity wall_distance";
    let seed = |(number, name): (usize, &_)| match SEEDED.split(' ').position(|known| known == AsRef::as_ref(name)) {
        Some(known @ 1..=3) => 2 + grid.frame.axes[known - 1],
        Some(known) => 1 + known,
        None => 10 + number,
    };
    let (seeds, block): (Vec<_>, _) = (names.iter().enumerate().map(seed).collect(), &grid.blocks[slab.block]);
    Array4::from_shape_fn(slab.shape(names.len()), |(quantity, k, j, i)| {
        let cell = [0, 1, 2].map(|axis| slab.cells[axis].start + [i, j, k][axis]);
        pattern(seeds[quantity] as f64, grid.frame.to_file(middle(block, cell, cell.map(|index| index + 1))))
    })
}

pub fn outcome(Setup { grid, problem, .. }: &Setup) -> Outcome {
    let wall = grid.boundaries.iter().position(|boundary| boundary.name == AWKWARD_NAME).unwrap();
    let patches = grid.patches.iter().filter(|patch| patch.beyond == PatchKind::Boundary(wall));
    let coefficients = Coefficients { cl: 0.5, cd: 0.03, cd_pressure: 0.01, cd_viscous: 0.02, cm: -0.1 };
    Outcome {
        lift_peak: None,
        separated_fraction: 0.0,
        is_warm: false,
        status: Status::Converged,
        coefficients,
        boundaries: vec![(wall, coefficients, Default::default())],
        mass_flows: Vec::new(),
        alpha: problem.flow.alpha,
        iterations: 12,
        linear_iterations: 34,
        residual_drop: 10.5,
        worst_cell: None,
        surface: patches.flat_map(|patch| wall_faces(grid, patch, wall)).collect(),
    }
}

/// What a checkpoint holds, with the values of each slab.
#[derive(Clone, Debug, PartialEq)]
pub struct State(pub Checkpoint, pub Vec<Array4<f64>>);

impl State {
    /// Made-up values, with the controls of a solver after one step.
    pub fn new(Setup { grid, problem, .. }: &Setup) -> Self {
        let mut solver = DistributedSolver::new(
            grid,
            problem,
            Devices::open(DeviceChoice::Cpu, Default::default(), Comm::alone()).unwrap(),
        )
        .unwrap();
        solver.step().unwrap();
        let (restart, quantities) = (solver.snapshot().unwrap(), Quantities::new(grid, problem));
        let names: Vec<_> =
            quantities.unknowns.iter().map(|&name| name.into()).chain(quantities.memory(&restart)).collect();
        let counts = Counts { iterations: 12, linear_iterations: 34, seconds: 5.5 };
        Self(
            Checkpoint { restart, counts, statistics: Default::default() },
            fulmar::internals::output::slabs(grid).map(|slab| made_up(grid, &names, &slab)).collect(),
        )
    }

    pub fn write(&self, folder: &Path, setup: &Setup) {
        checkpoint::write(folder, setup, &self.0, self.1.iter().cloned()).unwrap();
    }
}

/// Cp has seed 9, and Cf points along x and up.
fn wall_faces(grid: &Grid, patch: &Patch, boundary: usize) -> Vec<WallFace> {
    let size = patch.cells.clone().map(|cells| cells.len());
    let faces = ndarray::indices(size).into_iter().map(<[usize; 3]>::from).map(|offset| {
        let cell = [0, 1, 2].map(|axis| patch.cells[axis].start + offset[axis]);
        let last = [0, 1, 2].map(|axis| cell[axis] + usize::from(axis != patch.face.axis));
        let center = middle(&grid.blocks[patch.block], cell, last);
        let (mut area, mut cf) = ([0.0; 3], [0.003, 0.0, 0.0]);
        area[grid.frame.up] = if grid.dimensions == 3 { 0.5 } else { 1.0 };
        cf[grid.frame.up] = 0.001;
        let cp = pattern(9.0, grid.frame.to_file(center));
        WallFace {
            boundary,
            block: patch.block,
            cell,
            face: patch.face,
            center,
            area,
            cp,
            cf,
            yplus: 0.7,
            heat_flux: 0.2,
        }
    });
    faces.collect()
}

pub fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The cells of one column of a CSV file.
pub fn column(path: &Path, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_path(path).unwrap();
    let index = reader.headers().unwrap().iter().position(|header| header == name).unwrap();
    reader.records().map(|row| row.unwrap()[index].to_owned()).collect()
}

pub fn numbers(path: &Path, name: &str) -> Vec<f64> {
    column(path, name).iter().map(|cell| cell.parse().unwrap()).collect()
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, phrases: &[&str]) {
    let text = text.to_string();
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is missing from:\n{text}");
    }
}
