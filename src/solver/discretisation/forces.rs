//! Wall loads as coefficients.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;

use fulmar_kernels::{DeviceGrid, WallGroup, WallTotals};
use glam::DVec3;

use super::separation::WallCells;
use crate::body::Symmetry;
use crate::exchange::Comm;
use crate::grid::PatchKind;
use crate::partition::{Ghosts, Level, Metrics, OuterFace};
use crate::solver::config::SolverConfig;
use crate::solver::error::Result;
use crate::solver::results::{Coefficients, WallFace, WallIntegrals};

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
    dynamic_pressure: f64,
    /// The solver's, in the grid's units.
    unit_length: f64,
    unit_area: f64,
    symmetry: Symmetry,
    /// Of the walls that count, seen from above, over the reference area.
    planform: f64,
    pub cells: WallCells,
}

struct Group {
    boundary: usize,
    /// Of the parts, across which its faces lie.
    axis: usize,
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
                let PatchKind::Boundary(boundary) = patch.beyond else { return None };
                Some((boundary, level.part_axis(patch.block, patch.face.axis), counts(boundary)?))
            });
            let group = |(boundary, axis, in_forces): (usize, usize, bool)| {
                let (faces, for_kernels) =
                    faces_across(level, ghosts, boundary, axis).map(|own| face(boundary, own)).unzip();
                (Group { boundary, axis, in_forces, faces }, WallGroup { axis, faces: for_kernels })
            };
            kinds.collect::<BTreeSet<_>>().into_iter().map(group).unzip()
        };
        let (walls, ports) =
            (groups(&|boundary| config.walls[boundary]), groups(&|boundary| config.ports[boundary].then_some(false)));
        let mut surface = Self { groups: walls.0, ports: ports.0, ..Self::default() };
        surface.set_free_stream(config);
        (surface, [walls.1, ports.1])
    }

    /// Takes the axes and the dynamic pressure of this free stream.
    pub fn set_free_stream(&mut self, SolverConfig { scales, area, length, symmetry, .. }: &SolverConfig) {
        self.symmetry = *symmetry;
        (self.drag, self.lift, self.pitch) = (scales.stream / area, scales.lift / area, scales.pitch / (area * length));
        (self.speed, self.dynamic_pressure) = (scales.gas.speed, scales.dynamic_pressure());
        (self.unit_length, self.unit_area) = (scales.length, scales.area());
    }

    /// All ranks call this together, before [`thin_wing_slope`](Self::thin_wing_slope).
    pub fn measure_planform(&mut self, config: &SolverConfig, comm: Comm) {
        let (up, groups) = (DVec3::X.cross(config.scales.pitch), self.groups.iter().filter(|group| group.in_forces));
        let shadow: f64 = groups.flat_map(|group| &group.faces).map(|face| up.dot(face.area.into()).abs()).sum();
        self.planform = comm.sum(shadow) / 2.0 / config.area;
    }

    /// About the most lift coefficient that a degree can add.
    pub fn thin_wing_slope(&self) -> f64 {
        TAU.to_radians() * self.planform / (1.0 - self.speed.powi(2)).abs().sqrt().clamp(0.4, 1.0)
    }

    /// The lift coefficient of the kernels' sums, or its derivative.
    pub fn lift(&self, totals: &[WallTotals]) -> f64 {
        self.whole_body(totals).cl
    }

    /// The weights on the kernels' sums that give that.
    pub fn lift_weights(&self) -> Vec<WallTotals> {
        let zeros = WallTotals::default().entries();
        let of_entry = |entry: usize| {
            let unit = WallTotals::from_entries(&Vec::from_iter((0..zeros.len()).map(|n| f64::from(n == entry))));
            self.coefficients(self.scaled(&unit), self.symmetry).cl
        };
        let weights = WallTotals::from_entries(&Vec::from_iter((0..zeros.len()).map(of_entry)));
        self.groups.iter().map(|group| if group.in_forces { weights } else { WallTotals::default() }).collect()
    }

    /// The same for a weighted sum of the integrals over some boundaries. Each integral is one sum times a factor.
    pub fn weights(&self, on_integrals: &[(usize, WallIntegrals)]) -> Vec<WallTotals> {
        let as_totals = |WallIntegrals { pressure, friction, heat }| WallTotals {
            pressure: pressure.map(DVec3::into),
            friction: friction.map(DVec3::into),
            heat,
            mass: 0.0,
        };
        let of_group = |group: &Group| {
            let own =
                on_integrals.iter().filter(|(boundary, _)| *boundary == group.boundary).map(|&(_, weights)| weights);
            as_totals(self.scaled(&as_totals(own.sum())))
        };
        self.groups.iter().map(of_group).collect()
    }

    /// This rank's faces of each group of walls.
    pub fn wall_faces<'a>(
        &'a self,
        level: &'a Level,
        ghosts: &'a Ghosts,
    ) -> impl Iterator<Item = impl Iterator<Item = &'a OuterFace>> {
        self.groups.iter().map(|group| faces_across(level, ghosts, group.boundary, group.axis))
    }

    /// The index of each port, and the mass that leaves through it, over that of the free stream through a unit area.
    pub fn mass_flows(&self, grid: &mut DeviceGrid) -> Result<Vec<(usize, f64)>> {
        let mut flows = BTreeMap::new();
        for (group, totals) in self.ports.iter().zip(grid.port_totals()?) {
            *flows.entry(group.boundary).or_default() += totals.mass * self.unit_area / self.speed;
        }
        Ok(flows.into_iter().collect())
    }

    /// The whole body's coefficients, from the walls that count towards the forces.
    pub fn total(&self, grid: &mut DeviceGrid) -> Result<Coefficients> {
        Ok(self.whole_body(&grid.wall_totals()?))
    }

    /// All ranks call this together.
    pub fn separated_fraction(&mut self, grid: &DeviceGrid) -> Result<f64> {
        self.cells.separated_fraction(grid, self.drag.normalize())
    }

    /// The index, coefficients and integrals of each wall, as it is meshed.
    pub fn by_boundary(&self, grid: &mut DeviceGrid) -> Result<Vec<(usize, Coefficients, WallIntegrals)>> {
        let totals = grid.wall_totals()?;
        let boundaries = self.groups.chunk_by(|a, b| a.boundary == b.boundary).map(|groups| groups[0].boundary);
        let own = |boundary| (boundary, self.integrals(&totals, |group| group.boundary == boundary));
        Ok(boundaries.map(own).map(|(boundary, own)| (boundary, self.coefficients(own, Symmetry::None), own)).collect())
    }

    /// This rank's faces.
    pub fn faces(&self, grid: &mut DeviceGrid) -> Result<Vec<WallFace>> {
        let faces = self.groups.iter().flat_map(|group| &group.faces).zip(grid.wall_loads()?.into_iter().flatten());
        let coefficient = |stress: f64| stress / self.dynamic_pressure;
        let loaded = faces.map(|(face, load)| WallFace {
            cp: coefficient(load.pressure),
            cf: load.friction.map(coefficient),
            yplus: load.yplus,
            heat_flux: coefficient(load.heat) / self.speed,
            ..*face
        });
        Ok(loaded.collect())
    }

    fn integrals(&self, totals: &[WallTotals], counts: impl Fn(&Group) -> bool) -> WallIntegrals {
        self.groups.iter().zip(totals).filter(|(group, _)| counts(group)).map(|(_, totals)| self.scaled(totals)).sum()
    }

    fn scaled(&self, totals: &WallTotals) -> WallIntegrals {
        let per_force = self.unit_area / self.dynamic_pressure;
        let scaled = |[force, moment]: [[f64; 3]; 2]| {
            [DVec3::from(force) * per_force, DVec3::from(moment) * per_force * self.unit_length]
        };
        WallIntegrals {
            pressure: scaled(totals.pressure),
            friction: scaled(totals.friction),
            heat: totals.heat * per_force / self.speed,
        }
    }

    fn whole_body(&self, totals: &[WallTotals]) -> Coefficients {
        self.coefficients(self.integrals(totals, |group| group.in_forces), self.symmetry)
    }

    fn coefficients(
        &self,
        WallIntegrals { pressure, friction, .. }: WallIntegrals,
        symmetry: Symmetry,
    ) -> Coefficients {
        let [pressure, friction] = [pressure, friction].map(|load| symmetry.mean_load(load));
        let [cd_pressure, cd_viscous] = [pressure, friction].map(|[force, _]| force.dot(self.drag));
        // Adding zero drops the sign of a negative one.
        let [cl, cm] = [(0, self.lift), (1, self.pitch)].map(|(n, axis)| (pressure[n] + friction[n]).dot(axis) + 0.0);
        Coefficients { cl, cd: cd_pressure + cd_viscous, cd_pressure, cd_viscous, cm }
    }
}

fn faces_across<'a>(
    level: &'a Level,
    ghosts: &'a Ghosts,
    boundary: usize,
    axis: usize,
) -> impl Iterator<Item = &'a OuterFace> {
    ghosts.boundaries[boundary].iter().filter(move |own| level.part_axis(own.cell.block, own.face.axis) == axis)
}
