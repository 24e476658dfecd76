//! One interface to both back ends.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::allocation::{Allocation, Counted, Memory};
use crate::cpu::{Cpu, HostMemory};
use crate::cuda::{self, Gpu, GpuIdentity, GpuUnavailable, Program};
use crate::halo::Post;
use crate::memory::Buffer;
use crate::store::Store;
use crate::traffic::{Traffic, Transfers};
use crate::transport::Cluster;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the {device} is out of memory: a further {} MB could not be allocated", bytes.div_ceil(1_000_000))]
    OutOfMemory { device: &'static str, bytes: usize },
    #[error("the CUDA driver failed: {0}")]
    Driver(#[from] cudarc::driver::DriverError),
    #[error("{0}")]
    Compile(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Where fields live and kernels run. Clones of a GPU share its streams, so they serve one solver at a time.
#[derive(Clone)]
pub struct Device {
    pub(crate) backend: Backend,
    queue: Queue,
    post: Option<Arc<Post>>,
    pub(crate) store: Option<Arc<Store>>,
    /// Whether new buffers stay on the device, even if it has a store.
    is_settled: bool,
    traffic: Arc<Traffic>,
    pub(crate) brake: Option<Arc<Slowdown>>,
    recorded_sources: Option<Arc<Mutex<BTreeMap<String, Program>>>>,
}

/// Slows a CPU down, so that devices of unequal speed can be tried on any machine.
#[derive(Default)]
pub struct Slowdown(AtomicU32);

impl Slowdown {
    /// From now on, each launch takes this many times longer.
    pub fn set(&self, slowness: f32) {
        self.0.store((slowness - 1.0).max(0.0).to_bits(), Relaxed);
    }

    pub(crate) fn drag(&self, started: Instant) {
        let end = Instant::now() + started.elapsed().mul_f32(f32::from_bits(self.0.load(Relaxed)));
        while Instant::now() < end {
            std::hint::spin_loop();
        }
    }
}

#[derive(Clone)]
pub(crate) enum Backend {
    Cpu(Cpu),
    Gpu(Gpu),
}

/// One of a GPU's streams. Work on different ones may run at once. The CPU does all work as it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Queue {
    Main,
    /// Has the higher priority. It packs and unpacks halos, and works on the cells next to them.
    Urgent,
    /// Copies of halos and of streamed fields, to the host and from it.
    Download,
    Upload,
    /// Copies of results, and the freeing of streamed fields.
    Output,
}

/// A point in a [`Queue`].
pub(crate) struct Mark(Option<cuda::Event>);

impl Mark {
    /// Waits for the work before it.
    pub fn wait(&self) -> Result<()> {
        Ok(self.0.as_ref().map_or(Ok(()), |event| event.synchronize())?)
    }
}

/// A fixed sequence of launches that a GPU replays as a graph.
#[derive(Default)]
pub struct LaunchGraph(cuda::Graph);

/// The lines of one launch.
pub(crate) struct Lines<'a> {
    /// The first slot of each line, and the end of the last: on the device, and on the host.
    pub starts: &'a Buffer<u32>,
    pub starts_here: &'a [u32],
    pub lines: Range<usize>,
    pub scratch: &'a Buffer<f32>,
}

impl Lines<'_> {
    pub fn slots(&self) -> Range<usize> {
        self.starts_here[self.lines.start] as usize..self.starts_here[self.lines.end] as usize
    }
}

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
    pub fn gpu(turn: usize) -> std::result::Result<Self, GpuUnavailable> {
        Ok(Self::new(Backend::Gpu(Gpu::open(turn)?)))
    }

    pub fn gpu_count() -> usize {
        cuda::count()
    }

    fn new(backend: Backend) -> Self {
        let (post, store, traffic, brake, recorded_sources) = Default::default();
        Self { backend, queue: Queue::Main, post, store, is_settled: false, traffic, brake, recorded_sources }
    }

    /// This device as one rank of several. Its norms, products and loads are then over all of them.
    pub fn in_cluster(self, cluster: Cluster) -> Self {
        Self { post: Some(Arc::new(Post::new(cluster))), ..self.with_gpu(Gpu::in_company) }
    }

    /// The same hardware, kernels and memory for another solver, which may work at the same time. It is in no cluster.
    pub fn sibling(&self) -> Result<Self> {
        let backend = self.as_gpu().map(Gpu::sibling).transpose()?.map_or(self.backend.clone(), Backend::Gpu);
        Ok(Self { backend, post: None, traffic: Arc::default(), ..self.clone() })
    }

    /// The same without any limits, for measuring.
    pub fn bare(&self) -> Result<Self> {
        Ok(Self { store: None, brake: None, ..self.sibling()?.confined(1.0, 0) })
    }

    /// Of a GPU's multiprocessors, that its main queue has.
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
        let store =
            Store::new(Self { store: None, ..self.sibling()? }, bytes, bytes / if is_explicit { 8 } else { 16 });
        Ok(Self { store: Some(Arc::new(store)), ..self.with_gpu(Gpu::in_company) })
    }

    pub fn with_slowdown(self, brake: Arc<Slowdown>) -> Self {
        Self { brake: Some(brake), ..self }
    }

    /// This device, keeping the CUDA source of every kernel that it runs, so that a machine with no GPU can compile
    /// them.
    pub fn with_recorded_sources(self) -> Self {
        Self { recorded_sources: Some(Arc::default()), ..self }
    }

    /// With these changes to the usual tuning, as in `FULMAR_LAUNCH`.
    pub fn recorded_sources(&self, changes: &str) -> Vec<String> {
        let sources = |programs: &BTreeMap<_, _>| {
            Vec::from_iter(programs.values().map(|program| cuda::source_with(program, changes)))
        };
        self.recorded_sources
            .iter()
            .flat_map(|programs| sources(&programs.lock().expect("no launch panicked")))
            .collect()
    }

    /// What has been copied since this device, or this sibling, was made.
    pub fn transfers(&self) -> Transfers {
        self.traffic.so_far()
    }

    /// The most bytes that a device [within](Self::within) a limit has had in use.
    pub fn peak_within_limit(&self) -> Option<usize> {
        self.store.as_deref().map(Store::peak)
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
        match &self.backend {
            Backend::Cpu(cpu) => cpu.name(),
            Backend::Gpu(gpu) => gpu.name(),
        }
    }

    /// Runs `launches`, which must be the same launches on the same fields at each call, and read nothing back.
    pub fn replay(&self, replay: &mut LaunchGraph, launches: impl FnOnce() -> Result<()>) -> Result<()> {
        match &self.backend {
            // A graph cannot hold an exchange with other ranks, or fields that move.
            Backend::Gpu(gpu) if self.post.is_none() && self.store.is_none() => gpu.replay(&mut replay.0, launches),
            _ => launches(),
        }
    }

    pub(crate) fn as_gpu(&self) -> Option<&Gpu> {
        match &self.backend {
            Backend::Cpu(_) => None,
            Backend::Gpu(gpu) => Some(gpu),
        }
    }

    pub(crate) fn post(&self) -> Option<&Post> {
        self.post.as_deref()
    }

    pub(crate) fn traffic(&self) -> &Arc<Traffic> {
        &self.traffic
    }

    /// This device, launching on another queue. Totals can be taken on the main one only.
    pub(crate) fn on(&self, queue: Queue) -> Self {
        Self { queue, ..self.with_gpu(|gpu| gpu.on(queue)) }
    }

    pub(crate) fn queue(&self) -> Queue {
        self.queue
    }

    /// This device, for buffers that are not a kernel's fields, and so cannot be moved.
    pub(crate) fn settled(&self) -> Self {
        Self { is_settled: true, ..self.clone() }
    }

    pub(crate) fn mark(&self, queue: Queue) -> Result<Mark> {
        Ok(Mark(self.as_gpu().map(|gpu| gpu.mark(queue)).transpose()?))
    }

    /// Makes later work on a queue wait for a mark.
    pub(crate) fn wait_for(&self, queue: Queue, Mark(event): &Mark) -> Result<()> {
        Ok(self.as_gpu().zip(event.as_ref()).map_or(Ok(()), |(gpu, event)| gpu.stream(queue).wait(event))?)
    }

    /// Makes later work on the queue `second` wait for the work so far on `first`.
    pub(crate) fn order(&self, first: Queue, second: Queue) -> Result<()> {
        self.wait_for(second, &self.mark(first)?)
    }

    /// Zeros, in components of so many bytes.
    pub(crate) fn allocate(&self, components: usize, bytes: usize) -> Result<Allocation> {
        let store = self.store.as_ref().filter(|_| !self.is_settled);
        if let Some(lodger) = store.map(|store| store.lodge(self, components, bytes)).transpose()?.flatten() {
            return Ok(Allocation::Lodged(lodger));
        }
        let claim = self.store.as_ref().map(|store| store.claim(components * bytes)).transpose()?;
        let memory = match &self.backend {
            Backend::Cpu(_) => Memory::Host(HostMemory::zeros(components * bytes)?),
            Backend::Gpu(gpu) => Memory::Gpu(gpu.allocate(components * bytes)?),
        };
        Ok(Allocation::Resident {
            memory,
            traffic: self.traffic.clone(),
            _claim: claim,
            _count: Counted::new(components * bytes),
        })
    }

    pub(crate) fn note(&self, record: &dyn Fn() -> Program) {
        if let Some(programs) = &self.recorded_sources {
            let program = record();
            programs.lock().expect("no launch panicked").insert([program.name, &program.text].concat(), program);
        }
    }

    fn with_gpu(&self, change: impl FnOnce(&Gpu) -> Gpu) -> Self {
        Self { backend: self.as_gpu().map_or(self.backend.clone(), |gpu| Backend::Gpu(change(gpu))), ..self.clone() }
    }
}
