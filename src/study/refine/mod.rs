//! A grid-convergence study: one case on a family of nested grids.

mod estimate;
mod report;

use std::fs;
use std::path::PathBuf;

use serde::{Serialize, Serializer};

use super::warnings;
use crate::api::RunError;
use crate::case::{Case, CaseError};
use crate::output::{self, Folder, FolderError, OutputError, OwnedFile, Summary, removing, replacing};
use crate::ownership;
use crate::run::{self, Options};
use crate::runtime::schedule::Forecast;
use crate::solver::{Coefficients, Iteration, Status};
use crate::warnings::Warnings;

pub use estimate::{Convergence, Estimate};

const TABLE: &str = "refine.csv";
const RECORD: &str = "refine.json";
const LEVELS: std::ops::RangeInclusive<usize> = 3..=8;

/// Which grids to take.
#[derive(Clone, Copy, Debug)]
pub struct Family {
    /// From 3 to 8.
    pub levels: usize,
    /// How many of them are finer than the case's own, which only a generator can make. By default one in 2-D, and none
    /// in 3-D.
    pub finer: Option<usize>,
}

/// One grid of a study.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Level {
    /// Of its own results, from the study's.
    pub folder: String,
    /// Of its run.
    #[serde(flatten)]
    pub summary: Summary,
}

/// The content of `refine.json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Refinement {
    /// From the coarsest. A study ends at a grid on which it is interrupted.
    pub levels: Vec<Level>,
    /// By the name of the coefficient, from the three finest grids. There are none unless those have converged.
    #[serde(serialize_with = "as_map")]
    pub estimates: Vec<(&'static str, Estimate)>,
    /// Those of all grids, each once.
    pub warnings: Vec<String>,
    /// The path of `report.html`.
    #[serde(skip)]
    pub report: PathBuf,
}

/// Runs the case on each grid, in a folder of its own, and writes the study. `watch` sees every iteration.
pub fn refine(
    case: &Case,
    family: Family,
    options: &Options,
    watch: impl FnMut(&Iteration) + Send,
) -> Result<Refinement, RunError> {
    // So that the log has a warning once, and not for every grid.
    Warnings::new().during(|| solve_family(case, family, options, watch))
}

fn solve_family(
    case: &Case,
    family: Family,
    options: &Options,
    mut watch: impl FnMut(&Iteration) + Send,
) -> Result<Refinement, RunError> {
    super::require_steady(case, "a grid-convergence study")?;
    let cases = cases(case, family)?;
    let threads = vec![options.threads.map_or(options.ranks.default_threads(), usize::from); options.ranks.count()];
    Forecast::of_family(&cases[0].load()?, cases.len(), options.device, &threads).announce("the whole study");
    let names: Vec<_> = (1..=cases.len()).rev().map(|level| format!("level-{level}")).collect();
    let (tables, report) = ([TABLE, RECORD].map(|name| options.out.join(name)), OwnedFile::REFINE.place(options.out));
    let stale: Vec<_> = tables.iter().cloned().chain(OwnedFile::REFINE.found(options.out)).collect();
    ownership::check_all(&[&tables[..], &[report]].concat(), &stale, &case.inputs()).map_err(FolderError::from)?;
    // A study that is refused leaves no folder behind.
    let claim = || Folder::claim_for(options.out, options.earlier, &[TABLE, RECORD]);
    let held = options.out.exists().then(claim).transpose()?;
    for (case, name) in cases.iter().zip(&names) {
        run::check(case, &Options { out: &options.out.join(name), ..*options })?;
    }
    let folder = held.map_or_else(claim, Ok)?;
    folder.try_writing(&[TABLE.into()])?;
    let (mut stale, mut levels, mut exhibits) = (Some(stale), Vec::new(), Vec::new());
    for (case, name) in cases.iter().zip(names) {
        let (summary, shown) =
            run::run_and_show(case, &Options { out: &folder.path().join(&name), ..*options }, &mut watch)?;
        stale.take().into_iter().flatten().try_for_each(|path| removing(&path))?;
        let is_interrupted = summary.status == Status::Interrupted;
        levels.push(Level { folder: name, summary });
        exhibits.push(shown);
        if is_interrupted {
            break;
        }
    }
    let finest = levels.last_chunk::<3>().filter(|finest| {
        levels.len() == cases.len() && finest.iter().all(|level| level.summary.status == Status::Converged)
    });
    let estimates = finest.map_or(Vec::new(), |finest| {
        let values = finest.each_ref().map(|level| coefficients(&level.summary));
        values[0]
            .iter()
            .enumerate()
            .map(|(n, (name, _))| (*name, Estimate::new(values.each_ref().map(|values| values[n].1))))
            .collect()
    });
    let warnings =
        warnings::merged(levels.iter().map(|of| (format!("{} cells", of.summary.cells), &of.summary.warnings)));
    let mut study = Refinement { levels, estimates, warnings, report: PathBuf::new() };
    study.report = report::write(folder.path(), &study, case.settings(), &exhibits)?;
    study.write(&folder)?;
    Ok(study)
}

/// From the coarsest.
fn cases(case: &Case, Family { levels, finer }: Family) -> Result<Vec<Case>, CaseError> {
    let refusal = |message: &str| Err(case.refusal("grid", message));
    if !LEVELS.contains(&levels) || finer.is_some_and(|finer| finer >= levels) {
        return refusal(&format!(
            "a study has {} to {} grids, and the case's own is one of them",
            LEVELS.start(),
            LEVELS.end()
        ));
    }
    let Some(cells) = case.generated_cells()? else {
        let (own, with) =
            (case.settings().grid.coarsen.unwrap_or(0), |times| case.with(&[&format!("grid.coarsen={times}")]));
        let Some(finest) = own.checked_sub(finer.unwrap_or(0)) else {
            return refusal("a grid file cannot be made finer");
        };
        return (finest..finest + levels).rev().map(with).collect();
    };
    let finer = finer.unwrap_or(usize::from(cells.iter().filter(|&&count| count > 1).count() < 3));
    let coarser = levels - 1 - finer;
    if cells.iter().any(|&count| count > 1 && (count % (1 << coarser) != 0 || count >> coarser < 2)) {
        return refusal(&format!(
            "the cells {cells:?} cannot be halved {coarser} time(s): take multiples of {}, from {} on",
            1 << coarser,
            2 << coarser
        ));
    }
    let scaled = |level: usize| {
        Vec::from_iter(
            cells.iter().map(|&count| if count > 1 { (count >> coarser).saturating_mul(1 << level) } else { 1 }),
        )
    };
    (0..levels).map(|level| case.with(&[&format!("grid.cells={:?}", scaled(level))])).collect()
}

/// With a target, the angle takes the place of the lift. With sideslip, the lateral ones follow.
fn coefficients(summary: &Summary) -> Vec<(&'static str, f64)> {
    let (Coefficients { cl, cd, cd_pressure, cd_viscous, cm }, flow, body) =
        (summary.forces, &summary.case.flow, summary.loads.total.whole.body);
    let first = flow.target_cl.map_or(("cl", cl), |_| ("alpha", summary.alpha));
    let lateral = [("cy", body.side), ("roll", body.roll), ("yaw", body.yaw)].into_iter().filter(|_| flow.beta != 0.0);
    [first, ("cd", cd), ("cd_pressure", cd_pressure), ("cd_viscous", cd_viscous), ("cm", cm)]
        .into_iter()
        .chain(lateral)
        .collect()
}

impl Refinement {
    /// How it ended, and what to beware of.
    pub fn verdict(&self) -> Vec<String> {
        let failed = self.levels.iter().filter(|level| level.summary.status != Status::Converged);
        let mut lines: Vec<_> =
            failed.map(|level| format!("On {} cells: {}", level.summary.cells, level.summary.headline())).collect();
        let names = |is: fn(Convergence) -> bool| {
            Vec::from_iter(self.estimates.iter().filter(|(_, of)| is(of.convergence)).map(|(name, _)| *name)).join(", ")
        };
        let (rough, unsettled) = (
            names(|is| !matches!(is, Convergence::Asymptotic | Convergence::Unchanged)),
            names(|is| matches!(is, Convergence::Oscillating | Convergence::Diverging)),
        );
        lines.insert(0, match (self.estimates.is_empty(), rough.is_empty()) {
            (true, _) => "There is no estimate: the three finest grids have not all converged.".into(),
            (_, true) => "The grids are in the asymptotic range.".into(),
            _ => format!("The grids are not in the asymptotic range for {rough}: those intervals are wider, with a safety factor of 3."),
        });
        lines.extend(
            (!unsettled.is_empty()).then(|| format!("No limit can be found for {unsettled}: take finer grids.")),
        );
        lines
    }

    fn write(&self, folder: &Folder) -> Result<(), OutputError> {
        let rows = output::rows(|rows| {
            rows.write_record(
                "coefficient,finest,order,extrapolated,error,gci,low,high,convergence,warnings".split(','),
            )?;
            self.estimates.iter().try_for_each(|(name, of)| {
                rows.serialize((
                    name,
                    of.finest,
                    of.order,
                    of.extrapolated,
                    of.error,
                    of.gci,
                    of.interval,
                    of.convergence,
                    warnings::in_cell(&self.warnings),
                ))
            })
        });
        replacing(&folder.path().join(TABLE), |path| fs::write(path, rows))?;
        replacing(&folder.path().join(RECORD), |path| fs::write(path, serde_json::to_string_pretty(self)? + "\n"))
    }
}

fn as_map<S: Serializer>(estimates: &[(&str, Estimate)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(estimates.iter().copied())
}
