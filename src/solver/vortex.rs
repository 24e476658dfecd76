//! The far field of a lifting section (Thomas and Salas, AIAA J. 24, 1986): the free stream and a compressible vortex.

use std::f64::consts::TAU;

use fulmar_kernels::{BoundaryKind, Grid};
use glam::DVec3;

use super::Result;
use super::scales::Scales;
use super::setting::{Outer, Setting};
use crate::partition::{Metrics, OuterFace};

pub struct Vortex {
    scales: Scales,
    /// This rank's groups of far-field faces, and the velocity that a unit of lift coefficient induces at each face.
    groups: Vec<(usize, Vec<DVec3>)>,
}

impl Vortex {
    pub fn new(setting: &Setting, groups: &[(&Outer, Vec<OuterFace>)], metrics: &Metrics) -> Option<Self> {
        let (scales, centre) = (&setting.scales, setting.vortex?);
        let mach = scales.gas.speed;
        let strength = 0.5 * mach * setting.area / scales.length * (1.0 - mach * mach).sqrt() / TAU;
        let induced = |face: &OuterFace| {
            let arm = metrics.side(face.cell, face.face).0 - centre;
            DVec3::new(arm.y, -arm.x, 0.0) * strength / (arm.length_squared() - (mach * arm.dot(scales.lift)).powi(2))
        };
        let far = groups.iter().enumerate().filter(|(_, (outer, _))| outer.kind == BoundaryKind::Farfield);
        let groups = far.map(|(group, (_, faces))| (group, faces.iter().map(induced).collect())).collect();
        Some(Self { scales: scales.clone(), groups })
    }

    pub fn impose(&self, grid: &mut Grid, lift: f64) -> Result<()> {
        let Scales { gas, stream, .. } = self.scales;
        for (group, induced) in &self.groups {
            let state = |&induced: &DVec3| {
                let velocity = stream * gas.speed + (induced * lift).clamp_length_max(gas.speed);
                let temperature = (gas.enthalpy - velocity.length_squared() / 2.0) / gas.heat_capacity;
                self.scales.state(temperature.powf(gas.gamma * gas.heat_capacity), velocity, temperature)
            };
            let states: Vec<_> = induced.iter().map(state).collect();
            let by_unknown = (0..grid.unknowns()).flat_map(|v| states.iter().map(move |state| state[v]));
            grid.give(*group, &by_unknown.collect::<Vec<_>>())?;
        }
        Ok(())
    }
}
