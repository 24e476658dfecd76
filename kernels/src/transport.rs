//! What a device needs of a message-passing library.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::shared_memory::SharedHostMemory;

/// How a device reaches the other ranks. All ranks make the same calls in the same order.
pub trait Transport: Send + Sync {
    /// Sends and receives all the letters. Those between two ranks pair up in their order.
    fn exchange(&self, letters: &[Message], on: &mut dyn FnMut(ExchangePhase));
    /// Every rank's values, in the order of the ranks.
    fn gather(&self, values: &[f64]) -> Vec<f64>;
}

/// The points at which a transport hands control back during an exchange.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExchangePhase {
    /// It is about to touch this letter's memory for the first time.
    Posting(usize),
    /// All letters are on their way.
    Travelling,
    /// This letter's incoming bytes are in place.
    Arrived(usize),
}

/// What goes to one rank, and room for what comes from it.
pub struct Message<'a> {
    pub rank: usize,
    outgoing: (usize, usize),
    incoming: (usize, usize),
    is_on_host: bool,
    memory: PhantomData<&'a mut [u8]>,
}

impl<'a> Message<'a> {
    pub(crate) fn of_slices(rank: usize, outgoing: &'a [u8], incoming: &'a mut [u8]) -> Self {
        let outgoing = (outgoing.as_ptr().expose_provenance(), outgoing.len());
        Self::of_spans(rank, [outgoing, (incoming.as_mut_ptr().expose_provenance(), incoming.len())], true)
    }

    /// The caller owns both spans for `'a`.
    pub(crate) fn of_spans(rank: usize, [outgoing, incoming]: [(usize, usize); 2], is_on_host: bool) -> Self {
        Self { rank, outgoing, incoming, is_on_host, memory: PhantomData }
    }

    /// A copy of the bytes to send, for a transport that works on the host.
    pub fn read(&self) -> Vec<u8> {
        assert!(self.is_on_host);
        crate::cpu::read_letter(self)
    }

    /// Delivers the bytes that have come, likewise.
    pub fn write(&self, bytes: &[u8]) {
        assert!(self.is_on_host && bytes.len() == self.incoming.1);
        crate::cpu::write_letter(self, bytes);
    }

    /// The address and length of the bytes to send. They are on the GPU only if [`Cluster::device_pointers`] allows.
    pub fn outgoing(&self) -> (usize, usize) {
        self.outgoing
    }

    /// The same for the bytes to receive, which nothing else uses until the letter has [arrived](ExchangePhase::Arrived).
    pub fn incoming(&self) -> (usize, usize) {
        self.incoming
    }
}

/// A device's place among several ranks.
#[derive(Clone)]
pub struct Cluster {
    pub transport: Arc<dyn Transport>,
    /// Of ranks that are threads of one process.
    pub shared_memory: Option<SharedHostMemory>,
    /// A number that only the ranks of one machine share, if their GPUs may write to each other's memory.
    pub ipc_group: Option<u64>,
    /// Whether the transport can read and write a GPU's memory.
    pub device_pointers: bool,
    /// Whether work that needs no ghosts runs while they travel.
    pub overlap: bool,
}
