//! One buffer's two copies, and which of them is valid.

use std::ops::Range;
use std::sync::Arc;

use super::forecast::Forecast;
use crate::allocation::{Depot, Memory};
use crate::device::{Device, Mark, Queue, Result};
use crate::traffic::{Cargo, Traffic, Way};

/// Where a component's values are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Valid {
    /// They have never been written, or are not needed any more. A slot gets zeros for them.
    Blank,
    Host,
    Device,
    Both,
}

pub struct Entry {
    home: Depot,
    slot: Option<Memory>,
    valid: Vec<Valid>,
    component_bytes: usize,
    /// The end of the last launch that used it, and of any copy since.
    launched: Option<Arc<Mark>>,
    copied: Option<Mark>,
    /// Whether a launch that is being made needs it where it is.
    pub is_held: bool,
    pub forecast: Forecast,
    /// Of the device that allocated it.
    traffic: Arc<Traffic>,
}

/// Copies go on the queues of a `mover`.
impl Entry {
    pub fn new(components: usize, component_bytes: usize, traffic: Arc<Traffic>) -> Result<Self> {
        Ok(Self {
            home: Depot::zeros(components * component_bytes)?,
            slot: None,
            valid: vec![Valid::Blank; components],
            component_bytes,
            launched: None,
            copied: None,
            is_held: false,
            forecast: Forecast::default(),
            traffic,
        })
    }

    pub fn home(&self) -> usize {
        self.home.pages().address()
    }

    pub fn bytes(&self) -> usize {
        self.valid.len() * self.component_bytes
    }

    pub fn is_resident(&self) -> bool {
        self.slot.is_some()
    }

    /// Which of its components a kernel reaches through these of a field, whose own are `stride` bytes apart.
    pub fn covered(&self, components: &[usize], stride: usize) -> Vec<bool> {
        let is_regular = stride == self.component_bytes;
        (0..self.valid.len())
            .map(|own| if is_regular { components.contains(&own) } else { !components.is_empty() })
            .collect()
    }

    pub fn move_in(&mut self, mover: &Device) -> Result<()> {
        self.slot = Some(Memory::unfilled(mover, self.bytes())?);
        self.after(mover, Queue::Upload, |_| Ok(()))
    }

    /// Brings the `needed` components to the slot, if it has one. Those that are `wanted` only need a place there.
    pub fn refresh(&mut self, mover: &Device, needed: &[bool], wanted: &[bool]) -> Result<()> {
        let is_stale = |n: usize| matches!(self.valid[n], Valid::Blank | Valid::Host);
        let stale = self.runs(|n| needed[n] && self.valid[n] == Valid::Host);
        let fresh = self.runs(|n| is_stale(n) && if needed[n] { self.valid[n] == Valid::Blank } else { wanted[n] });
        if !self.is_resident() || stale.len() + fresh.len() == 0 {
            return Ok(());
        }
        self.after(mover, Queue::Upload, |entry| {
            for run in fresh {
                let bytes = entry.span(&run);
                entry.slot.as_mut().expect("it is resident").clear(bytes)?;
                entry.valid[run].fill(Valid::Both);
            }
            stale.into_iter().try_for_each(|run| entry.copy(mover, Way::Up, Cargo::Streamed, run))
        })
    }

    /// Gives the address for a launch on this device, which waits for any copy. Without a slot, that is the host's.
    pub fn lend(&mut self, device: &Device, written: &[bool]) -> Result<usize> {
        self.copied.as_ref().map_or(Ok(()), |copied| device.wait_for(device.queue(), copied))?;
        let place = if self.is_resident() { Valid::Device } else { Valid::Host };
        self.valid.iter_mut().zip(written).filter(|(_, written)| **written).for_each(|(valid, _)| *valid = place);
        self.slot.as_ref().map(Memory::address).map_or_else(|| self.home.pin(device), Ok)
    }

    pub fn take_back(&mut self, launched: &Arc<Mark>) {
        (self.launched, self.copied, self.is_held) = (Some(launched.clone()), None, false);
    }

    /// Gives up the slot, after copying back the changed values if they are `kept`. It is free at the mark; uploads need not
    /// wait for that while there is other room.
    pub fn move_out(&mut self, mover: &Device, kept: bool) -> Result<Mark> {
        let changed = self.runs(|n| kept && self.valid[n] == Valid::Device);
        let queue = if changed.is_empty() { Queue::Output } else { Queue::Download };
        self.after(mover, queue, |entry| {
            changed.into_iter().try_for_each(|run| entry.copy(mover, Way::Down, Cargo::Streamed, run))?;
            entry.valid.iter_mut().filter(|valid| **valid != Valid::Blank).for_each(|valid| *valid = Valid::Host);
            entry.slot.take().into_iter().for_each(|slot| slot.free_on(mover, queue));
            Ok(())
        })?;
        mover.mark(queue)
    }

    pub fn forget(&mut self) {
        self.valid.fill(Valid::Blank);
    }

    pub fn has_changed(&self) -> bool {
        self.valid.contains(&Valid::Device)
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        self.wait()?;
        self.home.bytes_mut()[offset..][..bytes.len()].copy_from_slice(bytes);
        self.valid[offset / self.component_bytes] = Valid::Host;
        Ok(())
    }

    pub fn read(&mut self, mover: &Device, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let component = offset / self.component_bytes;
        if self.valid[component] == Valid::Device {
            self.after(mover, Queue::Download, |entry| {
                entry.copy(mover, Way::Down, Cargo::Fields, component..component + 1)
            })?;
        }
        self.wait()?;
        bytes.copy_from_slice(&self.home.pages().bytes()[offset..][..bytes.len()]);
        Ok(())
    }

    /// Queues some work after all that has used the buffer, and before all that will.
    fn after(&mut self, mover: &Device, queue: Queue, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.marks().try_for_each(|mark| mover.wait_for(queue, mark))?;
        work(self)?;
        (self.launched, self.copied) = (None, Some(mover.mark(queue)?));
        Ok(())
    }

    fn wait(&self) -> Result<()> {
        self.marks().try_for_each(Mark::wait)
    }

    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.launched.as_deref().into_iter().chain(&self.copied)
    }

    fn copy(&mut self, mover: &Device, way: Way, cargo: Cargo, components: Range<usize>) -> Result<()> {
        let bytes = self.span(&components);
        self.traffic.count(way, cargo, bytes.len());
        self.valid[components].fill(Valid::Both);
        self.home.copy(mover, way, self.slot.as_mut().expect("it is resident"), bytes)
    }

    fn span(&self, components: &Range<usize>) -> Range<usize> {
        components.start * self.component_bytes..components.end * self.component_bytes
    }

    /// The chosen components, joined where they follow one another.
    fn runs(&self, is_chosen: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let chosen: Vec<_> = (0..self.valid.len()).filter(|&n| is_chosen(n)).collect();
        chosen.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len()).collect()
    }
}
