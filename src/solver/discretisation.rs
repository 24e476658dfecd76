//! The equations on one grid of the sequence.

use fulmar_kernels::{BoundaryFace, BoundaryGroup, CellGeometry, Device, FlowField, GHOSTS, Interfaces, Mesh};
use glam::DVec3;

use super::Result;
use super::forces::Surface;
use super::setting::Setting;
use crate::distance::Walls;
use crate::exchange::Ranks;
use crate::partition::{Ghosts, Level, Metrics, Nodes};

pub struct Discretisation {
    pub flow: FlowField,
    pub surface: Surface,
    /// In the grid's units.
    pub wall_distances: Vec<f64>,
}

/// The part of the set-up that needs other ranks. The rest can run beside other work.
pub struct Draft<'a> {
    level: &'a Level,
    nodes: &'a Nodes,
    ghosts: Ghosts,
    near: Interfaces,
    deep: Interfaces,
    metrics: Metrics<'a>,
}

impl<'a> Draft<'a> {
    /// All ranks call this together.
    pub fn new(level: &'a Level, nodes: &'a Nodes, setting: &Setting, ranks: Ranks) -> Self {
        let ghosts = Ghosts::new(level, setting.walls.len());
        let [near, deep] = [1, GHOSTS].map(|layers| ghosts.interfaces(level, layers, ranks));
        let metrics = Metrics::new(level, &nodes.own, setting.scales.length, &ghosts, &near, ranks);
        Self { level, nodes, ghosts, near, deep, metrics }
    }

    /// `None` if dropping planes has folded a cell of this level.
    pub fn complete(self, device: &Device, setting: &Setting) -> Result<Option<Discretisation>> {
        let (Self { level, ghosts, metrics, .. }, scales) = (&self, &setting.scales);
        let walls = || Walls::new(self.nodes.walls.iter().map(|(_, nodes)| nodes.view()).collect());
        let (faces, cells) = rayon::join(
            || metrics.faces(ghosts, |boundary| setting.conditions[boundary].0.is_no_slip()),
            || metrics.cells(scales.equations.turbulent.then(walls).as_ref()),
        );
        if !cells.row(CellGeometry::VOLUME).iter().all(|&volume| volume > 0.0) {
            return Ok(None);
        }
        let (surface, walls) = Surface::new(level, ghosts, metrics, setting);
        let wall_distances =
            cells.row(CellGeometry::CLOSENESS).iter().map(|closeness| scales.length / closeness.sqrt()).collect();
        let (parts, places, boundaries, thin) =
            (level.parts.clone(), level.places, self.boundaries(setting), ghosts.thin);
        let mesh = Mesh { parts, places, faces, cells, boundaries, near: self.near, deep: self.deep, thin, walls };
        Ok(Some(Discretisation {
            flow: FlowField::new(device, scales.equations, scales.gas, &mesh)?,
            surface,
            wall_distances,
        }))
    }

    /// Boundaries with the same condition share a group, and so a launch.
    fn boundaries(&self, setting: &Setting) -> Vec<BoundaryGroup> {
        let mut groups: Vec<BoundaryGroup> = Vec::new();
        for ((kind, given), outer) in
            setting.conditions.iter().zip(&self.ghosts.boundaries).filter(|(_, outer)| !outer.is_empty())
        {
            let faces = outer.iter().map(|outer| BoundaryFace {
                ghosts: outer.ghosts,
                inside: outer.inside,
                link: self.level.link(outer.cell, outer.face) as u32,
                normal: self.metrics.side(outer.cell, outer.face).1.normalize_or(DVec3::X).into(),
            });
            match groups.iter_mut().find(|group| group.kind == *kind && group.given == *given) {
                Some(group) => group.faces.extend(faces),
                None => groups.push(BoundaryGroup { kind: *kind, given: given.clone(), faces: faces.collect() }),
            }
        }
        groups
    }
}
