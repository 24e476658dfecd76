//! Blocks too large to stay in memory.

use std::array::from_fn;

use fulmar::grid::{Block, Face};
use fulmar::internals::grid::read_blocks;

use crate::support::*;
use crate::writers::plot3d::Records;
use crate::writers::saved;

/// Together they are past the store's share of memory, and have slabs of planes, of rows and of parts of rows.
const SIZES: [[usize; 3]; 4] = [[101, 90, 130], [500, 400, 3], [140_000, 2, 1], [7, 5, 6]];

#[test]
fn any_box_of_a_large_grid_reads_back() {
    for block in &SIZES.map(lattice) {
        let size = block.size();
        let inner = from_fn(|axis| size[axis] / 3..size[axis] / 2 + 1);
        for nodes in block.node_slabs().chain([inner]) {
            let read = block.read(nodes.clone()).unwrap();
            let expected = |(k, j, i)| from_fn(|axis| (nodes[axis].start + [i, j, k][axis]) as f64);
            assert!(!read.is_empty() && read.indexed_iter().all(|(index, &node)| node == expected(index)));
        }
        assert_eq!(block.node(size.map(|nodes| nodes / 2)), size.map(|nodes| (nodes / 2) as f64));
        assert_eq!(block.bounds(), [[0.0; 3], size.map(|nodes| nodes as f64 - 1.0)]);
        for face in Face::all(block.dimensions()) {
            let mut nodes = size.map(|count| 0..count);
            nodes[face.axis] = if face.high { size[face.axis] - 2..size[face.axis] } else { 0..2 };
            assert_eq!(block.side(face), block.read(nodes).unwrap());
        }
    }
}

#[test]
fn slabs_cover_the_cells_in_file_order() {
    for block in [[70, 60, 50], [500, 400, 3], [140_000, 3, 1]].map(lattice) {
        let [ni, nj, nk] = block.cells();
        let mut next = 0;
        for [is, js, ks] in block.slabs() {
            let count = is.len() * js.len() * ks.len();
            assert_eq!((ks.start * nj + js.start) * ni + is.start, next);
            next += count;
            assert!(count <= 1 << 17 && ((ks.end - 1) * nj + js.end - 1) * ni + is.end == next);
        }
        assert_eq!(next, ni * nj * nk);
    }
}

#[test]
fn files_too_long_to_hold_are_streamed() {
    let place = |index: [usize; 3]| index.map(|n| (n as f64).sqrt());
    let blocks = [Block::from_fn([100, 90, 85], place), Block::from_fn([3, 4, 5], place)];
    let records = Records::new(&blocks, 3, true, None);
    for bytes in [records.text(0).into_bytes(), records.binary(true, false, true)] {
        assert!(bytes.len() > 16 << 20);
        assert_eq!(read_blocks(saved(&bytes).path()).unwrap(), blocks);
        refused(read_blocks(saved(&bytes[..bytes.len() - 99]).path()), &["cut short"]);
    }
}
