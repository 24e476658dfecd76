//! The time that this rank spends waiting for others within a step.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

static NANOSECONDS: AtomicU64 = AtomicU64::new(0);

/// Does the work, and gives also its seconds less those of waiting.
pub fn busy<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let (started, before) = (Instant::now(), NANOSECONDS.load(Relaxed));
    let result = work();
    let waited = Duration::from_nanos(NANOSECONDS.load(Relaxed) - before);
    (result, started.elapsed().saturating_sub(waited).as_secs_f64())
}

/// Counts the time of `wait`, but for what it adds to its argument as work done meanwhile.
pub fn counted<T>(wait: impl FnOnce(&mut Duration) -> T) -> T {
    let (started, mut worked) = (Instant::now(), Duration::ZERO);
    let result = wait(&mut worked);
    NANOSECONDS.fetch_add(started.elapsed().saturating_sub(worked).as_nanos() as u64, Relaxed);
    result
}
