//! Line plots, as SVG.

use std::io;
use std::ops::Range;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::{OutputError, replacing};

/// Of a panel. The back end rounds to whole units, so these are several to a pixel on a page.
const SIZE: (u32, u32) = (1500, 1100);
const FONT: (&str, u32) = ("sans-serif", 48);
/// Larger values are left out, and an axis spans at least this share of its values: the ticks of others cannot be found.
const LARGEST: f64 = 1e15;
const FINEST: f64 = 1e-5;
const TICKS: usize = 7;
const MOST_COLUMNS: usize = 3;
/// Okabe and Ito's, which the colour-blind can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

pub type Points = Vec<[f64; 2]>;

/// One pair of axes, with its curves.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    title: String,
    labels: [String; 2],
    /// From left to right and from bottom to top; by default, those of the curves.
    ranges: [Option<Range<f64>>; 2],
    curves: Vec<Curve>,
}

#[derive(Clone, Debug)]
struct Curve {
    /// If it is empty, the curve is not in the legend.
    name: String,
    parts: Vec<Points>,
    is_joined: bool,
    is_marked: bool,
}

impl Panel {
    pub fn new(title: impl Into<String>, x: &str, y: &str) -> Self {
        Self { title: title.into(), labels: [x.into(), y.into()], ..Self::default() }
    }

    pub fn x_range(mut self, range: Range<f64>) -> Self {
        self.ranges[0] = Some(range);
        self
    }

    pub fn y_range(mut self, range: Range<f64>) -> Self {
        self.ranges[1] = Some(range);
        self
    }

    pub fn line(&mut self, name: impl Into<String>, points: impl IntoIterator<Item = [f64; 2]>) {
        self.lines(name, [points]);
    }

    /// One curve in several parts.
    pub fn lines(&mut self, name: impl Into<String>, parts: impl IntoIterator<Item: IntoIterator<Item = [f64; 2]>>) {
        self.add(name.into(), parts, [true, false]);
    }

    pub fn marks(&mut self, name: impl Into<String>, points: impl IntoIterator<Item = [f64; 2]>) {
        self.add(name.into(), [points], [false, true]);
    }

    pub fn marked_line(&mut self, name: impl Into<String>, points: impl IntoIterator<Item = [f64; 2]>) {
        self.add(name.into(), [points], [true, true]);
    }

    /// Nothing if it has no curve.
    pub(super) fn svg(&self) -> Option<String> {
        let mut text = String::new();
        self.curves.first()?;
        self.draw(&SVGBackend::with_string(&mut text, SIZE).into_drawing_area()).ok()?;
        Some(text)
    }

    fn add(
        &mut self,
        name: String,
        parts: impl IntoIterator<Item: IntoIterator<Item = [f64; 2]>>,
        [is_joined, is_marked]: [bool; 2],
    ) {
        let is_drawable = |point: &[f64; 2]| point.iter().all(|value| value.abs() < LARGEST);
        let parts = parts.into_iter().map(|part| Points::from_iter(part.into_iter().filter(is_drawable)));
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        self.curves.extend((!parts.is_empty()).then_some(Curve { name, parts, is_joined, is_marked }));
    }

    fn points(&self) -> impl Iterator<Item = &[f64; 2]> {
        self.curves.iter().flat_map(|curve| &curve.parts).flatten()
    }

    fn range(&self, axis: usize) -> Range<f64> {
        self.ranges[axis].clone().unwrap_or_else(|| {
            let values = || self.points().map(|point| point[axis]);
            let [least, most] = [f64::min, f64::max].map(|pick| values().reduce(pick).unwrap_or(0.0));
            let margin = (0.03 * (most - least)).max(FINEST * most.abs().max(1e-3));
            least - margin..most + margin
        })
    }

    fn draw(&self, area: &DrawingArea<SVGBackend, Shift>) -> Result<(), DrawingAreaErrorKind<io::Error>> {
        let ranges = [0, 1].map(|axis| self.range(axis));
        let mut chart = ChartBuilder::on(area)
            .caption(&self.title, FONT)
            .margin(40)
            .x_label_area_size(130)
            .y_label_area_size(220)
            .build_cartesian_2d(ranges[0].clone(), ranges[1].clone())?;
        let labels = ranges.each_ref().map(|range| {
            let digits = (-((range.end - range.start).abs() / TICKS as f64).log10()).ceil() as usize;
            let is_tiny = range.start.abs().max(range.end.abs()) < 1e-5;
            move |value: &f64| if is_tiny { format!("{value:.1e}") } else { format!("{:.digits$}", value + 0.0) }
        });
        let mut mesh = chart.configure_mesh();
        mesh.x_label_formatter(&labels[0]).y_label_formatter(&labels[1]);
        mesh.x_desc(&self.labels[0]).y_desc(&self.labels[1]).label_style(FONT).x_labels(TICKS).y_labels(TICKS);
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.12).stroke_width(2)).axis_style(BLACK.stroke_width(3));
        mesh.draw()?;

        let is_shown =
            |point: &&[f64; 2]| (0..2).all(|n| (point[n] - ranges[n].start) * (point[n] - ranges[n].end) <= 0.0);
        for (curve, colour) in self.curves.iter().zip(COLOURS.iter().cycle()) {
            let (pen, shown) =
                (colour.stroke_width(4), |part| <[_]>::iter(part).filter(is_shown).map(|&[x, y]| (x, y)));
            let lines = curve
                .parts
                .iter()
                .filter(|_| curve.is_joined)
                .map(|part| PathElement::new(Vec::from_iter(shown(part)), pen));
            chart.draw_series(lines)?;
            let marks = curve.parts.iter().filter(|_| curve.is_marked).flat_map(|part| shown(part));
            let series = chart.draw_series(marks.map(|at| Circle::new(at, 9, pen)))?;
            if curve.name.is_empty() {
                continue;
            } else if curve.is_joined {
                series.label(&curve.name).legend(move |(x, y)| PathElement::new([(x - 20, y), (x + 40, y)], pen));
            } else {
                series.label(&curve.name).legend(move |(x, y)| Circle::new((x + 10, y), 9, pen));
            }
        }
        let mut legend = chart.configure_series_labels();
        legend.position(self.emptiest_corner(&ranges)).label_font(FONT).legend_area_size(70).margin(30);
        legend.background_style(WHITE.mix(0.8)).draw()
    }

    fn emptiest_corner(&self, ranges: &[Range<f64>; 2]) -> SeriesLabelPosition {
        use SeriesLabelPosition::{LowerLeft, LowerRight, UpperLeft, UpperRight};
        let crowd = |corner: [f64; 2]| {
            let share = |point: &[f64; 2], n: usize| (point[n] - ranges[n].start) / (ranges[n].end - ranges[n].start);
            let is_near = |point: &&[f64; 2]| (0..2).all(|n| (share(point, n) - corner[n]).abs() < 0.35);
            self.points().filter(is_near).count()
        };
        let corners =
            [(UpperRight, [1.0, 1.0]), (LowerRight, [1.0, 0.0]), (UpperLeft, [0.0, 1.0]), (LowerLeft, [0.0; 2])];
        corners.into_iter().min_by_key(|(_, corner)| crowd(*corner)).expect("there are corners").0
    }
}

/// Writes one or more panels as a picture.
pub fn write_plot(path: &Path, panels: &[Panel]) -> Result<(), OutputError> {
    let rows = panels.len().div_ceil(MOST_COLUMNS);
    let columns = panels.len().div_ceil(rows);
    replacing(path, |path| {
        let page = SVGBackend::new(path, (SIZE.0 * columns as u32, SIZE.1 * rows as u32)).into_drawing_area();
        let draw = || {
            page.fill(&WHITE)?;
            panels.iter().zip(page.split_evenly((rows, columns))).try_for_each(|(panel, area)| panel.draw(&area))?;
            page.present()
        };
        draw().map_err(io::Error::other)
    })
}
