//! Roe's flux (J. Comput. Phys. 43, 1981), with Harten's entropy fix on the acoustic waves.

use super::{Gas, State};
use crate::real::{Real, Vector};

/// Roe's average of two states, and the strength with which each wave is upwinded.
#[derive(Clone, Copy)]
pub struct Waves<R, const D: usize> {
    density: R,
    velocity: Vector<R, D>,
    normal_velocity: R,
    enthalpy: R,
    inverse_sound: R,
    convective: R,
    /// What the acoustic waves add to `convective`, for jumps in pressure and in normal velocity.
    on_pressure: R,
    on_velocity: R,
    /// Half the difference between the two acoustic speeds.
    skew: R,
}

impl<R: Real, const D: usize> Waves<R, D> {
    /// Acoustic speeds stay above about half of `fix` times the speed of sound.
    #[inline(always)]
    pub fn new<const N: usize>(gas: &Gas<R>, [left, right]: [State<R, D, N>; 2], n: Vector<R, D>, fix: f64) -> Self {
        let (left_density, right_density) = (gas.density(left), gas.density(right));
        let density = (left_density * right_density).sqrt();
        let share = density / (left_density + density);
        let jump = right.velocity() - left.velocity();
        let velocity = jump.mul_add(share, left.velocity());
        let left_enthalpy = gas.excess_enthalpy(left.velocity(), left.temperature());
        let right_enthalpy = gas.excess_enthalpy(right.velocity(), right.temperature());
        let enthalpy = (right_enthalpy - left_enthalpy).mul_add(share, left_enthalpy);
        let sound = ((enthalpy + gas.enthalpy - velocity.square() * 0.5) * (gas.gamma - 1.0)).sqrt();
        let inverse_sound = sound.recip();
        let normal_velocity = velocity.dot(n);
        let (width, half_inverse) = (sound * fix, inverse_sound * (0.5 / fix));
        let fast = harten(normal_velocity + sound, width, half_inverse);
        let slow = harten(normal_velocity - sound, width, half_inverse);
        let convective = normal_velocity.abs();
        let acoustic = (fast + slow) * 0.5 - convective;
        Self {
            density,
            velocity,
            normal_velocity,
            enthalpy,
            inverse_sound,
            convective,
            on_pressure: acoustic,
            on_velocity: acoustic,
            skew: (fast - slow) * 0.5,
        }
    }

    /// Moves acoustic dissipation from velocity to pressure at low Mach numbers, which brings a first-order
    /// preconditioner closer to the second-order scheme.
    #[inline(always)]
    pub fn rebalanced(self) -> Self {
        let mach_squared = (self.velocity.square() * self.inverse_sound.square()).at_most(1.0);
        Self {
            on_pressure: self.on_pressure * (-mach_squared + 2.0),
            on_velocity: self.on_velocity * (mach_squared * 0.6 + 0.4),
            ..self
        }
    }

    /// The flux through a unit area from left to right. The free stream's pressure is left out of the momentum.
    #[inline(always)]
    pub fn flux<const N: usize>(
        &self,
        gas: &Gas<R>,
        [left, right]: [State<R, D, N>; 2],
        n: Vector<R, D>,
    ) -> State<R, D, N> {
        let (left_density, right_density) = (gas.density(left), gas.density(right));
        let (left_mass, right_mass) = (left_density * left.velocity().dot(n), right_density * right.velocity().dot(n));
        let left_enthalpy = gas.excess_enthalpy(left.velocity(), left.temperature());
        let right_enthalpy = gas.excess_enthalpy(right.velocity(), right.temperature());

        // Jumps from right to left, so that the dissipation adds to the flux.
        let pressure = left.pressure() - right.pressure();
        let velocity = left.velocity() - right.velocity();
        let push = self.density * velocity.dot(n);
        let squeeze = pressure * self.inverse_sound;
        let carried = self.on_pressure.mul_add(squeeze, self.skew * push) * self.inverse_sound;
        let carried = self.convective.mul_add(left_density - right_density, carried);
        let force = self.on_velocity.mul_add(push, self.skew * squeeze);
        let heat = self.convective * self.density.mul_add(left_enthalpy - right_enthalpy, -pressure);

        let mass = left_mass + right_mass + carried;
        let momentum = n * ((left.pressure() - gas.pressure) + (right.pressure() - gas.pressure) + force);
        let momentum = left.velocity().mul_add(left_mass, right.velocity().mul_add(right_mass, momentum));
        let momentum = self.velocity.mul_add(carried, velocity.mul_add(self.convective * self.density, momentum));
        let energy = left_mass.mul_add(left_enthalpy, right_mass.mul_add(right_enthalpy, heat));
        let energy = carried.mul_add(self.enthalpy, force.mul_add(self.normal_velocity, energy));
        State::new(mass * 0.5, momentum * mass.constant(0.5), energy * 0.5, mass.constant(0.0))
    }
}

/// `|speed|`, rounded off below `width`. `half_inverse` is `1 / (2 width)`.
#[inline(always)]
fn harten<R: Real>(speed: R, width: R, half_inverse: R) -> R {
    R::select(speed.abs().less(width), speed.mul_add(speed, width.square()) * half_inverse, speed.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    type Flow = State<f64, 2, 4>;
    const NORMAL: Vector<f64, 2> = Vector([0.6, 0.8]);

    fn roe(left: Flow, right: Flow, fix: f64) -> [f64; 4] {
        let gas = Gas::air(0.5, 1.0);
        Waves::new(&gas, [left, right], NORMAL, fix).flux(&gas, [left, right], NORMAL).0
    }

    fn assert_is_exact_flux(flux: [f64; 4], w: Flow) {
        let [p, u, v, t] = w.0;
        let mass = 1.4 * p / t * (0.6 * u + 0.8 * v);
        let (gauge, enthalpy) = (p - 1.0 / 1.4, 2.5 * (t - 1.0) + 0.5 * (u * u + v * v - 0.25));
        for (got, want) in flux.into_iter().zip([mass, mass * u + 0.6 * gauge, mass * v + 0.8 * gauge, mass * enthalpy])
        {
            assert!((got - want).abs() < 1e-9, "{got} against {want}");
        }
    }

    #[test]
    fn supersonic_flow_takes_the_upwind_flux() {
        let left = State([0.8, 1.5, 2.0, 1.1]);
        assert_is_exact_flux(roe(left, State([1.1, 1.2, 1.9, 1.3]), 0.05), left);
    }

    #[test]
    fn a_contact_and_a_shear_layer_are_carried_exactly() {
        let left = State([0.7, 0.06, 0.08, 1.0]);
        assert_is_exact_flux(roe(left, State([0.7, 0.06 + 0.8, 0.08 - 0.6, 2.0]), 0.05), left);
    }

    #[test]
    fn a_standing_mach_2_shock_is_exact() {
        let ahead = State([1.0, 1.2, 1.6, 1.0]);
        assert_is_exact_flux(roe(ahead, State([4.5, 0.45, 0.6, 1.6875]), 1e-12), ahead);
    }
}
