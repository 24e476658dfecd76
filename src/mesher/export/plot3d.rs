//! Multi-block Plot3D with 8-byte reals: text, or little-endian Fortran records.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::grid::Block;

/// The longest piece of a record that Fortran compilers write.
const LONGEST_PIECE: usize = (1 << 31) - 9;

/// Holds one plane of nodes at a time.
pub fn write(blocks: &[Block], text: bool, out: &mut dyn Write, interrupt: &AtomicBool) -> io::Result<()> {
    let dimensions = blocks[0].dimensions();
    let sizes = blocks.iter().map(|block| block.size()[..dimensions].to_vec());
    if text {
        writeln!(out, "{}", blocks.len())?;
        for size in sizes {
            writeln!(out, "{}", size.iter().map(usize::to_string).collect::<Vec<_>>().join(" "))?;
        }
    } else {
        for numbers in [vec![blocks.len()], sizes.flatten().collect()] {
            let bytes: Vec<u8> = numbers.iter().flat_map(|&number| (number as i32).to_le_bytes()).collect();
            Record::new(bytes.len(), LONGEST_PIECE).write(&bytes, out)?;
        }
    }
    for block in blocks {
        let [ni, nj, nk] = block.size();
        let mut record = Record::new(8 * dimensions * ni * nj * nk, LONGEST_PIECE);
        for (coordinate, slab) in (0..dimensions).flat_map(|axis| block.node_slabs().map(move |slab| (axis, slab))) {
            if interrupt.load(Ordering::Relaxed) {
                return Err(io::Error::other("interrupted"));
            }
            let values: Vec<f64> = block.read(slab)?.iter().map(|node| node[coordinate]).collect();
            if text {
                values.chunks(4).try_for_each(|values| write_line(values, out))?;
            } else {
                record.write(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(), out)?;
            }
        }
    }
    Ok(())
}

/// Each number has the fewest digits that read back exactly.
fn write_line(values: &[f64], out: &mut dyn Write) -> io::Result<()> {
    values.iter().try_for_each(|value| write!(out, " {value:e}"))?;
    writeln!(out)
}

/// A Fortran record of known length. Each piece has its length before and after it: negative before if another piece
/// follows, and negative after if another went first.
struct Record {
    length: usize,
    longest_piece: usize,
    written: usize,
}

impl Record {
    fn new(length: usize, longest_piece: usize) -> Self {
        Self { length, longest_piece, written: 0 }
    }

    fn write(&mut self, mut bytes: &[u8], out: &mut dyn Write) -> io::Result<()> {
        while !bytes.is_empty() {
            let start = self.written - self.written % self.longest_piece;
            let end = self.length.min(start + self.longest_piece);
            let mark = |negative: bool| ((end - start) as i32 * if negative { -1 } else { 1 }).to_le_bytes();
            if self.written == start {
                out.write_all(&mark(end < self.length))?;
            }
            let (now, later) = bytes.split_at(bytes.len().min(end - self.written));
            out.write_all(now)?;
            (self.written, bytes) = (self.written + now.len(), later);
            if self.written == end {
                out.write_all(&mark(start > 0))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Record;

    #[test]
    fn a_long_record_is_written_in_marked_pieces() {
        let (mut record, mut out) = (Record::new(7, 3), Vec::new());
        for bytes in [&b"ab"[..], b"cdefg"] {
            record.write(bytes, &mut out).unwrap();
        }
        let piece =
            |before: i32, bytes: &[u8], after: i32| [&before.to_le_bytes(), bytes, &after.to_le_bytes()].concat();
        assert_eq!(out, [piece(-3, b"abc", 3), piece(-3, b"def", -3), piece(1, b"g", -1)].concat());
    }
}
