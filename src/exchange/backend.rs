//! What carries bytes between ranks.

use fulmar_kernels::{ExchangePhase, Message};

use super::mpi;
use super::threads::ThreadComm;

#[derive(Clone, Copy, Debug)]
pub enum Backend {
    Mpi,
    /// With the rank that holds this end.
    Threads(&'static ThreadComm, usize),
}

impl Backend {
    pub fn send(self, to: usize, bytes: Vec<u8>) {
        match self {
            Self::Mpi => mpi::send(to, &bytes),
            Self::Threads(comm, own) => comm.send([own, to], bytes),
        }
    }

    pub fn receive(self, from: usize) -> Vec<u8> {
        match self {
            Self::Mpi => mpi::receive(from),
            Self::Threads(comm, own) => comm.receive([from, own]),
        }
    }

    pub fn try_receive(self, from: usize) -> Option<Vec<u8>> {
        match self {
            Self::Mpi => mpi::has_message(from).then(|| mpi::receive(from)),
            Self::Threads(comm, own) => comm.try_receive([from, own]),
        }
    }

    pub fn all_to_all(self, messages: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        match self {
            Self::Mpi => mpi::all_to_all(&messages),
            Self::Threads(comm, own) => comm.all_to_all(own, messages.into_iter()),
        }
    }

    pub fn gather(self, values: &[f64], ranks: usize) -> Vec<f64> {
        match self {
            Self::Mpi => mpi::gather(values),
            Self::Threads(..) => {
                let all = self.all_to_all(vec![bytemuck::cast_slice(values).to_vec(); ranks]).concat();
                all.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect()
            }
        }
    }

    pub fn exchange(self, messages: &[Message], on: &mut dyn FnMut(ExchangePhase)) {
        if let Self::Mpi = self {
            return mpi::exchange(messages, on);
        }
        for (n, message) in messages.iter().enumerate() {
            on(ExchangePhase::Posting(n));
            self.send(message.rank, message.read());
        }
        on(ExchangePhase::InFlight);
        for (n, message) in messages.iter().enumerate() {
            message.write(&self.receive(message.rank));
            on(ExchangePhase::Arrived(n));
        }
    }
}
