//! A file that may be gzipped, and may be too large to hold.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

/// A file shorter than this, once unpacked, is held whole.
const HEAD: usize = 16 << 20;
const BUFFER: usize = 1 << 16;

pub(super) fn unreadable(error: io::Error) -> String {
    format!("cannot be read: {error}")
}

/// A file's bytes, unpacked if they are gzipped, less any byte-order mark.
pub(super) struct Input<'a> {
    path: &'a Path,
    head: Vec<u8>,
}

impl<'a> Input<'a> {
    pub fn open(path: &'a Path) -> io::Result<Self> {
        let mut head = Vec::new();
        unpack(path)?.take(HEAD as u64).read_to_end(&mut head)?;
        Ok(Self { path, head })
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
