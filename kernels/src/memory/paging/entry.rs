//! One buffer's two copies, and which of them is valid.

use std::ops::Range;
use std::sync::Arc;

use super::forecast::Forecast;
use crate::backend::{Backend, Event, Stream};
use crate::error::Result;
use crate::memory::raw::{DeviceMemory, HostBuffer};
use crate::memory::transfers::{TransferCounters, TransferDirection, TransferKind};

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
    host: HostBuffer,
    slot: Option<DeviceMemory>,
    valid: Vec<Valid>,
    component_bytes: usize,
    /// The end of the last launch that used it, and of any copy since.
    launched: Option<Arc<Event>>,
    copied: Option<Event>,
    /// Whether a launch that is being made needs it where it is.
    pub is_held: bool,
    pub forecast: Forecast,
    /// Of the device that allocated it.
    counters: Arc<TransferCounters>,
}

/// Copies go on the streams of a `copier`.
impl Entry {
    pub fn new(components: usize, component_bytes: usize, counters: Arc<TransferCounters>) -> Result<Self> {
        Ok(Self {
            host: HostBuffer::zeros(components * component_bytes)?,
            slot: None,
            valid: vec![Valid::Blank; components],
            component_bytes,
            launched: None,
            copied: None,
            is_held: false,
            forecast: Forecast::default(),
            counters,
        })
    }

    pub fn host(&self) -> usize {
        self.host.pages().address()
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

    pub fn move_in(&mut self, copier: &Backend) -> Result<()> {
        self.slot = Some(DeviceMemory::unfilled(copier, self.bytes())?);
        self.after(copier, Stream::Upload, |_| Ok(()))
    }

    /// Brings the `needed` components to the slot, if it has one. Those that are `wanted` only need a place there.
    pub fn refresh(&mut self, copier: &Backend, needed: &[bool], wanted: &[bool]) -> Result<()> {
        let is_stale = |n: usize| matches!(self.valid[n], Valid::Blank | Valid::Host);
        let stale = self.runs(|n| needed[n] && self.valid[n] == Valid::Host);
        let fresh = self.runs(|n| is_stale(n) && if needed[n] { self.valid[n] == Valid::Blank } else { wanted[n] });
        if !self.is_resident() || stale.len() + fresh.len() == 0 {
            return Ok(());
        }
        self.after(copier, Stream::Upload, |entry| {
            for run in fresh {
                let bytes = entry.span(&run);
                entry.slot.as_mut().expect("it is resident").clear(bytes)?;
                entry.valid[run].fill(Valid::Both);
            }
            stale.into_iter().try_for_each(|run| entry.copy(copier, TransferDirection::Up, TransferKind::Streamed, run))
        })
    }

    /// Gives the address for a launch on this device, which waits for any copy. Without a slot, that is the host's.
    pub fn bind(&mut self, device: &Backend, written: &[bool]) -> Result<usize> {
        self.copied.as_ref().map_or(Ok(()), |copied| device.wait_for(device.launch_stream(), copied))?;
        let place = if self.is_resident() { Valid::Device } else { Valid::Host };
        self.valid.iter_mut().zip(written).filter(|(_, written)| **written).for_each(|(valid, _)| *valid = place);
        self.slot.as_ref().map(DeviceMemory::address).map_or_else(|| self.host.pin(device), Ok)
    }

    pub fn unbind(&mut self, launched: &Arc<Event>) {
        (self.launched, self.copied, self.is_held) = (Some(launched.clone()), None, false);
    }

    /// Gives up the slot, after copying back the changed values if they are `kept`. It is free at the event; uploads need not
    /// wait for that while there is other room.
    pub fn move_out(&mut self, copier: &Backend, kept: bool) -> Result<Event> {
        let changed = self.runs(|n| kept && self.valid[n] == Valid::Device);
        let stream = if changed.is_empty() { Stream::Output } else { Stream::Download };
        self.after(copier, stream, |entry| {
            changed
                .into_iter()
                .try_for_each(|run| entry.copy(copier, TransferDirection::Down, TransferKind::Streamed, run))?;
            entry.valid.iter_mut().filter(|valid| **valid != Valid::Blank).for_each(|valid| *valid = Valid::Host);
            entry.slot.take().into_iter().for_each(|slot| slot.free_on(copier, stream));
            Ok(())
        })?;
        copier.record_event(stream)
    }

    pub fn forget(&mut self) {
        self.valid.fill(Valid::Blank);
    }

    pub fn has_changed(&self) -> bool {
        self.valid.contains(&Valid::Device)
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        self.wait()?;
        self.host.bytes_mut()[offset..][..bytes.len()].copy_from_slice(bytes);
        self.valid[offset / self.component_bytes] = Valid::Host;
        Ok(())
    }

    pub fn read(&mut self, copier: &Backend, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let component = offset / self.component_bytes;
        if self.valid[component] == Valid::Device {
            self.after(copier, Stream::Download, |entry| {
                entry.copy(copier, TransferDirection::Down, TransferKind::Fields, component..component + 1)
            })?;
        }
        self.wait()?;
        bytes.copy_from_slice(&self.host.pages().bytes()[offset..][..bytes.len()]);
        Ok(())
    }

    /// Queues some work after all that has used the buffer, and before all that will.
    fn after(&mut self, copier: &Backend, stream: Stream, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.events().try_for_each(|event| copier.wait_for(stream, event))?;
        work(self)?;
        (self.launched, self.copied) = (None, Some(copier.record_event(stream)?));
        Ok(())
    }

    fn wait(&self) -> Result<()> {
        self.events().try_for_each(Event::wait)
    }

    fn events(&self) -> impl Iterator<Item = &Event> {
        self.launched.as_deref().into_iter().chain(&self.copied)
    }

    fn copy(
        &mut self,
        copier: &Backend,
        direction: TransferDirection,
        kind: TransferKind,
        components: Range<usize>,
    ) -> Result<()> {
        let bytes = self.span(&components);
        self.counters.count(direction, kind, bytes.len());
        self.valid[components].fill(Valid::Both);
        self.host.copy(copier, direction, self.slot.as_mut().expect("it is resident"), bytes)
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
