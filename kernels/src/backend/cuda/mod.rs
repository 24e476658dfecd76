//! The CUDA back end: kernels are recorded, printed as CUDA C, compiled by NVRTC, and launched on a few streams.
#![allow(unsafe_code)]

mod access;
mod arguments;
mod compile;
mod event;
mod graph;
mod launch;
mod library;
mod memory;
mod nvrtc;
mod open;
mod options;
mod print;
mod program;
mod search;
mod sharing;
pub mod source;
mod textures;
mod tiles;
mod tuning;

use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};

use cudarc::driver::sys::CUdevice_attribute;
use cudarc::driver::{CudaContext, CudaStream};
use serde::{Deserialize, Serialize};

pub use access::Access;
pub use arguments::{Arguments, Key};
pub use compile::compile_for_test;
pub use event::Event;
pub use graph::Graph;
pub use launch::{ROWS, Tilings};
pub use memory::GpuMemory;
pub use open::{GpuUnavailable, count};
pub use options::{GpuOptions, LaunchSettings, Tuner};
pub use program::Program;
pub use sharing::{IPC_HANDLE_BYTES, IpcInbox, IpcOutbox, PinnedMemory, PlainMemory};

use super::Stream;
use crate::error::Result;
use event::EventPool;
use launch::Scratch;
use library::Library;
use textures::Textures;
use tuning::{MOST_STREAMS, Tuning};

/// A GPU, some streams on it, and the stream that this handle launches on.
#[derive(Clone)]
pub struct Gpu {
    shared: Arc<SharedGpu>,
    own: Arc<Streams>,
    stream: Stream,
    share: Share,
    /// Whether nothing else of this job runs on the GPU, so that a launch can be timed.
    is_alone: bool,
}

/// What all of a process's handles on a GPU have in common.
struct SharedGpu {
    context: Arc<CudaContext>,
    identity: GpuIdentity,
    multiprocessors: usize,
    library: Library,
    textures: Mutex<Textures>,
}

struct Streams {
    /// In the order of [`Stream`].
    streams: Vec<Arc<CudaStream>>,
    /// For the pieces of a launch after its first.
    sides: Vec<Arc<CudaStream>>,
    scratch: Scratch,
    events: EventPool,
    /// Launches so far whose kernels were still being tuned.
    open_launches: AtomicUsize,
    is_capturing: AtomicBool,
}

/// The multiprocessors that launches may use, and how many of them are kept for the priority stream.
#[derive(Clone, Copy)]
struct Share {
    usable: usize,
    reserved: usize,
}

/// Which GPU a process has.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GpuIdentity {
    /// Among those that the process sees.
    pub ordinal: usize,
    pub uuid: [u8; 16],
    /// Whether it is shared through the Multi-Process Service, rather than by time slices.
    pub mps: bool,
}

impl Streams {
    fn new(context: &Arc<CudaContext>, multiprocessors: usize) -> Result<Arc<Self>> {
        // The driver takes a priority out of range as the nearest in range, and the lowest number is the highest.
        let streams = [0, i32::MIN, 0, 0, 0].map(|priority| context.new_stream_with_priority(priority));
        let streams = streams.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
        let sides = (1..MOST_STREAMS).map(|_| context.new_stream()).collect::<std::result::Result<_, _>>()?;
        let scratch = Scratch::new(&streams[0], multiprocessors)?;
        Ok(Arc::new(Self {
            streams,
            sides,
            scratch,
            events: EventPool::default(),
            open_launches: 0.into(),
            is_capturing: false.into(),
        }))
    }
}

impl Gpu {
    pub fn open(number: usize, options: GpuOptions) -> std::result::Result<Self, GpuUnavailable> {
        let (context, target) = open::nth_gpu(number)?;
        let compiler = open::compiler(&context, target)?;
        // SAFETY: streams are ordered by `order` and by events. Tracking would serialise them, and break the capture of
        // graphs.
        unsafe { context.disable_event_tracking() };
        let start = || {
            // Only drivers from CUDA 12.3 on can tell.
            let mps = context
                .attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MPS_ENABLED)
                .map_or_else(|_| std::env::var_os("CUDA_MPS_PIPE_DIRECTORY").is_some(), |on| on != 0);
            let identity = GpuIdentity { ordinal: context.ordinal(), uuid: bytemuck::cast(context.uuid()?.bytes), mps };
            let multiprocessors =
                context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize;
            let (library, textures) = (Library::new(&context, compiler, options)?, Textures::new(&context)?.into());
            let (own, share) =
                (Streams::new(&context, multiprocessors)?, Share { usable: multiprocessors, reserved: 0 });
            let shared = Arc::new(SharedGpu { context, identity, multiprocessors, library, textures });
            Result::Ok(Self { shared, own, stream: Stream::Main, share, is_alone: true })
        };
        start().map_err(open::cannot_start)
    }

    /// The same GPU and kernels, with streams of its own.
    pub fn sibling(&self) -> Result<Self> {
        Ok(Self { own: Streams::new(&self.shared.context, self.shared.multiprocessors)?, ..self.concurrent() })
    }

    pub fn concurrent(&self) -> Self {
        Self { is_alone: false, ..self.clone() }
    }

    /// Uses about this share of the multiprocessors, and keeps so many of those for the priority stream.
    pub fn confined(&self, share: f64, reserved: usize) -> Self {
        let all = self.shared.multiprocessors;
        let usable = ((share * all as f64).round() as usize).clamp(1, all);
        Self { share: Share { usable, reserved: reserved.min(usable - 1) }, ..self.clone() }
    }

    pub fn name(&self) -> &str {
        self.shared.library.model()
    }

    pub fn nvrtc(&self) -> String {
        self.shared.library.compiler().nvrtc.to_string()
    }

    pub fn identity(&self) -> GpuIdentity {
        self.shared.identity
    }

    pub fn multiprocessors(&self) -> usize {
        self.shared.multiprocessors
    }

    pub fn share(&self) -> f64 {
        (self.share.usable - self.share.reserved) as f64 / self.shared.multiprocessors as f64
    }

    pub fn free_memory(&self) -> Option<usize> {
        self.shared.context.mem_get_info().ok().map(|(free, _)| free)
    }

    pub fn on(&self, stream: Stream) -> Self {
        Self { stream, ..self.clone() }
    }

    pub fn launch_stream(&self) -> Stream {
        self.stream
    }

    pub fn stream(&self, stream: Stream) -> &Arc<CudaStream> {
        // Persistent blocks would leave priority ones no place within the share.
        let must_wait = stream == Stream::Priority && self.is_confined() && self.share.reserved == 0;
        &self.own.streams[if must_wait { Stream::Main } else { stream } as usize]
    }

    pub fn record_event(&self, stream: Stream) -> Result<Event> {
        self.own.events.record_event(self.stream(stream))
    }

    pub fn allocate(&self, bytes: usize) -> Result<GpuMemory> {
        GpuMemory::zeros(self.stream(Stream::Main), bytes)
    }

    fn is_confined(&self) -> bool {
        self.share() < 1.0
    }
}

/// A kernel's source with the usual tuning, and with these changes.
pub fn source_with(program: &Program, changes: &str) -> String {
    Tuning::suiting(program).with(changes, program.shape).expect("the changes are settings").source(program)
}
