//! Roe's flux (J. Comput. Phys. 43, 1981), with Harten's entropy fix on the acoustic waves.

use crate::physics::{PerfectGas, State};
use crate::real::{Real, Vector};

/// Roe's average of two states, and the strength with which each wave is upwinded.
#[derive(Clone, Copy)]
pub struct RoeAverage<R, const D: usize> {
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

impl<R: Real, const D: usize> RoeAverage<R, D> {
    /// Acoustic speeds stay above about half of `fix` times the speed of sound.
    #[inline(always)]
    pub fn new<const N: usize>(
        gas: &PerfectGas<R>,
        [left, right]: [State<R, D, N>; 2],
        n: Vector<R, D>,
        fix: f64,
    ) -> Self {
        // In proportion to the roots of the two densities, and formed with no division, which would hold up all that follows.
        let light = left.pressure() * right.temperature();
        let heavy = (light * (right.pressure() * left.temperature())).sqrt();
        let inverse = (light * (light + heavy)).recip() * heavy;
        let (share, density) = (inverse * light, gas.density(left) * (light + heavy) * inverse);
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

    /// Damps shear and entropy waves this share as much as sound. At 1 the flux is about HLL's, which has no carbuncle.
    #[inline(always)]
    pub fn blended_with_hll(self, share: R) -> Self {
        let shift = self.on_velocity * share;
        let acoustic = self.on_velocity - shift;
        Self { convective: self.convective + shift, on_pressure: acoustic, on_velocity: acoustic, ..self }
    }

    /// Adds this share of the fastest wave's speed to that of every wave.
    #[inline(always)]
    pub fn damped(self, share: R) -> Self {
        Self {
            convective: (self.normal_velocity.abs() + self.inverse_sound.recip()).mul_add(share, self.convective),
            ..self
        }
    }

    /// Dissipates as if sound were slower, so that the error does not grow as the Mach number falls.
    #[inline(always)]
    pub fn with_low_mach_fix(self, gas: &PerfectGas<R>) -> Self {
        let mach_scaling = gas.mach_scaling_at(self.mach_squared());
        Self { on_pressure: self.on_pressure / mach_scaling, on_velocity: self.on_velocity * mach_scaling, ..self }
    }

    /// Moves acoustic dissipation from velocity to pressure at low Mach numbers, which brings a first-order
    /// preconditioner closer to the second-order scheme. At a strong `shock` the scheme is itself of first order.
    #[inline(always)]
    pub fn rebalanced(self, shock: Option<R>) -> Self {
        let mut shift = -self.mach_squared().at_most(1.0) + 1.0;
        if let Some(shock) = shock {
            shift = shift * (-shock + 1.0);
        }
        Self {
            on_pressure: self.on_pressure * (shift + 1.0),
            on_velocity: self.on_velocity * (shift * -0.6 + 1.0),
            ..self
        }
    }

    #[inline(always)]
    fn mach_squared(&self) -> R {
        self.velocity.square() * self.inverse_sound.square()
    }

    /// The flux through a unit area from left to right.
    #[inline(always)]
    pub fn flux<const N: usize>(
        &self,
        gas: &PerfectGas<R>,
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
        State::of(mass * 0.5, momentum * mass.constant(0.5), energy * 0.5)
    }
}

/// `|speed|`, rounded off below `width`. `half_inverse` is `1 / (2 width)`.
#[inline(always)]
fn harten<R: Real>(speed: R, width: R, half_inverse: R) -> R {
    R::select(speed.abs().less(width), speed.mul_add(speed, width.square()) * half_inverse, speed.abs())
}
