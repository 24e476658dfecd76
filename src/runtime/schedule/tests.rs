//! Plans for made-up machines, and every layout carried out on CPUs, and on a GPU if there is one.

use std::sync::Arc;

use fulmar_kernels::{Copied, Slowdown};

use super::arrange::streamed;
use super::*;
use crate::case::{Case, Setup};
use crate::exchange::catch_abort;
use crate::runtime::DeviceProfile;
use crate::runtime::devices::ThreadRank;
use crate::runtime::{DeviceChoice, Devices, DistributedSolver, Solution, Stepper};
use crate::solver::Status;

const RANS: &str = "model = 'sa-neg'\nmach = 0.3\nalpha = 4.0\nreynolds = 1e6";
const EXPLICIT: &str = "model = 'laminar'\nmach = 0.5\nreynolds = 500\n[time]\nend = 1.0\naverage_from = 0.0\n[solver]\nmax_iterations = 30";
const DUAL: &str = "model = 'sa-neg'\nmach = 0.3\nreynolds = 1e5\n[time]\nend = 0.03\nstep = 0.01\ninner_drop = 9";

fn setup(cells: [usize; 2], flow: &str) -> Setup {
    let text = format!("[grid]\nairfoil = 'naca2412'\ncells = {cells:?}\n[flow]\n{flow}");
    Case::parse(&text, "case.toml".as_ref(), &[]).unwrap().load().unwrap()
}

fn work(cells: usize) -> Work {
    let setup = setup([32, 16], RANS);
    Work::new(crate::model::Size { cells, dimensions: 3, unknowns: 6, ..setup.size() }, &setup.settings)
}

fn chosen(work: &Work, gpu: DeviceProfile, available: f64, choice: DeviceChoice) -> Plan {
    Plan::choose(Plan::all(work, &DeviceProfile::typical(Some(16)), &[(gpu, available)]), choice)
}

#[test]
fn auto_keeps_a_tiny_case_on_the_cpu_and_shares_only_with_a_weak_gpu() {
    let layout = |cells, share| {
        chosen(&work(cells), DeviceProfile { share, ..DeviceProfile::typical(None) }, 8e10, DeviceChoice::Auto).layout
    };
    assert_eq!((layout(3_000, 1.0), layout(1_000_000, 1.0)), (Layout::Cpu, Layout::Gpu));
    let Layout::Hybrid { shares } = layout(3_000_000, 0.025) else { panic!("a GPU as slow as the CPU is not helped") };
    assert!((0.3..0.7).contains(&shares[0]) && (shares[0] + shares[1] - 1.0).abs() < 1e-12, "{shares:?}");
    assert_eq!(
        chosen(&work(3_000), DeviceProfile::typical(None), 8e10, DeviceChoice::Gpu).iteration.limit,
        Limit::Latency
    );
}

#[test]
fn what_does_not_fit_is_streamed_over_a_fast_link_and_goes_to_the_cpu_over_a_slow_one() {
    let (work, mut gpu) = (work(10_000_000), DeviceProfile::typical(None));
    let available = work.memory / 2.0;
    gpu.transfers[0].pinned_up = 60e9;
    let fast = chosen(&work, gpu.clone(), available, DeviceChoice::Auto);
    assert!(matches!(fast.layout, Layout::Streamed { batches: 1 }) && fast.iteration.limit == Limit::Link, "{fast:?}");
    gpu.transfers[0].pinned_up = 3e9;
    let Layout::Hybrid { shares } = chosen(&work, gpu.clone(), available, DeviceChoice::Auto).layout else {
        panic!("it is streamed")
    };
    assert!(shares[0] * work.memory < available && shares[0] > 0.3, "{shares:?}");
    assert!(matches!(chosen(&work, gpu, available, DeviceChoice::Gpu).layout, Layout::Streamed { .. }));
}

fn devices() -> impl Iterator<Item = fulmar_kernels::Device> {
    let gpu = fulmar_kernels::Device::gpu(0, Default::default())
        .inspect_err(|reason| eprintln!("skipped on the GPU: {reason}"));
    [fulmar_kernels::Device::cpu()].into_iter().chain(gpu)
}

/// `between` is called after every step.
fn solve(
    setup: &Setup,
    device: Devices,
    mut between: impl FnMut(&mut DistributedSolver, &crate::solver::Iteration),
) -> Solution {
    let mut solver = DistributedSolver::new(&setup.grid, &setup.problem, device).unwrap();
    loop {
        let step = solver.step().unwrap();
        match step.status {
            Some(status) => return solver.finish(status).unwrap(),
            None => between(&mut solver, &step.iteration),
        }
    }
}

#[track_caller]
fn assert_same_answer(a: &Solution, b: &Solution, tolerance: f64) {
    assert!(a.status == b.status && !matches!(a.status, Status::Stalled | Status::Diverged));
    let [a, b] = [a, b].map(|solution| solution.coefficients);
    assert!([a.cl - b.cl, a.cd - b.cd, a.cm - b.cm].iter().all(|gap| gap.abs() < tolerance), "{a:?} against {b:?}");
}

fn threads_on(devices: impl IntoIterator<Item = fulmar_kernels::Device>) -> Devices {
    Devices::of_threads(
        devices.into_iter().map(|device| ThreadRank { device, threads: 1, weight: 1.0, gpu_memory: None }).collect(),
    )
    .unwrap()
}

#[test]
fn streaming_gives_the_bits_of_the_same_batches_in_memory_and_keeps_to_its_limit() {
    for (device, flow) in devices().flat_map(|device| [RANS, EXPLICIT, DUAL].map(|flow| (device.clone(), flow))) {
        let setup = setup([96, 32], flow);
        let [alone, resident] =
            [1, 3].map(|batches| solve(&setup, threads_on((0..batches).map(|_| device.sibling().unwrap())), |_, _| {}));
        assert_same_answer(&alone, &resident, 1e-8);
        for (batches, bytes, same) in [(3, 1_500_000, &resident), (3, 400_000, &resident), (1, 400_000, &alone)] {
            let limited = streamed(&device, bytes, batches, flow == EXPLICIT).unwrap();
            let own = limited.own().clone();
            let solution = solve(&setup, limited, |_, _| {});
            assert!(
                solution.field == same.field && solution.derived == same.derived,
                "{flow} in {batches} of {bytes} bytes"
            );
            assert!(own.peak_within_limit().unwrap() as u64 <= bytes && own.transfers().to_device.streamed > 0);
        }
    }
}

#[test]
fn only_stale_data_is_copied() {
    let setup = setup([96, 32], RANS);
    // With room for everything, a store too has nothing to bring once it is all there.
    for device in devices().flat_map(|device| [device.within(1 << 30, false).unwrap(), device.sibling().unwrap()]) {
        let (mut counted, mut newton_steps) = (device.transfers(), 0);
        solve(&setup, device.clone().into(), |_, step| {
            let copied = device.transfers().since(std::mem::replace(&mut counted, device.transfers()));
            newton_steps += usize::from(step.stage == crate::solver::Stage::Newton);
            if newton_steps > 1 {
                assert_eq!((copied.to_device, Copied { scalars: 0, ..copied.to_host }), Default::default());
                assert!((1..5000).contains(&copied.to_host.scalars));
            }
        });
        assert!(newton_steps > 2);
    }
}

#[test]
fn what_fits_stays_and_only_the_rest_is_streamed() {
    let (setup, cpu) = (setup([256, 64], EXPLICIT), fulmar_kernels::Device::cpu());
    let uploaded = |bytes: usize| {
        let (device, mut last_step, mut counted) = (cpu.within(bytes, true).unwrap(), 0, 0);
        let siblings = [(); 6].map(|()| device.sibling().unwrap());
        solve(&setup, threads_on(siblings.clone()), |_, _| {
            let all = siblings.iter().map(|sibling| sibling.transfers().to_device.streamed).sum();
            last_step = all - std::mem::replace(&mut counted, all);
        });
        (last_step as f64, device.peak_within_limit().unwrap())
    };
    let ((nothing, need), fields) = (uploaded(1 << 30), 400 * setup.grid.cell_count());
    let [half, quarter] = [2, 4].map(|part| uploaded(need - fields + fields / part).0 / fields as f64);
    // A step goes through the fields about eight times.
    assert!(nothing == 0.0 && half < 0.85 * quarter && quarter < 6.0, "{half} and {quarter} times the fields");
}

#[test]
fn cells_leave_a_device_that_slows_down_and_the_answer_stays() {
    let long = EXPLICIT.replace("= 30", "= 600");
    for (cells, flow, tolerance) in [([256, 64], &long[..], 1e-11), ([256, 96], RANS, 1e-8)] {
        let (setup, cpu, slowdown) = (setup(cells, flow), fulmar_kernels::Device::cpu(), Arc::new(Slowdown::default()));
        let mut cells = Vec::new();
        let mut device = threads_on([cpu.clone().with_slowdown(slowdown.clone()), cpu.clone()]);
        device.balances = true;
        let balanced = solve(&setup, device, |solver, step| {
            slowdown.set(if step.iteration > 5 { 10.0 } else { 1.0 });
            cells = solver.cells();
        });
        assert!(2 * cells[0] < cells[1], "{cells:?}");
        assert_same_answer(&balanced, &solve(&setup, cpu.into(), |_, _| {}), tolerance);
    }
}

#[test]
fn a_gpu_and_the_cpu_together_give_the_answer_of_one_and_a_confined_gpu_its_own_bits() {
    for (gpu, flow) in devices().skip(1).flat_map(|gpu| [RANS, EXPLICIT, DUAL].map(|flow| (gpu.clone(), flow))) {
        let setup = setup([192, 64], flow);
        let [whole, confined] = [1.0, 0.05].map(|share| solve(&setup, gpu.confined(share, 0).into(), |_, _| {}));
        assert!(whole.field == confined.field);
        for (share, reserved) in [(1.0, 0), (1.0, 2), (0.1, 0), (0.1, 2)] {
            let together = threads_on([gpu.confined(share, reserved), fulmar_kernels::Device::cpu()]);
            assert_same_answer(&whole, &solve(&setup, together, |_, _| {}), 1e-8);
        }
    }
}

#[test]
fn a_thread_that_fails_ends_the_others_with_its_message() {
    let ranks = crate::exchange::Comm::of_threads(2);
    let (first, second) = (ranks[0], ranks[1]);
    let other = std::thread::spawn(move || second.as_thread(|| second.abort("no memory")));
    assert_eq!(catch_abort(|| first.receive::<u8>(1)), Err("no memory".into()));
    other.join().unwrap();
}

/// Prints what `docs/machine.md` reports.
#[test]
#[ignore = "a measurement, for a machine with four idle cores"]
fn one_of_four_is_slowed_to_half_speed() {
    let steady = Case::read("cases/onera_m6.toml".as_ref(), &[]);
    let in_time =
        Case::read("validation/taylor_green.toml".as_ref(), &["grid.cells=[64,64,64]", "solver.max_iterations=300"]);
    for (case, slow_from) in [(steady, 0), (in_time, 60)] {
        let (setup, slowdown) = (case.unwrap().load().unwrap(), Arc::new(Slowdown::default()));
        for (slowness, balances) in [(1.0, false), (2.0, false), (2.0, true)] {
            let mut device = threads_on((0..4).map(|n| {
                fulmar_kernels::Device::cpu().with_slowdown(if n == 2 { slowdown.clone() } else { Arc::default() })
            }));
            let (mut marks, started) = (Vec::new(), std::time::Instant::now());
            device.balances = balances;
            slowdown.set(1.0);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
            pool.install(|| {
                solve(&setup, device, |solver, step| {
                    slowdown.set(if step.level == 0 && step.iteration > slow_from { slowness } else { 1.0 });
                    let work = if step.time_step.is_some() { step.iteration } else { step.linear_iterations };
                    marks.push((work as f64, started.elapsed().as_secs_f64(), solver.cells()));
                })
            });
            let last = &marks[marks.len() - 1];
            let half = marks.iter().find(|mark| mark.0 >= 0.6 * last.0).unwrap();
            let seconds = (last.1 - half.1) / (last.0 - half.0);
            println!(
                "{slowness} times slower, balancing {balances}: {seconds:.4} s a late iteration, {:.1} s in all, {:?}",
                last.1, last.2
            );
        }
    }
}
