//! Whole fields in and out of the solver, for grids that are small enough for the master to hold them.

use std::ops::Deref;

use ndarray::{Array4, Axis, Slice};

use super::distributed::DistributedSolver;
use super::error::Result;
use super::worker::Purpose;
use crate::grid::Grid;
use crate::solver::{Outcome, SolverError, Status};

/// The flow in every cell of the user's grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// As in [`Quantities`](crate::solver::Quantities).
    pub unknowns: Vec<&'static str>,
    /// For each block, the values indexed `[unknown, k, j, i]`.
    pub blocks: Vec<Array4<f64>>,
}

/// An [`Outcome`] with its volume.
#[derive(Clone, Debug)]
pub struct Solution {
    pub outcome: Outcome,
    pub field: Field,
    /// For each block, the values of [`Quantities::derived`](crate::solver::Quantities::derived), and then of the moments.
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "only tests read it"))]
    pub derived: Vec<Array4<f64>>,
}

impl Deref for Solution {
    type Target = Outcome;

    fn deref(&self) -> &Outcome {
        &self.outcome
    }
}

impl DistributedSolver {
    /// See [`Purpose::Start`].
    pub fn start_from(&mut self, field: &Field) -> Result<()> {
        self.scatter_whole(&[self.checked(field)?], Purpose::Start)
    }

    /// The [outcome](Self::outcome) of a solve that has ended, with its volume.
    pub fn finish(mut self, status: Status) -> Result<Solution> {
        let outcome = self.outcome(Some(status), true)?;
        let (field, derived) = self.collect(self.quantities().derived.len() + self.quantities().moments.len());
        Ok(Solution { outcome, field, derived })
    }

    pub(crate) fn checked<'f>(&self, field: &'f Field) -> Result<(&'f [Array4<f64>], usize)> {
        let fits = field.unknowns == self.quantities().unknowns;
        fits.then_some((&field.blocks[..], field.unknowns.len())).ok_or(SolverError::ForeignField.into())
    }

    /// Each of `parts` is an array for every block, and the number of quantities that they must have.
    pub(crate) fn scatter_whole(&mut self, parts: &[(&[Array4<f64>], usize)], purpose: Purpose) -> Result<()> {
        if !parts.iter().all(|&(blocks, count)| blocks.iter().map(Array4::dim).eq(shapes(self.grid(), count))) {
            return Err(SolverError::ForeignField.into());
        }
        for slab in Vec::from_iter(self.slabs()) {
            let views: Vec<_> = parts.iter().map(|(blocks, _)| blocks[slab.block].slice(slab.in_block())).collect();
            self.put(&slab, ndarray::concatenate(Axis(0), &views).expect("the sizes agree").view())?;
        }
        self.load(purpose)
    }

    /// The unknowns that the ranks have staged, and the `further` quantities after them.
    pub(crate) fn collect(&mut self, further: usize) -> (Field, Vec<Array4<f64>>) {
        let unknowns = self.quantities().unknowns;
        let [mut blocks, mut rest]: [Vec<_>; 2] =
            [unknowns.len(), further].map(|count| shapes(self.grid(), count).map(Array4::zeros).collect());
        for slab in self.slabs() {
            let values = self.fetch(&slab);
            for (whole, part) in [(&mut blocks, Slice::from(..unknowns.len())), (&mut rest, (unknowns.len()..).into())]
            {
                whole[slab.block].slice_mut(slab.in_block()).assign(&values.slice_axis(Axis(0), part));
            }
        }
        (Field { unknowns, blocks }, rest)
    }
}

fn shapes(grid: &Grid, quantities: usize) -> impl Iterator<Item = (usize, usize, usize, usize)> {
    grid.blocks.iter().map(|block| block.cells()).map(move |[ni, nj, nk]| (quantities, nk, nj, ni))
}
