//! Polygons that are coloured by a value, as a PNG.

use std::array::from_fn;
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DVec2, Vec3};
use maud::{Markup, html};
use ndarray::Array2;

use crate::output::surface_mesh::extent;

/// The most pixels across and down.
pub const SIZE: DVec2 = DVec2::new(1180.0, 620.0);
/// Grid lines that are fewer pixels apart are left out.
const CLOSEST: f64 = 3.0;
/// Points of the viridis scale (van der Walt and Smith, CC0).
const COLOURS: [[u8; 3]; 6] =
    [[68, 1, 84], [65, 68, 135], [42, 120, 142], [34, 168, 132], [122, 209, 81], [253, 231, 37]];
/// The palette has so many shades, the same again under grid lines, and white.
const SHADES: u8 = 120;

/// The rectangle that a picture shows.
pub struct Frame {
    low: DVec2,
    high: DVec2,
    scale: f64,
}

impl Frame {
    pub fn new([low, high]: [DVec2; 2]) -> Self {
        Self { low, high, scale: (SIZE / (high - low)).min_element() }
    }

    pub fn pixel(&self, point: DVec2) -> DVec2 {
        (point - DVec2::new(self.low.x, self.high.y)) * DVec2::new(self.scale, -self.scale)
    }
}

pub struct Canvas {
    values: Array2<f32>,
    is_lined: Array2<bool>,
}

impl Canvas {
    pub fn new(frame: &Frame) -> Self {
        let size = ((frame.high - frame.low) * frame.scale).round().max(DVec2::ONE);
        let shape = (size.y as usize, size.x as usize);
        Self { values: Array2::from_elem(shape, f32::NAN), is_lined: Array2::default(shape) }
    }

    /// The least and the greatest value.
    pub fn range(&self) -> [f64; 2] {
        extent(self.values.iter().map(|&value| f64::from(value)).filter(|value| value.is_finite()))
    }

    /// With the text before and after its colour scale.
    pub fn figure(&self, description: &str, range: [f64; 2], [before, after]: [String; 2]) -> io::Result<Markup> {
        let stops = COLOURS.map(|[red, green, blue]| format!("rgb({red} {green} {blue})")).join(",");
        Ok(html! { figure {
            img alt=(description) src={ "data:image/png;base64," (BASE64_STANDARD.encode(self.png(range)?)) };
            figcaption { (before) span.scale style={ "background:linear-gradient(to right," (stops) ")" } {} (after) }
        } })
    }

    /// A convex polygon, in pixels.
    pub fn fill(&mut self, corners: &[DVec2], value: f32) {
        let (edges, (rows, columns)) = (|| edges(corners), self.values.dim());
        for row in centres(extent(corners.iter().map(|corner| corner.y)), rows) {
            let y = row as f64 + 0.5;
            let across = extent(edges().filter(|[a, b]| (a.y <= y) != (b.y <= y)).map(|edge| crossing(edge, 1, y)));
            centres(across, columns).for_each(|column| self.values[[row, column]] = value);
        }
    }

    pub fn outline(&mut self, corners: &[DVec2]) {
        let (edges, (rows, columns)) = (|| edges(corners), self.values.dim());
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
        let index = |(&value, &is_lined): (&f32, &bool)| {
            let shade = (((f64::from(value) - least) / (most - least) * f64::from(SHADES)) as u8).min(SHADES - 1);
            if value.is_finite() { shade + SHADES * u8::from(is_lined) } else { 2 * SHADES }
        };
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.values.ncols() as u32, self.values.nrows() as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(Vec::from_iter((0..2 * SHADES).flat_map(colour).chain([255; 3])));
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(png::Filter::NoFilter);
        encoder.write_header()?.write_image_data(&Vec::from_iter(self.values.iter().zip(&self.is_lined).map(index)))?;
        Ok(bytes)
    }
}

fn edges(corners: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    (0..corners.len()).map(|n| [corners[n], corners[(n + 1) % corners.len()]])
}

/// The pixels whose centres lie in a range, of so many.
fn centres([from, to]: [f64; 2], count: usize) -> std::ops::Range<usize> {
    (from - 0.5).ceil() as usize..((to - 0.5).ceil() as usize).min(count)
}

/// The other coordinate of an edge, where its `n`th has a value.
fn crossing([a, b]: [DVec2; 2], n: usize, at: f64) -> f64 {
    a[1 - n] + (b - a)[1 - n] * (at - a[n]) / (b - a)[n]
}
