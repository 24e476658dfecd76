//! One interface to both back ends.

use std::sync::Arc;

use super::hooks::{RecordedSources, Slowdown};
use super::trace::Trace;
use crate::backend::cpu::Cpu;
use crate::backend::cuda::{self, Gpu, GpuIdentity, GpuOptions, GpuUnavailable};
use crate::backend::{Backend, Stream};
use crate::comm::buffers::HaloContext;
use crate::comm::transport::Cluster;
use crate::error::Result;
use crate::memory::allocation::Allocator;
use crate::memory::paging::Pager;
use crate::memory::transfers::Transfers;

/// Where fields live and kernels run. Clones of a GPU share its streams, so they serve one solver at a time.
#[derive(Clone)]
pub struct Device {
    pub(super) memory: Allocator,
    halo_context: Option<Arc<HaloContext>>,
    pub(super) slowdown: Option<Arc<Slowdown>>,
    pub(super) recorded_sources: Option<Arc<RecordedSources>>,
    trace: Arc<Trace>,
}

/// A fixed sequence of launches that a GPU replays as a graph.
#[derive(Default)]
pub struct LaunchGraph(cuda::Graph);

impl Device {
    /// The CPU's widest vector units, on the threads of the current `rayon` pool.
    pub fn cpu() -> Self {
        Self::new(Backend::Cpu(Cpu::detect()))
    }

    /// The CPU, once for each instruction set that it can run.
    pub fn cpu_instruction_sets() -> Vec<Self> {
        Cpu::all().into_iter().map(|cpu| Self::new(Backend::Cpu(cpu))).collect()
    }

    /// One of the visible NVIDIA GPUs, counting round them as often as need be.
    pub fn gpu(number: usize, options: GpuOptions) -> std::result::Result<Self, GpuUnavailable> {
        Ok(Self::new(Backend::Gpu(Gpu::open(number, options)?)))
    }

    pub fn gpu_count() -> usize {
        cuda::count()
    }

    fn new(backend: Backend) -> Self {
        let (halo_context, slowdown, recorded_sources, trace) = Default::default();
        Self { memory: Allocator::new(backend, None), halo_context, slowdown, recorded_sources, trace }
    }

    /// This device as one rank of several. Its norms, products and loads are then over all of them.
    pub fn in_cluster(self, cluster: Cluster) -> Self {
        Self {
            halo_context: Some(Arc::new(HaloContext { cluster, buffers_by_rank: Default::default() })),
            trace: Arc::default(),
            ..self.with_gpu(Gpu::concurrent)
        }
    }

    /// The same hardware, kernels and memory for another solver, which may work at the same time. It is in no cluster.
    pub fn sibling(&self) -> Result<Self> {
        let memory = Allocator::new(self.backend().sibling()?, self.memory.pager.clone());
        Ok(Self { memory, halo_context: None, trace: Arc::default(), ..self.clone() })
    }

    /// The same without any limits, for measuring.
    pub fn bare(&self) -> Result<Self> {
        Ok(Self::new(self.backend().sibling()?).confined(1.0, 0))
    }

    /// Of a GPU's multiprocessors, that its main stream has.
    pub fn share(&self) -> f64 {
        self.as_gpu().map_or(1.0, Gpu::share)
    }

    /// A GPU that launches on about this share of its multiprocessors, and keeps so many of those for halo work.
    pub fn confined(&self, share: f64, reserved: usize) -> Self {
        self.with_gpu(|gpu| gpu.confined(share, reserved))
    }

    /// This device with room for so many bytes, which its siblings from now on share. Other fields wait on the host.
    ///
    /// An explicit run moves few large fields, most of them both ways, and so needs more room kept clear for them.
    pub fn within(&self, bytes: usize, is_explicit: bool) -> Result<Self> {
        self.as_gpu().map_or(Ok(()), |gpu| gpu.keep_freed(bytes))?;
        let pager = Pager::new(self.backend().sibling()?, bytes, bytes / if is_explicit { 8 } else { 16 });
        let mut limited = self.with_gpu(Gpu::concurrent);
        limited.memory.pager = Some(Arc::new(pager));
        Ok(limited)
    }

    pub fn with_slowdown(self, slowdown: Arc<Slowdown>) -> Self {
        Self { slowdown: Some(slowdown), ..self }
    }

    /// This device, keeping the CUDA source of every kernel that it runs, so that a machine with no GPU can compile
    /// them.
    pub fn with_recorded_sources(self) -> Self {
        Self { recorded_sources: Some(Arc::default()), ..self }
    }

    /// With these changes to the usual tuning, as in `FULMAR_LAUNCH`.
    pub fn recorded_sources(&self, changes: &str) -> Vec<String> {
        self.recorded_sources.as_ref().map_or(Vec::new(), |recorded| recorded.sources(changes))
    }

    /// What has been copied since this device, or this sibling, was made.
    pub fn transfers(&self) -> Transfers {
        self.memory.counters.so_far()
    }

    /// The most bytes that a device [within](Self::within) a limit has had in use.
    pub fn peak_within_limit(&self) -> Option<usize> {
        self.memory.pager.as_deref().map(Pager::peak)
    }

    pub fn multiprocessors(&self) -> Option<usize> {
        self.as_gpu().map(Gpu::multiprocessors)
    }

    pub fn is_gpu(&self) -> bool {
        self.as_gpu().is_some()
    }

    pub fn gpu_identity(&self) -> Option<GpuIdentity> {
        self.as_gpu().map(Gpu::identity)
    }

    /// The version and path of the library that compiles a GPU's kernels.
    pub fn nvrtc(&self) -> Option<String> {
        self.as_gpu().map(Gpu::nvrtc)
    }

    /// The bytes that a GPU has free.
    pub fn free_memory(&self) -> Option<usize> {
        self.as_gpu().and_then(Gpu::free_memory)
    }

    /// The GPU's model, or the CPU's instruction set.
    pub fn name(&self) -> &str {
        match self.backend() {
            Backend::Cpu(cpu) => cpu.name(),
            Backend::Gpu(gpu) => gpu.name(),
        }
    }

    /// Runs `launches`, which must be the same launches on the same fields at each call, and read nothing back.
    pub fn replay(&self, replay: &mut LaunchGraph, launches: impl FnOnce() -> Result<()>) -> Result<()> {
        match self.backend() {
            // A graph cannot hold an exchange with other ranks, or fields that move.
            Backend::Gpu(gpu) if self.halo_context.is_none() && self.memory.pager.is_none() => {
                gpu.replay(&mut replay.0, launches)
            }
            _ => launches(),
        }
    }

    pub(crate) fn backend(&self) -> &Backend {
        &self.memory.backend
    }

    fn as_gpu(&self) -> Option<&Gpu> {
        self.backend().as_gpu()
    }

    /// While that is on, maps, sweeps and exchanges are only noted.
    pub(crate) fn trace(&self) -> &Trace {
        &self.trace
    }

    pub(crate) fn halo_context(&self) -> Option<&HaloContext> {
        self.halo_context.as_deref()
    }

    /// This device, launching on another stream. Totals can be taken on the main one only.
    pub(crate) fn on(&self, stream: Stream) -> Self {
        self.with_gpu(|gpu| gpu.on(stream))
    }

    /// For buffers that are not a kernel's fields, and so cannot be paged.
    pub(crate) fn resident(&self) -> Allocator {
        self.memory.resident()
    }

    fn with_gpu(&self, change: impl FnOnce(&Gpu) -> Gpu) -> Self {
        let mut changed = self.clone();
        changed.memory.backend = self.backend().with_gpu(change);
        changed
    }
}

impl AsRef<Allocator> for Device {
    fn as_ref(&self) -> &Allocator {
        &self.memory
    }
}
