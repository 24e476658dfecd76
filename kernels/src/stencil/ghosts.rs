//! Kernels that fill the ghost cells of boundaries.

use super::fields::Fields;
use super::mode::{Mode, Number};
use crate::launch::{Field, Kernel, ListKernel, MOST_GHOSTS, Scalar, TableContext};
use crate::physics::State;
use crate::physics::boundary::BoundaryKind;
use crate::physics::turbulence::TurbulenceModel;
use crate::real::{Vector, each};

/// The faces of one boundary condition.
#[derive(Clone, Copy)]
pub struct BoundaryFaces<T, const D: usize, const N: usize> {
    pub fields: Fields<T, D, N>,
    pub kind: BoundaryKind,
    /// For each face: its ghosts, then the cells inside.
    pub places: Field<u32>,
    /// Its outward normal, and its area.
    pub geometry: Field<f64>,
    pub given: Field<f64>,
    /// What is added to the given pressure, and the derivative of that.
    pub shift: [Scalar; 2],
}

impl<T: TurbulenceModel, const D: usize, const N: usize> BoundaryFaces<T, D, N> {
    #[inline(always)]
    pub fn normal<M: Mode, C: TableContext>(&self, context: C, face: C::Index) -> Vector<Number<M, C>, D> {
        Vector(each!(|a| M::fixed(context.load(&self.geometry, a, face))))
    }

    #[inline(always)]
    pub fn outside<C: TableContext>(&self, context: C, layer: usize, face: C::Index) -> C::Index {
        context.lookup(&self.places, layer, face)
    }

    #[inline(always)]
    pub fn inside<C: TableContext>(&self, context: C, layer: usize, face: C::Index) -> C::Index {
        context.lookup(&self.places, MOST_GHOSTS + layer, face)
    }

    #[inline(always)]
    pub fn ghost<M: Mode, C: TableContext>(
        &self,
        context: C,
        face: C::Index,
        inside: State<Number<M, C>, D, N>,
    ) -> State<Number<M, C>, D, N> {
        let mut given = State(each!(|v| M::fixed(context.load(&self.given, v, face))));
        given.0[0] = given.0[0] + M::moving(context.scalar(&self.shift[0]), context.scalar(&self.shift[1]));
        self.kind.ghost::<T, _, D, N>(
            &self.fields.gas::<M, C>(context),
            given,
            inside,
            self.normal::<M, C>(context, face),
        )
    }

    pub fn variant(&self) -> usize {
        self.fields.equations.variant(self.kind as usize)
    }
}

/// Fills the ghosts' states: in one layer, or in all.
#[derive(Clone, Copy)]
pub struct GhostStates<M, T, const D: usize, const N: usize>(pub M, pub BoundaryFaces<T, D, N>, pub Option<usize>);

impl<M: Mode, T: TurbulenceModel, const D: usize, const N: usize> Kernel for GhostStates<M, T, D, N> {
    fn variant(&self) -> usize {
        self.1.variant().wrapping_add(self.2.map_or(0, |layer| layer + 1))
    }
}

impl<M: Mode, T: TurbulenceModel, const D: usize, const N: usize> ListKernel for GhostStates<M, T, D, N> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, face: C::Index) -> [C::Real; 0] {
        let (condition, fields) = (&self.1, &self.1.fields);
        let image = |layer| {
            let inside = fields.state::<M, C>(context, condition.inside(context, layer, face));
            condition.ghost::<M, C>(context, face, inside)
        };
        let (first, end) = self.2.map_or((0, fields.equations.scheme.ghosts()), |layer| (layer, layer + 1));
        let mut ghost = image(first);
        for layer in first..end {
            if layer > first && condition.kind.mirrors() {
                ghost = image(layer);
            }
            fields.store_state::<M, C>(context, condition.outside(context, layer, face), ghost);
        }
        []
    }
}

/// Fills the derived field of the first ghost layer.
#[derive(Clone, Copy)]
pub struct GhostDerived<M, T, const D: usize, const N: usize>(pub M, pub BoundaryFaces<T, D, N>);

impl<M: Mode, T: TurbulenceModel, const D: usize, const N: usize> Kernel for GhostDerived<M, T, D, N> {
    fn variant(&self) -> usize {
        self.1.variant()
    }
}

impl<M: Mode, T: TurbulenceModel, const D: usize, const N: usize> ListKernel for GhostDerived<M, T, D, N> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, face: C::Index) -> [C::Real; 0] {
        let (condition, fields) = (&self.1, &self.1.fields);
        let (inside, ghost) = (condition.inside(context, 0, face), condition.outside(context, 0, face));
        if let Some(entry) = fields.shock_entry() {
            M::store(context, &fields.derived, entry, ghost, M::load(context, &fields.derived, entry, inside));
        }
        if fields.is_viscous() {
            let mut gradients = fields.gradients::<M, C>(context, inside);
            if condition.kind == BoundaryKind::Mirror {
                gradients = gradients.reflected(condition.normal::<M, C>(context, face));
            }
            fields.store_derived::<M, C>(context, ghost, &gradients, fields.closure::<M, C>(context, inside));
        }
        []
    }
}
