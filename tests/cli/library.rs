//! `Solver`, as a program uses it.

use std::ops::ControlFlow;

use fulmar::Case;
use fulmar::DeviceChoice;
use fulmar::Machine;
use fulmar::RunError;
use fulmar::Solver;
use fulmar::Status;
use fulmar::Summary;
use fulmar::ndarray::Array4;
use fulmar::ndarray::Axis;

use crate::samples::{AIRFOIL, assert_mentions};

/// On the CPU, and on a GPU if there is one.
pub fn machines() -> impl Iterator<Item = Machine> {
    let gpu = (fulmar_kernels::Device::gpu_count() > 0).then_some(DeviceChoice::Gpu);
    [DeviceChoice::Cpu].into_iter().chain(gpu).map(|device| Machine { device, ..Machine::default() })
}

fn solver(machine: Machine, overrides: &[&str]) -> Solver {
    Solver::new(&Case::parse(AIRFOIL, "wing.toml".as_ref(), overrides).unwrap(), machine).unwrap()
}

fn solve(solver: &mut Solver) -> Summary {
    solver.solve(|_| ControlFlow::Continue(())).unwrap()
}

#[track_caller]
fn assert_same_forces(a: &Summary, b: &Summary) {
    assert!(a.status == Status::Converged && b.status == Status::Converged);
    let gaps = [a.forces.cl - b.forces.cl, a.forces.cd - b.forces.cd, a.forces.cm - b.forces.cm];
    assert!(gaps.iter().all(|gap| gap.abs() < 1e-7), "{:?} against {:?}", a.forces, b.forces);
}

/// Moves each node by a function of its x and y.
fn moved(solver: &Solver, place: impl Fn(f64, f64) -> [f64; 2]) -> Vec<Array4<f64>> {
    let mut blocks = solver.nodes().unwrap();
    for mut node in blocks.iter_mut().flat_map(|block| block.lanes_mut(Axis(3))) {
        [node[0], node[1]] = place(node[0], node[1]);
    }
    blocks
}

#[test]
fn other_conditions_give_the_answer_of_a_solver_of_their_own() {
    for machine in machines() {
        let mut reused = solver(machine, &[]);
        assert!(matches!(reused.results(), Err(RunError::NotSolved)));
        let (first, mut conditions) = (solve(&mut reused), reused.conditions());
        conditions.alpha = 5.0;
        reused.set_conditions(conditions).unwrap();
        let (warm, cold) = (solve(&mut reused), solve(&mut solver(machine, &["flow.alpha=5"])));
        assert_same_forces(&warm, &cold);
        assert!(2 * warm.iterations < cold.iterations && warm.alpha == 5.0);

        (conditions.mach, conditions.reynolds) = (0.05, Some(1e5));
        reused.set_conditions(conditions).unwrap();
        let own = solve(&mut solver(machine, &["flow.alpha=5", "flow.mach=0.05"]));
        let slow = solve(&mut reused);
        assert!(slow.forces.cd > 1.2 * own.forces.cd && slow.warnings.len() > own.warnings.len());
        conditions.reynolds = Some(1e6);
        reused.set_conditions(conditions).unwrap();
        assert_same_forces(&solve(&mut reused), &own);

        (conditions.mach, conditions.target_cl) = (0.15, Some(first.forces.cl));
        reused.set_conditions(conditions).unwrap();
        let found = solve(&mut reused);
        assert!((found.alpha - 4.0).abs() < 1e-6 && found.warnings == first.warnings);

        conditions.mach = -1.0;
        assert_mentions(reused.set_conditions(conditions).unwrap_err(), &["flow.mach"]);
        assert_eq!(solve(&mut reused).forces, found.forces);
    }
}

/// Pitching the grid about the moment centre is the same as turning the stream.
#[test]
fn moved_nodes_give_the_answer_of_their_shape_from_a_warm_start() {
    let turbulent = ["turbulence.intensity=0.01", "turbulence.viscosity_ratio=100", "flow.model=sstm"];
    for (machine, model) in machines().flat_map(|machine| [&[][..], &turbulent].map(|model| (machine, model))) {
        let (mut reused, (sin, cos)) = (solver(machine, model), 0.5f64.to_radians().sin_cos());
        solve(&mut reused);
        let pitched = moved(&reused, |x, y| [0.25 + (x - 0.25) * cos + y * sin, y * cos - (x - 0.25) * sin]);
        reused.set_nodes(&pitched).unwrap();
        let (warm, cold) = (solve(&mut reused), solve(&mut solver(machine, &[model, &["flow.alpha=4.5"]].concat())));
        assert!((warm.forces.cl - cold.forces.cl).abs() < 1e-5 && (warm.forces.cd - cold.forces.cd).abs() < 1e-6);
        assert!(2 * warm.iterations < cold.iterations && reused.nodes().unwrap() == pitched);

        // Twice the size at half the Reynolds number for a unit length is the same flow, with every distance doubled.
        let mut conditions = reused.conditions();
        conditions.reynolds = Some(5e5);
        reused.set_conditions(conditions).unwrap();
        reused.set_nodes(&moved(&reused, |x, y| [2.0 * x, 2.0 * y])).unwrap();
        let doubled = solve(&mut reused).forces;
        assert!((doubled.cl / 2.0 - warm.forces.cl).abs() < 1e-7 && (doubled.cd / 2.0 - warm.forces.cd).abs() < 1e-7);
    }
}

#[test]
fn nodes_that_are_no_grid_are_refused_and_change_nothing() {
    let mut reused = solver(Machine::default(), &["flow.model=euler"]);
    let (before, nodes) = (solve(&mut reused), reused.nodes().unwrap());
    let changed = |at: [usize; 4], by: f64| {
        let mut nodes = nodes.clone();
        nodes[0][at] += by;
        nodes
    };
    for (nodes, cause) in [
        (Vec::new(), "1 block(s), and 0 were given"),
        (vec![Array4::zeros([1, 2, 2, 3])], "has nodes of shape"),
        (changed([0, 5, 48, 0], 3.0), "broken cell"),
        (changed([0, 5, 48, 1], f64::NAN), "not finite"),
        (changed([0, 0, 3, 0], 1e-2), "interface has parted"),
        (moved(&reused, |x, y| [x, -y]), "inside out"),
    ] {
        assert_mentions(reused.set_nodes(&nodes).unwrap_err(), &[cause]);
    }
    assert_eq!(reused.results().unwrap().summary.forces, before.forces);
}

#[test]
fn results_between_steps_change_no_step() {
    let in_time = ["time.end=0.1", "time.step=0.02"];
    for (machine, kind) in machines().flat_map(|machine| [&[][..], &in_time].map(|kind| (machine, kind))) {
        let [unbroken, broken] = [usize::MAX, 3].map(|every| {
            let (mut solver, mut lifts) = (solver(machine, kind), Vec::new());
            loop {
                let summary = solver.solve(|step| {
                    lifts.push(step.coefficients.cl);
                    if step.iteration % every == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                });
                let (status, results) = (summary.unwrap().status, solver.results().unwrap());
                assert_eq!(results.scalar("mach", 0).unwrap().dim(), (1, 32, 96));
                if status != Status::Interrupted {
                    return (lifts, results.summary.linear_iterations, results.scalar("mach", 0).unwrap().to_owned());
                }
            }
        });
        assert!(unbroken == broken);
    }
}

#[test]
fn a_solve_goes_on_from_its_iteration_limit() {
    let mut limited = solver(Machine::default(), &["solver.max_iterations=15"]);
    let ends = [(); 4].map(|()| solve(&mut limited)).map(|summary| (summary.status, summary.iterations));
    let whole = solve(&mut solver(Machine::default(), &[])).iterations;
    assert_eq!(ends[..2], [(Status::IterationLimit, 15), (Status::IterationLimit, 30)]);
    assert_eq!(ends[2..], [(Status::Converged, whole); 2]);
}
