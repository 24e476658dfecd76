//! Judging a residual: against the free stream's, against round-off, and against its own past.

use fulmar_kernels::{Norms, PerfectGas};
use serde::{Deserialize, Serialize};

/// Root-mean-square weighted residuals that rounding the state alone can cause, for the flow and for turbulence, at
/// subsonic speeds.
const ROUND_OFF: [f64; 2] = [1e-15, 1e-17];
/// A residual this many times the free stream's has blown up.
const BLOWN_UP: f64 = 1e6;
/// A run has stalled if this many steps in a row fail to take a tenth off the lowest residual so far.
const PATIENCE: usize = 60;
/// A residual that has fallen by so many orders vouches for the forces. A larger one does not: half a degree at the far
/// field changes the residual by less than a thousandth of the free stream's.
const CONCLUSIVE_DROP: f64 = 8.0;

/// The residuals of one grid.
#[derive(Clone, Copy)]
pub struct Convergence {
    /// For the flow and for turbulence: the free stream's, and those that are asked for, and those that vouch for the forces.
    reference: [f64; 2],
    goals: [f64; 2],
    conclusive: [f64; 2],
    norms: [f64; 2],
    pub lowest: LowestResidual,
    /// Whether the lift has yet to meet a target.
    pub is_off_target: bool,
    /// Whether the last step showed that the forces no longer change, or that need not be shown.
    pub have_forces_settled: bool,
}

/// The lowest norm so far, and the steps since.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LowestResidual {
    lowest: Option<f64>,
    steps_since: usize,
}

impl Convergence {
    pub fn new(free_stream: Norms, orders: f64, cells: usize, gas: &PerfectGas<f64>) -> Self {
        let norms = [free_stream.flow, free_stream.turbulence];
        // The flux of energy, and its rounding, grow as the cube of the speed. A slow stream's flux magnifies pressure.
        let floors =
            ROUND_OFF.map(|floor| floor * (cells as f64).sqrt() * gas.speed.max(1.0).powi(3) * gas.inverse_mach_scale);
        let reference = [0, 1].map(|n| norms[n].max(floors[n]));
        let [goals, conclusive] = [orders, orders.max(CONCLUSIVE_DROP)]
            .map(|orders| [0, 1].map(|n| (reference[n] * 10f64.powf(-orders)).max(floors[n])));
        let lowest = LowestResidual::default();
        Self { reference, goals, conclusive, norms, lowest, is_off_target: false, have_forces_settled: true }
    }

    /// Takes the norms after a step.
    pub fn update(&mut self, norms: Norms) {
        self.norms = [norms.flow, norms.turbulence];
        self.lowest.steps_since += 1;
        if self.norm() < 0.9 * self.lowest.lowest.unwrap_or(f64::INFINITY) {
            self.lowest = LowestResidual { lowest: Some(self.norm()), steps_since: 0 };
        }
    }

    /// Of all equations together.
    pub fn norm(&self) -> f64 {
        self.norms[0].hypot(self.norms[1])
    }

    /// That norm, over the free stream's.
    pub fn relative(&self) -> f64 {
        self.norm() / self.reference[0].hypot(self.reference[1])
    }

    /// The flow's part of other norms, over the free stream's. Not a number unless all of them are finite.
    pub fn flow_relative(&self, norms: Norms) -> f64 {
        if norms.total().is_finite() { norms.flow / self.reference[0] } else { f64::NAN }
    }

    /// The flow's norm and turbulence's, each over the free stream's.
    pub fn each_relative(&self) -> [f64; 2] {
        [0, 1].map(|n| self.norms[n] / self.reference[n])
    }

    /// The [`norm`](Self::norm) at which the run would have converged, if all equations fell alike.
    pub fn goal(&self) -> f64 {
        let goals = self.present_goals();
        self.norm() * (goals[0] / self.norms[0]).min(goals[1] / self.norms[1])
    }

    fn present_goals(&self) -> [f64; 2] {
        if self.have_forces_settled { self.goals } else { self.conclusive }
    }

    fn is_within(&self, goals: [f64; 2]) -> bool {
        self.norms[0] <= goals[0] && self.norms[1] <= goals[1]
    }

    /// Whether the residual has fallen as far as was asked, whatever the forces do.
    pub fn has_dropped(&self) -> bool {
        self.is_within(self.goals) && !self.is_off_target
    }

    pub fn steps_since_lowest(&self) -> usize {
        self.lowest.steps_since
    }

    pub fn has_converged(&self) -> bool {
        self.is_within(self.present_goals()) && !self.is_off_target
    }

    pub fn has_blown_up(&self) -> bool {
        // Where the free stream is nearly the answer, its residual is no measure of trouble.
        !self.norm().is_finite() || (self.relative() > BLOWN_UP && self.norm() > 1.0)
    }

    pub fn has_stalled(&self) -> bool {
        self.lowest.steps_since >= PATIENCE
    }
}
