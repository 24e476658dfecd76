//! The loads against their own sums, their symmetries and exact values.

use serde_json::Value;

use crate::project::{Project, from_recipe, vtk_script};
use crate::samples::{AWKWARD_NAME, Channel, assert_mentions, column, numbers};
use crate::wing::wing;

const BODY: [&str; 6] = ["axial", "side", "normal", "roll", "pitch", "yaw"];
const WIND: [&str; 6] = ["drag", "side", "lift", "roll", "pitch", "yaw"];

/// In body axes and then in wind axes.
pub fn components(load: &Value) -> Vec<f64> {
    let axes = [("body", BODY), ("wind", WIND)];
    axes.iter().flat_map(|(axes, names)| names.map(|name| load[axes][name].as_f64().unwrap())).collect()
}

pub fn solved(project: &Project, options: &str) -> Vec<f64> {
    project.run(&format!("--overwrite {options}"), 0);
    components(&project.summary()["loads"]["total"])
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close, "{found:?} against {expected:?}");
}

#[test]
fn a_half_wing_agrees_with_its_mirrored_whole() {
    for (model, tolerance) in [("euler", 1e-8), ("sa-neg", 1e-5)] {
        let projects = [false, true].map(|is_whole| wing(is_whole, "z"));
        let [total, whole] = projects.each_ref().map(|project| solved(project, &format!("--set flow.model={model}")));
        let half = components(&projects[0].summary()["loads"]["boundaries"][AWKWARD_NAME]);
        let symmetric: Vec<_> = half.iter().zip([1.0, 0.0].iter().cycle()).map(|(value, kept)| value * kept).collect();
        assert_close(&whole, &symmetric, tolerance);
        assert_close(&total, &symmetric, 1e-15);
        assert!(half[2] > 0.2 && half[3] < -0.04, "the right wing's lift raises it: {half:?}");
    }
}

#[test]
fn opposite_sideslips_mirror_each_other_whichever_axis_is_up() {
    let (z_up, y_up) = (wing(true, "z"), wing(true, "y"));
    let [right, left] = ["5", "-5"].map(|beta| solved(&z_up, &format!("--set flow.beta={beta}")));
    let mirrored: Vec<_> = left.iter().zip([1.0, -1.0].iter().cycle()).map(|(value, sign)| value * sign).collect();
    assert_close(&right, &mirrored, 1e-8);
    assert_close(&right, &solved(&y_up, "--set flow.beta=5"), 1e-8);
    assert!(right[1] < -1e-3 && right[3] < -1e-3, "dihedral in a wind from the right pushes and rolls left: {right:?}");
    assert_close(&[right[6], right[8], right[4]], &["cd", "cl", "cm"].map(|key| y_up.number(key)), 1e-8);
}

#[test]
fn every_file_of_a_wing_sums_to_its_forces() {
    let project = wing(false, "z");
    project.run("--set output.stations=[0.0,1.0] --set output.slices=[{y=0.0},{y=0.7},{x=0.9}]", 0);
    let total = components(&project.summary()["loads"]["boundaries"][AWKWARD_NAME]);
    let (of, summary) = (|file: &str, name: &str| numbers(&project.result(file), name), project.summary());
    let [cp, areas @ ..] = ["cp", "area_x", "area_y", "area_z"].map(|name| of("surface.csv", name));
    let sum = |axis: usize| {
        let friction = of("surface.csv", ["cfx", "cfy", "cfz"][axis]);
        let size = |n: usize| areas.iter().map(|area| area[n].powi(2)).sum::<f64>().sqrt();
        (0..cp.len()).map(|n| friction[n] * size(n) - cp[n] * areas[axis][n]).sum::<f64>() / 1.6
    };
    assert_close(&[0, 1, 2].map(sum), &total[..3], 1e-12);
    let strips =
        |name| of("span.csv", name).iter().zip(of("span.csv", "width")).map(|(load, width)| load * width / 1.6).sum();
    assert_close(&["cl_chord", "cd_chord"].map(strips), &["cl", "cd"].map(|key| project.number(key)), 1e-12);
    let [pressure, friction] =
        ["pressure", "friction"].map(|part| components(&summary["loads"]["boundaries"][AWKWARD_NAME][part]));
    assert_close(&[pressure[6], friction[6]], &["cd_pressure", "cd_viscous"].map(|key| project.number(key)), 1e-12);

    // Round the cut at y = 1, the pressure gives the section's lift.
    let cut = |name| {
        of("cuts.csv", name).into_iter().zip(of("cuts.csv", "station")).filter(|row| row.1 == 1.0).map(|row| row.0)
    };
    let (x, cp): (Vec<_>, Vec<_>) = (cut("x_over_c").collect(), cut("cp").collect());
    let lift: f64 = (0..32).map(|n| cp[n] * (x[(n + 1) % 32] - x[(n + 31) % 32]) / 2.0).sum();
    let strip = of("span.csv", "station").partition_point(|&station| station < 0.8);
    assert!(x.len() == 32 && (lift.abs() / of("span.csv", "cl")[strip] - 1.0).abs() < 0.06, "{lift}");
    assert_eq!(column(&project.result("cuts.csv"), "boundary"), vec![format!("'{AWKWARD_NAME}"); 64]);

    let Some(mut reader) = vtk_script("read_wing.py") else { return };
    let read = reader.arg(project.result("flow.vtm")).output().unwrap();
    assert!(read.status.success() && read.stderr.is_empty(), "{}", String::from_utf8_lossy(&read.stderr));
    let force: [f64; 3] = serde_json::from_slice(&read.stdout).unwrap();
    assert_close(&force.map(|force| force / 1.6), &total[..3], 1e-12);
}

#[test]
fn an_altitude_gives_the_standard_atmosphere_and_loads_in_newtons() {
    let case = "[grid]\nairfoil = 'naca0012'\ncells = [96, 32]\nmetres_per_unit = 2\n[output]\ndimensional = true\n\
                [flow]\nmodel = 'sa-neg'\nmach = 0.3\nalpha = 2\naltitude = 11000";
    let project = Project::with(case, &[]);
    assert_mentions(project.run("", 0), &["N m, for a metre of span"]);
    let (summary, pressure) = (project.summary(), 0.7 * 22_632.1 * 0.09);
    let si = components(&summary["dimensional"]["total"]);
    assert_close(
        &[si[8] / (2.0 * pressure), si[4] / (4.0 * pressure)],
        &["cl", "cm"].map(|key| project.number(key)),
        1e-6,
    );
    // The 1976 tables: 0.36392 kg/m^3, 295.07 m/s and 1.4216e-5 Pa s.
    let reynolds = summary["case"]["flow"]["reynolds"].as_f64().unwrap();
    assert_close(&[reynolds * 1.4216e-5 / (0.36392 * 0.3 * 295.07 * 2.0)], &[1.0], 1e-3);
}

#[test]
fn what_enters_a_channel_leaves_it() {
    let case = Channel::Solid.case().replace("farfield", "symmetry");
    let project = Project::with(&case, &[("channel.xyz", &Channel::Solid.plot3d(0.25))]);
    project.run("--set flow.model=euler", 0);
    let flows = ["inflow", "outflow"].map(|name| project.summary()["loads"]["mass_flows"][name].as_f64().unwrap());
    assert_close(&flows, &[-0.75, 0.75], 1e-4);
    assert_close(&[flows[0] + flows[1]], &[0.0], 1e-10);
}

/// Pohlhausen: on a laminar plate, the Stanton number is Cf / 2 over the Prandtl number to the power 2/3.
#[test]
fn a_cold_plate_takes_the_heat_of_reynolds_analogy() {
    let project = from_recipe("[plate]\ncells = [68, 48]");
    project.run("--set flow.model=laminar --set flow.reynolds=1e5 --set boundary=[{type='wall',temperature_ratio=0.9,on=['plate']}]", 0);
    let [x, cf, heat, area] =
        ["x", "cfx", "heat_flux", "area_y"].map(|name| numbers(&project.result("surface.csv"), name));
    let (n, recovery) = (x.iter().position(|&x| x > 1.0).unwrap(), 1.0 + 0.2 * 0.04 * 0.72f64.sqrt());
    let stanton = heat[n] * 0.02 / (2.5 * (recovery - 0.9));
    assert_close(&[stanton / (cf[n] / 2.0 / 0.72f64.powf(2.0 / 3.0))], &[1.0], 0.02);
    let summary = project.summary();
    let total = heat.iter().zip(area).map(|(heat, area)| heat * area).sum::<f64>()
        / summary["case"]["reference"]["area"].as_f64().unwrap();
    assert_close(&[summary["loads"]["total"]["heat"].as_f64().unwrap()], &[total], 1e-12);
}
