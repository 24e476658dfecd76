//! The tables behind the ghost cells of a grid's boundaries, and the launches that fill them.

use super::fields::Fields;
use super::ghosts::{BoundaryFaces, GhostDerived, GhostStates};
use super::mass_flow::{MassFlowOutlet, OutgoingWave};
use super::mesh::{BoundaryGroup, MeshTables};
use super::mode::Mode;
use crate::device::{Device, Step};
use crate::error::Result;
use crate::launch::{MOST_GHOSTS, Scalar};
use crate::memory::{Buffer, by_component};
use crate::physics::boundary::BoundaryKind;
use crate::physics::turbulence::TurbulenceModel;

pub struct Boundaries {
    device: Device,
    groups: Vec<Group>,
    /// Whether outflows that have a mass flow keep it, or else their given pressure.
    pub holds_mass_flow: bool,
}

struct Group {
    kind: BoundaryKind,
    places: Buffer<u32>,
    geometry: Buffer<f64>,
    given: Buffer<f64>,
    outlet: Option<MassFlowOutlet>,
}

impl Boundaries {
    pub fn new(device: &Device, unknowns: usize, mesh: &MeshTables) -> Result<Self> {
        let groups = mesh.boundaries.iter().map(|group| Group::new(device, group, unknowns, mesh.places));
        Ok(Self { device: device.clone(), groups: groups.collect::<Result<_>>()?, holds_mass_flow: true })
    }

    /// Replaces a group's [given](BoundaryGroup::given) states.
    pub fn set_boundary_data(&mut self, group: usize, given: &[f64]) -> Result<()> {
        self.groups[group].given.write(given)
    }

    pub fn set_mass_flow(&mut self, group: usize, mass_flow: f64) {
        self.groups[group].outlet.iter_mut().for_each(|outlet| outlet.mass_flow = mass_flow);
    }

    /// Each group's normals and areas, and its given states; and whether those depend on the flow.
    pub fn tables(&self) -> impl Iterator<Item = ([&Buffer<f64>; 2], bool)> {
        self.groups.iter().map(|group| ([&group.geometry, &group.given], group.outlet.is_some()))
    }

    /// Each group's condition, and its number of faces.
    pub fn conditions<T: TurbulenceModel, const D: usize, const N: usize>(
        &self,
        fields: Fields<T, D, N>,
    ) -> impl Iterator<Item = (BoundaryFaces<T, D, N>, usize)> {
        self.groups.iter().map(move |group| (group.condition(fields), group.places.length()))
    }

    /// Fills the state's ghosts. Boundaries that mirror the flow fill only the given layer, if there is one.
    pub fn fill_states<M: Mode, T: TurbulenceModel, const D: usize, const N: usize>(
        &mut self,
        mode: M,
        fields: Fields<T, D, N>,
        layer: Option<usize>,
    ) -> Result<()> {
        for group in &mut self.groups {
            let (mut condition, faces) = (group.condition(fields), group.places.length());
            condition.shift = match &mut group.outlet {
                Some(outlet) if self.holds_mass_flow => {
                    let totals = self.device.list(faces, &OutgoingWave(mode, condition))?;
                    if self.device.trace().is_on() {
                        let (weights, address) = (outlet.slopes().into(), condition.given.address);
                        self.device.trace().add(Step::Feedback { weights, address });
                        condition.shift.map(|Scalar(shift)| shift)
                    } else {
                        outlet.update::<M>(totals)
                    }
                }
                _ => [0.0; 2],
            }
            .map(Scalar);
            self.device.list(faces, &GhostStates(mode, condition, layer.filter(|_| group.kind.mirrors())))?;
        }
        Ok(())
    }

    /// Fills the first layer of the derived field's ghosts.
    pub fn fill_derived<M: Mode, T: TurbulenceModel, const D: usize, const N: usize>(
        &self,
        mode: M,
        fields: Fields<T, D, N>,
    ) -> Result<()> {
        self.conditions(fields)
            .try_for_each(|(condition, faces)| self.device.list(faces, &GhostDerived(mode, condition)).map(drop))
    }
}

impl Group {
    fn new(device: &Device, group: &BoundaryGroup, unknowns: usize, places: usize) -> Result<Self> {
        let layers: Vec<[u32; 2 * MOST_GHOSTS]> =
            group.faces.iter().map(|face| bytemuck::cast([face.ghosts, face.inside])).collect();
        let geometry: Vec<_> =
            group.faces.iter().map(|face| [face.normal[0], face.normal[1], face.normal[2], face.area]).collect();
        assert_eq!(group.given.len(), unknowns * group.faces.len());
        Ok(Self {
            kind: group.kind,
            places: Buffer::table(device, 2 * MOST_GHOSTS, &by_component(&layers), places)?,
            geometry: Buffer::from_slice(device, 4, &by_component(&geometry))?,
            given: Buffer::from_slice(device, unknowns, &group.given)?,
            outlet: group.mass_flow.map(MassFlowOutlet::new),
        })
    }

    fn condition<T: TurbulenceModel, const D: usize, const N: usize>(
        &self,
        fields: Fields<T, D, N>,
    ) -> BoundaryFaces<T, D, N> {
        let (places, geometry, given) = (self.places.field(), self.geometry.field(), self.given.field());
        let shift = [self.outlet.map_or(0.0, |outlet| outlet.shift), 0.0].map(Scalar);
        BoundaryFaces { fields, kind: self.kind, places, geometry, given, shift }
    }
}
