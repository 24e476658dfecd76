//! An optimisation's part of the report: numbers, shapes, pressures and history, before and after.

use glam::DVec3;
use maud::{Markup, html};

use super::body::Combination;
use super::driver::Design;
use super::record::Record;
use super::shape::Shape;
use super::task::Task;
use crate::model::Model;
use crate::output::report::{number, plots, row, table, wall_plots};
use crate::output::{Panel, Profile, Summary};

/// Of a 3-D body, so many sections are drawn.
const SECTIONS: usize = 5;
/// The best design's own run should give its drag to within this share.
const AGREEMENT: f64 = 0.02;
/// A failed trial in so many last steps may be what has ended them.
const LAST_STEPS: usize = 3;

/// Where the best design's own run differs from what the optimiser saw; and what may have held that back.
pub fn warnings(task: &Task, record: &Record, summary: &Summary) -> Vec<String> {
    let step = &record.steps[record.sqp.best()];
    let (seen, found) = (step.points[0][2], summary.forces.cd);
    let drag = ((found - seen).abs() > AGREEMENT * seen.abs().max(1e-3)).then(|| {
        format!(
            "solved afresh, the design has CD {found:.6} where the optimiser saw {seen:.6}: the grid is too coarse for it, or \
             its flow has a second steady state"
        )
    });
    let broken = task.constraints.iter().filter(|_| step.violation == 0.0).filter_map(|constraint| {
        let value = constraint.in_run(summary).filter(|&value| constraint.slack(value) < 0.0)?;
        Some(format!("solved afresh, the design has {} {value:.6}, beyond its bound", constraint.name))
    });
    let failure = record.failure.iter().filter(|(step, _)| step + LAST_STEPS >= record.steps.len());
    let failure =
        failure.map(|(_, why)| format!("a better design may exist: failed trials cut the last steps short ({why})"));
    drag.into_iter().chain(broken).chain(failure).collect()
}

/// `after` are the pressures of the best design's own run.
pub fn section(Design { shape, task, .. }: &Design, record: &Record, verdict: &str, after: &[Profile]) -> Markup {
    let best = record.sqp.best();
    let ends = [&record.steps[0], &record.steps[best]];
    let mut rows = vec![row(format!("objective ({})", task.objective), ends.map(|own| own.objective))];
    for point in 0..task.points.len() {
        let at = if task.points.len() > 1 { format!(" at point {}", point + 1) } else { String::new() };
        let names = ["angle of attack", "CL", "CD", "CM"].into_iter().enumerate();
        rows.extend(names.map(|(n, name)| row(format!("{name}{at}"), ends.map(|own| own.points[point][n]))));
    }
    let constraints = task.constraints.iter().enumerate().map(|(n, constraint)| {
        let bounds = constraint.bounds.map(|bound| bound.map(number).unwrap_or_default());
        [row(&constraint.name, ends.map(|own| own.constraints[n])), bounds.into()].concat()
    });
    let [mut objective, mut violation] =
        [("Objective", task.objective.to_string()), ("Violation", "share of its bound".into())]
            .map(|(title, y)| Panel::new(title, "step", &y));
    objective.marked_line("", record.steps.iter().map(|own| [own.step as f64, own.objective]));
    violation.marked_line("", record.steps.iter().map(|own| [own.step as f64, own.violation]));
    let [pressures, ..] =
        wall_plots(&[("before".into(), &record.profiles), ("after".into(), after)], &[], Model::Euler);
    html! {
        p { (verdict) }
        (table(&["", "before", "after"], rows))
        @if !task.constraints.is_empty() { (table(&["constraint", "before", "after", "at least", "at most"], constraints)) }
        (plots(sections(shape, &record.sqp.iterates[best].variables)))
        (plots(pressures))
        (plots([objective, violation]))
    }
}

fn sections(shape: &Shape, variables: &[f64]) -> Vec<Panel> {
    let (body, moved) = (&shape.body, shape.nodes(variables));
    let panels = body.spread(SECTIONS).map(|section| {
        let title = if body.has_span() { format!("Section at {:.4}", section.y) } else { "Section".into() };
        let mut panel = Panel::new(title, "x", "height");
        for (name, nodes) in [("before", &body.nodes), ("after", &moved)] {
            let at = |end: &Combination| end.iter().map(|&(node, weight)| nodes[node] * weight).sum::<DVec3>();
            panel.lines(name, section.pieces().map(|ends| ends.map(at).map(|point| [point.x, point.z])));
        }
        panel
    });
    panels.collect()
}
