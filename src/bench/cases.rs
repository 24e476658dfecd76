//! The benchmarks: the Taylor-Green vortex in a periodic box of curved cells, and the shipped steady cases.

use std::path::Path;

use crate::api::RunError;
use crate::case::Case;
use crate::output::writing;

#[derive(Debug)]
pub struct Benchmark {
    pub name: &'static str,
    pub title: &'static str,
    /// Whether it runs only when it is named.
    pub is_large: bool,
    pub(super) kind: Kind,
    keys: &'static [&'static str],
    /// Cells that each side of the box lacks, and those of a side of its blocks.
    short: [usize; 3],
    block: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Steps,
    Residual,
    Steady,
}

/// The cells along the box, on a CPU and on a GPU.
const SIDE: [usize; 2] = [96, 256];

const fn steps(name: &'static str, title: &'static str, keys: &'static [&'static str]) -> Benchmark {
    Benchmark { name, title, is_large: false, kind: Kind::Steps, keys, short: [0; 3], block: None }
}

/// The first key is the case's file.
const fn steady(name: &'static str, title: &'static str, keys: &'static [&'static str]) -> Benchmark {
    Benchmark { kind: Kind::Steady, ..steps(name, title, keys) }
}

pub const BENCHMARKS: [Benchmark; 10] = [
    steps("euler", "Euler, MUSCL and Roe", &[]),
    steps("euler-f32", "the same in single precision", &["numerics.precision=f32"]),
    Benchmark { block: Some(32), ..steps("euler-blocks", "the same cells in blocks of 32^3", &[]) },
    Benchmark { short: [5, 9, 13], ..steps("euler-odd", "the same with sizes that are no multiple of a tile", &[]) },
    steps("weno", "Euler, WENO5-Z and HLLC", &["numerics.reconstruction=weno5-z", "numerics.flux=hllc"]),
    steps("navier-stokes", "Navier-Stokes, MUSCL and Roe", &["flow.model=laminar"]),
    Benchmark {
        kind: Kind::Residual,
        ..steps("sa-residual", "the SA-neg residual, with its norm", &["flow.model=sa-neg"])
    },
    steady("airfoil", "the NACA 0012 on 896x256 cells", &["naca0012.toml", "grid.cells=[896,256]"]),
    steady("wing", "the ONERA M6 on 445,440 cells", &["onera_m6.toml"]),
    Benchmark {
        is_large: true,
        ..steady("wing-large", "the ONERA M6 on 3.6 million cells", &["onera_m6.toml", "grid.cells=[256,80,160]"])
    },
];

const VORTEX: &str = "grid.recipe = 'box.toml'\ninitial.problem = 'taylor-green'\nflow = { model = 'euler', mach = 0.3, reynolds = 1600 }\n\
    boundary = [{ type = 'periodic', on = ['xmin', 'xmax'] }, { type = 'periodic', on = ['ymin', 'ymax'] }, \
    { type = 'periodic', on = ['zmin', 'zmax'] }]";

impl Benchmark {
    /// `folder` has the shipped cases. A rehearsal has the same kernels, and few cells.
    pub(super) fn case(&self, folder: &Path, is_gpu: bool, is_rehearsal: bool) -> Result<Case, RunError> {
        if self.kind == Kind::Steady {
            let case = Case::read(&folder.join("cases").join(self.keys[0]), &self.keys[1..])?;
            let cells =
                case.generated_cells()?.into_iter().flatten().map(|count| if is_rehearsal { count / 4 } else { count });
            return Ok(case.with(&[&format!("grid.cells={:?}", Vec::from_iter(cells))])?);
        }
        let side = SIDE[usize::from(is_gpu)];
        let (cells, blocks, size) =
            (self.short.map(|short| side - short), [side / self.block.unwrap_or(side); 3], [std::f64::consts::TAU; 3]);
        let recipe = format!("[box]\ncells = {cells:?}\nblocks = {blocks:?}\nsize = {size:?}\nwaviness = 0.05");
        writing(&folder.join("box.toml"), |path| std::fs::write(path, recipe))?;
        let time = if self.kind == Kind::Steps { &["time.end=1e9"][..] } else { &[] };
        Ok(Case::parse(VORTEX, &folder.join("vortex.toml"), &[self.keys, time].concat())?)
    }
}
