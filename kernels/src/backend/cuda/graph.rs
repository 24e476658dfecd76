//! Replaying a fixed sequence of launches as one.

use std::sync::RwLock;
use std::sync::atomic::Ordering::Relaxed;

use cudarc::driver::{CudaContext, CudaGraph, DriverError, sys};

use super::Gpu;
use crate::error::Result;

/// A sequence is run plainly until that has loaded its kernels and none is being tuned, and is then captured.
#[derive(Default)]
pub struct Graph {
    /// Whether the GPU was tuning when the sequence last ran plainly, if it may be captured since.
    loaded: Option<bool>,
    captured: Option<CudaGraph>,
}

// SAFETY: a graph may be used from any thread, if not from two at once; it is not `Sync`.
unsafe impl Send for Graph {}

/// Waiting for a whole context would spoil another thread's capture.
static CAPTURES: RwLock<()> = RwLock::new(());

/// Waits for all work in the context, and then does something that needs it to have ended.
pub fn when_idle(context: &CudaContext, then: impl FnOnce() -> std::result::Result<(), DriverError>) {
    let _alone = CAPTURES.write();
    context.record_err(context.synchronize().and_then(|()| then()));
}

impl Gpu {
    pub fn replay(&self, graph: &mut Graph, launches: impl FnOnce() -> Result<()>) -> Result<()> {
        let (is_tuning, stream) = (self.shared.library.is_tuning(), self.stream(self.stream));
        if graph.loaded != Some(is_tuning) {
            let before = self.own.open_launches.load(Relaxed);
            launches()?;
            let is_settled = self.own.open_launches.load(Relaxed) == before;
            *graph = Graph { loaded: is_settled.then_some(is_tuning), captured: None };
            return Ok(());
        }
        if graph.captured.is_none() {
            let _capturing = CAPTURES.read();
            stream.begin_capture(sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
            self.own.is_capturing.store(true, Relaxed);
            let launched = launches();
            self.own.is_capturing.store(false, Relaxed);
            // The flag has no effect here, since the graph allocates nothing; cudarc has no value for none.
            let captured =
                stream.end_capture(sys::CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
            launched?;
            graph.captured = captured?;
        }
        Ok(graph.captured.as_ref().map_or(Ok(()), CudaGraph::launch)?)
    }
}
