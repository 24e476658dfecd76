//! Runs in time, on several ranks.

use crate::job::{Job, Run};

const VORTEX: &str = "[grid]\nrecipe = 'box.toml'\n[flow]\nmodel = 'euler'\nmach = 0.8\n\
    [numerics]\nreconstruction = 'weno5-z'\n\
    [time]\nend = 1.0\nframe_every = 0.5\naverage_from = 0.2\nprobes = [[0.3, 0.4, 0], [-3.9, 3.9, 0], [3.9, -2, 0]]\n\
    [[boundary]]\ntype = 'periodic'\non = ['xmin', 'xmax']\n[[boundary]]\ntype = 'periodic'\non = ['ymin', 'ymax']\n";

fn vortex() -> Option<Job> {
    let job = Job::new(VORTEX)?;
    job.write("box.toml", "[box]\ncells = [24, 20]\nsize = [8, 8]\norigin = [-4, -4]\nwaviness = 0.03\n");
    Some(job)
}

/// The times and totals of the history, and the probes.
fn record(run: &Run) -> Vec<f64> {
    let cells = [run.columns("history.csv", 13..18), run.columns("probes.csv", 0..14)];
    cells.iter().flatten().flatten().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn a_vortex_has_the_serial_history_on_three_ranks_and_its_bits_across_a_stop() {
    let Some(job) = vortex() else { return };
    let dual = "--set time.method=dual --set time.step=0.25 --set time.inner_drop=12";
    for (name, method, tolerance) in [("explicit", "", 1e-13), ("dual", dual, 1e-11)] {
        let run = |ranks, out, more, exit| {
            job.run(ranks, &format!("{name}-{out}"), &format!("--set initial.problem=vortex {method} {more}"), exit)
        };
        let (serial, parallel) = (record(&run(1, "serial", "", 0)), record(&run(3, "parallel", "", 0)));
        assert_eq!(serial.len(), parallel.len());
        serial.iter().zip(&parallel).for_each(|(a, b)| assert!((a - b).abs() < tolerance, "{name}: {a} against {b}"));

        run(3, "stopped", "--set solver.max_iterations=3", 3);
        let resumed = run(3, "stopped", "--resume", 0);
        assert_eq!(record(&resumed), parallel);
        let last = |out| job.path(&format!("{name}-{out}/flow/step-{}-block-1.vts", resumed.number("iterations")));
        assert!(std::fs::read(last("stopped")).unwrap() == std::fs::read(last("parallel")).unwrap());
    }
}

#[test]
fn formulas_that_give_no_gas_on_one_rank_get_one_message_and_exit_2() {
    let Some(job) = vortex() else { return };
    assert_eq!(job.run(3, "bad", "--set initial.pressure=7-x-y", 2).printed.matches("error:").count(), 1);
}
