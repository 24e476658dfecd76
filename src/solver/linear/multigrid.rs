//! The preconditioner: one V(0,2) cycle of aggregation multigrid on a first-order matrix.
//!
//! The right-hand side is summed down to every level. Each level then starts from the answer of the one below, and
//! smooths; no linear residual is formed. The grids of the sequence are levels of the same hierarchy, so they share it,
//! unless the finest begins by semi-coarsening.

use std::ops::Range;

use fulmar_kernels::{Device, FlowField, KrylovVector, LaunchGraph, Marching, Matrix, ReverseLinks};
use rayon::prelude::*;

use crate::partition::{Hierarchy, Links};
use crate::solver::error::Result;
use crate::solver::scales::Scales;

/// An axis whose lines are solved, and the share of the way to that answer that is taken.
type Sweep = (usize, f64);

/// Whole line solves overshoot on some transonic grids, so every axis ends with a shorter one.
const I: Sweep = (0, 0.85);
const J: Sweep = (1, 0.85);
const K: Sweep = (2, 0.85);
const WHOLE_K: Sweep = (2, 1.0);
/// Those of each level, in 2-D and in 3-D. The last axis leads from the wall.
const SWEEPS: [&[Sweep]; 2] = [&[I, J, I, J], &[I, J, K, I, J, K]];
/// For Newton's method on a steady viscous flow in 3-D. Its slowest errors lie in the boundary layer, where only the lines
/// from the wall reduce them.
const NEAR_WALLS: &[Sweep] = &[I, WHOLE_K, WHOLE_K, J, WHOLE_K, K];
/// The same where that is not enough. The coarse levels miss errors that alternate along the span, and the finer the grid, the
/// more sweeps those take.
const EXTRA_SWEEPS: &[Sweep] = &[I, K, WHOLE_K, WHOLE_K, WHOLE_K, WHOLE_K, J, WHOLE_K, WHOLE_K, WHOLE_K, WHOLE_K, K];

/// From this many cells, GMRES keeps no preconditioned vectors: the cycle is linear, so one more gives their sum.
pub const MOST_FLEXIBLE_CELLS: usize = 16_000_000;
/// Above this Mach number, even Newton's method is better off without coarse levels.
const FASTEST: f64 = 2.5;
/// For an adjoint or a tangent, whose Jacobian has no pseudo-time term. With a shorter step, some of those stall.
const DERIVATIVES_CFL: f64 = 1e6;

/// What the cycles are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    DefectCorrection,
    Newton,
    /// The same, once its linear solves have been slow.
    SlowNewton,
}

pub struct Multigrid {
    device: Device,
    /// For each [`Role`], and those in use.
    plans: [&'static [Sweep]; 3],
    sweeps: &'static [Sweep],
    strong_shocks: bool,
    /// Whether GMRES keeps its preconditioned vectors. Otherwise it saves that memory, by one more cycle.
    pub is_flexible: bool,
    is_hypersonic: bool,
    matrices: Vec<Matrix>,
    /// Which of them the cycle of each grid has, from the finest.
    cycles: Vec<Range<usize>>,
    /// The level that the flow is solved on.
    top: usize,
    /// How many levels of its cycle are in use.
    depth: usize,
    cycle: LaunchGraph,
    /// Cycles on the finest level so far.
    applications: usize,
}

impl Multigrid {
    /// `links` has those of each level.
    pub fn new(device: &Device, scales: &Scales, hierarchy: &Hierarchy, links: Vec<Links>) -> Result<Self> {
        let (equations, sweeps) = (scales.equations, SWEEPS[scales.equations.dimensions - 2]);
        let has_layers =
            equations.dimensions == 3 && equations.viscous && equations.scheme.marching == Marching::Steady;
        let (levels, cycles) = hierarchy.multigrid();
        let matrices = links.into_par_iter().zip(levels).map(|(links, level)| {
            Matrix::new(device, equations, &links.connectivity(level.level), level.aggregates().as_ref())
        });
        let matrices = matrices.collect::<fulmar_kernels::Result<_>>()?;
        Ok(Self {
            device: device.clone(),
            plans: if has_layers { [sweeps, NEAR_WALLS, EXTRA_SWEEPS] } else { [sweeps; 3] },
            sweeps,
            strong_shocks: equations.scheme.strong_shocks,
            is_flexible: hierarchy.levels[0].whole_cell_count() < MOST_FLEXIBLE_CELLS,
            is_hypersonic: scales.gas.speed > FASTEST,
            matrices,
            cycles,
            top: 0,
            depth: 0,
            cycle: LaunchGraph::default(),
            applications: 0,
        })
    }

    /// Serves the flow on this level from now on.
    pub fn set_finest(&mut self, level: usize) {
        (self.top, self.cycle) = (level, LaunchGraph::default());
    }

    /// Counts anew, for a flow in another free stream.
    pub fn set_conditions(&mut self, scales: &Scales) {
        (self.is_hypersonic, self.applications) = (scales.gas.speed > FASTEST, 0);
    }

    pub fn applications(&self) -> usize {
        self.applications
    }

    /// Linearises about the flow's state, which must have been evaluated.
    pub fn rebuild(&mut self, flow: &mut FlowField, cfl: f64, role: Role) -> Result<()> {
        self.build(flow, cfl, role, None)
    }

    /// The same for the Jacobian of a converged flow; or, given the links' reverses, for its transpose.
    pub fn rebuild_for_derivatives(&mut self, flow: &mut FlowField, reverse: Option<&ReverseLinks>) -> Result<()> {
        flow.reset_cfl_factors()?;
        self.build(flow, DERIVATIVES_CFL, Role::Newton, reverse)
    }

    fn build(&mut self, flow: &mut FlowField, cfl: f64, role: Role, reverse: Option<&ReverseLinks>) -> Result<()> {
        // Coarse cells that straddle a strong shock give wild corrections.
        let is_wild = self.strong_shocks && (role == Role::DefectCorrection || self.is_hypersonic);
        let (depth, sweeps) = (if is_wild { 1 } else { self.cycles[self.top].len() }, self.plans[role as usize]);
        if (depth, sweeps) != (self.depth, self.sweeps) {
            (self.depth, self.sweeps, self.cycle) = (depth, sweeps, LaunchGraph::default());
        }
        let matrices = &mut self.matrices[self.cycles[self.top].start..][..depth];
        flow.assemble(&mut matrices[0], cfl)?;
        reverse.map_or(Ok(()), |links| matrices[0].transpose(links))?;
        downwards(matrices, Matrix::coarsen)?;
        Ok(matrices.iter_mut().try_for_each(Matrix::factor)?)
    }

    /// Finds about the change of state that would give this change of the weighted residual.
    pub fn apply(
        &mut self,
        flow: &FlowField,
        residual: &KrylovVector,
        change: &mut KrylovVector,
    ) -> fulmar_kernels::Result<()> {
        let matrices = &mut self.matrices[self.cycles[self.top].start..][..self.depth];
        flow.set_right_side(residual, &mut matrices[0])?;
        self.device.replay(&mut self.cycle, || {
            downwards(matrices, Matrix::restrict)?;
            for level in (0..matrices.len()).rev() {
                let (matrix, coarser) = matrices[level..].split_first_mut().expect("the level exists");
                matrix.start(coarser.first())?;
                self.sweeps.iter().try_for_each(|&(axis, relaxation)| matrix.sweep(axis, relaxation))?;
            }
            Ok(())
        })?;
        self.applications += usize::from(self.top == 0);
        flow.read_solution(matrices, change)
    }
}

/// Fills each level from the next finer.
fn downwards(
    matrices: &mut [Matrix],
    fill: fn(&mut Matrix, &Matrix) -> fulmar_kernels::Result<()>,
) -> fulmar_kernels::Result<()> {
    (1..matrices.len()).try_for_each(|level| {
        let (finer, coarser) = matrices.split_at_mut(level);
        fill(&mut coarser[0], &finer[level - 1])
    })
}
