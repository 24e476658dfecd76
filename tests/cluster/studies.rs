//! Polars, grid studies, gradients and designs on several ranks.

use crate::AIRFOIL;
use crate::job::{Job, program};

/// Runs a command, and gives a column of one of its tables.
fn column(job: &Job, ranks: usize, command: &str, table: (&str, usize)) -> Vec<f64> {
    column_after(job, ranks, (command, 0), table)
}

/// The same for one that ends with this exit status.
fn column_after(job: &Job, ranks: usize, (command, exit): (&str, i32), (file, column): (&str, usize)) -> Vec<f64> {
    let arguments = format!("{command} case.toml --out study --overwrite");
    let words = ["-n".into(), ranks.to_string(), program()].into_iter().chain(arguments.split(' ').map(String::from));
    job.start(&[words.collect()], exit);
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

#[test]
fn ranks_give_the_serial_gradients() {
    let Some(job) = Job::new(AIRFOIL) else { return };
    let command = "gradient --set solver.residual_drop=12 --set solver.adjoint_drop=10 --set flow.target_cl=0.5";
    let [serial, shared] = [1, 3].map(|ranks| {
        let by_nodes = column(&job, ranks, &format!("{command} --of cd"), ("sensitivity.csv", 13));
        let all: serde_json::Value =
            serde_json::from_slice(&std::fs::read(job.path("study/gradients.json")).unwrap()).unwrap();
        (by_nodes, ["target_cl", "mach", "reynolds"].map(|key| all["cd"][key].as_f64().unwrap()))
    });
    let size = serial.0.iter().fold(0.0, |size, own| own.abs().max(size));
    assert!(size > 0.0 && serial.0.iter().zip(&shared.0).all(|(a, b)| (a - b).abs() < 1e-7 * size));
    assert!(serial.1.iter().zip(&shared.1).all(|(a, b)| (a / b - 1.0).abs() < 1e-7), "{:?}", [serial.1, shared.1]);
}

#[test]
fn ranks_take_the_serial_steps_of_a_design_with_two_flight_points() {
    let design = "[design]\nchord_points = 6\nmax_steps = 2\npoint = [{ mach = 0.7 }, { alpha = 1 }]";
    let Some(job) = Job::new(&format!("{AIRFOIL}{design}")) else { return };
    let [serial, shared] = [1, 3].map(|ranks| column_after(&job, ranks, ("optimize", 3), ("design.csv", 1)));
    assert!(serial.len() == 3 && serial.iter().zip(&shared).all(|(a, b)| (a / b - 1.0).abs() < 1e-4), "{shared:?}");
}
