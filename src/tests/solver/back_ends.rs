//! Every way of running the kernels gives the same answer.

use fulmar_kernels::{Device, compile_for_test};
use rayon::prelude::*;

use super::boundaries::wedge;
use super::grids::{Shape, seeded};
use super::{MODELS, assert_same_forces, at_centres, converge, gpu, in_time, problem, run_to_end, start, variants};
use crate::grid::Grid;
use crate::model::{Condition, List, Method, Model, Precision, Problem};
use crate::runtime::Stepper;
use crate::solver::{Stage, Status};

/// Each model in each dimension, on grids of several blocks.
fn cases() -> Vec<(Grid, Problem)> {
    let shapes = [(Shape::airfoil([81, 33], 3e3), 0.7, 1.0), (Shape::channel([21, 17, 5]), 0.5, 0.0)];
    let with_models = |(shape, mach, alpha): &(Shape, f64, f64)| {
        MODELS.map(|model| (shape.shuffled(2, &mut seeded(6)), problem(model, *mach, *alpha, 3e3)))
    };
    shapes.iter().flat_map(with_models).collect()
}

fn assert_agrees_with_the_cpu(device: &Device) {
    for (grid, problem) in cases() {
        let [expected, got] = [&Device::cpu(), device].map(|device| converge(start(&grid, &problem, device)));
        assert_same_forces(&expected, &got, 1e-8);
        assert!(
            4 * got.linear_iterations <= 5 * expected.linear_iterations,
            "on {} for {:?}",
            device.name(),
            problem.flow
        );
    }
}

#[test]
fn the_gpu_gives_the_cpus_forces() {
    gpu().iter().for_each(assert_agrees_with_the_cpu);
}

#[test]
fn every_instruction_set_gives_the_same_forces() {
    let others = Device::cpu_instruction_sets().split_off(1);
    if others.is_empty() {
        eprintln!("skipped: this build or processor has one instruction set");
    }
    others.iter().for_each(assert_agrees_with_the_cpu);
}

#[test]
fn bits_repeat_whatever_the_thread_count() {
    let (grid, problem) = (Shape::airfoil([160, 64], 1e6).whole(), problem(Model::SaNeg, 0.3, 2.0, 1e6));
    for device in super::devices() {
        let [one, three] = [1, 3].map(|threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| converge(start(&grid, &problem, &device)))
        });
        assert!(one.field == three.field && one.coefficients == three.coefficients);
    }
}

/// Whether a source is that of the kernel whose type has this name, without the paths of its modules.
fn is_of(source: &str, kernel: &str) -> bool {
    let words = source.lines().next().unwrap().split_inclusive(['<', ' ']).skip(1);
    words.map(|word| word.rsplit("::").next().unwrap()).collect::<String>() == kernel
}

/// The CPU records each kernel as it launches it, so this covers all that a GPU would be given.
#[test]
fn nvrtc_compiles_every_kernel() {
    if compile_for_test("", 90).is_none() {
        return eprintln!("skipped: no NVRTC was found");
    }
    let device = Device::cpu().with_recorded_sources();
    let ends = |face: crate::grid::Face, _| {
        Some([Condition::SupersonicInflow, Condition::Extrapolate][usize::from(face.high)])
    };
    let shapes = [
        Shape::channel([32, 32, 0]),
        Shape::channel([32, 32, 2]),
        Shape::twisted([4, 4, 0], ends),
        Shape::twisted([4, 4, 4], ends),
    ];
    for (shape, model) in shapes.iter().flat_map(|shape| MODELS.map(|model| (shape, model))) {
        let grid = shape.whole();
        let mut solver = start(&grid, &problem(model, 0.5, 0.0, 1e3), &device);
        if grid.cell_count() < 100 {
            solver
                .add_sources(at_centres(&grid, |_| {
                    vec![1e-3; grid.dimensions + 2 + usize::from(model == Model::SaNeg)]
                }))
                .unwrap();
        }
        while solver.step().unwrap().iteration.stage != Stage::Newton {}
        solver.finish(Status::Interrupted).unwrap();
    }
    // The other models and schemes share their kernels' code between dimensions, so each is compiled in one.
    let explicit = |mut problem: Problem, precision| {
        problem.numerics.precision = precision;
        in_time(problem, Method::SspRk3, 0.01, 0.02)
    };
    let mut others = variants(0.5, 0.0, 1e3).split_off(MODELS.len());
    others.extend(
        [Precision::F64, Precision::F32].map(|precision| explicit(problem(Model::Laminar, 0.5, 0.0, 1e3), precision)),
    );
    let mass_flow = |face: crate::grid::Face, _| {
        Some(
            [Condition::Farfield, Condition::MassOutflow { mass_flow: 1.0, pressure_ratio: 1.0 }]
                [usize::from(face.high)],
        )
    };
    for (n, mut problem) in others.into_iter().enumerate() {
        problem.time.iter_mut().for_each(|time| (time.average_from, time.probes) = (Some(0.0), vec![List([0.0; 3])]));
        problem.limits.max_iterations = Some(45);
        let cells = [4, 4, if problem.flow.model == Model::Sstm { 4 } else { 0 }];
        run_to_end(start(
            &if n == 1 { Shape::twisted(cells, mass_flow) } else { Shape::channel(cells) }.whole(),
            &problem,
            &device,
        ));
    }
    for periodic in [false, true] {
        converge(start(&wedge(1, periodic).whole(), &problem(Model::Euler, 0.5, 0.0, 1e3), &device));
    }
    for (cells, model) in [([8, 6, 0], Model::SaNegAft), ([8, 6, 3], Model::SaNeg)] {
        super::linearisation::launch_all(&Shape::channel(cells).whole(), &problem(model, 0.5, 0.0, 1e3), &device);
    }
    let mut sources = device.recorded_sources("");
    for kernel in [
        "Residual<SpalartAllmaras, 3, 6>",
        "Product<NoModel, 2, 4>",
        "Assemble<NoModel, 3, 5>",
        "Sweep<2, 5>",
        "Coarsen<3, 6>",
        "Interpolate<3, 6>",
        "Dots",
        "Assemble<Sst, 3, 7>",
        "Advance<Single, NoModel, 2, 4>",
    ] {
        assert!(sources.iter().any(|source| is_of(source, kernel)), "{kernel} did not run");
    }
    // Each skeleton also with every setting changed.
    let changed = device.recorded_sources("threads=192,registers=96,loads=textures,bypass=4,persistent=1").into_iter();
    let samples = [
        "Residual<NoModel, 2, 4>",
        "Product<NoModel, 3, 5>",
        "SumSquares",
        "Sweep<2, 4>",
        "Factor<2, 4>",
        "Exchange<f64>",
    ];
    sources.extend(changed.filter(|source| samples.iter().any(|name| is_of(source, name))));
    sources.par_iter().for_each(|source| {
        let code = compile_for_test(source, 90).unwrap().unwrap_or_else(|error| panic!("{error}"));
        assert!(
            String::from_utf8_lossy(&code).contains(".text.run_"),
            "no code came of {}",
            source.lines().next().unwrap()
        );
    });
    eprintln!("NVRTC compiled {} kernels", sources.len());
}
