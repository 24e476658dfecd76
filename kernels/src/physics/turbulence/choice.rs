//! The choice of a model at run time, made from the list of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::model::{FreeStreamTurbulence, ModelProperties, NoModel, TurbulenceModel, Unknowns};
use super::*;

macro_rules! define {
    ([] $($module:ident::$model:ident { $($(#[$doc:meta])* $name:ident = $text:literal $settings:tt)* })*) => {
        /// The governing equations.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
        #[non_exhaustive]
        pub enum Model {
            /// Inviscid flow.
            #[serde(rename = "euler")]
            Euler,
            /// The Navier-Stokes equations, with no turbulence model.
            #[serde(rename = "laminar")]
            Laminar,
            $($($(#[$doc])* #[serde(rename = $text)] $name,)*)*
        }

        /// A turbulence model, with its settings.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Turbulence {
            $($model($module::$model),)*
        }

        impl Model {
            #[doc(hidden)]
            pub fn turbulence(self) -> Option<Turbulence> {
                match self {
                    Self::Euler | Self::Laminar => None,
                    $($(Self::$name => Some(Turbulence::$model($module::$model $settings)),)*)*
                }
            }
        }

        impl Turbulence {
            pub fn properties(self) -> ModelProperties {
                match self {
                    $(Self::$model(model) => model.properties(),)*
                }
            }

            /// The unknowns of a free stream of this Mach number.
            pub fn free_stream(self, levels: FreeStreamTurbulence, mach: f64) -> Unknowns<f64> {
                match self {
                    $(Self::$model(model) => model.free_stream(levels, mach),)*
                }
            }

            pub(crate) fn coarse(self) -> Self {
                match self {
                    $(Self::$model(model) => Self::$model(model.coarse()),)*
                }
            }
        }

        $(impl From<Option<Turbulence>> for $module::$model {
            fn from(turbulence: Option<Turbulence>) -> Self {
                let Some(Turbulence::$model(model)) = turbulence else { unreachable!("kernels are chosen by the model") };
                model
            }
        })*
    };
}
each_model!([define], []);

impl From<Option<Turbulence>> for NoModel {
    fn from(_: Option<Turbulence>) -> Self {
        Self
    }
}

impl Model {
    /// Whether it has a turbulence model.
    pub fn is_turbulent(self) -> bool {
        self.turbulence().is_some()
    }

    #[doc(hidden)]
    pub fn properties(self) -> ModelProperties {
        self.turbulence().map_or(ModelProperties::NONE, Turbulence::properties)
    }
}
