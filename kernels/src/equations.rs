//! Which equations are solved, and by which scheme.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};

use crate::physics::turbulence::{Model, ModelProperties, Turbulence};
use crate::physics::{Marching, Scheme};

/// The equations, and so the unknowns: pressure, velocity, temperature, and those of a turbulence model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Equations {
    /// 2 or 3.
    pub dimensions: usize,
    pub viscous: bool,
    /// Needs `viscous`.
    pub turbulence: Option<Turbulence>,
    /// Whether some cells are kept laminar.
    pub tripped: bool,
    pub scheme: Scheme,
}

impl Equations {
    /// With no trip.
    pub fn new(model: Model, dimensions: usize, scheme: Scheme) -> Self {
        Self { dimensions, viscous: model != Model::Euler, turbulence: model.turbulence(), tripped: false, scheme }
    }

    pub fn unknowns(self) -> usize {
        self.dimensions + 2 + self.model().unknowns.len()
    }

    /// Of the turbulence model, if there is one.
    pub fn model(self) -> ModelProperties {
        self.turbulence.map_or(ModelProperties::NONE, Turbulence::properties)
    }

    /// Whether the cells keep their velocity gradient from one time step to the next.
    pub(crate) fn keeps_velocity_gradient(self) -> bool {
        self.model().reads_gradient_rate && self.scheme.marching == Marching::DualTime
    }

    /// The equations for a coarse grid of the sequence. They have the same unknowns.
    pub fn coarse(self) -> Self {
        Self { turbulence: self.turbulence.map(Turbulence::coarse), ..self }
    }

    /// A [`Kernel::variant`](crate::launch::Kernel::variant) for these equations and a kernel's own settings.
    pub(crate) fn variant(self, own: usize) -> usize {
        BuildHasherDefault::<DefaultHasher>::new().hash_one((self, own)) as usize
    }
}

/// Evaluates an expression with the type `T` set to the equations' turbulence model, and the constants `D` and `N` to their
/// dimensions and unknowns.
macro_rules! specialise {
    (without_turbulence $equations:expr, $body:expr) => {{
        assert!($equations.turbulence.is_none(), "no kernel is built for these equations");
        $crate::equations::specialise!(@model $crate::physics::turbulence::NoModel, $equations, $body)
    }};
    (@model $model:ty, $equations:expr, $body:expr) => {{
        type T = $model;
        const TURBULENCE: usize = <T as $crate::physics::turbulence::TurbulenceModel>::EQUATIONS;
        #[allow(dead_code)]
        match $equations.dimensions {
            2 => {
                const D: usize = 2;
                const N: usize = 4 + TURBULENCE;
                $body
            }
            _ => {
                const D: usize = 3;
                const N: usize = 5 + TURBULENCE;
                $body
            }
        }
    }};
    ([$equations:expr, $body:expr] $($module:ident::$model:ident { $($settings:tt)* })*) => {
        match $equations.turbulence {
            None => $crate::equations::specialise!(@model $crate::physics::turbulence::NoModel, $equations, $body),
            $(Some($crate::physics::turbulence::Turbulence::$model(_)) => {
                $crate::equations::specialise!(@model $crate::physics::turbulence::$module::$model, $equations, $body)
            })*
        }
    };
    ($equations:expr, $body:expr) => {
        $crate::physics::turbulence::each_model!([$crate::equations::specialise], [$equations, $body])
    };
}
pub(crate) use specialise;
