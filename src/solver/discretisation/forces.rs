//! Wall loads as coefficients.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use fulmar_kernels::{DeviceGrid, Transport, WallGroup, WallTotals};
use glam::DVec3;

use super::separation::WallCells;
use crate::case::Symmetry;
use crate::exchange::Comm;
use crate::grid::Beyond;
use crate::partition::{Ghosts, Level, Metrics, OuterFace};
use crate::solver::config::SolverConfig;
use crate::solver::error::Result;
use crate::solver::results::{Coefficients, WallFace};

/// The walls of one grid, and its open boundaries, in groups that each lie in one boundary.
#[derive(Default)]
pub struct ForceSurfaces {
    groups: Vec<Group>,
    ports: Vec<Group>,
    /// A force's products with these are its drag and lift coefficients; a moment's, its pitching one.
    drag: DVec3,
    lift: DVec3,
    pitch: DVec3,
    speed: f64,
    symmetry: Symmetry,
    /// Of the walls that count, seen from above, over the reference area.
    planform: f64,
    pub cells: WallCells,
}

struct Group {
    boundary: usize,
    in_forces: bool,
    /// With no loads yet.
    faces: Vec<WallFace>,
}

impl ForceSurfaces {
    /// Also gives the walls' groups and the ports', as the kernels need them.
    ///
    /// Loads are summed over the ranks, so all have the same groups, even if some are empty there.
    pub fn new(
        level: &Level,
        ghosts: &Ghosts,
        metrics: &Metrics,
        config: &SolverConfig,
    ) -> (Self, [Vec<WallGroup>; 2]) {
        let SolverConfig { scales, moment_centre, .. } = config;
        let face = |boundary, &OuterFace { cell, face, .. }: &OuterFace| {
            let (centre, vector) = metrics.side(cell, face);
            let (center, area) = ((centre * scales.length).into(), (vector * -scales.area()).into());
            let at = level.place_beyond(cell, face, usize::from(face.high)) as u32;
            let (stride, arm) = (level.stride(cell.block, face.axis) as u32, (centre - moment_centre).into());
            let (block, cell, (cp, cf, yplus, heat_flux)) = (cell.block, cell.index, Default::default());
            let bare = WallFace { boundary, block, cell, face, center, area, cp, cf, yplus, heat_flux };
            (bare, fulmar_kernels::LoadFace { at, stride, high: face.high, arm })
        };
        let groups = |counts: &dyn Fn(usize) -> Option<bool>| {
            let kinds = level.topology.patches.iter().filter_map(|patch| {
                let Beyond::Boundary(boundary) = patch.beyond else { return None };
                Some((boundary, level.part_axis(patch.block, patch.face.axis), counts(boundary)?))
            });
            let group = |(boundary, axis, in_forces): (usize, usize, bool)| {
                let across =
                    |condition: &&OuterFace| level.part_axis(condition.cell.block, condition.face.axis) == axis;
                let (faces, for_kernels) = ghosts.boundaries[boundary]
                    .iter()
                    .filter(across)
                    .map(|condition| face(boundary, condition))
                    .unzip();
                (Group { boundary, in_forces, faces }, WallGroup { axis, faces: for_kernels })
            };
            kinds.collect::<BTreeSet<_>>().into_iter().map(group).unzip()
        };
        let (walls, ports) =
            (groups(&|boundary| config.walls[boundary]), groups(&|boundary| config.ports[boundary].then_some(false)));
        let mut surface = Self { groups: walls.0, ports: ports.0, ..Self::default() };
        surface.face(config);
        (surface, [walls.1, ports.1])
    }

    /// Takes the axes and the dynamic pressure of this setting's free stream.
    pub fn face(&mut self, SolverConfig { scales, area, length, symmetry, .. }: &SolverConfig) {
        self.symmetry = *symmetry;
        let per_force = scales.area() / (scales.dynamic_pressure() * area);
        (self.drag, self.lift, self.speed) = (scales.stream * per_force, scales.lift * per_force, scales.gas.speed);
        self.pitch = scales.pitch * (per_force * scales.length / length);
    }

    /// All ranks call this together, before [`thin_wing_slope`](Self::thin_wing_slope).
    pub fn measure_planform(&mut self, config: &SolverConfig, comm: Comm) {
        let (up, groups) = (DVec3::X.cross(config.scales.pitch), self.groups.iter().filter(|group| group.in_forces));
        let shadow: f64 = groups.flat_map(|group| &group.faces).map(|face| up.dot(face.area.into()).abs()).sum();
        self.planform = comm.gather(&[shadow]).iter().sum::<f64>() / 2.0 / config.area;
    }

    /// About the most lift coefficient that a degree can add.
    pub fn thin_wing_slope(&self) -> f64 {
        TAU.to_radians() * self.planform / (1.0 - self.speed.powi(2)).abs().sqrt().clamp(0.4, 1.0)
    }

    /// The lift coefficient of the kernels' sums, or its derivative.
    pub fn lift(&self, totals: &[WallTotals]) -> f64 {
        self.sum(totals, self.symmetry, |group| group.in_forces).cl
    }

    /// The index of each port, and the mass that leaves through this rank's faces of it, over that of the free stream
    /// through a unit area. A port may come several times.
    pub fn mass_flows(&self, grid: &mut DeviceGrid) -> Result<Vec<(usize, f64)>> {
        let flows = self.ports.iter().zip(grid.port_loads()?).map(|(group, loads)| {
            let through = group.faces.iter().zip(loads).map(|(face, load)| load.mass * DVec3::from(face.area).length());
            (group.boundary, through.sum::<f64>() / self.speed)
        });
        Ok(flows.collect())
    }

    /// The whole body's coefficients, from the walls that count towards the forces.
    pub fn total(&self, grid: &mut DeviceGrid) -> Result<Coefficients> {
        Ok(self.sum(&grid.wall_totals()?, self.symmetry, |group| group.in_forces))
    }

    /// All ranks call this together.
    pub fn separated_fraction(&mut self, grid: &DeviceGrid) -> Result<f64> {
        self.cells.separated_fraction(grid, self.drag.normalize())
    }

    /// The index and coefficients of each wall, as it is meshed.
    pub fn by_boundary(&self, grid: &mut DeviceGrid) -> Result<Vec<(usize, Coefficients)>> {
        let totals = grid.wall_totals()?;
        let boundaries = self.groups.chunk_by(|a, b| a.boundary == b.boundary).map(|groups| groups[0].boundary);
        let own = |boundary| self.sum(&totals, Symmetry::None, |group| group.boundary == boundary);
        Ok(boundaries.map(|boundary| (boundary, own(boundary))).collect())
    }

    /// This rank's faces.
    pub fn faces(&self, grid: &mut DeviceGrid) -> Result<Vec<WallFace>> {
        let faces = self.groups.iter().flat_map(|group| &group.faces).zip(grid.wall_loads()?.into_iter().flatten());
        let coefficient = |stress: f64| stress / (0.5 * self.speed.powi(2));
        let loaded = faces.map(|(face, load)| WallFace {
            cp: coefficient(load.pressure),
            cf: load.friction.map(coefficient),
            yplus: load.yplus,
            heat_flux: coefficient(load.heat) / self.speed,
            ..*face
        });
        Ok(loaded.collect())
    }

    fn sum(&self, totals: &[WallTotals], symmetry: Symmetry, counts: impl Fn(&Group) -> bool) -> Coefficients {
        let sum = |load: fn(&WallTotals) -> [f64; 3]| -> DVec3 {
            self.groups
                .iter()
                .zip(totals)
                .filter(|(group, _)| counts(group))
                .map(|(_, totals)| DVec3::from(load(totals)))
                .sum()
        };
        let (pressure, viscous) = (sum(|totals| totals.pressure_force), sum(|totals| totals.viscous_force));
        let [force, moment] = symmetry.mean_load([pressure + viscous, sum(|totals| totals.moment)]);
        let [cd_pressure, cd_viscous] =
            [pressure, viscous].map(|part| symmetry.mean_load([part, DVec3::ZERO])[0].dot(self.drag));
        // Adding zero drops the sign of a negative one.
        let (cl, cm) = (force.dot(self.lift) + 0.0, moment.dot(self.pitch) + 0.0);
        Coefficients { cl, cd: cd_pressure + cd_viscous, cd_pressure, cd_viscous, cm }
    }
}
