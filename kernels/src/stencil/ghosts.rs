//! Kernels that fill ghost cells, and that fold boundary ghosts into the matrix.

use super::fields::{Fields, Mode, Number, Unseeded, Value};
use crate::algebra::block;
use crate::algebra::lists::Lists;
use crate::domain::GHOSTS;
use crate::launch::{Count, Kernel, Link, ListKernel, RowContext, RowKernel, Scalar, TableContext};
use crate::memory::{Field, Float};
use crate::physics::State;
use crate::physics::boundary::BoundaryKind;
use crate::real::{Real, Vector, each, unroll};

/// The faces of one boundary condition.
#[derive(Clone, Copy)]
pub struct Condition<const D: usize, const N: usize> {
    pub fields: Fields<D, N>,
    pub kind: BoundaryKind,
    pub given: [Scalar; N],
    /// For each face: its ghosts, then the cells inside.
    pub places: Field<u32>,
    pub normals: Field<f64>,
}

impl<const D: usize, const N: usize> Condition<D, N> {
    #[inline(always)]
    fn normal<M: Mode, C: TableContext>(&self, context: C, face: C::Index) -> Vector<Number<M, C>, D> {
        Vector(each!(|a| M::fixed(context.load(&self.normals, a, face))))
    }

    #[inline(always)]
    fn inside<C: TableContext>(&self, context: C, layer: usize, face: C::Index) -> C::Index {
        context.lookup(&self.places, GHOSTS + layer, face)
    }

    #[inline(always)]
    fn ghost<M: Mode, C: TableContext>(
        &self,
        context: C,
        face: C::Index,
        inside: State<Number<M, C>, D, N>,
    ) -> State<Number<M, C>, D, N> {
        let given = State(each!(|v| M::fixed(context.scalar(&self.given[v]))));
        self.kind.ghost(&self.fields.gas::<M, C>(context), given, inside, self.normal::<M, C>(context, face))
    }
}

/// Fills the ghosts' states.
#[derive(Clone, Copy)]
pub struct GhostStates<M, const D: usize, const N: usize>(pub M, pub Condition<D, N>);

impl<M: Mode, const D: usize, const N: usize> Kernel for GhostStates<M, D, N> {
    fn variant(&self) -> usize {
        self.1.kind as usize
    }
}

impl<M: Mode, const D: usize, const N: usize> ListKernel for GhostStates<M, D, N> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, face: C::Index) -> [C::Real; 0] {
        let (condition, fields) = (&self.1, &self.1.fields);
        let image = |layer| {
            condition.ghost::<M, C>(
                context,
                face,
                fields.state::<M, C>(context, condition.inside(context, layer, face)),
            )
        };
        let mut ghost = image(0);
        for layer in 0..GHOSTS {
            if layer > 0 && condition.kind.mirrors() {
                ghost = image(layer);
            }
            fields.store_state::<M, C>(context, context.lookup(&condition.places, layer, face), ghost);
        }
        []
    }
}

/// Fills the medium and gradients of the first ghost layer.
#[derive(Clone, Copy)]
pub struct GhostGradients<M, const D: usize, const N: usize>(pub M, pub Condition<D, N>);

impl<M: Mode, const D: usize, const N: usize> Kernel for GhostGradients<M, D, N> {
    fn variant(&self) -> usize {
        usize::from(self.1.kind == BoundaryKind::Mirror)
    }
}

impl<M: Mode, const D: usize, const N: usize> ListKernel for GhostGradients<M, D, N> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, face: C::Index) -> [C::Real; 0] {
        let condition = &self.1;
        let mut gradients = condition.fields.gradients::<M, C>(context, condition.inside(context, 0, face));
        if condition.kind == BoundaryKind::Mirror {
            gradients = gradients.reflected(condition.normal::<M, C>(context, face));
        }
        condition.fields.store_derived::<M, C>(context, context.lookup(&condition.places, 0, face), &gradients);
        []
    }
}

/// Copies a field's cells into the ghosts at interfaces.
#[derive(Clone, Copy)]
pub struct Exchange<T> {
    /// For each ghost: its place, and the place that it copies.
    pub places: Field<u32>,
    pub field: Field<T>,
    pub components: usize,
}

impl<T: Float> Kernel for Exchange<T> {
    fn variant(&self) -> usize {
        self.components
    }
}

impl<T: Float> ListKernel for Exchange<T> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, ghost: C::Index) -> [C::Real; 0] {
        let [to, from] = each!(|end| context.lookup(&self.places, end, ghost));
        for component in 0..self.components {
            context.store(&self.field, component, to, context.load(&self.field, component, from));
        }
        []
    }
}

/// Stores the derivative of each face's ghost less its cell, by that cell.
#[derive(Clone, Copy)]
pub struct GhostDerivatives<const D: usize, const N: usize> {
    pub condition: Condition<D, N>,
    /// The condition's first face among all boundary faces.
    pub first: Count,
    pub blocks: Field<f32>,
}

impl<const D: usize, const N: usize> Kernel for GhostDerivatives<D, N> {
    fn variant(&self) -> usize {
        self.condition.kind as usize
    }
}

impl<const D: usize, const N: usize> ListKernel for GhostDerivatives<D, N> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, face: C::Index) -> [C::Real; 0] {
        let condition = &self.condition;
        let inside = condition.fields.state::<Value, C>(context, condition.inside(context, 0, face));
        let start = (face + context.count(&self.first)) * (N * N);
        for column in 0..N {
            let mut derivative = condition.ghost::<Unseeded, C>(context, face, inside.seeded(column)).column();
            derivative[column] = derivative[column] - 1.0;
            unroll!(N, |row| context.store(&self.blocks, 0, start + (column * N + row), derivative[row]));
        }
        []
    }
}

/// Adds a cell's links to ghosts, times the ghosts' derivatives, to its sum. An item is a cell at a boundary.
#[derive(Clone, Copy)]
pub struct Fold<const N: usize> {
    pub cells: Field<u32>,
    pub faces: Lists,
    pub face_links: Field<u32>,
    pub derivatives: Field<f32>,
    pub links: Field<u32>,
    pub sums: Field<f32>,
}

impl<const N: usize> Kernel for Fold<N> {}

impl<const N: usize> RowKernel for Fold<N> {
    #[inline(always)]
    fn run<C: RowContext>(&self, context: C, item: C::Index) {
        let cell = context.lookup(&self.cells, 0, item);
        let sum = each!(|column| context.reload_rows::<N>(&self.sums, cell * (N * N) + column * N));
        let sum = self.faces.fold::<C, N>(
            context,
            item,
            sum,
            #[inline(always)]
            |face, sum| {
                let link = context.load_link::<N>(&self.links, context.lookup(&self.face_links, 0, face));
                *sum = each!(|column| {
                    let derivative = context.spread(&self.derivatives, face * (N * N) + column * N);
                    block::times_spread(&link.columns, &derivative).mul_add(link.scale, sum[column])
                });
            },
        );
        block::store(context, &self.sums, cell, sum);
    }
}

/// Zeroes the links that were folded. An item is a boundary face.
#[derive(Clone, Copy)]
pub struct Unlink<const N: usize> {
    pub face_links: Field<u32>,
    pub links: Field<u32>,
}

impl<const N: usize> Kernel for Unlink<N> {}

impl<const N: usize> RowKernel for Unlink<N> {
    #[inline(always)]
    fn run<C: RowContext>(&self, context: C, face: C::Index) {
        let zero = Link { columns: [context.zero(); N], scale: context.zero() };
        context.store_link(&self.links, context.lookup(&self.face_links, 0, face), &zero);
    }
}
