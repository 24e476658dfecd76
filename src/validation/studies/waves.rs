//! Inviscid flows in time that have exact solutions.

use std::f64::consts::PI;

use crate::output::Panel;
use crate::validation::bench::{Bench, keys};
use crate::validation::curve::{cells, distance, greatest, mean};
use crate::validation::{Limit, Result, Study, Tier};

pub const SOD: Study = Study {
    name: "sod",
    tier: Tier::Quick,
    title: "Sod's shock tube on 200 cells",
    source: "the exact Riemann solution (Toro, Riemann Solvers and Numerical Methods for Fluid Dynamics, table 4.3)",
    run: sod,
};

pub const VORTEX: Study = Study {
    name: "vortex",
    tier: Tier::Quick,
    title: "the order of each scheme on an isentropic vortex",
    source: "the exact solution, which is the vortex carried along",
    run: vortex,
};

/// The densities on both sides of the contact, and the speeds of the fan's tail, the contact and the shock.
const BESIDE_CONTACT: [f64; 2] = [0.42632, 0.26557];
const TAIL: f64 = -0.07027;
const CONTACT: f64 = 0.92745;
const SHOCK: f64 = 1.75216;

fn sod(bench: &mut Bench) -> Result<()> {
    let ray = |x: f64| (x - 0.5) / 0.2;
    let exact = |x| match ray(x) {
        ray if ray < TAIL => (1.0 / 1.2 - ray / (6.0 * 1.4f64.sqrt())).min(1.0).powi(5),
        ray if ray < SHOCK => BESIDE_CONTACT[usize::from(ray > CONTACT)],
        _ => 0.125,
    };
    let mut panel = Panel::new("Sod's tube at t = 0.2", "x", "density");
    panel.line("exact", (0..=1000).map(|n| f64::from(n) / 1000.0).map(|x| [x, exact(x)]));
    let schemes: [(_, &[_], _); 7] = [
        ("Roe", keys![], 1e-13),
        ("HLLC, RK4", keys!["numerics.flux=hllc", "time.method=rk4", "time.cfl=1"], 1e-13),
        ("AUSM+-up", keys!["numerics.flux=ausm+-up"], 1e-13),
        ("WENO5-Z", keys!["numerics.reconstruction=weno5-z"], 1e-13),
        ("central", keys!["numerics.flux=central"], 1e-13),
        ("Roe, f32", keys!["numerics.precision=f32"], 5e-5),
        ("Roe, dual time", keys!["time.method=dual", "time.step=5e-4", "time.inner_drop=9"], 2e-10),
    ];
    for (name, keys, round_off) in schemes {
        let (run, field) = bench.solve_whole("sod.toml", keys, None)?;
        let states = cells(&run, &field, "pressure").zip(cells(&run, &field, "temperature"));
        let density: Vec<_> = states.map(|(([x, ..], pressure), (_, heat))| [x, 1.4 * pressure / heat]).collect();
        let fastest = greatest(cells(&run, &field, "velocity_x").map(|(_, speed)| speed * 1.4f64.sqrt()));
        let shocked = greatest(density.iter().filter(|[x, _]| ray(*x) > CONTACT + 0.27).map(|point| point[1]));
        let overshoot = greatest([fastest / CONTACT, shocked / BESIDE_CONTACT[1]]) - 1.0;
        let last = run.steps.last().and_then(|step| step.time_step.as_ref()).expect("the run is in time");
        let drift = greatest([last.mass / 0.5625, last.energy / 1.375].map(|ratio| (ratio - 1.0).abs()));
        let error = mean(density.iter().map(|&[x, density]| (density - exact(x)).abs()));
        bench.check(format!("{name}: mean error in density"), error, Limit::AtMost(0.004));
        bench.check(format!("{name}: overshoot, %"), 100.0 * overshoot, Limit::AtMost(1.0));
        bench.check(format!("{name}: drift of mass and energy"), drift, Limit::AtMost(round_off));
        if ["Roe", "WENO5-Z", "central"].contains(&name) {
            panel.line(name, density);
        }
    }
    bench.plot(panel);
    Ok(())
}

/// The grid's metrics are of second order, so no scheme has more on curved cells.
fn vortex(bench: &mut Bench) -> Result<()> {
    let exact = |[x, y, _]: [f64; 3]| 1.0 - 10.0 / (11.2 * PI * PI) * (1.0 - (x - 0.5).powi(2) - y * y).exp();
    let schemes = [
        ("MUSCL", "reconstruction=muscl", "square", 2.0),
        ("WENO5-Z", "reconstruction=weno5-z", "square", 5.0),
        ("central", "flux=central", "square", 6.0),
        ("MUSCL", "reconstruction=muscl", "curved", 2.0),
        ("WENO5-Z", "reconstruction=weno5-z", "curved", 2.0),
        ("central", "flux=central", "curved", 2.0),
    ];
    for (scheme, key, grid, design) in schemes {
        let mut errors = Vec::new();
        for n in [160, 240] {
            let keys = keys!["numerics.{key}", "grid.recipe=meshes/vortex_{grid}.toml", "grid.cells=[{n}, {n}]"];
            let (run, field) = bench.solve_whole("vortex.toml", keys, None)?;
            let squares = cells(&run, &field, "temperature").map(|(centre, value)| (value - exact(centre)).powi(2));
            errors.push(mean(squares).sqrt());
        }
        let order = (errors[0] / errors[1]).log(1.5);
        bench.check(format!("{scheme}, {grid} cells: order"), order, Limit::AtLeast(design - 0.3));
    }

    let mut solve = |keys: &[String]| {
        let coarse = keys!["grid.recipe=meshes/vortex_curved.toml", "grid.cells=[32, 32]", "time.end=1"];
        bench.solve_whole("vortex.toml", &[coarse, keys].concat(), None).map(|(_, field)| field)
    };
    let exact = solve(keys!["time.cfl=0.3"])?;
    let [long, short] = [0.05, 0.025].map(|step| {
        let keys = keys!["time={{end=1, method='dual', step={step}, inner_drop=5}}"];
        solve(keys).map(|field| distance(&field, &exact))
    });
    bench.check("dual time stepping: order", (long? / short?).log2(), Limit::Within(2.0, 0.2));
    Ok(())
}
