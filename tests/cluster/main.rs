//! `mpirun -n N fulmar run` against one process. The ranks share this machine's cores, and its GPU if it has one.
#![cfg(feature = "mpi")]

mod balance;
#[path = "../common/mod.rs"]
mod common;
mod device_pointers;
mod endings;
#[path = "../common/stand_ins/mod.rs"]
mod stand_ins;

mod job;
#[cfg(feature = "mpi")]
mod library;
mod memory;
mod network;
mod studies;
mod time;

use job::Job;

const AIRFOIL: &str = "[grid]\nairfoil = 'naca2412'\ncells = [128, 48]\n[flow]\nmodel = 'sa-neg'\nmach = 0.6\nalpha = 2.0\nreynolds = 3e6\n";

/// The same forces, by about as many iterations, and the same residual of a given state.
fn assert_gives_the_serial_answer(job: &Job) {
    let serial = job.run(1, "serial", "", 0);
    // One rank may keep on the CPU a case that several take to a GPU, which rounds otherwise.
    let device = job.run(2, "device", "--set solver.max_iterations=1", 3).summary["device"].take();
    let stop_early = format!("--set solver.residual_drop=3 --device {}", device.as_str().unwrap());
    let early = job.run(1, "early", &stop_early, 0);
    let state = early.pressures();
    for ranks in [2, 3, 7] {
        let parallel = job.run(ranks, &format!("on-{ranks}"), "", 0);
        assert_eq!(parallel.number("ranks"), ranks as f64);
        parallel.assert_forces(&serial, 1e-8);
        let [got, alone] = [&parallel, &serial].map(|run| run.number("linear_iterations"));
        assert!(got <= 1.25 * alone, "{got} linear iterations on {ranks} ranks, against {alone}");
        assert_eq!(parallel.columns("surface.csv", 0..8), serial.columns("surface.csv", 0..8));

        // A run that resumes at its goal takes no step, and so reports on the state that it was given.
        let resumed = job.run(ranks, "early", &format!("{stop_early} --resume"), 0);
        resumed.assert_forces(&early, 1e-13);
        assert!(resumed.pressures() == state, "the state has changed on its way to {ranks} ranks and back");
        let drops = [&resumed, &early].map(|run| run.number("residual_drop"));
        assert!((drops[0] - drops[1]).abs() < 1e-10, "{drops:?}");
    }
}

#[test]
fn an_airfoil_has_the_serial_answer_on_any_ranks() {
    Job::new(AIRFOIL).iter().for_each(assert_gives_the_serial_answer);
}

#[test]
fn a_wing_has_the_serial_answer_on_any_ranks() {
    let Some(grid) = common::reference("onera_m6/grids/m6_16x20x20") else { return };
    let grid = grid.display();
    let case = format!(
        "[grid]\nfile = '{grid}.xyz.gz'\nmap = '{grid}.nmf'\nup = 'z'\n[reference]\narea = 1.153\nlength = 1.0\n\
         [flow]\nmodel = 'sa-neg'\nmach = 0.84\nalpha = 3.06\nreynolds = 14.6e6\n"
    );
    Job::new(&case).iter().for_each(assert_gives_the_serial_answer);
}

#[test]
fn a_trip_along_the_chords_of_a_half_wing_is_the_same_on_any_ranks() {
    let case = "[grid]\nrecipe = 'a.toml'\n[flow]\nmodel = 'sa-neg'\nmach = 0.3\nalpha = 2.0\nreynolds = 1e6\n\
        [turbulence]\ntrip_x_over_c = 0.1\ntrip_lower_x_over_c = 0.3\n";
    let Some(job) = Job::new(case) else { return };
    let stations = "station = [{ y = 0, chord = 2 }, { y = 4, chord = 1, sweep = 30 }]";
    job.write("a.toml", &format!("[wing]\nsection = 'naca0008'\ncells = [32, 8, 24]\nfarfield = 20\n{stations}"));
    job.run(3, "on-3", "", 0).assert_forces(&job.run(1, "serial", "", 0), 1e-8);
}

#[test]
fn free_transition_and_its_boundary_layers_are_the_same_on_any_ranks() {
    let Some(job) = Job::new(&AIRFOIL.replace("sa-neg", "sa-neg-aft").replace("128", "192")) else { return };
    let [serial, parallel] = [1, 3].map(|ranks| job.run(ranks, &format!("on-{ranks}"), "", 0));
    parallel.assert_forces(&serial, 1e-7);
    for side in ["upper", "lower"] {
        let [alone, shared] = [&serial, &parallel].map(|run| run.summary["transition"][side].as_f64().unwrap());
        assert!((0.05..0.95).contains(&alone) && (shared - alone).abs() < 1e-5, "{side}: {shared} against {alone}");
    }
}

#[test]
fn parts_one_cell_thick_and_ranks_with_no_cells_change_nothing() {
    let case = "[grid]\nfile = 'ramp.p2d'\n[reference]\narea = 1.0\nlength = 1.0\n\
        [flow]\nmodel = 'laminar'\nmach = 0.5\nreynolds = 50.0\n\
        [[boundary]]\ntype = 'wall'\non = [{ block = 1, face = 'jmin' }]\n\
        [[boundary]]\ntype = 'symmetry'\non = [{ block = 1, face = 'jmax' }]\n\
        [[boundary]]\ntype = 'farfield'\non = [{ block = 1, face = 'imin' }, { block = 1, face = 'imax' }]\n";
    let Some(job) = Job::new(case) else { return };
    job.write("ramp.p2d", "1\n4 3\n0 1 2 3 0 1 2 3 0 1 2 3\n0 0 0.1 0.3 0.5 0.5 0.6 0.7 1 1 1 1\n");
    let serial = job.run(1, "serial", "", 0);
    for ranks in [3, 7] {
        job.run(ranks, &format!("on-{ranks}"), "", 0).assert_forces(&serial, 1e-8);
    }
}

#[test]
fn a_periodic_wedge_with_an_extrapolated_exit_has_the_serial_answer_on_any_ranks() {
    let case = "[grid]\nfile = 'wedge.xyz'\nup = 'z'\n[reference]\narea = 0.1\nlength = 1.0\n\
        [flow]\nmodel = 'laminar'\nmach = 0.3\nreynolds = 500.0\n\
        [[boundary]]\ntype = 'periodic'\nrotation = { axis = [1, 0, 0], degrees = 5 }\n\
        on = [{ block = 1, face = 'kmin' }]\n\
        [[boundary]]\ntype = 'inflow'\non = [{ block = 1, face = 'imin' }]\n\
        [[boundary]]\ntype = 'extrapolate'\non = [{ block = 1, face = 'imax' }]\n\
        [[boundary]]\ntype = 'wall'\non = [{ block = 1, face = 'jmin' }]\n\
        [[boundary]]\ntype = 'farfield'\non = [{ block = 1, face = 'jmax' }]\n";
    let Some(job) = Job::new(case) else { return };
    let node = |(k, j, i): (usize, usize, usize)| {
        let (radius, angle) = (1.0 + (j as f64 / 48.0).powi(2), (5.0 * k as f64).to_radians());
        [i as f64 / 128.0, radius * angle.cos(), radius * angle.sin()]
    };
    let along = |axis: usize| ndarray::indices((2, 49, 129)).into_iter().map(move |at| format!("{}\n", node(at)[axis]));
    job.write("wedge.xyz", &format!("1\n129 49 2\n{}", String::from_iter((0..3).flat_map(along))));
    assert_gives_the_serial_answer(&job);
}

#[test]
fn a_run_repeats_its_bits_also_without_overlap_and_across_a_stop() {
    let Some(mut job) = Job::new(AIRFOIL) else { return };
    let whole = job.run(3, "whole", "", 0);
    for stop in [7, 25, 37] {
        let out = format!("stopped-{stop}");
        job.run(3, &out, &format!("--set solver.max_iterations={stop}"), 3);
        assert_eq!(job.run(3, &out, "--resume", 0).columns("surface.csv", 0..13), whole.columns("surface.csv", 0..13));
    }
    job.environment.extend([("FULMAR_OVERLAP", "0"), ("FULMAR_IPC", "0")]);
    assert_eq!(job.run(3, "plain", "", 0).columns("surface.csv", 0..13), whole.columns("surface.csv", 0..13));
}

#[test]
fn a_run_stopped_on_a_coarse_grid_resumes_on_other_ranks() {
    let Some(job) = Job::new(AIRFOIL) else { return };
    job.run(3, "moved", "--set solver.max_iterations=10", 3);
    job.run(2, "moved", "--resume", 0).assert_forces(&job.run(1, "serial", "", 0), 1e-8);
}

#[test]
fn bad_input_gets_one_message_and_exit_2() {
    let Some(job) = Job::new(AIRFOIL) else { return };
    for options in ["--set flow.mach=-1", "--thread 2"] {
        assert_eq!(job.run(3, "bad", options, 2).printed.matches("error:").count(), 1);
    }
}

#[test]
fn an_error_on_one_rank_ends_the_job_with_one_message() {
    let Some(job) = Job::new(AIRFOIL) else { return };
    let printed = job.run_unevenly(&[("1", 2), ("heavy", 1)], "failed", 2).printed;
    assert_eq!(printed.matches("error:").count(), 1, "{printed}");
    assert!(printed.contains("error: on rank 2: FULMAR_WEIGHT is `heavy`"));
}

#[test]
fn ranks_get_cells_by_their_weights() {
    let Some(job) = Job::new(AIRFOIL) else { return };
    let printed = job.run_unevenly(&[("1", 1), ("3", 1)], "weighted", 0).printed;
    let largest: f64 =
        printed.split("the largest rank has ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!((largest / (128.0 * 48.0) - 0.75).abs() < 0.04, "{printed}");
}

#[test]
fn one_job_carries_out_several_studies() {
    let Some(job) = Job::new("") else { return };
    let command = ["-n", "2", &job::program(), "validate", "couette", "corners", "low-mach"].map(String::from);
    assert!(job.start(&[command.to_vec()], 0).contains("7 of 7 checks pass"));
}
