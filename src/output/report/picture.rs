//! The Mach number round the walls, with the grid, as a PNG.

use std::array::from_fn;
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DVec2, DVec3, Vec3};
use maud::{Markup, html};
use ndarray::Array2;

use crate::case::Setup;
use crate::output::arrays::{Arrays, Fetch};
use crate::output::cuts::{Cut, span_axis};
use crate::output::slice::{Plane, slice};
use crate::output::surface_mesh::extent;

/// The most pixels across and down.
const SIZE: DVec2 = DVec2::new(1180.0, 620.0);
/// Grid lines that are fewer pixels apart are left out.
const CLOSEST: f64 = 3.0;
/// Points of the viridis scale (van der Walt and Smith, CC0).
const COLOURS: [[u8; 3]; 6] =
    [[68, 1, 84], [65, 68, 135], [42, 120, 142], [34, 168, 132], [122, 209, 81], [253, 231, 37]];
/// The palette has so many shades, the same again under grid lines, and white.
const SHADES: u8 = 120;

struct Canvas {
    mach: Array2<f32>,
    is_lined: Array2<bool>,
}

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
    let scale = (SIZE / (high - low)).min_element();
    let size = ((high - low) * scale).round().max(DVec2::ONE);
    let pixel = |point: &DVec3| (flat(*point) - DVec2::new(low.x, high.y)) * DVec2::new(scale, -scale);
    let shape = (size.y as usize, size.x as usize);
    let mut canvas = Canvas { mach: Array2::from_elem(shape, f32::NAN), is_lined: Array2::default(shape) };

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
            canvas.paint(&Vec::from_iter(corners.iter().map(pixel)), mach as f32);
        }
    })?;
    let range = extent(canvas.mach.iter().map(|&mach| f64::from(mach)).filter(|mach| mach.is_finite()));
    let stops = COLOURS.map(|[red, green, blue]| format!("rgb({red} {green} {blue})")).join(",");
    Ok(html! { @if range[0] <= range[1] { figure {
        img alt="The Mach number and the grid" src={ "data:image/png;base64," (BASE64_STANDARD.encode(canvas.png(range)?)) };
        figcaption {
            (format!("Mach {:.3}", range[0]))
            span.scale style={ "background:linear-gradient(to right," (stops) ")" } {}
            (format!("{:.3}. x runs from {:.digits$} to {:.digits$}", range[1], low.x, high.x, digits = (2.0 - (high - low).x.log10()).ceil() as usize))
            @if let Some(at) = station { ", at the station " (at as f32) }
            ". Grid lines that are too close to tell apart are left out."
        }
    } } })
}

impl Canvas {
    fn paint(&mut self, corners: &[DVec2], mach: f32) {
        let (edges, (rows, columns)) =
            (|| (0..corners.len()).map(|n| [corners[n], corners[(n + 1) % corners.len()]]), self.mach.dim());
        let centres =
            |[from, to]: [f64; 2], count: usize| (from - 0.5).ceil() as usize..((to - 0.5).ceil() as usize).min(count);
        let crossing = |[a, b]: [DVec2; 2], n: usize, at: f64| a[1 - n] + (b - a)[1 - n] * (at - a[n]) / (b - a)[n];
        for row in centres(extent(corners.iter().map(|corner| corner.y)), rows) {
            let y = row as f64 + 0.5;
            let across = extent(edges().filter(|[a, b]| (a.y <= y) != (b.y <= y)).map(|edge| crossing(edge, 1, y)));
            centres(across, columns).for_each(|column| self.mach[[row, column]] = mach);
        }
        let area = edges().map(|[a, b]| a.perp_dot(b)).sum::<f64>().abs() / 2.0;
        for edge @ [a, b] in edges().filter(|[a, b]| area >= CLOSEST * a.distance(*b)) {
            let n = (b - a).abs().max_position();
            for step in centres(extent([a[n], b[n]]), [columns, rows][n]) {
                let other = crossing(edge, n, step as f64 + 0.5).floor() as isize as usize;
                self.is_lined
                    .get_mut(if n == 0 { [other, step] } else { [step, other] })
                    .into_iter()
                    .for_each(|is| *is = true);
            }
        }
    }

    fn png(&self, [least, most]: [f64; 2]) -> io::Result<Vec<u8>> {
        let colour = |index: u8| -> [u8; 3] {
            let place = f32::from(index % SHADES) / f32::from(SHADES) * (COLOURS.len() - 1) as f32;
            let [from, to] = from_fn(|n| Vec3::from(COLOURS[place as usize + n].map(f32::from)));
            (from.lerp(to, place.fract()) * if index < SHADES { 1.0 } else { 0.8 }).to_array().map(|part| part as u8)
        };
        let index = |(&mach, &is_lined): (&f32, &bool)| {
            let shade =
                (((f64::from(mach) - least) / (most - least).max(1e-3) * f64::from(SHADES)) as u8).min(SHADES - 1);
            if mach.is_finite() { shade + SHADES * u8::from(is_lined) } else { 2 * SHADES }
        };
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.mach.ncols() as u32, self.mach.nrows() as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(Vec::from_iter((0..2 * SHADES).flat_map(colour).chain([255; 3])));
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(png::Filter::NoFilter);
        encoder.write_header()?.write_image_data(&Vec::from_iter(self.mach.iter().zip(&self.is_lined).map(index)))?;
        Ok(bytes)
    }
}
