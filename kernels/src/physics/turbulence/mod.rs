//! Turbulence models, under the names and in the forms of NASA's Turbulence Modeling Resource.
//!
//! Their equations are the non-conservative ones, times density. A model is a file that implements [`TurbulenceModel`],
//! and an entry in the list below; `docs/extending.md` explains it.

pub mod amplification_factor;
mod choice;
mod envelope;
mod model;
mod rotation;
pub mod spalart_allmaras;
pub mod sst;

pub use choice::{Model, Turbulence};
pub use model::*;

/// The list of models, for the macro `$use`: each type, with the settings of it that `flow.model` can name.
macro_rules! each_model {
    ([$($use:tt)*], $arguments:tt) => {
        $($use)*! {
            $arguments
            spalart_allmaras::SpalartAllmaras {
                /// RANS, with the negative Spalart-Allmaras model.
                SaNeg = "sa-neg" { qcr: false, rotation: false, detached: false }
                /// The same, with the quadratic constitutive relation.
                SaNegQcr2000 = "sa-neg-qcr2000" { qcr: true, rotation: false, detached: false }
                /// The same, with the correction for rotation and curvature.
                SaNegRc = "sa-neg-rc" { qcr: false, rotation: true, detached: false }
                /// With both.
                SaNegRcQcr2000 = "sa-neg-rc-qcr2000" { qcr: true, rotation: true, detached: false }
                /// Delayed detached-eddy simulation on SA-neg; for 3-D runs with `[time]`.
                SaNegDdes = "sa-neg-ddes" { qcr: false, rotation: false, detached: true }
            }
            amplification_factor::AmplificationFactorTransport {
                /// SA-neg with free transition, by Coder's amplification factor transport.
                SaNegAft = "sa-neg-aft" {}
            }
            sst::Sst {
                /// RANS, with Menter's shear-stress transport model.
                Sstm = "sstm" { variant: sst::Variant::Strain }
                /// The same, with production from vorticity.
                SstVm = "sst-vm" { variant: sst::Variant::Vorticity }
                /// The same, as revised in 2003.
                Sst2003m = "sst-2003m" { variant: sst::Variant::Revised }
            }
        }
    };
}
pub(crate) use each_model;
