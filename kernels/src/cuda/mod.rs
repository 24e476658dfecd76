//! The CUDA back end: kernels are recorded as CUDA C, compiled by NVRTC, and launched on a few streams.
#![allow(unsafe_code)]

mod compile;
mod memory;
mod open;
mod recorder;
mod sharing;
pub mod source;
mod tape;

use std::any::TypeId;
use std::collections::hash_map::{Entry, HashMap};
use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use cudarc::driver::{CudaEvent, CudaFunction, CudaGraph, CudaStream, result, sys};
use cudarc::nvrtc::Ptx;
use serde::{Deserialize, Serialize};

pub use compile::compile_for_test;
pub use memory::GpuMemory;
pub use open::Absence;
pub use sharing::{IPC_HANDLE_BYTES, IpcInbox, IpcOutbox, PinnedMemory, PlainMemory};

use crate::device::{Lines, Queue, Result};
use crate::domain::Domain;
use crate::launch::{CellKernel, FaceKernel, Kernel, LineKernel, ListKernel, RowKernel};

/// Threads that share an item of block algebra.
pub const ROWS: usize = 8;
/// Threads in a block. A recurrence has one warp, so that few lines still spread over the multiprocessors.
const THREADS: usize = 128;
const WARP: usize = 32;
/// The most blocks and totals of a launch with reductions. The order of its sums depends on its item count alone.
const REDUCING_BLOCKS: usize = 2048;
const MOST_TOTALS: usize = 9;

/// A GPU, and the queue that this handle launches on.
#[derive(Clone)]
pub struct Gpu {
    shared: Arc<Shared>,
    queue: Queue,
}

struct Shared {
    /// In the order of [`Queue`].
    streams: Vec<Arc<CudaStream>>,
    name: String,
    identity: GpuIdentity,
    capability: i32,
    functions: Mutex<HashMap<(Key, &'static str), CudaFunction>>,
    /// The `Reduction` of `map.cu`.
    reduction: GpuMemory,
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

/// A sequence is run plainly once, which loads its kernels, then captured.
#[derive(Default)]
pub enum Graph {
    #[default]
    New,
    Loaded,
    Captured(CudaGraph),
}

// SAFETY: a graph may be used from any thread, if not from two at once; it is not `Sync`.
unsafe impl Send for Graph {}

/// A kernel's type and variant.
type Key = (TypeId, usize);

/// A kernel with its type erased, so that the code that launches it is built once.
struct Erased<'a> {
    /// Its struct, which is the first launch parameter.
    address: *const c_void,
    key: Key,
    name: &'static str,
    source: &'a dyn Fn() -> String,
}

impl<'a> Erased<'a> {
    fn new<Body: Kernel>(kernel: &'a Body, source: &'a dyn Fn() -> String) -> Self {
        let key = (TypeId::of::<Body>(), kernel.variant());
        Self { address: std::ptr::from_ref(kernel).cast(), key, name: std::any::type_name::<Body>(), source }
    }
}

/// A launch parameter that follows the kernel's struct.
enum Parameter {
    Count(u32),
    Address(u64),
}

fn count(count: usize) -> Parameter {
    Parameter::Count(count.try_into().expect("a launch has fewer than 2^32 items"))
}

fn address(address: usize) -> Parameter {
    Parameter::Address(address as u64)
}

impl Gpu {
    pub fn open(turn: usize) -> std::result::Result<Self, Absence> {
        let (context, capability) = open::nth_gpu(turn)?;
        // SAFETY: streams are ordered by `order` and by marks. Tracking would serialise them, and break the capture of
        // graphs.
        unsafe { context.disable_event_tracking() };
        let start = || {
            // The driver takes a priority out of range as the nearest in range, and the lowest number is the highest.
            let streams = [0, i32::MIN, 0, 0, 0].map(|priority| context.new_stream_with_priority(priority));
            let streams = streams.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
            let reduction =
                GpuMemory::zeros(&streams[0], size_of::<f64>() * (1 + MOST_TOTALS * (1 + REDUCING_BLOCKS)))?;
            let mps =
                context.attribute(sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MPS_ENABLED).is_ok_and(|on| on != 0);
            let identity = GpuIdentity { ordinal: context.ordinal(), uuid: bytemuck::cast(context.uuid()?.bytes), mps };
            let (name, functions) = (context.name()?, Mutex::default());
            let shared = Arc::new(Shared { streams, identity, name, capability, functions, reduction });
            let gpu = Self { shared, queue: Queue::Main };
            // NVRTC may be too old for this GPU, or too new for its driver.
            gpu.load("extern \"C\" __global__ void run() {}", "run")?;
            Result::Ok(gpu)
        };
        start().map_err(open::cannot_start)
    }

    pub fn name(&self) -> &str {
        &self.shared.name
    }

    pub fn identity(&self) -> GpuIdentity {
        self.shared.identity
    }

    pub fn free_memory(&self) -> Option<usize> {
        self.stream(Queue::Main).context().mem_get_info().ok().map(|(free, _)| free)
    }

    pub fn on(&self, queue: Queue) -> Self {
        Self { shared: self.shared.clone(), queue }
    }

    pub fn stream(&self, queue: Queue) -> &Arc<CudaStream> {
        &self.shared.streams[queue as usize]
    }

    /// An event that follows a queue's work so far. Waiting for it spins, since the waits are short.
    pub fn mark(&self, queue: Queue) -> Result<CudaEvent> {
        Ok(self.stream(queue).record_event(Some(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING))?)
    }

    pub fn order(&self, first: Queue, second: Queue) -> Result<()> {
        Ok(self.stream(second).wait(&self.mark(first)?)?)
    }

    pub fn allocate(&self, bytes: usize) -> Result<GpuMemory> {
        GpuMemory::zeros(self.stream(Queue::Main), bytes)
    }

    pub fn cells<const K: usize>(&self, domain: &Domain, kernel: &impl CellKernel<K>) -> Result<[f64; K]> {
        self.map(&Erased::new(kernel, &|| source::cells(kernel)), domain.cell_count, Some(domain))
    }

    pub fn faces<const D: usize, const N: usize>(&self, domain: &Domain, kernel: &impl FaceKernel<D, N>) -> Result<()> {
        self.map::<0>(&Erased::new(kernel, &|| source::faces(kernel)), domain.cell_count, Some(domain)).map(drop)
    }

    pub fn list<const K: usize>(&self, items: usize, kernel: &impl ListKernel<K>) -> Result<[f64; K]> {
        self.map(&Erased::new(kernel, &|| source::list(kernel)), items, None)
    }

    pub fn rows(&self, items: usize, kernel: &impl RowKernel) -> Result<()> {
        self.launch(&Erased::new(kernel, &|| source::rows(kernel)), "run", [items * ROWS, THREADS], &[count(items)])
    }

    pub fn lines<const N: usize>(&self, lines: &Lines, kernel: &impl LineKernel<N>) -> Result<()> {
        let (Lines { starts, lines, slots, scratch }, source) = (lines, || source::lines(kernel));
        assert!(scratch.length() >= slots.len() * ROWS);
        let (starts, work) = (starts.field().address + lines.start * size_of::<u32>(), scratch.field().address);
        let (kernel, parameters) =
            (&Erased::new(kernel, &source), [count(slots.start), count(slots.len()), address(work)]);
        self.launch(kernel, "prepare", [slots.len() * ROWS, THREADS], &parameters)?;
        let parameters = [address(starts), count(slots.start), count(lines.len()), address(work)];
        self.launch(kernel, "run", [lines.len() * ROWS, WARP], &parameters)
    }

    pub fn replay(&self, graph: &mut Graph, launches: impl FnOnce() -> Result<()>) -> Result<()> {
        match graph {
            Graph::New => {
                launches()?;
                *graph = Graph::Loaded;
            }
            Graph::Loaded => {
                self.stream(self.queue).begin_capture(sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
                let launched = launches();
                // The flag has no effect here, since the graph allocates nothing; cudarc has no value for none.
                let flag = sys::CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
                let captured = self.stream(self.queue).end_capture(flag);
                launched?;
                if let Some(captured) = captured? {
                    captured.launch()?;
                    *graph = Graph::Captured(captured);
                }
            }
            Graph::Captured(captured) => captured.launch()?,
        }
        Ok(())
    }

    #[inline(never)]
    fn map<const K: usize>(&self, kernel: &Erased, items: usize, domain: Option<&Domain>) -> Result<[f64; K]> {
        const { assert!(K <= MOST_TOTALS) };
        assert!(K == 0 || self.queue == Queue::Main);
        let (parts, part_count) = domain.map_or((0, 0), |domain| (domain.table.field().address, domain.portions));
        let threads = if K == 0 { items } else { items.min(REDUCING_BLOCKS * THREADS) };
        let parameters = [count(items), address(parts), count(part_count), address(self.shared.reduction.address())];
        self.launch(kernel, "run", [threads, THREADS], &parameters)?;
        let mut totals = [0.0; K];
        if K > 0 && items > 0 {
            self.shared.reduction.read(size_of::<f64>(), bytemuck::cast_slice_mut(&mut totals))?;
        }
        Ok(totals)
    }

    #[inline(never)]
    fn launch(
        &self,
        kernel: &Erased,
        entry: &'static str,
        [threads, block]: [usize; 2],
        parameters: &[Parameter],
    ) -> Result<()> {
        if threads == 0 {
            return Ok(());
        }
        let mut functions = self.shared.functions.lock().expect("no launch panicked");
        let function = match functions.entry((kernel.key, entry)) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(slot) => slot.insert(self.load(&(kernel.source)(), &source::entry_name(kernel.name, entry))?),
        };
        let addresses = parameters.iter().map(|parameter| match parameter {
            Parameter::Count(count) => std::ptr::from_ref(count).cast(),
            Parameter::Address(address) => std::ptr::from_ref(address).cast(),
        });
        let mut addresses: Vec<_> =
            [kernel.address].into_iter().chain(addresses).map(<*const c_void>::cast_mut).collect();
        let (stream, blocks) = (self.stream(self.queue), (threads.div_ceil(block) as u32, 1, 1));
        stream.context().bind_to_thread()?;
        // SAFETY: the parameters are those of the skeleton's entry point, and the driver only reads them. Recorded code
        // reads only the plain 64-bit members of a kernel, at the offsets that it was recorded with. The fields' buffers
        // are freed on the main stream, which waits for this one; `launch` says why the indices are in range.
        unsafe {
            result::launch_kernel(
                function.cu_function(),
                blocks,
                (block as u32, 1, 1),
                0,
                stream.cu_stream(),
                &mut addresses,
            )
        }?;
        Ok(())
    }

    fn load(&self, source: &str, entry: &str) -> Result<CudaFunction> {
        compile::with_machine_code(source, self.shared.capability, |code| {
            Ok(self.stream(self.queue).context().load_module(Ptx::from_binary(code))?.load_function(entry)?)
        })
    }
}
