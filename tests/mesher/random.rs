//! Seeded random sections at attached-flow conditions, solved with every default.

use std::f64::consts::PI;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use fastrand::Rng;
use fulmar::case::{Case, Setup};
use fulmar::internals::runtime::{Devices, DistributedSolver, Field, Solution, Stepper};
use fulmar::internals::solver::{Coefficients, Outcome};
use fulmar::mesher::section::{Cst, Section, SectionSpec};
use fulmar::{Comm, DeviceChoice, Status};

use crate::{load, stations};

fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

/// A section 4 to 25% thick, with up to 8% of camber. Seeds take turns at the three families, sharp and then blunt.
pub fn section(seed: u64) -> SectionSpec {
    let (mut rng, blunt) = (Rng::with_seed(seed), seed / 3 % 2 == 1);
    let (percent, edge) = (rng.u32(4..=25), if blunt { "-blunt" } else { "" });
    let draw = || match seed % 3 {
        0 => SectionSpec::Named(format!("naca{}{}{percent:02}{edge}", rng.u32(0..=8), rng.u32(2..=7))),
        1 => {
            let line = [10, 20, 30, 40, 50, 21, 31, 41, 51][rng.usize(..9)];
            SectionSpec::Named(format!("naca{}{line}{percent:02}{edge}", rng.u32(1..=5)))
        }
        _ => cst(&mut rng, f64::from(percent) / 100.0, blunt),
    };
    // A thick section on a tightly bent camber line crosses itself, and so is no shape at all.
    std::iter::repeat_with(draw).find(|spec| Section::load(spec, ".".as_ref()).is_ok()).unwrap()
}

fn cst(rng: &mut Rng, thickness: f64, blunt: bool) -> SectionSpec {
    let widths =
        [(0.7, 1.3), (0.6, 1.4), (0.6, 1.4), (0.5, 1.4), (0.2, 1.2)].map(|(low, high)| between(rng, low, high));
    let bends =
        [(0.0, 0.0), (0.2, 1.0), (0.2, 1.0), (0.2, 1.0), (-0.2, 1.2)].map(|(low, high)| between(rng, low, high));
    let peak = |weights: [f64; 5]| {
        let term = |x: f64, n: usize| [1.0, 4.0, 6.0, 4.0, 1.0][n] * x.powi(n as i32) * (1.0 - x).powi(4 - n as i32);
        let height = |x: f64| x.sqrt() * (1.0 - x) * (0..5).map(|n| weights[n] * term(x, n)).sum::<f64>();
        stations(100).map(height).fold(0.0, f64::max)
    };
    let (width, bend) = (0.5 * thickness / peak(widths), between(rng, 0.0, 0.08) / peak(bends));
    let rounded = |value: f64| (1e5 * value).round() / 1e5;
    let [upper, lower] =
        [width, -width].map(|width| (0..5).map(|n| rounded(bend * bends[n] + width * widths[n])).collect());
    let trailing_edge_thickness = if blunt { rounded(between(rng, 0.005, 0.08) * thickness) } else { 0.0 };
    SectionSpec::Cst(Cst { upper, lower, trailing_edge_thickness })
}

/// A Mach number from 0.1 to 0.8 and an angle of attack, in degrees, at which the flow counts as attached:
///
/// - the angle is within 40 t degrees, and 6 degrees, of the camber line's ideal angle, where t is the thickness;
/// - the lift coefficient of thin-airfoil theory, with Prandtl and Glauert's factor, is at most 1.2;
/// - the Mach number is under that of drag divergence by Korn's equation, 0.87 - t - |CL| / 10.
fn attached(section: &Section, rng: &mut Rng) -> (f64, f64) {
    const STEPS: usize = 200;
    let thickness =
        stations(STEPS).map(|x| section.ordinates(x)).map(|[lower, upper]| upper - lower).fold(0.0, f64::max);
    let line: Vec<_> = stations(STEPS).map(|x| section.point(x.sqrt()).midpoint(section.point(-x.sqrt()))).collect();
    let mean_slope = |weight: fn(f64) -> f64| {
        let term =
            |edge: &[glam::DVec2]| (edge[1].y - edge[0].y) / (edge[1].x - edge[0].x) * weight(edge[0].x + edge[1].x);
        line.windows(2).map(term).sum::<f64>() / STEPS as f64
    };
    let (ideal, zero_lift) = (mean_slope(|_| 1.0), mean_slope(|twice_x| twice_x));
    loop {
        let mach = between(rng, 0.1, 0.8);
        let alpha = ideal + between(rng, -1.0, 1.0) * (40.0 * thickness).min(6.0).to_radians();
        let lift = (2.0 * PI * (alpha - zero_lift) / (1.0 - mach * mach).sqrt()).abs();
        if lift <= 1.2 && mach <= 0.87 - thickness - lift / 10.0 {
            return (mach, alpha.to_degrees());
        }
    }
}

/// The text of a case, on two lines.
fn case(seed: u64) -> String {
    let (spec, mut rng) = (section(seed), Rng::with_seed(!seed));
    let reynolds = 1e6 * 30_f64.powf(rng.f64());
    let (mach, alpha) = attached(&load(spec.clone()), &mut rng);
    format!(
        "grid = {{ airfoil = {} }}\nflow = {{ model = 'sa-neg', mach = {mach:.3}, alpha = {alpha:.2}, reynolds = {reynolds:.2e} }}",
        toml::Value::try_from(spec).unwrap()
    )
}

pub fn set_up(text: &str, overrides: &[&str]) -> Setup {
    Case::parse(text, "case.toml".as_ref(), overrides).unwrap().load().unwrap()
}

pub fn solve(setup: &Setup, start: Option<&Field>) -> Solution {
    let device = Devices::open(DeviceChoice::Cpu, Default::default(), Comm::alone()).unwrap();
    let mut solver = DistributedSolver::new(&setup.grid, &setup.problem, device).unwrap();
    if let Some(field) = start {
        solver.start_from(field).unwrap();
    }
    loop {
        solver.step().unwrap();
        if let Some(status) = solver.status() {
            return solver.finish(status).unwrap();
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Converged,
    NotConverged,
    /// Reported as converged, but a new solver that starts from the answer finds more to do.
    FalselyConverged,
    CoarseWall,
}

fn verdict(seed: u64) -> Verdict {
    let text = case(seed);
    let setup = set_up(&text, &[]);
    let Solution { outcome, field, .. } = solve(&setup, None);
    let Coefficients { cl, cd, .. } = outcome.coefficients;
    let yplus = outcome.surface.iter().map(|face| face.yplus).fold(0.0, f64::max);
    let is_settled = || {
        let Outcome { status, iterations, coefficients: again, .. } = solve(&setup, Some(&field)).outcome;
        status == Status::Converged && iterations <= 2 && (again.cl - cl).abs() < 1e-6 && (again.cd - cd).abs() < 1e-7
    };
    let verdict = match outcome.status {
        Status::Converged if !is_settled() => Verdict::FalselyConverged,
        Status::Converged if yplus > 1.0 => Verdict::CoarseWall,
        Status::Converged => Verdict::Converged,
        _ => Verdict::NotConverged,
    };
    let (status, cycles) = (outcome.status, outcome.linear_iterations);
    println!("# seed {seed}: {verdict:?} ({status:?}), {cycles} cycles, CL {cl:.4}, CD {cd:.5}, y+ {yplus:.2}\n{text}");
    verdict
}

#[test]
fn a_hundred_sections_mesh_with_positive_volumes() {
    // Loading refuses a grid that has an empty, negative or folded cell.
    assert!((0..100).all(|seed| set_up(&case(seed), &[]).grid.cell_count() >= 448 * 128));
}

#[test]
fn a_sharp_and_a_blunt_section_converge() {
    assert_eq!([1, 5].map(verdict), [Verdict::Converged; 2]);
}

#[test]
#[ignore = "takes some CPU minutes"]
fn at_least_98_of_a_hundred_sections_converge() {
    let next = AtomicU64::new(0);
    let work = || {
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&seed| seed < 100);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        pool.install(|| {
            seeds.map(|seed| (seed, verdict(seed))).filter(|case| case.1 != Verdict::Converged).collect::<Vec<_>>()
        })
    };
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let failures: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    println!("# {} of 100 converged; not these seeds: {failures:?}", 100 - failures.len());
    assert!(failures.len() <= 2 && failures.iter().all(|case| case.1 == Verdict::NotConverged));
}
