//! Where messages to and from one other rank wait.

use crate::cpu::HostMemory;
use crate::cuda::{IPC_HANDLE_BYTES, IpcInbox, IpcOutbox, PinnedMemory};
use crate::device::{Device, Result};
use crate::halo::{Cluster, Letter};

/// Both ranks of a pair make their mailboxes at the same time, and of the same size.
pub struct Mailbox {
    size: usize,
    kind: Kind,
}

enum Kind {
    /// The transport carries the bytes. Each array is an outbox, then an inbox.
    Host(HostMemory),
    /// The same, in host memory that the GPU reads and writes.
    Pinned(PinnedMemory),
    /// One GPU writes into the other's inbox, and the transport only says when it has. The two halves of an inbox take
    /// turns: a rank can be one message ahead of its neighbour's unpacking, but not two.
    Ipc { outbox: IpcOutbox, inbox: IpcInbox, half: usize },
}

impl Mailbox {
    pub fn new(device: &Device, cluster: &Cluster, rank: usize, size: usize) -> Result<Self> {
        // Room to spare, so that a pair agrees on few mailboxes in a run.
        let size = size.next_power_of_two().max(1 << 16);
        let swap = |outgoing: &[u8], incoming: &mut [u8]| {
            cluster.transport.exchange(vec![Letter { rank, outgoing, incoming }], &mut || ());
        };
        let offer = cluster
            .ipc_group
            .zip(device.as_gpu())
            .and_then(|(group, gpu)| Some((group, gpu.ipc_inbox(2 * size).ok()?)));
        let letter = offer.as_ref().map(|(group, inbox)| [&[1], &group.to_le_bytes()[..], inbox.handle()].concat());
        let (ours, mut theirs) = (letter.unwrap_or(vec![0; 9 + IPC_HANDLE_BYTES]), [0; 9 + IPC_HANDLE_BYTES]);
        swap(&ours, &mut theirs);
        let gpu = device.as_gpu().filter(|_| offer.is_some() && ours[..9] == theirs[..9]);
        let outbox =
            gpu.and_then(|gpu| gpu.ipc_outbox(theirs.last_chunk().expect("the letter ends with a handle")).ok());
        let mut they_opened = [0];
        swap(&[u8::from(outbox.is_some())], &mut they_opened);

        let kind = match (offer.zip(outbox).filter(|_| they_opened == [1]), device.as_gpu()) {
            (Some(((_, inbox), outbox)), _) => Kind::Ipc { outbox, inbox, half: 0 },
            (None, Some(gpu)) => Kind::Pinned(gpu.pinned(2 * size)?),
            (None, None) => Kind::Host(HostMemory::zeros(2 * size)?),
        };
        let path = match kind {
            Kind::Host(_) => "host memory",
            Kind::Pinned(_) => "pinned staging",
            Kind::Ipc { .. } => "CUDA IPC",
        };
        tracing::debug!("halos of up to {size} bytes go to rank {rank} through {path}");
        Ok(Self { size, kind })
    }

    /// The most bytes of a message.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Begins the next exchange.
    pub fn turn(&mut self) {
        if let Kind::Ipc { half, .. } = &mut self.kind {
            *half = self.size - *half;
        }
    }

    /// The address that kernels pack a message to.
    pub fn outbox(&self) -> usize {
        match &self.kind {
            Kind::Host(memory) => memory.address(),
            Kind::Pinned(memory) => memory.address(),
            Kind::Ipc { outbox, half, .. } => outbox.address() + half,
        }
    }

    /// The address that kernels unpack a message from.
    pub fn inbox(&self) -> usize {
        match &self.kind {
            Kind::Ipc { inbox, half, .. } => inbox.address() + half,
            _ => self.outbox() + self.size,
        }
    }

    /// What the transport carries, once the packing has finished.
    pub fn letter(&mut self, rank: usize, sent: usize, received: usize) -> Letter<'_> {
        let (outbox, inbox) = match &mut self.kind {
            Kind::Host(memory) => memory.bytes_mut().split_at_mut(self.size),
            Kind::Pinned(memory) => memory.bytes_mut().split_at_mut(self.size),
            Kind::Ipc { .. } => return Letter { rank, outgoing: &[], incoming: &mut [] },
        };
        Letter { rank, outgoing: &outbox[..sent], incoming: &mut inbox[..received] }
    }
}
