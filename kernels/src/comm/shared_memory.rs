//! Host memory that two ranks of one process both reach.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::backend::Backend;
use crate::error::Result;
use crate::memory::allocation::Allocator;
use crate::memory::raw::HostBuffer;

/// One rank's way to that memory.
#[derive(Clone)]
pub struct SharedHostMemory {
    rank: usize,
    gpu: Option<Backend>,
    /// What one of a pair has made and the other has yet to take, by their ranks and its size.
    waiting: Arc<Mutex<HashMap<[usize; 3], Arc<HostBuffer>>>>,
}

impl SharedHostMemory {
    /// One for each of the devices, in the order of their ranks. Memory is pinned for one GPU only, so several have none.
    pub fn among(devices: &[impl AsRef<Allocator>]) -> Vec<Option<Self>> {
        let devices = Vec::from_iter(devices.iter().map(|device| device.as_ref().backend.clone()));
        let ordinal = |device: &Backend| device.as_gpu().map(|gpu| gpu.identity().ordinal);
        let (gpu, waiting) = (devices.iter().find(|device| device.as_gpu().is_some()), Arc::default());
        let has_one = devices.iter().filter_map(ordinal).all(|own| Some(own) == gpu.and_then(ordinal));
        let shared_memory = |rank| Self { rank, gpu: gpu.cloned(), waiting: Arc::clone(&waiting) };
        (0..devices.len()).map(|rank| has_one.then(|| shared_memory(rank))).collect()
    }

    /// Two buffers of so many bytes, which the other rank asks for too; and where this rank's own begins in them.
    pub(crate) fn buffers(&self, other: usize, bytes: usize) -> Result<(Arc<HostBuffer>, usize)> {
        let (key, own) = ([self.rank.min(other), self.rank.max(other), bytes], usize::from(self.rank > other) * bytes);
        let mut waiting = self.waiting.lock().expect("no rank panicked");
        if let Some(buffers) = waiting.remove(&key) {
            return Ok((buffers, own));
        }
        let mut buffers = HostBuffer::zeros(2 * bytes)?;
        self.gpu.as_ref().map(|gpu| buffers.pin(gpu)).transpose()?;
        Ok((waiting.entry(key).or_insert(Arc::new(buffers)).clone(), own))
    }
}
