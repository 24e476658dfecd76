//! The correction for rotation and curvature (Shur, Strelets, Travin and Spalart, AIAA J. 38, 2000), in an inertial
//! frame.

use crate::physics::viscous::VelocityGradient;
use crate::real::math::arctangent;
use crate::real::{Real, Vector, each, unroll};

const CR2: f64 = 12.0;

/// The factor on production. `change` is the velocity gradient's derivative along the flow.
#[inline(always)]
pub fn factor<R: Real, const D: usize>(gradient: &VelocityGradient<R, D>, change: &VelocityGradient<R, D>) -> R {
    gradient.0[0][0]
        .out_of_line(
            #[inline(always)]
            || {
                let (gradient, change) = (gradient.varying(), change.varying());
                let (strain, vorticity) = (gradient.strain(), gradient.vorticity());
                // Where nothing is sheared, any value will do.
                let inverse = ((strain.square() + vorticity.square()) * 0.5 + 1e-12).recip();
                let (twice_rotation, twice_strain, change) =
                    (gradient.twice_rotation(), gradient.twice_strain(), change.twice_strain());
                let mut sum = strain.constant(0.0);
                unroll!(D, |i| sum =
                    sum + Vector::<R, D>(each!(|j| twice_rotation[i].dot(twice_strain[j]) * inverse)).dot(change[i]));
                // Each of the three tensors is twice the usual one.
                let curvature = sum * inverse * 0.25;
                strain / (strain + vorticity) * (-arctangent(curvature * CR2) + 1.0) * 4.0 - 1.0
            },
        )
        .varying()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parallel_shear_is_left_alone_and_solid_rotation_is_damped() {
        let tensor = |rows: [[f64; 2]; 2]| VelocityGradient(rows.map(Vector));
        let steady = tensor([[0.0; 2]; 2]);
        assert!((factor(&tensor([[0.0, 3.0], [0.0, 0.0]]), &steady) - 1.0).abs() < 1e-12);
        assert!((factor(&tensor([[0.0, 3.0], [-3.0, 0.0]]), &steady) + 1.0).abs() < 1e-12);
    }

    /// In circular flow at speed U(r), the strain's axes turn at U/r. With s = U' - U/r and w = U' + U/r, the model's
    /// second argument is then (U/r) s^2 w / D^4.
    #[test]
    fn a_convex_wall_has_the_published_arguments() {
        let (slope, turning) = (5.0, 0.1);
        let (s, w): (f64, f64) = (slope - turning, slope + turning);
        // At (0, r), flowing along +x.
        let gradient = VelocityGradient([[0.0, slope], [-turning, 0.0]].map(Vector));
        let change = VelocityGradient([[turning * s, 0.0], [0.0, -turning * s]].map(Vector));
        let second = turning * s * s * w / ((s * s + w * w) / 2.0).powi(2);
        let want = 4.0 * s / (s + w) * (1.0 - (12.0 * second).atan()) - 1.0;
        assert!(want < 1.0 && (factor(&gradient, &change) - want).abs() < 1e-10);
    }
}
