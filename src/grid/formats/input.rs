//! A file that may be gzipped, and may be too large to hold.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use tempfile::NamedTempFile;

use crate::grid::store;

/// A file shorter than this, once unpacked, is held whole.
const HEAD: usize = 16 << 20;
const BUFFER: usize = 1 << 16;
/// A gzipped file is unpacked to disk up to this many bytes, or this many times its own length if that is more.
const UNPACKED: u64 = 256 << 20;
const EXPANSION: u64 = 100;

pub(crate) fn unreadable(error: io::Error) -> String {
    format!("cannot be read: {error}")
}

/// A file's bytes, unpacked if they are gzipped, less any byte-order mark.
pub(crate) struct Input<'a> {
    path: &'a Path,
    head: Vec<u8>,
}

impl<'a> Input<'a> {
    pub fn open(path: &'a Path) -> io::Result<Self> {
        let mut head = Vec::new();
        unpack(path)?.take(HEAD as u64).read_to_end(&mut head)?;
        Ok(Self { path, head })
    }

    pub fn path(&self) -> &Path {
        self.path
    }

    /// The first megabytes.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// All the bytes, if they are few.
    pub fn whole(&self) -> Option<&[u8]> {
        (self.head.len() < HEAD).then_some(&self.head)
    }

    pub fn text(&self) -> Result<Cow<'_, str>, String> {
        let bytes = self.whole().ok_or_else(|| format!("is longer than the limit of {} MiB", HEAD >> 20))?;
        Ok(String::from_utf8_lossy(bytes))
    }

    /// All the bytes, from the start.
    pub fn stream(&self) -> io::Result<Box<dyn BufRead + '_>> {
        match self.whole() {
            Some(bytes) => Ok(Box::new(bytes)),
            None => unpack(self.path),
        }
    }

    /// Lets `open` have a plain file of the bytes. If that is a temporary copy, it has no name afterwards.
    pub fn unpacked<T>(&self, open: impl FnOnce(&Path) -> Result<T, String>) -> Result<T, String> {
        let (mut start, metadata) = ([0; 4], self.path.metadata().map_err(unreadable)?);
        let plain =
            metadata.is_file() && File::open(self.path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
        if plain && self.head.starts_with(&start) {
            return open(self.path);
        }
        let (folder, most) = (store::folder(), UNPACKED.max(metadata.len().saturating_mul(EXPANSION)));
        let failed = |error| format!("cannot be unpacked into {} (set by TMPDIR): {error}", folder.display());
        let mut copy = NamedTempFile::new_in(&folder).map_err(failed)?;
        let length = self.stream().and_then(|bytes| io::copy(&mut bytes.take(most + 1), &mut copy)).map_err(failed)?;
        if length > most {
            return Err(format!(
                "unpacks to over {EXPANSION} times its length; if it really is a grid, gunzip it first"
            ));
        }
        open(copy.path())
    }
}

fn unpack<'a>(path: &Path) -> io::Result<Box<dyn BufRead + 'a>> {
    let mut stream: Box<dyn BufRead> = Box::new(BufReader::with_capacity(BUFFER, File::open(path)?));
    if stream.fill_buf()?.starts_with(&[0x1f, 0x8b, 0x08]) {
        stream = Box::new(BufReader::with_capacity(BUFFER, MultiGzDecoder::new(stream)));
    }
    if stream.fill_buf()?.starts_with("\u{feff}".as_bytes()) {
        stream.consume(3);
    }
    Ok(stream)
}
