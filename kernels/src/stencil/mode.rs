//! What a kernel computes: values in either precision, or their derivatives.

use rayon::prelude::*;

use crate::device::Device;
use crate::error::Result;
use crate::launch::{Context, Field, Float};
use crate::memory::Buffer;
use crate::real::{Dual, Real};

/// A field in both precisions. The single one holds the derivative along the direction of a Jacobian-vector product;
/// or, in a run in single precision, the values themselves.
#[derive(Clone, Copy)]
pub struct Pair {
    pub double: Field<f64>,
    pub single: Field<f32>,
}

/// The memory behind a [`Pair`]. A half that is not needed is empty.
pub struct Buffers {
    pub double: Buffer<f64>,
    pub single: Buffer<f32>,
}

impl Buffers {
    /// `wanted` says which halves are needed.
    pub fn zeros(device: &Device, components: usize, length: usize, wanted: [bool; 2]) -> Result<Self> {
        let [double, single] = wanted.map(|wanted| if wanted { length } else { 0 });
        Ok(Self {
            double: Buffer::zeros(device, components, double)?,
            single: Buffer::zeros(device, components, single)?,
        })
    }

    /// The values in one precision.
    pub fn from_slice(device: &Device, components: usize, values: &[f64], single: bool) -> Result<Self> {
        let mut buffers = Self::zeros(device, components, values.len() / components, [!single, single])?;
        buffers.write(values, single).map(|()| buffers)
    }

    pub fn write(&mut self, values: &[f64], single: bool) -> Result<()> {
        if single {
            self.single.write(&values.par_iter().map(|&value| value as f32).collect::<Vec<_>>())
        } else {
            self.double.write(values)
        }
    }

    pub fn discard(&mut self) -> Result<()> {
        self.double.discard().and(self.single.discard())
    }

    pub fn pair(&self) -> Pair {
        Pair { double: self.double.field(), single: self.single.field() }
    }
}

pub trait Mode: Copy + Sync + 'static {
    type Precision: Float;
    type Stored: Float;
    type Number<R: Real>: Real;
    /// The mode that reads the same flow's values, and its geometry.
    type Plain: Values;
    const TANGENTS: bool = false;

    /// A number with this derivative, if the mode has any.
    fn moving<R: Real>(value: R, tangent: R) -> Self::Number<R>;
    fn fixed<R: Real>(value: R) -> Self::Number<R>;
    /// The part of a number that this mode is after.
    fn result<R: Real>(number: Self::Number<R>) -> R;
    /// The field that holds such parts.
    fn field(pair: &Pair) -> &Field<Self::Stored>;

    #[inline(always)]
    fn constant<C: Context>(context: C, pair: &Pair, component: usize, at: C::Index) -> Self::Number<C::Real> {
        Self::fixed(context.load(Self::Plain::field(pair), component, at))
    }

    #[inline(always)]
    fn load<C: Context>(context: C, pair: &Pair, component: usize, at: C::Index) -> Self::Number<C::Real> {
        if Self::TANGENTS {
            Self::moving(context.load(&pair.double, component, at), context.load(&pair.single, component, at))
        } else {
            Self::constant(context, pair, component, at)
        }
    }

    #[inline(always)]
    fn look_ahead<C: Context>(context: C, pair: &Pair, component: usize, at: C::Index) {
        context.look_ahead(Self::field(pair), component, at);
        if Self::TANGENTS {
            context.look_ahead(&pair.double, component, at);
        }
    }

    #[inline(always)]
    fn store<C: Context>(context: C, pair: &Pair, component: usize, at: C::Index, number: Self::Number<C::Real>) {
        context.store(Self::field(pair), component, at, Self::result(number));
    }
}

/// A mode with no derivatives.
pub trait Values: Mode + Default {}

pub type Number<M, C> = <M as Mode>::Number<<C as Context>::Real>;

macro_rules! values {
    ($name:ident, $type:ty, $half:ident) => {
        #[derive(Clone, Copy, Default)]
        pub struct $name;

        impl Values for $name {}

        impl Mode for $name {
            type Precision = $type;
            type Stored = $type;
            type Number<R: Real> = R;
            type Plain = Self;

            #[inline(always)]
            fn moving<R: Real>(value: R, _: R) -> R {
                value
            }

            #[inline(always)]
            fn fixed<R: Real>(value: R) -> R {
                value
            }

            #[inline(always)]
            fn result<R: Real>(number: R) -> R {
                number
            }

            #[inline(always)]
            fn field(pair: &Pair) -> &Field<$type> {
                &pair.$half
            }
        }
    };
}
values!(Value, f64, double);
values!(Single, f32, single);

/// With `SEEDED`, the derivatives of the values of the last residual. Without, those values as duals with no tangent, for
/// a kernel that seeds its own.
#[derive(Clone, Copy)]
pub struct Derivative<const SEEDED: bool>;

pub type Tangent = Derivative<true>;
pub type Unseeded = Derivative<false>;

impl<const SEEDED: bool> Mode for Derivative<SEEDED> {
    type Precision = f32;
    type Stored = f32;
    type Number<R: Real> = Dual<R>;
    type Plain = Value;
    const TANGENTS: bool = SEEDED;

    #[inline(always)]
    fn moving<R: Real>(value: R, tangent: R) -> Dual<R> {
        if SEEDED { Dual::new(value, tangent) } else { Dual::fixed(value) }
    }

    #[inline(always)]
    fn fixed<R: Real>(value: R) -> Dual<R> {
        Dual::fixed(value)
    }

    #[inline(always)]
    fn result<R: Real>(number: Dual<R>) -> R {
        number.tangent()
    }

    #[inline(always)]
    fn field(pair: &Pair) -> &Field<f32> {
        &pair.single
    }
}
