//! The MPI back end: bytes between ranks. An MPI error ends the job, which is MPI's default.
#![allow(unsafe_code)]

use mpi::raw::{AsRaw, FromRaw};
use std::mem::ManuallyDrop;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::OnceLock;

use fulmar_kernels::{ExchangePhase, Message};
use mpi::Threading;
use mpi::datatype::{DynBuffer, DynBufferMut, Partition, PartitionMut};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Equivalence, Source};

pub use mpi::environment::Universe as Library;

/// Keeps commands and responses apart from halos.
const MESSAGE: i32 = 1;
const HALO: i32 = 2;
/// MPI counts are 32-bit, so a long message goes in pieces. A shorter piece is its last.
const PIECE: usize = 1 << 26;

/// Fulmar's own copy of the world communicator.
static WORLD: OnceLock<Handle> = OnceLock::new();

struct Handle(mpi::ffi::MPI_Comm);

// SAFETY: a communicator's handle may be used on any thread, and one thread at a time calls MPI.
unsafe impl Send for Handle {}
unsafe impl Sync for Handle {}

fn world() -> ManuallyDrop<SimpleCommunicator> {
    let Handle(raw) = WORLD.get().expect("MPI has been started");
    // SAFETY: this is the handle of a live intracommunicator that is not predefined, and it is never freed.
    ManuallyDrop::new(unsafe { SimpleCommunicator::from_raw(*raw) })
}

pub fn is_initialised() -> bool {
    mpi::environment::is_initialized() && !mpi::environment::is_finalized()
}

/// The library, unless the program had initialised it; this rank; and the number of ranks.
pub fn start() -> Result<(Option<Library>, usize, usize), String> {
    if mpi::environment::is_finalized() {
        return Err("MPI has already ended in this process".into());
    }
    // The solver runs on a thread of its pool, not on the one that started MPI.
    let library = mpi::initialize_with_threading(Threading::Serialized).map(|(library, _)| library);
    if mpi::environment::threading_support() < Threading::Serialized {
        return Err("MPI must run with MPI_THREAD_SERIALIZED or more".into());
    }
    WORLD.get_or_init(|| Handle(ManuallyDrop::new(SimpleCommunicator::world().duplicate()).as_raw()));
    Ok((library, world().rank() as usize, world().size() as usize))
}

/// The major version, if the library is Open MPI. It need not have been started.
pub fn open_mpi_version() -> Option<u32> {
    mpi::environment::library_version().ok()?.strip_prefix("Open MPI v")?.split('.').next()?.parse().ok()
}

pub fn takes_device_pointers(is_vouched_for: bool) -> bool {
    super::cuda_aware::takes_device_pointers(open_mpi_version(), is_vouched_for)
}

pub fn abort(status: i32) -> ! {
    world().abort(status)
}

pub fn send(rank: usize, bytes: &[u8]) {
    let (whole, rest) = bytes.split_at(bytes.len() - bytes.len() % PIECE);
    for piece in whole.chunks(PIECE).chain([rest]) {
        world().process_at_rank(rank as i32).send_with_tag(piece, MESSAGE);
    }
}

pub fn receive(rank: usize) -> Vec<u8> {
    let piece = || world().process_at_rank(rank as i32).receive_vec_with_tag::<u8>(MESSAGE).0;
    let (mut bytes, mut pieces) = (piece(), 1);
    while bytes.len() == pieces * PIECE {
        bytes.extend(piece());
        pieces += 1;
    }
    bytes
}

pub fn has_message(rank: usize) -> bool {
    world().process_at_rank(rank as i32).immediate_probe_with_tag(MESSAGE).is_some()
}

pub fn gather(values: &[f64]) -> Vec<f64> {
    let world = world();
    let mut all = vec![0.0; values.len() * world.size() as usize];
    world.all_gather_into(values, &mut all[..]);
    all
}

pub fn all_to_all(messages: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let count = |bytes: usize| i32::try_from(bytes).expect("a rank's plans take under 2 GiB");
    let starts = |sizes: &[i32]| {
        sizes.iter().scan(0, |end, &size| Some(count(std::mem::replace(end, *end + size as usize)))).collect::<Vec<_>>()
    };
    let sent: Vec<i32> = messages.iter().map(|message| count(message.len())).collect();
    let (world, mut received) = (world(), vec![0; sent.len()]);
    world.all_to_all_into(&sent[..], &mut received[..]);
    let (outgoing, mut incoming) = (messages.concat(), vec![0u8; received.iter().map(|&size| size as usize).sum()]);
    let (from, to) = (starts(&sent), starts(&received));
    world.all_to_all_varcount_into(
        &Partition::new(&outgoing[..], &sent[..], &from[..]),
        &mut PartitionMut::new(&mut incoming[..], &received[..], &to[..]),
    );
    to.iter().zip(&received).map(|(&start, &size)| incoming[start as usize..][..size as usize].to_vec()).collect()
}

pub fn exchange(messages: &[Message], on: &mut dyn FnMut(ExchangePhase)) {
    let buffers = |message: &Message| {
        let (((from, sent), (to, room)), byte) = ((message.outgoing(), message.incoming()), u8::equivalent_datatype());
        // SAFETY: a message lends both spans, which are short, until the exchange ends. They may be a GPU's, and so
        // cannot be slices.
        unsafe {
            let outgoing = DynBuffer::from_raw(with_exposed_provenance::<u8>(from), sent as i32, byte);
            (outgoing, DynBufferMut::from_raw(with_exposed_provenance_mut::<u8>(to), room as i32, byte))
        }
    };
    let (world, mut buffers) = (world(), messages.iter().map(buffers).collect::<Vec<_>>());
    mpi::request::scope(|scope| {
        let (mut receives, mut sends) = (Vec::new(), Vec::new());
        for (n, (outgoing, incoming)) in buffers.iter_mut().enumerate() {
            on(ExchangePhase::Posting(n));
            let process = world.process_at_rank(messages[n].rank as i32);
            receives.push(process.immediate_receive_into_with_tag(scope, incoming, HALO));
            sends.push(process.immediate_send_with_tag(scope, &*outgoing, HALO));
        }
        on(ExchangePhase::InFlight);
        for (n, receive) in receives.into_iter().enumerate() {
            receive.wait_without_status();
            on(ExchangePhase::Arrived(n));
        }
        sends.into_iter().for_each(|send| send.wait_without_status());
    });
}
