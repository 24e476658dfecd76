//! A whole run: from a case to a folder of results.

mod march;
mod options;
mod recorder;
mod saving;
mod start;

use std::thread;
use std::time::Instant;

use crate::api::derivatives::{self, Method};
use crate::api::{Context, RunError, Solver, prepare};
use crate::case::{Case, Setup};
use crate::deformation::Deformation;
use crate::model::Coefficient;
use crate::output::report::sensitivity;
use crate::output::{self, Folder, Gradient, ReportData, Summary};
use crate::solver::{Iteration, Outcome, Status};
pub use options::Options;
use recorder::Recorder;
use saving::Saving;
pub(crate) use start::check;

/// Solves a case and writes its results. `watch` sees every iteration.
pub fn run(case: &Case, options: &Options, mut watch: impl FnMut(&Iteration) + Send) -> Result<Summary, RunError> {
    Ok(run_and_show(case, options, &mut watch)?.0)
}

/// The same, with the [derivatives](Solver::gradient) of these coefficients. If the flow or an adjoint does not converge, the
/// flow's results are written, and it is an error.
pub fn gradient(
    case: &Case,
    of: &[&str],
    options: &Options,
    mut watch: impl FnMut(&Iteration) + Send,
) -> Result<(Summary, Vec<Gradient>), RunError> {
    let of = of.iter().map(|name| name.parse()).collect::<Result<Vec<_>, _>>().map_err(RunError::BadCoefficient)?;
    run_with(case, (&of, &|_, _| ()), options, &mut watch).map(|(summary, _, gradients)| (summary, gradients))
}

/// As [`run`], with what its report shows.
pub(crate) fn run_and_show(
    case: &Case,
    options: &Options,
    watch: &mut (dyn FnMut(&Iteration) + Send),
) -> Result<(Summary, ReportData), RunError> {
    run_with(case, (&[], &|_, _| ()), options, watch).map(|(summary, report, _)| (summary, report))
}

/// Adds to a run's summary and report, before they are written.
pub(crate) type Extension<'a> = &'a (dyn Fn(&mut Summary, &mut ReportData) + Sync);

pub(crate) fn run_extended(case: &Case, options: &Options, extend: Extension) -> Result<Summary, RunError> {
    Ok(run_with(case, (&[], extend), options, &mut |_| ())?.0)
}

/// With the gradients of these coefficients.
fn run_with(
    case: &Case,
    (of, extend): (&[Coefficient], Extension),
    options: &Options,
    watch: &mut (dyn FnMut(&Iteration) + Send),
) -> Result<(Summary, ReportData, Vec<Gradient>), RunError> {
    let (started, context) = (Instant::now(), Context::new(options.machine())?);
    context.run(|| {
        let (mut setup, devices) = prepare(case, options.machine(), 1)?;
        if !of.is_empty() {
            derivatives::check(case, &setup.grid, of)?;
            Folder::check_gradients(options.out, case)?;
            Deformation::obstacle(&setup.grid)
                .inspect(|why| tracing::warn!("this grid has no derivatives by its nodes: {why}"));
        }
        let folder = start::claim(case, options)?;
        let origin = start::origin(case, &mut setup, &folder, options.earlier)?;
        let (grid, resumed) = (&setup.grid, start::Resumed::of(&origin));
        tracing::info!("{}-D grid: cells {}, blocks {}", grid.dimensions, grid.cell_count(), grid.blocks.len());
        let mut solver = Solver::on(&context, case, setup.clone(), devices, origin, false, started)?;
        resumed.clear(&folder)?;

        let mut recorder = Recorder::open(&folder, &setup, &mut solver)?;
        let marched = march::march(&mut solver, &mut recorder, options.interrupt, watch);
        let (recorded, status) = (recorder.flush(), marched?);
        let (outcome, mut report) = conclude(&mut solver, status, &mut recorder)?;
        recorded?;
        let gradients = if of.is_empty() { Ok(Vec::new()) } else { solver.gradients(of, Method::Adjoint, &outcome) };
        if let Ok(gradients @ [_, ..]) = gradients.as_deref() {
            output::write_gradients(folder.path(), &setup.grid, gradients)?;
            report.gradients = output::writing(folder.path(), |_| sensitivity::section(&setup.grid, gradients))?;
        }

        let mut summary = solver.summary(&outcome)?;
        extend(&mut summary, &mut report);
        summary.execution.seconds.total = started.elapsed().as_secs_f64();
        let reported = report.report(folder.path(), &summary, &recorder.stages);
        summary.execution.seconds.total = started.elapsed().as_secs_f64();
        summary.write(folder.path()).and(reported)?;
        Ok((summary, report, gradients?))
    })
}

/// Writes the last checkpoint and the results. If one of the two fails, the other is still written.
fn conclude(solver: &mut Solver, status: Status, recorder: &mut Recorder) -> Result<(Outcome, ReportData), RunError> {
    let (folder, setup) = (recorder.folder, recorder.setup);
    if status == Status::Diverged {
        return write_results(solver, recorder, folder, setup);
    }
    thread::scope(|scope| {
        let mut saving = Saving::begin(scope, folder, setup, solver)?;
        saving.feed_all(solver)?;
        let (saved, results) = if matches!(status, Status::Converged | Status::Finished) {
            let results = write_results(solver, recorder, folder, setup);
            (saving.wait(), results)
        } else {
            // A scheduler may be about to kill the job, so nothing competes with the checkpoint.
            (saving.wait(), write_results(solver, recorder, folder, setup))
        };
        saved?;
        results
    })
}

fn write_results(
    solver: &mut Solver,
    recorder: &mut Recorder,
    folder: &Folder,
    setup: &Setup,
) -> Result<(Outcome, ReportData), RunError> {
    let outcome = solver.outcome(true)?;
    output::write_surface(folder.path(), &setup.grid, &outcome.surface)?;
    output::write_layers(folder.path(), setup, solver.boundary_layers())?;
    recorder.write_end(solver, &outcome.surface)?;
    let report = ReportData::gather(folder.path(), setup, &outcome, &mut |slab| solver.flow.fetch(slab))?;
    Ok((outcome, report))
}
