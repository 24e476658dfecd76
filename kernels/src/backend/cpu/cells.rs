//! Launches over structured cells, with consecutive cells of a row in the lanes.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::bytecode::Bytecode;
use super::half;
use super::interpreter::Interpreter;
use super::lanes::{Lanes, MOST_LANES};
use super::memory::{prefetch, read, write};
use crate::launch::{
    CellContext, CellKernel, Context, Count, Field, Float, MOST_GHOSTS, Native, OffDiagonal, Part, Portion, Scalar,
    Site, off_diagonal_words,
};
use crate::real::{Real, each, unroll};

/// One task: rows of a portion, in a few layers along its last axis. A layer of a 2-D part is one row.
pub struct Tile {
    part: Part,
    dimensions: usize,
    pub(super) columns: Range<usize>,
    pub(super) rows: Range<usize>,
    pub(super) layers: Range<usize>,
}

impl Tile {
    /// For a map. The order of a sum follows these tiles, so they do not depend on the threads.
    pub fn small(dimensions: usize, portions: &[Portion]) -> Vec<Tile> {
        Self::cover(dimensions, portions, |length| {
            if dimensions == 3 { [32, 64usize.div_ceil(length)] } else { [1, 2048usize.div_ceil(length)] }
        })
    }

    /// For a sweep. Faces between tiles are computed twice, so tiles are as large as keeps so many threads busy.
    pub fn large(dimensions: usize, portions: &[Portion], threads: usize) -> Vec<Tile> {
        let cells = portions.iter().map(Portion::cell_count).sum::<usize>() / if threads > 1 { 6 * threads } else { 1 };
        Self::cover(dimensions, portions, |length| {
            let rows = if dimensions == 3 { (cells / length).isqrt().clamp(6, 32) } else { 1 };
            [rows, (cells / length / rows).max(4)]
        })
    }

    /// In four sets, so that the stencils of two tiles of a set never meet. They do not depend on the threads.
    pub fn apart(portions: &[Portion]) -> [Vec<Tile>; 4] {
        let mut sets: [Vec<Tile>; 4] = Default::default();
        for &Portion { part, ref cells } in portions {
            let pieces = |cells: &Range<usize>, least: usize| {
                even_pieces(cells, (cells.len() / least.max(2 * MOST_GHOSTS)).max(1)).enumerate()
            };
            for (layer, layers) in pieces(&cells[2], 0) {
                for (row, rows) in pieces(&cells[1], 2048 / (cells[0].len() * layers.len())) {
                    let tile = Tile { part, dimensions: 3, columns: cells[0].clone(), rows, layers: layers.clone() };
                    sets[layer % 2 * 2 + row % 2].push(tile);
                }
            }
        }
        sets
    }

    /// `most` gives the rows and layers of a tile, from the length of its rows.
    fn cover(dimensions: usize, portions: &[Portion], most: impl Fn(usize) -> [usize; 2]) -> Vec<Tile> {
        let pieces = |cells: &Range<usize>, most: usize| even_pieces(cells, cells.len().div_ceil(most));
        let mut tiles = Vec::new();
        for &Portion { part, ref cells } in portions {
            let [most_rows, most_layers] = most(cells[0].len());
            for layers in pieces(&cells[dimensions - 1], most_layers) {
                let tile = |rows| Tile { part, dimensions, columns: cells[0].clone(), rows, layers: layers.clone() };
                tiles.extend(pieces(&cells[if dimensions == 3 { 1 } else { 2 }], most_rows).map(tile));
            }
        }
        tiles
    }

    #[inline(always)]
    pub(super) fn site(&self, i: usize, row: usize, layer: usize) -> Site<usize> {
        let i = self.columns.start + i;
        let cell = if self.dimensions == 3 { [i, row, layer] } else { [i, layer, 0] };
        Site {
            cell: self.part.cell(cell),
            at: self.part.at(cell),
            strides: [1, self.part.strides[1], self.part.strides[2]],
        }
    }
}

fn even_pieces(cells: &Range<usize>, pieces: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    let (start, count) = (cells.start, cells.len());
    (0..pieces).map(move |n| start + n * count / pieces..start + (n + 1) * count / pieces)
}

pub type Number<S, P> = Lanes<S, <P as Native>::Vector<S>>;

#[inline(always)]
pub fn map<S: Simd, Kernel: CellKernel<K>, const K: usize>(simd: S, tile: &Tile, kernel: &Kernel) -> [f64; K] {
    // A private copy, which the kernel's stores cannot alias.
    let kernel = *kernel;
    let (width, length) = (Run::<S, Kernel::Precision>::WIDTH, tile.columns.len());
    let zero = Number::<S, Kernel::Precision>::splat(simd, 0.0);
    let ordinals = Number::<S, Kernel::Precision>::from_fn(simd, width, |lane| lane as f64);
    let mut totals = [zero; K];
    for layer in tile.layers.clone() {
        for row in tile.rows.clone() {
            for i in (0..length).step_by(width) {
                let run = Run::<S, Kernel::Precision>::new(simd, length - i);
                let values = kernel.run(run, tile.site(i, row, layer));
                let live = ordinals.below(run.count as f64);
                for k in 0..K {
                    totals[k] = Kernel::REDUCTION.combine(totals[k], Real::select(live, values[k], zero));
                }
            }
        }
    }
    totals
        .map(|lanes| lanes.0.as_slice().iter().fold(0.0, |total, lane| Kernel::REDUCTION.combine(total, lane.to_f64())))
}

#[inline(always)]
pub fn interpret<S: Simd, P: Float>(simd: S, tile: &Tile, code: &Bytecode, words: &[usize]) {
    let (width, length) = (Run::<S, P>::WIDTH, tile.columns.len());
    let mut interpreter = Interpreter::new(Run::<S, P>::new(simd, width), code, words, 0);
    let mut remaining = tile.layers.len() * tile.rows.len() * length.div_ceil(width);
    for layer in tile.layers.clone() {
        for row in tile.rows.clone() {
            for i in (0..length).step_by(width) {
                let Site { cell, at, strides: [_, j, k] } = tile.site(i, row, layer);
                remaining -= 1;
                if interpreter.add(Run::new(simd, length - i), [cell, at, j, k]) || remaining == 0 {
                    interpreter.run();
                }
            }
        }
    }
}

/// Consecutive cells of a row. At the end of a row, lanes past `count` load what lies beyond, and store nothing.
#[derive(Clone, Copy)]
pub struct Run<S, P> {
    simd: S,
    count: usize,
    precision: PhantomData<P>,
}

impl<S: Simd, P: Float> Run<S, P> {
    pub const WIDTH: usize = P::Vector::<S>::LEN;

    #[inline(always)]
    pub fn new(simd: S, remaining: usize) -> Self {
        Self { simd, count: remaining.min(Self::WIDTH), precision: PhantomData }
    }

    #[inline(always)]
    fn gather<T: Float>(self, field: &Field<T>, start: usize, step: usize, count: usize) -> Number<S, P> {
        Lanes::from_fn(self.simd, count, |lane| read::<T, T>(field, 0, start + lane * step).to_f64())
    }

    #[inline(always)]
    fn scatter<T: Float>(self, field: &Field<T>, start: usize, step: usize, count: usize, value: Number<S, P>) {
        for (lane, value) in value.0.as_slice().iter().enumerate().take(count) {
            write(field, 0, start + lane * step, T::from_f64(value.to_f64()));
        }
    }

    /// The halves of two numbers, paired lane by lane.
    #[inline(always)]
    fn pair(self, first: Number<S, P>, second: Number<S, P>) -> [u32; MOST_LANES] {
        let mut words = [0; MOST_LANES];
        for start in (0..Self::WIDTH).step_by(8) {
            let [low, high] = each!(|which| {
                let lanes = [first, second][which].0;
                let singles =
                    each!(|lane| lanes.as_slice().get(start + lane).map_or(0.0, |value| value.to_f64() as f32));
                half::narrow(self.simd, singles)
            });
            unroll!(8, |lane| words[start + lane] = u32::from(low[lane]) | u32::from(high[lane]) << 16);
        }
        words
    }
}

impl<S: Simd, P: Float> Context for Run<S, P> {
    type Real = Number<S, P>;
    type Index = usize;

    #[inline(always)]
    fn scalar(self, scalar: &Scalar) -> Self::Real {
        Lanes::splat(self.simd, scalar.0)
    }

    #[inline(always)]
    fn count(self, count: &Count) -> usize {
        count.0
    }

    #[inline(always)]
    fn load<T: Float>(self, field: &Field<T>, component: usize, at: usize) -> Self::Real {
        if const { size_of::<T>() == size_of::<P>() } {
            Lanes::new(SimdBase::load_array(self.simd, read(field, component, at)))
        } else {
            self.gather(field, component * field.stride + at, 1, Self::WIDTH)
        }
    }

    #[inline(always)]
    fn look_ahead<T>(self, field: &Field<T>, component: usize, at: usize) {
        for lane in (0..Self::WIDTH).step_by(64 / size_of::<T>()) {
            prefetch(field, component * field.stride + at + 2 * MOST_LANES + lane, 1);
        }
    }

    #[inline(always)]
    fn difference(self, field: &Field<f64>, component: usize, [from, to]: [usize; 2]) -> Self::Real {
        let value = |at: usize| read::<f64, f64>(field, component, at);
        Lanes::from_fn(self.simd, Self::WIDTH, |lane| value(to + lane) - value(from + lane))
    }

    #[inline(always)]
    fn reload<T: Float>(self, field: &Field<T>, component: usize, at: usize) -> Self::Real {
        // What lies past the row's end may be another thread's to write.
        if self.count == Self::WIDTH {
            self.load(field, component, at)
        } else {
            self.gather(field, component * field.stride + at, 1, self.count)
        }
    }

    #[inline(always)]
    fn store<T: Float>(self, field: &Field<T>, component: usize, at: usize, value: Self::Real) {
        if self.count < Self::WIDTH {
            store_some(field, component * field.stride + at, &value.0.to_array().as_ref()[..self.count]);
        } else if const { size_of::<T>() == size_of::<P>() } {
            write(field, component, at, value.0.to_array());
        } else {
            self.scatter(field, component * field.stride + at, 1, Self::WIDTH, value);
        }
    }
}

#[inline(never)]
fn store_some<T: Float, P: Float>(field: &Field<T>, start: usize, values: &[P]) {
    for (lane, value) in values.iter().enumerate() {
        write(field, 0, start + lane, T::from_f64(value.to_f64()));
    }
}

/// Writes the columns of a table, each to its own record.
#[inline(never)]
fn store_records(field: &Field<u32>, start: usize, step: usize, count: usize, words: &[[u32; MOST_LANES]]) {
    for lane in 0..count.min(MOST_LANES) {
        for (word, lanes) in words.iter().enumerate() {
            write(field, 0, start + lane * step + word, lanes[lane]);
        }
    }
}

impl<S: Simd, P: Float> CellContext for Run<S, P> {
    #[inline(always)]
    fn load_record<const K: usize>(self, records: &Field<f32>, width: usize, cell: usize) -> [Self::Real; K] {
        each!(|entry| self.gather(records, cell * width + entry, width, self.count))
    }

    #[inline(always)]
    fn store_record(self, records: &Field<f32>, width: usize, cell: usize, entries: &[Self::Real]) {
        for lane in 0..self.count {
            for (entry, lanes) in entries.iter().enumerate() {
                write(records, 0, (cell + lane) * width + entry, lanes.0[lane].to_f64() as f32);
            }
        }
    }

    /// A link is stored column by column, each padded to a whole number of words.
    #[inline(always)]
    fn store_off_diagonal<const N: usize>(
        self,
        links: &Field<u32>,
        sides: usize,
        cell: usize,
        side: usize,
        link: &OffDiagonal<Self::Real, N, [Self::Real; N]>,
    ) {
        let mut words = [[0; MOST_LANES]; off_diagonal_words(8)];
        unroll!(N, |column| {
            let rows = &link.columns[column];
            unroll!(N, |row| if row.is_multiple_of(2) {
                words[column * N.div_ceil(2) + row / 2] = self.pair(rows[row], rows[(row + 1).min(N - 1)]);
            });
        });
        let size = off_diagonal_words(N);
        for (word, scale) in words[size - 1].iter_mut().zip(link.scale.0.as_slice()) {
            *word = (scale.to_f64() as f32).to_bits();
        }
        store_records(links, (cell * sides + side) * size, sides * size, self.count, &words[..size]);
    }
}
