//! Free transition, by the amplification factor transport model.

use crate::output::{Panel, Side};
use crate::validation::bench::{Bench, keys};
use crate::validation::curve::{along_wall, at, crossings, friction};
use crate::validation::{Limit, Result, Study, Tier};

pub const PLATE: Study = Study {
    name: "transition-plate",
    tier: Tier::Standard,
    title: "natural transition on a flat plate, at N = 9",
    source: "Blasius's solution, and the onset of Drela and Giles's envelope, AIAA J. 25, 1987",
    run: plate,
};

pub const NLF_0416: Study = Study {
    name: "nlf0416",
    tier: Tier::Large,
    title: "the drag bucket of the NLF(1)-0416",
    source: "Somers, NASA TP 1861, 1981, read off its plots",
    run: nlf_0416,
};

pub const E387: Study = Study {
    name: "e387",
    tier: Tier::Large,
    title: "the laminar separation bubble of the Eppler 387",
    source: "McGhee, Walker and Millard, NASA TM 4062, 1988",
    run: e387,
};

fn plate(bench: &mut Bench) -> Result<()> {
    let reynolds = 5e6;
    let run = bench.solve("plate.toml", keys!["flow.model=sa-neg-aft", "grid.cells=[272,96]"])?;
    let wall = Vec::from_iter(along_wall(&run, friction).into_iter().map(|[x, cf]| [reynolds * x, cf]));
    let blasius = |re_x: f64| 0.664 / re_x.sqrt();
    for re_x in [5e5, 1e6, 2e6] {
        bench.check(format!("Cf at Re x = {re_x:e}"), at(&wall, re_x), Limit::Percent(blasius(re_x), 2.0));
    }
    let onset = wall.iter().min_by(|a, b| a[1].total_cmp(&b[1])).map_or(f64::NAN, |least| least[0]);
    bench.check("Re x of the least Cf", onset, Limit::Percent(2.8e6, 15.0));
    let mut panel = Panel::new("Transition on a plate", "Re x, in millions", "Cf").y_range(0.0..0.004);
    panel.line("Fulmar", wall.iter().map(|&[re_x, cf]| [re_x / 1e6, cf]));
    panel.marks("Blasius", (1..20).map(|n| 0.25 * f64::from(n)).map(|millions| [millions, blasius(1e6 * millions)]));
    bench.plot(panel);
    Ok(())
}

/// The angle in degrees, CL and CD.
const SOMERS: [[f64; 3]; 12] = [
    [-4.12, -0.025, 0.00728],
    [-3.06, 0.095, 0.00651],
    [-2.05, 0.214, 0.00621],
    [-1.04, 0.333, 0.00601],
    [-0.02, 0.453, 0.00593],
    [0.99, 0.568, 0.00593],
    [2.05, 0.683, 0.00612],
    [3.01, 0.788, 0.00616],
    [4.07, 0.899, 0.00670],
    [5.09, 1.009, 0.00762],
    [6.05, 1.110, 0.00869],
    [7.11, 1.216, 0.00969],
];

fn nlf_0416(bench: &mut Bench) -> Result<()> {
    let mut polar = Vec::new();
    for [alpha, cl, _] in SOMERS {
        let forces = bench.solve("nlf0416.toml", keys!["flow.alpha={alpha}"])?.outcome.coefficients;
        bench.check(format!("{alpha} degrees: CL"), forces.cl, Limit::Within(cl, 0.05));
        polar.push([forces.cl, forces.cd]);
    }
    let measured = SOMERS.map(|[_, cl, cd]| [cl, cd]);
    for cl in [0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.2] {
        bench.check(format!("CD at CL {cl}"), at(&polar, cl), Limit::Percent(at(&measured, cl), 10.0));
    }
    bench.check("CL at the bucket's upper edge", bucket_edge(&polar), Limit::Within(bucket_edge(&measured), 0.1));
    let mut panel = Panel::new("NLF(1)-0416", "CD", "CL");
    panel.line("Fulmar", polar.iter().map(|&[cl, cd]| [cd, cl]));
    panel.marks("experiment", measured.map(|[cl, cd]| [cd, cl]));
    bench.plot(panel);
    Ok(())
}

/// The lift at which the drag has risen a quarter above its least.
fn bucket_edge(polar: &[[f64; 2]]) -> f64 {
    let least = polar.iter().map(|point| point[1]).fold(f64::INFINITY, f64::min);
    crossings(polar, 1.25 * least).rfind(|(_, rises)| *rises).map_or(f64::NAN, |(cl, _)| cl)
}

fn e387(bench: &mut Bench) -> Result<()> {
    let (run, layers) = bench.solve_with_layers("e387.toml", keys![])?;
    let upper = layers.iter().find(|layer| layer.side == Side::Upper);
    let [separation, reattachment] =
        upper.map_or([None; 2], |layer| [layer.separation.first(), layer.reattachment.first()]);
    bench.check("x of separation", separation.copied().unwrap_or(f64::NAN), Limit::Within(0.43, 0.06));
    bench.check("x of reattachment", reattachment.copied().unwrap_or(f64::NAN), Limit::Within(0.67, 0.06));
    bench.check("CD", run.outcome.coefficients.cd, Limit::Percent(0.0118, 12.0));
    let mut panel = Panel::new("Eppler 387", "x", "Cf").y_range(-0.005..0.015);
    panel.line("Fulmar", along_wall(&run, friction));
    panel.marks("the measured bubble's ends", [[0.43, 0.0], [0.67, 0.0]]);
    bench.plot(panel);
    Ok(())
}
