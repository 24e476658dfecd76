//! The derivatives of coefficients, and maps of their sensitivity to the shape.

use std::io;

use glam::{DVec2, DVec3};
use maud::{Markup, html};

use super::canvas::{Canvas, Frame};
use super::{plots, table};
use crate::grid::{Grid, WallNodes};
use crate::output::{Gradient, Panel};

/// The share of the walls' area at each end of a map's scale that lies beyond it: sharp edges would dwarf the rest.
const CLIPPED: f64 = 0.02;

pub(crate) fn section(grid: &Grid, gradients: &[Gradient]) -> io::Result<Markup> {
    let number = |value: Option<f64>| value.map_or("–".into(), |value| format!("{value:.6e}"));
    let row = |own: &Gradient| {
        let numbers = [Some(own.value), Some(own.alpha), Some(own.mach), own.reynolds, own.target_cl].map(number);
        [own.of.clone()].into_iter().chain(numbers).collect()
    };
    let (walls, mut panels, mut maps) = (WallNodes::new(grid), Vec::new(), Vec::new());
    for gradient in gradients.iter().filter(|gradient| gradient.surface.is_some()) {
        let values = gradient.along_normals(grid, &walls);
        let range = usual_range(&walls, &values);
        if grid.dimensions == 2 {
            panels.push(plot(&gradient.of, &walls, &values, range));
        } else {
            for (side, sign) in [("above", 1.0), ("below", -1.0)] {
                maps.push(map(&format!("{}, from {side}:", gradient.of), grid, &walls, &values, (sign, range))?);
            }
        }
    }
    Ok(html! {
        (table(&["", "value", "per degree", "by Mach number", "by Reynolds number", "by target lift"], gradients.iter().map(row)))
        @if !panels.is_empty() || !maps.is_empty() {
            p { "The sensitivity is the change of a coefficient as a unit area of the wall moves a unit length into the fluid." }
        }
        (plots(panels))
        @for map in maps { (map) }
    })
}

fn usual_range(walls: &WallNodes, values: &[f64]) -> [f64; 2] {
    let mut sorted = Vec::from_iter(values.iter().zip(&walls.nodes).filter(|(value, _)| value.is_finite()));
    sorted.sort_by(|a, b| a.0.total_cmp(b.0));
    let area: f64 = walls.nodes.iter().map(|node| node.area).sum();
    [CLIPPED, 1.0 - CLIPPED].map(|share| {
        let mut left = share * area;
        let is_past = |(_, node): &&(&f64, &crate::grid::WallNode)| {
            left -= node.area;
            left <= 0.0
        };
        sorted.iter().find(is_past).map_or(0.0, |(value, _)| **value)
    })
}

fn plot(name: &str, walls: &WallNodes, values: &[f64], [least, most]: [f64; 2]) -> Panel {
    let margin = (0.5 * (most - least)).max(1e-9);
    let mut panel =
        Panel::new(format!("Sensitivity of {name}"), "x", "sensitivity").y_range(least - margin..most + margin);
    for (side, sign) in [("upper", 1.0), ("lower", -1.0)] {
        let ends = |corners: &[usize]| [0, 1].map(|end| [walls.nodes[corners[end]].position.x, values[corners[end]]]);
        let faces = walls.faces.iter().map(|(_, corners)| ends(corners));
        panel.lines(side, faces.filter(|[from, to]| sign * (to[0] - from[0]) > 0.0));
    }
    panel
}

/// The faces that look up, or with a negative sign down, with the span across and the stream downwards.
fn map(
    name: &str,
    grid: &Grid,
    walls: &WallNodes,
    values: &[f64],
    (sign, range): (f64, [f64; 2]),
) -> io::Result<Markup> {
    let (up, at) = (DVec3::AXES[grid.frame.up] * sign, |node: usize| walls.nodes[node].position);
    let flat = |point: DVec3| DVec2::new(point[3 - grid.frame.up], -point.x);
    let points = walls.nodes.iter().map(|node| flat(node.position));
    let frame = Frame::new([points.clone().fold(DVec2::MAX, DVec2::min), points.fold(DVec2::MIN, DVec2::max)]);
    let mut faces = Vec::from_iter(walls.faces.iter().map(|(_, corners)| corners));
    faces.retain(|own| (at(own[2]) - at(own[0])).cross(at(own[3]) - at(own[1])).dot(up) > 0.0);
    faces.sort_by(|a, b| at(a[0]).dot(up).total_cmp(&at(b[0]).dot(up)));
    let mut canvas = Canvas::new(&frame);
    for corners in faces {
        let mean = corners.iter().map(|&node| values[node]).sum::<f64>() / corners.len() as f64;
        canvas.fill(&Vec::from_iter(corners.iter().map(|&node| frame.pixel(flat(at(node))))), mean as f32);
    }
    canvas.figure(
        name,
        range,
        [format!("{name} {:.2e}", range[0]), format!("{:.2e}. The stream runs down the page.", range[1])],
    )
}
