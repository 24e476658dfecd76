//! Boundary conditions, as the states of ghost cells. The ordinary flux is then taken through the boundary.

use serde::{Deserialize, Serialize};

use super::turbulence::{TurbulenceModel, WallCell};
use super::{PerfectGas, State, isentropic_pressure_ratio};
use crate::real::math::smooth_step;
use crate::real::{Real, Vector};

/// Where flow grazes a far field, at less than this share of the free stream's speed, what it carries is a blend of the
/// two sides. A switch there would stall Newton's method.
const GRAZING: f64 = 0.02;

/// A kind of boundary. Each reads what it needs from a *given* state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BoundaryKind {
    /// Moving along itself at the given velocity. With a turbulence model, the last given value is one over the
    /// squared wall distance of the first cell.
    AdiabaticWall,
    /// The same, at the given temperature.
    IsothermalWall,
    /// A slip wall or a plane of symmetry.
    Mirror,
    /// Riemann invariants against the given state.
    Farfield,
    /// From a reservoir at the given pressure and temperature, along the given unit velocity.
    Inflow,
    /// Against the given pressure, if that can be felt upstream.
    Outflow,
    /// The given state.
    Fixed,
    Extrapolate,
}

impl BoundaryKind {
    pub fn is_no_slip(self) -> bool {
        matches!(self, Self::AdiabaticWall | Self::IsothermalWall)
    }

    /// Whether each ghost layer is the image of a layer inside. Otherwise all hold the state at the boundary.
    pub fn mirrors(self) -> bool {
        self.is_no_slip() || self == Self::Mirror
    }

    /// The ghost of the state `inside`, beyond a face with the outward unit normal `n`.
    #[inline(always)]
    pub(crate) fn ghost<T: TurbulenceModel, R: Real, const D: usize, const N: usize>(
        self,
        gas: &PerfectGas<R>,
        given: State<R, D, N>,
        inside: State<R, D, N>,
        n: Vector<R, D>,
    ) -> State<R, D, N> {
        let (p, u, t, turbulence) = (inside.pressure(), inside.velocity(), inside.temperature(), inside.turbulence());
        match self {
            Self::AdiabaticWall => wall::<T, R, D, N>(gas, given, inside, t),
            // The geometric mean is as accurate as the arithmetic one, and cannot make the ghost negative.
            Self::IsothermalWall => wall::<T, R, D, N>(gas, given, inside, given.temperature().square() / t),
            Self::Mirror => State::new(p, u.reflected(n), t, turbulence),
            Self::Farfield => farfield(gas, given, inside, n),
            Self::Inflow => {
                let speed = u.dot(given.velocity());
                let cooled = given.temperature() - speed.square() * (gas.gamma - 1.0) * 0.5;
                State::new(isentropic(gas, given, cooled), given.velocity() * speed, cooled, given.turbulence())
            }
            Self::Outflow => outflow(gas, given.pressure(), inside, n),
            Self::Fixed => given,
            Self::Extrapolate => inside,
        }
    }
}

/// The ghost beyond a no-slip wall, which has this temperature.
#[inline(always)]
fn wall<T: TurbulenceModel, R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    given: State<R, D, N>,
    inside: State<R, D, N>,
    temperature: R,
) -> State<R, D, N> {
    let kinematic_viscosity = gas.molecular_viscosity(inside.temperature()) / gas.density(inside);
    let cell = WallCell { unknowns: inside.turbulence(), kinematic_viscosity, inv_wall_dist_sq: given.0[N - 1] };
    let turbulence = T::wall_ghost(gas, &cell);
    let velocity = given.velocity().mul_add(temperature.constant(2.0), -inside.velocity());
    State::new(inside.pressure(), velocity, temperature, turbulence)
}

/// The pressure of the gas `from`, brought to another temperature without loss.
#[inline(always)]
fn isentropic<R: Real, const D: usize, const N: usize>(gas: &PerfectGas<R>, from: State<R, D, N>, temperature: R) -> R {
    from.pressure() * isentropic_pressure_ratio(gas.gamma, temperature / from.temperature())
}

/// Supersonic flow feels a pressure only through a shock that is strong enough to run against it.
#[inline(always)]
fn outflow<R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    pressure: R,
    inside: State<R, D, N>,
    n: Vector<R, D>,
) -> State<R, D, N> {
    let (u, t, turbulence) = (inside.velocity(), inside.temperature(), inside.turbulence());
    let (speed, sound) = (u.dot(n), t.sqrt());
    // The Rankine-Hugoniot relations.
    let ratio = pressure / inside.pressure();
    let strength = (gas.gamma + 1.0) * ratio + gas.gamma - 1.0;
    let shock_speed = sound * (strength / (gas.gamma * 2.0)).sqrt();
    let heated = t * ratio * ((gas.gamma - 1.0) * ratio + gas.gamma + 1.0) / strength;
    let shocked = n.mul_add(t * (-ratio + 1.0) / (gas.gamma * shock_speed), u);
    let supersonic = State::select(speed.less(shock_speed), State::new(pressure, shocked, heated, turbulence), inside);
    State::select(speed.less(sound), State::new(pressure, u, t, turbulence), supersonic)
}

#[inline(always)]
fn farfield<R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    outside: State<R, D, N>,
    inside: State<R, D, N>,
    n: Vector<R, D>,
) -> State<R, D, N> {
    let (inner_speed, inner_sound) = (inside.velocity().dot(n), inside.temperature().sqrt());
    let (outer_speed, outer_sound) = (outside.velocity().dot(n), outside.temperature().sqrt());
    let leaving = inner_speed + inner_sound * gas.heat_capacity * 2.0;
    let entering = outer_speed - outer_sound * gas.heat_capacity * 2.0;
    let speed = (leaving + entering) * 0.5;
    let temperature = ((leaving - entering) * (gas.gamma - 1.0) * 0.25).square();
    let upwind = outside.towards(inside, smooth_step(speed / (gas.speed * (2.0 * GRAZING)) + 0.5));
    let velocity = n.mul_add(speed - upwind.velocity().dot(n), upwind.velocity());
    let subsonic = State::new(isentropic(gas, upwind, temperature), velocity, temperature, upwind.turbulence());
    State::select(
        outer_speed.less(-outer_sound),
        outside,
        State::select(inner_sound.less(inner_speed), inside, subsonic),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::physics::turbulence::NoModel;

    type Flow = State<f64, 2, 4>;

    fn ghost(kind: BoundaryKind, given: Flow, inside: Flow) -> Flow {
        kind.ghost::<NoModel, _, 2, 4>(&PerfectGas::air(0.3, 1.0), given, inside, Vector([1.0, 0.0]))
    }

    fn assert_close(got: Flow, want: Flow, tolerance: f64) {
        assert!(got.0.iter().zip(want.0).all(|(got, want)| (got - want).abs() < tolerance), "{got:?} against {want:?}");
    }

    #[test]
    fn the_far_field_lets_a_leaving_sound_wave_pass_and_sends_none_back() {
        let stream = State([1.0 / 1.4, 0.3, 0.1, 1.0]);
        let wave = |sign: f64| State([1.0 / 1.4 + 1e-5, 0.3 + sign * 1e-5, 0.1, 1.0 + 0.4e-5]);
        assert_close(ghost(BoundaryKind::Farfield, stream, wave(1.0)), wave(1.0), 1e-9);
        assert_close(ghost(BoundaryKind::Farfield, stream, wave(-1.0)), stream, 1e-9);
    }

    #[test]
    fn an_inflow_expands_from_its_totals() {
        // At Mach 0.2, total over static pressure is 1.02828, and temperature 1.008.
        let reservoir = State([1.02828, -1.0, 0.0, 1.008]);
        assert_close(
            ghost(BoundaryKind::Inflow, reservoir, State([5.0, -0.2, 0.1, 3.0])),
            State([1.0, -0.2, 0.0, 1.0]),
            2e-6,
        );
    }

    #[test]
    fn an_outflow_sets_its_pressure_unless_supersonic_flow_would_sweep_the_shock_out() {
        let against = |pressure, speed| {
            ghost(BoundaryKind::Outflow, State([pressure, 0.0, 0.0, 1.0]), State([1.0, speed, 0.3, 1.0]))
        };
        assert_eq!(against(2.0, 0.9), State([2.0, 0.9, 0.3, 1.0]));
        // A shock stands still in a Mach 2 flow at 4.5 times the pressure, 0.375 the speed and 1.6875 the temperature.
        assert_eq!(against(4.49, 2.0), State([1.0, 2.0, 0.3, 1.0]));
        assert_close(against(4.5 + 1e-9, 2.0), State([4.5, 0.75, 0.3, 1.6875]), 1e-8);
    }
}
