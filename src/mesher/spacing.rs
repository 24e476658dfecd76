//! One-dimensional node distributions.
//!
//! A distribution is given by a *count*: a rising function of position, proportional to the number of cells up to
//! there. It does not depend on the number of cells, so grids of all sizes are samples of one smooth mapping.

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

/// The scale for which the cells of `count(position, scale)` start at the size `first`, when `cells` fill `length`.
pub fn scale_for(count: impl Fn(f64, f64) -> f64, length: f64, cells: usize, first: f64) -> f64 {
    let too_coarse = |scale: f64| {
        let step = 1e-6 * scale.min(first);
        step / count(step, scale) * count(length, scale) > first * cells as f64
    };
    bisect(1e-14_f64.ln(), length.ln(), |log| too_coarse(log.exp())).exp()
}

/// The point between `low` and `high` where `past` turns true.
pub fn bisect(mut low: f64, mut high: f64, past: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..80 {
        let middle = 0.5 * (low + high);
        *(if past(middle) { &mut high } else { &mut low }) = middle;
    }
    0.5 * (low + high)
}
