//! Viscous stress and heat conduction, with an eddy viscosity.

use super::{PerfectGas, State};
use crate::real::{Real, Vector, each, unroll};

const CCR1: f64 = 0.3;

/// The gradient of each unknown. Pressure's is never needed, and stays zero.
#[derive(Clone, Copy, Debug)]
pub struct Gradients<R, const D: usize, const N: usize>(pub [Vector<R, D>; N]);

/// The gradient of each component of velocity. Its magnitudes stay just above zero, where they have no derivative.
#[derive(Clone, Copy, Debug)]
pub struct VelocityGradient<R, const D: usize>(pub [Vector<R, D>; D]);

impl<R: Real, const D: usize, const N: usize> Gradients<R, D, N> {
    /// `row(v)` is the gradient of unknown `v`, from the first velocity on.
    #[inline(always)]
    pub fn from_rows(row: impl Fn(usize) -> Vector<R, D>) -> Self {
        let first = row(1);
        Self(each!(|v| match v {
            0 => Vector([first[0].constant(0.0); D]),
            1 => first,
            _ => row(v),
        }))
    }

    #[inline(always)]
    pub fn velocity(&self) -> VelocityGradient<R, D> {
        VelocityGradient(each!(|a| self.0[1 + a]))
    }

    /// The gradients of the flow's mirror image in the plane with this unit normal.
    #[inline(always)]
    pub fn reflected(&self, normal: Vector<R, D>) -> Self {
        let rows: [Vector<R, D>; N] = each!(|v| self.0[v].reflected(normal));
        let columns: [Vector<R, D>; D] = each!(|b| Vector(each!(|a| rows[1 + a][b])).reflected(normal));
        Self(each!(|v| if (1..=D).contains(&v) { Vector(each!(|b| columns[b][v - 1])) } else { rows[v] }))
    }
}

impl<R: Real, const D: usize> VelocityGradient<R, D> {
    #[inline(always)]
    pub fn varying(&self) -> Self {
        Self(each!(|a| self.0[a].varying()))
    }

    /// Twice the antisymmetric part.
    #[inline(always)]
    pub fn twice_rotation(&self) -> [Vector<R, D>; D] {
        each!(|a| Vector(each!(|b| self.0[a][b] - self.0[b][a])))
    }

    /// Twice the symmetric part.
    #[inline(always)]
    pub fn twice_strain(&self) -> [Vector<R, D>; D] {
        each!(|a| Vector(each!(|b| self.0[a][b] + self.0[b][a])))
    }

    #[inline(always)]
    pub fn vorticity(&self) -> R {
        let (twice_rotation, mut sum) = (self.twice_rotation(), self.0[0][0].constant(1e-30));
        unroll!(D, |a| {
            unroll!(D, |b| if b < a {
                sum = twice_rotation[a][b].mul_add(twice_rotation[a][b], sum);
            });
        });
        sum.sqrt()
    }

    #[inline(always)]
    pub fn strain(&self) -> R {
        Self(self.twice_strain()).magnitude() * std::f64::consts::FRAC_1_SQRT_2
    }

    #[inline(always)]
    pub fn magnitude(&self) -> R {
        let mut sum = self.0[0][0].constant(2e-30);
        unroll!(D, |a| sum = sum + self.0[a].square());
        sum.sqrt()
    }

    /// What the quadratic constitutive relation (Spalart, Int. J. Heat Fluid Flow 21, 2000) adds to the turbulent
    /// traction on a face, for a unit of eddy viscosity.
    #[inline(always)]
    fn quadratic_traction(&self, n: Vector<R, D>) -> Vector<R, D> {
        n[0].out_of_line(
            #[inline(always)]
            || {
                let (this, n) = (self.varying(), n.frozen());
                let (twice_rotation, twice_strain) = (this.twice_rotation(), this.twice_strain());
                let (rotated, strained) =
                    (Vector(each!(|a| twice_rotation[a].dot(n))), Vector(each!(|a| twice_strain[a].dot(n))));
                Vector(each!(|a| twice_strain[a].dot(rotated) - twice_rotation[a].dot(strained)))
                    * (this.magnitude().recip() * CCR1)
            },
        )
        .varying()
    }
}

/// The diffusive flux of momentum and energy through a unit area with normal `n`.
#[inline(always)]
pub fn flux<R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    [viscosity, eddy_viscosity]: [R; 2],
    quadratic: bool,
    velocity: Vector<R, D>,
    gradients: &Gradients<R, D, N>,
    n: Vector<R, D>,
) -> State<R, D, N> {
    let VelocityGradient(g) = gradients.velocity();
    let mut strain = Vector(each!(|a| g[a].dot(n)));
    let mut divergence = g[0][0];
    unroll!(D, |a| {
        strain = g[a].mul_add(n[a], strain);
        if a > 0 {
            divergence = divergence + g[a][a];
        }
    });
    let mut momentum = n.mul_add(divergence * (-2.0 / 3.0), strain) * -(viscosity + eddy_viscosity);
    if quadratic {
        momentum = gradients.velocity().quadratic_traction(n).mul_add(-eddy_viscosity, momentum);
    }
    let conductivity = viscosity.mul_add(gas.conduction, eddy_viscosity * gas.eddy_conduction);
    State::of(viscosity.constant(0.0), momentum, momentum.dot(velocity) - conductivity * gradients.0[D + 1].dot(n))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn through_top([u, v, w]: [[f64; 3]; 3]) -> [f64; 5] {
        let gradients = Gradients([[0.0; 3], u, v, w, [0.0, 0.72, 0.0]].map(Vector));
        flux(
            &PerfectGas::air(0.5, 1.0),
            [2.0, 0.0],
            false,
            Vector([3.0, 0.0, 0.0]),
            &gradients,
            Vector([0.0, 1.0, 0.0]),
        )
        .0
    }

    #[test]
    fn shear_gives_newtons_stress_and_fouriers_heat() {
        let flux = through_top([[0.0, 5.0, 0.0], [0.0; 3], [0.0; 3]]);
        assert_eq!(flux[..4], [0.0, -10.0, 0.0, 0.0]);
        assert!((flux[4] + 30.0 + 5.0).abs() < 1e-13);
    }

    #[test]
    fn rotation_and_uniform_expansion_give_no_stress() {
        let flux = through_top([[3.0, 5.0, 1.0], [-5.0, 3.0, 2.0], [-1.0, -2.0, 3.0]]);
        assert!(flux[1..4].iter().all(|stress| stress.abs() < 1e-14));
    }

    /// In simple shear, the streamwise fluctuation gains 0.6 of the shear stress, and the one across the shear loses it.
    #[test]
    fn the_quadratic_relation_makes_shear_anisotropic() {
        let shear = VelocityGradient([[0.0, 5.0], [0.0, 0.0]].map(Vector));
        let [along, across] = [[1.0, 0.0], [0.0, 1.0]].map(|n| shear.quadratic_traction(Vector(n)));
        assert!((along - Vector([-3.0, 0.0])).square() < 1e-24 && (across - Vector([0.0, 3.0])).square() < 1e-24);
    }
}
