//! The conditions that can change between solves on one grid.

use super::tables::settings::FlowTable;

/// The free stream, with the meanings of the keys of `[flow]`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// The Mach number.
    pub mach: f64,
    /// The angle of attack in degrees; with a target lift, the first guess.
    pub alpha: f64,
    /// The angle of sideslip, in degrees.
    pub beta: f64,
    /// The Reynolds number. An Euler case, and one that gives an altitude, has none; any other must keep one.
    pub reynolds: Option<f64>,
    /// The lift coefficient that the angle is to be found for.
    pub target_cl: Option<f64>,
}

impl Conditions {
    pub(super) fn of(&FlowTable { mach, alpha, beta, reynolds, target_cl, .. }: &FlowTable) -> Self {
        Self { mach, alpha, beta, reynolds, target_cl }
    }

    /// The overrides that give a case these in place of `others`. None removes a key.
    pub(super) fn overrides(self, others: Self) -> Vec<String> {
        let keys = |of: Self| {
            [
                ("mach", Some(of.mach)),
                ("alpha", Some(of.alpha)),
                ("beta", Some(of.beta)),
                ("reynolds", of.reynolds),
                ("target_cl", of.target_cl),
            ]
        };
        let changed = keys(self).into_iter().zip(keys(others)).filter(|(own, other)| own != other);
        changed.filter_map(|((key, value), _)| Some(format!("flow.{key}={}", toml::Value::from(value?)))).collect()
    }
}
