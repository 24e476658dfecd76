//! The free stream.

use super::Model;

/// The free stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flow {
    pub model: Model,
    pub mach: f64,
    /// Angles of attack and of sideslip, in degrees.
    pub alpha: f64,
    pub beta: f64,
    /// If there is one, `alpha` is a first guess.
    pub target_cl: Option<f64>,
    /// Reynolds number per unit grid length; infinite in an Euler run.
    pub unit_reynolds: f64,
    /// Static temperature, in kelvin.
    pub temperature: f64,
}

impl Flow {
    /// Unit vectors along the free stream and along the lift, which at zero incidence is along the axis `up`.
    pub fn wind_axes(&self, up: usize) -> [[f64; 3]; 2] {
        let (sin, cos) = self.alpha.to_radians().sin_cos();
        let mut axes = [[cos, 0.0, 0.0], [-sin, 0.0, 0.0]];
        (axes[0][up], axes[1][up]) = (sin, cos);
        // Positive sideslip is a wind from the right, which is +y if z is up and -z if y is.
        let (across, along) = self.beta.to_radians().sin_cos();
        axes[0] = axes[0].map(|component| component * along);
        axes[0][3 - up] += if up == 2 { -across } else { across };
        axes
    }
}
