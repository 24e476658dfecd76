//! Steady shocks and fans.

use crate::output::Panel;
use crate::validation::bench::{Bench, keys};
use crate::validation::curve::{cells, crossings, greatest, pressure_ratio};
use crate::validation::{Limit, Result, Study, Tier};

pub const CORNERS: Study = Study {
    name: "corners",
    tier: Tier::Quick,
    title: "an oblique shock, a Prandtl-Meyer fan and a cone, each of 10 degrees at Mach 2",
    source: "the exact relations of NACA Report 1135, and Taylor and Maccoll's equation",
    run: corners,
};

pub const BOW_SHOCK: Study = Study {
    name: "bow-shock",
    tier: Tier::Quick,
    title: "a cylinder at Mach 3 and 8, with no carbuncle",
    source: "Rayleigh's pitot formula; Billig's correlation for the shock's distance (J. Spacecraft 4, 1967)",
    run: bow_shock,
};

fn corners(bench: &mut Bench) -> Result<()> {
    let mut panel = Panel::new("Corners of 10 degrees at Mach 2", "x", "wall pressure / free stream's");
    let shapes = [("wedge", "meshes", 1.7066), ("expansion", "../meshes", 0.5480), ("cone", "meshes", 1.2925)];
    for (shape, folder, exact) in shapes {
        let wall = pressure_ratio(&bench.solve("corner.toml", keys!["grid.recipe={folder}/{shape}.toml"])?);
        let rear = wall.iter().filter(|[x, _]| *x > 0.6).map(|point| point[1]);
        let worst = rear.max_by(|a, b| (a - exact).abs().total_cmp(&(b - exact).abs())).unwrap_or(f64::NAN);
        bench.check(format!("{shape}: worst pressure behind x = 0.6"), worst, Limit::Percent(exact, 0.3));
        panel.line(shape, wall);
    }
    panel.marks("exact", shapes.iter().flat_map(|&(.., exact)| [0.2, 0.4, 0.6, 0.8, 1.0].map(|x| [x, exact])));
    bench.plot(panel);
    Ok(())
}

fn bow_shock(bench: &mut Bench) -> Result<()> {
    let mut panel = Panel::new("Front of a cylinder", "y", "wall pressure / pitot pressure");
    for mach in [3.0f64, 8.0] {
        let keys = keys!["flow.mach={mach}", "grid.recipe=meshes/bow_shock_{mach}.toml"];
        let (run, field) = bench.solve_whole("bow_shock.toml", keys, None)?;
        let behind = (7.0 * mach * mach - 1.0) / 6.0;
        let pitot = (1.2 * mach * mach).powf(3.5) / behind.powf(2.5);
        let wall: Vec<f64> = pressure_ratio(&run).iter().map(|point| point[1]).collect();
        let (middle, name) = (wall.len() / 2, |quantity| format!("Mach {mach}: {quantity}"));
        bench.check(name("stagnation pressure"), wall[middle], Limit::Percent(pitot, 1.0));
        let rise = greatest(wall[middle..].array_windows().map(|[a, b]| (b - a) / pitot));
        bench.check(name("greatest rise of pressure along the wall"), rise, Limit::AtMost(0.0));
        bench.check(name("CL"), run.outcome.coefficients.cl, Limit::Within(0.0, 1e-8));

        let ahead = cells(&run, &field, "pressure").skip(middle).step_by(wall.len());
        let ahead: Vec<_> = ahead.map(|([x, ..], pressure)| [-2.0 * x - 1.0, 1.4 * pressure]).collect();
        let distance = crossings(&ahead, 0.5 * (1.0 + behind)).next().map_or(f64::NAN, |(distance, _)| distance);
        let billig = 0.386 * (4.67 / (mach * mach)).exp();
        bench.check(name("shock's distance, in radii"), distance, Limit::Percent(billig, 10.0));
        panel.line(
            format!("Mach {mach}"),
            run.outcome.surface.iter().zip(wall).map(|(at, p)| [at.center[1], p / pitot]),
        );
    }
    bench.plot(panel);
    Ok(())
}
