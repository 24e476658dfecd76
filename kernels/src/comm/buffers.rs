//! Where messages to and from one other rank wait.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::transport::Cluster;
use crate::backend::cuda::{IPC_HANDLE_BYTES, IpcInbox, IpcOutbox, PlainMemory};
use crate::backend::{Message, Stream};
use crate::error::Result;
use crate::memory::allocation::{Allocation, Allocator};
use crate::memory::raw::HostBuffer;
use crate::memory::transfers::{TransferDirection, TransferKind};

/// A long message goes in pieces of this many bytes, so that one is sent while the next is copied.
const CHUNK: usize = 1 << 19;

/// A cluster, and the buffers for each rank that has been written to.
pub struct HaloContext {
    pub cluster: Cluster,
    pub buffers_by_rank: Mutex<HashMap<usize, HaloBuffers>>,
}

/// Both ranks of a pair make their buffers at the same time, and of the same size.
pub struct HaloBuffers {
    pub rank: usize,
    size: usize,
    kind: Kind,
    /// Where ranks write into each other's inbox, the transport only says when they have. The two halves of an inbox then
    /// take turns: a rank can be one message ahead of its neighbour's unpacking, but not two.
    half: usize,
}

/// Each array is an outbox, then an inbox.
enum Kind {
    /// The transport carries the bytes from where a CPU's kernels leave them.
    Host(Allocation),
    /// The same for a GPU, with a transport that can reach its memory.
    Direct(PlainMemory),
    /// The GPU's copy engines take the bytes through host memory.
    Staged { on_gpu: Allocation, on_host: HostBuffer },
    /// One GPU writes into the other's inbox.
    Ipc { outbox: IpcOutbox, inbox: IpcInbox },
    /// Two ranks of one process do so in the host's memory. A GPU's kernels reach that through the link.
    Shared { _buffers: Arc<HostBuffer>, outbox: usize, inbox: usize },
}

/// The bytes of one message, within the messages each way.
pub struct Chunk {
    sent: Range<usize>,
    received: Range<usize>,
}

impl HaloBuffers {
    pub fn new(device: &Allocator, cluster: &Cluster, rank: usize, size: usize) -> Result<Self> {
        // Room to spare, so that a pair agrees on few buffers in a run.
        let size = size.next_power_of_two().max(1 << 16);
        let (kind, path) =
            match (agree_on_ipc(device, cluster, rank, size), &cluster.shared_memory, device.backend.as_gpu()) {
                (Some((outbox, inbox)), ..) => (Kind::Ipc { outbox, inbox }, "CUDA IPC"),
                (_, Some(shared_memory), _) => {
                    let (buffers, own) = shared_memory.buffers(rank, 2 * size)?;
                    let [outbox, inbox] =
                        [2 * size - own, own].map(|start| buffers.address_for(&device.backend) + start);
                    (Kind::Shared { _buffers: buffers, outbox, inbox }, "common memory")
                }
                (.., Some(gpu)) if cluster.device_pointers => (Kind::Direct(gpu.plain(2 * size)?), "device pointers"),
                (.., Some(_)) => {
                    let mut on_host = HostBuffer::zeros(2 * size)?;
                    on_host.pin(&device.backend)?;
                    (Kind::Staged { on_gpu: device.resident().allocate(1, 2 * size)?, on_host }, "pinned staging")
                }
                (.., None) => (Kind::Host(device.resident().allocate(1, 2 * size)?), "host memory"),
            };
        tracing::debug!("halos of up to {size} bytes go to rank {rank} through {path}");
        Ok(Self { rank, size, kind, half: 0 })
    }

    /// The most bytes of a message.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Begins the next exchange, of so many bytes each way.
    pub fn begin(&mut self, device: &Allocator, [sent, received]: [usize; 2]) {
        if device.backend.as_gpu().is_some() && matches!(self.kind, Kind::Staged { .. } | Kind::Shared { .. }) {
            device.counters.count(TransferDirection::Down, TransferKind::Halos, sent);
            device.counters.count(TransferDirection::Up, TransferKind::Halos, received);
        }
        self.half = self.size - self.half;
    }

    /// The address that kernels pack a message to.
    pub fn outbox(&self) -> usize {
        match &self.kind {
            Kind::Host(memory) | Kind::Staged { on_gpu: memory, .. } => memory.address(),
            Kind::Direct(memory) => memory.address(),
            Kind::Ipc { outbox, .. } => outbox.address() + self.half,
            Kind::Shared { outbox, .. } => outbox + self.half,
        }
    }

    /// The address that kernels unpack a message from.
    pub fn inbox(&self) -> usize {
        match &self.kind {
            Kind::Ipc { inbox, .. } => inbox.address() + self.half,
            Kind::Shared { inbox, .. } => inbox + self.half,
            _ => self.outbox() + self.size,
        }
    }

    /// The pieces of messages of these lengths. The other rank finds the same, whatever kind its buffers are.
    pub fn chunks(&self, sent: usize, received: usize) -> impl Iterator<Item = Chunk> + use<> {
        assert!(sent.max(received) <= self.size);
        let (sent, received) =
            if matches!(self.kind, Kind::Ipc { .. } | Kind::Shared { .. }) { (0, 0) } else { (sent, received) };
        let piece = |n: usize, length: usize| (n * CHUNK).min(length)..((n + 1) * CHUNK).min(length);
        (0..sent.max(received).div_ceil(CHUNK).max(1))
            .map(move |n| Chunk { sent: piece(n, sent), received: piece(n, received) })
    }

    /// What the transport carries.
    pub fn message(&self, Chunk { sent, received }: &Chunk) -> Message<'_> {
        let start =
            if let Kind::Staged { on_host, .. } = &self.kind { on_host.pages().address() } else { self.outbox() };
        let inbox = start + self.size;
        let spans = [(start + sent.start, sent.len()), (inbox + received.start, received.len())];
        Message::of_spans(self.rank, spans, !matches!(self.kind, Kind::Direct(_) | Kind::Ipc { .. }))
    }

    /// Queues what must happen between packing and sending a chunk, and gives the stream that then has it ready.
    pub fn dispatch(&self, device: &Allocator, Chunk { sent, .. }: &Chunk) -> Result<Stream> {
        let Kind::Staged { on_gpu, on_host } = &self.kind else { return Ok(Stream::Priority) };
        if sent.start == 0 {
            device.backend.order(Stream::Priority, Stream::Download)?;
        }
        on_host.copy_pinned(&device.backend, TransferDirection::Down, on_gpu.resident(), sent.clone())?;
        Ok(Stream::Download)
    }

    /// Queues what must happen between receiving a chunk and unpacking it.
    pub fn accept(&self, device: &Allocator, Chunk { received, .. }: &Chunk) -> Result<()> {
        let Kind::Staged { on_gpu, on_host } = &self.kind else { return Ok(()) };
        on_host.copy_pinned(
            &device.backend,
            TransferDirection::Up,
            on_gpu.resident(),
            self.size + received.start..self.size + received.end,
        )?;
        device.backend.order(Stream::Upload, Stream::Priority)
    }
}

/// Opens the other rank's inbox, if both can open each other's.
fn agree_on_ipc(device: &Allocator, cluster: &Cluster, rank: usize, size: usize) -> Option<(IpcOutbox, IpcInbox)> {
    let swap = |outgoing: &[u8], incoming: &mut [u8]| {
        cluster.transport.exchange(&[Message::of_slices(rank, outgoing, incoming)], &mut drop);
    };
    let offer = cluster
        .ipc_group
        .zip(device.backend.as_gpu())
        .and_then(|(group, gpu)| Some((group, gpu.ipc_inbox(2 * size).ok()?)));
    let message = offer.as_ref().map(|(group, inbox)| [&[1], &group.to_le_bytes()[..], inbox.handle()].concat());
    let (ours, mut theirs) = (message.unwrap_or(vec![0; 9 + IPC_HANDLE_BYTES]), [0; 9 + IPC_HANDLE_BYTES]);
    swap(&ours, &mut theirs);
    let gpu = device.backend.as_gpu().filter(|_| offer.is_some() && ours[..9] == theirs[..9]);
    let outbox = gpu.and_then(|gpu| gpu.ipc_outbox(theirs.last_chunk().expect("the letter ends with a handle")).ok());
    let mut they_opened = [0];
    swap(&[u8::from(outbox.is_some())], &mut they_opened);
    outbox.zip(offer.map(|(_, inbox)| inbox)).filter(|_| they_opened == [1])
}
