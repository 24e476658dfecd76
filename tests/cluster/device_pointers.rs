//! Which MPI is given a GPU's addresses. The GPU is a stand-in, and so are MPI's answers about CUDA.

use std::env;

use super::AIRFOIL;
use super::job::{Job, program};
use super::stand_ins::{self, NVRTC_12_9};

#[test]
fn gpu_addresses_go_only_to_an_mpi_that_can_take_them_in_this_run() {
    let Some(job) = Job::new(AIRFOIL) else { return };
    if !mpi::environment::library_version().unwrap().starts_with("Open MPI") {
        return eprintln!("skipped: the MPI is not Open MPI");
    }
    let (libraries, answers) = (job.path("libraries"), job.path("answers.so"));
    stand_ins::driver(&libraries, [12, 0], 80);
    stand_ins::nvrtc(&libraries.join("libnvrtc.so.12"), NVRTC_12_9, &[]);
    let (staged, direct) = ("pinned staging", "device pointers");
    for (version, is_switched_on, wish, path) in [
        (4, true, "", staged),
        (4, true, "1", direct),
        (4, false, "1", staged),
        (5, true, "", direct),
        (5, true, "0", staged),
    ] {
        stand_ins::compile(
            "cuda_aware_mpi.c",
            &answers,
            &[format!("MAJOR={version}"), format!("SWITCHED_ON={is_switched_on}")],
        );
        let variables = [
            format!("LD_LIBRARY_PATH={}:{}", libraries.display(), env::var("LD_LIBRARY_PATH").unwrap_or_default()),
            format!("LD_PRELOAD={}", answers.display()),
            format!("FULMAR_CACHE={}", job.path("cache").display()),
            format!("FULMAR_DEVICE_POINTERS={wish}"),
        ];
        let words = |text: &str| Vec::from_iter(text.split(' ').map(String::from));
        let start = words("--mca pml ob1 -n 2 env FULMAR_IPC=0 FULMAR_LOG=debug");
        let run = words("run case.toml --device gpu --overwrite --set flow.model=euler --set time.end=1");
        let printed = job.start(&[[&start, &variables[..], &[program()], &run].concat()], 0);
        let mut paths = printed.lines().filter_map(|line| Some(line.split_once("to rank 1 through ")?.1)).peekable();
        assert!(paths.peek().is_some() && paths.all(|taken| taken == path), "{version}, `{wish}`: {printed}");
    }
}
