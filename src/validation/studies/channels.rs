//! The turbulence models on NASA's plate and bumps. The generated grids have nearly NASA's nodes.

use crate::output::Panel;
use crate::validation::bench::{Bench, Run, keys, path_key};
use crate::validation::curve::{along_wall, at, friction};
use crate::validation::{Limit, Result, Study, Tier};

const SOURCE: &str = "CFL3D on NASA's grid of that size (NASA Turbulence Modeling Resource)";

pub const PLATE: Study = Study {
    name: "plate",
    tier: Tier::Quick,
    title: "the turbulent flat plate on 273x193",
    source: SOURCE,
    run: plate,
};

pub const BUMP: Study = Study {
    name: "bump",
    tier: Tier::Quick,
    title: "every turbulence model on the 353x161 bump",
    source: SOURCE,
    run: bump,
};

pub const BUMP_3D: Study =
    Study { name: "bump-3d", tier: Tier::Standard, title: "the 3-D bump on 17x177x81", source: SOURCE, run: bump_3d };

/// Each model with Cf at x = 0.97008, and CD.
const ON_PLATE: [(&str, f64, f64); 2] =
    [("sa-neg", 0.002_706_74, 0.002_861_31), ("sst-vm", 0.002_682_99, 0.002_845_57)];

/// Each model with CL, CD, and Cf at the stations.
const STATIONS: [f64; 2] = [0.75, 0.867_802_5];
const ON_BUMP: [(&str, [f64; 4]); 6] = [
    ("sa-neg", [0.024_715_7, 0.003_597_2, 0.006_123_1, 0.002_684_0]),
    ("sa-neg-qcr2000", [0.024_591_6, 0.003_600_4, 0.006_124_2, 0.002_627_4]),
    ("sa-neg-rc", [0.024_759_0, 0.003_592_0, 0.005_809_0, 0.002_313_1]),
    ("sstm", [0.024_827_1, 0.003_607_1, 0.005_768_9, 0.002_490_0]),
    ("sst-vm", [0.024_809_7, 0.003_598_6, 0.005_915_5, 0.002_670_7]),
    ("sst-2003m", [0.024_830_9, 0.003_581_2, 0.005_849_0, 0.002_596_8]),
];

/// Each model with CL and CD.
const ON_BUMP_3D: [(&str, f64, f64); 2] = [("sa-neg", 0.024_611_4, 0.003_891_8), ("sst-vm", 0.024_673_2, 0.003_853_3)];

/// The runs of a model, each with its name: on the generated grid, and on NASA's grid and map if there are those.
fn runs(bench: &mut Bench, model: &str, case: &str, [grid, map]: [&str; 2]) -> Result<Vec<(String, Run)>> {
    let generated = bench.solve(case, keys!["flow.model={model}"])?;
    let mut runs = Vec::new();
    if let (Some(grid), Some(map)) = (bench.file(grid), bench.file(map)) {
        let (reynolds, area) = (generated.setup.problem.flow.unit_reynolds, generated.setup.problem.reference.area);
        let mut keys = keys!["flow.model={model}", "flow.reynolds={reynolds}", "reference.area={area}"].to_vec();
        keys.extend([path_key("grid.file", &grid), path_key("grid.map", &map)]);
        keys.extend((generated.setup.grid.dimensions == 3).then(|| "grid.up=z".into()));
        runs.push((format!("{model}, NASA's grid"), bench.solve("published_channel.toml", &keys)?));
    }
    runs.insert(0, (model.into(), generated));
    Ok(runs)
}

fn plate(bench: &mut Bench) -> Result<()> {
    const STATION: f64 = 0.970_084_071;
    let files = ["flatplate/grids/flatplate_273x193_rebuilt.p2dfmt", "flatplate/grids/flatplate_273x193.nmf"];
    let mut panel = Panel::new("Flat plate, 273x193", "x", "Cf").y_range(0.002..0.005);
    for (model, cf, cd) in ON_PLATE {
        let runs = runs(bench, model, "plate.toml", files)?;
        for (name, run) in &runs {
            bench.check(format!("{name}: Cf(0.97)"), at(&along_wall(run, friction), STATION), Limit::Percent(cf, 0.5));
            bench.check(format!("{name}: CD"), run.outcome.coefficients.cd, Limit::Percent(cd, 0.5));
        }
        panel.line(model, along_wall(&runs[0].1, friction));
    }
    panel.marks("CFL3D", ON_PLATE.map(|(_, cf, _)| [STATION, cf]));
    bench.plot(panel);
    Ok(())
}

fn bump(bench: &mut Bench) -> Result<()> {
    let files = ["bump2d/grids/bump_353x161_reordered.p2dfmt", "bump2d/grids/bump_353x161.nmf"];
    let mut panel = Panel::new("Bump, 353x161", "x", "Cf").x_range(0.6..1.1).y_range(0.0005..0.0065);
    for (model, published) in ON_BUMP {
        let runs = runs(bench, model, "bump.toml", files)?;
        for (name, run) in &runs {
            let (forces, wall) = (run.outcome.coefficients, along_wall(run, friction));
            let values = [forces.cl, forces.cd, at(&wall, STATIONS[0]), at(&wall, STATIONS[1])];
            for (n, quantity) in ["CL", "CD", "Cf(0.75)", "Cf(0.8678)"].into_iter().enumerate() {
                bench.check(format!("{name}: {quantity}"), values[n], Limit::Percent(published[n], 1.0));
            }
        }
        panel.line(model, along_wall(&runs[0].1, friction));
    }
    panel.marks("CFL3D", ON_BUMP.iter().flat_map(|(_, published)| [0, 1].map(|n| [STATIONS[n], published[2 + n]])));
    bench.plot(panel);
    Ok(())
}

fn bump_3d(bench: &mut Bench) -> Result<()> {
    let files = ["bump3d/grids/bump3d_17x177x81_rebuilt.xyz", "bump3d/grids/bump3d_17x177x81.nmf"];
    for (model, cl, cd) in ON_BUMP_3D {
        for (name, run) in runs(bench, model, "bump_3d.toml", files)? {
            bench.check(format!("{name}: CL"), run.outcome.coefficients.cl, Limit::Percent(cl, 1.5));
            bench.check(format!("{name}: CD"), run.outcome.coefficients.cd, Limit::Percent(cd, 1.5));
        }
    }
    Ok(())
}
