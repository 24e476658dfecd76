//! What tests can attach to a device's launches.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use crate::backend::cuda::{self, Key, Program};

/// Slows a CPU down, so that devices of unequal speed can be tried on any machine.
#[derive(Default)]
pub struct Slowdown(AtomicU32);

impl Slowdown {
    /// From now on, each launch takes this many times longer.
    pub fn set(&self, factor: f32) {
        self.0.store((factor - 1.0).max(0.0).to_bits(), Relaxed);
    }

    pub(crate) fn delay(&self, started: Instant) {
        let end = Instant::now() + started.elapsed().mul_f32(f32::from_bits(self.0.load(Relaxed)));
        while Instant::now() < end {
            std::hint::spin_loop();
        }
    }
}

/// The CUDA source of every kernel that has been launched.
#[derive(Default)]
pub(super) struct RecordedSources(Mutex<HashMap<Key, Program>>);

impl RecordedSources {
    /// A GPU records a kernel once for each variant. So a setting that the variant leaves out would there run the code of
    /// another value, and is caught here.
    pub fn add(&self, key: Key, program: Program) {
        let mut programs = self.0.lock().expect("no launch panicked");
        let is_alike = programs.get(&key).is_none_or(|earlier| earlier.text == program.text);
        assert!(is_alike, "{} branches on a setting that its variant leaves out", program.name);
        programs.insert(key, program);
    }

    /// With these changes to the usual tuning.
    pub fn sources(&self, changes: &str) -> Vec<String> {
        let programs = self.0.lock().expect("no launch panicked");
        let mut sources = Vec::from_iter(programs.values().map(|program| cuda::source_with(program, changes)));
        sources.sort();
        sources.dedup();
        sources
    }
}
