//! Sweeps over structured faces.

use std::cell::RefCell;

use fearless_simd::prelude::*;

use super::cells::{Number, Run, Tile};
use super::lanes::{Lanes, MOST_LANES};
use super::{Cpu, pool, with_token};
use crate::launch::{FaceKernel, Float, Portion};
use crate::real::{each, unroll};

/// No method of `Cpu`: the compiler puts all of those in one unit, which one thread builds.
pub fn launch<const D: usize, const N: usize>(cpu: Cpu, portions: &[Portion], kernel: &impl FaceKernel<D, N>) {
    let tiles = Tile::large(D, portions, rayon::current_num_threads());
    pool::parallel_for(tiles.len(), &|task| {
        let tile = &tiles[task];
        with_token!(cpu, simd => simd.vectorize(#[inline(always)] || sweep(simd, tile, kernel)));
    });
}

thread_local! {
    static SUMS: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
}

/// Computes each face of a tile once, summing its terms in two layers that take turns.
#[inline(always)]
fn sweep<S: Simd, Kernel: FaceKernel<D, N>, const D: usize, const N: usize>(simd: S, tile: &Tile, kernel: &Kernel) {
    let kernel = *kernel;
    let (width, length) = (Run::<S, Kernel::Precision>::WIDTH, tile.columns.len());
    // The sums have a margin on every side for the terms of cells outside the tile.
    let pitch = length.next_multiple_of(MOST_LANES) + 2 * MOST_LANES;
    let (row_size, layer_size) = (N * pitch, N * pitch * (tile.rows.len() + 2));
    let place =
        |row: usize, layer: usize| (layer % 2) * layer_size + (row + 1 - tile.rows.start) * row_size + MOST_LANES;
    let mut storage = SUMS.take();
    storage.resize(storage.len().max(2 * layer_size), 0.0);
    let sums: &mut [Kernel::Precision] = bytemuck::cast_slice_mut(&mut storage);

    for layer in tile.layers.start..=tile.layers.end {
        sums[(layer % 2) * layer_size..][..layer_size].fill(Float::from_f64(0.0));
        for row in tile.rows.start..=tile.rows.end {
            let site = tile.site(0, row, layer);
            // The faces across the last axis are the first to read new memory.
            for axis in (0..D).rev() {
                let (across_layers, across_rows) = (axis == D - 1, axis == 1 && D == 3);
                if (layer == tile.layers.end && !across_layers) || (row == tile.rows.end && !across_rows) {
                    continue;
                }
                let after = place(row, layer);
                let before =
                    if across_layers { place(row, layer + 1) } else { after - if across_rows { row_size } else { 1 } };
                for i in (0..length + usize::from(axis == 0)).step_by(width) {
                    let run = Run::<S, Kernel::Precision>::new(simd, width);
                    let terms = kernel.face(run, axis, site.at + i, site.strides[axis]);
                    unroll!(N, |v| add(simd, &mut sums[after + v * pitch + i..][..width], terms[1][v]));
                    unroll!(N, |v| add(simd, &mut sums[before + v * pitch + i..][..width], terms[0][v]));
                }
            }
        }
        if layer == tile.layers.start {
            continue;
        }
        for row in tile.rows.clone() {
            for i in (0..length).step_by(width) {
                let start = place(row, layer - 1) + i;
                let sum = each!(|v| Lanes::new(SimdBase::from_slice(simd, &sums[start + v * pitch..][..width])));
                kernel.cell(Run::<S, Kernel::Precision>::new(simd, length - i), tile.site(i, row, layer - 1), sum);
            }
        }
    }
    SUMS.set(storage);
}

#[inline(always)]
fn add<S: Simd, P: Float>(simd: S, sums: &mut [P], terms: Number<S, P>) {
    (P::Vector::<S>::from_slice(simd, sums) + terms.0).store_slice(sums);
}
