//! Laminar flows that have exact solutions.

use crate::output::Panel;
use crate::validation::bench::{Bench, keys};
use crate::validation::curve::{along_wall, at, cells, friction, greatest};
use crate::validation::{Limit, Result, Study, Tier};

pub const BLASIUS: Study = Study {
    name: "blasius",
    tier: Tier::Quick,
    title: "a laminar flat plate",
    source: "Blasius's solution, Cf = 0.664 / sqrt(Re x)",
    run: blasius,
};

pub const COUETTE: Study = Study {
    name: "couette",
    tier: Tier::Quick,
    title: "Couette flow between walls at two temperatures",
    source: "the exact solution for a constant viscosity: a linear speed and a parabolic temperature",
    run: couette,
};

fn blasius(bench: &mut Bench) -> Result<()> {
    let wall = along_wall(&bench.solve("plate.toml", keys!["flow.model=laminar", "flow.reynolds=1e6"])?, friction);
    let exact = |x: f64| 0.664 / (1e6 * x).sqrt();
    for x in [0.25, 0.5, 1.0, 1.5] {
        bench.check(format!("Cf at x = {x}"), at(&wall, x), Limit::Percent(exact(x), 1.5));
    }
    let mut panel = Panel::new("Laminar plate", "x", "Cf").y_range(0.0..0.003);
    panel.line("Fulmar", wall);
    panel.marks("Blasius", (1..20).map(|n| 0.1 * f64::from(n)).map(|x| [x, exact(x)]));
    bench.plot(panel);
    Ok(())
}

fn couette(bench: &mut Bench) -> Result<()> {
    let (run, field) = bench.solve_whole("couette.toml", keys![], None)?;
    let (gas, mach) = (run.setup.problem.gas, run.setup.problem.flow.mach);
    let exact = |y: f64| 1.0 + 0.002 * y + 0.5 * gas.prandtl * (gas.gamma - 1.0) * mach * mach * y * (1.0 - y);
    let speed = greatest(cells(&run, &field, "velocity_x").map(|([_, y, _], speed)| (speed / mach - y).abs()));
    bench.check("greatest error in speed, over the lid's", speed, Limit::AtMost(5e-4));
    let temperatures: Vec<_> = cells(&run, &field, "temperature").map(|([_, y, _], value)| [y, value]).collect();
    let heat = greatest(temperatures.iter().map(|&[y, value]| (value - exact(y)).abs()));
    bench.check("greatest error in temperature, over the walls' difference", heat / 0.002, Limit::AtMost(0.005));
    let mut panel = Panel::new("Couette flow", "y", "temperature");
    panel.line("exact", (0..=100).map(|n| f64::from(n) / 100.0).map(|y| [y, exact(y)]));
    panel.marks("Fulmar", temperatures);
    bench.plot(panel);
    Ok(())
}
