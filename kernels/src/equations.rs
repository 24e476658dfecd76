//! Which equations are solved, and by which scheme.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Turbulence {
    /// SA-neg, with any of QCR2000, the correction for rotation and curvature, and delayed detached eddies.
    Sa {
        qcr: bool,
        rotation: bool,
        detached: bool,
    },
    Sst(Sst),
}

/// The variants of Menter's model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sst {
    /// SSTm.
    Strain,
    /// SST-Vm.
    Vorticity,
    /// SST-2003m.
    Revised,
    /// For coarse grids, which only give a finer one its start. It is SST-Vm with no limit on the stress, and with
    /// boundary layers that are turbulent from their start; so it neither separates nor stays laminar where it should not.
    Coarse,
}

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
    /// Whether cells look out for shocks that are strong enough to upset an upwind flux.
    pub strong_shocks: bool,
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

impl Equations {
    pub fn unknowns(self) -> usize {
        self.dimensions + 2 + self.turbulence.map_or(0, |model| 1 + usize::from(matches!(model, Turbulence::Sst(_))))
    }

    #[inline(always)]
    pub fn has_qcr(self) -> bool {
        matches!(self.turbulence, Some(Turbulence::Sa { qcr: true, .. }))
    }

    #[inline(always)]
    pub fn has_rotation(self) -> bool {
        matches!(self.turbulence, Some(Turbulence::Sa { rotation: true, .. }))
    }

    /// Whether the correction for rotation and curvature has a term in time.
    #[inline(always)]
    pub fn has_rotation_in_time(self) -> bool {
        self.has_rotation() && self.scheme.marching == Marching::DualTime
    }

    #[inline(always)]
    pub fn is_detached(self) -> bool {
        matches!(self.turbulence, Some(Turbulence::Sa { detached: true, .. }))
    }

    #[inline(always)]
    pub fn sst(self) -> Option<Sst> {
        if let Some(Turbulence::Sst(variant)) = self.turbulence { Some(variant) } else { None }
    }

    /// The equations for a coarse grid of the sequence. They have the same unknowns.
    pub fn coarse(self) -> Self {
        Self { turbulence: self.sst().map(|_| Turbulence::Sst(Sst::Coarse)).or(self.turbulence), ..self }
    }

    /// A [`Kernel::variant`](crate::launch::Kernel::variant) for these equations and a kernel's own settings.
    pub(crate) fn variant(self, own: usize) -> usize {
        BuildHasherDefault::<DefaultHasher>::new().hash_one((self, own)) as usize
    }
}

impl Scheme {
    /// The cells that a face reads on each side.
    #[inline(always)]
    pub fn ghosts(self) -> usize {
        if self.flux == FluxScheme::Central || (self.weno && self.flux != FluxScheme::Jst) { 3 } else { 2 }
    }
}

/// Evaluates an expression with the constants `D` and `N` set to the dimensions and unknowns of the equations.
macro_rules! specialise {
    ($equations:expr, $body:expr) => {
        $crate::equations::specialise!($equations, $body, (2, 4) (2, 5) (2, 6) (3, 5) (3, 6) (3, 7))
    };
    (without_turbulence $equations:expr, $body:expr) => {
        $crate::equations::specialise!($equations, $body, (2, 4) (3, 5))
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
            _ => unreachable!("no kernel is built for these equations"),
        }
    };
}
pub(crate) use specialise;
