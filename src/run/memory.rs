//! Solving a case in memory, for programs.

use std::ops::ControlFlow;
use std::time::Instant;

use ndarray::{Array4, ArrayView3, ArrayView4, Axis};

use super::start::Origin;
use super::{Machine, RunError, Summary, prepare, step_to_end, thread_pool};
use crate::case::{Case, Setup};
use crate::exchange;
use crate::output::{Arrays, Execution, ForceStatistics, Layout, Seconds, writing};
use crate::runtime::{Devices, DistributedSolver};
use crate::solver::{Iteration, SolverError, Status, WallFace};
use crate::warnings::Warnings;

/// A case that has been solved. Its axes, indices and units are those of the result files, but blocks and cells are
/// counted from 0.
#[derive(Clone, Debug)]
pub struct Solved {
    /// How it ended, and its forces.
    pub summary: Summary,
    /// The names of the walls, by [`WallFace::boundary`].
    pub boundaries: Vec<String>,
    pub surface: Vec<WallFace>,
    names: Vec<String>,
    /// For each block: its nodes, and each named array; all indexed `[k, j, i, component]`.
    blocks: Vec<(Array4<f64>, Vec<Array4<f64>>)>,
}

impl Solved {
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Those of the [scalars](Self::scalar) and the [vectors](Self::vector), such as `mach` and `velocity`.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// Indexed `[k, j, i, xyz]`.
    pub fn nodes(&self, block: usize) -> Option<ArrayView4<'_, f64>> {
        Some(self.blocks.get(block)?.0.view())
    }

    /// In the cells, indexed `[k, j, i]`.
    pub fn scalar(&self, name: &str, block: usize) -> Option<ArrayView3<'_, f64>> {
        Some(self.array(name, block, 1)?.index_axis_move(Axis(3), 0))
    }

    /// In the cells, indexed `[k, j, i, xyz]`.
    pub fn vector(&self, name: &str, block: usize) -> Option<ArrayView4<'_, f64>> {
        self.array(name, block, 3)
    }

    fn array(&self, name: &str, block: usize, width: usize) -> Option<ArrayView4<'_, f64>> {
        let array = &self.blocks.get(block)?.1[self.names().position(|own| own == name)?];
        (array.dim().3 == width).then(|| array.view())
    }
}

/// Solves a case, and writes no file. `watch` sees every iteration, and can end the run as an interruption would.
///
/// A run that fails to converge is no error, so look at the summary's status.
pub fn solve(
    case: &Case,
    machine: Machine,
    mut watch: impl FnMut(&Iteration) -> ControlFlow<()> + Send,
) -> Result<Solved, RunError> {
    let (started, warnings) = (Instant::now(), Warnings::new());
    let pool = warnings.during(|| thread_pool(machine.ranks, machine.threads))?;
    let (mut setup, device) = pool.install(|| prepare(case, machine))?;
    let origin = warnings.during(|| Origin::initial(case, &mut setup))?;
    pool.install(|| exchange::catch_abort(|| march(&setup, device, origin, started, &warnings, &mut watch)))
        .map_err(SolverError::Rank)?
}

fn march(
    setup: &Setup,
    device: Devices,
    origin: Origin,
    started: Instant,
    warnings: &Warnings,
    watch: &mut dyn FnMut(&Iteration) -> ControlFlow<()>,
) -> Result<Solved, RunError> {
    let (Setup { grid, problem, .. }, execution, now) =
        (setup, Execution::on(&device), || started.elapsed().as_secs_f64());
    let (mut solver, mut tally) = (DistributedSolver::new(grid, problem, device)?, ForceStatistics::default());
    if let Origin::Initial(found) = origin {
        super::start::take_flow(&mut solver, grid, found)?;
    }
    let (copied, began, mut time) = (solver.usage()?.1, now(), None);
    let average_from = problem.time.as_ref().and_then(|time| time.average_from);
    let status = step_to_end(&mut solver, problem, started, &mut |step: Iteration| {
        tally.add(&step, average_from);
        time = step.moment.as_ref().map(|moment| moment.time);
        watch(&step)
    })?;
    let (solve, copied, outcome) = (now() - began, [copied, solver.usage()?.1], solver.conclude(status)?);
    let arrays = Arrays::new(
        setup,
        problem.time.as_ref().zip(time).is_some_and(|(table, time)| table.has_moments(time))
            && status != Status::Diverged,
    );
    let blocks = (0..grid.blocks.len()).map(|block| collect(Layout::new(grid, block), &arrays, &mut solver));
    let blocks = writing("the grid's temporary file".as_ref(), |_| blocks.collect())?;
    let execution = execution.ended(&mut solver, copied, Seconds { setup: began, solve, total: now() })?;
    let in_file = |face: &WallFace| {
        let ([center, area, cf], cell) = (
            [face.center, face.area, face.cf].map(|vector| grid.frame.to_file(vector)),
            grid.frame.file_cell(face.block, face.cell),
        );
        let side = grid.frame.file_face(face.block, face.face);
        WallFace { center, area, cf, cell: cell.map(|index| index - 1), face: side, ..*face }
    };
    Ok(Solved {
        summary: Summary::new(setup, &outcome, execution).after(time, &tally, warnings.texts()),
        boundaries: grid.boundaries.iter().map(|boundary| boundary.name.clone()).collect(),
        surface: outcome.surface.iter().map(in_file).collect(),
        names: arrays.names,
        blocks,
    })
}

fn collect(
    layout: Layout,
    arrays: &Arrays,
    solver: &mut DistributedSolver,
) -> std::io::Result<(Array4<f64>, Vec<Array4<f64>>)> {
    let shaped = |[i, j, k]: [usize; 3], values: Vec<f64>| {
        Array4::from_shape_vec([k, j, i, values.len() / (i * j * k)], values).expect("every place has its values")
    };
    let (mut nodes, mut cells) = (Vec::new(), vec![Vec::new(); arrays.names.len()]);
    layout.nodes().try_for_each(|part| part.map(|part| nodes.extend(part.into_flattened())))?;
    for slab in layout.slabs() {
        cells
            .iter_mut()
            .zip(arrays.in_slab(layout, &slab, &mut |slab| solver.fetch(slab)))
            .for_each(|(all, part)| all.extend(part));
    }
    Ok((
        shaped(layout.size(), nodes),
        cells.into_iter().map(|values| shaped(layout.size().map(|nodes| (nodes - 1).max(1)), values)).collect(),
    ))
}
