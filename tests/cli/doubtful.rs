//! Valid cases that are nearly always mistakes, ordinary ones that look like them, and jobs that take long.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::project::{Project, from_recipe, printed};
use crate::samples::{assert_mentions, numbers};

/// `keys` are separated by spaces.
fn warnings(project: &Project, keys: &str) -> Vec<String> {
    let options = String::from_iter(keys.split_whitespace().map(|key| format!(" --set {key}")));
    serde_json::from_value(project.report(&options)["warnings"].take()).unwrap()
}

fn airfoil() -> Project {
    Project::with(
        "[grid]\nairfoil = 'naca0012'\ncells = [96, 64]\n[flow]\nmodel = 'sa-neg'\nmach = 0.2\nreynolds = 3e6",
        &[],
    )
}

#[test]
fn each_mistake_has_one_warning_that_says_what_to_write() {
    let project = airfoil();
    for (keys, phrase) in [
        ("flow.temperature=15", "Celsius, write 288.15"),
        ("flow.temperature=20 flow.mach=8", "write 293.15"),
        ("flow.temperature=540", "Rankine, write 300.00"),
        ("reference.length=0.3", "`reference.length` is 0.3, but a generated airfoil has a chord of 1"),
        ("flow.reynolds_length=1.5", "`grid.metres_per_unit`"),
        ("reference.area=1.5", "`reference.area` is 1.5"),
        ("grid.farfield=5", "`numerics.point_vortex = true`"),
        ("numerics.flux=jst flow.mach=0.03", "`numerics.flux = \"roe\"`"),
        ("turbulence.intensity=0.01", "`turbulence.intensity` has no effect with `model = \"sa-neg\"`"),
        ("turbulence.viscosity_ratio=10", "`nu_tilde_ratio` sets"),
        ("turbulence.nu_tilde_ratio=5 flow.model=sstm", "`turbulence.nu_tilde_ratio` has no effect"),
        ("turbulence.intensity=0.1 flow.model=sstm", "in percent, write 0.001"),
        ("numerics.turbulence_order=2 flow.model=laminar", "`numerics.turbulence_order` has no effect"),
        ("gas.prandtl=1 flow.model=euler", "`gas.prandtl` has no effect"),
        ("solver.residual_drop=6 time.end=1 time.step=0.1", "`time.inner_drop`"),
        ("flow.reynolds=1e5", "over the chord is only 1.0e5"),
        ("flow.model=laminar time.end=1", "`time.method = \"dual\"`"),
    ] {
        let found = warnings(&project, keys);
        assert!(found.len() == 1 && found[0].contains(phrase), "{keys}: {found:?}");
    }
}

#[test]
fn ordinary_values_have_none() {
    let project = airfoil();
    for keys in [
        "flow.model=euler flow.temperature=300",
        "flow.temperature=115 flow.mach=0.8",
        "flow.temperature=55 flow.mach=6",
        "grid.farfield=5 numerics.point_vortex=true",
        "grid.farfield=5 flow.mach=2",
        "grid.farfield=50",
        "numerics.flux=jst",
        "numerics.flux=hllc flow.mach=0.05",
        "turbulence.intensity=0.001 turbulence.viscosity_ratio=1 flow.model=sstm",
        "flow.reynolds=1e5 turbulence.trip_x_over_c=0.05",
        "flow.reynolds=1e4 flow.model=laminar",
    ] {
        assert_eq!(warnings(&project, keys), [""; 0], "{keys}");
    }
}

#[test]
fn a_reynolds_number_is_judged_over_the_body_whatever_length_it_is_given_for() {
    let wing = from_recipe(
        "[wing]\nsection = 'naca0012'\ncells = [32, 8, 64]\nstation = [{ y = 0, chord = 200 }, { y = 900, chord = 200, sweep = 30 }]",
    );
    assert_eq!(warnings(&wing, "flow.reynolds=2e4 flow.reynolds_length=1"), [""; 0]);
    assert_mentions(warnings(&wing, "flow.reynolds=2e6 flow.reynolds_length=2000").concat(), &["is only 2.0e5"]);
    assert_mentions(warnings(&wing, "reference.length=0.2").concat(), &["give it in the grid's units"]);
    assert_eq!(warnings(&from_recipe("[cylinder]\ncells = [32, 64]"), "flow.reynolds=1e4"), [""; 0]);
}

#[test]
fn a_near_far_field_is_doubted_from_any_source() {
    for recipe in [
        "[airfoil]\nsection = 'naca0012'\ncells = [96, 64]\nfarfield = 5",
        "[cylinder]\ncells = [32, 64]\nfarfield = 5",
        "[wing]\nsection = 'naca0012'\ncells = [32, 8, 16]\nfarfield = 5\nstation = [{ y = 0, chord = 1 }, { y = 3, chord = 1 }]",
    ] {
        assert_mentions(warnings(&from_recipe(recipe), "flow.model=euler").concat(), &["the far field is only 5.0"]);
    }
}

#[test]
fn a_duct_may_have_any_reference_area_and_a_sector_any_but_the_whole_bodys() {
    let duct = from_recipe("[box]\ncells = [8, 4]\nsize = [10, 1]");
    let outflow = "{type='outflow',pressure_ratio=1,on=['xmax']}";
    let inflow = "{type='inflow',total_pressure_ratio=1.02828,total_temperature_ratio=1.008,on=['xmin']}";
    for boundaries in [
        "{type='wall',on=['ymin','ymax']}".into(),
        format!("{{type='wall',on=['ymax']}},{{type='symmetry',on=['ymin']}},{inflow},{outflow}"),
    ] {
        assert_eq!(warnings(&duct, &format!("flow.model=euler reference.area=1 boundary=[{boundaries}]")), [""; 0]);
    }
    let plate = warnings(&duct, "flow.model=euler reference.area=1 boundary=[{type='wall',on=['ymin']}]");
    assert_mentions(plate.concat(), &["projected area"]);

    let cone = from_recipe("[ramp]\nangle = 45\ncells = [16, 12]\n[span]\ndegrees = 2\ncells = 1");
    assert_eq!(warnings(&cone, "flow.model=euler flow.mach=3"), [""; 0]);
    let whole = warnings(&cone, "flow.model=euler flow.mach=3 reference.area=3.1416");
    assert_mentions(whole.concat(), &["write `reference.area = 0.01745`"]);
}

#[test]
fn a_range_in_the_wrong_order_is_refused_or_listed_with_the_points() {
    let project = Project::new();
    let polar = |range: &str| project.command(&format!("polar wing.toml --device cpu --threads 1 --alpha={range}"));
    assert_mentions(printed(&mut polar("-4:2:16"), 2), &["FIRST:LAST:STEP", "write -4:16:2"]);
    assert_mentions(printed(&mut polar("-4:2:4"), 0), &["write -4:4:2"]);
    assert_mentions(std::fs::read_to_string(project.result("polar.csv")).unwrap(), &["write -4:4:2"]);
}

#[test]
fn the_predicted_explicit_steps_are_those_taken() {
    let project = airfoil();
    for (model, end) in [("euler", "1e-2"), ("laminar", "1e-5")] {
        let keys = format!("--set flow.model={model} --set time.end={end}");
        project.run(&format!("--threads 1 --overwrite {keys}"), 0);
        let taken = numbers(&project.result("history.csv"), "step").len() as f64;
        let predicted = project.report(&keys)["forecast"]["steps"].as_f64().unwrap();
        assert!(taken > 10.0 && (predicted / taken - 1.0).abs() < 0.25, "{predicted} against {taken}");
    }
}

/// Each job is ended as soon as it has said this.
#[test]
fn a_long_job_states_its_cost_before_it_begins() {
    let project = airfoil();
    let machine = "wing.toml --device cpu --threads 1";
    for (command, phrase) in [
        (format!("run {machine} --set flow.model=laminar --set time.end=100"), "million steps in time"),
        (format!("polar {machine} --alpha=0:9:0.001 --out polar"), "9001 points is predicted to take about"),
        (format!("refine {machine} --levels 8 --finer 7 --out study"), "the whole study is predicted to take about"),
        (
            "check wing.toml --set grid.cells=[40000,25000]".into(),
            "1e9 cells: generating it writes a temporary file of 24.0 GB",
        ),
    ] {
        let mut job = project.command(&command).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(job.stderr.take().unwrap()).lines().map(Result::unwrap);
        let is_stated = lines.take(5).any(|line| line.contains(phrase));
        job.kill().unwrap();
        job.wait().unwrap();
        assert!(is_stated, "{command}");
    }
    assert!(!project.run("--out short --threads 1 --set solver.max_iterations=1", 3).contains("predicted"));
}
