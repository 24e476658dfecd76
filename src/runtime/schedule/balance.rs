//! Moving cells between ranks of unequal speed, by measuring them as the run goes.

use std::time::Instant;

use super::load_monitor::LoadMonitor;
use crate::runtime::DistributedSolver;
use crate::solver::{Iteration, SolverError};

/// On the master, 1 turns balancing on and 0 off. It follows the clock, so that no two runs have the same bits; by
/// default it is on only where the user has asked for a hybrid run.
const SWITCH: &str = "FULMAR_BALANCE";

pub struct Balance {
    ledger: LoadMonitor,
    /// The seconds that the last move took, or else the set-up.
    cost: f64,
}

impl Balance {
    /// Nothing for a rank alone, or if balancing is off.
    pub fn new(solver: &DistributedSolver, setup_seconds: f64) -> Option<Self> {
        let cells = solver.cells();
        let is_wanted = cells.len() > 1
            && match std::env::var(SWITCH).as_deref() {
                Ok("0") => false,
                Ok("1") => true,
                Ok(other) => {
                    tracing::warn!("{SWITCH} is `{other}`, and is ignored: it must be 0 or 1");
                    solver.balances
                }
                Err(_) => solver.balances,
            };
        is_wanted.then(|| Self { ledger: LoadMonitor::new(cells), cost: setup_seconds })
    }

    /// Coarse grids say little of a rank's speed, since waiting for messages is most of their time.
    pub fn record(&mut self, solver: &DistributedSolver, step: &Iteration) {
        if step.level == 0 {
            self.ledger.record(solver.busy_seconds());
        }
    }

    /// Moves cells once the imbalance has wasted as much time as that takes. However long the run then lasts, this loses
    /// at most twice what knowing its length would. The solver must have no frozen copy.
    pub fn adjust(&mut self, solver: &mut DistributedSolver) -> Result<(), SolverError> {
        let Some(rates) = self.ledger.rates_once_lost(self.cost) else { return Ok(()) };
        let started = Instant::now();
        if solver.redeal(&rates, |cells| self.ledger.gains_by(cells))? {
            self.cost = started.elapsed().as_secs_f64();
            tracing::info!("moved cells between ranks of unequal speed, in {:.2} s", self.cost);
            tracing::debug!("each rank's cells: {:?}", solver.cells());
        }
        self.ledger = LoadMonitor::new(solver.cells());
        Ok(())
    }
}
