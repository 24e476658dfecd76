//! A signal or a panic on any one rank ends the whole job.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::{env, fs, thread};

use assert_cmd::assert::OutputAssertExt;
use fulmar::DeviceChoice;
use fulmar::case::Case;
use fulmar::output::Earlier;
use fulmar::run::{self, Options};
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

use crate::AIRFOIL;
use crate::job::{Job, program};

/// Starts one rank, and keeps its process number and its exit status in files. The launcher sees no failure.
const WATCHED: &str = r#"sh -c 'echo $$ >pid-$0; exec "$@"' "$0" "$@"; echo $? >status-$0"#;

/// The case comes through a named pipe, which holds the job still until the signal has been sent.
#[test]
fn a_signal_to_any_ranks_ends_them_all_with_a_checkpoint_and_exit_3() {
    for (signal, targets) in [("TERM", &[2][..]), ("INT", &[1]), ("USR1", &[0]), ("TERM", &[0, 1, 2])] {
        let Some(job) = Job::new(AIRFOIL) else { return };
        let pipe = job.path("pipe");
        Command::new("mkfifo").arg(&pipe).assert().success();
        let read = |name: String| fs::read_to_string(job.path(&name)).unwrap().trim().to_owned();
        let rank = |rank: usize| {
            let words = ["-n", "1", "sh", "-c", WATCHED, &rank.to_string(), &program(), "run", "pipe", "--out", "out"];
            words.map(String::from).into()
        };
        thread::scope(|scope| {
            let signaller = scope.spawn(|| {
                let mut case = fs::File::options().write(true).open(&pipe).unwrap();
                for pid in targets.iter().map(|rank| read(format!("pid-{rank}"))) {
                    Command::new("sh").args(["-c", &format!("kill -s {signal} {pid}")]).assert().success();
                }
                case.write_all(AIRFOIL.as_bytes()).unwrap();
            });
            let printed = job.start(&[0, 1, 2].map(rank), 0);
            assert!(printed.contains("interrupted at iteration 1,"), "{printed}");
            signaller.join().unwrap();
        });
        assert_eq!([0, 1, 2].map(|rank| read(format!("status-{rank}"))), ["3"; 3], "{signal} to {targets:?}");
        assert!(job.path("out/checkpoint.h5").exists());
    }
}

/// Panics inside the solver's first Newton step, when that is logged.
struct Saboteur;

impl<S: Subscriber> Layer<S> for Saboteur {
    fn on_event(&self, event: &Event, _: Context<S>) {
        assert!(!event.metadata().target().ends_with("newton"), "sabotage");
    }
}

/// The job's program is this very test, which then takes a rank's part through the library.
#[test]
fn a_panic_on_another_rank_in_mid_solve_ends_the_job_with_one_message() {
    if env::var_os("FULMAR_TEST_RANK").is_some() {
        return take_part();
    }
    let Some(mut job) = Job::new(AIRFOIL) else { return };
    job.environment.push(("FULMAR_TEST_RANK", "1"));
    let (program, test) = (env::current_exe().unwrap().display().to_string(), thread::current());
    let printed = job.start(&[["-n", "3", &program, "--exact", test.name().unwrap()].map(String::from).into()], 1);
    assert_eq!(printed.matches("error:").count(), 1, "{printed}");
    assert!(printed.contains("error: on rank 2: panicked") && printed.contains("sabotage"), "{printed}");
    assert!(fs::read_to_string(job.path("out/history.csv")).unwrap().lines().count() > 10);
    assert!(!job.path("out/summary.json").exists());
}

fn take_part() {
    let job = fulmar::Job::join().unwrap();
    let (ranks, threads, interrupt) = (job.ranks(), 1.try_into().ok(), &AtomicBool::new(false));
    if ranks.rank() == 2 {
        tracing_subscriber::registry().with(Saboteur).init();
    }
    if ranks.rank() > 0 {
        fulmar::serve(ranks, threads, Default::default()).unwrap();
        return;
    }
    let (out, earlier, device) = (Path::new("out"), Earlier::Refuse, DeviceChoice::Cpu);
    let case = Case::read(Path::new("case.toml"), &[]).unwrap();
    run::run(&case, &Options { earlier, device, ranks, threads, interrupt, ..Options::new(out) }, |_| {}).unwrap();
    fulmar::shut_down(ranks, 0);
}
