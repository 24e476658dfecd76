//! ADF, the first container of CGNS.
//!
//! A file is a set of tagged records that point to each other. Counts are in hexadecimal text. So are pointers and
//! dimensions in version A of the format, whereas in version B they are binary.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::rc::Rc;

use super::container::{self, Array, Result, Stored};
use crate::grid::formats::encoding::Encoding;
use crate::grid::formats::input::{Input, unreadable};

/// A pointer is the number of a block of this length, and an offset into it.
const BLOCK: u64 = 4096;
/// The lengths of a pointer, of a record's tag and the pointer to its end, and of an entry for a child.
const POINTER: usize = 12;
const OPENING: u64 = 16;
const ENTRY: usize = 44;
/// The most values that are read at once.
const BATCH: u64 = 1 << 13;

/// The fields of the file's header.
const VERSION: usize = 25;
const NUMBER_FORMAT: usize = 100;
const ROOT: usize = 134;
const HEADER_LENGTH: u64 = 186;

/// The fields of a node.
const LABEL: Range<usize> = 36..68;
const CHILD_COUNT: Range<usize> = 68..76;
const CHILDREN: usize = 84;
const DATA_TYPE: Range<usize> = 96..128;
const RANK: Range<usize> = 128..130;
const DIMENSIONS: Range<usize> = 130..226;
const CHUNK_COUNT: Range<usize> = 226..230;
const CHUNKS: usize = 230;
const NODE_LENGTH: u64 = 246;

pub(super) fn is_adf(head: &[u8]) -> bool {
    head.get(4..).is_some_and(|rest| rest.starts_with(b"ADF Database"))
}

/// The root node, and the file's length.
pub(super) fn open(input: &Input) -> Result<(Rc<dyn Stored>, u64)> {
    let header = input.head().get(..HEADER_LENGTH as usize).ok_or("is cut short within its ADF header")?;
    let big_endian = match header[NUMBER_FORMAT] {
        b'B' => true,
        b'L' => false,
        _ => return Err("is an ADF file whose numbers are not IEEE, such as a Cray's; cgnsconvert rewrites it".into()),
    };
    let (bytes, length) = match input.whole() {
        Some(bytes) => (Bytes::Memory(bytes.to_vec()), bytes.len() as u64),
        None => input.unpacked(|path| {
            let file = File::open(path).map_err(unreadable)?;
            let length = file.metadata().map_err(unreadable)?.len();
            Ok((Bytes::Disk(file), length))
        })?,
    };
    let file = Rc::new(Adf { bytes, length, binary: header[VERSION] == b'B', big_endian });
    Ok((AdfNode::at(&file, file.pointer(&header[ROOT..])?)?, length))
}

enum Bytes {
    Memory(Vec<u8>),
    Disk(File),
}

struct Adf {
    bytes: Bytes,
    length: u64,
    binary: bool,
    big_endian: bool,
}

impl Adf {
    fn holds(&self, at: u64, length: u64) -> Result<()> {
        match at.checked_add(length) {
            Some(end) if end <= self.length => Ok(()),
            _ => Err(format!("the file is cut short or damaged: it promises {length} bytes from byte {at} on")),
        }
    }

    fn read(&self, at: u64, length: u64) -> Result<Vec<u8>> {
        self.holds(at, length)?;
        match &self.bytes {
            Bytes::Memory(bytes) => Ok(bytes[at as usize..][..length as usize].to_vec()),
            Bytes::Disk(file) => {
                let mut bytes = vec![0; length as usize];
                file.read_exact_at(&mut bytes, at).map_err(unreadable)?;
                Ok(bytes)
            }
        }
    }

    /// The start of a record that must have this tag.
    fn record(&self, at: u64, tag: &str, length: u64) -> Result<Vec<u8>> {
        let tagged = Some(self.read(at, length)?).filter(|bytes| bytes[..4].eq_ignore_ascii_case(tag.as_bytes()));
        tagged.ok_or(format!("the file is damaged: the tag {tag} is not at byte {at}"))
    }

    /// A dimension, or half a pointer.
    fn number(&self, field: &[u8]) -> Result<u64> {
        let push = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        match (self.binary, self.big_endian) {
            (false, _) => hexadecimal(field),
            (true, true) => Ok(field.iter().fold(0, push)),
            (true, false) => Ok(field.iter().rev().fold(0, push)),
        }
    }

    /// The pointer at the start of `bytes`.
    fn pointer(&self, bytes: &[u8]) -> Result<u64> {
        Ok(self.number(&bytes[..8])?.saturating_mul(BLOCK).saturating_add(self.number(&bytes[8..POINTER])?))
    }

    /// Where the data of one chunk lies.
    fn chunk(&self, at: u64) -> Result<Range<u64>> {
        let end = self.pointer(&self.record(at, "DaTa", OPENING)?[4..])?;
        self.record(end, "dEnD", 4)?;
        Ok(at + OPENING..end.max(at + OPENING))
    }
}

fn hexadecimal(field: &[u8]) -> Result<u64> {
    let number = str::from_utf8(field).ok().and_then(|digits| u64::from_str_radix(digits, 16).ok());
    number.ok_or_else(|| format!("the file is damaged: {:?} is not a number", String::from_utf8_lossy(field)))
}

struct AdfNode {
    file: Rc<Adf>,
    header: Vec<u8>,
    members: Vec<(String, u64)>,
}

impl AdfNode {
    fn at(file: &Rc<Adf>, at: u64) -> Result<Rc<dyn Stored>> {
        let header = file.record(at, "NoDe", NODE_LENGTH)?;
        let mut members = Vec::new();
        if let count @ 1.. = hexadecimal(&header[CHILD_COUNT])? {
            let table = file.record(file.pointer(&header[CHILDREN..])?, "SNTb", OPENING + count * ENTRY as u64)?;
            for entry in table[OPENING as usize..].chunks(ENTRY) {
                let (name, pointer) = entry.split_at(ENTRY - POINTER);
                members.push((container::name(name), file.pointer(pointer)?));
            }
        }
        Ok(Rc::new(Self { file: file.clone(), header, members }))
    }

    fn data_type(&self) -> String {
        container::name(&self.header[DATA_TYPE]).to_uppercase()
    }

    /// Data that has grown is in several chunks, which a table lists by their starts and ends.
    fn chunks(&self) -> Result<Vec<Range<u64>>> {
        let (file, at) = (&self.file, self.file.pointer(&self.header[CHUNKS..])?);
        match hexadecimal(&self.header[CHUNK_COUNT])? {
            0 => Ok(Vec::new()),
            1 => Ok(vec![file.chunk(at)?]),
            count => {
                let table = file.record(at, "DCtb", OPENING + count * 2 * POINTER as u64)?;
                table[OPENING as usize..].chunks(2 * POINTER).map(|ends| file.chunk(file.pointer(ends)?)).collect()
            }
        }
    }
}

impl Stored for AdfNode {
    fn members(&self) -> &[(String, u64)] {
        &self.members
    }

    fn open(&self, member: &(String, u64)) -> Result<Rc<dyn Stored>> {
        Self::at(&self.file, member.1)
    }

    fn label(&self) -> Result<String> {
        Ok(container::name(&self.header[LABEL]))
    }

    fn link(&self) -> Result<Option<(String, String)>> {
        if self.data_type() != "LK" {
            return Ok(None);
        }
        let target = container::text(&*self.array()?.ok_or("the link is empty")?)?;
        let (file, path) = target.split_once('>').unwrap_or(("", &target));
        Ok(Some((file.into(), path.into())))
    }

    fn array(&self) -> Result<Option<Box<dyn Array + '_>>> {
        let (real, width) = match self.data_type().as_str() {
            "MT" => return Ok(None),
            "C1" | "B1" | "LK" => (false, 1),
            "I4" | "U4" => (false, 4),
            "I8" | "U8" => (false, 8),
            "R4" => (true, 4),
            "R8" => (true, 8),
            other => return Err(format!("its data is of type {other:?}, which a grid has no use for")),
        };
        let fields = self.header[DIMENSIONS].chunks(8).take(hexadecimal(&self.header[RANK])? as usize);
        let shape: Vec<usize> = fields.map(|field| Ok(self.file.number(field)? as usize)).collect::<Result<_>>()?;
        let bytes = shape.iter().fold(width as u64, |bytes, &count| bytes.saturating_mul(count as u64));
        let chunks = self.chunks()?;
        let held = chunks.iter().map(|chunk| chunk.end - chunk.start).sum::<u64>().min(self.file.length);
        if bytes > held {
            return Err(format!("it promises {bytes} bytes of data, but the file holds {held}"));
        }
        let encoding = Encoding { real, width, big_endian: self.file.big_endian };
        Ok(Some(Box::new(Data { file: &self.file, shape, bytes, encoding, chunks })))
    }
}

struct Data<'a> {
    file: &'a Adf,
    shape: Vec<usize>,
    bytes: u64,
    encoding: Encoding,
    chunks: Vec<Range<u64>>,
}

impl Array for Data<'_> {
    fn shape(&self) -> Vec<usize> {
        self.shape.clone()
    }

    fn bytes(&self) -> u64 {
        self.bytes
    }

    fn read(&self, sink: &mut dyn FnMut(&[f64])) -> Result<()> {
        let (width, mut left) = (self.encoding.width, self.bytes);
        let (mut bytes, mut values) = (Vec::new(), Vec::new());
        for mut chunk in self.chunks.iter().cloned() {
            while let length @ 1.. = left.min(chunk.end - chunk.start).min(BATCH * width as u64) {
                // A chunk may end within a value.
                bytes.extend(self.file.read(chunk.start, length)?);
                values.resize(bytes.len() / width, 0.0);
                self.encoding.decode(&bytes, &mut values);
                sink(&values);
                bytes.drain(..values.len() * width);
                (chunk.start, left) = (chunk.start + length, left - length);
            }
        }
        Ok(())
    }
}
