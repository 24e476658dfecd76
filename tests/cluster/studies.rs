//! Polars and grid studies on several ranks.

use crate::AIRFOIL;
use crate::job::{Job, program};

/// Runs a command, and gives a column of one of its tables.
fn column(job: &Job, ranks: usize, command: &str, (file, column): (&str, usize)) -> Vec<f64> {
    let arguments = format!("{command} case.toml --out study --overwrite");
    let words = ["-n".into(), ranks.to_string(), program()].into_iter().chain(arguments.split(' ').map(String::from));
    job.start(&[words.collect()], 0);
    let rows = csv::Reader::from_path(job.path("study").join(file)).unwrap().into_records();
    rows.map(|row| row.unwrap()[column].parse().unwrap()).collect()
}

#[test]
fn ranks_give_the_serial_study_whether_they_share_the_points_or_each_point() {
    let Some(job) = Job::new(AIRFOIL) else { return };
    let polar = "polar --alpha=0:3:1 --cl=0.5";
    for (command, table, variants) in
        [(polar, ("polar.csv", 2), &["", " --workers=1"][..]), ("refine", ("refine.csv", 1), &[""])]
    {
        let serial = column(&job, 1, command, table);
        for options in variants {
            let shared = column(&job, 3, &format!("{command}{options}"), table);
            assert!(shared.len() == 5 && serial.iter().zip(&shared).all(|(a, b)| (a - b).abs() < 1e-7), "{shared:?}");
        }
    }
}
