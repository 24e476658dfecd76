//! The derivatives of the loads of a steady flow: by the discrete adjoint, or by the tangent.
//!
//! With the residual `R(w, x) = 0`, the adjoint of a function `F` makes `F + adjoint . R` stationary in the state `w`. The
//! derivative of that sum by anything else, at a fixed state, is then the whole derivative of `F`.

mod system;

use std::collections::HashMap;

use fulmar_kernels::{CellVector, Direction, WallTotals};
use serde::{Deserialize, Serialize};

use super::config::SolverConfig;
use super::discretisation::{Discretisation, DiscretisationBuilder};
use super::error::Result;
use super::linear::multigrid::Multigrid;
use super::results::WallIntegrals;
use super::scales::Scales;
use crate::exchange::Comm;
use crate::partition::{Level, Links, Nodes};
pub use system::LinearReport;
use system::{LinearSystem, VortexCoupling};

/// A weighted sum of the integrals over each wall, by its boundary.
#[derive(Clone, Serialize, Deserialize)]
pub struct Functional {
    /// An adjoint starts from the last one of the same name.
    pub name: String,
    pub weights: Vec<(usize, WallIntegrals)>,
}

/// The problem with one condition lower and higher, and the change of that between the two.
#[derive(Clone, Serialize, Deserialize)]
pub struct Perturbation(pub [SolverConfig; 2], pub f64);

#[derive(Clone, Serialize, Deserialize)]
pub struct DerivativeRequest {
    pub functionals: Vec<Functional>,
    pub perturbations: Vec<Perturbation>,
    /// By which each linear system's residual must fall.
    pub orders: f64,
    /// Whether there is a solve for each perturbation, instead of one for each functional.
    pub is_tangent: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ConditionDerivatives {
    /// Indexed by functional, and then by perturbation.
    pub derivatives: Vec<Vec<f64>>,
    pub solves: Vec<LinearReport>,
}

/// A converged flow on the finest grid, and what its solve has used.
pub struct SolvedLevel<'a> {
    pub grid: &'a mut Discretisation,
    pub multigrid: &'a mut Multigrid,
    pub level: &'a Level,
    pub config: &'a SolverConfig,
    pub comm: Comm,
}

/// The last adjoint of each functional, on the host; with the weights of the loads that go with it.
#[derive(Default)]
pub struct Adjoints(HashMap<String, (Vec<f64>, Vec<WallTotals>)>);

/// All ranks make the same calls together.
impl Adjoints {
    pub fn by_conditions(
        &mut self,
        mut solved: SolvedLevel,
        request: &DerivativeRequest,
    ) -> Result<ConditionDerivatives> {
        let (DerivativeRequest { functionals, perturbations, orders, is_tangent }, comm) = (request, solved.comm);
        let weights = Vec::from_iter(functionals.iter().map(|own| solved.grid.surface.weights(&own.weights)));
        let (mut derivatives, mut solves) = (vec![Vec::new(); functionals.len()], Vec::new());
        if !is_tangent {
            solved.with_system(Direction::Transposed, |system, mut adjoint| {
                for (Functional { name, .. }, weights) in functionals.iter().zip(&weights) {
                    let (start, mut loads) = (self.0.remove(name).map(|(values, _)| values), weights.clone());
                    let report = system.solve(&mut adjoint, start.as_deref(), (None, &mut loads), *orders)?;
                    if report.has_converged {
                        self.0.insert(name.clone(), (adjoint.read()?, loads));
                    }
                    solves.push(report);
                }
                Ok(())
            })?;
            if solves.iter().any(|report| !report.has_converged) {
                return Ok(ConditionDerivatives { derivatives, solves });
            }
        }
        for perturbation in perturbations {
            let (by_residual, mut direct) = solved.partial_derivatives(perturbation, functionals)?;
            if *is_tangent {
                let mut source = CellVector::zeros(&solved.grid.flow.grid)?;
                source.write(&by_residual)?;
                solved.with_system(Direction::Forward, |system, mut tangent| {
                    let mut loads = Vec::new();
                    solves.push(system.solve(&mut tangent, None, (Some(&source), &mut loads), *orders)?);
                    direct.iter_mut().zip(&weights).for_each(|(sum, weights)| *sum += weighted_sum(weights, &loads));
                    Ok(())
                })?;
            } else {
                let through_flow = functionals.iter().map(|own| dot(&self.0[&own.name].0, &by_residual, comm));
                direct.iter_mut().zip(through_flow).for_each(|(sum, term)| *sum += term);
            }
            derivatives.iter_mut().zip(direct).for_each(|(all, derivative)| all.push(derivative));
        }
        Ok(ConditionDerivatives { derivatives, solves })
    }

    /// The derivatives by the rank's nodes, of a weighted sum of functionals whose adjoints have just been solved for.
    pub fn by_nodes(&self, solved: SolvedLevel, nodes: &Nodes, terms: &[(String, f64)]) -> Result<Nodes> {
        let SolvedLevel { grid, level, config, comm, .. } = solved;
        let (mut values, mut loads) = (Vec::new(), Vec::new());
        for (name, factor) in terms {
            let (adjoint, weights) = &self.0[name];
            values.resize(adjoint.len(), 0.0);
            values.iter_mut().zip(adjoint).for_each(|(sum, own)| *sum += factor * own);
            add_loads(&mut loads, *factor, weights);
        }
        let mut adjoint = CellVector::zeros(&grid.flow.grid)?;
        adjoint.write(&values)?;
        let by_mesh = grid.flow.linearise(Direction::Transposed)?.by_mesh(&adjoint, &loads)?;
        Ok(DiscretisationBuilder::new(level, nodes, config, comm).node_derivatives(&by_mesh, &grid.surface, config))
    }
}

impl SolvedLevel<'_> {
    /// `work` also gets a vector for the solution.
    fn with_system(
        &mut self,
        direction: Direction,
        work: impl FnOnce(&mut LinearSystem, CellVector) -> Result<()>,
    ) -> Result<()> {
        let vortex = VortexCoupling::new(self.grid, self.comm)?;
        let reverse_links = (direction == Direction::Transposed).then(|| Links::reverse(self.level, self.comm));
        self.multigrid.rebuild_for_derivatives(&mut self.grid.flow, reverse_links.as_ref())?;
        let solution = CellVector::zeros(&self.grid.flow.grid)?;
        work(&mut LinearSystem::new(&mut self.grid.flow, self.multigrid, direction, vortex)?, solution)
    }

    /// Those of the residual and of each functional, with no solve. The conditions enter in many places of the set-up, and
    /// smoothly, so these are central differences. Any change of the state may go with them, since the linear solve takes it
    /// out again.
    fn partial_derivatives(
        &mut self,
        Perturbation(configs, change): &Perturbation,
        of: &[Functional],
    ) -> Result<(Vec<f64>, Vec<f64>)> {
        let (alpha, state, grid) = (self.grid.alpha(), self.grid.flow.grid.read_state()?, &mut *self.grid);
        let speed = self.config.scales.gas.speed;
        let mut at = |config: &SolverConfig| -> Result<[Vec<f64>; 2]> {
            grid.set_conditions(config)?;
            grid.flow.write_state(&rescaled(&state, speed, &config.scales))?;
            grid.evaluate(false)?;
            let totals = grid.flow.grid.wall_totals()?;
            let values = of.iter().map(|own| weighted_sum(&grid.surface.weights(&own.weights), &totals)).collect();
            Ok([grid.flow.read_residual()?, values])
        };
        let ([low_residual, low], [high_residual, high]) = (at(&configs[0])?, at(&configs[1])?);
        grid.set_conditions(self.config)?;
        grid.set_alpha(alpha)?;
        grid.flow.write_state(&state)?;
        grid.evaluate(false)?;
        Ok((slopes(low_residual, high_residual, *change), slopes(low, high, *change)))
    }
}

/// A state whose free stream had this speed, scaled to that of another. Otherwise the far field would get gradients far larger
/// than its own, in which limiters, sensors and the vorticity are not linear.
fn rescaled(state: &[f64], speed: f64, scales: &Scales) -> Vec<f64> {
    let (stream, pressure, ratio) = (scales.free_stream(), scales.equations.dimensions + 1, scales.gas.speed / speed);
    let (mut state, cells) = (state.to_vec(), state.len() / stream.len());
    state[cells..pressure * cells].iter_mut().for_each(|velocity| *velocity *= ratio);
    state[pressure * cells..][..cells]
        .iter_mut()
        .for_each(|own| *own += (ratio * ratio - 1.0) * (*own - stream[pressure]));
    state
}

fn slopes(low: Vec<f64>, high: Vec<f64>, change: f64) -> Vec<f64> {
    high.into_iter().zip(low).map(|(high, low)| (high - low) / change).collect()
}

fn dot(a: &[f64], b: &[f64], comm: Comm) -> f64 {
    comm.sum(a.iter().zip(b).map(|(a, b)| a * b).sum())
}

fn weighted_sum(weights: &[WallTotals], totals: &[WallTotals]) -> f64 {
    let [weights, totals] = [weights, totals].map(|groups| groups.iter().flat_map(WallTotals::entries));
    weights.zip(totals).map(|(weight, total)| weight * total).sum()
}

fn add_loads(sums: &mut Vec<WallTotals>, factor: f64, terms: &[WallTotals]) {
    sums.resize(terms.len(), WallTotals::default());
    for (sum, term) in sums.iter_mut().zip(terms) {
        let entries = sum.entries().into_iter().zip(term.entries()).map(|(sum, term)| sum + factor * term);
        *sum = WallTotals::from_entries(&Vec::from_iter(entries));
    }
}
