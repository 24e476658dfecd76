//! Out-of-core runs, on a device whose memory is too small.
//!
//! Each buffer has a copy on the host, and a slot on the device while there is room. One table records which copy of
//! each component is valid. A launch brings in what its recording shows that it reads, if that is stale, and the buffers
//! that are needed last make way. Uploads and downloads have streams of their own. Several devices can share a pager,
//! each with a batch of the grid: one batch is then computed while the others' fields travel.
//!
//! A launch over cells that writes a component without reading it leaves zeros wherever it did not write.

mod entry;
mod forecast;
mod table;

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use super::transfers::TransferCounters;
use crate::backend::Backend;
use crate::backend::cuda::{Access, Arguments, Key};
use crate::error::Result;
use entry::Entry;
use table::PageTable;

/// A buffer of less than this part of the memory stays on the device.
const SMALL: usize = 32_768;

pub(crate) struct Pager {
    /// Has the streams for the copies.
    copier: Backend,
    smallest: usize,
    table: Mutex<PageTable>,
    /// Tells of launches that have let their buffers go.
    returned: Condvar,
    accesses: Mutex<HashMap<Key, Arc<[Access]>>>,
}

/// How much of its fields a launch covers.
#[derive(Clone, Copy)]
pub(crate) enum Coverage {
    /// Every cell.
    Whole,
    /// Much of them.
    Most,
    /// A list of so many.
    Items(usize),
}

/// A buffer that a pager moves.
pub(crate) struct PagedBuffer {
    pager: Arc<Pager>,
    address: usize,
}

/// Bytes of a pager's memory that stay taken until this is dropped.
pub(crate) struct Reservation {
    pager: Arc<Pager>,
    bytes: usize,
}

/// The buffers of a launch that is being made.
pub(crate) struct Bindings(Vec<usize>);

impl Pager {
    pub fn new(copier: Backend, bytes: usize, headroom: usize) -> Self {
        let (returned, accesses) = Default::default();
        Self { copier, smallest: bytes / SMALL, table: Mutex::new(PageTable::new(bytes, headroom)), returned, accesses }
    }

    /// The most bytes that have been in use.
    pub fn peak(&self) -> usize {
        self.table().peak
    }

    /// Nothing for a buffer that is too small to be worth moving.
    pub fn allocate(
        self: &Arc<Self>,
        counters: &Arc<TransferCounters>,
        components: usize,
        bytes: usize,
    ) -> Result<Option<PagedBuffer>> {
        if components * bytes < self.smallest {
            return Ok(None);
        }
        let entry = Entry::new(components, bytes, counters.clone())?;
        let address = entry.host();
        self.table().entries.insert(address, entry);
        Ok(Some(PagedBuffer { pager: self.clone(), address }))
    }

    pub fn reserve(self: &Arc<Self>, bytes: usize) -> Result<Reservation> {
        let reserve = Reservation { pager: self.clone(), bytes };
        self.table().take(&self.copier, bytes).map(|()| reserve)
    }

    /// Points a kernel at copies of its fields that are valid once the device's stream reaches it. What cannot fit, or
    /// of which few values are read, is reached where it lies on the host.
    pub fn bind(&self, device: &Backend, kernel: &mut Arguments, coverage: Coverage) -> Result<Bindings> {
        let record = || (kernel.program)().accesses.into();
        let accesses =
            self.accesses.lock().expect("no launch panicked").entry(kernel.key).or_insert_with(record).clone();
        let mut table = self.table();
        let fields = accesses.iter().map(|access| (access, kernel.field(access)));
        let fields: Vec<_> = fields.filter(|(_, [address, ..])| table.entries.contains_key(address)).collect();
        let is_sparse = |access: &Access, stride: usize, capacity: usize| {
            let length = if stride > 1 { stride } else { capacity };
            access.written.is_empty() && matches!(coverage, Coverage::Items(items) if 32 * items < length)
        };
        let mut wanted: Vec<_> = (fields.iter())
            .filter(|&&(access, [_, stride, capacity])| !is_sparse(access, stride, capacity))
            .map(|(_, [address, ..])| *address)
            .collect();
        wanted.sort_unstable();
        wanted.dedup();
        let bytes: usize = wanted.iter().map(|address| table.entries[address].bytes()).sum();
        let is_in = wanted.iter().all(|address| table.entries[address].is_resident());
        while !is_in && table.immovable() + bytes > table.capacity && table.entries.values().any(|entry| entry.is_held)
        {
            table = self.returned.wait(table).expect("no launch panicked");
        }

        table.launches += 1;
        let now = table.launches;
        fields.iter().for_each(|(_, [address, ..])| table.entry(*address).is_held = true);
        for address in wanted {
            table.entry(address).forecast.used(kernel.key, now);
            if !table.entry(address).is_resident() {
                table.admit(&self.copier, address)?;
            }
        }
        // Two fields may be one buffer, so all is read before anything counts as overwritten.
        for overwrites in [false, true] {
            for &(access, [address, stride, _]) in &fields {
                let entry = table.entry(address);
                let [read, written] =
                    [&access.read, &access.written].map(|used| entry.covered(used, stride * access.size));
                let none = vec![false; read.len()];
                match (overwrites, coverage) {
                    (false, _) => entry.refresh(&self.copier, &read, &none)?,
                    (true, Coverage::Whole) => entry.refresh(&self.copier, &none, &written)?,
                    (true, _) => entry.refresh(&self.copier, &written, &none)?,
                }
            }
        }
        for &(access, [address, stride, _]) in &fields {
            let entry = table.entry(address);
            kernel.redirect(access, entry.bind(device, &entry.covered(&access.written, stride * access.size))?);
        }
        Ok(Bindings(fields.into_iter().map(|(_, [address, ..])| address).collect()))
    }

    /// After the launch has been queued.
    pub fn unbind(&self, device: &Backend, Bindings(addresses): Bindings) -> Result<()> {
        let (launched, mut table) = (Arc::new(device.record_event(device.launch_stream())?), self.table());
        addresses.into_iter().for_each(|address| table.entry(address).unbind(&launched));
        self.returned.notify_all();
        Ok(())
    }

    fn table(&self) -> MutexGuard<'_, PageTable> {
        // A rank that has failed must still be able to free its buffers.
        self.table.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

impl PagedBuffer {
    pub fn address(&self) -> usize {
        self.address
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        self.pager.table().entry(self.address).write(offset, bytes)
    }

    pub fn discard(&self) -> Result<()> {
        self.pager.table().discard(&self.pager.copier, self.address)
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        self.pager.table().entry(self.address).read(&self.pager.copier, offset, bytes)
    }
}

impl Drop for PagedBuffer {
    fn drop(&mut self) {
        let mut table = self.pager.table();
        // A driver that has failed says so at the next launch.
        let _ = table.move_out(&self.pager.copier, self.address, false);
        let entry = table.entries.remove(&self.address);
        drop((table, entry));
        self.pager.returned.notify_all();
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.pager.table().taken -= self.bytes;
    }
}
