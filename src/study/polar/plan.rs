//! The points of a sweep, each checked as a case of its own would be before any is solved.

use std::collections::HashSet;

use super::{Goal, MOST_POINTS, Sweep};
use crate::case::{Case, CaseError, Setup};
use crate::inspect;
use crate::model::{Condition, Problem};
use crate::output::{Execution, ForceStatistics, Summary};
use crate::solver::{Iteration, Outcome};

/// A Mach number and a goal.
pub(super) type Request = (f64, Goal);

pub(super) struct Plan {
    /// For each Mach number: a set-up with the grid, and the problem of each goal.
    streams: Vec<(Setup, Vec<(Goal, Problem)>)>,
    /// The warnings that hold for all points.
    warnings: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub mach: f64,
    pub goal: Goal,
    /// At the task's Mach number, but at any angle.
    pub setup: &'a Setup,
    pub problem: &'a Problem,
    shared_warnings: &'a [String],
}

impl Task<'_> {
    /// As a run of its own would have it.
    pub fn own_setup(&self) -> Setup {
        let mut setup = Setup { problem: self.problem.clone(), ..self.setup.clone() };
        (setup.settings.flow.alpha, setup.settings.flow.target_cl) =
            (self.problem.flow.alpha, self.problem.flow.target_cl);
        setup
    }

    /// Those that a run of its own would give.
    pub fn warnings(&self, outcome: &Outcome, steps: &[Iteration]) -> Vec<String> {
        let (setup, mut tally) = (self.own_setup(), ForceStatistics::default());
        steps.iter().for_each(|step| tally.add(step, None));
        let before = [self.shared_warnings, &inspect::warnings(&setup)].concat();
        Summary::new(&setup, outcome, Execution::default()).after(None, &tally, before).warnings
    }
}

/// In the user's order, each once.
pub(super) fn points(case: &Case, sweep: &Sweep) -> Result<Vec<Request>, CaseError> {
    let flow = &case.settings().flow;
    let mut goals: Vec<_> = sweep
        .alpha
        .iter()
        .map(|alpha| Goal::Alpha(alpha + 0.0))
        .chain(sweep.cl.iter().map(|cl| Goal::Cl(cl + 0.0)))
        .collect();
    goals.extend(goals.is_empty().then(|| flow.target_cl.map_or(Goal::Alpha(flow.alpha), Goal::Cl)));
    let machs = if sweep.mach.is_empty() { &[flow.mach] } else { &sweep.mach[..] };
    if machs.len().saturating_mul(goals.len()) > MOST_POINTS {
        return Err(case.refusal("flow", &format!("a polar can have at most {MOST_POINTS} points")));
    }
    let (all, mut seen) = (machs.iter().flat_map(|&mach| goals.iter().map(move |&goal| (mach, goal))), HashSet::new());
    Ok(all.filter(|&wish| seen.insert(name(wish))).collect())
}

/// Such as `mach-0.7_alpha-2.5`. No two points have the same.
pub(super) fn name((mach, goal): Request) -> String {
    match goal {
        Goal::Alpha(alpha) => format!("mach-{mach:?}_alpha-{alpha:?}"),
        Goal::Cl(cl) => format!("mach-{mach:?}_cl-{cl:?}"),
    }
}

impl Plan {
    /// `loaded` is the case's own set-up, and `warnings` are those that making it gave.
    pub fn new(case: &Case, loaded: &Setup, points: &[Request], warnings: Vec<String>) -> Result<Self, CaseError> {
        // A generator sets its inflow from the Mach number, and its wall spacing from the Reynolds number.
        let has_inflow = loaded
            .grid
            .boundaries
            .iter()
            .any(|boundary| matches!(boundary.condition, Condition::Inflow { .. } | Condition::SupersonicInflow));
        let follows_mach =
            case.settings().grid.file.is_none() && (has_inflow || case.settings().flow.altitude.is_some());
        let stream = |points: &[Request]| {
            let case = case.with(&[&format!("flow.mach={:?}", points[0].0)])?;
            let plain = case.clone().without_target();
            let setup = if follows_mach { plain.load()? } else { plain.load_on(loaded)? };
            let problem = |&(_, goal): &Request| {
                let case = match goal {
                    Goal::Alpha(alpha) => case.with(&[&format!("flow.alpha={alpha:?}")])?.without_target(),
                    Goal::Cl(cl) => case.with(&[&format!("flow.target_cl={cl:?}")])?,
                };
                Ok((goal, case.load_on(&setup)?.problem))
            };
            let mut problems = points.iter().map(problem).collect::<Result<Vec<_>, CaseError>>()?;
            problems.sort_by(|a, b| a.0.partial_cmp(&b.0).expect("checked goals are numbers"));
            Ok((setup, problems))
        };
        Ok(Self { streams: points.chunk_by(|a, b| a.0 == b.0).map(stream).collect::<Result<_, _>>()?, warnings })
    }

    /// Neighbours follow one another.
    pub fn in_solving_order(&self) -> impl Iterator<Item = Task<'_>> {
        let shared_warnings = &self.warnings;
        self.streams.iter().flat_map(move |(setup, problems)| {
            problems.iter().map(move |(goal, problem)| Task {
                mach: problem.flow.mach,
                goal: *goal,
                setup,
                problem,
                shared_warnings,
            })
        })
    }
}
