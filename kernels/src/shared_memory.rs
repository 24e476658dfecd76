//! Host memory that two ranks of one process both reach.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::allocation::Depot;
use crate::device::{Device, Result};

/// One rank's way to that memory.
#[derive(Clone)]
pub struct SharedHostMemory {
    rank: usize,
    gpu: Option<Device>,
    /// What one of a pair has made and the other has yet to take, by their ranks and its size.
    waiting: Arc<Mutex<HashMap<[usize; 3], Arc<Depot>>>>,
}

impl SharedHostMemory {
    /// One for each of the devices, in the order of their ranks. Memory is pinned for one GPU only, so several have none.
    pub fn among(devices: &[Device]) -> Vec<Option<Self>> {
        let ordinal = |device: &Device| device.gpu_identity().map(|gpu| gpu.ordinal);
        let (gpu, waiting) = (devices.iter().find(|device| device.is_gpu()), Arc::default());
        let has_one = devices.iter().filter_map(ordinal).all(|own| Some(own) == gpu.and_then(ordinal));
        let shared_memory = |rank| Self { rank, gpu: gpu.cloned(), waiting: Arc::clone(&waiting) };
        (0..devices.len()).map(|rank| has_one.then(|| shared_memory(rank))).collect()
    }

    /// Two boxes of so many bytes, which the other rank asks for too; and where this rank's own begins in them.
    pub(crate) fn boxes(&self, other: usize, bytes: usize) -> Result<(Arc<Depot>, usize)> {
        let (key, own) = ([self.rank.min(other), self.rank.max(other), bytes], usize::from(self.rank > other) * bytes);
        let mut waiting = self.waiting.lock().expect("no rank panicked");
        if let Some(boxes) = waiting.remove(&key) {
            return Ok((boxes, own));
        }
        let mut boxes = Depot::zeros(2 * bytes)?;
        self.gpu.as_ref().map(|gpu| boxes.pin(gpu)).transpose()?;
        Ok((waiting.entry(key).or_insert(Arc::new(boxes)).clone(), own))
    }
}
