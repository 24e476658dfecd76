//! The residual alone, for timing.

use fulmar_kernels::Device;

use super::distributed::decompose;
use super::error::Result;
use crate::exchange::Comm;
use crate::grid::Grid;
use crate::model::Problem;
use crate::partition::Hierarchy;
use crate::solver::SolverConfig;
use crate::solver::discretisation::DiscretisationBuilder;

/// Gives what evaluates the residual of a steady problem's first flow, with its ghosts, gradients and norm.
pub fn residual_of(grid: &Grid, problem: &Problem, device: &Device) -> Result<impl FnMut() -> Result<()> + use<>> {
    let (config, comm) = (SolverConfig::new(grid, problem), Comm::alone());
    let decomposition = decompose(grid, &[1.0], &config)?.0;
    let nodes = decomposition.nodes(grid, 0)?;
    let hierarchy = Hierarchy::new(decomposition.topology, 0, config.scales.equations.scheme.ghosts());
    let builder = DiscretisationBuilder::new(&hierarchy.levels[0], &nodes, &config, comm);
    let centres = builder.metrics.centres();
    let mut grid = builder.build(device, &config, false)?.expect("a checked grid has no folded cell");
    let state = grid.first_state(&config, &centres, comm)?;
    grid.flow.write_state(&state)?;
    Ok(move || Ok(grid.evaluate(false).map(drop)?))
}
