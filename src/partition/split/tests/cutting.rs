use std::array::from_fn;

use super::super::boxes::Cells;
use super::super::{Piece, Topology, split};
use super::shapes::{Random, Shape};
use super::{Cell, all_cells, step};
use crate::grid::{Face, Patch, PatchKind};

/// Staggered pieces, some of them one cell thick.
fn random_pieces(shape: &Shape, random: &mut Random) -> Vec<Piece> {
    let mut pieces = split(&shape.topology, &shape.normals, &[1.0], true);
    for _ in 0..25 {
        let (number, axis) = (random.within(0..pieces.len()), random.within(0..3));
        let mut rest = pieces[number].clone();
        let plane = random.within(rest.cells[axis].clone());
        if plane > rest.cells[axis].start {
            (pieces[number].cells[axis].end, rest.cells[axis].start) = (plane, plane);
            pieces.push(rest);
        }
    }
    pieces
}

fn check(topology: &Topology, pieces: &[Piece]) {
    let cut = topology.cut(pieces);
    let uncut = |(n, index): Cell| (pieces[n].block, from_fn(|axis| pieces[n].cells[axis].start + index[axis]));
    assert_eq!(all_cells(&cut).len(), all_cells(topology).len());
    for cell in all_cells(&cut) {
        for face in Face::all(cut.dimensions) {
            let reached = step(&cut, cell, face).map(|(next, axes)| (uncut(next), axes));
            assert_eq!(reached, step(topology, uncut(cell), face));
        }
    }
    for patch in &cut.patches {
        let cells = Cells::new(&patch.cells);
        let side = Cells::new(&cut.cells[patch.block].map(|count| 0..count)).layer(patch.face);
        assert_eq!(cells.overlap(side), Some(cells));
        let PatchKind::Interface(map) = patch.beyond else { continue };
        let (cells, beyond) =
            (cells.past(patch.face).image(&map).ranges(), PatchKind::Interface(map.inverse(patch.block)));
        assert!(cut.patches.contains(&Patch { block: map.block, face: map.meets(patch.face), cells, beyond }));
    }
}

#[test]
fn every_step_reaches_the_same_cell_and_every_interface_has_a_mirror() {
    let mut random = Random::new(1);
    for _ in 0..5 {
        for shape in Shape::assorted(&mut random) {
            check(&shape.topology, &random_pieces(&shape, &mut random));
            check(&shape.topology, &split(&shape.topology, &shape.normals, &[1.0; 7], true));
        }
    }
}

#[test]
fn an_interface_whose_sides_are_divided_differently_gets_mirrors() {
    let mut shape = Shape::lattice(3, [vec![4, 5], vec![6], vec![7]]);
    let mut rest = shape.topology.patches[0].clone();
    (shape.topology.patches[0].cells[1].end, rest.cells[1].start) = (2, 2);
    shape.topology.patches.push(rest);
    check(&shape.topology, &random_pieces(&shape, &mut Random::new(2)));
}

#[test]
fn one_rank_has_the_blocks_as_they_are() {
    for Shape { topology, normals } in Shape::assorted(&mut Random::new(3)) {
        let pieces = split(&topology, &normals, &[2.5], true);
        let whole = |block: usize| Piece { block, cells: topology.cells[block].map(|count| 0..count), rank: 0 };
        assert_eq!(pieces, (0..topology.cells.len()).map(whole).collect::<Vec<_>>());
        assert_eq!(topology.cut(&pieces), topology);
    }
}
