//! The equations on one grid of the sequence.

pub mod forces;
pub mod freestream;
pub mod separation;
pub mod vortex;
pub mod walls;

use fulmar_kernels::{
    BoundaryFace, BoundaryGroup, CellGeometry, Device, FlowField, Interfaces, KrylovVector, MeshTables, Norms,
};
use glam::DVec3;

use super::config::{BoundaryCondition, SolverConfig};
use super::driver::apply_formulas;
use super::results::Coefficients;
use super::scales::Scales;
use super::{Result, exit};
use crate::exchange::Comm;
use crate::grid::Point;
use crate::partition::{Ghosts, Level, Metrics, Nodes, OuterFace};
use forces::ForceSurfaces;
use freestream::{ATTACHED, BoundaryData, Freestream, Incidence};
use separation::WallCells;
use vortex::Vortex;

pub struct Discretisation<Flow = FlowField> {
    pub flow: Flow,
    pub surface: ForceSurfaces,
    /// In the grid's units.
    pub wall_distances: Vec<f64>,
    stream: Freestream,
}

impl Discretisation {
    /// As [`FlowField::evaluate`], with a far field that follows the state's own lift if it is to.
    pub fn evaluate(&mut self, trial: bool) -> Result<Norms> {
        let norms = self.flow.evaluate(trial)?;
        let Some(vortex) = &self.stream.vortex else { return Ok(norms) };
        let lift = self.surface.total(&mut self.flow.grid)?.cl;
        vortex.impose(&mut self.flow.grid, if lift.is_finite() { lift } else { 0.0 })?;
        Ok(self.flow.evaluate(trial)?)
    }

    /// The free stream, with the case's formulas over it. All ranks call this together.
    pub fn first_state(&mut self, config: &SolverConfig, centres: &[Point], ranks: Comm) -> Result<Vec<f64>> {
        self.flow.fill(&config.scales.free_stream())?;
        apply_formulas(config, centres, self.flow.grid.read_state()?, ranks)
    }

    pub fn coefficients(&mut self) -> Result<Coefficients> {
        self.surface.total(&mut self.flow.grid)
    }

    /// Takes another free stream. The flow must then be given a state.
    pub fn change(&mut self, config: &SolverConfig) -> Result<()> {
        self.stream.change(config, &mut self.flow, &mut self.surface)
    }

    /// The angle of attack, in degrees.
    pub fn alpha(&self) -> f64 {
        self.stream.alpha
    }

    /// The same, if the case has a target lift.
    pub fn found_alpha(&self) -> Option<f64> {
        self.stream.has_target().then(|| self.alpha())
    }

    /// Says which angles the stream may be turned to from now on.
    pub fn confine(&mut self, incidence: Incidence) {
        self.stream.incidence = incidence;
    }

    /// Changes nothing unless the case has a target lift. The flow must then be evaluated.
    pub fn set_alpha(&mut self, alpha: f64) -> Result<()> {
        self.found_alpha().map_or(Ok(()), |_| self.stream.set_alpha(alpha, &mut self.flow.grid, &mut self.surface))
    }

    /// The lift that the angle is to be changed for.
    pub fn target_cl(&self) -> Option<f64> {
        self.stream.target()
    }

    /// What the lift is short of that.
    pub fn lift_error(&mut self) -> Result<Option<f64>> {
        self.target_cl().map(|target| Ok(target - self.coefficients()?.cl)).transpose()
    }

    /// An angle that takes the lift some way towards its target. A coarse grid stalls early, and the finer ones would not
    /// recover from an angle beyond their own stall, so a flow that must stay attached is not loaded once it separates.
    pub fn steered(&mut self) -> Result<f64> {
        let (Some(target), Some(miss)) = (self.target_cl(), self.lift_error()?) else { return Ok(self.alpha()) };
        let must_stay_attached = self.stream.incidence == Incidence::Attached && miss * (target - miss) > 0.0;
        if !miss.is_finite() || must_stay_attached && self.separated_fraction()? > ATTACHED {
            return Ok(self.alpha());
        }
        Ok(self.stream.steered(miss, &self.surface))
    }

    /// All ranks call this together.
    pub fn separated_fraction(&mut self) -> Result<f64> {
        self.surface.separated_fraction(&self.flow.grid)
    }

    /// As [`FlowField::multiply`], and gives the lift coefficient's derivative along the vector.
    pub fn multiply_with_lift(
        &mut self,
        vector: &KrylovVector,
        product: &mut KrylovVector,
    ) -> fulmar_kernels::Result<f64> {
        Ok(self.surface.lift(&self.flow.multiply_with_loads(vector, product)?))
    }
}

/// The part of the set-up that needs other ranks. The rest can run beside other work.
pub struct DiscretisationBuilder<'a> {
    level: &'a Level,
    nodes: &'a Nodes,
    ghosts: Ghosts,
    near: Interfaces,
    deep: Interfaces,
    thin: bool,
    ranks: Comm,
    pub metrics: Metrics<'a>,
}

impl<'a> DiscretisationBuilder<'a> {
    /// All ranks call this together.
    pub fn new(level: &'a Level, nodes: &'a Nodes, config: &SolverConfig, ranks: Comm) -> Self {
        let (ghosts, motions) = (Ghosts::new(level, config.walls.len()), &config.motions[..]);
        let [near, deep] = [1, level.ghosts].map(|layers| ghosts.interfaces(level, layers, motions, ranks));
        let metrics = Metrics::new(level, &nodes.own, (config.scales.length, motions), &ghosts, &near, ranks);
        Self { level, nodes, thin: !ranks.all(!ghosts.thin), ranks, ghosts, near, deep, metrics }
    }

    /// For the implicit solver.
    pub fn complete(self, device: &Device, config: &SolverConfig, is_coarse: bool) -> Result<Option<Discretisation>> {
        let Scales { equations, gas, .. } = config.scales;
        self.complete_as(config, |mesh| {
            FlowField::new(device, if is_coarse { equations.coarse() } else { equations }, gas, mesh)
        })
    }

    /// `None` if dropping planes has folded a cell of this level.
    pub fn complete_as<Flow>(
        self,
        config: &SolverConfig,
        flow: impl FnOnce(&MeshTables) -> fulmar_kernels::Result<Flow>,
    ) -> Result<Option<Discretisation<Flow>>> {
        let (Self { level, ghosts, metrics, .. }, equations) = (&self, config.scales.equations);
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
        surface.cells = WallCells::new(level, ghosts, metrics, config, self.ranks);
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
            near: self.near,
            deep: self.deep,
            thin: self.thin,
            walls,
            ports,
        };
        Ok(Some(Discretisation {
            flow: flow(&mesh)?,
            surface,
            wall_distances,
            stream: Freestream::new(config, given, vortex),
        }))
    }

    /// Boundaries with the same condition share a group, and so a launch; but each mass flow is its own.
    fn groups(&self, config: &SolverConfig) -> Vec<(usize, Vec<OuterFace>)> {
        let mut groups: Vec<(usize, Vec<OuterFace>)> = Vec::new();
        let (mut boundaries, mut exit_faces) = (self.ghosts.boundaries.clone(), Vec::new());
        for (outer, faces) in config.conditions.iter().zip(&mut boundaries) {
            let Some(direction) = outer.exit else { continue };
            exit_faces.extend(faces.extract_if(.., |at| exit::faces(direction, self.metrics.side(at.cell, at.face).1)));
        }
        boundaries.push(exit_faces);
        for (boundary, (outer, faces)) in config.conditions.iter().zip(boundaries).enumerate() {
            match groups.iter_mut().find(|group| config.conditions[group.0] == *outer && outer.mass_flow.is_none()) {
                Some(group) => group.1.extend(faces),
                None if faces.is_empty() && outer.mass_flow.is_none() => {}
                None => groups.push((boundary, faces)),
            }
        }
        groups
    }

    fn given(&self, boundary: usize, faces: &[OuterFace], config: &SolverConfig) -> BoundaryData {
        let is_close = config.conditions[boundary].kind.is_no_slip() && config.scales.equations.sst().is_some();
        let inv_wall_dist_sq = faces.iter().filter(|_| is_close).map(|face| self.metrics.height(face).powi(-2));
        BoundaryData { boundary, faces: faces.len(), inv_wall_dist_sq: inv_wall_dist_sq.collect() }
    }

    fn boundary(&self, states: &BoundaryData, faces: &[OuterFace], config: &SolverConfig) -> BoundaryGroup {
        let BoundaryCondition { kind, given, mass_flow, .. } = &config.conditions[states.boundary];
        let faces = faces.iter().map(|outer| {
            let (vector, link) = (self.metrics.side(outer.cell, outer.face).1, self.level.link(outer.cell, outer.face));
            let (normal, area) = (vector.normalize_or(DVec3::X).into(), vector.length());
            BoundaryFace { ghosts: outer.ghosts, inside: outer.inside, link: link as u32, normal, area }
        });
        let mass_flow = mass_flow.map(|mass_flow| [mass_flow, given[0]]);
        BoundaryGroup { kind: *kind, given: states.states(config), mass_flow, faces: faces.collect() }
    }
}
