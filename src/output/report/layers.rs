//! The boundary layers in a report.

use maud::{Markup, html};

use super::{plots, table};
use crate::output::boundary_layer::Integrals;
use crate::output::{BoundaryLayer, Panel};

/// The most layers in the table, and in a plot.
const MOST_ROWS: usize = 24;
const MOST_LINES: usize = 6;
/// A shape factor above this is that of a separated layer, and would dwarf the rest.
const HIGHEST_SHAPE_FACTOR: f64 = 10.0;

type Quantity = (&'static str, fn(Integrals) -> Option<f64>);

const QUANTITIES: [Quantity; 4] = [
    ("displacement thickness", |of| Some(of.displacement)),
    ("momentum thickness", |of| Some(of.momentum)),
    ("shape factor", |of| Some(of.displacement / of.momentum).filter(|h| (0.0..HIGHEST_SHAPE_FACTOR).contains(h))),
    ("amplification factor", |of| of.amplification),
];

pub(super) fn section(layers: &[BoundaryLayer]) -> Markup {
    let places = |places: &[f64]| match places {
        [] => "–".to_owned(),
        _ => Vec::from_iter(places.iter().map(|x| format!("{x:.3}"))).join(", "),
    };
    let row = |layer: &BoundaryLayer| {
        vec![layer.name(), places(layer.transition.as_slice()), places(&layer.separation), places(&layer.reattachment)]
    };
    let panel = |(title, quantity): Quantity| {
        let mut panel = Panel::new(title, "x / c", title);
        for layer in sample(layers, MOST_LINES) {
            panel
                .line(layer.name(), layer.points.iter().filter_map(|at| Some([at.x_over_c, quantity(at.integrals?)?])));
        }
        panel
    };
    html! { @if !layers.is_empty() {
        (table(&["x / c of", "transition", "separation", "reattachment"], sample(layers, MOST_ROWS).map(row)))
        (plots(QUANTITIES.map(panel)))
    } }
}

/// At most so many, spread evenly, with the two sides of a section together.
fn sample(layers: &[BoundaryLayer], most: usize) -> impl Iterator<Item = &BoundaryLayer> {
    layers.chunks(2).step_by(layers.len().div_ceil(most).max(1)).flatten()
}
