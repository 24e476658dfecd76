//! The residual alone, for timing.

use fulmar_kernels::Device;

use super::Result;
use super::discretisation::Draft;
use super::master::deal_for;
use super::setting::Setting;
use crate::case::Problem;
use crate::exchange::Ranks;
use crate::grid::Grid;
use crate::partition::Hierarchy;

/// Gives what evaluates the residual of a steady problem's first flow, with its ghosts, gradients and norm.
pub fn residual_of(grid: &Grid, problem: &Problem, device: &Device) -> Result<impl FnMut() -> Result<()> + use<>> {
    let (setting, ranks) = (Setting::new(grid, problem), Ranks::alone());
    let deal = deal_for(grid, &[1.0], &setting)?;
    let nodes = deal.nodes(0).unwrap_or_else(|error| ranks.abort(error));
    let hierarchy = Hierarchy::new(deal.outline, 0, setting.scales.equations.scheme.ghosts());
    let draft = Draft::new(&hierarchy.levels[0], &nodes, &setting, ranks);
    let centres = draft.metrics.centres();
    let mut grid = draft.complete(device, &setting, false)?.expect("a checked grid has no folded cell");
    let state = grid.first_state(&setting, &centres, ranks)?;
    grid.flow.write_state(&state)?;
    Ok(move || grid.evaluate(false).map(drop))
}
