//! `fulmar validate`: studies that hold the solver against exact solutions, other codes and experiments.
//!
//! A study solves cases of `validation/`, which are built into the program. Its tolerances stand beside its references.

mod bench;
mod cases;
mod check;
mod curve;
mod data;
mod studies;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use crate::api::{Context, Machine, RunError};
use crate::case::CaseError;
use crate::exchange::Comm;
use crate::model::nearest;
use crate::output::{self, FolderError, OutputError, Panel};
use crate::ownership;
use crate::runtime::{DeviceChoice, Devices, GpuLimits, RuntimeError};
use bench::Bench;
pub(crate) use cases::unpack;
pub use check::{Check, Limit};
pub use studies::STUDIES;

/// What a study costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Seconds on a CPU.
    Quick,
    /// Minutes on a CPU.
    Standard,
    /// Minutes on a GPU; or any study with a known miss, which says nothing of an installation.
    Large,
}

#[derive(Debug)]
pub struct Study {
    pub name: &'static str,
    pub tier: Tier,
    pub title: &'static str,
    /// Where its references come from.
    pub source: &'static str,
    run: fn(&mut Bench) -> Result<()>,
}

impl Study {
    pub fn named(name: &str) -> Result<&'static Self> {
        STUDIES.iter().find(|study| study.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let help = nearest(name, &Vec::from_iter(STUDIES.iter().map(|study| study.name)));
            ValidationError::Unknown(
                name.into(),
                help.map_or(String::new(), |name| format!(": did you mean `{name}`?")),
            )
        })
    }
}

/// What a study has found.
#[derive(Debug, Default)]
pub struct StudyResult {
    pub checks: Vec<Check>,
    /// Files that the folder of data lacks, whose checks have been left out.
    pub absent: Vec<PathBuf>,
    pub seconds: f64,
    panels: Vec<Panel>,
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The folder for the plots and the table.
    pub out: &'a Path,
    /// A folder of published grids and measurements.
    pub data: Option<&'a Path>,
    pub device: DeviceChoice,
    pub gpu: GpuLimits,
    /// As in a [`Machine`].
    pub ranks: Comm,
    pub threads: Option<NonZeroUsize>,
    pub interrupt: &'a AtomicBool,
}

/// Why the studies could not go on. A miss is no error.
#[derive(Debug, thiserror::Error)]
pub enum ValidationError {
    #[error("there is no study `{0}`{1} (`fulmar validate --list` names them all)")]
    Unknown(String, String),
    #[error("{0}: {1}")]
    Data(PathBuf, String),
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Run(Box<RunError>),
}

macro_rules! by_way_of_run {
    ($($error:ty),*) => {$(
        impl From<$error> for ValidationError {
            fn from(error: $error) -> Self {
                Self::Run(Box::new(error.into()))
            }
        }
    )*};
}
by_way_of_run!(RunError, CaseError, RuntimeError, OutputError, FolderError);

type Result<T> = std::result::Result<T, ValidationError>;

/// Carries out the studies. After each, it writes that study's plot and the table so far, and tells `report`.
pub fn validate(
    studies: &[&Study],
    options: &Options,
    mut report: impl FnMut(&Study, &StudyResult) + Send,
) -> Result<()> {
    if let Some(data) = options.data.filter(|data| !data.is_dir()) {
        return Err(ValidationError::Data(data.into(), "this is no folder".into()));
    }
    let (table, plot) =
        (options.out.join("validation.csv"), |study: &Study| options.out.join(study.name).with_extension("svg"));
    let written: Vec<_> = studies.iter().map(|study| plot(study)).chain([table.clone()]).collect();
    ownership::check_all(&written, &[], &[]).map_err(FolderError::from)?;
    output::writing(options.out, |out| std::fs::create_dir_all(out))?;
    let (context, cases) = (
        Context::new(Machine { ranks: options.ranks, threads: options.threads, ..Machine::default() })?,
        cases::unpack()?,
    );
    let carry_out = move || {
        let (device, mut rows) = (Devices::open(options.device, options.gpu, options.ranks)?, Vec::new());
        device.log();
        for study in studies {
            let (mut bench, started) = (Bench::new(device.again(), cases.path(), options), Instant::now());
            (study.run)(&mut bench)?;
            let findings = StudyResult { seconds: started.elapsed().as_secs_f64(), ..bench.findings };
            if !findings.panels.is_empty() {
                output::write_plot(&plot(study), &findings.panels)?;
            }
            rows.extend(findings.checks.iter().map(|check| (study.name, check.clone())));
            check::write_table(&table, &rows)?;
            report(study, &findings);
        }
        Ok(())
    };
    context.run(carry_out)
}
