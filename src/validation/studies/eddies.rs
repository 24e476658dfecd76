//! Flows whose eddies are resolved in time.

use crate::output::Panel;
use crate::solver::{Iteration, TimeStepInfo};
use crate::validation::bench::{Bench, keys};
use crate::validation::curve::{along_wall, at, cells, crossings, distance, friction, greatest, mean};
use crate::validation::{Limit, Result, Study, Tier};

pub const CYLINDER: Study = Study {
    name: "cylinder",
    tier: Tier::Standard,
    title: "a cylinder that sheds vortices at a Reynolds number of 100",
    source: "Park, Kwon and Choi (KSME Int. J. 12, 1998; at second hand), whose mean CD is 1.33",
    run: cylinder,
};

pub const DDES_PLATE: Study = Study {
    name: "ddes-plate",
    tier: Tier::Large,
    title: "DDES on a plate whose cells are about a quarter as long as the boundary layer is thick",
    source: "SA-neg on the same grid, from which it starts",
    run: ddes_plate,
};

pub const DDES_STALL: Study = Study {
    name: "ddes-stall",
    tier: Tier::Large,
    title: "DDES of a NACA 0012 at 45 degrees",
    source: "none: it must shed as a bluff body does, in three dimensions",
    run: ddes_stall,
};

pub const TAYLOR_GREEN: Study = Study {
    name: "taylor-green",
    tier: Tier::Large,
    title: "the Taylor-Green vortex at a Reynolds number of 1600 on 256^3",
    source: "the spectral solution on 512^3 of the High-Order CFD Workshop, case C3.5",
    run: taylor_green,
};

/// The spectral solution's rate of dissipation at the times 0, 1, 2 and so on; and the time and height of its peak.
const SPECTRAL: [f64; 11] = [
    0.000_469, 0.000_519, 0.000_708, 0.001_127, 0.002_066, 0.004_127, 0.005_531, 0.007_365, 0.010_373, 0.012_855,
    0.011_272,
];
const PEAK: [f64; 2] = [8.97, 0.012_857_5];

fn moment(step: &Iteration) -> &TimeStepInfo {
    step.time_step.as_ref().expect("the run is in time")
}

fn after(curve: &[[f64; 2]], time: f64) -> &[[f64; 2]] {
    &curve[curve.partition_point(|point| point[0] < time)..]
}

fn mean_and_deviation(curve: &[[f64; 2]]) -> [f64; 2] {
    let middle = mean(curve.iter().map(|point| point[1]));
    [middle, mean(curve.iter().map(|point| (point[1] - middle).powi(2))).sqrt()]
}

fn cylinder(bench: &mut Bench) -> Result<()> {
    let (run, shedding) = bench.solve_whole("cylinder.toml", keys![], None)?;
    let [lift, drag] = [run.history(|step| step.coefficients.cl), run.history(|step| step.coefficients.cd)];
    let rises: Vec<f64> =
        crossings(after(&lift, 60.0), 0.0).filter_map(|(time, rising)| rising.then_some(time)).collect();
    let period = mean(rises.array_windows().map(|[earlier, later]| later - earlier));
    bench.check("Strouhal number", period.recip(), Limit::Percent(0.165, 2.0));
    bench.check("mean CD", mean_and_deviation(after(&drag, 60.0))[0], Limit::None);

    let [long, medium, short] = [0.1, 0.05, 0.025].map(|step| {
        let keys = keys!["time.end=2", "time.step={step}", "time.inner_drop=5"];
        bench.solve_whole("cylinder.toml", keys, Some(&shedding)).map(|(_, field)| field)
    });
    let medium = medium?;
    bench.check(
        "order in time",
        (distance(&long?, &medium) / distance(&medium, &short?)).log2(),
        Limit::Within(2.0, 0.2),
    );
    let mut panel = Panel::new("Cylinder at Re 100", "time", "coefficient").y_range(-0.5..1.6);
    panel.line("CL", lift);
    panel.line("CD", drag);
    bench.plot(panel);
    Ok(())
}

fn ddes_plate(bench: &mut Bench) -> Result<()> {
    let (steady, start) = bench.solve_whole("ddes_plate.toml", keys![], None)?;
    let (detached, _) = bench.solve_whole(
        "ddes_plate.toml",
        keys!["flow.model=sa-neg-ddes", "time={{end=6, step=0.5}}"],
        Some(&start),
    )?;
    // The first row of faces.
    let [steady, detached] = [steady, detached].map(|run| along_wall(&run, friction)).map(|mut wall| {
        wall.truncate(wall.len() / 2);
        wall
    });
    for x in [0.5, 1.0, 1.5] {
        bench.check(format!("Cf at x = {x}"), at(&detached, x), Limit::Percent(at(&steady, x), 2.0));
    }
    let mut panel = Panel::new("Flat plate", "x", "Cf").y_range(0.002..0.005);
    panel.line("sa-neg", steady);
    panel.line("sa-neg-ddes", detached);
    bench.plot(panel);
    Ok(())
}

fn ddes_stall(bench: &mut Bench) -> Result<()> {
    let (run, field) = bench.solve_whole("ddes_stall.toml", keys![], None)?;
    let [lift, drag] = [run.history(|step| step.coefficients.cl), run.history(|step| step.coefficients.cd)];
    let [[mean_lift, swing], [mean_drag, _]] = [&lift, &drag].map(|force| mean_and_deviation(after(force, 15.0)));
    let is_in_wake = |[x, y, _]: [f64; 3]| (x - 1.2).hypot(y - 0.7) < 0.5;
    let sideways = cells(&run, &field, "velocity_z").filter(|&(centre, _)| is_in_wake(centre));
    let sideways = mean(sideways.map(|(_, speed)| speed * speed)).sqrt() / run.setup.problem.flow.mach;
    bench.check("r.m.s. speed along the span in the wake, over the stream's", sideways, Limit::AtLeast(0.1));
    bench.check("standard deviation of CL", swing, Limit::AtLeast(0.03));
    bench.check("mean CL", mean_lift, Limit::None);
    bench.check("mean CD", mean_drag, Limit::None);

    let mut forces = Panel::new("NACA 0012 at 45 degrees", "time", "coefficient").y_range(0.0..2.5);
    forces.line("CL", lift);
    forces.line("CD", drag);
    bench.plot(forces);
    let (mut probes, mach) = (Panel::new("In the wake", "time", "speed along the span"), run.setup.problem.flow.mach);
    (0..2).for_each(|n| probes.line(format!("probe {}", n + 1), run.history(|step| moment(step).probes[n][3] / mach)));
    bench.plot(probes);
    Ok(())
}

fn taylor_green(bench: &mut Bench) -> Result<()> {
    const HALF_WINDOW: f64 = 0.05;
    let energy = bench.solve("taylor_green.toml", keys![])?.history(|step| moment(step).kinetic_energy);
    let loss = |time: f64| (at(&energy, time - HALF_WINDOW) - at(&energy, time + HALF_WINDOW)) / (2.0 * HALF_WINDOW);
    let rate: Vec<_> = (3..497).map(|n| 0.02 * f64::from(n)).map(|time| [time, loss(time)]).collect();
    let peak = greatest(rate.iter().map(|point| point[1]));
    bench.check("peak rate of dissipation", peak, Limit::Percent(PEAK[1], 2.0));
    let time = rate.iter().find(|point| point[1] == peak).map_or(f64::NAN, |point| point[0]);
    bench.check("its time", time, Limit::Within(PEAK[0], 0.2));
    let mut panel = Panel::new("Taylor-Green vortex at Re 1600", "time", "-dE/dt");
    panel.line("Fulmar", rate);
    panel.marks("spectral", (0..).zip(SPECTRAL).map(|(time, rate)| [f64::from(time), rate]));
    bench.plot(panel);
    Ok(())
}
