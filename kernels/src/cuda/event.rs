//! Points in a stream.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use cudarc::driver::{CudaEvent, CudaStream, sys};

use crate::device::Result;

/// Events that have served. Making one and destroying it takes longer than a launch, and holds up other threads.
#[derive(Clone, Default)]
pub struct Spares(Arc<Mutex<Vec<CudaEvent>>>);

/// Waiting for it spins, since the waits are short. A stream's wait is for the work that it followed at that call, so it
/// may then be recorded anew.
pub struct Event(Option<CudaEvent>, Spares);

impl Spares {
    /// An event that follows a stream's work so far.
    pub fn mark(&self, stream: &CudaStream) -> Result<Event> {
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
