//! The command line: arguments, signals and exit statuses around [`crate::run`].

mod arguments;
mod bench;
mod check;
mod commands;
mod cst;
mod gradient;
mod mesh;
mod new;
mod optimize;
mod polar;
mod probe;
mod progress;
mod refine;
mod validate;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::{CommandFactory, Parser};
use signal_hook::consts::{SIGINT, SIGTERM, SIGUSR1};

use crate::api::RunError;
use crate::case::{Case, CaseError, RecipeFile};
use crate::exchange::{Comm, Job};
use crate::runtime::Environment;
use crate::solver::Status;
use crate::{output, run};
use arguments::RunArguments;
use commands::{Arguments, Command, Format};
use progress::Progress;

/// The exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Success = 0,
    Failed = 1,
    BadInput = 2,
    StoppedEarly = 3,
    Diverged = 4,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Converged | Status::Finished => Self::Success,
            Status::IterationLimit
            | Status::TimeLimit
            | Status::Interrupted
            | Status::Stalled
            | Status::BeyondStall => Self::StoppedEarly,
            Status::Diverged => Self::Diverged,
        }
    }
}

/// An exit status and the message that explains it.
struct Failure(Exit, String);

/// The `fulmar` command, on this process's arguments. It catches signals, and sets the subscriber of `tracing`.
pub fn command_line() -> ExitCode {
    if let Some(code) = crate::grid::guard_hdf5(&[]) {
        return code;
    }
    // Before MPI starts its threads, and on every rank: a launcher passes a signal to all of them.
    let interrupt = catch_signals().map_err(|error| Failure(Exit::Failed, format!("cannot catch signals: {error}")));
    let command = Arguments::try_parse().map(|arguments| arguments.command);
    let job = if command.as_ref().is_ok_and(Command::uses_ranks) {
        Job::join().map_err(|message| Failure(Exit::BadInput, message))
    } else {
        let Some(job) = Job::first_alone() else { return ExitCode::SUCCESS };
        Ok(job)
    };
    let exit = match (&job, &interrupt) {
        (Ok(job), Ok(interrupt)) => take_part(command, job.ranks(), interrupt),
        (Err(failure), _) | (_, Err(failure)) => failure.report() as u8,
    };
    ExitCode::from(exit)
}

impl Failure {
    fn of_run(error: RunError, out: &Path) -> Self {
        match error {
            RunError::Case(error) => Self::of_case(&error, out),
            RunError::NotConverged(Status::Diverged) => Self(Exit::Diverged, error.to_string()),
            RunError::NotConverged(_) | RunError::LinearSolve { .. } => Self(Exit::StoppedEarly, error.to_string()),
            _ => Self(if error.is_bad_input() { Exit::BadInput } else { Exit::Failed }, error.to_string()),
        }
    }

    /// Writes the folded cells in `out`, if the case was refused for those.
    fn of_case(error: &CaseError, out: &Path) -> Self {
        let ending = match (!error.broken_cells.is_empty()).then(|| output::write_folded(out, &error.broken_cells)) {
            None => String::new(),
            Some(Ok(path)) => format!("\nParaView can show the broken cells from {}", path.display()),
            Some(Err(unwritten)) => format!("\n{unwritten}"),
        };
        Self(Exit::BadInput, format!("{error}{ending}"))
    }

    fn report(&self) -> Exit {
        // With the stream closed, the exit status still tells.
        let _ = writeln!(io::stderr(), "error: {}", self.1);
        self.0
    }
}

/// The master speaks for the job, and every rank ends with its exit status.
fn take_part(command: Result<Command, clap::Error>, ranks: Comm, interrupt: &Arc<AtomicBool>) -> u8 {
    if ranks.rank() > 0 {
        let threads = match command {
            Ok(Command::Run(arguments) | Command::Optimize(arguments)) => arguments.machine.threads,
            Ok(Command::Polar(arguments)) => arguments.run.machine.threads,
            Ok(Command::Refine(arguments)) => arguments.run.machine.threads,
            Ok(Command::Gradient(arguments)) => arguments.run.machine.threads,
            Ok(Command::Validate(arguments)) => arguments.machine.threads,
            Ok(Command::Probe(arguments)) => arguments.machine.threads,
            _ => None,
        };
        return crate::serve(ranks, threads, interrupt.clone()).unwrap_or_else(|error| ranks.abort(error));
    }
    let result = match command {
        Ok(_) if let Err(bad) = Environment::get() => Err(Failure(Exit::BadInput, bad.to_string())),
        Ok(Command::Run(arguments)) => run_case(&arguments, ranks, interrupt),
        Ok(Command::Mesh(arguments)) => mesh::write(&arguments, interrupt).and_then(|text| print(&text)),
        Ok(Command::Cst(arguments)) => cst::fit(&arguments).and_then(|text| print(&text)),
        Ok(Command::Schema { of: Format::Case }) => print(&Case::schema().json()),
        Ok(Command::Schema { of: Format::Recipe }) => print(&RecipeFile::schema().json()),
        Ok(Command::Check(arguments)) => check::check(&arguments),
        Ok(Command::Validate(arguments)) => validate::validate(&arguments, ranks, interrupt),
        Ok(Command::Probe(arguments)) => probe::probe(&arguments, ranks),
        Ok(Command::Polar(arguments)) => polar::polar(&arguments, ranks, interrupt),
        Ok(Command::Refine(arguments)) => refine::refine(&arguments, ranks, interrupt),
        Ok(Command::Gradient(arguments)) => gradient::gradient(&arguments, ranks, interrupt),
        Ok(Command::Optimize(arguments)) => optimize::optimize(&arguments, ranks, interrupt),
        Ok(Command::Bench(arguments)) => bench::bench(&arguments, ranks),
        Ok(Command::New(arguments)) => new::new(&arguments),
        Ok(Command::Completions { shell }) => print(&completions(shell)),
        Err(message) => {
            let _ = message.print();
            Ok(if message.use_stderr() { Exit::BadInput } else { Exit::Success })
        }
    };
    let exit = result.unwrap_or_else(|failure| failure.report()) as u8;
    crate::runtime::shut_down(ranks, exit);
    exit
}

fn run_case(arguments: &RunArguments, ranks: Comm, interrupt: &AtomicBool) -> Result<Exit, Failure> {
    let out = arguments.case.out();
    let case = arguments.case.read().map_err(|error| Failure::of_case(&error, &out))?;
    let options = arguments.options(&out, ranks, interrupt);
    let mut progress = Progress::start(case.settings());
    let summary = run::run(&case, &options, |iteration| progress.show(iteration));
    progress.finish();
    let summary = summary.map_err(|error| Failure::of_run(error, &out))?;
    // A closed pipe must not turn a finished run, whose results are on disk, into a failure.
    let _ = io::stdout().write_all(summary.describe(&out).as_bytes());
    Ok(summary.status.into())
}

/// For a command whose whole result is what it prints.
fn print(text: &str) -> Result<Exit, Failure> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure(Exit::Failed, format!("cannot print: {error}")))
        }
        _ => Ok(Exit::Success),
    }
}

fn columns<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [_; N] = std::array::from_fn(|n| rows.iter().map(|row| row[n].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "fulmar", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// Lets a signal end the program at once again, for as long as the flag stays set.
fn end_on_signals() -> Result<Arc<AtomicBool>, Failure> {
    let armed = Arc::new(AtomicBool::new(true));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&armed))
            .map_err(|error| Failure(Exit::Failed, format!("cannot catch signals: {error}")))?;
    }
    Ok(armed)
}

/// A second signal does no more than the first: `timeout` and job schedulers often deliver one twice.
fn catch_signals() -> io::Result<Arc<AtomicBool>> {
    let caught = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGUSR1] {
        signal_hook::flag::register(signal, Arc::clone(&caught))?;
    }
    Ok(caught)
}
