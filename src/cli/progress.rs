//! Progress and logs on standard error: a live bar on a terminal, plain lines elsewhere.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::case::Settings;
use crate::runtime::Environment;
use crate::solver::{Coefficients, Iteration, TimeStepInfo};

/// The bar's length.
const STEPS: u64 = 1000;
/// The least time between two reports of a run in time: on the bar, and as lines.
const BAR_PAUSE: Duration = Duration::from_millis(100);
const LINE_PAUSE: Duration = Duration::from_secs(5);

/// Shows a run's iterations. It has no thread of its own: it draws only when told of one.
#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    /// What fills the bar: orders of magnitude, or the time of the end.
    goal: f64,
    /// When a step in time is next shown.
    due: Instant,
}

impl Progress {
    /// Also routes the log here.
    pub fn start(settings: &Settings) -> Self {
        let style = ProgressStyle::with_template("{msg}\n{wide_bar} {elapsed:>4}").expect("the template is valid");
        let goal = settings.time.as_ref().map_or(settings.solver.residual_drop, |time| time.end);
        let progress = Self { bar: ProgressBar::new(STEPS).with_style(style), goal, due: Instant::now() };
        let writer = progress.clone();
        log_to(move || writer.clone(), !progress.bar.is_hidden());
        progress
    }

    pub fn show(&mut self, step: &Iteration) {
        let (line, done) = match &step.time_step {
            None => steady(step),
            Some(moment) if Instant::now() < self.due && moment.time < self.goal => return,
            Some(moment) => (in_time(step, moment), moment.time),
        };
        let line = format!("{:>5}  {line}", step.iteration);
        if self.bar.is_hidden() {
            // A run goes on if nobody reads its progress.
            let _ = io::stderr().write_all((line + "\n").as_bytes());
        } else {
            self.bar.set_message(line);
            self.bar.set_position((done / self.goal * STEPS as f64) as u64);
        }
        self.due = Instant::now() + if self.bar.is_hidden() { LINE_PAUSE } else { BAR_PAUSE };
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}

/// Routes `tracing` to a stream that ends in standard error, at the level in `FULMAR_LOG`.
pub fn log_to<W: Write>(writer: impl Fn() -> W + Send + Sync + 'static, may_colour: bool) {
    let asked = Environment::get().ok().and_then(|environment| environment.log.clone());
    tracing_subscriber::fmt()
        .with_max_level(LevelFilter::TRACE)
        .with_ansi(may_colour && io::stderr().is_terminal())
        .with_target(false)
        .without_time()
        .log_internal_errors(false)
        .with_writer(writer)
        .finish()
        .with(asked.unwrap_or(Targets::new().with_default(LevelFilter::INFO)))
        .init();
}

/// The line, and the orders of magnitude that count towards the goal.
fn steady(step: &Iteration) -> (String, f64) {
    let residual = step.turbulence_residual.filter(|&other| other > step.residual).unwrap_or(step.residual);
    let grid = if step.level == 0 { String::new() } else { format!("  (coarse grid {})", step.level) };
    let orders = if step.level == 0 { -residual.log10() } else { 0.0 };
    (format!("residual {residual:<9.2e} {}{grid}", forces(step.coefficients)), orders)
}

/// A flow with no walls has no forces to show.
fn in_time(step: &Iteration, moment: &TimeStepInfo) -> String {
    let has_forces = step.coefficients != Coefficients::default();
    let state =
        if has_forces { forces(step.coefficients) } else { format!("kinetic energy {:.7}", moment.kinetic_energy) };
    format!("time {:<11} step {:<9.2e} {state}", moment.time as f32, moment.step)
}

fn forces(Coefficients { cl, cd, cm, .. }: Coefficients) -> String {
    format!("CL {cl:>9.6}  CD {cd:>10.7}  CM {cm:>9.6}")
}

/// Log lines go above the bar.
impl Write for Progress {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bar.suspend(|| io::stderr().write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
