//! The steady solver's defaults on flows and grids that are hard for it.

use crate::project::Project;
use crate::samples::assert_mentions;

fn airfoil(section: &str, flow: &str) -> Project {
    Project::with(&format!("grid = {{ airfoil = '{section}', cells = [128, 48] }}\nflow = {{ {flow} }}\n"), &[])
}

fn linear_iterations(project: &Project, options: &str) -> f64 {
    project.run(&format!("--overwrite --set output.volume=false {options}"), 0);
    project.number("linear_iterations")
}

#[test]
fn sst_takes_little_more_than_sa_at_a_laminar_nose_and_at_a_bow_shock() {
    for (section, flow) in [("naca2412", "mach = 0.3, alpha = 2"), ("naca0006", "mach = 2.7, alpha = 3")] {
        let project = airfoil(section, &format!("model = 'sa-neg', reynolds = 5e6, {flow}"));
        let [sa, sst] = ["", "--set flow.model=sstm"].map(|options| linear_iterations(&project, options));
        assert!(sst < 2.0 * sa, "{sst} against {sa} at {flow}");
    }
}

#[test]
fn cells_that_are_long_in_the_span_cost_few_more_iterations_than_a_plane_grid() {
    let case = "grid = { recipe = 'section.toml' }\nflow = { model = 'euler', mach = 0.3, alpha = 2 }\n";
    let [plane, extruded] = [1, 4].map(|cells| {
        let recipe =
            format!("[airfoil]\nsection = 'naca2410'\ncells = [256, 32]\n[span]\nwidth = 3\ncells = {cells}\n");
        linear_iterations(&Project::with(case, &[("section.toml", &recipe)]), "")
    });
    assert!(extruded < 1.3 * plane, "{extruded} against {plane}");
}

#[test]
fn a_shedding_flow_ends_early_with_its_mean_its_spread_and_advice() {
    let project = airfoil("naca0012", "model = 'laminar', mach = 0.15, alpha = 6, reynolds = 3e6");
    assert_mentions(project.run("", 3), &["stalled", "probably unsteady", "mean", "[time]"]);
    assert!(project.number("linear_iterations") < 1000.0);
}
