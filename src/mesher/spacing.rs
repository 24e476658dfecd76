//! One-dimensional node distributions.
//!
//! A distribution is given by a *count*: a rising function of position, proportional to the number of cells up to
//! there. It does not depend on the number of cells, so grids of all sizes are samples of one smooth mapping.

use glam::DVec2;

/// The position in `0..=length` that has `fraction` of the cells before it.
pub fn position(count: impl Fn(f64) -> f64, length: f64, fraction: f64) -> f64 {
    if fraction == 0.0 || fraction == 1.0 {
        return fraction * length;
    }
    let target = count(0.0) + fraction * (count(length) - count(0.0));
    bisect(0.0, length, |position| count(position) > target)
}

/// The count of cells that are even within `scale` of zero, and beyond it grow by a constant ratio.
pub fn cluster(position: f64, scale: f64) -> f64 {
    (position / scale).asinh()
}

/// The scale for which the first of the cells of `count(position, scale)` that fill `length`, times their number, is
/// `pitch`.
pub fn scale_for(count: impl Fn(f64, f64) -> f64, length: f64, pitch: f64) -> f64 {
    let too_coarse = |scale: f64| {
        let step = 1e-3 * scale.min(pitch);
        step / count(step, scale) * count(length, scale) > pitch
    };
    bisect(1e-12_f64.ln(), (100.0 * length).ln(), |log| too_coarse(log.exp())).exp()
}

/// The count near a part of `cells` that is a multiple of the highest power of two that also divides `cells`, so that it
/// halves when they do. It is at least 1.
pub fn share(cells: usize, part: f64) -> usize {
    let share = part * cells as f64;
    let nearest_multiple = |power: u32| ((share / f64::from(1 << power)).round() as usize) << power;
    let mut counts = (1..=cells.trailing_zeros()).rev().map(nearest_multiple);
    counts.find(|&count| (count as f64 / share - 1.0).abs() < 0.2).unwrap_or_else(|| nearest_multiple(0).max(1))
}

/// The value at `x` of the cubic through the four pairs of place and value that `sample` gives.
pub fn cubic(sample: impl Fn(usize) -> (f64, DVec2), x: f64) -> DVec2 {
    let mut table: [_; 4] = std::array::from_fn(sample);
    for order in 1..4 {
        for n in (order..4).rev() {
            table[n].1 = (table[n].1 - table[n - 1].1) / (table[n].0 - table[n - order].0);
        }
    }
    table[..3].iter().rev().fold(table[3].1, |sum, &(place, difference)| difference + (x - place) * sum)
}

/// The point between `low` and `high` where `past` turns true.
pub fn bisect(mut low: f64, mut high: f64, past: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..80 {
        let middle = 0.5 * (low + high);
        *(if past(middle) { &mut high } else { &mut low }) = middle;
    }
    0.5 * (low + high)
}
