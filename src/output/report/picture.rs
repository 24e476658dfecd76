//! The Mach number round the walls, with the grid, as a PNG.

use std::io;

use glam::{DVec2, DVec3};
use maud::Markup;

use super::canvas::{Canvas, Frame, SIZE};
use crate::case::Setup;
use crate::output::arrays::{Arrays, Fetch};
use crate::output::cuts::{Cut, span_axis};
use crate::output::slice::{Plane, slice};
use crate::output::surface_mesh::extent;

/// In 3-D, in the plane of the cut, or else halfway along the span.
pub(super) fn picture(setup @ Setup { grid, .. }: &Setup, cut: Option<&Cut>, fetch: Fetch) -> io::Result<Markup> {
    let (flat, span) = (|point: DVec3| DVec2::new(point.x, point[grid.frame.up]), span_axis(grid));
    let bounds = |points: Vec<DVec3>| {
        let ends = [0, 1, 2].map(|axis| extent(points.iter().map(|point| point[axis])));
        [0, 1].map(|end| DVec3::from(ends.map(|ends| ends[end])))
    };
    let whole = bounds(grid.blocks.iter().flat_map(|block| block.bounds()).map(DVec3::from).collect());
    let body = cut.map(|cut| bounds(cut.curves.iter().flatten().map(|sample| sample.position).collect()).map(flat));
    let [low, high] = body.filter(|[low, high]| low != high).map_or(whole.map(flat), |[low, high]| {
        let (middle, reach) = (low.midpoint(high), SIZE * ((high - low) / SIZE).max_element());
        [(middle - reach).max(flat(whole[0])), (middle + reach).min(flat(whole[1]))]
    });
    let frame = Frame::new([low, high]);
    let mut canvas = Canvas::new(&frame);

    let station =
        (grid.dimensions == 3).then(|| cut.and_then(|cut| cut.station).unwrap_or(whole[0].midpoint(whole[1])[span]));
    let shows = |corners: &[DVec3]| {
        (0..2).all(|n| {
            corners.iter().any(|corner| flat(*corner)[n] > low[n])
                && corners.iter().any(|corner| flat(*corner)[n] < high[n])
        })
    };
    let (arrays, plane) = (Arrays::new(setup, false), station.map(|at| Plane::through(grid, (span, at))));
    let mach = arrays.position("mach").expect("every flow has it");
    slice(grid, plane, shows, (&arrays, fetch), |polygons, values| {
        for (corners, &mach) in polygons.iter().zip(&values[mach]) {
            let corners = Vec::from_iter(corners.iter().map(|&corner| frame.pixel(flat(corner))));
            canvas.fill(&corners, mach as f32);
            canvas.outline(&corners);
        }
    })?;
    let [least, most] = canvas.range();
    if least > most {
        return Ok(Markup::default());
    }
    let (digits, station) =
        ((2.0 - (high - low).x.log10()).ceil() as usize, station.map(|at| format!(", at the station {}", at as f32)));
    let after = format!(
        "{most:.3}. x runs from {:.digits$} to {:.digits$}{}. Grid lines that are too close to tell apart are left out.",
        low.x,
        high.x,
        station.unwrap_or_default()
    );
    canvas.figure("The Mach number and the grid", [least, most.max(least + 1e-3)], [format!("Mach {least:.3}"), after])
}
