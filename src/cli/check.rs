//! `fulmar check`.

use std::io::{self, Write};

use super::arguments::CheckArguments;
use super::{Exit, Failure, end_on_signals, print};
use crate::inspect::Report;
use crate::runtime::schedule::large_grid;
use crate::warnings::Warnings;

pub fn check(arguments: &CheckArguments) -> Result<Exit, Failure> {
    end_on_signals()?;
    let load = || {
        arguments.case.read().and_then(|case| {
            // With the stream closed, the check still goes on.
            let _ = large_grid(&case).map(|cost| writeln!(io::stderr(), "{cost}"));
            case.load()
        })
    };
    let (loaded, logged) = Warnings::of(load);
    let setup = loaded.map_err(|error| Failure::of_case(&error, &arguments.case.out()))?;
    let unreadable = |error| Failure(Exit::Failed, format!("cannot read the grid back: {error}"));
    let mut report = Report::new(&setup).map_err(unreadable)?;
    report.warnings.splice(..0, logged);
    print(&if arguments.json { format!("{:#}\n", serde_json::json!(report)) } else { report.to_string() })
}
