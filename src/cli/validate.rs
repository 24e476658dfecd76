//! `fulmar validate`.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use clap::Args;

use super::arguments::MachineArguments;
use super::{Exit, Failure, columns, print, progress};
use crate::exchange::Comm;
use crate::validation::{self, Options, STUDIES, Study, StudyResult, Tier, ValidationError};

#[derive(Args)]
pub struct ValidateArguments {
    /// The studies to run [default: all but the large ones]
    #[arg(value_name = "NAME", group = "choice")]
    names: Vec<String>,
    /// Run only the studies that take seconds
    #[arg(long, group = "choice")]
    quick: bool,
    /// Run the large studies too, which need a GPU or many cores
    #[arg(long, group = "choice")]
    all: bool,
    /// Name the studies, and run none
    #[arg(long, group = "choice")]
    list: bool,
    /// A folder of published grids and measurements, which add checks and curves
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The folder for the plots and validation.csv
    #[arg(long, value_name = "DIR", default_value = "results/validation")]
    out: PathBuf,
    #[command(flatten)]
    pub machine: MachineArguments,
}

pub fn validate(arguments: &ValidateArguments, ranks: Comm, interrupt: &AtomicBool) -> Result<Exit, Failure> {
    let ValidateArguments { data, out, machine, .. } = arguments;
    if arguments.list {
        let row = |study: &Study| [study.name.into(), format!("{:?}", study.tier).to_lowercase(), study.title.into()];
        return print(&columns(&STUDIES.iter().map(row).collect::<Vec<_>>()));
    }
    let failure = |error| match error {
        ValidationError::Run(error) => Failure::of_run(*error, out),
        ValidationError::Interrupted => Failure(Exit::Failed, error.to_string()),
        _ => Failure(Exit::BadInput, error.to_string()),
    };
    let (studies, left_out) = arguments.choose().map_err(failure)?;
    progress::log_to(std::io::stderr, true);
    let options = Options {
        out,
        data: data.as_deref(),
        device: machine.device,
        gpu: machine.gpu_limits(),
        threads: machine.threads,
        ranks,
        interrupt,
    };
    let (mut checks, mut missed) = (0, Vec::new());
    let report = |study: &Study, findings: &StudyResult| {
        checks += findings.checks.iter().filter(|check| check.limit != validation::Limit::None).count();
        missed.extend(findings.checks.iter().filter(|check| !check.passes()).map(|_| study.name));
        // The table is on disk too.
        let _ = print(&describe(study, findings));
    };
    validation::validate(&studies, &options, report).map_err(failure)?;

    let mut text = format!(
        "{} of {checks} checks pass. The table and the plots are in {}\n",
        checks - missed.len(),
        out.display()
    );
    if !left_out.is_empty() {
        let _ = writeln!(text, "Not run: {}. Name them, or pass --all.", left_out.join(", "));
    }
    print(&text)?;
    missed.dedup();
    if missed.is_empty() {
        Ok(Exit::Success)
    } else {
        Err(Failure(Exit::Failed, format!("misses in {}", missed.join(", "))))
    }
}

impl ValidateArguments {
    /// The studies to run, and the names of those that their tier leaves out.
    fn choose(&self) -> Result<(Vec<&'static Study>, Vec<&'static str>), ValidationError> {
        if !self.names.is_empty() {
            return Ok((self.names.iter().map(|name| Study::named(name)).collect::<Result<_, _>>()?, Vec::new()));
        }
        let most = match (self.quick, self.all) {
            (true, _) => Tier::Quick,
            (_, true) => Tier::Large,
            _ => Tier::Standard,
        };
        let (chosen, rest): (Vec<_>, Vec<_>) = STUDIES.iter().partition(|study| study.tier <= most);
        Ok((chosen, rest.iter().map(|study| study.name).collect()))
    }
}

fn describe(Study { name, title, source, .. }: &Study, findings: &StudyResult) -> String {
    let header = ["quantity", "Fulmar", "reference", "difference", "limit", ""].map(String::from);
    let rows: Vec<_> = [header].into_iter().chain(findings.checks.iter().map(|check| check.cells())).collect();
    let absent =
        findings.absent.iter().map(|path| format!("  skipped what needs {}: there is no such file\n", path.display()));
    format!(
        "{name}: {title} ({:.1} s)\nReference: {source}.\n{}{}\n",
        findings.seconds,
        columns(&rows),
        absent.collect::<String>()
    )
}
