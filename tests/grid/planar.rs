//! Grids that are solved in 2-D.

use fulmar::case::Condition::{Extrapolate, Farfield, SlipWall, Symmetry};
use fulmar::case::{Condition, Selector};
use fulmar::grid::{Block, Face, Point};
use fulmar::internals::grid::{Grid, GridError, assemble};

use crate::support::*;

/// The 2-D C-grid cut at i = 7, as two blocks.
fn halves() -> [Block; 2] {
    let whole = slit(1);
    [(0, 7), (6, 11)].map(|(start, ni)| Block::from_fn([ni, 4, 1], |[i, j, _]| whole.node([start + i, j, 0])))
}

/// The far field of [`halves`], given each block's index directions for its 2-D i and j.
fn outer(indices: [[usize; 3]; 2]) -> Vec<Selector> {
    let side = |block: usize, axis: usize, high| Selector::Region {
        block: block + 1,
        face: Face { axis: indices[block][axis], high },
        nodes: [None; 3],
    };
    vec![side(0, 0, false), side(0, 1, true), side(1, 0, true), side(1, 1, true)]
}

#[test]
fn one_cell_in_any_index_and_along_y_or_z_gives_the_2d_grid() {
    let flat = sound(halves().into(), &[entry(inflow(Some([0.6, 0.8, 0.0])), outer([[0, 1, 2]; 2]))]).unwrap();
    let orders = [[1, 2, 0], [0, 2, 1], [0, 1, 2]];
    for [first, second, up] in each(&[0..3, 0..3, 1..3]) {
        let indices = [orders[first], orders[second]];
        let lift = |[x, y, _]: Point, span: f64| if up == 1 { [x, y, span] } else { [x, span, y] };
        let thick = |number: usize| {
            let (block, [u, v, w]) = (&halves()[number], indices[number]);
            let mut size = [2; 3];
            (size[u], size[v]) = (block.size()[0], block.size()[1]);
            Block::from_fn(size, |index| lift(block.node([index[u], index[v], 0]), [0.3, -0.1][index[w] ^ number]))
        };
        let spans = |high| {
            let side = |n: usize| Selector::Region {
                block: n + 1,
                face: Face { axis: indices[n][2], high },
                nodes: [None; 3],
            };
            vec![side(0), side(1)]
        };
        let stream = entry(inflow(Some(lift([0.6, 0.8, 0.0], 0.0))), outer(indices));
        let entries = [entry(Symmetry, spans(false)), entry(Extrapolate, spans(true)), stream];
        let grid = assemble(vec![thick(0), thick(1)], Some(up), &[], &entries).inspect(assert_sound).unwrap();
        assert_eq!((&grid.blocks, &grid.boundaries, &grid.patches), (&flat.blocks, &flat.boundaries, &flat.patches));
        assert_eq!((grid.dimensions, grid.frame.up, &grid.frame.indices[..]), (2, 1, &indices[..]));
        assert_eq!(grid.frame.to_file([1.0, 2.0, 3.0]), lift([1.0, 2.0, 0.0], 3.0));
    }
}

/// A 4 x 3 x 2 lattice, moved, with a condition on its k faces.
fn slab(place: impl Fn(Point) -> Point, span: Condition, up: Option<usize>) -> Result<Grid, GridError> {
    let entries = [entry(span, faces(1, "kmin kmax")), entry(Farfield, faces(1, "imin imax jmin jmax"))];
    assemble(vec![moved(&lattice([4, 3, 2]), place)], up, &[], &entries).inspect(assert_sound)
}

#[test]
fn up_is_required_in_3d_and_may_not_be_the_span() {
    refused(slab(|node| node, Symmetry, None), &["needs up"]);
    refused(slab(|node| node, Symmetry, Some(2)), &["x-y plane", "set up = \"y\""]);
    refused(slab(|[x, y, z]| [x, z, y], Symmetry, Some(1)), &["x-z plane", "set up = \"z\""]);
    refused(assemble(vec![slit(1)], Some(2), &[], &[]), &["set up = \"y\""]);
}

#[test]
fn planes_that_are_not_parallel_copies_are_refused() {
    let swept = |[x, y, z]: Point| [x + 0.5 * z, y, z];
    let dented = |[x, y, z]: Point| [x, y, if [x, y, z] == [1.0; 3] { 0.99 } else { z }];
    let across_the_stream = |[x, y, z]: Point| [z, x, y];
    for place in [swept, dented, across_the_stream] {
        refused(slab(place, Symmetry, Some(1)), &["cannot be solved in 2-D", "k = 1 and 2 of block 1"]);
    }
}

#[test]
fn a_wedge_and_a_slab_between_walls_stay_3d() {
    let wedge = |[x, y, z]: Point| [x, y, 0.05 * y * (z - 0.5)];
    let grid = slab(wedge, Symmetry, Some(1)).unwrap();
    assert_has(&grid, &["1 jmin 1-4 1-2 collapsed", "1 kmin 1-4 1-3 symmetry"]);
    refused(slab(wedge, Extrapolate, Some(1)), &["cannot be solved in 2-D"]);
    assert_eq!(slab(|node| node, SlipWall, Some(1)).unwrap().dimensions, 3);
}

#[test]
fn a_row_of_cells_takes_its_span_from_up() {
    let entries = [entry(Symmetry, faces(1, "jmin jmax kmin kmax")), entry(Farfield, faces(1, "imin imax"))];
    for (up, indices) in [(1, [0, 1, 2]), (2, [0, 2, 1])] {
        let grid = assemble(vec![lattice([9, 2, 2])], Some(up), &[], &entries).inspect(assert_sound).unwrap();
        assert_eq!((grid.dimensions, grid.frame.axes, grid.frame.indices[0]), (2, indices, indices));
    }
}

#[test]
fn a_single_plane_of_nodes_may_lie_at_any_y_or_z() {
    let entries = [entry(Farfield, faces(1, "imin imax jmax"))];
    let plane = |place: fn(Point) -> Point, up| assemble(vec![moved(&slit(1), place)], up, &[], &entries);
    assert_eq!(plane(|[x, y, _]| [x, y, 2.5], None).unwrap().blocks, [slit(1)]);
    let grid = plane(|[x, y, _]| [x, -1.0, y], Some(2)).unwrap();
    assert_eq!((grid.blocks, grid.frame.axes, grid.frame.up), (vec![slit(1)], [0, 2, 1], 1));
    refused(plane(|[x, y, _]| [x, -1.0, y], None), &["set up = \"z\""]);
    refused(plane(|[x, y, _]| [x, y, 0.01 * x], None), &["is a surface"]);
}

#[test]
fn an_inflow_direction_is_a_unit_vector_in_the_plane() {
    let aimed = |direction| sound(vec![slit(1)], &[entry(inflow(Some(direction)), faces(1, "imin imax jmax"))]);
    assert_eq!(aimed([0.0, -4.0, 0.0]).unwrap().boundaries[0].condition, inflow(Some([0.0, -1.0, 0.0])));
    refused(aimed([1.0, 0.0, 0.1]), &["leaves the plane"]);
    refused(aimed([0.0; 3]), &["no length"]);
}
