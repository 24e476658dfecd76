//! Starting a solve from those before it.

use super::continuation::{self, Continuation};
use super::sequence::GridSequence;
use crate::partition::Nodes;
use crate::solver::config::SolverConfig;
use crate::solver::discretisation::Incidence;
use crate::solver::error::Result;
use crate::solver::results::Status;

#[derive(Default)]
pub struct WarmStart {
    continuation: Continuation,
    /// Of the present solve.
    start: Start,
    /// How its last step has left it, once it has taken one.
    status: Option<Option<Status>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Start {
    #[default]
    Cold,
    /// From the flows at other angles of attack.
    Extrapolated,
    /// From the flow on the nodes as they were.
    Moved,
}

impl WarmStart {
    pub fn is_warm(&self) -> bool {
        self.start != Start::Cold
    }

    /// The solve has started again in some other way.
    pub fn abandon(&mut self) {
        self.start = Start::Cold;
    }

    /// If the new solve `continues` from the last ones, it differs only in its angle or its target lift.
    pub fn set_conditions(&mut self, sequence: &mut GridSequence, config: SolverConfig, continues: bool) -> Result<()> {
        if continues && self.start == Start::Moved && self.status.is_none() {
            return self.carry_over(sequence, |sequence| sequence.set_conditions(config));
        }
        match self.status.take() {
            None if continues => {}
            Some(Some(Status::Converged)) if continues && is_unique(sequence)? => {
                let grid = &mut sequence.grids[0];
                self.continuation.add(grid.alpha(), grid.coefficients()?.cl, grid.flow.grid.read_state()?);
            }
            _ => self.continuation = Continuation::default(),
        }
        sequence.set_conditions(config)?;
        let predicted = self.continuation.predict(&sequence.config, sequence.grids[0].surface.thin_wing_slope());
        self.start = if predicted.is_some() { Start::Extrapolated } else { Start::Cold };
        predicted.map_or(Ok(()), |(alpha, state)| sequence.start_at(alpha, &state))
    }

    pub fn set_nodes(&mut self, sequence: &mut GridSequence, config: SolverConfig, nodes: Nodes) -> Result<()> {
        self.continuation = Continuation::default();
        self.carry_over(sequence, |sequence| sequence.set_nodes(config, nodes))
    }

    /// Makes a change, and starts from the finest grid's flow, if there is one.
    fn carry_over(
        &mut self,
        sequence: &mut GridSequence,
        change: impl FnOnce(&mut GridSequence) -> Result<()>,
    ) -> Result<()> {
        let (has_flow, grid) = (sequence.finest_solver().is_some(), &sequence.grids[0]);
        let (alpha, state) = (grid.alpha(), has_flow.then(|| grid.flow.grid.read_state()).transpose()?);
        change(sequence)?;
        (self.start, self.status) = (if has_flow { Start::Moved } else { Start::Cold }, None);
        state.map_or(Ok(()), |state| sequence.start_at(alpha, &state))
    }

    /// Takes how a step has left the solve, and says whether that has now started again from the free stream.
    ///
    /// An extrapolated start must lead straight to a flow that has no other steady state: a solve of its own might find
    /// another. A start on moved nodes is meant to stay on its branch, and is only given up if it fails.
    pub fn after_step(&mut self, sequence: &mut GridSequence, status: Option<Status>) -> Result<bool> {
        let is_given_up = match (self.start, status) {
            (Start::Cold, _) => false,
            (Start::Extrapolated, None) => sequence.fallbacks() > 0,
            (Start::Extrapolated, Some(status)) => status != Status::Converged || !is_unique(sequence)?,
            (Start::Moved, _) => matches!(status, Some(Status::Stalled | Status::Diverged)),
        };
        self.status = Some(status.filter(|_| !is_given_up));
        if is_given_up {
            (self.continuation, self.start) = Default::default();
            sequence.start_cold((Incidence::Attached, sequence.config.residual_drop))?;
        }
        Ok(is_given_up)
    }
}

/// Whether a converged flow was reached without a fallback, and is of the kind that has one steady state.
fn is_unique(sequence: &mut GridSequence) -> Result<bool> {
    Ok(sequence.fallbacks() == 0 && continuation::is_attached(&mut sequence.grids[0], &sequence.config, sequence.comm)?)
}
