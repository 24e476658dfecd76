//! What a device needs of a message-passing library.

use std::sync::Arc;

use super::shared_memory::SharedHostMemory;
use crate::backend::Message;

/// How a device reaches the other ranks. All ranks make the same calls in the same order.
pub trait Transport: Send + Sync {
    /// Sends and receives all the messages. Those between two ranks pair up in their order.
    fn exchange(&self, messages: &[Message], on: &mut dyn FnMut(ExchangePhase));
    /// Every rank's values, in the order of the ranks.
    fn gather(&self, values: &[f64]) -> Vec<f64>;
}

/// The points at which a transport hands control back during an exchange.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExchangePhase {
    /// It is about to touch this message's memory for the first time.
    Posting(usize),
    /// All messages are on their way.
    InFlight,
    /// This message's incoming bytes are in place.
    Arrived(usize),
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

/// The places that one other rank needs, and those that it fills, each in the order of the message. Two ranks list
/// each other or neither does.
#[derive(Clone, Debug, Default)]
pub struct Neighbour {
    pub rank: usize,
    pub sends: Vec<u32>,
    pub receives: Vec<u32>,
}
