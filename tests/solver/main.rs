//! The solver on published grids, with its default settings, on the CPU and on the GPU if there is one.
//!
//! The forces are CFL3D's on the same grids, from NASA's Turbulence Modeling Resource (first-order turbulence
//! advection). Each case has a usual count of linear iterations from Newton's first step on, and may exceed it by half.

mod boundaries;
#[path = "../common/mod.rs"]
mod common;

use std::path::Path;

use fulmar::case::Case;
use fulmar::internals::runtime::{Devices, DistributedSolver, Stepper};
use fulmar::internals::solver::Outcome;
use fulmar::{Comm, DeviceChoice, Stage, Status};

const SA: &str = "sa-neg";
const CHANNEL: &str = r#"
    [[boundary]]
    type = "inflow"
    total_pressure_ratio = 1.02828
    total_temperature_ratio = 1.008
    on = ["subsonic_inflow_pt"]
    [[boundary]]
    type = "outflow"
    pressure_ratio = 1.0
    on = ["back_pressure"]"#;

/// A case whose grid lies in a folder of the reference data.
struct Published<'a> {
    folder: &'a str,
    model: &'a str,
    /// The keys of `[grid]`.
    grid: &'a str,
    /// Mach number, angle of attack, and Reynolds number for a unit length.
    flow: [f64; 3],
    area: f64,
    boundaries: &'a str,
    /// The usual count of Krylov iterations.
    krylov: usize,
}

impl Published<'_> {
    /// Converges the case ten orders on each device, which must agree. Nothing if the reference data is absent.
    fn solve(&self) -> Option<Outcome> {
        let path = common::reference(self.folder)?.join("grids/case.toml");
        let cpu = self.solve_on(&path, DeviceChoice::Cpu);
        match Devices::open(DeviceChoice::Gpu, Default::default(), Comm::alone()) {
            Ok(_) => {
                let (a, b) = (cpu.coefficients, self.solve_on(&path, DeviceChoice::Gpu).coefficients);
                let largest = [a.cl - b.cl, a.cd - b.cd, a.cm - b.cm].map(f64::abs).into_iter().max_by(f64::total_cmp);
                assert!(largest.unwrap() < 1e-8, "{a:?} on the CPU, {b:?} on the GPU");
            }
            Err(reason) => eprintln!("skipped on the GPU: {reason}"),
        }
        Some(cpu)
    }

    fn solve_on(&self, path: &Path, choice: DeviceChoice) -> Outcome {
        let (outcome, krylov) = self.converge(path, choice, 0.0);
        assert!(2 * krylov <= 3 * self.krylov, "{krylov} Krylov iterations against {}", self.krylov);
        outcome
    }

    /// With `nudge` added to the Reynolds number. Gives the count of Krylov iterations too.
    fn converge(&self, path: &Path, choice: DeviceChoice, nudge: f64) -> (Outcome, usize) {
        let Self { model, grid, flow: [mach, alpha, reynolds], area, boundaries, .. } = self;
        let (reynolds, device) = (reynolds + nudge, Devices::open(choice, Default::default(), Comm::alone()).unwrap());
        let text = format!(
            "[grid]\n{grid}\n[flow]\nmodel = '{model}'\nmach = {mach:?}\nalpha = {alpha:?}\nreynolds = {reynolds:?}\n\
             temperature = 300.0\n[reference]\narea = {area:?}\nlength = 1.0\n{boundaries}"
        );
        let (setup, kind) = (Case::parse(&text, path, &[] as &[&str]).unwrap().load().unwrap(), device.kind());
        let mut solver = DistributedSolver::new(&setup.grid, &setup.problem, device).unwrap();
        let (mut before_newton, mut has_newton) = (0, false);
        while solver.status().is_none() {
            let iteration = solver.step().unwrap().iteration;
            has_newton |= iteration.stage == Stage::Newton;
            if !has_newton {
                before_newton = iteration.linear_iterations;
            }
        }
        assert_eq!(solver.status(), Some(Status::Converged));
        let outcome = solver.outcome(Some(Status::Converged), false).unwrap();
        let (krylov, forces) = (outcome.linear_iterations - before_newton, outcome.coefficients);
        let (name, flow) = (self.grid.lines().next().unwrap(), self.flow);
        eprintln!(
            "{name} {} {flow:?} on the {kind}: {before_newton} + {krylov} cycles, CL {:.10}, CD {:.10}",
            self.model, forces.cl, forces.cd
        );
        assert!(outcome.residual_drop >= 10.0);
        (outcome, krylov)
    }
}

/// The size of the skin friction at an x.
fn friction(outcome: &Outcome, station: f64) -> f64 {
    let pair = outcome.surface.windows(2).find(|pair| pair[1].center[0] > station).unwrap();
    let share = (station - pair[0].center[0]) / (pair[1].center[0] - pair[0].center[0]);
    let [a, b] = [0, 1].map(|n| pair[n].cf[0].hypot(pair[n].cf[1]));
    a + share * (b - a)
}

#[track_caller]
fn assert_within(percent: f64, got: f64, published: f64) {
    assert!((got / published - 1.0).abs() < percent / 100.0, "{got} against {published}");
}

#[test]
fn the_flat_plate_matches_cfl3d() {
    let grid = "file = 'flatplate_137x97.p2dfmt.gz'\nmap = 'flatplate_137x97.nmf'";
    let case = Published {
        folder: "flatplate",
        model: SA,
        grid,
        flow: [0.2, 0.0, 5e6],
        area: 2.0,
        boundaries: CHANNEL,
        krylov: 35,
    };
    let Some(outcome) = case.solve() else { return };
    assert_within(0.3, outcome.coefficients.cd, 0.002_866_21);
    assert_within(0.3, friction(&outcome, 0.970_084_071), 0.002_711_15);
}

#[test]
fn the_bump_matches_cfl3d() {
    let grid = "file = 'bump_353x161_reordered.p2dfmt.gz'\nmap = 'bump_353x161.nmf'";
    let case = Published {
        folder: "bump2d",
        model: SA,
        grid,
        flow: [0.2, 0.0, 3e6],
        area: 1.5,
        boundaries: CHANNEL,
        krylov: 41,
    };
    let Some(outcome) = case.solve() else { return };
    assert_within(0.5, outcome.coefficients.cl, 0.024_715_7);
    assert_within(0.5, outcome.coefficients.cd, 0.003_597_2);
}

#[test]
fn the_three_dimensional_bump_matches_cfl3d() {
    let grid = "file = 'bump3d_17x177x81_rebuilt.xyz.gz'\nmap = 'bump3d_17x177x81.nmf'\nup = 'z'";
    let case = Published {
        folder: "bump3d",
        model: SA,
        grid,
        flow: [0.2, 0.0, 3e6],
        area: 1.5,
        boundaries: CHANNEL,
        krylov: 108,
    };
    let Some(outcome) = case.solve() else { return };
    assert_within(1.5, outcome.coefficients.cl, 0.024_611_4);
    assert_within(1.5, outcome.coefficients.cd, 0.003_891_8);
}

/// No results are published on this coarse grid, so lift is held against CFL3D's on 897x257.
#[test]
fn naca_0012_converges_up_to_fifteen_degrees() {
    let grid = "file = 'n0012_225-65.p2dfmt.gz'\nmap = 'n0012_225-65.nmf'";
    for (alpha, krylov, lift) in [(0.0, 50, 0.0), (10.0, 50, 1.0909), (15.0, 165, 1.5461)] {
        let case = Published {
            folder: "naca0012",
            model: SA,
            grid,
            flow: [0.15, alpha, 6e6],
            area: 1.0,
            boundaries: "",
            krylov,
        };
        let Some(outcome) = case.solve() else { return };
        assert!((outcome.coefficients.cl - lift).abs() < 0.03 * lift + 1e-4);
    }
}

/// Case 9 of AGARD AR-138, where the measured normal force is 0.803 and the drag 0.0168.
#[test]
fn rae_2822_converges_on_both_grids() {
    let flat = "[[boundary]]
        type = 'wall'
        on = [{ block = 1, face = 'jmin', i = [33, 337] }]
        [[boundary]]
        type = 'farfield'
        on = [{ block = 1, face = 'jmax' }, { block = 1, face = 'imin' }, { block = 1, face = 'imax' }]";
    let slab = "[[boundary]]
        type = 'wall'
        on = [{ block = 1, face = 'kmin', j = [41, 217] }]
        [[boundary]]
        type = 'farfield'
        on = [{ block = 1, face = 'kmax' }, { block = 1, face = 'jmin' }, { block = 1, face = 'jmax' }]
        [[boundary]]
        type = 'symmetry'
        on = [{ block = 1, face = 'imin' }, { block = 1, face = 'imax' }]";
    for (grid, boundaries, krylov) in
        [("file = 'raetaf_369x65.x.gz'", flat, 48), ("file = 'rae10_2x257x97.fmt.gz'\nup = 'z'", slab, 35)]
    {
        let case =
            Published { folder: "rae2822", model: SA, grid, flow: [0.73, 2.79, 6.5e6], area: 1.0, boundaries, krylov };
        let Some(outcome) = case.solve() else { return };
        assert_within(5.0, outcome.coefficients.cl, 0.803);
        assert_within(5.0, outcome.coefficients.cd, 0.0168);
    }
}

/// The finest is held against CFL3D's lift and drag on NASA's own grid of 69 million cells.
#[test]
fn the_onera_m6_wing_converges_on_three_grids() {
    for (size, krylov) in [("16x20x20", 65), ("32x40x40", 74), ("64x80x80", 85)] {
        let grid = &format!("file = 'm6_{size}.xyz.gz'\nmap = 'm6_{size}.nmf'\nup = 'z'");
        let case = Published {
            folder: "onera_m6",
            model: SA,
            grid,
            flow: [0.84, 3.06, 14.6e6],
            area: 1.153_150_841_192_31,
            boundaries: "",
            krylov,
        };
        let Some(outcome) = case.solve() else { return };
        if size == "64x80x80" {
            assert_within(1.5, outcome.coefficients.cl, 0.269_315);
            assert_within(5.0, outcome.coefficients.cd, 0.016_956);
        }
    }
}

#[test]
fn every_turbulence_model_converges_on_the_bump() {
    let grid = "file = 'bump_177x81.p2dfmt.gz'\nmap = 'bump_177x81.nmf'";
    for (model, krylov) in [("sa-neg-qcr2000", 40), ("sa-neg-rc", 40), ("sstm", 60), ("sst-vm", 60), ("sst-2003m", 60)]
    {
        Published { folder: "bump2d", model, grid, flow: [0.2, 0.0, 3e6], area: 1.5, boundaries: CHANNEL, krylov }
            .solve();
    }
}

#[test]
fn sst_keeps_to_its_count_whatever_the_last_bits() {
    let grid = "file = 'bump_177x81.p2dfmt.gz'\nmap = 'bump_177x81.nmf'";
    let flow = [0.2, 0.0, 3e6];
    let case = Published { folder: "bump2d", model: "sstm", grid, flow, area: 1.5, boundaries: CHANNEL, krylov: 60 };
    let Some(folder) = common::reference(case.folder) else { return };
    for nudge in [1.0, 2.0, 5.0] {
        let krylov = case.converge(&folder.join("grids/case.toml"), DeviceChoice::Cpu, nudge).1;
        assert!(2 * krylov <= 3 * case.krylov, "{krylov} Krylov iterations");
    }
}

#[test]
fn sst_converges_near_stall() {
    let naca = "file = 'n0012_225-65.p2dfmt.gz'\nmap = 'n0012_225-65.nmf'";
    Published {
        folder: "naca0012",
        model: "sstm",
        grid: naca,
        flow: [0.15, 15.0, 6e6],
        area: 1.0,
        boundaries: "",
        krylov: 215,
    }
    .solve();
}
