//! Gradients: against central differences of converged runs, against the tangent, and from the command.

use std::fs;
use std::ops::ControlFlow;

use fulmar::grid::Block;
use fulmar::ndarray::Array2;
use fulmar::{Case, Conditions, DeviceChoice, Machine, RunError, Solver, Status};
use rayon::prelude::*;

use crate::library::machines;
use crate::project::{Project, printed};
use crate::samples::{AIRFOIL, assert_mentions, numbers, plot3d, read_json};
use crate::wing::wing;

const OF: [&str; 3] = ["cd", "cl", "cm"];
/// Every steady model and every flux.
const SCHEMES: [(&str, &str); 10] = [
    ("euler", "roe"),
    ("euler", "hllc"),
    ("laminar", "ausm+-up"),
    ("sa-neg", "jst"),
    ("sa-neg-qcr2000", "roe"),
    ("sa-neg-rc", "roe"),
    ("sstm", "roe"),
    ("sst-vm", "hllc"),
    ("sst-2003m", "roe"),
    ("sa-neg-aft", "roe"),
];

fn solver(project: &Project, machine: Machine, overrides: &[&str]) -> Solver {
    let overrides = [&["solver.residual_drop=13", "solver.adjoint_drop=13"], overrides].concat();
    Solver::new(&Case::read(&project.path().join("wing.toml"), &overrides).unwrap(), machine).unwrap()
}

fn forces(solver: &mut Solver) -> [f64; 3] {
    let summary = solver.solve(|_| ControlFlow::Continue(())).unwrap();
    assert_eq!(summary.status, Status::Converged, "{:?}", summary.case.flow);
    [summary.forces.cd, summary.forces.cl, summary.forces.cm]
}

/// What is wrong with the gradients of a case.
fn faults(project: &Project, machine: Machine, overrides: &[&str]) -> Vec<String> {
    let (mut solver, mut faults) = (solver(project, machine, overrides), Vec::new());
    forces(&mut solver);
    let (adjoints, tangents) = (solver.gradient(&OF).unwrap(), solver.tangent(&OF).unwrap());
    let mut compare = |what: &str, got: Vec<f64>, expected: Vec<f64>, allowed: f64| {
        let size = expected.iter().fold(0.0, |size, own| own.abs().max(size));
        let is_close = got.iter().zip(&expected).all(|(got, expected)| (got - expected).abs() <= allowed * size);
        faults.extend((!is_close).then(|| format!("{overrides:?}, {what}: {got:?} against {expected:?}")));
    };
    type Condition = (fn(&fulmar::Gradient) -> Option<f64>, fn(&mut Conditions) -> &mut f64);
    let conditions: [(&str, Condition); 3] = [
        ("alpha", (|own| own.target_cl.or(Some(own.alpha)), |own| own.target_cl.as_mut().unwrap_or(&mut own.alpha))),
        ("mach", (|own| Some(own.mach), |own| &mut own.mach)),
        ("reynolds", (|own| own.reynolds, |own| own.reynolds.as_mut().unwrap())),
    ];
    let slopes = |[low, high]: [[f64; 3]; 2], step: f64| (0..3).map(|n| (high[n] - low[n]) / (2.0 * step)).collect();

    let surface = solver.surface().unwrap();
    let bumps = Array2::from_shape_fn(surface.dim(), |(node, axis)| {
        (3.0 * surface[[node, 0]] + 5.0 * surface[[node, 1]] + 4.0 * surface[[node, 2]] + axis as f64).sin()
    });
    let [low, high] = [-1e-6, 1e-6].map(|step| {
        solver.set_surface((&surface + &bumps * step).view()).unwrap();
        forces(&mut solver)
    });
    let by_shape = adjoints.iter().map(|own| (own.surface.as_ref().unwrap() * &bumps).sum()).collect();
    compare("shape", by_shape, slopes([low, high], 1e-6), 1e-4);
    solver.set_surface(surface.view()).unwrap();

    let base = solver.conditions();
    for (name, (derivative, condition)) in conditions.into_iter().filter(|(_, (own, _))| own(&adjoints[0]).is_some()) {
        let [adjoint, tangent] = [&adjoints, &tangents].map(|all| Vec::from_iter(all.iter().filter_map(derivative)));
        compare(&format!("tangent by {name}"), adjoint.clone(), tangent, 1e-10);
        let step = 1e-4 * *condition(&mut base.clone());
        let both = [-step, step].map(|step| {
            let mut moved = base;
            *condition(&mut moved) += step;
            solver.set_conditions(moved).unwrap();
            forces(&mut solver)
        });
        compare(name, adjoint, slopes(both, step), 1e-4);
    }
    faults
}

fn assert_right(project: &Project, cases: &[Vec<String>]) {
    for machine in machines().map(|machine| Machine { threads: 1.try_into().ok(), ..machine }) {
        let of_case = |case: &Vec<String>| faults(project, machine, &Vec::from_iter(case.iter().map(String::as_str)));
        let faults: Vec<_> = cases.par_iter().flat_map(of_case).collect();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

fn schemes() -> Vec<Vec<String>> {
    let keys = |(model, flux)| {
        let reynolds = (model == "laminar").then(|| "flow.reynolds=500".into());
        [format!("flow.model={model}"), format!("numerics.flux={flux}")].into_iter().chain(reynolds).collect()
    };
    SCHEMES.map(keys).into()
}

fn small_airfoil() -> Project {
    Project::with(&AIRFOIL.replace("[96, 32]", "[64, 24]").replace("0.15", "0.5").replace("4.0", "2.0"), &[])
}

#[test]
fn an_airfoils_gradients_match_central_differences_and_the_tangent() {
    assert_right(&small_airfoil(), &schemes());
}

#[test]
fn a_wings_gradients_match_central_differences_and_the_tangent() {
    assert_right(&wing(false, "y"), &schemes());
}

#[test]
fn they_hold_at_a_target_lift_with_a_shock_and_at_a_low_mach_number() {
    let cases = [
        &["flow.target_cl=0.4"][..],
        &["flow.mach=0.76", "grid.farfield=10", "numerics.point_vortex=true"],
        &["flow.mach=0.05"],
    ];
    assert_right(&small_airfoil(), &cases.map(|case| case.iter().map(|key| key.to_string()).collect()));
}

#[test]
fn they_hold_in_a_duct_with_a_given_mass_flow() {
    let point = |[i, j, _]: [usize; 3]| {
        let (x, share) = (i as f64 / 8.0, j as f64 / 12.0);
        [x, share + (1.0 - share) * 0.05 * (-4.0 * (x - 1.3).powi(2)).exp(), 0.0]
    };
    let sides = [
        ("inflow", "imin"),
        ("outflow'\nmass_flow = 0.95\nname = 'exit", "imax"),
        ("wall", "jmin"),
        ("symmetry", "jmax"),
    ];
    let sides =
        sides.map(|(kind, face)| format!("[[boundary]]\ntype = '{kind}'\non = [{{ block = 1, face = '{face}' }}]\n"));
    let case = "[grid]\nfile = 'duct.xyz'\n[flow]\nmodel = 'laminar'\nmach = 0.4\nreynolds = 200\n[reference]\narea = 1\nlength = 1\n";
    let project = Project::with(
        &[case, &sides.concat()].concat(),
        &[("duct.xyz", &plot3d(&[Block::from_fn([25, 13, 1], point)]))],
    );
    let mut solver = solver(&project, Machine::default(), &[]);
    forces(&mut solver);
    let (adjoint, base) = (solver.gradient(&["cd"]).unwrap().remove(0), solver.conditions());
    let [low, high] = [-1e-5, 1e-5].map(|step| {
        let mut moved = base;
        moved.mach += step;
        solver.set_conditions(moved).unwrap();
        forces(&mut solver)[0]
    });
    assert!(
        (adjoint.mach / ((high - low) / 2e-5) - 1.0).abs() < 1e-5,
        "{} against {}",
        adjoint.mach,
        (high - low) / 2e-5
    );
}

#[test]
fn a_move_that_folds_a_cell_is_refused_and_changes_nothing() {
    let mut solver = solver(&small_airfoil(), Machine { device: DeviceChoice::Cpu, ..Machine::default() }, &[]);
    let (before, nodes, mut surface) = (forces(&mut solver), solver.nodes().unwrap(), solver.surface().unwrap());
    surface.column_mut(1).map_inplace(|height| *height = -*height);
    assert!(matches!(solver.set_surface(surface.view()), Err(RunError::Case(_))));
    assert!(solver.nodes().unwrap() == nodes && forces(&mut solver) == before);
}

#[test]
fn the_first_cells_keep_their_height_in_a_large_move_and_turn_with_the_wall() {
    let mut solver = solver(&Project::new(), Machine { device: DeviceChoice::Cpu, ..Machine::default() }, &[]);
    let heights = |solver: &Solver| {
        let nodes = solver.nodes().unwrap().remove(0);
        let gap = |i: usize, axis: usize| nodes[[0, 1, i, axis]] - nodes[[0, 0, i, axis]];
        Vec::from_iter((0..nodes.dim().2).map(|i| (gap(i, 0).hypot(gap(i, 1)), gap(i, 1).atan2(gap(i, 0)))))
    };
    let (before, start) = (heights(&solver), solver.surface().unwrap());
    let mut moved = |place: &dyn Fn(f64, f64) -> [f64; 2]| {
        let surface = Array2::from_shape_fn(start.dim(), |(node, axis)| {
            place(start[[node, 0]], start[[node, 1]]).get(axis).copied().unwrap_or(0.0)
        });
        solver.set_surface(surface.view()).unwrap();
        assert!((solver.surface().unwrap() - surface).iter().all(|gap| gap.abs() < 1e-12));
        heights(&solver)
    };
    let bent = moved(&|x, y| [x, 1.5 * y + 0.3 * x * (1.0 - x)]);
    assert!(bent.iter().zip(&before).all(|(after, before)| (after.0 / before.0 - 1.0).abs() < 0.1));
    let (sin, cos) = 0.2f64.sin_cos();
    let turned = moved(&|x, y| [cos * x - sin * y, sin * x + cos * y]);
    assert!((30..66).all(|i| (turned[i].1 - before[i].1 - 0.2).sin().abs() < 0.01));
}

#[test]
fn the_command_writes_the_derivatives_by_the_conditions_and_by_each_node() {
    let project = small_airfoil();
    printed(&mut project.command("gradient wing.toml --of cd,CL --device cpu"), 0);
    let gradients = read_json(&project.result("gradients.json"));
    let number = |of: &str, key: &str| gradients[of][key].as_f64().unwrap();
    assert!((number("cl", "value") - project.number("cl")).abs() < 1e-12);
    // Thin-airfoil theory with Prandtl and Glauert's factor gives 0.127 a degree.
    assert!((number("cl", "alpha") / 0.127 - 1.0).abs() < 0.1 && number("cd", "reynolds") < 0.0);
    // Turning every node about the origin is a change of the angle of attack, but for the grid's error.
    let [x, y, by_x, by_y] = ["x", "y", "cl_x", "cl_y"].map(|name| numbers(&project.result("sensitivity.csv"), name));
    let turned: f64 = (0..x.len()).map(|n| y[n] * by_x[n] - x[n] * by_y[n]).sum();
    assert!((turned.to_radians() / number("cl", "alpha") - 1.0).abs() < 0.02, "{turned}");
    assert_mentions(fs::read_to_string(project.result("report.html")).unwrap(), &["Gradients"]);

    project.run("--overwrite", 0);
    assert!(["gradients.json", "sensitivity.csv", "sensitivity.vtp"].iter().all(|name| !project.result(name).exists()));
}

#[test]
fn there_is_no_gradient_of_an_unconverged_flow_or_of_an_unknown_name() {
    let project = small_airfoil();
    let command = |options: &str, exit| printed(&mut project.command(&format!("gradient wing.toml {options}")), exit);
    assert_mentions(command("--of drag", 2), &["`drag` is no coefficient"]);
    assert_mentions(command("--of cl:flap", 2), &["names no wall"]);
    assert_mentions(command("--set solver.max_iterations=5", 3), &["has not converged"]);
    assert!(!project.result("gradients.json").exists());
}
