//! One value for each unknown, or for each equation.

use crate::real::{Dual, Real, Vector, each};

/// With these, a cell's unknowns in 3-D fill the eight lanes of the block algebra.
pub const MOST_TURBULENCE_EQUATIONS: usize = 3;

/// A value for each unknown of a turbulence model, or for each of its equations.
pub type Unknowns<R> = [R; MOST_TURBULENCE_EQUATIONS];

/// Pressure, velocity, temperature and turbulence; or, in the same places, the balances of mass, momentum, energy and
/// turbulence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State<R, const D: usize, const N: usize>(pub [R; N]);

/// Which of the turbulence model's equations the entry `v` of a state is, if it is one of them.
#[inline(always)]
pub const fn equation<const D: usize>(v: usize) -> usize {
    v.saturating_sub(D + 2)
}

/// A state without its turbulence, so that a flux is compiled once for all models. In 2-D the last entry is spare.
pub type Flow<R, const D: usize> = State<R, D, 5>;

impl<R: Real, const D: usize, const N: usize> State<R, D, N> {
    /// Entries of `turbulence` that the equations lack are dropped.
    #[inline(always)]
    pub fn new(first: R, vector: Vector<R, D>, last: R, turbulence: Unknowns<R>) -> Self {
        Self(each!(|v| match v {
            0 => first,
            v if v <= D => vector[v - 1],
            v if v == D + 1 => last,
            v => turbulence[equation::<D>(v)],
        }))
    }

    /// With no turbulence.
    #[inline(always)]
    pub fn of(first: R, vector: Vector<R, D>, last: R) -> Self {
        Self::new(first, vector, last, [first.constant(0.0); _])
    }

    #[inline(always)]
    pub fn flow<const M: usize>(self) -> State<R, D, M> {
        State::of(self.pressure(), self.velocity(), self.temperature())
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

    /// Zero where the equations have none.
    #[inline(always)]
    pub fn turbulence(self) -> Unknowns<R> {
        each!(|n| if D + 2 + n < N { self.0[(D + 2 + n) % N] } else { self.0[0].constant(0.0) })
    }

    #[inline(always)]
    pub fn select(mask: R::Mask, yes: Self, no: Self) -> Self {
        Self(Vector::select(mask, Vector(yes.0), Vector(no.0)).0)
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn mul_add(self, factor: R, addend: Self) -> Self {
        Self(Vector(self.0).mul_add(factor, Vector(addend.0)).0)
    }

    /// This share of the way to another state.
    #[inline(always)]
    pub fn towards(self, other: Self, share: R) -> Self {
        Self((Vector(other.0) - Vector(self.0)).0).mul_add(share, self)
    }

    #[inline(always)]
    pub fn varying(self) -> Self {
        Self(Vector(self.0).varying().0)
    }

    /// The state with no derivative.
    #[inline(always)]
    pub fn fixed(self) -> State<Dual<R>, D, N> {
        State(each!(|v| Dual::fixed(self.0[v])))
    }

    /// The state with a tangent of one unit in the unknown `column`.
    #[inline(always)]
    pub fn seeded(self, column: usize, units: &[R; N]) -> State<Dual<R>, D, N> {
        State(each!(|v| Dual::seeded(self.0[v], v == column, units[v])))
    }
}

impl<R: Real, const D: usize, const N: usize> State<Dual<R>, D, N> {
    /// The tangents, each in its own unit: a column of a Jacobian, if the input was [seeded](State::seeded).
    #[inline(always)]
    pub fn column(self, inverse_units: &[R; N]) -> Vector<R, N> {
        Vector(each!(|v| if v > D + 1 { self.0[v].tangent() * inverse_units[v] } else { self.0[v].tangent() }))
    }
}
