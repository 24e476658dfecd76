//! The command line: arguments, signals and exit statuses around [`fulmar::run`].

mod arguments;
mod launcher;
mod progress;
mod verdict;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::Parser;
use fulmar::case::Case;
use fulmar::run::{self, Options, RunError};
use fulmar::solver::Status;
use signal_hook::consts::{SIGINT, SIGTERM, SIGUSR1};

use arguments::{Arguments, Command, RunArguments};
use progress::Progress;

/// The exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Converged = 0,
    Failed = 1,
    BadInput = 2,
    StoppedEarly = 3,
    Diverged = 4,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Converged => Self::Converged,
            Status::IterationLimit | Status::TimeLimit | Status::Interrupted | Status::Stalled => Self::StoppedEarly,
            Status::Diverged => Self::Diverged,
        }
    }
}

/// An exit status and the message that explains it.
struct Failure(Exit, String);

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        Self(if error.is_bad_input() { Exit::BadInput } else { Exit::Failed }, error.to_string())
    }
}

pub fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Run(arguments) => run_case(&arguments),
        Command::Check { .. } => {
            Err(Failure(Exit::BadInput, "this command is not supported by this version: it has `fulmar run`".into()))
        }
    };
    let exit = result.unwrap_or_else(|Failure(exit, message)| {
        // With the stream closed, the exit status still tells.
        let _ = writeln!(io::stderr(), "error: {message}");
        exit
    });
    ExitCode::from(exit as u8)
}

fn run_case(arguments: &RunArguments) -> Result<Exit, Failure> {
    launcher::require_one_rank().map_err(|message| Failure(Exit::BadInput, message))?;
    let interrupt = catch_signals().map_err(|error| Failure(Exit::Failed, format!("cannot catch signals: {error}")))?;
    let overrides: Vec<&str> = arguments.set.iter().map(String::as_str).collect();
    let case = Case::read(&arguments.case, &overrides).map_err(RunError::from)?;
    let out = arguments.out();
    let options = Options {
        out: &out,
        earlier: arguments.earlier(),
        device: arguments.device,
        threads: arguments.threads,
        interrupt: &interrupt,
    };

    let progress = Progress::start(case.settings().solver.residual_drop);
    let summary = run::run(&case, &options, |iteration| progress.show(iteration));
    progress.finish();
    let summary = summary?;
    // A closed pipe must not turn a finished run, whose results are on disk, into a failure.
    let _ = io::stdout().write_all(verdict::describe(&summary, &out).as_bytes());
    Ok(summary.status.into())
}

/// A second signal does no more than the first: `timeout` and job schedulers often deliver one twice.
fn catch_signals() -> io::Result<Arc<AtomicBool>> {
    let caught = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGUSR1] {
        signal_hook::flag::register(signal, Arc::clone(&caught))?;
    }
    Ok(caught)
}
