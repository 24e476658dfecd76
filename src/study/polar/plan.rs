//! The points of a sweep, each checked as a case of its own would be before any is solved.

use std::collections::HashSet;

use super::{Goal, MOST_POINTS, Sweep};
use crate::case::{Case, CaseError, Conditions, Setup};
use crate::model::Problem;

/// A Mach number and a goal.
pub(super) type Request = (f64, Goal);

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

impl Task<'_> {
    /// As a run of its own would have it.
    pub fn own_setup(&self) -> Setup {
        let mut setup = Setup { problem: self.problem.clone(), ..self.setup.clone() };
        (setup.settings.flow.alpha, setup.settings.flow.target_cl) =
            (self.problem.flow.alpha, self.problem.flow.target_cl);
        setup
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
    Ok(all.filter(|&request| seen.insert(name(request))).collect())
}

/// Such as `mach-0.7_alpha-2.5`. No two points have the same.
pub(super) fn name((mach, goal): Request) -> String {
    match goal {
        Goal::Alpha(alpha) => format!("mach-{mach:?}_alpha-{alpha:?}"),
        Goal::Cl(cl) => format!("mach-{mach:?}_cl-{cl:?}"),
    }
}

impl Plan {
    /// `loaded` is the case's own set-up.
    pub fn new(case: &Case, loaded: &Setup, points: &[Request]) -> Result<Self, CaseError> {
        let stream = |points: &[Request]| {
            let at_mach = Conditions { mach: points[0].0, target_cl: None, ..case.conditions() };
            let setup = case.at(at_mach)?.load_after(loaded)?;
            let problem = |&(_, goal): &Request| {
                let conditions = match goal {
                    Goal::Alpha(alpha) => Conditions { alpha, ..at_mach },
                    Goal::Cl(cl) => Conditions { target_cl: Some(cl), ..at_mach },
                };
                Ok((goal, case.at(conditions)?.load_after(&setup)?.problem))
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
