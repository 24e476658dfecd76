//! The NACA 0012, from slow to supersonic flow.

use crate::output::Panel;
use crate::study::Estimate;
use crate::validation::bench::{Bench, keys};
use crate::validation::curve::along_wall;
use crate::validation::{Limit, Result, Study, Tier};

pub const SLOW: Study = Study {
    name: "low-mach",
    tier: Tier::Quick,
    title: "the NACA 0012 at Mach 0.03",
    source: "the same case at Mach 0.1, where compressibility adds about 0.5% to the lift",
    run: slow,
};

pub const POLAR: Study = Study {
    name: "naca0012",
    tier: Tier::Standard,
    title: "polars of the NACA 0012 at Mach 0.15 and a Reynolds number of 6e6",
    source: "CFL3D on 897x257 (NASA Turbulence Modeling Resource); Ladson, NASA TM 4074, 1988, with 80 grit",
    run: polar,
};

pub const INVISCID: Study = Study {
    name: "naca0012-inviscid",
    tier: Tier::Standard,
    title: "the NACA 0012 in Euler flow at 1.25 degrees",
    source: "FLO82, OVERFLOW and CFL3D at zero spacing (Vassberg and Jameson, J. Aircraft 47, 2010; at second hand)",
    run: inviscid,
};

pub const SWEEP: Study = Study {
    name: "sweep",
    tier: Tier::Large,
    title: "the NACA 0012 from Mach 0.03 to 3 with the default settings",
    source: "none: each point must converge by ten orders",
    run: sweep,
};

const MODELS: [&str; 2] = ["sa-neg", "sstm"];

/// The angle of attack, CL and CD; CFL3D's for each model.
const CFL3D: [[[f64; 3]; 3]; 2] = [
    [[0.0, 0.0, 0.008_192], [10.0, 1.0909, 0.012_311], [15.0, 1.5461, 0.021_237]],
    [[0.0, 0.0, 0.008_094], [10.0, 1.0778, 0.012_362], [15.0, 1.5068, 0.022_186]],
];
const LADSON: [[f64; 3]; 9] = [
    [-0.05, -0.0126, 0.00809],
    [2.05, 0.2125, 0.00816],
    [4.04, 0.4316, 0.00823],
    [6.09, 0.6546, 0.00885],
    [8.30, 0.8873, 0.01050],
    [10.12, 1.0707, 0.01201],
    [12.12, 1.2605, 0.01332],
    [14.22, 1.4365, 0.01625],
    [15.26, 1.5129, 0.01900],
];

fn slow(bench: &mut Bench) -> Result<()> {
    let mut forces = |mach: f64| {
        let run = bench.solve("naca0012.toml", keys!["flow.mach={mach}", "flow.alpha=4", "grid.cells=[224, 64]"]);
        run.map(|run| run.outcome.coefficients)
    };
    let (usual, slow) = (forces(0.1)?, forces(0.03)?);
    bench.check("CL", slow.cl, Limit::Percent(usual.cl, 1.0));
    bench.check("CD", slow.cd, Limit::Within(usual.cd, 2e-4));
    Ok(())
}

/// Towards stall, both models have more drag than the experiment, in every code.
fn polar(bench: &mut Bench) -> Result<()> {
    let [mut lift, mut drag] = [["angle of attack", "CL"], ["CL", "CD"]].map(|[x, y]| Panel::new("NACA 0012", x, y));
    let mut pressure = Panel::new("At 10 degrees", "x", "Cp").y_range(1.2..-6.0);
    for (model, cfl3d) in MODELS.into_iter().zip(CFL3D) {
        for [alpha, cl, cd] in cfl3d {
            let keys = keys!["flow.model={model}", "flow.alpha={alpha}", "grid.cells=[896, 256]"];
            let (run, name) = (bench.solve("naca0012.toml", keys)?, format!("{model}, {alpha} degrees, 896x256"));
            let limit = if alpha == 0.0 { Limit::Within(0.0, 1e-4) } else { Limit::Percent(cl, 1.0) };
            bench.check(format!("{name}: CL against CFL3D"), run.outcome.coefficients.cl, limit);
            bench.check(format!("{name}: CD against CFL3D"), run.outcome.coefficients.cd, Limit::Percent(cd, 3.0));
            if alpha == 15.0 {
                bench.check(format!("{name}: orders"), run.outcome.residual_drop, Limit::AtLeast(10.0));
            } else if alpha == 10.0 {
                pressure.line(model, along_wall(&run, |face| face.cp));
            }
        }
        let mut curve = Vec::new();
        for [alpha, cl, cd] in LADSON {
            let forces = bench.solve("naca0012.toml", keys!["flow.model={model}", "flow.alpha={alpha}"])?;
            let (forces, name) = (forces.outcome.coefficients, format!("{model}, {alpha} degrees, 448x128"));
            bench.check(format!("{name}: CL against Ladson"), forces.cl, Limit::Within(cl, 0.07));
            if alpha < 11.0 {
                bench.check(format!("{name}: CD against Ladson"), forces.cd, Limit::Percent(cd, 12.0));
            }
            curve.push([alpha, forces.cl, forces.cd]);
        }
        lift.line(model, curve.iter().map(|&[alpha, cl, _]| [alpha, cl]));
        drag.line(model, curve.iter().map(|&[_, cl, cd]| [cl, cd]));
    }
    for (name, rows) in [("CFL3D, SA", &CFL3D[0][..]), ("CFL3D, SSTm", &CFL3D[1]), ("Ladson", &LADSON)] {
        lift.marks(name, rows.iter().map(|&[alpha, cl, _]| [alpha, cl]));
        drag.marks(name, rows.iter().map(|&[_, cl, cd]| [cl, cd]));
    }
    if let Some(table) = bench.table("naca0012/experiment/CP_Gregory_expdata.dat")? {
        pressure.marks("Gregory and O'Reilly", table.points(&["alpha=10"])?);
    }
    [lift, drag, pressure].into_iter().for_each(|panel| bench.plot(panel));
    Ok(())
}

fn inviscid(bench: &mut Bench) -> Result<()> {
    let mut panel = Panel::new("NACA 0012, Euler, 1.25 degrees", "x", "Cp").y_range(1.3..-1.3);
    let mut family = |mach: f64| {
        let level = |[ni, nj]: [usize; 2]| {
            bench.solve("naca0012_euler.toml", keys!["flow.mach={mach}", "grid.cells=[{ni}, {nj}]"])
        };
        let runs = [[224, 64], [448, 128], [896, 256]].map(level).into_iter().collect::<Result<Vec<_>>>()?;
        panel.line(format!("Mach {mach}"), along_wall(&runs[2], |face| face.cp));
        Result::Ok([0, 1, 2].map(|n| runs[n].outcome.coefficients))
    };
    let (subsonic, transonic) = (family(0.5)?, family(0.8)?);
    for (forces, grid) in transonic[1..].iter().zip(["448x128", "896x256"]) {
        bench.check(format!("Mach 0.8, {grid}: CL"), forces.cl, Limit::Between(0.348_226, 0.356_209));
        bench.check(format!("Mach 0.8, {grid}: CD"), forces.cd, Limit::Between(0.022_453, 0.022_685));
    }
    let drag = Estimate::new(subsonic.map(|forces| forces.cd));
    let (fine, limit) = (drag.finest, drag.extrapolated.unwrap_or(f64::NAN));
    bench.check("Mach 0.5, 896x256: CL", subsonic[2].cl, Limit::Percent(0.179_784, 0.5));
    bench.check("Mach 0.5, 896x256: CD", fine, Limit::None);
    bench.check("Mach 0.5, extrapolated from three grids: CD", limit, Limit::Within(0.0, 2e-5));
    bench.plot(panel);
    Ok(())
}

fn sweep(bench: &mut Bench) -> Result<()> {
    let slow = [0.03, 0.15, 0.3, 0.5].map(|mach| [0, 4, 8, 12].map(|alpha| (mach, alpha)));
    let fast = [0.7, 0.8, 0.95, 1.2, 2.0, 3.0].map(|mach| [0, 1, 2].map(|alpha| (mach, alpha)));
    let points = [slow.as_flattened(), fast.as_flattened()].concat();
    let (mut panel, mut converged) = (Panel::new("The points that converge", "Mach number", "linear iterations"), 0);
    for model in MODELS {
        let mut work = Vec::new();
        for &(mach, alpha) in &points {
            let keys = keys!["flow.model={model}", "flow.mach={mach}", "flow.alpha={alpha}"];
            let run = bench.attempt("../cases/naca0012.toml", keys)?;
            if run.has_succeeded() {
                work.push([mach, run.outcome.linear_iterations as f64]);
            } else {
                let name = format!("{model}, Mach {mach}, {alpha} degrees ended as {:?}: orders", run.outcome.status);
                bench.check(name, run.outcome.residual_drop, Limit::None);
            }
        }
        converged += work.len();
        panel.marks(model, work);
    }
    let share = 100.0 * converged as f64 / (MODELS.len() * points.len()) as f64;
    bench.check(format!("{converged} points converge, %"), share, Limit::AtLeast(95.0));
    bench.plot(panel);
    Ok(())
}
