//! What is optimised: the objective, the flight points, and the constraints with their defaults.

use super::geometry::{self, Measure};
use super::shape::Shape;
use crate::case::{Case, CaseError, Conditions, ConstraintTable, DesignTable, PointTable, Variables};
use crate::model::Coefficient;
use crate::output::Summary;

/// Steps aim this far inside a bound, as a share of it: of a coefficient, and of the geometry. An equality holds to the same.
const MARGINS: [f64; 2] = [2e-3, 1e-4];
/// A coefficient's bound counts as at least this large.
const LEAST_SCALE: f64 = 0.01;

pub struct Task {
    pub objective: Coefficient,
    /// Each with its weight, which is negative if the objective is to be greatest.
    pub points: Vec<(Conditions, f64)>,
    pub constraints: Vec<Constraint>,
}

pub struct Constraint {
    /// As the results give it.
    pub name: String,
    pub subject: Subject,
    pub bounds: [Option<f64>; 2],
}

pub enum Subject {
    /// At a flight point.
    Coefficient(Coefficient, usize),
    /// The bounds hold for each.
    Geometry(Vec<Measure>),
}

/// One side of a constraint: `factor * (value - bound)` is not negative, and steps aim at `margin`.
#[derive(Clone, Copy)]
pub struct Side {
    pub factor: f64,
    pub bound: f64,
    pub margin: f64,
}

impl Task {
    pub fn new(case: &Case, table: &DesignTable, shape: &Shape) -> Result<Self, CaseError> {
        let (key, name, sign) = match (&table.minimize, &table.maximize) {
            (Some(_), Some(_)) => {
                return Err(case.refusal("design.maximize", "give `minimize` or `maximize`, not both"));
            }
            (None, Some(name)) => ("design.maximize", name.as_str(), -1.0),
            (name, None) => ("design.minimize", name.as_deref().unwrap_or("cd"), 1.0),
        };
        let objective = name.parse().map_err(|problem: String| case.refusal(key, &problem))?;
        let own = case.conditions();
        let point = |point: &PointTable| {
            let target_cl = point.target_cl.or(own.target_cl.filter(|_| point.alpha.is_none()));
            let (mach, alpha) = (point.mach.unwrap_or(own.mach), point.alpha.unwrap_or(own.alpha));
            let conditions = Conditions { mach, alpha, reynolds: point.reynolds.or(own.reynolds), target_cl, ..own };
            case.at(conditions).map(|_| (conditions, sign * point.weight))
        };
        let mut points: Vec<_> = table.point.iter().map(point).collect::<Result<_, _>>()?;
        points.extend(points.is_empty().then_some((own, sign)));
        if points.iter().all(|(_, weight)| *weight == 0.0) {
            return Err(case.refusal("design.point", "at least one point needs a weight above 0"));
        }
        let mut constraints = Vec::new();
        for (given, number) in table.constraints.iter().zip(1..) {
            let refusal = |problem: String| case.refusal(&format!("design.constraints.{number}"), &problem);
            constraints.push(Constraint::new(given, shape, &points).map_err(refusal)?);
        }
        constraints.extend(defaults(table, shape).iter().filter_map(|own| Constraint::new(own, shape, &points).ok()));
        Ok(Self { objective, points, constraints })
    }

    /// The optimiser's constraints in their order: each with the number of the constraint that it is part of.
    pub fn sides(&self) -> impl Iterator<Item = (usize, Side)> {
        self.constraints.iter().enumerate().flat_map(|(number, constraint)| {
            let count = if let Subject::Geometry(measures) = &constraint.subject { measures.len() } else { 1 };
            constraint.sides().into_iter().flat_map(move |side| std::iter::repeat_n((number, side), count))
        })
    }

    /// Those that a point's gradients are needed of.
    pub fn coefficients(&self, point: usize) -> Vec<Coefficient> {
        let constrained = self.constraints.iter().filter_map(|constraint| match &constraint.subject {
            Subject::Coefficient(coefficient, at) if *at == point => Some(coefficient),
            _ => None,
        });
        (self.points[point].1 != 0.0).then_some(&self.objective).into_iter().chain(constrained).cloned().collect()
    }
}

impl Constraint {
    fn new(table: &ConstraintTable, shape: &Shape, points: &[(Conditions, f64)]) -> Result<Self, String> {
        let (name, point) = (table.of.trim().to_lowercase(), table.point.unwrap_or(1));
        match (table.at_least, table.at_most) {
            (None, None) => return Err("a constraint needs `at_least` or `at_most`".into()),
            (Some(least), Some(most)) if least > most => return Err("`at_least` is above `at_most`".into()),
            _ if table.at.is_some() && name != "thickness" => return Err("only a thickness takes `at`".into()),
            _ if point > points.len() => return Err(format!("there are only {} flight point(s)", points.len())),
            _ => {}
        }
        let bounds = [table.at_least, table.at_most];
        if geometry::NAMES.contains(&name.as_str()) {
            let measures = Measure::all(&shape.body, &name, shape.counts[1], table.at.as_deref());
            return match measures.is_empty() {
                true => Err(format!("this body has no {name}: it is open, or has no thickness there")),
                false => Ok(Self { name, subject: Subject::Geometry(measures), bounds }),
            };
        }
        let others = |problem| format!("{problem}; or for the geometry, one of {}", geometry::NAMES.join(", "));
        let coefficient: Coefficient = table.of.parse().map_err(others)?;
        if coefficient == Coefficient::LIFT && points[point - 1].0.target_cl.is_some() {
            return Err("the lift is already held by `target_cl`".into());
        }
        let name = if points.len() > 1 { format!("{coefficient} at point {point}") } else { coefficient.to_string() };
        Ok(Self { name, subject: Subject::Coefficient(coefficient, point - 1), bounds })
    }

    /// Bounds that leave no room for the margins are moved apart.
    pub fn sides(&self) -> Vec<Side> {
        let size = self.bounds.iter().flatten().fold(LEAST_SCALE, |size, bound| size.max(bound.abs()));
        let (scale, margin) = match self.subject {
            Subject::Coefficient(..) => (size, MARGINS[0]),
            Subject::Geometry(_) => (1.0, MARGINS[1]),
        };
        let room = self.bounds[0].zip(self.bounds[1]).map_or(f64::INFINITY, |(least, most)| most - least);
        let widening = (margin * scale - 0.5 * room).max(0.0);
        let side = |(bound, sign): (Option<f64>, f64)| {
            Some(Side { factor: sign / scale, bound: bound? - sign * widening, margin })
        };
        self.bounds.into_iter().zip([1.0, -1.0]).filter_map(side).collect()
    }

    /// Its value in a run at the first flight point, if it is of that.
    pub fn in_run(&self, summary: &Summary) -> Option<f64> {
        let Subject::Coefficient(coefficient, 0) = &self.subject else { return None };
        Some(summary.loads.coefficient(coefficient))
    }

    /// How far inside its nearest bound a value lies.
    pub fn slack(&self, value: f64) -> f64 {
        self.sides().iter().map(|side| side.factor * (value - side.bound)).fold(f64::INFINITY, f64::min)
    }
}

/// What keeps a design from the trivial optimum, unless the case says otherwise.
fn defaults(table: &DesignTable, shape: &Shape) -> Vec<ConstraintTable> {
    let is_among = |own: &ConstraintTable, names: &[&str]| names.contains(&own.of.trim().to_lowercase().as_str());
    let lacks = |names: &[&str]| !table.constraints.iter().any(|own| own.at.is_none() && is_among(own, names));
    let has = |kinds: &[Variables]| kinds.iter().any(|kind| shape.kinds.contains(kind));
    let (has_sections, has_span) = (has(&[Variables::Sections, Variables::Box]), shape.body.has_span());
    let lacks_size =
        !table.constraints.iter().any(|own| is_among(own, &["area", "volume", "thickness", "max_thickness"]));
    let all = [
        (if has_span { "volume" } else { "area" }, has_sections && lacks_size, 1.0, None),
        ("thickness", has_sections && lacks(&["thickness"]), 0.25, None),
        ("planform", has(&[Variables::Chord, Variables::Span]) && lacks(&["planform"]), 1.0, Some(1.0)),
        ("nose", has(&[Variables::Box]) && !has_span && lacks(&["nose"]), 0.0, Some(0.0)),
        ("tail", has(&[Variables::Box]) && shape.kinds.len() == 1 && lacks(&["tail"]), 0.0, Some(0.0)),
    ];
    let table = |(of, is_needed, least, at_most): (&str, bool, f64, _)| {
        is_needed.then(|| ConstraintTable { of: of.into(), at_least: Some(least), at_most, point: None, at: None })
    };
    all.into_iter().filter_map(table).collect()
}
