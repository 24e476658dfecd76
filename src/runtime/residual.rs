//! The residual alone, for timing.

use fulmar_kernels::Device;

use super::distributed::deal_for;
use crate::exchange::Comm;
use crate::grid::Grid;
use crate::model::Problem;
use crate::partition::Hierarchy;
use crate::solver::Result;
use crate::solver::config::SolverConfig;
use crate::solver::discretisation::DiscretisationBuilder;

/// Gives what evaluates the residual of a steady problem's first flow, with its ghosts, gradients and norm.
pub fn residual_of(grid: &Grid, problem: &Problem, device: &Device) -> Result<impl FnMut() -> Result<()> + use<>> {
    let (config, ranks) = (SolverConfig::new(grid, problem), Comm::alone());
    let deal = deal_for(grid, &[1.0], &config)?;
    let nodes = deal.nodes(0).unwrap_or_else(|error| ranks.abort(error));
    let hierarchy = Hierarchy::new(deal.outline, 0, config.scales.equations.scheme.ghosts());
    let draft = DiscretisationBuilder::new(&hierarchy.levels[0], &nodes, &config, ranks);
    let centres = draft.metrics.centres();
    let mut grid = draft.complete(device, &config, false)?.expect("a checked grid has no folded cell");
    let state = grid.first_state(&config, &centres, ranks)?;
    grid.flow.write_state(&state)?;
    Ok(move || grid.evaluate(false).map(drop))
}
