//! When a buffer will next be used. A solver repeats itself, so what followed a kernel before will follow it again.

use std::collections::HashMap;

use crate::backend::cuda::Key;

/// Times are counted in launches.
#[derive(Default)]
pub struct Forecast {
    last: Option<(Key, u64)>,
    /// The last two pauses after each kernel.
    pauses: HashMap<Key, [u64; 2]>,
    due: u64,
}

impl Forecast {
    pub fn used(&mut self, kernel: Key, now: u64) {
        if let Some((earlier, then)) = self.last.replace((kernel, now)).filter(|&(_, then)| then < now) {
            let pauses = self.pauses.entry(earlier).or_insert([now - then; 2]);
            *pauses = [now - then, pauses[0]];
        }
        // One long pause ends a run of short ones.
        self.due = now + self.pauses.get(&kernel).map_or(0, |pauses| pauses[0].min(pauses[1]));
    }

    /// The launches until then. What is overdue is expected to wait as long again.
    pub fn wait(&self, now: u64) -> u64 {
        self.due.checked_sub(now).unwrap_or(now - self.last.map_or(0, |(_, then)| then))
    }
}
