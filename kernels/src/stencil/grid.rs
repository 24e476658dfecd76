//! A grid on a device, with a state; and the order in which a sweep over its faces fills what they read.

use std::ops::Range;

use ndarray::Array2;

use super::boundaries::Boundaries;
use super::fields::{EDDY_VISCOSITY, Fields};
use super::gradients::Derive;
use super::interfaces::{Copies, Vectors};
use super::loads::{Wall, WallLoad, WallTotals};
use super::mesh::{CellGeometry, FaceGeometry, MeshDerivatives, MeshTables};
use super::mode::{Buffers, Derivative, Mode, Tangent};
use crate::device::{Device, Domain};
use crate::equations::{Equations, specialise};
use crate::error::Result;
use crate::launch::{Field, Float, Part, Portion, Scalar};
use crate::memory::Buffer;
use crate::physics::turbulence::{Turbulence, TurbulenceModel};
use crate::physics::{Marching, PerfectGas};

/// Evaluates an expression with `T`, `D` and `N` as in `specialise!`, and `M` the mode of a grid's values.
macro_rules! in_precision {
    ($grid:expr, $body:expr) => {
        if $grid.single {
            type M = $crate::stencil::mode::Single;
            $crate::equations::specialise!(without_turbulence $grid.equations, $body)
        } else {
            type M = $crate::stencil::mode::Value;
            $crate::equations::specialise!($grid.equations, $body)
        }
    };
}
pub(super) use in_precision;

/// What every kind of run has. Arrays of values hold one unknown after another, each for every cell.
pub struct DeviceGrid {
    pub(super) device: Device,
    pub(super) equations: Equations,
    /// Whether all is kept and computed in single precision.
    pub(super) single: bool,
    pub(super) domain: Domain,
    pub(super) boundaries: Boundaries,
    pub(super) state: Buffers,
    gas: PerfectGas<f64>,
    parts: Vec<Part>,
    /// The cells that can be worked on while other ranks' values travel, and the rest; if that is done.
    interior_and_boundary: Option<[Domain; 2]>,
    geometry: Geometry,
    derived: Buffers,
    /// The first layer of the ghosts at interfaces, and all layers.
    near: Copies,
    deep: Copies,
    thin: bool,
}

/// What changes when nodes move.
struct Geometry {
    faces: Buffers,
    centres: Buffer<f64>,
    cells: Buffers,
    walls: Vec<Wall>,
    ports: Vec<Wall>,
}

impl Geometry {
    fn new(device: &Device, equations: Equations, mesh: &MeshTables, single: bool) -> Result<Self> {
        let (dimensions, places) = (equations.dimensions, mesh.places);
        assert_eq!(mesh.faces.dim(), (dimensions * FaceGeometry::size(dimensions, equations.viscous), places));
        assert_eq!(mesh.centres.dim(), (dimensions, if equations.viscous { places } else { 0 }));
        assert_eq!(mesh.cells.dim(), (CellGeometry::size(equations), mesh.parts.iter().map(Part::cell_count).sum()));
        let upload = |array: &Array2<f64>| {
            Buffers::from_slice(device, array.nrows(), array.as_slice().expect("rows are contiguous"), single)
        };
        let walls = |groups: &[_]| groups.iter().map(|group| Wall::new(device, group, places)).collect::<Result<_>>();
        Ok(Self {
            faces: upload(&mesh.faces)?,
            centres: Buffer::from_slice(device, dimensions, mesh.centres.as_slice().expect("rows are contiguous"))?,
            cells: upload(&mesh.cells)?,
            walls: walls(&mesh.walls)?,
            ports: walls(&mesh.ports)?,
        })
    }
}

/// A launch over some cells, on a given stream of the device.
pub(super) type Launch<'a> = &'a dyn Fn(&Device, &Domain) -> Result<()>;

impl DeviceGrid {
    pub(super) fn new(
        device: &Device,
        equations: Equations,
        gas: PerfectGas<f64>,
        mesh: &MeshTables,
        single: bool,
    ) -> Result<Self> {
        let (dimensions, ghosts, places) = (equations.dimensions, equations.scheme.ghosts(), mesh.places);
        let domain = Domain::new(device, dimensions, mesh.parts.iter().copied().map(Portion::whole))?;
        let packed = Part::pack(dimensions, ghosts, mesh.parts.iter().map(|part| part.cells));
        assert_eq!(packed, (mesh.parts.clone(), places));
        let derived = specialise!(equations, Fields::<T, D, N>::derived_size(equations));
        let halves = [!single, single || equations.scheme.marching != Marching::Explicit];
        let (near, deep) = (Copies::new(device, &mesh.near, places)?, Copies::new(device, &mesh.deep, places)?);
        // The cells beside the halos are too few to share among threads.
        let has_one_worker = device.is_gpu() || rayon::current_num_threads() == 1;
        let overlaps = deep.remote.overlaps() && has_one_worker && !mesh.thin && !deep.has_rotations();
        let interior_and_boundary =
            || Domain::interior_and_boundary(device, [dimensions, ghosts], &mesh.parts, &mesh.exposed);
        Ok(Self {
            device: device.clone(),
            equations,
            single,
            domain,
            boundaries: Boundaries::new(device, equations.unknowns(), mesh)?,
            state: Buffers::zeros(device, equations.unknowns(), places, halves)?,
            gas,
            parts: mesh.parts.clone(),
            interior_and_boundary: overlaps.then(interior_and_boundary).transpose()?,
            geometry: Geometry::new(device, equations, mesh, single)?,
            derived: Buffers::zeros(device, derived.max(1), derived.min(1) * places, halves)?,
            near,
            deep,
            thin: mesh.thin,
        })
    }

    pub(super) fn set_geometry(&mut self, mesh: &MeshTables) -> Result<()> {
        assert_eq!(
            Part::pack(
                self.equations.dimensions,
                self.equations.scheme.ghosts(),
                self.parts.iter().map(|part| part.cells)
            ),
            (mesh.parts.clone(), mesh.places)
        );
        self.geometry = Geometry::new(&self.device, self.equations, mesh, self.single)?;
        self.boundaries = Boundaries::new(&self.device, self.unknowns(), mesh)?;
        Ok(())
    }

    pub fn equations(&self) -> Equations {
        self.equations
    }

    pub fn unknowns(&self) -> usize {
        self.equations.unknowns()
    }

    /// Of this rank.
    pub fn cell_count(&self) -> usize {
        self.domain.cell_count
    }

    /// Replaces the [given](super::BoundaryGroup::given) states of one of the mesh's groups of boundary faces.
    pub fn set_boundary_data(&mut self, group: usize, given: &[f64]) -> Result<()> {
        self.boundaries.set_boundary_data(group, given)
    }

    /// Changes what such a group must pass, if it is an outflow that finds its own pressure.
    pub fn set_mass_flow(&mut self, group: usize, mass_flow: f64) {
        self.boundaries.set_mass_flow(group, mass_flow);
    }

    /// Changes the gas and the free stream's speed. The equations must suit both.
    pub fn set_gas(&mut self, gas: PerfectGas<f64>) {
        self.gas = gas;
    }

    /// Whether outflows that have a mass flow keep it, as they do at first, or else their given pressure.
    pub fn hold_mass_flow(&mut self, on: bool) {
        self.boundaries.holds_mass_flow = on;
    }

    pub fn read_state(&self) -> Result<Vec<f64>> {
        let mut values = vec![0.0; self.unknowns() * self.cell_count()];
        self.read_state_into(&mut values).map(|()| values)
    }

    pub fn read_state_into(&self, values: &mut [f64]) -> Result<()> {
        self.read(&self.state, 0..self.unknowns(), values)
    }

    pub fn read_eddy_viscosity_into(&self, values: &mut [f64]) -> Result<()> {
        assert!(self.equations.turbulence.is_some());
        self.read(&self.derived, EDDY_VISCOSITY..EDDY_VISCOSITY + 1, values)
    }

    /// The loads on each of the mesh's groups of wall faces.
    pub fn wall_totals(&mut self) -> Result<Vec<WallTotals>> {
        self.geometry.walls.iter().map(|wall| self.totals_of(wall)).collect()
    }

    /// Their derivatives along the vector of the last [product](super::FlowField::multiply).
    pub(super) fn wall_tangents(&mut self) -> Result<Vec<WallTotals>> {
        assert!(self.equations.scheme.marching != Marching::Explicit);
        let tangents = |wall: &Wall| {
            specialise!(self.equations, wall.totals::<Tangent, T, D, N>(Derivative, &self.device, self.fields()))
        };
        self.geometry.walls.iter().map(tangents).collect()
    }

    /// The loads on each face of each group.
    pub fn wall_loads(&mut self) -> Result<Vec<Vec<WallLoad>>> {
        self.geometry.walls.iter().map(|wall| self.totals_of(wall).and_then(|_| wall.read())).collect()
    }

    /// What passes through each of the mesh's groups of open faces.
    pub fn port_totals(&mut self) -> Result<Vec<WallTotals>> {
        self.geometry.ports.iter().map(|port| self.totals_of(port)).collect()
    }

    pub(super) fn wall_count(&self) -> usize {
        self.geometry.walls.len()
    }

    /// Those that depend on the state; and those that depend on the nodes.
    pub(super) fn differentiable_fields(&self, with_mesh: bool) -> Vec<&Buffer<f64>> {
        let mut fields = vec![&self.state.double, &self.derived.double];
        if with_mesh {
            let Geometry { faces, centres, cells, walls, .. } = &self.geometry;
            fields.extend([&faces.double, centres, &cells.double]);
            fields.extend(walls.iter().map(|wall| &wall.geometry));
            fields.extend(self.boundaries.tables().flat_map(|(tables, _)| tables));
        } else {
            fields.extend(
                self.boundaries.tables().filter_map(|([_, given], follows_flow)| follows_flow.then_some(given)),
            );
        }
        fields
    }

    /// `by` gives the derivatives by the entries of a field.
    pub(super) fn mesh_derivatives(
        &self,
        by: &mut dyn FnMut(&Buffer<f64>) -> Result<Vec<f64>>,
    ) -> Result<MeshDerivatives> {
        let Geometry { faces, centres, cells, walls, .. } = &self.geometry;
        let mut table = |field: &Buffer<f64>| {
            let shape = (field.components(), field.length());
            by(field).map(|values| Array2::from_shape_vec(shape, values).expect("a shadow has its field's shape"))
        };
        // The state's shadow must be left zero too.
        table(&self.state.double)?;
        let boundaries = self.boundaries.tables().map(|([geometry, given], _)| Ok([table(geometry)?, table(given)?]));
        Ok(MeshDerivatives {
            boundaries: boundaries.collect::<Result<_>>()?,
            arms: walls.iter().map(|wall| table(&wall.geometry)).collect::<Result<_>>()?,
            faces: table(&faces.double)?,
            centres: table(centres)?,
            cells: table(&cells.double)?,
        })
    }

    fn totals_of(&self, wall: &Wall) -> Result<WallTotals> {
        in_precision!(self, wall.totals::<M, T, D, N>(M::default(), &self.device, self.fields()))
    }

    /// Fills all that the fluxes read, from the state of the cells, and makes a launch that needs it.
    pub(super) fn sweep<M: Mode, T: TurbulenceModel + From<Option<Turbulence>>, const D: usize, const N: usize>(
        &mut self,
        mode: M,
        launch: Launch,
    ) -> Result<()> {
        let (fields, derived) = (self.fields::<T, D, N>(), Fields::<T, D, N>::derived_size(self.equations));
        let derive: Launch = &|device, domain| device.cells(domain, &Derive(mode, fields)).map(drop);
        let (state, first) = ((*M::field(&fields.state), N), if derived > 0 { derive } else { launch });
        // A mass-flow outlet reads two cells, and in a thin part the second is a ghost.
        if self.thin && self.boundaries.tables().any(|(_, follows_flow)| follows_flow) {
            self.exchange(&self.deep, state, first)?;
            self.deep.rotate::<_, D>(state.0, Vectors { first: 1, count: 1, tensor: false })?;
        }
        // In a part that is thinner than the ghosts, a layer mirrors an earlier layer of the opposite side. So each has a
        // pass of its own, and no launch reads a ghost that it writes.
        self.boundaries.fill_states(mode, fields, self.thin.then_some(0))?;
        let (passes, mut is_due) = (if self.thin { self.equations.scheme.ghosts() - 1 } else { 1 }, false);
        for layer in 1..=passes {
            is_due = self.exchange(&self.deep, state, first)?;
            self.deep.rotate::<_, D>(state.0, Vectors { first: 1, count: 1, tensor: false })?;
            if self.thin {
                self.boundaries.fill_states(mode, fields, Some(layer))?;
            }
        }
        if is_due {
            first(&self.device, &self.domain)?;
        }
        if derived == 0 {
            return Ok(());
        }
        self.boundaries.fill_derived(mode, fields)?;
        let derived = (*M::field(&fields.derived), derived);
        if self.exchange(&self.near, derived, launch)? {
            if self.equations.viscous {
                self.near.rotate::<_, D>(
                    derived.0,
                    Vectors { first: Fields::<T, D, N>::FIRST_GRADIENT, count: N - 1, tensor: true },
                )?;
            }
            launch(&self.device, &self.domain)?;
        }
        Ok(())
    }

    /// Fills a field's ghosts at interfaces. Where it can, it makes a launch meanwhile: on the interior while other ranks'
    /// values travel, and on the rest as they arrive. Returns whether the launch is still to be made.
    fn exchange<T: Float>(&self, copies: &Copies, field: (Field<T>, usize), launch: Launch) -> Result<bool> {
        let Some([interior, boundary]) = self.interior_and_boundary.as_ref().filter(|_| !self.device.trace().is_on())
        else {
            return copies.remote.exchange(field, || copies.copy(field), |_| Ok(())).map(|()| true);
        };
        copies.copy(field)?;
        copies
            .remote
            .exchange(field, || launch(&self.device, interior), |priority| launch(priority, boundary))
            .map(|()| false)
    }

    /// Says that the tangents of the last product, or the derived field of an explicit stage, have served.
    pub(super) fn discard_derived(&mut self) -> Result<()> {
        if self.equations.scheme.marching == Marching::Explicit {
            return self.derived.discard();
        }
        self.state.single.discard().and(self.derived.single.discard())
    }

    pub(super) fn fields<T: TurbulenceModel + From<Option<Turbulence>>, const D: usize, const N: usize>(
        &self,
    ) -> Fields<T, D, N> {
        Fields {
            gas: self.gas.map(|&value| Scalar(value)),
            equations: self.equations,
            model: self.equations.turbulence.into(),
            faces: self.geometry.faces.pair(),
            centres: self.geometry.centres.field(),
            cells: self.geometry.cells.pair(),
            state: self.state.pair(),
            derived: self.derived.pair(),
        }
    }

    /// Some components of a field, without its ghosts.
    fn read(&self, buffers: &Buffers, components: Range<usize>, values: &mut [f64]) -> Result<()> {
        assert_eq!(values.len(), components.len() * self.cell_count());
        components.zip(values.chunks_mut(self.cell_count().max(1))).try_for_each(|(component, cells)| {
            if self.single {
                self.read_half(&buffers.single, component, cells)
            } else {
                self.read_half(&buffers.double, component, cells)
            }
        })
    }

    fn read_half<T: Float>(&self, buffer: &Buffer<T>, component: usize, cells: &mut [f64]) -> Result<()> {
        let values = buffer.read_components(component..component + 1)?;
        Part::fill_rows(&self.parts, cells, |number, [j, k], row| {
            let values = &values[self.parts[number].at([0, j, k])..];
            row.iter_mut().zip(values).for_each(|(cell, value)| *cell = value.to_f64());
        });
        Ok(())
    }
}
