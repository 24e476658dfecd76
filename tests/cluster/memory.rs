//! The master never holds the whole solution.

use super::job::Job;

const RANKS: usize = 6;
/// One block, whose unknowns alone take 60 MiB.
const CELLS: [usize; 2] = [2048, 768];
/// In bytes: 32 MiB that the master keeps of the nodes, and as much for its slabs and its libraries.
const EXTRA: f64 = (64 << 20) as f64;

/// The peak memory of each rank, in bytes.
fn peaks(printed: &str) -> Vec<f64> {
    let list = printed.split("the peak memory of each rank, in bytes: ").nth(1).unwrap().lines().next().unwrap();
    serde_json::from_str(list).unwrap()
}

#[test]
fn the_master_needs_about_the_memory_of_any_other_rank() {
    let case = format!(
        "[grid]\nairfoil = 'naca0012'\ncells = {CELLS:?}\n[flow]\nmodel = 'sa-neg'\nmach = 0.3\nreynolds = 1e6\n\
         [solver]\nmax_iterations = 2\n[output]\ncheckpoint_seconds = 0\n"
    );
    let Some(mut job) = Job::new(&case) else { return };
    job.environment.push(("FULMAR_LOG", "debug"));
    for start in ["starting afresh", "resuming after iteration 2"] {
        let run = job.run(RANKS, "large", "--resume --device cpu --threads 1", 3);
        assert!(run.printed.contains(start), "{}", run.printed);
        let peaks = peaks(&run.printed);
        let others = peaks[1..].iter().copied().fold(0.0, f64::max);
        assert_eq!((peaks.len(), run.number("peak_memory")), (RANKS, others.max(peaks[0])));
        eprintln!("{start}: {peaks:?}");
        assert!(peaks[0] - others < EXTRA, "{peaks:?}");
    }
}
