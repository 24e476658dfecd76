//! What can be said about a case without solving it.
//!
//! Mistakes that would give wrong forces are refused when a case is [loaded](crate::case::Case::load). Those that only
//! might are the [`warnings`] here, which a run gives too.

mod body;
mod inflow;
mod keys;
mod quality;
mod shape;
mod stream;
mod text;
mod topology;
mod transition;
mod walls;

use std::io;

use serde::Serialize;

use crate::case::Setup;
use crate::grid::Grid;
use crate::output::CellPlace;
use crate::runtime::schedule::{Forecast, Roughly, Work, time_steps};
use crate::runtime::{AvailableMemory, RequiredMemory, Shortage};
use shape::Shape;

pub use quality::Quality;
pub use shape::Areas;
pub use stream::{Directions, FreeStream};
pub use topology::{BoundaryFacts, Interface, Side};
pub use walls::YPlus;

/// An explicit run is held back by its thinnest cells if it takes this many steps in all, and this many while the stream
/// passes the reference length.
const MANY_STEPS: [f64; 2] = [1e5, 2e4];

/// All that `fulmar check` finds, in the axes and indices of the user's grid. Its `Display` is the short form.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub dimensions: usize,
    pub cells: usize,
    /// Each block's cells along i, j and k.
    pub blocks: Vec<[usize; 3]>,
    pub quality: Quality,
    pub interfaces: Vec<Interface>,
    /// The faces that have no area.
    pub collapsed: Vec<Side>,
    pub boundaries: Vec<BoundaryFacts>,
    pub areas: Areas,
    pub directions: Directions,
    pub free_stream: FreeStream,
    pub memory: Memory,
    /// Of a run on this machine's CPU.
    pub forecast: Forecast,
    pub warnings: Vec<String>,
}

/// In bytes. A GPU holds the same fields as a CPU.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Memory {
    #[serde(flatten)]
    pub need: RequiredMemory,
    /// What one process could take on this machine.
    pub free: Option<u64>,
}

impl Report {
    /// Reads each cell once, slab by slab. It fails only if a large grid's temporary file does.
    pub fn new(setup: &Setup) -> io::Result<Self> {
        let grid = &setup.grid;
        let (room, shortage) = (AvailableMemory::of_host(), Shortage::on_this_cpu(setup.size()));
        let last_cell = |block: usize| grid.frame.file_cell(block, grid.blocks[block].cells().map(|cells| cells - 1));
        Ok(Self {
            dimensions: grid.dimensions,
            cells: grid.cell_count(),
            blocks: (0..grid.blocks.len()).map(last_cell).collect(),
            quality: Quality::of(grid)?,
            interfaces: topology::interfaces(grid),
            collapsed: topology::collapsed(grid),
            boundaries: topology::boundaries(setup),
            areas: Shape::of(setup).areas,
            directions: Directions::of(setup),
            free_stream: FreeStream::of(setup),
            memory: Memory {
                need: RequiredMemory::of(setup.size()),
                free: room.machine.into_iter().chain(room.process).min(),
            },
            forecast: Forecast::new(setup, &[Work::of(setup)], &[Some(rayon::current_num_threads())]),
            warnings: warnings(setup).into_iter().chain(shortage.map(|shortage| shortage.to_string())).collect(),
        })
    }
}

/// What may make the forces wrong, or the run needlessly long. It looks at the keys and the boundaries alone.
pub fn warnings(setup: &Setup) -> Vec<String> {
    let shape = Shape::of(setup);
    let of_grid = [shape.area_warning(), walls::coarse_walls(setup), short_steps(setup)].into_iter().flatten();
    keys::warnings(setup).chain(body::warnings(setup, &shape)).chain(inflow::warnings(setup)).chain(of_grid).collect()
}

fn short_steps(setup @ Setup { problem, .. }: &Setup) -> Option<String> {
    let time = problem.time.as_ref().filter(|time| time.step.is_none())?;
    let (steps, passes) = (time_steps(setup)?, time.end / problem.reference.length);
    (steps > MANY_STEPS[0].max(MANY_STEPS[1] * passes)).then(|| {
        format!(
            "this run needs about {} explicit steps, since its thinnest cells limit them: for far fewer, write \
             `time.method = \"dual\"` and a `time.step` such as {}",
            Roughly(steps),
            text::Short((0.01 * problem.reference.length).min(0.01 * time.end))
        )
    })
}

/// An extreme value, and the cell that has it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Worst {
    pub value: f64,
    pub cell: CellPlace,
}

/// The largest value so far, and its block and cell. Of equal values, the first stands.
#[derive(Clone, Copy, Debug, Default)]
struct Peak(Option<(f64, usize, [usize; 3])>);

impl Peak {
    #[inline]
    fn see(&mut self, value: f64, block: usize, cell: [usize; 3]) {
        if self.0.is_none_or(|(largest, ..)| value > largest) {
            self.0 = Some((value, block, cell));
        }
    }

    fn or(mut self, later: Self) -> Self {
        later.0.into_iter().for_each(|(value, block, cell)| self.see(value, block, cell));
        self
    }

    /// `convert` turns what was compared into what is reported.
    fn worst(self, grid: &Grid, convert: impl Fn(f64) -> f64) -> Option<Worst> {
        let (value, block, cell) = self.0?;
        Some(Worst { value: convert(value), cell: CellPlace::new(grid, block, cell) })
    }
}
