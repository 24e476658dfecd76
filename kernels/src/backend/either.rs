//! The CPU or a GPU.

use super::cpu::Cpu;
use super::cuda::{self, Gpu};
use super::stream::Stream;
use crate::error::Result;

#[derive(Clone)]
pub enum Backend {
    Cpu(Cpu),
    Gpu(Gpu),
}

/// A point in a [`Stream`].
pub struct Event(Option<cuda::Event>);

impl Event {
    /// Waits for the work before it.
    pub fn wait(&self) -> Result<()> {
        Ok(self.0.as_ref().map_or(Ok(()), |event| event.synchronize())?)
    }
}

impl Backend {
    pub fn as_gpu(&self) -> Option<&Gpu> {
        match self {
            Self::Cpu(_) => None,
            Self::Gpu(gpu) => Some(gpu),
        }
    }

    /// The same, with a change to its handle if it is a GPU.
    pub fn with_gpu(&self, change: impl FnOnce(&Gpu) -> Gpu) -> Self {
        self.as_gpu().map_or(self.clone(), |gpu| Self::Gpu(change(gpu)))
    }

    /// The same hardware, with streams of its own.
    pub fn sibling(&self) -> Result<Self> {
        Ok(self.as_gpu().map(Gpu::sibling).transpose()?.map_or(self.clone(), Self::Gpu))
    }

    /// The stream that it launches on.
    pub fn launch_stream(&self) -> Stream {
        self.as_gpu().map_or(Stream::Main, Gpu::launch_stream)
    }

    pub fn record_event(&self, stream: Stream) -> Result<Event> {
        Ok(Event(self.as_gpu().map(|gpu| gpu.record_event(stream)).transpose()?))
    }

    /// Makes later work on a stream wait for an event.
    pub fn wait_for(&self, stream: Stream, Event(event): &Event) -> Result<()> {
        Ok(self.as_gpu().zip(event.as_ref()).map_or(Ok(()), |(gpu, event)| gpu.stream(stream).wait(event))?)
    }

    /// Makes later work on the stream `second` wait for the work so far on `first`.
    pub fn order(&self, first: Stream, second: Stream) -> Result<()> {
        self.wait_for(second, &self.record_event(first)?)
    }
}
