//! What an iteration costs on a device.
//!
//! The work is counted from the kernels' data and arithmetic, and divided by the measured speeds. How near the kernels
//! come to those speeds is a few constants for each kind of device; `docs/machine.md` says how well they predict.

use serde::Serialize;

use crate::case::{Settings, Setup};
use crate::model::{Flux, Method, Model, Precision, Reconstruction, Size};
use crate::runtime::memory::RequiredMemory;
use crate::runtime::profile::DeviceProfile;

/// What a case asks of a device. An iteration is a step of an explicit run; otherwise it is a linear iteration, with its
/// share of the residuals and of building the preconditioner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Work {
    pub size: Size,
    /// A guess at the whole run's.
    pub iterations: f64,
    /// More than one in a polar.
    pub(super) solves: f64,
    /// The bytes that the fields usually take, and at the most.
    pub(super) memory: f64,
    pub(super) most_memory: f64,
    /// For each cell in an iteration: bytes of memory, and operations in each precision.
    bytes: f64,
    operations: [f64; 2],
    /// In an iteration: launches, waits for a total, exchanges of halos, and the steps along lines that follow one another.
    launches: f64,
    waits: f64,
    exchanges: f64,
    line_steps: f64,
    /// The times that an iteration goes through all fields.
    pub(crate) passes: f64,
    /// The bytes and the operations of one residual in double precision.
    residual: [f64; 2],
}

/// What takes most of an iteration's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    MemoryBandwidth,
    Arithmetic,
    Latency,
    Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Prediction {
    pub seconds: f64,
    pub limit: Limit,
}

/// The seconds of an iteration that each [`Limit`] accounts for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost(pub [f64; 4]);

/// The shares of the measured bandwidth and rates of arithmetic that the kernels reach, were either their only cost.
struct Efficiency {
    bandwidth: f64,
    arithmetic: f64,
}

/// Explicit, then implicit.
const ON_CPU: [Efficiency; 2] =
    [Efficiency { bandwidth: 0.5, arithmetic: 0.42 }, Efficiency { bandwidth: 0.85, arithmetic: 0.4 }];
const ON_GPU: [Efficiency; 2] =
    [Efficiency { bandwidth: 1.0, arithmetic: 0.62 }, Efficiency { bandwidth: 0.68, arithmetic: 0.22 }];
/// What a hybrid run loses to its rims and its waiting, in layers of cells: explicit, then implicit.
const LOST_LAYERS: [f64; 2] = [4.0, 12.0];
/// In 2-D, a CPU finds a line's neighbours in its cache.
const IN_PLANE: f64 = 0.72;
/// This share of a GPU's multiprocessors can use all its bandwidth.
const SATURATING: f64 = 0.4;
/// The seconds of a GPU's step along a line.
const LINE_STEP: f64 = 4e-7;
/// The share of the link's speed that streaming reaches, and of the memory that then holds fields for good: explicit, then
/// implicit.
const STREAMING: f64 = 0.75;
const KEPT: [f64; 2] = [0.8, 0.9];
/// The share of an implicit run's usual memory that a linear iteration goes through.
const IN_USE: f64 = 0.7;
/// The seconds that the host spends on a launch of a streamed batch.
const STREAMED_LAUNCH: f64 = 2e-5;
/// The seconds for each cell, on one thread, of the set-up and the results.
const SET_UP: f64 = 3e-6;

impl Work {
    pub fn new(size: Size, Settings { flow, numerics, time, solver, .. }: &Settings) -> Self {
        let [cells, d, n] = [size.cells, size.dimensions, size.unknowns].map(|count| count as f64);
        let (is_viscous, side) = (flow.model != Model::Euler, cells.powf(d.recip()));
        let flux = match (numerics.flux, numerics.reconstruction) {
            (Flux::Jst, _) => 50.0,
            (Flux::Central, _) => 250.0,
            (_, Reconstruction::Weno5Z) => 270.0,
            _ => 100.0,
        };
        let residual = d * (d + 2.0) * flux + if is_viscous { 12.0 * d * d * n + 150.0 * (n - d - 2.0) } else { 0.0 };
        let derived = (n - 1.0) * d + 1.0 + 2.0 * (n - d - 2.0);
        // The values that a residual reads and writes.
        let values = 3.0 * n + d * (d + 2.0) + if is_viscous { n + d * (d + 3.0) + 2.0 * derived } else { 0.0 };
        let most_steps = solver.max_iterations(time.is_some()) as f64;
        let steps = time.as_ref().map(|time| time.step.map_or(10.0 * side, |step| time.end / step).min(most_steps));
        let exchanges = 1.0 + f64::from(is_viscous);
        if size.explicit {
            let passes =
                if time.as_ref().is_some_and(|time| time.method(flow.model) == Method::Rk4) { 5.0 } else { 3.0 };
            let (is_single, operations) = (numerics.precision == Precision::F32, passes * residual + 40.0 * d);
            let kept = 3.0 * n + 2.0 + d * (d + 1.0) + if is_viscous { 2.0 * d + derived } else { 0.0 };
            let means = if time.as_ref().is_some_and(|time| time.average_from.is_some()) { 16.0 * n } else { 0.0 };
            let memory = cells * (1.0 + 7.0 / side).powf(d) * (kept * if is_single { 4.0 } else { 8.0 } + means);
            return Self {
                size,
                memory,
                // Parts have ghosts of their own, and a start or a frame takes a copy of the state.
                most_memory: 1.5 * memory,
                iterations: steps.unwrap_or_default(),
                solves: 1.0,
                bytes: (passes * values + n + 3.0) * if is_single { 4.0 } else { 8.0 },
                operations: if is_single { [0.0, operations] } else { [operations, 0.0] },
                launches: 4.0 * passes * exchanges,
                waits: 2.0,
                exchanges: passes * exchanges,
                line_steps: 0.0,
                passes,
                residual: [8.0 * values, residual],
            };
        }
        let (sweeps, levels) = (2.0 * d, (side / 6.0).log2().max(1.0));
        let link = 4.0 * (n * (n / 2.0).ceil() + 1.0);
        // Building the preconditioner costs about as much as two more sweeps in each iteration.
        let all_sweeps = (sweeps + 2.0) / (1.0 - 0.5f64.powf(d));
        let steady = f64::from(flow.model.properties().usual_iterations).min(3.0 * most_steps);
        Self {
            size,
            memory: RequiredMemory::of(size).usual(),
            most_memory: RequiredMemory::of(size).utmost(size),
            iterations: steps.map_or(steady, |steps| 15.0 * steps),
            solves: 1.0,
            bytes: all_sweeps * (2.0 * d * link + 8.0 * n * n + 128.0) + 12.0 * values + 80.0 * n,
            operations: [0.5 * residual, 2.5 * residual + all_sweeps * 24.0 * n * (2.0 * d + 2.0)],
            launches: 4.0 * sweeps * levels + 90.0,
            waits: 12.0,
            exchanges: sweeps * levels + 1.5 * exchanges,
            line_steps: 8.0 * (2.0 * side + (d - 1.0) * side.min(32.0) * levels / 2.0),
            passes: 1.0,
            residual: [8.0 * values, residual],
        }
    }

    /// With the steps that its grid allows, if it is explicit.
    pub fn of(setup: &Setup) -> Self {
        let guess = Self::new(setup.size(), &setup.settings);
        let steps = guess.size.explicit.then(|| super::time_steps(setup)).flatten();
        Self { iterations: steps.unwrap_or(guess.iterations), ..guess }
    }

    /// For so many points of a polar, of which all but the first have a warm start.
    pub(crate) fn repeated(self, points: usize) -> Self {
        Self { iterations: self.iterations * (points as f64 + 1.0) / 2.0, solves: points as f64, ..self }
    }

    /// The seconds of an iteration if either its bytes or its arithmetic went at the device's full speed.
    pub(crate) fn least(&self, device: &DeviceProfile) -> f64 {
        self.size.cells as f64 * self.arithmetic(device).max(self.bytes / device.speeds.bandwidth)
    }

    /// The seconds of a cell's operations at the device's full speed.
    fn arithmetic(&self, DeviceProfile { speeds, .. }: &DeviceProfile) -> f64 {
        self.operations[0] / speeds.f64_rate + self.operations[1] / speeds.f32_rate
    }

    pub(crate) fn least_for_a_residual(&self, device: &DeviceProfile) -> f64 {
        Self { bytes: self.residual[0], operations: [self.residual[1], 0.0], ..*self }.least(device)
    }

    /// What it costs to look after the fields of one batch that is streamed.
    pub(super) fn bookkeeping(&self) -> f64 {
        self.launches * STREAMED_LAUNCH
    }

    /// Of so many cells that stay on the device.
    pub(super) fn on(&self, device: &DeviceProfile, cells: f64) -> Cost {
        let (speeds, is_gpu) = (device.speeds, device.threads.is_none());
        let efficiency = &(if is_gpu { ON_GPU } else { ON_CPU })[usize::from(!self.size.explicit)];
        let lines = if is_gpu { self.line_steps * LINE_STEP } else { 0.0 };
        let cells = if is_gpu || self.size.explicit || self.size.dimensions == 3 { cells } else { IN_PLANE * cells };
        let bandwidth = speeds.bandwidth * if is_gpu { (device.share / SATURATING).min(1.0) } else { device.share };
        Cost([
            cells * self.bytes / (efficiency.bandwidth * bandwidth),
            cells * self.arithmetic(device) / (efficiency.arithmetic * device.share),
            self.launches * speeds.launch + self.waits * speeds.round_trip + lines,
            0.0,
        ])
    }

    /// What devices lose by keeping in step, if the least busy one has this cost.
    pub(super) fn keeping_step(&self, least: Cost) -> Cost {
        let side = (self.size.cells as f64).powf((self.size.dimensions as f64).recip());
        Cost(least.0.map(|seconds| seconds * LOST_LAYERS[usize::from(!self.size.explicit)] / side))
    }

    /// What a GPU adds to exchange the halos of a part of so many cells.
    pub(super) fn halos(&self, gpu: &DeviceProfile, cells: f64) -> Cost {
        let (d, n) = (self.size.dimensions as f64, self.size.unknowns as f64);
        let bytes = 2.0 * (d - 1.0) * cells.powf(1.0 - d.recip()) * 40.0 * n * self.passes;
        Cost([0.0, 0.0, self.exchanges * 5.0 * gpu.speeds.round_trip, 2.0 * bytes / gpu.link()])
    }

    /// The seconds of the link for what does not fit in so many bytes of a GPU.
    pub(super) fn streaming(&self, gpu: &DeviceProfile, available: f64) -> f64 {
        let (need, available) = if self.size.explicit {
            (self.memory, KEPT[0] * available)
        } else {
            (IN_USE * self.memory, KEPT[1] * available)
        };
        // A third of an implicit solver's memory is the matrix, which every sweep reads.
        let again = if self.size.explicit {
            0.0
        } else {
            2.0 * self.size.dimensions as f64 * (need / 3.0 - available).max(0.0)
        };
        (self.passes * (need - available).max(0.0) + again) / (STREAMING * gpu.link())
    }

    pub(super) fn set_up(&self, threads: usize) -> f64 {
        self.size.cells as f64 * SET_UP / (threads as f64).sqrt()
    }
}

impl Cost {
    pub fn seconds(self) -> f64 {
        self.0.iter().sum()
    }

    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|n| self.0[n] + other.0[n]))
    }

    pub fn prediction(self) -> Prediction {
        let limits = [Limit::MemoryBandwidth, Limit::Arithmetic, Limit::Latency, Limit::Link];
        let largest = self.0.into_iter().zip(limits).max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are limits");
        Prediction { seconds: self.seconds(), limit: largest.1 }
    }
}
