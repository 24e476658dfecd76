//! The ways to use one process's devices for a case, and the time that each would take.

use serde::Serialize;

use super::Work;
use super::model::{Cost, Prediction};
use crate::runtime::device::DeviceChoice;
use crate::runtime::profile::DeviceProfile;

/// The least share of the cells that a device of a hybrid run gets, so that its speed can be measured.
const LEAST_SHARE: f64 = 0.02;
/// `auto` takes several devices only if that is predicted to save this share of the time: the prediction is rough.
const WORTHWHILE: f64 = 0.15;
const MOST_BATCHES: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "device")]
pub enum Layout {
    Cpu,
    /// The first GPU, with everything on it.
    Gpu,
    /// The first GPU, through which this many batches of the grid are streamed as far as they do not fit.
    Streamed {
        batches: usize,
    },
    /// The share of the cells on each GPU, and last on the CPU.
    Hybrid {
        shares: Vec<f64>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Plan {
    #[serde(flatten)]
    pub layout: Layout,
    pub iteration: Prediction,
    /// Of the whole run, with a guess at its iterations.
    pub seconds: f64,
}

/// A GPU, and the bytes that it has for fields.
pub(super) type GpuProfile = (DeviceProfile, f64);

impl Plan {
    /// On the CPU; and, if there are GPUs, on the first and on everything.
    pub(super) fn all(work: &Work, cpu: &DeviceProfile, gpus: &[GpuProfile]) -> Vec<Self> {
        let plan = |layout, cost: Cost, start: f64| Self {
            layout,
            iteration: cost.prediction(),
            seconds: start + work.set_up(cpu.threads.unwrap_or(1)) + work.iterations * cost.seconds(),
        };
        let mut plans = vec![plan(Layout::Cpu, work.on(cpu, work.size.cells as f64), 0.0)];
        if let Some(first @ (gpu, _)) = gpus.first() {
            let ((alone, cost), (shares, together)) = (on_one_gpu(work, first), on_all(work, cpu, gpus));
            plans.extend([plan(alone, cost, gpu.start), plan(Layout::Hybrid { shares }, together, gpu.start)]);
        }
        plans
    }

    pub(super) fn choose(plans: Vec<Self>, choice: DeviceChoice) -> Self {
        let cost = |plan: &Self| match (choice, &plan.layout) {
            (DeviceChoice::Auto, Layout::Hybrid { .. }) => plan.seconds / (1.0 - WORTHWHILE),
            (DeviceChoice::Auto, _)
            | (DeviceChoice::Cpu, Layout::Cpu)
            | (DeviceChoice::Gpu, Layout::Gpu | Layout::Streamed { .. })
            | (DeviceChoice::Hybrid, Layout::Hybrid { .. }) => plan.seconds,
            _ => f64::INFINITY,
        };
        plans.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("there is a CPU")
    }
}

/// Nothing if a share of a case surely fits in so many bytes. A batch's largest launch must leave room for the next.
/// An implicit run's launches are many and short, and read little of its memory each, so it takes few batches.
pub(super) fn batches(work: &Work, share: f64, available: f64) -> Option<usize> {
    let overdraft = share * work.memory / available;
    let batches = if overdraft < 1.0 { 1.0 } else { overdraft * if work.size.explicit { 2.0 } else { 0.25 } };
    (share * work.most_memory > available).then_some((batches.ceil() as usize).min(MOST_BATCHES))
}

fn on_one_gpu(work: &Work, (gpu, available): &GpuProfile) -> (Layout, Cost) {
    let cells = work.size.cells as f64;
    let Some(batches) = batches(work, 1.0, *available) else { return (Layout::Gpu, work.on(gpu, cells)) };
    let Cost([memory, arithmetic, latency, _]) = work.on(gpu, cells);
    let Cost([.., meetings, halos]) =
        if batches > 1 { work.halos(gpu, cells / batches as f64) } else { Cost::default() };
    let link = work.streaming(gpu, *available) + batches as f64 * halos;
    // Among batches, computing is hidden behind the copies, or they behind it.
    let (shown, link) =
        if batches == 1 || link < memory + arithmetic { (1.0, f64::from(batches == 1) * link) } else { (0.0, link) };
    let cost = [
        shown * memory,
        shown * arithmetic,
        latency + batches as f64 * (meetings + f64::from(batches > 1) * work.bookkeeping()),
        link,
    ];
    (Layout::Streamed { batches }, Cost(cost))
}

/// Finds by halving the least time within which the devices can do all the cells between them.
fn on_all(work: &Work, cpu: &DeviceProfile, gpus: &[GpuProfile]) -> (Vec<f64>, Cost) {
    let (cells, threads) = (work.size.cells as f64, cpu.threads.unwrap_or(1) as f64);
    // Each GPU keeps a thread busy.
    let cpu = DeviceProfile { share: (1.0 - gpus.len() as f64 / threads).max(0.5 / threads), ..cpu.clone() };
    let cost = |device: &DeviceProfile, share: f64| work.on(device, share * cells);
    let fitting = |available: f64| available / work.most_memory.min(1.15 * work.memory);
    let devices: Vec<_> = gpus.iter().map(|(gpu, available)| (gpu, fitting(*available))).chain([(&cpu, 1.0)]).collect();
    let shares_within = |seconds: f64| {
        let share = move |&(device, most): &(&DeviceProfile, f64)| {
            let [fixed, whole] = [0.0, 1.0].map(|share| cost(device, share).seconds());
            ((seconds - fixed) / (whole - fixed)).max(LEAST_SHARE).min(most)
        };
        devices.iter().map(share)
    };
    let (mut short, mut long) = (0.0, cost(&cpu, 1.0).seconds());
    for _ in 0..40 {
        let middle = (short + long) / 2.0;
        *(if shares_within(middle).sum::<f64>() < 1.0 { &mut short } else { &mut long }) = middle;
    }
    let total: f64 = shares_within(long).sum();
    let shares: Vec<f64> = shares_within(long).map(|share| share / total).collect();
    let mut costs: Vec<_> = devices.iter().zip(&shares).map(|(&(device, _), &share)| cost(device, share)).collect();
    costs.sort_by(|a, b| b.seconds().total_cmp(&a.seconds()));
    let halos = work.halos(&gpus[0].0, cells * shares[0].min(1.0 - shares[0]));
    (shares, costs[0].plus(work.keeping_step(costs[gpus.len()])).plus(halos))
}
