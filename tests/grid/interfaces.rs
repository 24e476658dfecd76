//! Interfaces and collapsed faces, found from the coordinates.

use std::array::from_fn;
use std::f64::consts::TAU;
use std::ops::Range;

use fulmar::case::Condition::Farfield;
use fulmar::case::Selector;
use fulmar::grid::{Block, Face, Point};
use fulmar::internals::grid::{PatchKind, assemble};
use proptest::prelude::*;

use crate::support::*;

/// A box cut from a lattice of cells, with its indices permuted and reversed.
#[derive(Debug)]
struct Piece {
    cells: [Range<usize>; 3],
    /// The lattice's axis for each of the piece's.
    axes: [usize; 3],
    reversed: [bool; 3],
}

impl Piece {
    /// The lattice's indices for the piece's; `width` is 1 for cells and 0 for nodes.
    fn global(&self, index: [isize; 3], width: isize) -> [isize; 3] {
        let mut global = [0; 3];
        for (own, &axis) in self.axes.iter().enumerate() {
            let (start, end) = (self.cells[axis].start as isize, self.cells[axis].end as isize);
            global[axis] = if self.reversed[own] { end - width - index[own] } else { start + index[own] };
        }
        global
    }

    fn block(&self, dimensions: usize, place: impl Fn([isize; 3]) -> Point) -> Block {
        let size = from_fn(|own| if own < dimensions { self.cells[self.axes[own]].len() + 1 } else { 1 });
        Block::from_fn(size, |index| place(self.global(index.map(|n| n as isize), 0)))
    }

    /// The piece's faces on the outside of a lattice of `whole` cells.
    fn outside(&self, number: usize, dimensions: usize, whole: [usize; 3]) -> impl Iterator<Item = Selector> {
        let outer = move |face: &Face| {
            let axis = self.axes[face.axis];
            if face.high == self.reversed[face.axis] {
                self.cells[axis].start == 0
            } else {
                self.cells[axis].end == whole[axis]
            }
        };
        Face::all(dimensions).filter(outer).map(move |face| Selector::Region {
            block: number + 1,
            face,
            nodes: [None; 3],
        })
    }
}

/// Cuts pieces in two, one at a time, so that most interfaces are parts of faces.
fn cut(whole: [usize; 3], dimensions: usize, choices: &[[usize; 4]]) -> Vec<Piece> {
    let mut boxes = vec![whole.map(|cells| 0..cells)];
    for &[which, axis, place, _] in choices {
        let (which, axis) = (which % boxes.len(), axis % dimensions);
        let mut other = boxes[which].clone();
        if other[axis].len() > 1 {
            other[axis].start += 1 + place % (other[axis].len() - 1);
            boxes[which][axis].end = other[axis].start;
            boxes.push(other);
        }
    }
    let orders = [[0, 1, 2], [1, 0, 2], [0, 2, 1], [2, 1, 0], [1, 2, 0], [2, 0, 1]];
    let turn = |(cells, &[.., turn]): (_, &[usize; 4])| Piece {
        cells,
        axes: orders[turn / 8 % if dimensions == 2 { 2 } else { 6 }],
        reversed: from_fn(|own| own < dimensions && turn >> own & 1 == 1),
    };
    boxes.into_iter().zip(choices.iter().cycle()).map(turn).collect()
}

/// A bent and tilted lattice whose first layer in j is 1e-8 thick.
fn bent(index: [isize; 3], dimensions: usize) -> Point {
    let [i, j, k] = index.map(|n| n as f64);
    let height = 1e-8 * (12f64.powf(j) - 1.0) / 11.0 + 0.05 * (0.5 * i + 0.3 * k).sin();
    [
        0.16 * i - 0.6 * height + 0.01 * k * k,
        0.12 * i + 0.8 * height,
        if dimensions == 3 { 0.3 * k + 0.02 * i } else { 0.0 },
    ]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn ghost_cells_land_on_the_right_cells(
        dimensions in 2..=3usize,
        [ni, nj, nk] in [2..9usize, 2..9, 2..6],
        choices in prop::collection::vec([0..960usize, 0..960, 0..960, 0..960], 1..10),
        unit in prop::sample::select(vec![1e-6, 1.0, 2.54e4]),
        noise in prop::sample::select(vec![0.0, 1e-13]),
    ) {
        let whole = [ni, nj, if dimensions == 3 { nk } else { 1 }];
        let pieces = cut(whole, dimensions, &choices);
        let block = |(number, piece): (usize, &Piece)| {
            piece.block(dimensions, |index| bent(index, dimensions).map(|x| unit * x * (1.0 + noise * number as f64)))
        };
        let outside = pieces.iter().enumerate().flat_map(|(number, piece)| piece.outside(number, dimensions, whole));
        let grid = sound(pieces.iter().enumerate().map(block).collect(), &[entry(Farfield, outside.collect())]).unwrap();

        let mut joined = Vec::new();
        for patch in &grid.patches {
            let PatchKind::Interface(map) = patch.beyond else { continue };
            prop_assert!(!joined.contains(&(patch.block, map.block)), "an interface is in several pieces");
            joined.push((patch.block, map.block));
            for (cell, depth) in each(&patch.cells).into_iter().flat_map(|cell| [(cell, 1), (cell, 2)]) {
                let ghost = past(cell, patch.face, depth);
                prop_assert_eq!(pieces[map.block].global(map.apply(ghost), 1), pieces[patch.block].global(ghost, 1));
            }
        }
    }
}

#[test]
fn two_thousand_blocks_are_joined() {
    let counts = [20, 10, 10];
    let piece =
        |corner: [usize; 3]| Piece { cells: corner.map(|n| 2 * n..2 * n + 2), axes: [0, 1, 2], reversed: [false; 3] };
    let pieces: Vec<_> = each(&counts.map(|count| 0..count)).into_iter().map(piece).collect();
    let outside = pieces.iter().enumerate().flat_map(|(number, piece)| piece.outside(number, 3, counts.map(|n| 2 * n)));
    let blocks = pieces.iter().map(|piece| piece.block(3, |index| index.map(|n| n as f64))).collect();
    let grid = assemble(blocks, Some(2), &[], &[entry(Farfield, outside.collect())]).unwrap();
    let interfaces = grid.patches.iter().filter(|patch| matches!(patch.beyond, PatchKind::Interface(_))).count();
    assert_eq!((grid.patches.len(), interfaces), (12_000, 2 * (19 * 100 + 2 * 9 * 200)));
}

#[test]
fn a_face_folded_on_itself_is_two_patches() {
    let grid = sound(vec![slit(1)], &[entry(Farfield, faces(1, "imin imax jmax"))]).unwrap();
    assert_has(&grid, &["1 jmin 1-9 to 1", "1 jmin 9-17 to 1"]);
    let grid = sound(vec![slit(4)], &[entry(Farfield, faces(1, "imin imax jmax kmin kmax"))]).unwrap();
    assert_has(&grid, &["1 jmin 1-9 1-4 to 1", "1 jmin 9-17 1-4 to 1"]);
}

/// A disc whose seam and centre are only as exact as sines are.
#[test]
fn an_o_grid_has_a_seam_and_may_have_a_pole() {
    let disc = |layers| {
        Block::from_fn([13, 4, layers], |[i, j, k]| {
            let ((sin, cos), radius) = ((TAU * i as f64 / 12.0).sin_cos(), j as f64 + 1e-15);
            [radius * cos, radius * sin, k as f64]
        })
    };
    let expected = ["1 imax 1-4 to 1", "1 imin 1-4 to 1", "1 jmax 1-13 farfield", "1 jmin 1-13 collapsed"];
    assert_eq!(outline(&sound(vec![disc(1)], &[entry(Farfield, faces(1, "jmax"))]).unwrap()), expected);
    let entries = [entry(Farfield, faces(1, "jmax kmin kmax")), entry(WALL, faces(1, "jmin"))];
    let grid = sound(vec![disc(3)], &entries).unwrap();
    assert_has(&grid, &["1 imin 1-4 1-3 to 1", "1 jmin 1-13 1-3 collapsed"]);
    assert_eq!(grid.boundaries.len(), 1, "a face with no area takes no condition");
}

/// Two blocks side by side at y = 1, with a first layer of the given height, the second moved by `shift`.
fn pair(height: f64, shift: Point) -> Vec<Block> {
    let block = |x0: f64, [dx, dy, _]: Point| {
        Block::from_fn([3, 3, 1], |[i, j, _]| [x0 + i as f64 + dx, 1.0 + [0.0, height, 1.0][j] + dy, 0.0])
    };
    vec![block(0.0, [0.0; 3]), block(2.0, shift)]
}

#[test]
fn the_tolerance_follows_the_local_spacing() {
    let outer = [entry(Farfield, [faces(1, "imin jmin jmax"), faces(2, "imax jmin jmax")].concat())];
    let last_bit = f64::from(f32::EPSILON);
    for (height, shift) in [(1e-8, [0.0, 1e-11, 0.0]), (1e-8, [4.0 * last_bit, 0.0, 0.0]), (1e-6, [0.0, last_bit, 0.0])]
    {
        assert_has(&sound(pair(height, shift), &outer).unwrap(), &["1 imax 1-3 to 2"]);
    }
    refused(sound(pair(1e-8, [0.0, 5e-9, 0.0]), &outer), &["block = 1, face = \"imax\", j = [1, 2]"]);
    refused(sound(pair(0.5, [0.02, 0.0, 0.0]), &outer), &["block = 2, face = \"imin\", j = [1, 3]"]);
}

#[test]
fn blocks_that_overlap_are_not_joined() {
    refused(sound(vec![lattice([3, 3, 3]); 2], &[]), &["overlap"]);
}
