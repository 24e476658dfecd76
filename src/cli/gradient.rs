//! `fulmar gradient`.

use std::sync::atomic::AtomicBool;

use clap::Args;

use super::arguments::RunArguments;
use super::progress::Progress;
use super::{Exit, Failure, columns, print};
use crate::exchange::Comm;
use crate::output::Gradient;
use crate::run;

#[derive(Args)]
pub struct GradientArguments {
    #[command(flatten)]
    pub run: RunArguments,
    /// The coefficients: cl, cd, cm, cd_pressure, cd_viscous, cy, roll, yaw or heat; for one wall, such as cl:flap
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "cd,cl")]
    of: Vec<String>,
}

pub fn gradient(
    GradientArguments { run, of }: &GradientArguments,
    ranks: Comm,
    interrupt: &AtomicBool,
) -> Result<Exit, Failure> {
    let (out, of) = (run.case.out(), Vec::from_iter(of.iter().map(String::as_str)));
    let case = run.case.read().map_err(|error| Failure::of_case(&error, &out))?;
    let mut progress = Progress::start(case.settings());
    let found = run::gradient(&case, &of, &run.options(&out, ranks, interrupt), |iteration| progress.show(iteration));
    progress.finish();
    let (summary, gradients) = found.map_err(|error| Failure::of_run(error, &out))?;
    let number = |value: Option<f64>| value.map_or("-".into(), |value| format!("{value:>14.7e}"));
    let row = |own: &Gradient| {
        let [value, alpha, mach, reynolds] =
            [Some(own.value), Some(own.alpha), Some(own.mach), own.reynolds].map(number);
        [
            own.of.clone(),
            value,
            alpha,
            mach,
            reynolds,
            format!("{:.1} orders in {}", own.residual_drop, own.linear_iterations),
        ]
    };
    let titles = ["", "value", "per degree", "by Mach", "by Reynolds", "adjoint"].map(String::from);
    let table = columns(&Vec::from_iter([titles].into_iter().chain(gradients.iter().map(row))));
    let _ = print(&format!("{}\n{table}The derivatives are in gradients.json.\n", summary.describe(&out)));
    Ok(Exit::Success)
}
