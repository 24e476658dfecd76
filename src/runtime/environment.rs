//! The environment variables that steer a run. They are parsed once, and `docs/environment.md` lists them.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::LazyLock;

use fulmar_kernels::{GpuOptions, LaunchSettings, Tuner};
use serde::{Deserialize, Serialize};
use tracing_subscriber::filter::Targets;

pub const MEMORY_GB: &str = "FULMAR_MEMORY_GB";

/// Nothing stands for a variable that is unset or empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Environment {
    /// Replaces what the system says that a machine has free.
    pub memory_gb: Option<f64>,
    /// This rank's share of the cells is in proportion to it.
    pub weight: Option<f64>,
    /// Whether cells move between ranks of unequal speed.
    pub balance: Option<bool>,
    /// Whether halos go between the GPUs of a machine directly, go to MPI as a GPU's addresses, and overlap other work.
    pub ipc: Option<bool>,
    pub device_pointers: Option<bool>,
    pub overlap: Option<bool>,
    /// The multiprocessors of a GPU that are reserved for halos.
    pub halo_sms: Option<usize>,
    pub gpu: GpuOptions,
    /// Which messages are shown.
    pub log: Option<Targets>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[error("{name} is `{value}`, but must be {expected}")]
pub struct BadVariable {
    name: String,
    value: String,
    expected: String,
}

impl Environment {
    pub fn get() -> Result<&'static Self, BadVariable> {
        static PARSED: LazyLock<Result<Environment, BadVariable>> =
            LazyLock::new(|| Environment::parse(&|name| std::env::var_os(name)));
        PARSED.as_ref().map_err(Clone::clone)
    }

    fn parse(variables: Variables) -> Result<Self, BadVariable> {
        let switch =
            |name| variable(variables, name, "0 or 1", |text| ["0", "1"].contains(&text).then_some(text == "1"));
        Ok(Self {
            memory_gb: variable(variables, MEMORY_GB, "a positive number", within(f64::MIN_POSITIVE..=f64::MAX))?,
            weight: variable(variables, "FULMAR_WEIGHT", "a number from 0.001 to 1000", within(1e-3..=1e3))?,
            balance: switch("FULMAR_BALANCE")?,
            ipc: switch("FULMAR_IPC")?,
            device_pointers: switch("FULMAR_DEVICE_POINTERS")?,
            overlap: switch("FULMAR_OVERLAP")?,
            halo_sms: variable(variables, "FULMAR_HALO_SMS", "a count", within(0..=usize::MAX))?,
            gpu: GpuOptions {
                launch: variable(
                    variables,
                    "FULMAR_LAUNCH",
                    "a list such as `threads=128,bypass=4`",
                    LaunchSettings::parse,
                )?,
                tuner: variable(variables, "FULMAR_TUNE", "0, 1 or now", tuner)?.unwrap_or_default(),
            },
            log: variable(
                variables,
                "FULMAR_LOG",
                "off, error, warn, info, debug or trace, or a list such as `fulmar=debug,warn`",
                log_filter,
            )?,
        })
    }
}

type Variables<'a> = &'a dyn Fn(&str) -> Option<OsString>;

fn variable<T>(
    variables: Variables,
    name: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, BadVariable> {
    let value = variables(name).unwrap_or_default().to_string_lossy().into_owned();
    let bad = || BadVariable { name: name.into(), value: value.clone(), expected: expected.into() };
    Some(value.trim()).filter(|text| !text.is_empty()).map(|text| parse(text).ok_or_else(bad)).transpose()
}

fn tuner(text: &str) -> Option<Tuner> {
    [("0", Tuner::Off), ("1", Tuner::Later), ("now", Tuner::Now)]
        .into_iter()
        .find(|(name, _)| *name == text)
        .map(|(_, tuner)| tuner)
}

/// A word that is no level would be taken for the name of a module, and would hide every warning.
fn log_filter(text: &str) -> Option<Targets> {
    text.parse::<Targets>().ok().filter(|targets| targets.iter().all(|(module, _)| module.starts_with("fulmar")))
}

fn within<T: FromStr + PartialOrd>(range: RangeInclusive<T>) -> impl Fn(&str) -> Option<T> {
    move |text| text.parse().ok().filter(|value| range.contains(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &'static str, value: &'static str) -> Result<Environment, BadVariable> {
        Environment::parse(&|asked| (asked == name).then(|| value.into()))
    }

    #[test]
    fn a_value_is_taken_or_refused_by_name() {
        assert_eq!(with("FULMAR_WEIGHT", " 2.5").unwrap().weight, Some(2.5));
        assert_eq!(with("FULMAR_IPC", "0").unwrap().ipc, Some(false));
        assert_eq!(with("FULMAR_BALANCE", ""), Ok(Environment::default()));
        assert!(with("FULMAR_LOG", "fulmar=debug,warn").unwrap().log.is_some());
        for (name, value) in [
            ("FULMAR_WEIGHT", "0"),
            ("FULMAR_IPC", "off"),
            ("FULMAR_OVERLAP", "2"),
            ("FULMAR_MEMORY_GB", "8GB"),
            ("FULMAR_MEMORY_GB", "nan"),
            ("FULMAR_HALO_SMS", "-1"),
            ("FULMAR_LAUNCH", "threads=100"),
            ("FULMAR_TUNE", "yes"),
            ("FULMAR_LOG", "verbose"),
        ] {
            assert!(
                with(name, value).unwrap_err().to_string().starts_with(&format!("{name} is `{value}`, but must be"))
            );
        }
    }
}
