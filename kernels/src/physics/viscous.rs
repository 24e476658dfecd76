//! Viscous stress and heat conduction, with an eddy viscosity.

use super::{Gas, State};
use crate::real::{Real, Vector, each, unroll};

/// The gradient of each unknown. Pressure's is never needed, and stays zero.
#[derive(Clone, Copy, Debug)]
pub struct Gradients<R, const D: usize, const N: usize>(pub [Vector<R, D>; N]);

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
    pub fn velocity(&self) -> [Vector<R, D>; D] {
        each!(|a| self.0[1 + a])
    }

    /// The gradients of the flow's mirror image in the plane with this unit normal.
    #[inline(always)]
    pub fn reflected(&self, normal: Vector<R, D>) -> Self {
        let rows: [Vector<R, D>; N] = each!(|v| self.0[v].reflected(normal));
        let columns: [Vector<R, D>; D] = each!(|b| Vector(each!(|a| rows[1 + a][b])).reflected(normal));
        Self(each!(|v| if (1..=D).contains(&v) { Vector(each!(|b| columns[b][v - 1])) } else { rows[v] }))
    }

    /// The magnitude of the vorticity. It stays just above zero, where it would have no derivative.
    #[inline(always)]
    pub fn vorticity(&self) -> R {
        let (g, mut sum) = (self.velocity(), self.0[0][0].constant(1e-30));
        unroll!(D, |a| {
            unroll!(D, |b| if b < a {
                let spin = g[a][b] - g[b][a];
                sum = spin.mul_add(spin, sum);
            });
        });
        sum.sqrt()
    }
}

/// The diffusive flux of momentum and energy through a unit area with normal `n`.
#[inline(always)]
pub fn flux<R: Real, const D: usize, const N: usize>(
    gas: &Gas<R>,
    [viscosity, eddy_viscosity]: [R; 2],
    velocity: Vector<R, D>,
    gradients: &Gradients<R, D, N>,
    n: Vector<R, D>,
) -> State<R, D, N> {
    let g = gradients.velocity();
    let mut strain = Vector(each!(|a| g[a].dot(n)));
    let mut divergence = g[0][0];
    unroll!(D, |a| {
        strain = g[a].mul_add(n[a], strain);
        if a > 0 {
            divergence = divergence + g[a][a];
        }
    });
    let momentum = n.mul_add(divergence * (-2.0 / 3.0), strain) * -(viscosity + eddy_viscosity);
    let conductivity = viscosity.mul_add(gas.conduction, eddy_viscosity * gas.eddy_conduction);
    let zero = viscosity.constant(0.0);
    State::new(zero, momentum, momentum.dot(velocity) - conductivity * gradients.0[D + 1].dot(n), zero)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn through_top([u, v, w]: [[f64; 3]; 3]) -> [f64; 5] {
        let gradients = Gradients([[0.0; 3], u, v, w, [0.0, 0.72, 0.0]].map(Vector));
        flux(&Gas::air(0.5, 1.0), [2.0, 0.0], Vector([3.0, 0.0, 0.0]), &gradients, Vector([0.0, 1.0, 0.0])).0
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
}
