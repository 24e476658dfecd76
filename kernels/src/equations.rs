//! Which equations are solved.

use serde::{Deserialize, Serialize};

/// The equations, and so the unknowns: pressure, velocity, temperature, and turbulence if there is any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Equations {
    /// 2 or 3.
    pub dimensions: usize,
    pub viscous: bool,
    /// With the SA-neg model; needs `viscous`.
    pub turbulent: bool,
}

impl Equations {
    pub fn unknowns(self) -> usize {
        self.dimensions + 2 + usize::from(self.turbulent)
    }
}

/// Evaluates an expression with the constants `D` and `N` set to the dimensions and unknowns of the equations.
macro_rules! specialise {
    ($equations:expr, $body:expr) => {
        $crate::equations::specialise!($equations, $body, (2, 4) (2, 5) (3, 5) (3, 6))
    };
    ($equations:expr, $body:expr, $(($d:literal, $n:literal))*) => {
        match ($equations.dimensions, $equations.unknowns()) {
            $(($d, $n) => {
                #[allow(dead_code)]
                const D: usize = $d;
                #[allow(dead_code)]
                const N: usize = $n;
                $body
            })*
            _ => unreachable!("the equations are in two or three dimensions"),
        }
    };
}
pub(crate) use specialise;
