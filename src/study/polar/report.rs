//! The report of a polar.

use std::path::{Path, PathBuf};
use std::slice::from_ref;

use maud::html;

use super::Polar;
use super::point::{Goal, Point, groups};
use super::stream::Variation;
use crate::case::{Column, Measured, Settings};
use crate::output::report::{Page, plots, row, subject, table, times, wall_plots};
use crate::output::{OutputError, OwnedFile, Panel};
use crate::solver::{Coefficients, Status};

/// The most lines in a plot, which is as many as there are colours.
const MOST_LINES: usize = 7;

type Quantity = (&'static str, Option<Column>, fn(&Point, Coefficients) -> f64);

const MACH: Quantity = ("Mach number", None, |point, _| point.mach);
const ALPHA: Quantity = ("angle of attack", Some(Column::Alpha), |point, _| point.alpha);
const CL: Quantity = ("CL", Some(Column::Cl), |_, forces| forces.cl);
const CD: Quantity = ("CD", Some(Column::Cd), |_, forces| forces.cd);
const CM: Quantity = ("CM", Some(Column::Cm), |_, forces| forces.cm);
const GLIDE: Quantity = ("CL / CD", None, |_, forces| forces.cl / forces.cd);
const WORK: Quantity = ("linear iterations", None, |point, _| point.linear_iterations as f64);
const ORDERS: Quantity = ("orders of the residual", None, |point, _| point.residual_drop.unwrap_or(f64::NAN));
const REYNOLDS: Quantity = ("Reynolds number", None, |point, _| point.variation.reynolds.unwrap_or(f64::NAN));
const BETA: Quantity = ("sideslip", None, |point, _| point.variation.beta.unwrap_or(f64::NAN));
const FLAP: Quantity = ("flap angle", None, |point, _| point.variation.flap.unwrap_or(f64::NAN));
const HINGE: Quantity = ("hinge moment", None, |point, _| point.hinge_moment.unwrap_or(f64::NAN));
const UPPER: Quantity = ("upper transition, x / c", None, |point, _| point.transition.map_or(f64::NAN, |at| at.upper));
const LOWER: Quantity = ("lower transition, x / c", None, |point, _| point.transition.map_or(f64::NAN, |at| at.lower));

/// What a curve can run along, its order, and how it is left out of the curve's name.
type Swept = (Quantity, fn(&Point) -> f64, fn(&mut Option<f64>, &mut Variation, &mut Option<Goal>));

const SWEPT: [Swept; 5] = [
    (ALPHA, |point| point.alpha, |_, _, goal| *goal = None),
    (MACH, |point| point.mach, |mach, _, _| *mach = None),
    (REYNOLDS, |point| point.variation.reynolds.unwrap_or_default(), |_, of, _| of.reynolds = None),
    (BETA, |point| point.variation.beta.unwrap_or_default(), |_, of, _| of.beta = None),
    (FLAP, |point| point.variation.flap.unwrap_or_default(), |_, of, _| of.flap = None),
];

pub(super) fn write(
    folder: &Path,
    polar: &Polar,
    case: &Settings,
    measured: &[Measured],
) -> Result<PathBuf, OutputError> {
    let good: Vec<_> = polar.points.iter().filter(|point| point.status == Status::Converged).collect();
    let mut verdict = vec![polar.headline()];
    verdict.extend(
        (good.len() < polar.points.len())
            .then(|| "The points that did not converge are in the table, and in no plot.".into()),
    );
    let page = Page {
        title: format!("{}: polar", subject(case)),
        verdict,
        warnings: polar.warnings(),
        is_good: good.len() == polar.points.len() + polar.unsolved,
        case,
    };

    // Curves run along whatever has the most values.
    let along = SWEPT.map(|(along, order, without)| {
        let name = |point: &Point| {
            let (mut mach, mut variation, mut goal) = (Some(point.mach), point.variation, Some(point.goal));
            without(&mut mach, &mut variation, &mut goal);
            let (mach, goal) = (mach.map(|mach| format!("Mach {mach}")), goal.map(|goal| format!(", {goal}")));
            format!("{}{variation}{}", mach.unwrap_or_default(), goal.unwrap_or_default())
                .trim_start_matches(", ")
                .to_owned()
        };
        (along, groups(good.iter().copied(), name, order))
    });
    let (along, groups) = along.into_iter().min_by_key(|(_, groups)| groups.len()).expect("something is swept");
    let panel = |[x, y]: [Quantity; 2]| {
        let mut panel = Panel::new(y.0, x.0, y.0);
        for (name, points) in groups.iter().step_by(groups.len().div_ceil(MOST_LINES).max(1)) {
            panel.marked_line(
                name,
                points.iter().filter_map(|point| point.forces.map(|forces| [x.2, y.2].map(|of| of(point, forces)))),
            );
        }
        for (table, (x, y)) in measured.iter().filter_map(|table| Some((table, x.1.zip(y.1)?))) {
            panel.marks(&table.name, table.rows([x, y]));
        }
        panel
    };
    let shown = good.iter().step_by(good.len().div_ceil(MOST_LINES - 2).max(1));
    let flows = shown.filter_map(|point| Some((point.label(), from_ref(point.profile.as_ref()?))));
    let point_row = |point: &Point| {
        let forces = point.forces.map_or([f64::NAN; 5], |of| [of.cl, of.cd, of.cd_pressure, of.cd_viscous, of.cm]);
        let work = [point.status.word(), point.linear_iterations.to_string(), format!("{:.2}", point.seconds)];
        [row(format!("{}{}", point.mach, point.variation), [point.alpha].into_iter().chain(forces)), work.into()]
            .concat()
    };
    let titles =
        ["Mach", "angle", "CL", "CD", "CD, pressure", "CD, friction", "CM", "status", "linear iterations", "seconds"];
    let seconds = polar.execution.seconds;
    let sections = [
        (
            "Characteristics",
            html! { @if !polar.characteristics.is_empty() { ul { @for found in &polar.characteristics { li { (found.to_string()) } } } } },
        ),
        (
            "Coefficients",
            html! {
                (plots([[along, CL], [CD, CL], [along, CD], [along, CM], [along, GLIDE], [along, HINGE], [along, UPPER], [along, LOWER]].map(panel)))
                (table(&titles, polar.points.iter().map(point_row)))
            },
        ),
        ("Walls", plots(wall_plots(&Vec::from_iter(flows), measured, case.flow.model).into_iter().flatten())),
        ("Convergence", plots([[along, WORK], [along, ORDERS]].map(panel))),
        (
            "Where the time went",
            html! {
                p { (polar.workers) " point(s) at a time on " (polar.execution.device_name) "." }
                (times(&[("loading the case", seconds.setup), ("the points", seconds.solve)]))
            },
        ),
    ];
    page.write(folder, OwnedFile::POLAR, &sections)
}
