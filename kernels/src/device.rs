//! One interface to both back ends.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use crate::cpu::{Cpu, HostMemory};
use crate::cuda::{self, Absence, Gpu, GpuIdentity, GpuMemory, source};
use crate::domain::Domain;
use crate::halo::Post;
use crate::launch::{CellKernel, FaceKernel, LineKernel, ListKernel, Reduction, RowKernel};
use crate::memory::Buffer;
use crate::transport::Cluster;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the {device} is out of memory: a further {} MB could not be allocated", bytes.div_ceil(1_000_000))]
    OutOfMemory { device: &'static str, bytes: usize },
    #[error("the CUDA driver failed: {0}")]
    Driver(#[from] cudarc::driver::DriverError),
    #[error("NVRTC failed: {0}")]
    Compile(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Where fields live and kernels run. Clones of a GPU share its streams, so they serve one solver at a time.
#[derive(Clone)]
pub struct Device {
    backend: Backend,
    post: Option<Arc<Post>>,
    transcript: Option<Arc<Mutex<BTreeSet<String>>>>,
}

#[derive(Clone)]
enum Backend {
    Cpu(Cpu),
    Gpu(Gpu),
}

/// One of a GPU's streams. Work on different ones may run at once. The CPU does all work as it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Queue {
    Main,
    /// Has the higher priority. It packs and unpacks halos, and works on the cells next to them.
    Urgent,
    /// Copies of halos, to the host and from it.
    Download,
    Upload,
    /// Copies of results.
    Output,
}

/// A point in a [`Queue`].
pub(crate) struct Mark(Option<cudarc::driver::CudaEvent>);

impl Mark {
    /// Waits for the work before it.
    pub fn wait(&self) -> Result<()> {
        Ok(self.0.as_ref().map_or(Ok(()), |event| event.synchronize())?)
    }
}

/// A fixed sequence of launches that a GPU replays as a graph.
#[derive(Default)]
pub struct Replay(cuda::Graph);

/// The lines of one launch.
pub(crate) struct Lines<'a> {
    /// The first slot of each line, and the end of the last.
    pub starts: &'a Buffer<u32>,
    pub lines: Range<usize>,
    pub slots: Range<usize>,
    pub scratch: &'a Buffer<f32>,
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
    pub fn gpu(turn: usize) -> std::result::Result<Self, Absence> {
        Ok(Self::new(Backend::Gpu(Gpu::open(turn)?)))
    }

    fn new(backend: Backend) -> Self {
        Self { backend, post: None, transcript: None }
    }

    /// This device as one rank of several. Its norms, products and loads are then over all of them.
    pub fn in_cluster(self, cluster: Cluster) -> Self {
        Self { post: Some(Arc::new(Post::new(cluster))), ..self }
    }

    /// This device, keeping the CUDA source of every kernel that it runs, so that a machine with no GPU can compile
    /// them.
    pub fn with_transcript(self) -> Self {
        Self { transcript: Some(Arc::default()), ..self }
    }

    pub fn transcript(&self) -> Vec<String> {
        self.transcript.iter().flat_map(|sources| sources.lock().expect("no launch panicked").clone()).collect()
    }

    pub fn is_gpu(&self) -> bool {
        self.as_gpu().is_some()
    }

    pub fn gpu_identity(&self) -> Option<GpuIdentity> {
        self.as_gpu().map(Gpu::identity)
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
    pub fn replay(&self, replay: &mut Replay, launches: impl FnOnce() -> Result<()>) -> Result<()> {
        match &self.backend {
            // A graph cannot hold an exchange with other ranks.
            Backend::Gpu(gpu) if self.post.is_none() => gpu.replay(&mut replay.0, launches),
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

    /// This device, launching on another queue. Totals can be taken on the main one only.
    pub(crate) fn on(&self, queue: Queue) -> Self {
        Self { backend: self.as_gpu().map_or(self.backend.clone(), |gpu| Backend::Gpu(gpu.on(queue))), ..self.clone() }
    }

    pub(crate) fn mark(&self, queue: Queue) -> Result<Mark> {
        Ok(Mark(self.as_gpu().map(|gpu| gpu.mark(queue)).transpose()?))
    }

    /// Makes later work on the queue `second` wait for the work so far on `first`.
    pub(crate) fn order(&self, first: Queue, second: Queue) -> Result<()> {
        self.as_gpu().map_or(Ok(()), |gpu| gpu.order(first, second))
    }

    pub(crate) fn allocate(&self, bytes: usize) -> Result<Allocation> {
        match &self.backend {
            Backend::Cpu(_) => HostMemory::zeros(bytes).map(Allocation::Host),
            Backend::Gpu(gpu) => gpu.allocate(bytes).map(Allocation::Gpu),
        }
    }

    pub(crate) fn cells<Kernel: CellKernel<K>, const K: usize>(
        &self,
        domain: &Domain,
        kernel: &Kernel,
    ) -> Result<[f64; K]> {
        self.note(&|| source::cells(kernel));
        let totals = match &self.backend {
            Backend::Cpu(cpu) => cpu.cells(domain, kernel),
            Backend::Gpu(gpu) => gpu.cells(domain, kernel)?,
        };
        Ok(self.over_ranks(Kernel::REDUCTION, totals))
    }

    pub(crate) fn faces<const D: usize, const N: usize>(
        &self,
        domain: &Domain,
        kernel: &impl FaceKernel<D, N>,
    ) -> Result<()> {
        self.note(&|| source::faces(kernel));
        match &self.backend {
            Backend::Cpu(cpu) => cpu.faces(domain, kernel),
            Backend::Gpu(gpu) => gpu.faces(domain, kernel)?,
        }
        Ok(())
    }

    pub(crate) fn list<const K: usize>(&self, count: usize, kernel: &impl ListKernel<K>) -> Result<[f64; K]> {
        self.note(&|| source::list(kernel));
        let totals = match &self.backend {
            Backend::Cpu(cpu) => cpu.list(count, kernel),
            Backend::Gpu(gpu) => gpu.list(count, kernel)?,
        };
        Ok(self.over_ranks(Reduction::Sum, totals))
    }

    pub(crate) fn rows(&self, count: usize, kernel: &impl RowKernel) -> Result<()> {
        self.note(&|| source::rows(kernel));
        match &self.backend {
            Backend::Cpu(cpu) => cpu.rows(count, kernel),
            Backend::Gpu(gpu) => gpu.rows(count, kernel)?,
        }
        Ok(())
    }

    pub(crate) fn lines<const N: usize>(&self, lines: &Lines, kernel: &impl LineKernel<N>) -> Result<()> {
        self.note(&|| source::lines(kernel));
        match &self.backend {
            Backend::Cpu(cpu) => cpu.lines(lines, kernel),
            Backend::Gpu(gpu) => gpu.lines(lines, kernel)?,
        }
        Ok(())
    }

    /// The scratch space that a launch over lines of this many slots needs.
    pub(crate) fn line_scratch(&self, slots: usize) -> Result<Buffer<f32>> {
        Buffer::zeros(self, 1, if self.is_gpu() { slots * cuda::ROWS } else { 0 })
    }

    /// Every rank combines all ranks' totals in the same order, so that all get the same bits.
    fn over_ranks<const K: usize>(&self, reduction: Reduction, totals: [f64; K]) -> [f64; K] {
        match self.post().filter(|_| K > 0) {
            Some(post) => reduction.fold(post.cluster.transport.gather(&totals).chunks(K)),
            None => totals,
        }
    }

    fn note(&self, source: &dyn Fn() -> String) {
        if let Some(sources) = &self.transcript {
            sources.lock().expect("no launch panicked").insert(source());
        }
    }
}

/// Bytes on a device.
pub(crate) enum Allocation {
    Host(HostMemory),
    Gpu(GpuMemory),
}

impl Allocation {
    pub fn address(&self) -> usize {
        match self {
            Self::Host(memory) => memory.address(),
            Self::Gpu(memory) => memory.address(),
        }
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Host(memory) => memory.bytes_mut()[offset..][..bytes.len()].copy_from_slice(bytes),
            Self::Gpu(memory) => memory.write(offset, bytes)?,
        }
        Ok(())
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        match self {
            Self::Host(memory) => bytes.copy_from_slice(&memory.bytes()[offset..][..bytes.len()]),
            Self::Gpu(memory) => memory.read(offset, bytes)?,
        }
        Ok(())
    }

    /// As [`read`](Self::read), but beside the main queue, whose writes must have ended.
    pub fn read_aside(&self, device: &Device, offset: usize, bytes: &mut [u8]) -> Result<()> {
        match (self, device.as_gpu()) {
            (Self::Gpu(memory), Some(gpu)) => memory.read_on(gpu.stream(Queue::Output), offset, bytes),
            _ => self.read(offset, bytes),
        }
    }

    pub fn clear(&mut self) -> Result<()> {
        match self {
            Self::Host(memory) => memory.bytes_mut().fill(0),
            Self::Gpu(memory) => memory.clear()?,
        }
        Ok(())
    }
}
