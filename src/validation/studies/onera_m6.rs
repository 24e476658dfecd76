//! The ONERA M6 wing.

use crate::grid::{Grid, SharedNodes};
use crate::output::{Cut, Panel, Points, SurfaceMesh};
use crate::validation::bench::{Bench, Run, keys};
use crate::validation::curve::{at, mean};
use crate::validation::{Limit, Result, Study, Tier};

pub const ATTACHED: Study = Study {
    name: "onera-m6",
    tier: Tier::Large,
    title: "the ONERA M6 at 3.06 degrees on 3.6 million cells",
    source: "CFL3D on 69 million cells (NASA Turbulence Modeling Resource); Schmitt and Charpin, AGARD AR-138, 1979",
    run: attached,
};

pub const SEPARATED: Study = Study {
    name: "onera-m6-separated",
    tier: Tier::Large,
    title: "the ONERA M6 at 5.06 and 6.06 degrees on 445,440 cells, where the shock separates the flow",
    source: "none: each must converge by ten orders. The plot has Schmitt and Charpin's test 2565",
    run: separated,
};

const CASE: &str = "../cases/onera_m6.toml";
const SEMISPAN: f64 = 1.476_017_976_219_8;
const STATIONS: [f64; 7] = [0.20, 0.44, 0.65, 0.80, 0.90, 0.96, 0.99];

/// Rows of the chord's share, z and Cp, round the section at a share of the span.
fn cut(grid: &Grid, surface_mesh: &SurfaceMesh, station: f64) -> Vec<[f64; 3]> {
    let rows = |cut: Cut| {
        let samples = cut.curves.iter().flatten();
        samples.map(|sample| [cut.abscissa(sample), sample.position[grid.frame.up], sample.cp]).collect()
    };
    Cut::at(grid, surface_mesh, station * SEMISPAN).map(rows).unwrap_or_default()
}

/// The lower and the upper side of rows of the chord's share, z and Cp; each from the nose.
fn by_side(mut rows: Vec<[f64; 3]>) -> [Points; 2] {
    rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
    [false, true].map(|upper| rows.iter().filter(|row| (row[1] > 0.0) == upper).map(|&[x, _, cp]| [x, cp]).collect())
}

/// The mean size of the difference from some points. Those at the very edges cannot be placed closely enough.
fn gap(curves: &[Points; 2], points: &[Points; 2]) -> f64 {
    let inner = |side: usize| points[side].iter().filter(|[x, _]| (0.01..0.99).contains(x));
    mean((0..2).flat_map(|side| inner(side).map(move |&[x, cp]| (at(&curves[side], x) - cp).abs())))
}

/// Plots each station. With CFL3D's results at hand, it holds Cp against those, and must be as near to the taps.
fn compare(bench: &mut Bench, run: &Run, test: usize, cfl3d: Option<&str>) -> Result<()> {
    let taps = bench.table(&format!("onera_m6/experiment/case_{test}.dat"))?;
    let cfl3d = cfl3d.map(|file| bench.table(file)).transpose()?.flatten();
    let grid = &run.setup.grid;
    let surface_mesh = SurfaceMesh::new(grid, &SharedNodes::new(grid), &run.outcome.surface);
    for (station, number) in STATIONS.into_iter().zip(1..) {
        let (name, round) = (format!("{:.0}% of the span", 100.0 * station), cut(grid, &surface_mesh, station));
        let mut panel = Panel::new(&name, "x / c", "Cp").y_range(1.0..-1.6);
        panel.line("Fulmar", round.iter().map(|&[x, _, cp]| [x, cp]));
        let own = by_side(round);
        let taps = taps.as_ref().map(|table| table.columns(&[&format!("section {number}")], [2, 3, 4]).map(by_side));
        let taps = taps.transpose()?;
        if let Some(table) = &cfl3d {
            let peer = by_side(table.columns(&["l1", &format!("eta={station:.2}")], [7, 2, 3])?);
            let even = |side: &Points| (1..100).map(|n| f64::from(n) / 100.0).map(|x| [x, at(side, x)]).collect();
            bench.check(
                format!("{name}: mean gap to CFL3D's Cp"),
                gap(&own, &peer.each_ref().map(even)),
                Limit::AtMost(0.02),
            );
            if let Some(taps) = &taps {
                bench.check(
                    format!("{name}: mean gap to the taps"),
                    gap(&own, taps),
                    Limit::AtMost(gap(&peer, taps) + 0.01),
                );
            }
            panel.line("CFL3D", peer[0].iter().rev().chain(&peer[1]).copied());
        }
        panel.marks("experiment", taps.into_iter().flatten().flatten());
        bench.plot(panel);
    }
    Ok(())
}

fn attached(bench: &mut Bench) -> Result<()> {
    let run = bench.solve(CASE, keys!["grid.cells=[256, 80, 160]"])?;
    bench.check("CL", run.outcome.coefficients.cl, Limit::Percent(0.2693, 1.5));
    bench.check("CD", run.outcome.coefficients.cd, Limit::Percent(0.01696, 2.0));
    compare(bench, &run, 2308, Some("onera_m6/sa-neg/CFL3D_OM6_A3p06_CPCF.dat"))
}

fn separated(bench: &mut Bench) -> Result<()> {
    for (alpha, test) in [(5.06, None), (6.06, Some(2565))] {
        let run = bench.attempt(CASE, keys!["flow.alpha={alpha}"])?;
        bench.check(format!("{alpha} degrees: orders"), run.outcome.residual_drop, Limit::AtLeast(10.0));
        bench.check(format!("{alpha} degrees: CL"), run.outcome.coefficients.cl, Limit::None);
        bench.check(format!("{alpha} degrees: linear iterations"), run.outcome.linear_iterations as f64, Limit::None);
        test.map(|test| compare(bench, &run, test, None)).transpose()?;
    }
    Ok(())
}
