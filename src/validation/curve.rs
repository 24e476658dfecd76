//! Curves from a run, and what is read off them.

use ndarray::Axis;

use super::bench::Run;
pub use crate::geometry::{at, crossings};
use crate::output::Points;
use crate::runtime::Field;
use crate::solver::WallFace;

/// A quantity against x, along the walls of a 2-D grid, in the grid's order.
pub fn along_wall(run: &Run, quantity: impl Fn(&WallFace) -> f64) -> Points {
    run.outcome.surface.iter().map(|face| [face.center[0], quantity(face)]).collect()
}

pub fn friction(face: &WallFace) -> f64 {
    crate::output::signed_friction(face.cf)
}

/// The wall's pressure over the free stream's.
pub fn pressure_ratio(run: &Run) -> Points {
    let dynamic = 0.5 * run.setup.problem.gas.gamma * run.setup.problem.flow.mach.powi(2);
    along_wall(run, |face| 1.0 + dynamic * face.cp)
}

/// The two sides of a curve round a section, each from its nose.
pub fn sides(round: &[[f64; 2]]) -> [Points; 2] {
    let nose = (0..round.len()).min_by(|&a, &b| round[a][0].total_cmp(&round[b][0])).unwrap_or(0);
    [round.iter().take(nose + 1).rev().copied().collect(), round[nose..].to_vec()]
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// Not a number if there is no value, or if any is none.
pub fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().reduce(|a, b| if a > b || a.is_nan() { a } else { b }).unwrap_or(f64::NAN)
}

/// The centre and the value of an unknown for each cell of the first block.
pub fn cells<'a>(run: &'a Run, field: &'a Field, unknown: &str) -> impl Iterator<Item = ([f64; 3], f64)> + use<'a> {
    let index = field.unknowns.iter().position(|name| *name == unknown).expect("the case has this unknown");
    let values = field.blocks[0].index_axis(Axis(0), index);
    ndarray::indices(values.dim())
        .into_iter()
        .map(move |(k, j, i)| (run.setup.grid.blocks[0].centre([i, j, k]), values[[k, j, i]]))
}

/// The root mean square of the difference between two flows' unknowns.
pub fn distance(a: &Field, b: &Field) -> f64 {
    mean(a.blocks.iter().flatten().zip(b.blocks.iter().flatten()).map(|(a, b)| (a - b).powi(2))).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_between_the_points_and_never_beyond_them() {
        let round = [[1.0, 0.0], [0.0, 2.0], [1.0, -2.0]];
        let [first, second] = sides(&round);
        assert_eq!([at(&first, 0.25), at(&second, 0.25)], [1.5, 1.0]);
        assert_eq!(Vec::from_iter(crossings(&round, 1.0)), [(0.5, true), (0.25, false)]);
        assert!(at(&first, 1.5).is_nan() && mean([]).is_nan());
        assert!(greatest([1.0, f64::NAN, 2.0]).is_nan() && greatest([1.0, 3.0, 2.0]) == 3.0);
    }
}
