//! Base64 text at a fixed place in a file, written as its bytes arrive.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use base64::Engine;
use rayon::prelude::*;

/// Three bytes make four characters.
const GROUP: usize = 3;
/// Bytes that one thread encodes at a time, so that their text stays in its cache.
const CHUNK: usize = GROUP << 16;

pub(super) struct Base64Stream {
    /// In the file: the place of the next character, and the end of the last.
    next: u64,
    end: u64,
    /// How many bytes are still to come.
    missing: u64,
    /// Less than a group.
    pending: Vec<u8>,
}

impl Base64Stream {
    /// For so many bytes in all.
    pub fn new(start: u64, bytes: u64) -> Self {
        Self { next: start, end: start + characters(bytes), missing: bytes, pending: Vec::new() }
    }

    pub fn end(&self) -> u64 {
        self.end
    }

    pub fn write(&mut self, file: &File, bytes: &[u8]) -> io::Result<()> {
        self.missing = self.missing.checked_sub(bytes.len() as u64).expect("a stream gets the bytes that it expects");
        let (completing, rest) = bytes.split_at(bytes.len().min((GROUP - self.pending.len()) % GROUP));
        let (groups, left) = rest.split_at(rest.len() - rest.len() % GROUP);
        self.pending.extend(completing);
        if self.pending.len() == GROUP {
            self.flush(file)?;
        }
        self.encode(file, groups)?;
        self.pending.extend(left);
        if self.missing == 0 { self.flush(file) } else { Ok(()) }
    }

    fn flush(&mut self, file: &File) -> io::Result<()> {
        let pending = std::mem::take(&mut self.pending);
        self.encode(file, &pending)
    }

    /// Only the stream's last bytes may be short of a group.
    fn encode(&mut self, file: &File, bytes: &[u8]) -> io::Result<()> {
        let (start, engine) = (self.next, engine());
        self.next += characters(bytes.len() as u64);
        bytes.par_chunks(CHUNK).enumerate().try_for_each_init(String::new, |text, (number, chunk)| {
            text.clear();
            engine.encode_string(chunk, text);
            file.write_all_at(text.as_bytes(), start + characters((number * CHUNK) as u64))
        })
    }
}

fn characters(bytes: u64) -> u64 {
    4 * bytes.div_ceil(GROUP as u64)
}

fn engine() -> impl Engine {
    cfg_select! {
        any(target_arch = "x86_64", target_arch = "aarch64") => {
            base64::engine::Simd::standard(base64::engine::general_purpose::PAD)
        }
        _ => base64::prelude::BASE64_STANDARD,
    }
}

#[cfg(test)]
mod tests {
    use base64::prelude::BASE64_STANDARD;

    use super::*;

    #[test]
    fn the_text_does_not_depend_on_how_the_bytes_arrive() {
        let (mut random, folder) = (fastrand::Rng::with_seed(1), tempfile::tempdir().unwrap());
        for (length, longest) in (1..40).map(|length| (length, 5)).chain([(5 * CHUNK + 1, 3 * CHUNK)]) {
            let (path, bytes) = (folder.path().join("text"), Vec::from_iter((0..length).map(|_| random.u8(..))));
            let (file, mut stream) = (File::create(&path).unwrap(), Base64Stream::new(7, length as u64));
            let mut rest = &bytes[..];
            while !rest.is_empty() {
                stream.write(&file, rest.split_off(..random.usize(..longest).min(rest.len())).unwrap()).unwrap();
            }
            let text = std::fs::read(&path).unwrap();
            assert!(text[7..] == *BASE64_STANDARD.encode(&bytes).as_bytes(), "{length} bytes");
            assert_eq!(text.len() as u64, stream.end());
        }
    }
}
