//! Starting one point of a polar from those before it.

use std::collections::VecDeque;

use fulmar_kernels::Transport;
use glam::DVec3;

use super::results::WallFace;
use super::setting::Setting;
use crate::exchange::Ranks;

/// The most points that a start is extrapolated from, and the most degrees that it may lie from the last.
const POINTS: usize = 3;
const REACH: f64 = 4.0;
/// A flow that runs backwards over this share of its walls may have other steady states.
const SEPARATED: f64 = 0.12;

/// The last points, all at one Mach number.
#[derive(Default)]
pub struct Continuation {
    known: VecDeque<Known>,
}

struct Known {
    alpha: f64,
    cl: f64,
    state: Vec<f64>,
}

impl Continuation {
    pub fn add(&mut self, alpha: f64, cl: f64, state: Vec<f64>) {
        self.known.retain(|known| (known.alpha - alpha).abs() > 1e-3 && (known.cl - cl).abs() > 1e-6);
        self.known.push_back(Known { alpha, cl, state });
        self.known.drain(..self.known.len().saturating_sub(POINTS));
    }

    /// An angle and a state to start from, if the last points are near enough. `slope` is a guess at the lift's.
    pub fn predict(&self, setting: &Setting, slope: f64) -> Option<(f64, Vec<f64>)> {
        let last = self.known.back()?;
        let alpha = match setting.target_cl {
            None => setting.alpha,
            Some(cl) if self.known.len() == 1 => last.alpha + (cl - last.cl) / slope,
            Some(cl) => {
                self.weights(cl, |known| known.cl).zip(&self.known).map(|(weight, known)| weight * known.alpha).sum()
            }
        };
        let weights: Vec<f64> = self.weights(alpha, |known| known.alpha).collect();
        // Points that are close together say little about one that is far from them.
        if !((alpha - last.alpha).abs() <= REACH && weights.iter().all(|weight| weight.abs() < 10.0)) {
            return None;
        }
        let cells = last.state.len() / setting.scales.equations.unknowns();
        let value = |at: usize| {
            let (value, unknown) = (
                weights.iter().zip(&self.known).map(|(weight, known)| weight * known.state[at]).sum::<f64>(),
                at / cells,
            );
            let (is_velocity, own) = ((1..=setting.scales.equations.dimensions).contains(&unknown), last.state[at]);
            if is_velocity { value } else { value.clamp(own - 0.6 * own.abs(), own + 2.0 * own.abs()) }
        };
        Some((alpha, (0..last.state.len()).map(value).collect()))
    }

    /// Lagrange's.
    fn weights(&self, at: f64, of: fn(&Known) -> f64) -> impl Iterator<Item = f64> {
        (0..self.known.len()).map(move |own| {
            let others = self.known.iter().enumerate().filter(|(other, _)| *other != own);
            others.map(|(_, other)| (at - of(other)) / (of(&self.known[own]) - of(other))).product()
        })
    }
}

/// Whether a flow is of the kind that has one steady state: attached, or else inviscid and free of shocks. All ranks
/// call this together, each with its own faces.
pub fn is_plain(faces: &[WallFace], Setting { scales, .. }: &Setting, ranks: Ranks) -> bool {
    let (gas, size) = (scales.gas, |face: &WallFace| DVec3::from(face.area).length());
    let sonic = ((1.0 + (gas.gamma - 1.0) / 2.0 * gas.speed.powi(2)) * 2.0 / (gas.gamma + 1.0))
        .powf(gas.gamma * gas.heat_capacity);
    let is_odd = |face: &&WallFace| match scales.equations.viscous {
        true => DVec3::from(face.cf).dot(scales.stream) < 0.0,
        false => 1.0 + face.cp * scales.dynamic_pressure() * gas.gamma < sonic,
    };
    let all = ranks.gather(&[faces.iter().filter(is_odd).map(size).sum(), faces.iter().map(size).sum()]);
    let [odd, whole] = [0, 1].map(|first| all.iter().skip(first).step_by(2).sum::<f64>());
    odd <= if scales.equations.viscous { SEPARATED * whole } else { 0.0 }
}
