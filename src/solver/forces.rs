//! Wall loads as coefficients.

use std::collections::BTreeSet;

use fulmar_kernels::{Grid, WallGroup, WallTotals};
use glam::DVec3;

use super::Result;
use super::results::{Coefficients, WallFace};
use super::setting::Setting;
use crate::grid::Beyond;
use crate::partition::{Ghosts, Level, Metrics, OuterFace};

/// The walls of one grid, in groups that each lie in one boundary.
pub struct Surface {
    groups: Vec<Group>,
    /// A force's products with these are its drag and lift coefficients; a moment's, its pitching one.
    drag: DVec3,
    lift: DVec3,
    pitch: DVec3,
    dynamic_pressure: f64,
}

struct Group {
    boundary: usize,
    in_forces: bool,
    /// With no loads yet.
    faces: Vec<WallFace>,
}

impl Surface {
    /// Also gives the same groups as the kernels need them.
    ///
    /// Loads are summed over the ranks, so all have the same groups, even if some are empty there.
    pub fn new(level: &Level, ghosts: &Ghosts, metrics: &Metrics, setting: &Setting) -> (Self, Vec<WallGroup>) {
        let Setting { scales, moment_centre, .. } = setting;
        let kinds = level.topology.patches.iter().filter_map(|patch| match patch.beyond {
            Beyond::Boundary(boundary) => {
                Some((boundary, level.part_axis(patch.block, patch.face.axis), setting.walls[boundary]?))
            }
            _ => None,
        });
        let (mut groups, mut for_kernels) = (Vec::new(), Vec::new());
        for (boundary, axis, in_forces) in kinds.collect::<BTreeSet<_>>() {
            let across = |outer: &&OuterFace| level.part_axis(outer.cell.block, outer.face.axis) == axis;
            let (faces, kernel_faces): (Vec<_>, _) = (ghosts.boundaries[boundary].iter().filter(across))
                .map(|&OuterFace { cell, face, .. }| {
                    let (centre, vector) = metrics.side(cell, face);
                    let (center, area) = ((centre * scales.length).into(), (vector * -scales.area()).into());
                    let at = level.place_beyond(cell, face, usize::from(face.high)) as u32;
                    let (stride, arm) = (level.stride(cell.block, face.axis) as u32, (centre - moment_centre).into());
                    (
                        WallFace {
                            boundary,
                            block: cell.block,
                            cell: cell.index,
                            face,
                            center,
                            area,
                            cp: 0.0,
                            cf: [0.0; 3],
                            yplus: 0.0,
                        },
                        fulmar_kernels::WallFace { at, stride, high: face.high, arm },
                    )
                })
                .unzip();
            groups.push(Group { boundary, in_forces, faces });
            for_kernels.push(WallGroup { axis, faces: kernel_faces });
        }
        let dynamic_pressure = scales.dynamic_pressure();
        let per_force = scales.area() / (dynamic_pressure * setting.area);
        let pitch = scales.pitch * (per_force * scales.length / setting.length);
        (
            Self { groups, drag: scales.stream * per_force, lift: scales.lift * per_force, pitch, dynamic_pressure },
            for_kernels,
        )
    }

    /// The coefficients of the walls that count towards the forces.
    pub fn total(&self, grid: &mut Grid) -> Result<Coefficients> {
        Ok(self.sum(&grid.wall_totals()?, |group| group.in_forces))
    }

    /// The index and coefficients of each wall.
    pub fn by_boundary(&self, grid: &mut Grid) -> Result<Vec<(usize, Coefficients)>> {
        let totals = grid.wall_totals()?;
        let boundaries = self.groups.chunk_by(|a, b| a.boundary == b.boundary).map(|groups| groups[0].boundary);
        Ok(boundaries.map(|boundary| (boundary, self.sum(&totals, |group| group.boundary == boundary))).collect())
    }

    /// This rank's faces.
    pub fn faces(&self, grid: &mut Grid) -> Result<Vec<WallFace>> {
        let faces = self.groups.iter().flat_map(|group| &group.faces).zip(grid.wall_loads()?.into_iter().flatten());
        let coefficient = |stress: f64| stress / self.dynamic_pressure;
        let loaded = faces.map(|(face, load)| WallFace {
            cp: coefficient(load.pressure),
            cf: load.friction.map(coefficient),
            yplus: load.yplus,
            ..*face
        });
        Ok(loaded.collect())
    }

    fn sum(&self, totals: &[WallTotals], counts: impl Fn(&Group) -> bool) -> Coefficients {
        let sum = |load: fn(&WallTotals) -> [f64; 3]| -> DVec3 {
            self.groups
                .iter()
                .zip(totals)
                .filter(|(group, _)| counts(group))
                .map(|(_, totals)| DVec3::from(load(totals)))
                .sum()
        };
        let (pressure, viscous) = (sum(|totals| totals.pressure_force), sum(|totals| totals.viscous_force));
        let (cd_pressure, cd_viscous) = (pressure.dot(self.drag), viscous.dot(self.drag));
        let (cl, cm) = ((pressure + viscous).dot(self.lift), sum(|totals| totals.moment).dot(self.pitch));
        Coefficients { cl, cd: cd_pressure + cd_viscous, cd_pressure, cd_viscous, cm }
    }
}
