//! The time that this rank spends waiting for others within a step.

use std::cell::Cell;
use std::time::{Duration, Instant};

thread_local! {
    static WAITED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Does the work, and gives also its seconds less those of waiting.
pub fn busy<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let (started, before) = (Instant::now(), WAITED.get());
    let result = work();
    (result, started.elapsed().saturating_sub(WAITED.get() - before).as_secs_f64())
}

/// Counts the time of `wait`, but for what it adds to its argument as work done meanwhile.
pub fn counted<T>(wait: impl FnOnce(&mut Duration) -> T) -> T {
    let (started, mut worked) = (Instant::now(), Duration::ZERO);
    let result = wait(&mut worked);
    WAITED.set(WAITED.get() + started.elapsed().saturating_sub(worked));
    result
}
