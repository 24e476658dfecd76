//! The tables behind a grid's ghost cells, and the launches that use them.

use super::fields::{Fields, Mode, derived_size};
use super::ghosts::{Condition, Exchange, Fold, GhostDerivatives, GhostGradients, GhostStates, Unlink};
use super::mesh::{BoundaryGroup, Interfaces, Mesh};
use crate::algebra::Matrix;
use crate::algebra::lists::ListsBuffer;
use crate::device::{Device, Result};
use crate::domain::GHOSTS;
use crate::equations::Equations;
use crate::halo::Halo;
use crate::launch::{Count, Scalar};
use crate::memory::{Buffer, Field, Float, by_component};
use crate::physics::boundary::BoundaryKind;

pub struct Boundaries {
    device: Device,
    groups: Vec<Group>,
    near: Copies,
    deep: Copies,
    thin: bool,
    /// The link across each boundary face, and its ghost's derivative.
    face_links: Buffer<u32>,
    derivatives: Buffer<f32>,
    /// The cells at boundaries, and the faces of each.
    cells: Buffer<u32>,
    cell_faces: ListsBuffer,
}

/// The device's form of [`Interfaces`].
struct Copies {
    local: Buffer<u32>,
    remote: Halo,
}

struct Group {
    kind: BoundaryKind,
    given: Vec<f64>,
    places: Buffer<u32>,
    normals: Buffer<f64>,
}

impl Boundaries {
    pub fn new(device: &Device, equations: Equations, mesh: &Mesh) -> Result<Self> {
        let sides = 2 * equations.dimensions as u32;
        let links: Vec<u32> = mesh.boundaries.iter().flat_map(|group| &group.faces).map(|face| face.link).collect();
        let mut cells: Vec<u32> = links.iter().map(|link| link / sides).collect();
        cells.sort();
        cells.dedup();
        let owners: Vec<u32> =
            links.iter().map(|link| cells.partition_point(|&cell| cell < link / sides) as u32).collect();
        Ok(Self {
            device: device.clone(),
            groups: mesh
                .boundaries
                .iter()
                .map(|group| Group::new(device, group, mesh.places))
                .collect::<Result<_>>()?,
            near: Copies::new(device, &mesh.near, mesh.places)?,
            deep: Copies::new(device, &mesh.deep, mesh.places)?,
            thin: mesh.thin,
            face_links: Buffer::from_slice(device, 1, &links)?,
            derivatives: Buffer::zeros(device, 1, links.len() * equations.unknowns().pow(2))?,
            cells: Buffer::table(device, 1, &cells, mesh.cells.ncols())?,
            cell_faces: ListsBuffer::grouped(device, cells.len(), &owners)?,
        })
    }

    /// Fills every layer of the state's ghosts.
    pub fn fill_states<M: Mode, const D: usize, const N: usize>(&self, mode: M, fields: Fields<D, N>) -> Result<()> {
        let fill = |group: &Group| {
            self.device.list(group.places.length(), &GhostStates(mode, group.condition(fields))).map(drop)
        };
        self.groups.iter().try_for_each(fill)?;
        self.deep.fill(&self.device, *M::field(&fields.state), N)?;
        if self.thin { self.groups.iter().try_for_each(fill) } else { Ok(()) }
    }

    /// Fills the first layer of the derived fields' ghosts.
    pub fn fill_gradients<M: Mode, const D: usize, const N: usize>(&self, mode: M, fields: Fields<D, N>) -> Result<()> {
        for group in &self.groups {
            self.device.list(group.places.length(), &GhostGradients(mode, group.condition(fields)))?;
        }
        self.near.fill(&self.device, *M::field(&fields.derived), derived_size(D, N))
    }

    /// Makes the matrix's boundary ghosts depend on their cells.
    pub fn fold<const D: usize, const N: usize>(&self, fields: Fields<D, N>, matrix: &mut Matrix) -> Result<()> {
        let (derivatives, face_links, links) =
            (self.derivatives.field(), self.face_links.field(), matrix.links.field());
        let mut first = 0;
        for group in &self.groups {
            let kernel =
                GhostDerivatives { condition: group.condition(fields), first: Count(first), blocks: derivatives };
            self.device.list(group.places.length(), &kernel)?;
            first += group.places.length();
        }
        let (cells, faces, sums) = (self.cells.field(), self.cell_faces.lists(), matrix.sums.field());
        self.device.rows(self.cells.length(), &Fold::<N> { cells, faces, face_links, derivatives, links, sums })?;
        self.device.rows(self.face_links.length(), &Unlink::<N> { face_links, links })
    }
}

impl Copies {
    fn new(device: &Device, interfaces: &Interfaces, places: usize) -> Result<Self> {
        let local = Buffer::table(device, 2, &by_component(&interfaces.local), places)?;
        Ok(Self { local, remote: Halo::new(device, &interfaces.remote, places, 1)? })
    }

    fn fill<T: Float>(&self, device: &Device, field: Field<T>, components: usize) -> Result<()> {
        let local = Exchange { places: self.local.field(), field, components };
        self.remote.exchange(field, components, || device.list(self.local.length(), &local).map(drop))
    }
}

impl Group {
    fn new(device: &Device, group: &BoundaryGroup, places: usize) -> Result<Self> {
        let layers: Vec<[u32; 2 * GHOSTS]> =
            group.faces.iter().map(|face| bytemuck::cast([face.ghosts, face.inside])).collect();
        let normals: Vec<_> = group.faces.iter().map(|face| face.normal).collect();
        Ok(Self {
            kind: group.kind,
            given: group.given.clone(),
            places: Buffer::table(device, 2 * GHOSTS, &by_component(&layers), places)?,
            normals: Buffer::from_slice(device, 3, &by_component(&normals))?,
        })
    }

    fn condition<const D: usize, const N: usize>(&self, fields: Fields<D, N>) -> Condition<D, N> {
        let given = std::array::from_fn(|v| Scalar(self.given[v]));
        Condition { fields, kind: self.kind, given, places: self.places.field(), normals: self.normals.field() }
    }
}
