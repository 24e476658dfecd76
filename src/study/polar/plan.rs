//! The points of a sweep, each checked as a case of its own would be before any is solved.

use std::collections::HashSet;

use super::{Goal, MOST_POINTS, Sweep};
use crate::case::{Case, CaseError, Condition, Problem, Setup};

/// A Mach number and a goal.
pub(super) type Wish = (f64, Goal);

pub(super) struct Plan {
    /// For each Mach number: a set-up with the grid, and the problem of each goal.
    streams: Vec<(Setup, Vec<(Goal, Problem)>)>,
}

#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub mach: f64,
    pub goal: Goal,
    /// At the task's Mach number, but at any angle.
    pub setup: &'a Setup,
    pub problem: &'a Problem,
}

/// In the user's order, each once.
pub(super) fn points(case: &Case, sweep: &Sweep) -> Result<Vec<Wish>, CaseError> {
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
pub(super) fn name((mach, goal): Wish) -> String {
    match goal {
        Goal::Alpha(alpha) => format!("mach-{mach:?}_alpha-{alpha:?}"),
        Goal::Cl(cl) => format!("mach-{mach:?}_cl-{cl:?}"),
    }
}

impl Plan {
    /// `loaded` is the case's own set-up.
    pub fn new(case: &Case, loaded: &Setup, points: &[Wish]) -> Result<Self, CaseError> {
        // A generator sets its inflow from the Mach number, and its wall spacing from the Reynolds number.
        let has_inflow = loaded
            .grid
            .boundaries
            .iter()
            .any(|boundary| matches!(boundary.condition, Condition::Inflow { .. } | Condition::SupersonicInflow));
        let follows_mach =
            case.settings().grid.file.is_none() && (has_inflow || case.settings().flow.altitude.is_some());
        let stream = |points: &[Wish]| {
            let case = case.with(&[&format!("flow.mach={:?}", points[0].0)])?;
            let plain = case.clone().without_target();
            let setup = if follows_mach { plain.load()? } else { plain.load_on(loaded)? };
            let problem = |&(_, goal): &Wish| {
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
        Ok(Self { streams: points.chunk_by(|a, b| a.0 == b.0).map(stream).collect::<Result<_, _>>()? })
    }

    /// Neighbours follow one another.
    pub fn in_solving_order(&self) -> impl Iterator<Item = Task<'_>> {
        self.streams.iter().flat_map(|(setup, problems)| {
            problems.iter().map(move |(goal, problem)| Task { mach: problem.flow.mach, goal: *goal, setup, problem })
        })
    }
}
