//! Plot3D in binary: a plain stream, or the same bytes in Fortran's unformatted records.

use std::io::{self, Read};
use std::iter;

use super::layout::{Header, Storage, Values};
use crate::grid::Block;
use crate::grid::formats::encoding::Encoding;
use crate::grid::formats::input::{Input, unreadable};

pub(super) fn parse(input: &Input) -> Result<Vec<Block>, String> {
    // The file starts with a count or a length, which is taken to be the smaller of its two readings.
    let first = *input.head().first_chunk().ok_or("is too short to be a Plot3D grid")?;
    let big_endian = u32::from_be_bytes(first) < u32::from_le_bytes(first);
    let plain = header(input.head(), big_endian);
    let marked = header(Records::new(input.head(), big_endian), big_endian);

    // Records of one number each would be two thirds marks.
    let longest = plain.longest().max(3 * marked.longest()) as u64 + 1;
    let mut records = Records::new(input.stream().map_err(unreadable)?.take(longest), big_endian);
    let contents = io::copy(&mut records, &mut io::sink()).map_err(unreadable)? as usize;
    io::copy(&mut records.bytes, &mut io::sink()).map_err(unreadable)?;
    let length = longest - records.bytes.limit();
    let unformatted = records.sound_length == length || length == longest && records.sound > 0;

    let stream = input.stream().map_err(unreadable)?;
    let (layout, bytes): (_, Box<dyn Read>) = if unformatted {
        let starts_with_count = integer(&mut &first[..], big_endian).is_ok_and(|length| length == 4);
        let contents = if length == longest { usize::MAX } else { contents };
        (marked.choose(contents, Some(starts_with_count)), Box::new(Records::new(stream, big_endian)))
    } else {
        (plain.choose(length as usize, None), stream)
    };
    match layout {
        Ok(layout) => {
            let encoding = Encoding { real: true, width: layout.real, big_endian };
            layout.read(&mut Numbers { bytes, encoding, buffer: Vec::new() })
        }
        Err(_) if !unformatted && records.sound > 0 => Err(format!(
            "is cut short or damaged: Fortran record {}, at byte {}, promises more than the file holds or has \
             unequal length marks",
            records.sound + 1,
            records.sound_length
        )),
        Err(problem) => Err(problem),
    }
}

fn header(mut bytes: impl Read, big_endian: bool) -> Header {
    let sizes = iter::from_fn(|| usize::try_from(integer(&mut bytes, big_endian).ok()?).ok().filter(|&size| size > 0));
    Header::new(sizes, Storage { unit: "bytes", integer: 4, reals: &[8, 4] })
}

fn integer(bytes: &mut impl Read, big_endian: bool) -> io::Result<i32> {
    let mut word = [0; 4];
    bytes.read_exact(&mut word)?;
    Ok(if big_endian { i32::from_be_bytes(word) } else { i32::from_le_bytes(word) })
}

/// The contents of the Fortran records at the start of a file, up to the first that is not well formed.
///
/// A record has its length before and after it. The pieces of a record over 2 GiB have negative lengths.
struct Records<R> {
    bytes: R,
    big_endian: bool,
    /// The length of the open record, and what is left of it.
    length: usize,
    left: usize,
    /// The records that have ended well, and their length with their marks.
    sound: usize,
    sound_length: u64,
    ended: bool,
}

impl<R: Read> Records<R> {
    fn new(bytes: R, big_endian: bool) -> Self {
        Self { bytes, big_endian, length: 0, left: 0, sound: 0, sound_length: 0, ended: false }
    }

    /// Zero if there is none.
    fn mark(&mut self) -> io::Result<usize> {
        match integer(&mut self.bytes, self.big_endian) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(0),
            mark => Ok(mark?.unsigned_abs() as usize),
        }
    }

    /// Closes the open record, and opens the next if both are well formed.
    fn advance(&mut self) -> io::Result<bool> {
        if self.length > 0 {
            if self.mark()? != self.length {
                return Ok(false);
            }
            self.sound += 1;
            self.sound_length += self.length as u64 + 8;
        }
        self.length = self.mark()?;
        self.left = self.length;
        Ok(self.length > 0)
    }
}

impl<R: Read> Read for Records<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left == 0 && !self.ended {
            self.ended = !self.advance()?;
        }
        let wanted = self.left.min(buffer.len());
        let count = self.bytes.read(&mut buffer[..wanted])?;
        self.left -= count;
        Ok(count)
    }
}

struct Numbers<R> {
    bytes: R,
    encoding: Encoding,
    buffer: Vec<u8>,
}

impl<R: Read> Values for Numbers<R> {
    fn reals(&mut self, values: &mut [f64]) -> Result<(), String> {
        self.buffer.resize(values.len() * self.encoding.width, 0);
        self.bytes.read_exact(&mut self.buffer).map_err(unreadable)?;
        self.encoding.decode(&self.buffer, values);
        Ok(())
    }

    fn integer(&mut self) -> Result<i64, String> {
        integer(&mut self.bytes, self.encoding.big_endian).map(i64::from).map_err(unreadable)
    }
}
