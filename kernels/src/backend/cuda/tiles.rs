//! The tiles of `faces.cu`.

use crate::launch::Portion;

/// The warp that closes a tile has a lane for each of its rows, and for each of its columns.
const WARP: usize = 32;
/// A tile marches through more layers while that leaves about so many tiles for each multiprocessor.
const ENOUGH_TILES: usize = 15;
const LAYERS: [usize; 2] = [2, 16];

/// The entries of a tile.
pub const TILE_WORDS: usize = 9;

/// A `Tile` after another, for thread blocks of this size.
pub fn cover(portions: &[Portion], threads: usize, multiprocessors: usize) -> Vec<u32> {
    let cells: usize = portions.iter().map(Portion::cell_count).sum();
    let most_layers = (cells / (threads - WARP) / (ENOUGH_TILES * multiprocessors)).clamp(LAYERS[0], LAYERS[1]);
    let mut table = Vec::new();
    for Portion { part, cells } in portions {
        let [width, rows] = shape([cells[0].len(), cells[1].len()], threads - WARP);
        let layers = cells[2].len().div_ceil(cells[2].len().div_ceil(most_layers));
        let pieces = |axis: usize, most: usize| {
            let end = cells[axis].end;
            cells[axis].clone().step_by(most).map(move |start| (start, most.min(end - start)))
        };
        for (k, layers) in pieces(2, layers) {
            for ((j, rows), (i, width)) in pieces(1, rows).flat_map(|j| pieces(0, width).map(move |i| (j, i))) {
                let ([ni, nj, _], [_, row, plane], first) = (part.cells, part.strides, [i, j, k]);
                let tile: [_; TILE_WORDS] =
                    [part.cell(first), ni, ni * nj, part.at(first), row, plane, width, rows, layers];
                table.extend(tile.map(|entry| entry as u32));
            }
        }
    }
    table
}

/// The width and rows that cover a plane with the fewest tiles. Short rows waste some of each cache line.
fn shape(plane: [usize; 2], workers: usize) -> [usize; 2] {
    let cost = |&[width, rows]: &[usize; 2]| {
        (plane[0].div_ceil(width) * plane[1].div_ceil(rows)) as f64 * (1.0 + 2.0 / width as f64)
    };
    let shapes = (1..=WARP).map(|width| [width, (workers / width).min(WARP)]);
    shapes.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("there are widths")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::launch::Part;

    #[test]
    fn tiles_hold_every_cell_once_and_waste_few_threads() {
        for (size, least_use) in [([256, 256, 5], 0.98), ([250, 90, 31], 0.9), ([40, 44, 3], 0.9), ([1, 70, 1], 0.1)] {
            let part = Part::pack(3, 2, [size]).0[0];
            let (mut seen, mut threads) = (vec![0; part.cell_count()], 0);
            for &[cell, row, plane, .., width, rows, layers] in
                cover(&[Portion::whole(part)], 256, 132).as_chunks::<TILE_WORDS>().0
            {
                assert!(width <= 32 && rows <= 32 && width * rows <= 224);
                for (k, j, i) in ndarray::indices((layers as usize, rows as usize, width as usize)) {
                    seen[cell as usize + i + j * row as usize + k * plane as usize] += 1;
                }
                threads += 224 * layers;
            }
            assert!(
                seen.iter().all(|&count| count == 1) && seen.len() as f64 > least_use * f64::from(threads),
                "{size:?}"
            );
        }
    }
}
