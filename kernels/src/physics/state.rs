//! One value for each unknown, or for each equation.

use crate::real::{Dual, Real, Vector, each};

/// Pressure, velocity, temperature and turbulence; or, in the same places, the balances of mass, momentum, energy and
/// turbulence.
///
/// The Spalart-Allmaras variable is over the free stream's kinematic viscosity. Menter's unknowns are k, and omega
/// times that viscosity. So none depends on the unit of length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State<R, const D: usize, const N: usize>(pub [R; N]);

/// A state without its turbulence, so that a flux is compiled once for all models. In 2-D the last entry is spare.
pub type Flow<R, const D: usize> = State<R, D, 5>;

impl<R: Real, const D: usize, const N: usize> State<R, D, N> {
    pub const TURBULENT: bool = N > D + 2;
    pub const SST: bool = N == D + 4;

    /// Entries of `turbulence` that the equations lack are dropped.
    #[inline(always)]
    pub fn new(first: R, vector: Vector<R, D>, last: R, turbulence: [R; 2]) -> Self {
        Self(each!(|v| match v {
            0 => first,
            v if v <= D => vector[v - 1],
            v if v == D + 1 => last,
            v => turbulence[(v - D) % 2],
        }))
    }

    /// With no turbulence.
    #[inline(always)]
    pub fn of(first: R, vector: Vector<R, D>, last: R) -> Self {
        Self::new(first, vector, last, [first.constant(0.0); 2])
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
    pub fn turbulence(self) -> [R; 2] {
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

    /// The state with a slope of one unit in the unknown `column`.
    #[inline(always)]
    pub fn seeded(self, column: usize, units: &[R; N]) -> State<Dual<R>, D, N> {
        State(each!(|v| Dual::seeded(self.0[v], v == column, units[v])))
    }
}

impl<R: Real, const D: usize, const N: usize> State<Dual<R>, D, N> {
    /// The slopes, each in its own unit: a column of a Jacobian, if the input was [seeded](State::seeded).
    #[inline(always)]
    pub fn column(self, inverse_units: &[R; N]) -> Vector<R, N> {
        Vector(each!(|v| if v > D + 1 { self.0[v].slope() * inverse_units[v] } else { self.0[v].slope() }))
    }
}
