//! The derivatives of a converged steady flow, by the user's blocks.

use ndarray::Array3;

use super::distributed::DistributedSolver;
use super::error::Result;
use super::protocol::{ByConditions, ByNodes};
use crate::grid::{Block, Point};
use crate::solver::{ConditionDerivatives, DerivativeRequest};

impl DistributedSolver {
    pub(crate) fn by_conditions(&mut self, request: &DerivativeRequest) -> Result<ConditionDerivatives> {
        Ok(self.workers.broadcast(|| ByConditions { request: request.clone() })?.remove(0))
    }

    /// Of a weighted sum of the last request's functionals, by each block's nodes, indexed `[k, j, i]`. Where blocks meet,
    /// the derivative by a node is the sum over its copies.
    pub(crate) fn by_nodes(&mut self, terms: &[(String, f64)]) -> Result<Vec<Array3<Point>>> {
        let (grid, decomposition) = (&self.grid, &self.decomposition);
        let shares = self
            .workers
            .scatter(|rank| Ok(ByNodes { nodes: decomposition.nodes(grid, rank)?, terms: terms.into() }))?;
        let zeros = |block: &Block| Array3::from_elem([2, 1, 0].map(|axis| block.size()[axis]), [0.0; 3]);
        let mut sums = Vec::from_iter(grid.blocks.iter().map(zeros));
        shares.iter().enumerate().for_each(|(rank, share)| decomposition.add_nodes(rank, share, &mut sums));
        Ok(sums)
    }
}
