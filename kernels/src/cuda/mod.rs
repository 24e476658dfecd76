//! The CUDA back end: kernels are recorded as CUDA C, compiled by NVRTC, and launched on one stream.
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
use std::sync::{Arc, Mutex};

use cudarc::driver::{CudaEvent, CudaFunction, CudaGraph, CudaStream, DeviceRepr, LaunchConfig, PushKernelArg, sys};
use cudarc::nvrtc::Ptx;
use serde::{Deserialize, Serialize};

pub use compile::compile_for_test;
pub use memory::GpuMemory;
pub use open::Absence;
pub use sharing::{IPC_HANDLE_BYTES, IpcInbox, IpcOutbox, PinnedMemory};

use crate::device::{Lines, Result};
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

pub struct Gpu {
    stream: Arc<CudaStream>,
    name: String,
    identity: GpuIdentity,
    capability: i32,
    functions: Mutex<HashMap<(TypeId, usize, &'static str), CudaFunction>>,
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

#[repr(transparent)]
struct Arguments<K>(K);

// SAFETY: recorded code reads only the plain 64-bit members of a kernel, at the offsets that it was recorded with.
unsafe impl<K: Kernel> DeviceRepr for Arguments<K> {}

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
        // SAFETY: all work is on one stream, which orders it. Tracking would break the capture of graphs.
        unsafe { context.disable_event_tracking() };
        let start = || {
            let stream = context.new_stream()?;
            let reduction = GpuMemory::zeros(&stream, size_of::<f64>() * (1 + MOST_TOTALS * (1 + REDUCING_BLOCKS)))?;
            let mps =
                context.attribute(sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MPS_ENABLED).is_ok_and(|on| on != 0);
            let identity = GpuIdentity { ordinal: context.ordinal(), uuid: bytemuck::cast(context.uuid()?.bytes), mps };
            let gpu =
                Self { stream, identity, name: context.name()?, capability, functions: Mutex::default(), reduction };
            // NVRTC may be too old for this GPU, or too new for its driver.
            gpu.load("extern \"C\" __global__ void run() {}", "run")?;
            Result::Ok(gpu)
        };
        start().map_err(open::cannot_start)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn identity(&self) -> GpuIdentity {
        self.identity
    }

    /// An event that follows the launches so far. Waiting for it spins, since the waits are short.
    pub fn mark(&self) -> Result<CudaEvent> {
        Ok(self.stream.record_event(Some(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING))?)
    }

    pub fn allocate(&self, bytes: usize) -> Result<GpuMemory> {
        GpuMemory::zeros(&self.stream, bytes)
    }

    pub fn cells<const K: usize>(&self, domain: &Domain, kernel: &impl CellKernel<K>) -> Result<[f64; K]> {
        self.map(kernel, source::cells, domain.cell_count, Some(domain))
    }

    pub fn faces<const D: usize, const N: usize>(&self, domain: &Domain, kernel: &impl FaceKernel<D, N>) -> Result<()> {
        self.map::<_, 0>(kernel, source::faces, domain.cell_count, Some(domain)).map(drop)
    }

    pub fn list<const K: usize>(&self, items: usize, kernel: &impl ListKernel<K>) -> Result<[f64; K]> {
        self.map(kernel, source::list, items, None)
    }

    pub fn rows(&self, items: usize, kernel: &impl RowKernel) -> Result<()> {
        self.launch(kernel, source::rows, "run", [items * ROWS, THREADS], &[count(items)])
    }

    pub fn lines<const N: usize>(&self, lines: &Lines, kernel: &impl LineKernel<N>) -> Result<()> {
        let Lines { starts, lines, slots, scratch } = lines;
        assert!(scratch.length() >= slots.len() * ROWS);
        let (starts, work) = (starts.field().address + lines.start * size_of::<u32>(), scratch.field().address);
        let parameters = [count(slots.start), count(slots.len()), address(work)];
        self.launch(kernel, source::lines, "prepare", [slots.len() * ROWS, THREADS], &parameters)?;
        let parameters = [address(starts), count(slots.start), count(lines.len()), address(work)];
        self.launch(kernel, source::lines, "run", [lines.len() * ROWS, WARP], &parameters)
    }

    pub fn replay(&self, graph: &mut Graph, launches: impl FnOnce() -> Result<()>) -> Result<()> {
        match graph {
            Graph::New => {
                launches()?;
                *graph = Graph::Loaded;
            }
            Graph::Loaded => {
                self.stream.begin_capture(sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
                let launched = launches();
                // The flag has no effect here, since the graph allocates nothing; cudarc has no value for none.
                let flag = sys::CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
                let captured = self.stream.end_capture(flag);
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

    fn map<Body: Kernel, const K: usize>(
        &self,
        kernel: &Body,
        source: fn(&Body) -> String,
        items: usize,
        domain: Option<&Domain>,
    ) -> Result<[f64; K]> {
        const { assert!(K <= MOST_TOTALS) };
        let (parts, part_count) = domain.map_or((0, 0), |domain| (domain.table.field().address, domain.parts.len()));
        let threads = if K == 0 { items } else { items.min(REDUCING_BLOCKS * THREADS) };
        let parameters = [count(items), address(parts), count(part_count), address(self.reduction.address())];
        self.launch(kernel, source, "run", [threads, THREADS], &parameters)?;
        let mut totals = [0.0; K];
        if K > 0 && items > 0 {
            self.reduction.read(size_of::<f64>(), bytemuck::cast_slice_mut(&mut totals))?;
        }
        Ok(totals)
    }

    fn launch<Body: Kernel>(
        &self,
        kernel: &Body,
        source: fn(&Body) -> String,
        entry: &'static str,
        [threads, block]: [usize; 2],
        parameters: &[Parameter],
    ) -> Result<()> {
        if threads == 0 {
            return Ok(());
        }
        let mut functions = self.functions.lock().expect("no launch panicked");
        let function = match functions.entry((TypeId::of::<Body>(), kernel.variant(), entry)) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(slot) => slot.insert(self.load(&source(kernel), &source::entry_name::<Body>(entry))?),
        };
        let arguments = Arguments(*kernel);
        let mut launch = self.stream.launch_builder(function);
        launch.arg(&arguments);
        for parameter in parameters {
            match parameter {
                Parameter::Count(count) => launch.arg(count),
                Parameter::Address(address) => launch.arg(address),
            };
        }
        let (grid_dim, block_dim) = ((threads.div_ceil(block) as u32, 1, 1), (block as u32, 1, 1));
        // SAFETY: the parameters are those of the skeleton's entry point. The fields' buffers are freed on this same
        // stream, so after the launch; `launch` says why the indices are in range.
        unsafe { launch.launch(LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 }) }?;
        Ok(())
    }

    fn load(&self, source: &str, entry: &str) -> Result<CudaFunction> {
        compile::with_machine_code(source, self.capability, |code| {
            Ok(self.stream.context().load_module(Ptx::from_binary(code))?.load_function(entry)?)
        })
    }
}
