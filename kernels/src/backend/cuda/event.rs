//! Points in a stream.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use cudarc::driver::{CudaEvent, CudaStream, DriverError, sys};

use crate::error::Result;

/// Events that have served. Making one and destroying it takes longer than a launch, and holds up other threads.
#[derive(Clone, Default)]
pub struct EventPool(Arc<Mutex<Vec<CudaEvent>>>);

/// Waiting for it spins, since the waits are short. A stream's wait is for the work that it followed at that call, so it
/// may then be recorded anew.
pub struct Event(Option<CudaEvent>, EventPool);

impl EventPool {
    /// An event that follows a stream's work so far.
    pub fn record_event(&self, stream: &CudaStream) -> Result<Event> {
        let spare = self.0.lock().ok().and_then(|mut spares| spares.pop());
        let new = || stream.context().new_event(Some(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING));
        let event = spare.map_or_else(new, Ok)?;
        event.record(stream)?;
        Ok(Event(Some(event), self.clone()))
    }
}

impl Deref for Event {
    type Target = CudaEvent;

    fn deref(&self) -> &CudaEvent {
        self.0.as_ref().expect("it is given back only when it is dropped")
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        self.1.0.lock().into_iter().for_each(|mut spares| spares.extend(self.0.take()));
    }
}

/// Waits for two events of one stream that were made for timing.
///
/// cudarc's own method calls `cuEventElapsedTime_v2`, which drivers before CUDA 12.8 lack. All have the first version.
pub fn seconds_between(start: &CudaEvent, end: &CudaEvent) -> Result<f64> {
    type ElapsedTime = unsafe extern "C" fn(*mut f32, sys::CUevent, sys::CUevent) -> sys::CUresult;
    end.synchronize()?;
    let mut milliseconds = 0.0;
    // SAFETY: `cuda.h` declares the function so, and both events have happened.
    unsafe {
        let function = sys::culib().get::<ElapsedTime>(b"cuEventElapsedTime\0");
        let function = function.map_err(|_| DriverError(sys::CUresult::CUDA_ERROR_NOT_FOUND))?;
        function(&mut milliseconds, start.cu_event(), end.cu_event()).result()?;
    }
    Ok(f64::from(milliseconds) / 1e3)
}
