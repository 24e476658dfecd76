//! Which buffers have a place in a limited memory.

use std::collections::{HashMap, VecDeque};

use super::entry::Entry;
use crate::backend::{Backend, Event};
use crate::error::{Error, Result};

pub struct PageTable {
    /// By the address of the host's copy, which is the one that kernels are given.
    pub entries: HashMap<usize, Entry>,
    pub launches: u64,
    pub capacity: usize,
    /// Once the memory has been full, so many bytes are kept clear, so that an upload need not wait for a slot.
    headroom: usize,
    /// The bytes of the slots and of the claims.
    pub taken: usize,
    /// Slots that are free once their events have passed, and their bytes.
    leaving: VecDeque<(Event, usize)>,
    is_full: bool,
    /// The most bytes that have been in use.
    pub peak: usize,
}

impl PageTable {
    pub fn new(capacity: usize, headroom: usize) -> Self {
        Self {
            entries: HashMap::new(),
            launches: 0,
            capacity,
            headroom,
            taken: 0,
            leaving: VecDeque::new(),
            is_full: false,
            peak: 0,
        }
    }

    pub fn entry(&mut self, address: usize) -> &mut Entry {
        self.entries.get_mut(&address).expect("a buffer outlives its use")
    }

    /// The bytes that cannot be moved out now.
    pub fn immovable(&self) -> usize {
        self.taken - self.movable().map(|(_, entry)| entry.bytes()).sum::<usize>()
    }

    /// Gives a buffer a slot, if it can.
    pub fn admit(&mut self, copier: &Backend, address: usize) -> Result<()> {
        let bytes = self.entry(address).bytes();
        if self.immovable() + bytes > self.capacity {
            return Ok(());
        }
        self.take(copier, bytes)?;
        match self.entry(address).move_in(copier) {
            // Another program has taken some, or the pool is in pieces.
            Err(Error::OutOfMemory { .. }) => (self.capacity, self.taken) = (self.taken - bytes, self.taken - bytes),
            moved => moved?,
        }
        Ok(())
    }

    /// Clears so many bytes, as far as it can, by moving out what is needed last (Belady, IBM Syst. J. 5, 1966).
    pub fn take(&mut self, copier: &Backend, bytes: usize) -> Result<()> {
        self.taken += bytes;
        self.is_full |= self.taken > self.capacity;
        while self.is_full && self.taken + self.headroom > self.capacity {
            // What has changed crosses the link twice.
            let wait = |(&address, entry): (&usize, &Entry)| {
                (entry.forecast.wait(self.launches) >> u8::from(entry.has_changed()), address)
            };
            let Some((_, address)) = self.movable().map(wait).max() else { break };
            self.move_out(copier, address, true)?;
        }
        let mut in_use = self.taken + self.leaving.iter().map(|(_, bytes)| bytes).sum::<usize>();
        while let Some((event, bytes)) = self.leaving.pop_front_if(|_| in_use > self.capacity) {
            event.wait()?;
            in_use -= bytes;
        }
        self.peak = self.peak.max(in_use);
        Ok(())
    }

    pub fn move_out(&mut self, copier: &Backend, address: usize, kept: bool) -> Result<()> {
        let entry = self.entry(address);
        if entry.is_resident() {
            let (bytes, event) = (entry.bytes(), entry.move_out(copier, kept)?);
            self.leaving.push_back((event, bytes));
            self.taken -= bytes;
        }
        Ok(())
    }

    /// Forgets a buffer's values, and frees its slot if room is short.
    pub fn discard(&mut self, copier: &Backend, address: usize) -> Result<()> {
        if self.is_full {
            self.move_out(copier, address, false)?;
            self.entry(address).forget();
        }
        Ok(())
    }

    fn movable(&self) -> impl Iterator<Item = (&usize, &Entry)> {
        self.entries.iter().filter(|(_, entry)| entry.is_resident() && !entry.is_held)
    }
}
