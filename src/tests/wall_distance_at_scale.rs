//! Measures what it costs to read a large grid, connect it and find its wall distances.

use std::path::PathBuf;
use std::{env, fs};

use ndarray::Zip;

use crate::geometry::distance::Walls;
use crate::grid::{Patch, PatchKind, Point, Source, load};
use crate::model::Condition;

/// The CPU seconds of this process so far, and its peak memory in MB.
fn usage() -> (f64, f64) {
    let [times, status] = ["stat", "status"].map(|name| fs::read_to_string(format!("/proc/self/{name}")).unwrap());
    let fields = |text: &str, after, skipped, taken| {
        let words = text.rsplit_once(after).unwrap().1.split_whitespace().skip(skipped).take(taken);
        words.map(|word: &str| word.parse::<f64>().unwrap()).sum::<f64>()
    };
    (fields(&times, ")", 11, 2) / 100.0, fields(&status, "VmHWM:", 0, 1) * 1.024e-3)
}

#[test]
#[ignore = "a measurement, on the 3-D grid that FULMAR_GRID names; a map is beside it, ending in .nmf"]
fn cost_of_a_large_grid() {
    let file = PathBuf::from(env::var_os("FULMAR_GRID").expect("FULMAR_GRID is set"));
    let map = Some(file.with_extension("nmf")).filter(|map| map.exists());
    let grid = load(&Source { file, map, up: Some(2) }, &[]).unwrap();
    let (loaded, peak) = usage();

    let is_wall = |patch: &&Patch| matches!(patch.beyond, PatchKind::Boundary(n) if matches!(grid.boundaries[n].condition, Condition::Wall { .. }));
    let walls = Walls::new(grid.patches.iter().filter(is_wall).map(|patch| grid.patch_nodes(patch)).collect());
    for (block, slab) in grid.blocks.iter().flat_map(|block| block.slabs().map(move |slab| (block, slab))) {
        let nodes = block.read_cells(&slab).unwrap();
        let centres = Zip::from(nodes.windows([2, 2, 2]))
            .map_collect(|cell| -> Point { [0, 1, 2].map(|c| cell.fold(0.0, |sum, node| sum + node[c] / 8.0)) });
        assert!(walls.distances(centres.as_slice().unwrap()).iter().all(|distance| distance.is_normal()));
    }
    let (cells, blocks, distance) = (grid.cell_count(), grid.blocks.len(), usage().0 - loaded);
    println!("{cells} cells in {blocks} blocks: load {loaded:.2} s and {peak:.0} MB, wall distance {distance:.2} s");
}
