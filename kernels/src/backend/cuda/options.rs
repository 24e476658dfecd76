//! What a user may ask of a GPU's launches.

use super::program::Shape;
use super::tuning::Tuning;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GpuOptions {
    /// They turn the tuner off.
    pub launch: Option<LaunchSettings>,
    pub tuner: Tuner,
}

/// When the search for the best launch settings begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tuner {
    Off,
    /// Once the run has lasted long enough to pay for it.
    #[default]
    Later,
    Now,
}

/// Changes to the settings of every launch.
#[derive(Clone, Debug, PartialEq)]
pub struct LaunchSettings(String);

impl GpuOptions {
    pub(super) fn may_tune(&self) -> bool {
        self.tuner != Tuner::Off && self.launch.is_none()
    }
}

impl LaunchSettings {
    /// From a list such as `threads=128,bypass=4`.
    pub fn parse(text: &str) -> Option<Self> {
        Tuning::usual(Shape::Map).with(text, Shape::Map).map(|_| Self(text.into()))
    }

    pub(super) fn applied_to(&self, tuning: Tuning, shape: Shape) -> Option<Tuning> {
        tuning.with(&self.0, shape)
    }
}
