//! A polar's files. `polar.jsonl` gains a line as each point ends, and is what a polar resumes from; `polar.csv` is made
//! from it.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use super::plan::{Task, name};
use super::point::Request;
use super::stream::Variation;
use super::{Goal, Point, export};
use crate::api::RunError;
use crate::case::{Case, Settings, Setup};
use crate::output::checkpoint::Identity;
use crate::output::{
    self, Earlier, Folder, FolderError, Loads, OutputError, OwnedFile, Profile, Summary, removing, replacing,
    unless_absent, writing,
};
use crate::ownership;
use crate::run::Options;
use crate::solver::{Outcome, Status};
use crate::study::warnings;

const TABLE: &str = "polar.csv";
const RECORDS: &str = "polar.jsonl";
const SURFACES: &str = "polar";
const FORMAT: u32 = 1;
const HEADER: &str = "mach,alpha,cl,cd,cm,status,cd_pressure,cd_viscous,cy,roll,yaw,target_cl,residual_drop,iterations,\
                      linear_iterations,start,seconds,surface,separated_fraction,warnings,reynolds,beta,\
                      flap,hinge_moment,transition_upper,transition_lower";
/// Rewriting the table takes at most this share of the time.
const EFFORT: u32 = 20;

pub(super) struct PolarLog<'a> {
    folder: Folder,
    records: File,
    settings: &'a Settings,
    /// The names of the rows, and the points that have ended.
    rows: Vec<String>,
    points: HashMap<String, Point>,
    due: Instant,
    watch: &'a mut (dyn FnMut(&Point) + Send),
}

impl<'a> PolarLog<'a> {
    pub fn open(
        options: &Options,
        case: &'a Case,
        setup: &Setup,
        (wanted, exports): (&[Request], Vec<PathBuf>),
        watch: &'a mut (dyn FnMut(&Point) + Send),
    ) -> Result<Self, RunError> {
        let (out, inputs) = (options.out, case.inputs());
        let named =
            [out.join(TABLE), out.join(RECORDS), OwnedFile::POLAR.place(out), OwnedFile::CHARACTERISTICS.place(out)];
        let written: Vec<_> =
            named.into_iter().chain(exports).chain(wanted.iter().map(|&request| out.join(surface(request)))).collect();
        let mut stale: Vec<_> = OwnedFile::POLAR.found(out).chain(OwnedFile::CHARACTERISTICS.found(out)).collect();
        ownership::check_all(&written, &stale, &inputs).map_err(FolderError::from)?;
        let folder = Folder::claim_for(options.out, options.earlier, &[TABLE, RECORDS])?;
        let (path, mut text) = (folder.path().join(RECORDS), String::new());
        writing(&path, |path| {
            unless_absent(fs::read(path).map(|bytes| text = String::from_utf8_lossy(&bytes).into_owned()))
        })?;
        // A kill may have cut the last line short.
        let mut earlier: Vec<Point> = text.lines().skip(1).filter_map(|line| serde_json::from_str(line).ok()).collect();
        let identity = writing(&path, |_| Identity::of_sweep(case, setup))?;
        if options.earlier == Earlier::Overwrite {
            stale.extend(export::all_paths(out, earlier.iter().map(|point| point.request().0)));
            stale.extend(earlier.drain(..).map(|point| out.join(surface(point.request()))));
            ownership::check_all(&[], &stale, &inputs).map_err(FolderError::from)?;
        } else if let Some(head) = text.lines().next() {
            let difference = match serde_json::from_str::<(u32, Identity)>(head) {
                Ok((FORMAT, then)) => then.difference(&identity),
                _ => Some(format!("{RECORDS} is damaged, or of a later version")),
            };
            difference.map_or(Ok(()), |difference| Err(FolderError::Foreign(options.out.to_owned(), difference)))?;
        }
        folder.try_writing(&[RECORDS.into(), surface(wanted[0])])?;
        stale.iter().try_for_each(|path| removing(path))?;
        let lines: String = [line(&(FORMAT, identity))].into_iter().chain(earlier.iter().map(line)).collect();
        replacing(&path, |path| fs::write(path, lines).and(File::open(path)?.sync_all()))?;
        let records = writing(&path, |path| File::options().append(true).open(path))?;

        let named = |point: &Point| name(point.request());
        let mut seen: HashSet<_> = wanted.iter().copied().map(name).collect();
        let rows = earlier
            .iter()
            .map(named)
            .filter(|name| seen.insert(name.clone()))
            .chain(wanted.iter().copied().map(name))
            .collect();
        let points = earlier.into_iter().map(|point| (named(&point), point)).collect();
        let mut log = Self { folder, records, settings: case.settings(), rows, points, due: Instant::now(), watch };
        log.tabulate()?;
        Ok(log)
    }

    pub fn has_converged(&self, request: Request) -> bool {
        self.points.get(&name(request)).is_some_and(|point| point.status == Status::Converged)
    }

    pub fn add(&mut self, task: &Task, outcome: &Outcome, summary: Summary, seconds: f64) -> Result<(), OutputError> {
        let &Outcome { status, alpha, iterations, linear_iterations, coefficients, is_warm, .. } = outcome;
        let has_flow = status != Status::Diverged && (coefficients.cl + coefficients.cd + coefficients.cm).is_finite();
        let point = Point {
            mach: task.stream.mach,
            variation: task.stream.variation,
            goal: task.goal,
            status,
            alpha: if alpha.is_finite() { alpha } else { task.problem.flow.alpha },
            forces: has_flow.then_some(coefficients),
            loads: has_flow.then(|| Loads::new(task.setup, outcome)),
            residual_drop: Some(outcome.residual_drop).filter(|drop| drop.is_finite()),
            iterations,
            linear_iterations,
            is_warm,
            separated_fraction: has_flow.then_some(outcome.separated_fraction),
            lift_peak: outcome.lift_peak,
            transition: summary.transition,
            hinge_moment: summary.hinge_moment.filter(|_| has_flow),
            warnings: summary.warnings,
            seconds,
            profile: Profile::middle(task.setup, &outcome.surface).filter(|_| has_flow),
        };
        output::write_faces(
            &self.folder.path().join(surface((task.stream, task.goal))),
            &task.setup.grid,
            &outcome.surface,
        )?;
        writing(&self.folder.path().join(RECORDS), |_| self.records.write_all(line(&point).as_bytes()))?;
        (self.watch)(&point);
        self.points.insert(name((task.stream, task.goal)), point);
        if Instant::now() < self.due { Ok(()) } else { self.tabulate() }
    }

    /// Gives the points in the order of the rows, and the number that have not ended.
    pub fn close(mut self) -> Result<(Vec<Point>, usize), OutputError> {
        self.tabulate()?;
        let unsolved = self.rows.len() - self.points.len();
        Ok((self.rows.iter().filter_map(|name| self.points.remove(name)).collect(), unsolved))
    }

    fn tabulate(&mut self) -> Result<(), OutputError> {
        let started = Instant::now();
        let rows = output::rows(|rows| {
            rows.write_record(HEADER.split(','))?;
            for point @ &Point { mach, alpha, status, residual_drop, iterations, linear_iterations, seconds, .. } in
                self.rows.iter().filter_map(|name| self.points.get(name))
            {
                let forces =
                    point.forces.map_or([None; 5], |of| [of.cl, of.cd, of.cm, of.cd_pressure, of.cd_viscous].map(Some));
                let lateral = point
                    .loads
                    .as_ref()
                    .map(|loads| loads.total.whole.body)
                    .map_or([None; 3], |of| [of.side, of.roll, of.yaw].map(Some));
                let (target, start) = (
                    if let Goal::Cl(cl) = point.goal { Some(cl) } else { None },
                    if point.is_warm { "warm" } else { "cold" },
                );
                let work = (residual_drop, iterations, linear_iterations, start, seconds);
                let Variation { reynolds, beta, flap } = point.variation.or(self.settings);
                rows.serialize((
                    mach,
                    alpha,
                    &forces[..3],
                    status,
                    &forces[3..],
                    lateral,
                    target,
                    work,
                    surface(point.request()),
                    point.separated_fraction,
                    warnings::in_cell(&point.warnings),
                    [reynolds, beta, flap, point.hinge_moment],
                    point.transition.map_or([None; 2], |at| [Some(at.upper), Some(at.lower)]),
                ))?;
            }
            Ok(())
        });
        replacing(&self.folder.path().join(TABLE), |path| fs::write(path, rows))?;
        self.due = started + EFFORT * started.elapsed();
        Ok(())
    }
}

/// From the results folder.
fn surface(request: Request) -> PathBuf {
    [SURFACES, &(name(request) + ".csv")].iter().collect()
}

fn line(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("its keys are text") + "\n"
}
