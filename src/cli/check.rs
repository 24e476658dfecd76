//! `fulmar check`.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use fulmar::inspect::Report;
use fulmar::runtime::schedule::large_grid;
use tracing::Level;

use super::arguments::CheckArguments;
use super::{Exit, Failure, end_on_signals, print};

pub fn check(arguments: &CheckArguments) -> Result<Exit, Failure> {
    end_on_signals()?;
    let logged = Warnings::collect();
    let loaded = arguments.case.read().and_then(|case| {
        // With the stream closed, the check still goes on.
        let _ = large_grid(&case).map(|cost| writeln!(io::stderr(), "{cost}"));
        case.load()
    });
    let setup = loaded.map_err(|error| Failure::of_case(&error, &arguments.case.out()))?;
    let unreadable = |error| Failure(Exit::Failed, format!("cannot read the grid back: {error}"));
    let mut report = Report::new(&setup).map_err(unreadable)?;
    report.warnings.splice(..0, logged.take());
    print(&if arguments.json { format!("{:#}\n", serde_json::json!(report)) } else { report.to_string() })
}

/// The warnings that are logged while a case loads, which belong in the report.
#[derive(Clone, Default)]
struct Warnings(Arc<Mutex<Vec<String>>>);

impl Warnings {
    fn collect() -> Self {
        let warnings = Self::default();
        let writer = warnings.clone();
        let plain = tracing_subscriber::fmt().with_ansi(false).with_level(false).with_target(false).without_time();
        plain.with_max_level(Level::WARN).with_writer(move || writer.clone()).init();
        warnings
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().expect("no writer has panicked"))
    }
}

/// Each event is written in one piece.
impl Write for Warnings {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        self.0.lock().expect("no writer has panicked").push(String::from_utf8_lossy(event).trim().to_owned());
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
