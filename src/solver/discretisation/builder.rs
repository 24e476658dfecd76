//! Setting a discretisation up: metrics, wall distance and boundary tables.

use fulmar_kernels::{BoundaryFace, BoundaryGroup, CellGeometry, Device, FlowField, MeshTables};
use glam::DVec3;

use super::forces::ForceSurfaces;
use super::freestream::{BoundaryData, Freestream};
use super::separation::WallCells;
use super::spatial::{Discretisation, GhostTables};
use super::vortex::Vortex;
use super::walls;
use crate::exchange::Comm;
use crate::geometry::Vector;
use crate::partition::{Ghosts, Level, Metrics, Nodes, OuterFace};
use crate::solver::boundary::BoundaryCondition;
use crate::solver::config::SolverConfig;
use crate::solver::error::Result;
use crate::solver::exit;
use crate::solver::scales::Scales;

/// The part of the set-up that needs other ranks. The rest can run beside other work.
pub struct DiscretisationBuilder<'a> {
    pub(super) level: &'a Level,
    pub(super) nodes: &'a Nodes,
    pub(super) tables: GhostTables,
    pub(super) comm: Comm,
    pub metrics: Metrics<'a>,
}

impl<'a> DiscretisationBuilder<'a> {
    /// All ranks call this together.
    pub fn new(level: &'a Level, nodes: &'a Nodes, config: &SolverConfig, comm: Comm) -> Self {
        let ghosts = Ghosts::new(level, config.walls.len());
        let [near, deep] = [1, level.ghosts].map(|layers| ghosts.interfaces(level, layers, &config.motions, comm));
        Self::with(GhostTables { thin: !comm.all(!ghosts.thin), ghosts, near, deep }, level, nodes, config, comm)
    }

    /// The same for a discretisation whose nodes have moved. Its flow is then to be [rebuilt](Self::rebuild).
    pub fn moving(
        grid: Discretisation,
        level: &'a Level,
        nodes: &'a Nodes,
        config: &SolverConfig,
        comm: Comm,
    ) -> (Self, FlowField) {
        let tables = grid.tables.expect("a solver that is reused keeps its ghost tables");
        (Self::with(tables, level, nodes, config, comm), grid.flow)
    }

    fn with(tables: GhostTables, level: &'a Level, nodes: &'a Nodes, config: &SolverConfig, comm: Comm) -> Self {
        let units = (config.scales.length, &config.motions[..]);
        let metrics = Metrics::new(level, &nodes.own, units, &tables.ghosts, &tables.near, comm);
        Self { level, nodes, tables, comm, metrics }
    }

    pub fn rebuild(self, mut flow: FlowField, config: &SolverConfig) -> Result<Option<Discretisation>> {
        self.build_as(config, |mesh| flow.set_geometry(mesh).map(|()| flow))
    }

    /// For the implicit solver.
    pub fn build(self, device: &Device, config: &SolverConfig, is_coarse: bool) -> Result<Option<Discretisation>> {
        let Scales { equations, gas, .. } = config.scales;
        self.build_as(config, |mesh| {
            FlowField::new(device, if is_coarse { equations.coarse() } else { equations }, gas, mesh)
        })
    }

    /// `None` if dropping planes has folded a cell of this level.
    pub fn build_as<Flow>(
        self,
        config: &SolverConfig,
        flow: impl FnOnce(&MeshTables) -> fulmar_kernels::Result<Flow>,
    ) -> Result<Option<Discretisation<Flow>>> {
        let (Self { level, tables: GhostTables { ghosts, .. }, metrics, .. }, equations) =
            (&self, config.scales.equations);
        let (faces, (cells, wall_distances)) = rayon::join(
            || metrics.faces(ghosts, equations.viscous, |boundary| config.conditions[boundary].kind),
            || {
                let mut cells = metrics.cells(CellGeometry::size(equations));
                let distances = equations.turbulence.map(|_| walls::measure(self.nodes, metrics, config, &mut cells));
                (cells, distances.unwrap_or_default())
            },
        );
        if !cells.row(CellGeometry::VOLUME).iter().all(|&volume| volume > 0.0) {
            return Ok(None);
        }
        let (mut surface, [walls, ports]) = ForceSurfaces::new(level, ghosts, metrics, config);
        surface.cells = WallCells::new(level, ghosts, metrics, config, self.comm);
        let groups = self.groups(config);
        let vortex = Vortex::new(config, &groups, metrics);
        let given: Vec<_> = groups.iter().map(|(boundary, faces)| self.given(*boundary, faces, config)).collect();
        let [self_links, rotated_links] = ghosts.periodic_links(&config.motions);
        let mesh = MeshTables {
            parts: level.parts.clone(),
            places: level.places,
            faces,
            centres: metrics.centres_by_place(equations.viscous),
            cells,
            boundaries: groups
                .iter()
                .zip(&given)
                .map(|((_, faces), given)| self.boundary(given, faces, config))
                .collect(),
            exposed: ghosts.exposed.clone(),
            self_links,
            rotated_links,
            near: self.tables.near,
            deep: self.tables.deep,
            thin: self.tables.thin,
            walls,
            ports,
        };
        let (flow, MeshTables { near, deep, thin, .. }) = (flow(&mesh)?, mesh);
        Ok(Some(Discretisation {
            flow,
            tables: config.keeps_grids.then_some(GhostTables { ghosts: self.tables.ghosts, near, deep, thin }),
            surface,
            wall_distances,
            stream: Freestream::new(config, given, vortex),
        }))
    }

    /// Boundaries with the same condition share a group, and so a launch; but each mass flow is its own.
    pub(super) fn groups(&self, config: &SolverConfig) -> Vec<(usize, Vec<OuterFace>)> {
        let mut groups: Vec<(usize, Vec<OuterFace>)> = Vec::new();
        let (mut boundaries, mut exit_faces) = (self.tables.ghosts.boundaries.clone(), Vec::new());
        for (condition, faces) in config.conditions.iter().zip(&mut boundaries) {
            let Some(direction) = condition.exit else { continue };
            exit_faces.extend(faces.extract_if(.., |at| exit::faces(direction, self.metrics.side(at.cell, at.face).1)));
        }
        boundaries.push(exit_faces);
        for (boundary, (condition, faces)) in config.conditions.iter().zip(boundaries).enumerate() {
            match groups
                .iter_mut()
                .find(|group| config.conditions[group.0] == *condition && condition.mass_flow.is_none())
            {
                Some(group) => group.1.extend(faces),
                None if faces.is_empty() && condition.mass_flow.is_none() => {}
                None => groups.push((boundary, faces)),
            }
        }
        groups
    }

    fn given(&self, boundary: usize, faces: &[OuterFace], config: &SolverConfig) -> BoundaryData {
        let is_wall = config.conditions[boundary].kind.is_no_slip() && config.scales.equations.turbulence.is_some();
        let inv_wall_dist_sq = faces.iter().filter(|_| is_wall).map(|face| self.metrics.height(face).powi(-2));
        BoundaryData { boundary, faces: faces.len(), inv_wall_dist_sq: inv_wall_dist_sq.collect() }
    }

    fn boundary(&self, states: &BoundaryData, faces: &[OuterFace], config: &SolverConfig) -> BoundaryGroup {
        let BoundaryCondition { kind, given, mass_flow, .. } = &config.conditions[states.boundary];
        let faces = faces.iter().map(|condition| {
            let (vector, link) =
                (self.metrics.side(condition.cell, condition.face).1, self.level.link(condition.cell, condition.face));
            let (normal, area) = vector.unit_or(DVec3::X);
            BoundaryFace {
                ghosts: condition.ghosts,
                inside: condition.inside,
                link: link as u32,
                normal: normal.into(),
                area,
            }
        });
        let mass_flow = mass_flow.map(|mass_flow| [mass_flow, given[0]]);
        BoundaryGroup { kind: *kind, given: states.states(config), mass_flow, faces: faces.collect() }
    }
}
