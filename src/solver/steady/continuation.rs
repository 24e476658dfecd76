//! Starting one point of a polar from those before it.

use std::collections::VecDeque;

use crate::exchange::Comm;
use crate::model::Gas;
use crate::solver::config::SolverConfig;
use crate::solver::discretisation::{Discretisation, LARGE_SEPARATION};
use crate::solver::error::Result;

/// The most points that a start is extrapolated from, and the most degrees that it may lie from the last.
const POINTS: usize = 3;
const REACH: f64 = 4.0;

/// The last points, all at one Mach number.
#[derive(Default)]
pub struct Continuation {
    known: VecDeque<SolvedFlow>,
}

/// A converged flow.
pub struct SolvedFlow {
    pub alpha: f64,
    pub cl: f64,
    pub state: Vec<f64>,
}

impl Continuation {
    pub fn add(&mut self, alpha: f64, cl: f64, state: Vec<f64>) {
        self.known.retain(|known| (known.alpha - alpha).abs() > 1e-3 && (known.cl - cl).abs() > 1e-6);
        self.known.push_back(SolvedFlow { alpha, cl, state });
        self.known.drain(..self.known.len().saturating_sub(POINTS));
    }

    /// An angle and a state to start from, if the last points are near enough. `slope` is a guess at the lift's.
    pub fn predict(&self, config: &SolverConfig, slope: f64) -> Option<(f64, Vec<f64>)> {
        let (last, known) = (self.known.back()?, Vec::from_iter(&self.known));
        let alpha = match config.target_cl {
            None => config.alpha,
            Some(cl) if self.known.len() == 1 => last.alpha + (cl - last.cl) / slope,
            Some(cl) => {
                weights(&known, cl, |known| known.cl).zip(&known).map(|(weight, known)| weight * known.alpha).sum()
            }
        };
        // Points that are close together say little about one that is far from them.
        let is_near = (alpha - last.alpha).abs() <= REACH
            && weights(&known, alpha, |known| known.alpha).all(|weight| weight.abs() < 10.0);
        is_near.then(|| (alpha, extrapolate(&known, alpha, config)))
    }
}

/// The state at an angle, by the polynomial through some that are known. What must stay positive keeps near the last's.
pub fn extrapolate(known: &[&SolvedFlow], alpha: f64, SolverConfig { scales, .. }: &SolverConfig) -> Vec<f64> {
    let (weights, last) = (Vec::from_iter(weights(known, alpha, |known| known.alpha)), known[known.len() - 1]);
    let cells = last.state.len() / scales.equations.unknowns();
    let value = |at: usize| {
        let value: f64 = weights.iter().zip(known).map(|(weight, known)| weight * known.state[at]).sum();
        let (is_velocity, own) = ((1..=scales.equations.dimensions).contains(&(at / cells)), last.state[at]);
        if is_velocity { value } else { value.clamp(own - 0.6 * own.abs(), own + 2.0 * own.abs()) }
    };
    (0..last.state.len()).map(value).collect()
}

/// Lagrange's.
fn weights(known: &[&SolvedFlow], at: f64, of: fn(&SolvedFlow) -> f64) -> impl Iterator<Item = f64> {
    (0..known.len()).map(move |own| {
        let others = known.iter().enumerate().filter(|(other, _)| *other != own);
        others.map(|(_, other)| (at - of(other)) / (of(known[own]) - of(other))).product()
    })
}

/// Whether a flow is of the kind that has one steady state: attached, or else inviscid and free of shocks. All ranks
/// call this together.
pub fn is_attached(grid: &mut Discretisation, SolverConfig { scales, .. }: &SolverConfig, comm: Comm) -> Result<bool> {
    if scales.equations.viscous {
        return Ok(grid.separated_fraction()? <= LARGE_SEPARATION);
    }
    let (gas, faces) = (scales.gas, grid.surface.faces(&mut grid.flow.grid)?);
    let sonic = Gas { gamma: gas.gamma, ..Gas::default() }.pressure_ratio(1.0, gas.speed);
    Ok(comm.all(faces.iter().all(|face| 1.0 + face.cp * scales.dynamic_pressure() * gas.gamma >= sonic)))
}
