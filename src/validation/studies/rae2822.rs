//! The RAE 2822 in transonic flow.

use crate::output::Panel;
use crate::validation::bench::{Bench, Run, keys, path_key};
use crate::validation::curve::{along_wall, crossings, sides};
use crate::validation::{Limit, Result, Study, Tier};

pub const RAE_2822: Study = Study {
    name: "rae2822",
    tier: Tier::Standard,
    title: "cases 6, 9 and 10 of the RAE 2822",
    source: "Cook, McDonald and Firmin, AGARD AR-138, 1979; for case 10 on its own grid, CFL3D's test case",
    run: rae_2822,
};

/// The shock is where the upper side's Cp last rises through this value, about half-way up its jump.
const IN_SHOCK: f64 = -0.9;

/// A test, with the tunnel's Mach number and angle corrected to free air.
struct Test {
    number: usize,
    mach: f64,
    alpha: f64,
    reynolds: f64,
    /// The normal force, to which the angle is then fitted, and the shock's place between two taps.
    measured: Option<[f64; 2]>,
}

/// The corrections of case 6 are those of NASA's NPARC archive.
const TESTS: [Test; 3] = [
    Test { number: 6, mach: 0.729, alpha: 2.31, reynolds: 6.5e6, measured: Some([0.743, 0.551]) },
    Test { number: 9, mach: 0.73, alpha: 2.79, reynolds: 6.5e6, measured: Some([0.803, 0.565]) },
    Test { number: 10, mach: 0.75, alpha: 2.72, reynolds: 6.2e6, measured: None },
];

fn rae_2822(bench: &mut Bench) -> Result<()> {
    for test in &TESTS {
        let mut panel = Panel::new(format!("RAE 2822, case {}", test.number), "x", "Cp").y_range(1.3..-1.6);
        for model in ["sa-neg", "sstm"] {
            let (run, name) = (test.solve(bench, model)?, format!("case {}, {model}", test.number));
            let wall = along_wall(&run, |face| face.cp);
            let shock = crossings(&sides(&wall)[1], IN_SHOCK).next_back().map_or(f64::NAN, |(x, _)| x);
            bench.check(format!("{name}: orders"), run.outcome.residual_drop, Limit::AtLeast(10.0));
            if let Some([force, place]) = test.measured {
                let name = format!("{name}, {:.2} degrees", run.setup.problem.flow.alpha);
                bench.check(format!("{name}: CN"), normal_force(&run), Limit::Within(force, 0.001));
                bench.check(format!("{name}: shock's x"), shock, Limit::Within(place, 0.03));
            }
            panel.line(model, wall);
        }
        if let Some(table) = bench.table(&format!("rae2822/experiment/cp_case{}.dat", test.number))? {
            let zones: &[&str] = if test.number == 10 { &[""] } else { &["upper", "lower"] };
            let taps = zones.iter().map(|zone| table.points(&[zone])).collect::<Result<Vec<_>>>()?;
            panel.marks("experiment", taps.concat());
        }
        bench.plot(panel);
    }
    // CFL3D's run has thin-layer viscous terms and another limiter, to which this separated flow is sensitive.
    if let Some(grid) = bench.file("rae2822/grids/rae10_2x257x97.fmt") {
        let forces = bench.solve("published_rae2822.toml", &[path_key("grid.file", &grid)])?.outcome.coefficients;
        bench.check("case 10, SST, CFL3D's grid: CL", forces.cl, Limit::Percent(0.712_067, 3.0));
        bench.check("case 10, SST, CFL3D's grid: CD", forces.cd, Limit::Percent(0.022_772_8, 6.0));
    }
    Ok(())
}

fn normal_force(run: &Run) -> f64 {
    let (sin, cos) = run.setup.problem.flow.alpha.to_radians().sin_cos();
    run.outcome.coefficients.cl * cos + run.outcome.coefficients.cd * sin
}

impl Test {
    /// By the secant method, from a guess at the normal force's slope.
    fn solve(&self, bench: &mut Bench, model: &str) -> Result<Run> {
        let Self { mach, reynolds, .. } = self;
        let mut solve = |alpha: f64| {
            let keys =
                keys!["flow.model={model}", "flow.mach={mach}", "flow.reynolds={reynolds}", "flow.alpha={alpha}"];
            bench.solve("../cases/rae2822.toml", keys)
        };
        let (mut alpha, mut slope) = (self.alpha, 0.18);
        let mut run = solve(alpha)?;
        let Some([goal, _]) = self.measured else { return Ok(run) };
        for _ in 0..4 {
            let lack = goal - normal_force(&run);
            if lack.abs() < 0.001 || !run.has_succeeded() {
                break;
            }
            alpha += lack / slope;
            run = solve(alpha)?;
            slope *= 1.0 - (goal - normal_force(&run)) / lack;
        }
        Ok(run)
    }
}
