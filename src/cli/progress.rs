//! Progress and logs on standard error: a live bar on a terminal, plain lines elsewhere.

use std::io::{self, IsTerminal, Write};

use fulmar::solver::Iteration;
use indicatif::{ProgressBar, ProgressStyle};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

/// The bar's steps per order of magnitude.
const STEPS: f64 = 100.0;

/// Shows a run's iterations. It has no thread of its own: it draws only when told of one.
#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
}

impl Progress {
    /// Also routes `tracing` here, at the level in `FULMAR_LOG`. The bar is full after `orders` orders of magnitude.
    pub fn start(orders: f64) -> Self {
        let style = ProgressStyle::with_template("{msg}\n{wide_bar} {elapsed:>4}").expect("the template is valid");
        let progress = Self { bar: ProgressBar::new((orders * STEPS) as u64).with_style(style) };
        let filter = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).with_env_var("FULMAR_LOG");
        let writer = progress.clone();
        tracing_subscriber::fmt()
            .with_env_filter(filter.from_env_lossy())
            .with_ansi(io::stderr().is_terminal() && !progress.bar.is_hidden())
            .with_target(false)
            .without_time()
            .log_internal_errors(false)
            .with_writer(move || writer.clone())
            .init();
        progress
    }

    pub fn show(&self, step: &Iteration) {
        let residual = step.turbulence_residual.filter(|&other| other > step.residual).unwrap_or(step.residual);
        let grid = if step.level == 0 { String::new() } else { format!("  (coarse grid {})", step.level) };
        let line = format!(
            "{:>5}  residual {residual:<9.2e} CL {:>9.6}  CD {:>10.7}  CM {:>9.6}{grid}",
            step.iteration, step.coefficients.cl, step.coefficients.cd, step.coefficients.cm
        );
        if self.bar.is_hidden() {
            // A run goes on if nobody reads its progress.
            let _ = io::stderr().write_all((line + "\n").as_bytes());
        } else {
            let orders = if step.level == 0 { -residual.log10() } else { 0.0 };
            self.bar.set_message(line);
            self.bar.set_position((orders * STEPS) as u64);
        }
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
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
