//! Plot3D in binary: a plain stream, or the same bytes in Fortran's unformatted records.

use std::ops::Range;

use super::layout::{Layout, Medium, Values};
use crate::grid::Block;

pub(super) fn parse(mut bytes: Vec<u8>) -> Result<Vec<Block>, String> {
    // The file starts with a count or a length, which is taken to be the smaller of its two readings.
    let first = *bytes.first_chunk().ok_or("is too short to be a Plot3D grid")?;
    let big_endian = u32::from_be_bytes(first) < u32::from_le_bytes(first);
    let (records, end) = records(&bytes, big_endian);
    let unformatted = end == bytes.len();
    let starts_with_count = unformatted.then(|| records[0].len() == 4);
    if unformatted {
        join(&mut bytes, &records);
    }

    let medium = Medium { length: bytes.len(), unit: "bytes", integer: 4, reals: &[8, 4], starts_with_count };
    let integers = bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(little(word, big_endian)));
    match Layout::find(integers.map_while(|size| usize::try_from(size).ok().filter(|&size| size > 0)), &medium) {
        Ok(layout) => layout.read(&mut Numbers { bytes: &bytes, big_endian, single: layout.real == 4 }),
        Err(_) if !unformatted && !records.is_empty() => Err(format!(
            "is cut short or damaged: Fortran record {}, at byte {end}, promises more than the file holds or has \
             unequal length marks",
            records.len() + 1
        )),
        Err(problem) => Err(problem),
    }
}

/// A number's bytes in little-endian order.
#[inline]
fn little<const N: usize>(mut bytes: [u8; N], big_endian: bool) -> [u8; N] {
    if big_endian {
        bytes.reverse();
    }
    bytes
}

/// The contents of the well-formed Fortran records at the start of a file, and where those records end.
///
/// A record has its length before and after it. The pieces of a record over 2 GiB have negative lengths.
fn records(bytes: &[u8], big_endian: bool) -> (Vec<Range<usize>>, usize) {
    let mark = |at: usize| {
        let length = i32::from_le_bytes(little(*bytes.get(at..)?.first_chunk()?, big_endian));
        Some(length.unsigned_abs() as usize).filter(|&length| length > 0)
    };
    let (mut records, mut end) = (Vec::new(), 0);
    while let Some(length) = mark(end).filter(|&length| mark(end + 4 + length) == Some(length)) {
        records.push(end + 4..end + 4 + length);
        end += length + 8;
    }
    (records, end)
}

/// Leaves only the records' contents.
fn join(bytes: &mut Vec<u8>, records: &[Range<usize>]) {
    let mut length = 0;
    for record in records {
        bytes.copy_within(record.clone(), length);
        length += record.len();
    }
    bytes.truncate(length);
}

struct Numbers<'a> {
    bytes: &'a [u8],
    big_endian: bool,
    single: bool,
}

impl Numbers<'_> {
    #[inline]
    fn take<const N: usize>(&mut self) -> Result<[u8; N], String> {
        let (word, rest) = self.bytes.split_first_chunk().ok_or("ends early")?;
        self.bytes = rest;
        Ok(little(*word, self.big_endian))
    }
}

impl Values for Numbers<'_> {
    #[inline]
    fn real(&mut self) -> Result<f64, String> {
        Ok(if self.single { f32::from_le_bytes(self.take()?).into() } else { f64::from_le_bytes(self.take()?) })
    }

    fn integer(&mut self) -> Result<i64, String> {
        Ok(i32::from_le_bytes(self.take()?).into())
    }
}
