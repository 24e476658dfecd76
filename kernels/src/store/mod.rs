//! Running on a device whose memory is too small.
//!
//! Each buffer has a home on the host, and a slot on the device while there is room. One index records which copy of
//! each component is valid. A launch brings in what its recording shows that it reads, if that is stale, and the buffers
//! that are needed last make way. Uploads and downloads have streams of their own. Several devices can share a store,
//! each with a batch of the grid: one batch is then computed while the others' fields travel.
//!
//! A launch over cells that writes a component without reading it leaves zeros wherever it did not write.

mod entry;
mod forecast;
mod index;

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use crate::cuda::{Access, Arguments, Key};
use crate::device::{Device, Result};
use entry::Entry;
use index::Index;

/// A buffer of less than this part of the memory stays on the device.
const SMALL: usize = 32_768;

pub(crate) struct Store {
    /// Has the streams for the copies.
    mover: Device,
    smallest: usize,
    index: Mutex<Index>,
    /// Tells of launches that have let their buffers go.
    returned: Condvar,
    accesses: Mutex<HashMap<Key, Arc<[Access]>>>,
}

/// How much of its fields a launch covers.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    /// Every cell.
    Whole,
    /// Much of them.
    Most,
    /// A list of so many.
    Items(usize),
}

/// A buffer in a store.
pub(crate) struct Lodger {
    store: Arc<Store>,
    address: usize,
}

/// Bytes of a store's memory that stay taken until this is dropped.
pub(crate) struct Claim {
    store: Arc<Store>,
    bytes: usize,
}

/// The buffers of a launch that is being made.
pub(crate) struct Loan(Vec<usize>);

impl Store {
    pub fn new(mover: Device, bytes: usize, headroom: usize) -> Self {
        let (returned, accesses) = Default::default();
        Self { mover, smallest: bytes / SMALL, index: Mutex::new(Index::new(bytes, headroom)), returned, accesses }
    }

    /// The most bytes that have been in use.
    pub fn peak(&self) -> usize {
        self.index().peak
    }

    /// Nothing for a buffer that is too small to be worth moving.
    pub fn lodge(self: &Arc<Self>, owner: &Device, components: usize, bytes: usize) -> Result<Option<Lodger>> {
        if components * bytes < self.smallest {
            return Ok(None);
        }
        let entry = Entry::new(components, bytes, owner.traffic().clone())?;
        let address = entry.home();
        self.index().entries.insert(address, entry);
        Ok(Some(Lodger { store: self.clone(), address }))
    }

    pub fn claim(self: &Arc<Self>, bytes: usize) -> Result<Claim> {
        let claim = Claim { store: self.clone(), bytes };
        self.index().take(&self.mover, bytes).map(|()| claim)
    }

    /// Points a kernel at copies of its fields that are valid once the device's queue reaches it. What cannot fit, or
    /// is only glanced at, is reached where it lies on the host.
    pub fn lend(&self, device: &Device, kernel: &mut Arguments, reach: Reach) -> Result<Loan> {
        let record = || (kernel.program)().accesses.into();
        let accesses =
            self.accesses.lock().expect("no launch panicked").entry(kernel.key).or_insert_with(record).clone();
        let mut index = self.index();
        let fields = accesses.iter().map(|access| (access, kernel.field(access)));
        let fields: Vec<_> = fields.filter(|(_, [address, ..])| index.entries.contains_key(address)).collect();
        let is_glance = |access: &Access, stride: usize, capacity: usize| {
            let length = if stride > 1 { stride } else { capacity };
            access.written.is_empty() && matches!(reach, Reach::Items(items) if 32 * items < length)
        };
        let mut wanted: Vec<_> = (fields.iter())
            .filter(|&&(access, [_, stride, capacity])| !is_glance(access, stride, capacity))
            .map(|(_, [address, ..])| *address)
            .collect();
        wanted.sort_unstable();
        wanted.dedup();
        let bytes: usize = wanted.iter().map(|address| index.entries[address].bytes()).sum();
        let is_in = wanted.iter().all(|address| index.entries[address].is_resident());
        while !is_in && index.immovable() + bytes > index.room && index.entries.values().any(|entry| entry.is_held) {
            index = self.returned.wait(index).expect("no launch panicked");
        }

        index.launches += 1;
        let now = index.launches;
        fields.iter().for_each(|(_, [address, ..])| index.entry(*address).is_held = true);
        for address in wanted {
            index.entry(address).forecast.used(kernel.key, now);
            if !index.entry(address).is_resident() {
                index.admit(&self.mover, address)?;
            }
        }
        // Two fields may be one buffer, so all is read before anything counts as overwritten.
        for overwrites in [false, true] {
            for &(access, [address, stride, _]) in &fields {
                let entry = index.entry(address);
                let [read, written] =
                    [&access.read, &access.written].map(|used| entry.covered(used, stride * access.size));
                let none = vec![false; read.len()];
                match (overwrites, reach) {
                    (false, _) => entry.refresh(&self.mover, &read, &none)?,
                    (true, Reach::Whole) => entry.refresh(&self.mover, &none, &written)?,
                    (true, _) => entry.refresh(&self.mover, &written, &none)?,
                }
            }
        }
        for &(access, [address, stride, _]) in &fields {
            let entry = index.entry(address);
            kernel.redirect(access, entry.lend(device, &entry.covered(&access.written, stride * access.size))?);
        }
        Ok(Loan(fields.into_iter().map(|(_, [address, ..])| address).collect()))
    }

    /// After the launch has been queued.
    pub fn take_back(&self, device: &Device, Loan(addresses): Loan) -> Result<()> {
        let (launched, mut index) = (Arc::new(device.mark(device.queue())?), self.index());
        addresses.into_iter().for_each(|address| index.entry(address).take_back(&launched));
        self.returned.notify_all();
        Ok(())
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        // A rank that has failed must still be able to free its buffers.
        self.index.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

impl Lodger {
    pub fn address(&self) -> usize {
        self.address
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        self.store.index().entry(self.address).write(offset, bytes)
    }

    pub fn discard(&self) -> Result<()> {
        self.store.index().discard(&self.store.mover, self.address)
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        self.store.index().entry(self.address).read(&self.store.mover, offset, bytes)
    }
}

impl Drop for Lodger {
    fn drop(&mut self) {
        let mut index = self.store.index();
        // A driver that has failed says so at the next launch.
        let _ = index.move_out(&self.store.mover, self.address, false);
        let entry = index.entries.remove(&self.address);
        drop((index, entry));
        self.store.returned.notify_all();
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.store.index().taken -= self.bytes;
    }
}
