//! How a run ends.

use fulmar_kernels::Device;

use super::grids::{Shape, seeded};
use super::{assert_same_forces, at_centres, converge, devices, in_time, problem, run_to_end, start};
use crate::model::{Condition, Method, Model};
use crate::runtime::Stepper;
use crate::solver::nonlinear::controller::NewtonState;
use crate::solver::restart::StageState;
use crate::solver::{SolverError, Stage, Status};

#[test]
fn a_flow_with_no_steady_state_stalls_or_diverges_at_its_cause() {
    // Mass is drawn from one spot faster than any flow can bring it.
    let grid = Shape::twisted([20, 20, 0], |_, _| Some(Condition::Farfield)).shuffled(3, &mut seeded(4));
    let is_sink = |[x, y, _]: [f64; 3], reach: f64| (x - 0.7).hypot(y - 0.3) < reach;
    for device in devices() {
        let mut solver = start(&grid, &problem(Model::Euler, 0.3, 0.0, 0.0), &device);
        solver
            .add_sources(at_centres(&grid, |at| vec![if is_sink(at, 0.06) { -1e3 } else { 0.0 }, 0.0, 0.0, 0.0]))
            .unwrap();
        let outcome = run_to_end(solver);
        assert!(matches!(outcome.status, Status::Stalled | Status::Diverged), "{:?}", outcome.status);
        assert!(outcome.iterations < 1500);
        let worst = outcome.worst_cell.unwrap();
        assert!(is_sink(worst.position, 0.15) && worst.position[2] == 0.0, "{worst:?}");
        let corner = grid.blocks[worst.block].node(worst.cell);
        assert!((corner[0] - worst.position[0]).hypot(corner[1] - worst.position[1]) < 0.06);
    }
}

#[test]
fn a_residual_that_is_not_finite_is_divergence_at_that_cell() {
    let grid = Shape::twisted([10, 10, 0], |_, _| Some(Condition::Farfield)).whole();
    for device in devices() {
        let mut solver = start(&grid, &problem(Model::Laminar, 0.3, 0.0, 100.0), &device);
        solver
            .add_sources(at_centres(&grid, |[x, y, _]| {
                vec![0.0, if x > 0.9 && y < 0.1 { f64::NAN } else { 0.0 }, 0.0, 0.0]
            }))
            .unwrap();
        let outcome = run_to_end(solver);
        assert_eq!((outcome.status, outcome.worst_cell.unwrap().cell), (Status::Diverged, [9, 0, 0]));
    }
}

#[test]
fn a_free_stream_that_is_the_answer_has_converged_at_once() {
    let grid = Shape::twisted([40, 36, 0], |_, _| Some(Condition::Farfield)).whole();
    for device in devices() {
        assert_eq!(converge(start(&grid, &problem(Model::SaNeg, 0.5, 10.0, 1e6), &device)).iterations, 1);
    }
}

#[test]
fn convergence_waits_for_the_turbulence_equation_and_stops_at_round_off() {
    let grid = Shape::airfoil([96, 32], 1e6).whole();
    for (device, orders) in devices().flat_map(|device| [6.0, 10.0, 30.0].map(|orders| (device.clone(), orders))) {
        let mut problem = problem(Model::SaNeg, 0.3, 2.0, 1e6);
        problem.limits.residual_drop = orders;
        let mut solver = start(&grid, &problem, &device);
        let last =
            std::iter::from_fn(|| solver.status().is_none().then(|| solver.step().unwrap().iteration)).last().unwrap();
        assert_eq!(solver.status(), Some(Status::Converged));
        let reached = 10f64.powf(-orders.min(11.0));
        assert!(last.residual <= reached && last.turbulence_residual.unwrap() <= reached, "{last:?}");
    }
}

#[test]
fn a_run_stopped_on_a_coarse_grid_goes_on_to_the_same_forces() {
    let (shape, mut problem) = (Shape::airfoil([96, 32], 1e6), problem(Model::SaNeg, 0.3, 2.0, 1e6));
    let grid = shape.shuffled(0, &mut seeded(5));
    for device in devices() {
        problem.limits.max_iterations = Some(12);
        let stopped = run_to_end(start(&grid, &problem, &device));
        assert_eq!((stopped.status, stopped.iterations, stopped.linear_iterations), (Status::IterationLimit, 12, 0));

        problem.limits.max_iterations = Some(200);
        let mut resumed = start(&grid, &problem, &device);
        resumed.start_from(&stopped.field).unwrap();
        assert_eq!(resumed.save_run().unwrap().field, stopped.field);
        assert_same_forces(&converge(resumed), &converge(start(&grid, &problem, &device)), 1e-8);

        let other = Shape::airfoil([64, 32], 1e6).whole();
        assert!(matches!(
            start(&other, &problem, &device).start_from(&stopped.field),
            Err(crate::runtime::RuntimeError::Solver(SolverError::ForeignField))
        ));
    }
}

#[test]
fn a_snapshot_at_any_step_goes_on_bit_for_bit() {
    let grid = Shape::airfoil([67, 35], 1e5).shuffled(0, &mut seeded(7));
    let mut lagged_levels = std::collections::BTreeSet::new();
    for (device, model) in
        devices().flat_map(|device| [Model::Euler, Model::SaNeg].map(|model| (device.clone(), model)))
    {
        let problem = problem(model, 0.6, 2.0, 1e5);
        let (mut solver, mut snapshots) = (start(&grid, &problem, &device), Vec::new());
        while solver.status().is_none() {
            snapshots.push(solver.save_run().unwrap());
            solver.step().unwrap();
        }
        snapshots.push(solver.save_run().unwrap());
        lagged_levels
            .extend(snapshots.iter().filter(|saved| saved.controls.is_lagged()).map(|saved| saved.controls.level));
        for (step, pair) in snapshots.windows(2).enumerate() {
            let mut resumed = start(&grid, &problem, &device);
            resumed.resume(&pair[0]).unwrap();
            resumed.step().unwrap();
            assert!(resumed.save_run().unwrap() == pair[1], "after step {step}");
        }
    }
    assert_eq!(lagged_levels.len(), 2, "some steps on each grid reuse their preconditioner");
}

#[test]
fn a_recycled_subspace_lasts_across_a_resume_but_not_past_convergence() {
    let (grid, problem) =
        (Shape::airfoil([67, 35], 1e5).shuffled(0, &mut seeded(7)), problem(Model::Sstm, 0.3, 8.0, 1e5));
    for device in devices() {
        let mut solver = start(&grid, &problem, &device);
        while solver.step().unwrap().iteration.stage != Stage::Newton {}
        let mut saved = solver.save_run().unwrap();
        let StageState::Newton(state) = &mut saved.controls.stage else { panic!("Newton's method has begun") };
        state.is_recycling = true;
        solver.resume(&saved).unwrap();
        (0..2).for_each(|_| drop(solver.step().unwrap()));
        let (saved, mut resumed) = (solver.save_run().unwrap(), start(&grid, &problem, &device));
        assert!(saved.controls.recycled_vectors() > 0);
        resumed.resume(&saved).unwrap();
        while solver.status().is_none() {
            assert_eq!(solver.step().unwrap().iteration.residual, resumed.step().unwrap().iteration.residual);
        }
        assert_eq!((solver.status(), solver.snapshot().unwrap().recycled_vectors()), (Some(Status::Converged), 0));
    }
}

#[test]
fn thorough_smoothing_lasts_across_a_resume_and_saves_cycles() {
    let (grid, problem) = (Shape::channel([32, 24, 8]).whole(), problem(Model::SaNeg, 0.5, 0.0, 3e3));
    let mut first = start(&grid, &problem, &Device::cpu());
    while first.step().unwrap().iteration.stage != Stage::Newton {}
    let mut save_run = first.save_run().unwrap();
    let [usual, thorough] = [false, true].map(|has_extra_sweeps| {
        let mut state = NewtonState::new(1e6);
        state.has_extra_sweeps = has_extra_sweeps;
        save_run.controls.stage = StageState::Newton(state);
        let mut solver = start(&grid, &problem, &Device::cpu());
        solver.resume(&save_run).unwrap();
        assert_eq!(solver.snapshot().unwrap().stage, save_run.controls.stage);
        converge(solver)
    });
    assert_same_forces(&usual, &thorough, 1e-8);
    assert!(thorough.linear_iterations < usual.linear_iterations, "{}", thorough.linear_iterations);
}

#[test]
fn a_last_step_in_time_that_stalled_has_not_finished_on_a_resume() {
    let grid = Shape::channel([8, 8, 0]).whole();
    let problem = in_time(problem(Model::Laminar, 0.5, 0.0, 1e2), Method::Dual, 0.1, 0.1);
    let mut first = start(&grid, &problem, &Device::cpu());
    first.step().unwrap();
    let mut save_run = first.save_run().unwrap();
    for (has_stalled, status) in [(false, Status::Finished), (true, Status::Stalled)] {
        let StageState::Time { clock, .. } = &mut save_run.controls.stage else { panic!("it is in time") };
        clock.has_stalled = has_stalled;
        let mut solver = start(&grid, &problem, &Device::cpu());
        solver.resume(&save_run).unwrap();
        assert_eq!(run_to_end(solver).status, status);
    }
}
