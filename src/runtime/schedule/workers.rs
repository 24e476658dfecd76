//! How many points of a polar to solve at once.

use std::num::NonZeroUsize;

use super::Work;
use crate::model::Size;
use crate::runtime::devices::Devices;

/// The cells that keep one thread, and a GPU, busy enough that a further point beside them gains little.
const FILLS_A_THREAD: usize = 50_000;
const FILLS_A_GPU: usize = 1_000_000;
/// A GPU runs the work of no more streams side by side.
const STREAMS: usize = 8;
/// A worker keeps its coarse grids and its last points, too.
const KEPT: f64 = 1.3;

/// One means that all ranks share each point. Otherwise each rank of a job is a worker, and a lone process has several.
pub fn workers(device: &Devices, work: &Work, points: usize, requested: Option<NonZeroUsize>) -> usize {
    let (ranks, threads, cells) = (device.comm(), rayon::current_num_threads(), work.size.cells);
    let fits = |workers: usize| {
        let (memory, copies) = (device.memory(), KEPT * workers as f64);
        let need = copies / memory.len() as f64 * work.most_memory;
        memory.iter().all(|rank| rank.gpu_memory(&memory).is_none_or(|available| need < available))
            && matches!(device.admit(Size { cells: (copies * cells as f64) as usize, ..work.size }), Ok(None))
    };
    if ranks.count() > 1 {
        let is_even = device.weights().iter().all(|&weight| weight == device.weights()[0]);
        let is_requested = requested.map_or(points >= ranks.count() && is_even, |requested| requested.get() > 1);
        return if is_requested && !ranks.is_threads() && fits(ranks.count()) { ranks.count() } else { 1 };
    }
    // A worker's first point has no warm start.
    let suited = match device.own().is_gpu() {
        true => (FILLS_A_GPU / cells).min(STREAMS).min(points.div_ceil(3)),
        false => (threads * FILLS_A_THREAD / cells).min(points.div_ceil(2)),
    };
    (2..=requested.map_or(suited.min(threads), usize::from).min(points)).rfind(|&workers| fits(workers)).unwrap_or(1)
}
