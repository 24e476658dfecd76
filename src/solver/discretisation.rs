//! The equations on one grid of the sequence.

use fulmar_kernels::{BoundaryFace, BoundaryGroup, CellGeometry, Device, FlowField, Mesh};
use glam::DVec3;

use super::Result;
use super::forces::Surface;
use super::scales::Scales;
use crate::case::{Condition, Reference};
use crate::partition::{Ghosts, Level, Metrics};

pub struct Discretisation {
    pub flow: FlowField,
    pub surface: Surface,
    /// In the grid's units.
    pub wall_distances: Vec<f64>,
}

impl Discretisation {
    /// `None` if dropping planes has folded a cell of this level.
    pub fn new(device: &Device, level: &Level, scales: &Scales, reference: &Reference) -> Result<Option<Self>> {
        let (ghosts, metrics) = rayon::join(|| Ghosts::new(level), || Metrics::new(level, scales.length));
        // The flow may carry on past a collapsed face, through which nothing passes.
        let conditions =
            level.grid.boundaries.iter().map(|boundary| boundary.condition).chain([Condition::Extrapolate]);
        let conditions: Vec<_> = conditions.map(|condition| scales.boundary(condition)).collect();
        let (faces, cells) = rayon::join(
            || metrics.faces(&ghosts, |boundary| conditions[boundary].0.is_no_slip()),
            || metrics.cells(scales.equations.turbulent),
        );
        if !cells.row(CellGeometry::VOLUME).iter().all(|&volume| volume > 0.0) {
            return Ok(None);
        }

        let mut boundaries: Vec<BoundaryGroup> = Vec::new();
        for ((kind, given), outer) in
            conditions.into_iter().zip(&ghosts.boundaries).filter(|(_, outer)| !outer.is_empty())
        {
            let faces = outer.iter().map(|outer| BoundaryFace {
                ghosts: outer.ghosts,
                inside: outer.inside,
                link: level.link(outer.cell, outer.face) as u32,
                normal: metrics.side(outer.cell, outer.face).1.normalize_or(DVec3::X).into(),
            });
            match boundaries.iter_mut().find(|group| group.kind == kind && group.given == given) {
                Some(group) => group.faces.extend(faces),
                None => boundaries.push(BoundaryGroup { kind, given, faces: faces.collect() }),
            }
        }
        let (surface, walls) = Surface::new(level, &ghosts, &metrics, scales, reference);
        let wall_distances =
            cells.row(CellGeometry::CLOSENESS).iter().map(|closeness| scales.length / closeness.sqrt()).collect();
        let mesh = Mesh {
            parts: level.parts.clone(),
            places: level.places,
            faces,
            cells,
            boundaries,
            exchange: ghosts.exchange,
            walls,
        };
        Ok(Some(Self { flow: FlowField::new(device, scales.equations, scales.gas, &mesh)?, surface, wall_distances }))
    }
}
