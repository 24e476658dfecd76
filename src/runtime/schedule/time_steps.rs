//! How many steps a run in time will take.

use glam::DVec3;

use crate::case::Setup;
use crate::geometry::Hexahedron;
use crate::grid::Patch;
use crate::model::{Model, Problem};

/// About so many cells of each patch are searched for the one that limits an explicit step.
const SAMPLES: usize = 4096;

/// Of a run in time. An explicit step is the one that is stable in the free stream, in the cells at the blocks' sides,
/// among which the thinnest nearly always is.
pub(crate) fn time_steps(Setup { grid, problem, .. }: &Setup) -> Option<f64> {
    let Problem { flow, gas, time, limits, .. } = problem;
    let (time, stream) = (time.as_ref()?, DVec3::from(flow.wind_axes(grid.frame.up)[0]));
    let viscosity = if flow.model == Model::Euler { 0.0 } else { flow.unit_reynolds.recip() };
    let diffusivity = viscosity * (gas.gamma / gas.prandtl).max(4.0 / 3.0);
    let rate = |cell: Hexahedron| -> f64 {
        let per_width = cell.index_gradients().into_iter().take(grid.dimensions);
        per_width.map(|k| k.dot(stream).abs() + k.length() / flow.mach + 2.0 * diffusivity * k.length_squared()).sum()
    };
    let fastest = |patch: &Patch| {
        let stride = (patch.cells.iter().map(ExactSizeIterator::len).product::<usize>() / SAMPLES) | 1;
        let cells = patch.indices().step_by(stride).map(|index| grid.blocks[patch.block].outer_cell(patch.face, index));
        cells.map(rate).fold(0.0, f64::max)
    };
    let stable = time.cfl.map(|cfl| cfl / grid.patches.iter().map(fastest).fold(0.0, f64::max));
    let step = stable.into_iter().chain(time.step).reduce(f64::min)?;
    Some((time.end / step).ceil().min(limits.max_iterations(true) as f64))
}
