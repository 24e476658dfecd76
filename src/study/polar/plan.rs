//! The points of a sweep, each checked as a case of its own would be before any is solved.

use std::collections::HashSet;

use super::point::Request;
use super::stream::{Stream, Variation};
use super::{Goal, MOST_POINTS, Sweep};
use crate::case::{Case, CaseError, Conditions, Setup};
use crate::model::Problem;

pub(super) struct Plan {
    streams: Vec<Curve>,
}

/// A stream, a set-up with its grid, and the problem of each goal.
struct Curve(Stream, Setup, Vec<(Goal, Problem)>);

#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub stream: Stream,
    pub goal: Goal,
    /// In the task's stream, but at any angle.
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
    let given = |values: &[f64]| {
        if values.is_empty() { vec![None] } else { Vec::from_iter(values.iter().map(|value| Some(value + 0.0))) }
    };
    let [flaps, reynolds, betas] = [&sweep.flap, &sweep.reynolds, &sweep.beta].map(|values| given(values));
    let counts = [flaps.len(), reynolds.len(), betas.len(), machs.len(), goals.len()];
    if counts.into_iter().fold(1, usize::saturating_mul) > MOST_POINTS {
        return Err(case.refusal("flow", &format!("a polar can have at most {MOST_POINTS} points")));
    }
    let request = |(flap, re, beta, mach, goal): (usize, usize, usize, usize, usize)| {
        let variation = Variation { reynolds: reynolds[re], beta: betas[beta], flap: flaps[flap] };
        (Stream { mach: machs[mach], variation }, goals[goal])
    };
    let (all, mut seen) = (ndarray::indices(counts).into_iter().map(request), HashSet::new());
    Ok(all.filter(|&request| seen.insert(name(request))).collect())
}

/// Such as `mach-0.7_alpha-2.5`. No two points have the same.
pub(super) fn name((stream, goal): Request) -> String {
    match goal {
        Goal::Alpha(alpha) => format!("{}_alpha-{alpha:?}", stream.name()),
        Goal::Cl(cl) => format!("{}_cl-{cl:?}", stream.name()),
    }
}

impl Plan {
    /// `loaded` is the case's own set-up.
    pub fn new(case: &Case, loaded: &Setup, points: &[Request]) -> Result<Self, CaseError> {
        let stream = |points: &[Request]| {
            let (case, setup) = points[0].0.load(case, loaded)?;
            let at_mach = case.conditions();
            let problem = |&(_, goal): &Request| {
                let conditions = match goal {
                    Goal::Alpha(alpha) => Conditions { alpha, ..at_mach },
                    Goal::Cl(cl) => Conditions { target_cl: Some(cl), ..at_mach },
                };
                Ok((goal, case.at(conditions)?.load_after(&setup)?.problem))
            };
            let mut problems = points.iter().map(problem).collect::<Result<Vec<_>, CaseError>>()?;
            problems.sort_by(|a, b| a.0.partial_cmp(&b.0).expect("checked goals are numbers"));
            Ok(Curve(points[0].0, setup, problems))
        };
        Ok(Self { streams: points.chunk_by(|a, b| a.0 == b.0).map(stream).collect::<Result<_, _>>()? })
    }

    /// Neighbours follow one another.
    pub fn in_solving_order(&self) -> impl Iterator<Item = Task<'_>> {
        self.streams.iter().flat_map(|Curve(stream, setup, problems)| {
            problems.iter().map(move |(goal, problem)| Task { stream: *stream, goal: *goal, setup, problem })
        })
    }
}
