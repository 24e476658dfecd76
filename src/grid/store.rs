//! Long lists of numbers: in memory while the process holds few, and past that in one unnamed temporary file.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::{env, io, mem};

/// The numbers in a full page.
const PAGE: usize = 1 << 15;
/// The most numbers that all columns together keep in memory: 32 MiB.
const RESIDENT: usize = 4 << 20;

/// Where temporary files go. `/var/tmp` comes before `/tmp`, which is often memory.
pub(crate) fn folder() -> PathBuf {
    let on_disk = Path::new("/var/tmp");
    let unset = env::var_os("TMPDIR").is_none();
    if unset && tempfile::tempfile_in(on_disk).is_ok() { on_disk.into() } else { env::temp_dir() }
}

/// What all living columns share, so that many small blocks count as a large grid, and need one open file.
#[derive(Default)]
struct SpillFile {
    resident: AtomicUsize,
    file: OnceLock<File>,
    /// The length of the file, and whether a write has failed.
    end: Mutex<(u64, bool)>,
}

impl SpillFile {
    fn shared() -> Arc<Self> {
        static SHARED: Mutex<Weak<SpillFile>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let spool = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&spool);
        spool
    }

    fn keep(&self, mut values: Vec<f64>) -> Page {
        if self.resident.load(Relaxed) + values.len() > RESIDENT
            && let Some(offset) = self.spill(&values)
        {
            return Page::Disk(offset);
        }
        values.shrink_to_fit();
        self.resident.fetch_add(values.len(), Relaxed);
        Page::Memory(values)
    }

    /// Where in the file the values went. A full disk costs memory, not the run.
    fn spill(&self, values: &[f64]) -> Option<u64> {
        let (end, failed) = &mut *self.end.lock().unwrap_or_else(PoisonError::into_inner);
        if *failed {
            return None;
        }
        let bytes = bytemuck::cast_slice(values);
        if let Err(error) = self.open().and_then(|file| file.write_all_at(bytes, *end)) {
            tracing::warn!(
                "the grid stays in memory, as its temporary file in {} cannot be written: {error}; \
                 set TMPDIR to a folder with room for 24 bytes a node",
                folder().display()
            );
            *failed = true;
            return None;
        }
        Some(mem::replace(end, *end + bytes.len() as u64))
    }

    fn open(&self) -> io::Result<&File> {
        match self.file.get() {
            Some(file) => Ok(file),
            None => tempfile::tempfile_in(folder()).map(|file| self.file.get_or_init(|| file)),
        }
    }
}

enum Page {
    Memory(Vec<f64>),
    /// An offset in the spool's file.
    Disk(u64),
}

/// Numbers that are written once, in order, and then read in any order.
pub(super) struct Column {
    spool: Arc<SpillFile>,
    pages: Vec<Page>,
    /// The page that is being filled.
    open: Vec<f64>,
}

impl Column {
    pub fn new() -> Self {
        Self { spool: SpillFile::shared(), pages: Vec::new(), open: Vec::new() }
    }

    pub fn extend(&mut self, mut values: &[f64]) {
        while !values.is_empty() {
            let (fitting, rest) = values.split_at(values.len().min(PAGE - self.open.len()));
            self.open.extend_from_slice(fitting);
            values = rest;
            if self.open.len() == PAGE {
                self.close();
            }
        }
    }

    /// Stores the open page. This ends the writing, unless that page is full.
    pub fn close(&mut self) {
        if !self.open.is_empty() {
            self.pages.push(self.spool.keep(mem::take(&mut self.open)));
        }
    }

    /// Copies out the numbers from `start` on. A column that was never written is all zeros.
    pub fn read(&self, mut start: usize, mut values: &mut [f64]) -> io::Result<()> {
        if self.pages.is_empty() {
            values.fill(0.0);
            return Ok(());
        }
        while !values.is_empty() {
            let within = start % PAGE;
            let (part, rest) = values.split_at_mut(values.len().min(PAGE - within));
            match &self.pages[start / PAGE] {
                Page::Memory(page) => part.copy_from_slice(&page[within..][..part.len()]),
                Page::Disk(offset) => {
                    self.spool.open()?.read_exact_at(bytemuck::cast_slice_mut(part), offset + 8 * within as u64)?;
                }
            }
            start += part.len();
            values = rest;
        }
        Ok(())
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        let resident = self.pages.iter().map(|page| if let Page::Memory(values) = page { values.len() } else { 0 });
        self.spool.resident.fetch_sub(resident.sum(), Relaxed);
    }
}
