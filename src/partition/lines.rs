//! Lines of cells for the preconditioner, joined across interfaces and coloured so that no two of a colour touch.

use std::collections::VecDeque;

use fulmar_kernels::LineSet;
use rayon::prelude::*;

use super::level::{Cell, Level, cells_of, cross, opposite};
use crate::grid::Face;

/// Lines along the wall are cut to at most this many cells, in 2-D and in 3-D. That costs few iterations, and gives a
/// GPU more lines with shorter recurrences. Lines from the wall are never cut.
const LONGEST_ALONG_WALL: [usize; 2] = [64, 32];

const NONE: u32 = u32::MAX;

/// The lengths of a level's uncut lines.
pub struct Extents {
    /// The longest.
    pub along_wall: usize,
    /// The median.
    pub from_wall: usize,
}

/// Over all ranks.
pub fn extents(level: &Level) -> Extents {
    let (last, all) = (level.dimensions() - 1, Vec::from_iter(0..level.blocks.len()));
    let lengths = |axis| Rows::new(level, &all, axis).lines().into_iter().map(|line| length(&line));
    let mut from_wall: Vec<usize> = lengths(last).collect();
    let middle = from_wall.len() / 2;
    Extents {
        along_wall: (0..last).flat_map(lengths).max().unwrap_or(0),
        from_wall: *from_wall.select_nth_unstable(middle).1,
    }
}

/// The lines through one rank's cells, which have these neighbours.
pub fn of_each_axis(level: &Level, neighbours: &[u32]) -> Vec<LineSet> {
    let dimensions = level.dimensions();
    let lines = (0..dimensions).into_par_iter().map(|axis| {
        let longest = if axis == dimensions - 1 { usize::MAX } else { LONGEST_ALONG_WALL[dimensions - 2] };
        coloured(
            &cut(&Rows::new(level, &level.own, axis).lines(), axis, 2 * dimensions, longest),
            neighbours,
            2 * dimensions,
        )
    });
    lines.collect()
}

/// A part's cells along one axis, from side to side, taken in one direction.
#[derive(Clone, Copy)]
struct Run {
    first_cell: usize,
    step: usize,
    cells: usize,
    reversed: bool,
}

fn length(line: &[Run]) -> usize {
    line.iter().map(|run| run.cells).sum()
}

/// All the runs along one axis. Run `n` has the ends `2 n` and `2 n + 1`.
struct Rows {
    runs: Vec<Run>,
    /// The end that each end meets across an interface, if the same axis goes on there.
    joins: Vec<u32>,
}

impl Rows {
    /// The runs of these blocks, whose cells are numbered in that order.
    fn new(level: &Level, blocks: &[usize], axis: usize) -> Self {
        let [u, v] = [[1, 2], [0, 2], [0, 1]][axis];
        let cells_of_part = |block: usize| level.in_part(Cell { block, index: level.topology.cells[block] });
        let (mut runs, mut first_runs, mut first_cell) = (Vec::new(), vec![None; level.blocks.len()], 0);
        for &block in blocks {
            first_runs[block] = Some(runs.len());
            let cells = cells_of_part(block);
            let steps = [1, cells[0], cells[0] * cells[1]];
            for (b, a) in (0..cells[v]).flat_map(|b| (0..cells[u]).map(move |a| (b, a))) {
                let first_cell = first_cell + a * steps[u] + b * steps[v];
                runs.push(Run { first_cell, step: steps[axis], cells: cells[axis], reversed: false });
            }
            first_cell += steps[2] * cells[2];
        }
        let has_ends =
            |block: usize, face: Face| first_runs[block].filter(|_| level.part_axis(block, face.axis) == axis);
        let end = |cell: Cell, face: Face| {
            let index = level.in_part(cell);
            let run = has_ends(cell.block, face)? + index[u] + cells_of_part(cell.block)[u] * index[v];
            Some(2 * run + usize::from(face.high))
        };
        let mut joins = vec![NONE; 2 * runs.len()];
        for patch in level.topology.patches.iter().filter(|patch| has_ends(patch.block, patch.face).is_some()) {
            for (cell, (next, onward)) in cells_of(patch).map_while(|cell| Some((cell, cross(patch, cell)?))) {
                if let (Some(from), Some(to)) = (end(cell, patch.face), end(next, opposite(onward))) {
                    joins[from] = to as u32;
                }
            }
        }
        Self { runs, joins }
    }

    /// Follows the joins, first from the free ends and then round the rings that are left.
    fn lines(&self) -> Vec<Vec<Run>> {
        let mut taken = vec![false; self.runs.len()];
        let free_ends = (0..self.joins.len()).filter(|&end| self.joins[end] == NONE);
        let follow = |mut end: usize| {
            let mut line = Vec::new();
            while end != NONE as usize && !std::mem::replace(&mut taken[end / 2], true) {
                line.push(Run { reversed: end % 2 == 1, ..self.runs[end / 2] });
                end = self.joins[end ^ 1] as usize;
            }
            line
        };
        free_ends.chain((0..self.joins.len()).step_by(2)).map(follow).filter(|line| !line.is_empty()).collect()
    }
}

/// Lists the lines' slots, in equal pieces of at most `longest`. The pieces have no colours yet.
fn cut(lines: &[Vec<Run>], axis: usize, sides: usize, longest: usize) -> LineSet {
    let mut set = LineSet { starts: vec![0], ..LineSet::default() };
    for line in lines {
        let (first, length) = (set.slots.len(), length(line));
        for run in line {
            set.slots.extend((0..run.cells).map(|n| {
                let cell = run.first_cell + run.step * if run.reversed { run.cells - 1 - n } else { n };
                (cell * sides + 2 * axis + usize::from(run.reversed)) as u32
            }));
        }
        let pieces = length.div_ceil(longest);
        set.starts.extend((1..=pieces).map(|piece| (first + piece * length / pieces) as u32));
    }
    set
}

/// Colours greedily, breadth first, which needs only two colours if any way does; and sorts the lines by colour.
fn coloured(set: &LineSet, neighbours: &[u32], sides: usize) -> LineSet {
    let count = set.starts.len() - 1;
    let slots = |line: usize| &set.slots[set.starts[line] as usize..set.starts[line + 1] as usize];
    let cell = |slot: u32| if sides == 4 { slot / 4 } else { slot / 6 } as usize;
    let mut line_of = vec![0; set.slots.len()];
    for line in 0..count {
        slots(line).iter().for_each(|&slot| line_of[cell(slot)] = line as u32);
    }
    // Going through the cells in their own order keeps this in cache. Most see what the cell before them in their
    // line saw.
    let mut touching = vec![Vec::new(); count];
    let mut exposed = vec![false; count];
    let mut last_seen = vec![[NONE; 6]; count];
    for (&line, neighbours) in line_of.iter().zip(neighbours.chunks_exact(sides)) {
        for (seen, &neighbour) in last_seen[line as usize].iter_mut().zip(neighbours) {
            let Some(&other) = line_of.get(neighbour as usize) else {
                exposed[line as usize] = true;
                continue;
            };
            if std::mem::replace(seen, other) != other && other != line {
                touching[line as usize].push(other as usize);
            }
        }
    }
    let mut colours = vec![NONE; count];
    let mut queue = VecDeque::new();
    for seed in 0..count {
        queue.push_back(seed);
        while let Some(line) = queue.pop_front() {
            if colours[line] == NONE {
                let is_free = |&colour: &u32| touching[line].iter().all(|&other| colours[other] != colour);
                colours[line] = (0..).find(is_free).expect("a line touches finitely many");
                queue.extend(touching[line].iter().filter(|&&other| colours[other] == NONE));
            }
        }
    }

    let mut order: Vec<usize> = (0..count).collect();
    // The first colour is split, so that its lines away from other ranks can run while ghosts travel.
    let turn = |line: usize| colours[line] + u32::from(colours[line] > 0 || exposed[line]);
    order.sort_by_key(|&line| turn(line));
    let inner_colours = usize::from(order.first().is_some_and(|&line| turn(line) == 0));
    let mut sorted =
        LineSet { slots: Vec::with_capacity(set.slots.len()), starts: vec![0], colours: vec![0], inner_colours };
    for lines in order.chunk_by(|&a, &b| turn(a) == turn(b)) {
        for &line in lines {
            sorted.slots.extend_from_slice(slots(line));
            sorted.starts.push(sorted.slots.len() as u32);
        }
        sorted.colours.push(sorted.starts.len() - 1);
    }
    sorted
}
