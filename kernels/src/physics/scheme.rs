//! The choice of a scheme in space and in time.

use serde::{Deserialize, Serialize};

/// How the equations are discretised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scheme {
    pub flux: FluxScheme,
    /// Fifth-order WENO-Z in place of MUSCL. JST has no reconstruction, and the central flux always has this one.
    pub weno: bool,
    pub second_order_turbulence: bool,
    pub marching: Marching,
    /// Whether the acoustic dissipation is scaled to a slow stream.
    pub low_mach: bool,
    /// Whether a sensor marks the shocks that are strong enough to upset an upwind flux.
    pub strong_shocks: bool,
    /// Whether a run in time limits as a steady one does, which leaves subsonic boundary layers alone.
    pub steady_limiter: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FluxScheme {
    #[default]
    Roe,
    Hllc,
    AusmUp,
    Jst,
    Central,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Marching {
    #[default]
    Steady,
    DualTime,
    Explicit,
}

impl Scheme {
    /// The cells that a face reads on each side.
    #[inline(always)]
    pub fn ghosts(self) -> usize {
        if self.flux == FluxScheme::Central || (self.weno && self.flux != FluxScheme::Jst) { 3 } else { 2 }
    }
}
