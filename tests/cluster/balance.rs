//! Cells that move between ranks in mid-run. The ranks are alike, so a lopsided start stands in for unequal speeds.

use crate::job::{Job, Run};

const LOPSIDED: [(&str, usize); 2] = [("20", 1), ("1", 1)];

/// A lopsided run that balances itself, and an even one that does not.
fn both(job: &mut Job, exit: i32) -> [Run; 2] {
    let even = job.run(2, "even", "", exit);
    job.environment.extend([("FULMAR_BALANCE", "1"), ("FULMAR_LOG", "debug")]);
    let balanced = job.run_unevenly(&LOPSIDED, "balanced", exit);
    assert!(balanced.printed.contains("moved cells") && !even.printed.contains("moved cells"), "{}", balanced.printed);
    let numbers = (1..=balanced.number("iterations") as usize).map(|number| vec![number.to_string()]);
    assert_eq!(balanced.columns("history.csv", 0..1), Vec::from_iter(numbers));
    [balanced, even]
}

#[test]
fn a_steady_run_has_the_same_forces_across_a_move() {
    let case = "[grid]\nairfoil = 'naca2412'\n[flow]\nmodel = 'sstm'\nmach = 0.15\nalpha = 10.0\nreynolds = 3e6\n";
    let Some(mut job) = Job::new(case) else { return };
    let [balanced, even] = both(&mut job, 0);
    balanced.assert_forces(&even, 1e-8);
}

#[test]
fn a_run_in_time_keeps_its_history_its_means_and_its_limit_across_a_move() {
    let case = "[grid]\nairfoil = 'naca0012'\ncells = [256, 96]\n[flow]\nmodel = 'euler'\nmach = 0.5\nalpha = 5.0\n\
                [solver]\nmax_iterations = 800\n[time]\nend = 100.0\naverage_from = 0.0\nprobes = [[0.5, 0.1, 0.0]]\n";
    let Some(mut job) = Job::new(case) else { return };
    let [balanced, even] = both(&mut job, 3);
    assert_eq!(balanced.number("iterations"), 800.0);
    balanced.assert_forces(&even, 1e-10);
    let [a, b] = [&balanced, &even].map(|run| run.columns("probes.csv", 0..6).concat());
    let pairs = a.iter().zip(&b).map(|(a, b)| [a, b].map(|text| text.parse::<f64>().unwrap()));
    assert!(a.len() == b.len() && pairs.into_iter().all(|[a, b]| (a - b).abs() < 1e-10));
}
