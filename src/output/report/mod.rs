//! `report.html`: one page, with no script and no link to another machine. `maud` escapes all text.

mod canvas;
mod layers;
mod picture;
mod run;
pub(crate) mod sensitivity;
mod walls;

use std::path::{Path, PathBuf};

use maud::{Markup, PreEscaped, Render, html};

use super::owned_files::OwnedFile;
use super::{OutputError, Panel};
use crate::case::Settings;

pub(crate) use run::{ReportData, convergence};
pub(crate) use walls::{Profile, wall_plots};

pub(crate) struct Page<'a> {
    pub title: String,
    /// The first line says how it ended.
    pub verdict: Vec<String>,
    pub warnings: Vec<String>,
    pub is_good: bool,
    pub case: &'a Settings,
}

impl Page<'_> {
    /// Gives the file's path. A section with no content is left out.
    pub fn write(&self, folder: &Path, file: OwnedFile, sections: &[(&str, Markup)]) -> Result<PathBuf, OutputError> {
        let page = html! {
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    h1 { (self.title) }
                    div.verdict.bad[!self.is_good] { @for line in &self.verdict { p { (line) } } }
                    @if !self.warnings.is_empty() {
                        div.verdict.warnings { p { "Warnings" } ul { @for warning in &self.warnings { li { (warning) } } } }
                    }
                    @for (title, content) in sections.iter().filter(|(_, content)| !content.0.is_empty()) { h2 { (title) } (content) }
                    h2 { "The case" }
                    details { summary { "Every key" } pre { (toml::to_string(self.case).unwrap_or_default()) } }
                    footer { "Fulmar " (env!("CARGO_PKG_VERSION")) }
                }
            }
        };
        file.write(folder, page.0.as_bytes())
    }
}

/// Such as `naca0012, sa-neg`.
pub(crate) fn subject(Settings { grid, flow, .. }: &Settings) -> String {
    let word = |value: serde_json::Value| value.as_str().map(String::from);
    let source = word(serde_json::json!(grid.airfoil)).or(grid.recipe.clone()).or(grid.file.clone());
    let source = source.map_or("a CST section".into(), |path| path.rsplit('/').next().unwrap_or_default().to_owned());
    format!("{source}, {}", word(serde_json::json!(flow.model)).unwrap_or_default())
}

pub(crate) fn table<C: Render>(titles: &[&str], rows: impl IntoIterator<Item = Vec<C>>) -> Markup {
    html! {
        div.table { table {
            tr { @for title in titles { th { (title) } } }
            @for row in rows { tr { @for cell in row { td { (cell) } } } }
        } }
    }
}

/// A name, and numbers.
pub(crate) fn row(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Vec<String> {
    [name.into()].into_iter().chain(values.into_iter().map(number)).collect()
}

pub(crate) fn number(value: f64) -> String {
    match value.abs() {
        size if !size.is_finite() => "–".into(),
        size if size < 5e-8 => "0".into(),
        size if size < 10.0 => format!("{value:.7}"),
        size if size < 1e7 => format!("{value:.*}", 6 - size.log10() as usize),
        _ => format!("{value:.5e}"),
    }
}

/// Those that have a curve.
pub(crate) fn plots(panels: impl IntoIterator<Item = Panel>) -> Markup {
    let pictures: String = panels.into_iter().filter_map(|panel| panel.svg()).collect();
    html! { @if !pictures.is_empty() { div.plots { (PreEscaped(pictures)) } } }
}

/// Named spans of time, in seconds.
pub(crate) fn times(spans: &[(&str, f64)]) -> Markup {
    let total: f64 = spans.iter().map(|(_, seconds)| seconds).sum();
    let row = |(name, seconds): &(&str, f64)| {
        vec![html! { (name) }, html! { (format!("{seconds:.3}")) }, html! { meter value=(seconds / total) {} }]
    };
    table(&["", "seconds", ""], spans.iter().filter(|(_, seconds)| *seconds > 0.0).map(row))
}
