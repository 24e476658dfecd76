//! The transpose of the set-up: from derivatives by a mesh's tables to those by the nodes.

use fulmar_kernels::MeshDerivatives;
use glam::DVec3;
use ndarray::Array2;

use super::builder::DiscretisationBuilder;
use super::forces::ForceSurfaces;
use super::spatial::GhostTables;
use super::walls;
use crate::partition::{NodeDerivatives, Nodes};
use crate::solver::config::SolverConfig;

impl DiscretisationBuilder<'_> {
    /// Each copy of a node has its own share. The place of a far field's vortex is held, as are trips and reference values.
    /// All ranks call this together.
    pub fn node_derivatives(&self, by: &MeshDerivatives, surface: &ForceSurfaces, config: &SolverConfig) -> Nodes {
        let (GhostTables { ghosts, near, .. }, is_turbulent) =
            (&self.tables, config.scales.equations.turbulence.is_some());
        let mut sums = NodeDerivatives::new(&self.metrics, by, ghosts, |boundary| config.conditions[boundary].kind);
        let vector = |table: &Array2<f64>, face: usize| DVec3::from([0, 1, 2].map(|axis| table[[axis, face]]));
        for ((boundary, faces), [geometry, given]) in self.groups(config).iter().zip(&by.boundaries) {
            let has_height = is_turbulent && config.conditions[*boundary].kind.is_no_slip();
            for (number, face) in faces.iter().enumerate() {
                let by_height = if has_height { given[[given.nrows() - 1, number]] } else { 0.0 };
                sums.add_by_boundary(face, [DVec3::ZERO, vector(geometry, number)], [geometry[[3, number]], by_height]);
            }
        }
        for (faces, arms) in surface.wall_faces(self.level, ghosts).zip(&by.arms) {
            for (number, face) in faces.enumerate() {
                sums.add_by_boundary(face, [vector(arms, number), DVec3::ZERO], [0.0; 2]);
            }
        }
        let mut walls = Vec::new();
        if is_turbulent {
            let by_centres;
            (by_centres, walls) = walls::derivatives(self.nodes, &self.metrics, config, &by.cells);
            sums.add_by_centres(&by_centres);
        }
        Nodes { own: sums.finish(by, (ghosts, near, &config.motions), self.comm), walls }
    }
}
