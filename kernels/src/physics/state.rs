//! One value for each unknown, or for each equation.

use crate::real::{Dual, Real, Vector, each};

/// Pressure, velocity, temperature and turbulence; or, in the same places, the balances of mass, momentum, energy and
/// turbulence.
///
/// The turbulence unknown is the Spalart-Allmaras variable over the free stream's kinematic viscosity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State<R, const D: usize, const N: usize>(pub [R; N]);

impl<R: Real, const D: usize, const N: usize> State<R, D, N> {
    pub const TURBULENT: bool = N > D + 2;

    /// `turbulence` is dropped if the equations have none.
    #[inline(always)]
    pub fn new(first: R, vector: Vector<R, D>, last: R, turbulence: R) -> Self {
        Self(each!(|v| match v {
            0 => first,
            v if v <= D => vector[v - 1],
            v if v == D + 1 => last,
            _ => turbulence,
        }))
    }

    #[inline(always)]
    pub fn pressure(self) -> R {
        self.0[0]
    }

    #[inline(always)]
    pub fn velocity(self) -> Vector<R, D> {
        Vector(each!(|a| self.0[1 + a]))
    }

    #[inline(always)]
    pub fn temperature(self) -> R {
        self.0[D + 1]
    }

    /// Zero if the equations have none.
    #[inline(always)]
    pub fn turbulence(self) -> R {
        if Self::TURBULENT { self.0[N - 1] } else { self.0[0].constant(0.0) }
    }

    #[inline(always)]
    pub fn select(mask: R::Mask, yes: Self, no: Self) -> Self {
        Self(Vector::select(mask, Vector(yes.0), Vector(no.0)).0)
    }

    /// The size of unknown `v`, and of its equation, in the preconditioner. It keeps the entries of a block within the
    /// range of half precision.
    #[inline(always)]
    pub fn unit(v: usize) -> f64 {
        if v > D + 1 { 1024.0 } else { 1.0 }
    }

    /// The state with no derivative.
    #[inline(always)]
    pub fn fixed(self) -> State<Dual<R>, D, N> {
        State(each!(|v| Dual::fixed(self.0[v])))
    }

    /// The state with a slope of one [unit](Self::unit) in the unknown `column`.
    #[inline(always)]
    pub fn seeded(self, column: usize) -> State<Dual<R>, D, N> {
        State(each!(|v| Dual::seeded(self.0[v], v == column, Self::unit(v))))
    }
}

impl<R: Real, const D: usize, const N: usize> State<Dual<R>, D, N> {
    /// The slopes, each in its own [unit](Self::unit): a column of a Jacobian, if the input was
    /// [seeded](State::seeded).
    #[inline(always)]
    pub fn column(self) -> Vector<R, N> {
        Vector(each!(|v| self.0[v].slope() * Self::unit(v).recip()))
    }
}
