//! Running the program under the system's MPI launcher.

use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

/// Waiting ranks spin, so jobs take turns.
static MACHINE: Mutex<()> = Mutex::new(());

/// Open MPI's settings for a small machine, perhaps as root. Other launchers need none.
const LAUNCHER: [(&str, &str); 6] = [
    ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
    ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
    ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
    ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
    ("OMPI_MCA_mpi_yield_when_idle", "1"),
    ("OMPI_MCA_odls_base_sigkill_timeout", "0"),
];

/// A folder with a case in it.
pub struct Job {
    folder: TempDir,
    pub environment: Vec<(&'static str, &'static str)>,
    /// The launcher, with its own options.
    pub launcher: Vec<String>,
}

pub struct Run {
    out: PathBuf,
    pub summary: Value,
    pub printed: String,
}

impl Job {
    /// Nothing if there is no launcher.
    pub fn new(case: &str) -> Option<Self> {
        if Command::new("mpirun").arg("--version").output().is_err() {
            eprintln!("skipped: there is no mpirun");
            return None;
        }
        let job =
            Self { folder: TempDir::new().unwrap(), environment: LAUNCHER.into(), launcher: vec!["mpirun".into()] };
        job.write("case.toml", case);
        Some(job)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.path(name);
        std::fs::write(&path, text).unwrap();
        path
    }

    #[track_caller]
    pub fn run(&self, ranks: usize, out: &str, options: &str, exit: i32) -> Run {
        self.launch(&[("1", ranks)], out, options, exit)
    }

    /// Each of `groups` is a weight, and how many ranks have it.
    #[track_caller]
    pub fn run_unevenly(&self, groups: &[(&str, usize)], out: &str, exit: i32) -> Run {
        // Ranks that take turns on one GPU are equally busy, whatever their cells.
        self.launch(groups, out, "--device cpu", exit)
    }

    #[track_caller]
    fn launch(&self, groups: &[(&str, usize)], out: &str, options: &str, exit: i32) -> Run {
        let words = |(weight, ranks): &(&str, usize)| {
            let start = ["-n", &ranks.to_string(), "env", &format!("FULMAR_WEIGHT={weight}"), &program()];
            let arguments = ["run", "case.toml", "--out", out].into_iter().chain(options.split_whitespace());
            start.into_iter().chain(arguments).map(String::from).collect()
        };
        let (printed, out) = (self.start(&groups.iter().map(words).collect::<Vec<_>>(), exit), self.path(out));
        let summary =
            std::fs::read(out.join("summary.json")).map_or(Value::Null, |text| serde_json::from_slice(&text).unwrap());
        Run { out, summary, printed }
    }

    /// Gives the launcher these words for each group of ranks, and gives what was printed.
    #[track_caller]
    pub fn start(&self, groups: &[Vec<String>], exit: i32) -> String {
        let mut command = assert_cmd::Command::new(&self.launcher[0]);
        command.args(&self.launcher[1..]).args(groups.join(&":".to_owned()));
        command
            .current_dir(self.folder.path())
            .envs(self.environment.iter().copied())
            .timeout(Duration::from_secs(300));
        let turn = MACHINE.lock();
        let output = command.output().unwrap();
        drop(turn);
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(exit), "{printed}");
        printed
    }
}

pub fn program() -> String {
    std::env::var("FULMAR_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_fulmar").into())
}

impl Run {
    pub fn number(&self, key: &str) -> f64 {
        self.summary[key].as_f64().unwrap()
    }

    #[track_caller]
    pub fn assert_forces(&self, other: &Run, tolerance: f64) {
        for key in ["cl", "cd", "cd_viscous", "cm"] {
            assert!(
                (self.number(key) - other.number(key)).abs() <= tolerance,
                "{key}: {} against {}",
                self.number(key),
                other.number(key)
            );
        }
    }

    /// Those of the first block that are in its folder's checkpoint now.
    pub fn pressures(&self) -> Vec<f64> {
        let file = hdf5::File::open(self.out.join("checkpoint.h5")).unwrap();
        file.dataset("block_1/pressure").unwrap().read_raw().unwrap()
    }

    /// Some columns of a CSV file among the results, as text.
    pub fn columns(&self, file: &str, columns: Range<usize>) -> Vec<Vec<String>> {
        let row = |row: csv::StringRecord| columns.clone().map(|column| row[column].to_owned()).collect();
        csv::Reader::from_path(self.out.join(file)).unwrap().into_records().map(Result::unwrap).map(row).collect()
    }
}
