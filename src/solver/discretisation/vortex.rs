//! The far field of a lifting section (Thomas and Salas, AIAA J. 24, 1986): the free stream and a compressible vortex.

use std::f64::consts::TAU;

use fulmar_kernels::{BoundaryKind, DeviceGrid, isentropic_pressure_ratio};
use glam::DVec3;

use crate::partition::{Metrics, OuterFace};
use crate::solver::config::SolverConfig;
use crate::solver::error::Result;
use crate::solver::scales::Scales;

pub struct Vortex {
    scales: Scales,
    /// The reference area, in the solver's units.
    area: f64,
    /// This rank's groups of far-field faces, and the way from the vortex to each face.
    groups: Vec<(usize, Vec<DVec3>)>,
}

impl Vortex {
    pub fn new(config: &SolverConfig, groups: &[(usize, Vec<OuterFace>)], metrics: &Metrics) -> Option<Self> {
        let (scales, centre) = (config.scales, config.vortex?);
        let arm = |face: &OuterFace| metrics.side(face.cell, face.face).0 - centre;
        let far = groups
            .iter()
            .enumerate()
            .filter(|(_, (boundary, _))| config.conditions[*boundary].kind == BoundaryKind::Farfield);
        let groups = far.map(|(group, (_, faces))| (group, faces.iter().map(arm).collect())).collect();
        Some(Self { scales, area: config.area / scales.length, groups })
    }

    pub fn follow(&mut self, config: &SolverConfig) {
        self.scales = config.scales;
    }

    pub fn impose(&self, grid: &mut DeviceGrid, lift: f64) -> Result<()> {
        let Scales { gas, stream, .. } = self.scales;
        let strength = 0.5 * gas.speed * self.area * (1.0 - gas.speed * gas.speed).sqrt() / TAU;
        for (group, arms) in &self.groups {
            let state = |&arm: &DVec3| {
                let square = arm.length_squared() - (gas.speed * arm.dot(self.scales.lift)).powi(2);
                let induced = DVec3::new(arm.y, -arm.x, 0.0) * strength / square;
                let velocity = stream * gas.speed + (induced * lift).clamp_length_max(gas.speed);
                let temperature = (gas.enthalpy - velocity.length_squared() / 2.0) / gas.heat_capacity;
                self.scales.state(isentropic_pressure_ratio(gas.gamma, temperature), velocity, temperature)
            };
            let states: Vec<_> = arms.iter().map(state).collect();
            let by_unknown = (0..grid.unknowns()).flat_map(|v| states.iter().map(move |state| state[v]));
            grid.set_boundary_data(*group, &by_unknown.collect::<Vec<_>>())?;
        }
        Ok(())
    }
}
