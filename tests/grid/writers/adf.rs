//! A CGNS tree as ADF.

use super::cgns::{Data, Node, Style};

const HEADER: usize = 186;

pub fn file(root: &Node, style: Style) -> Vec<u8> {
    let mut writer = Writer { bytes: vec![0; HEADER], style };
    let free = writer.add(&[b"fCbt", &writer.pointer(None).repeat(6), b"Fcte"]);
    let root = writer.node(root);
    let start = format!(
        "@(#)ADF Database Version {}>AdF0{:28}AdF1{:28}AdF2{}LAdF3010204080408080808080808AdF4",
        if style.old { "A02011" } else { "B02012" },
        "",
        "",
        if style.big_endian { 'B' } else { 'L' }
    );
    let pointers = [Some(root), Some(writer.bytes.len() - 1), Some(free), None].map(|at| writer.pointer(at));
    writer.bytes[..HEADER].copy_from_slice(&[start.as_bytes(), &pointers.concat(), b"AdF5"].concat());
    writer.bytes
}

struct Writer {
    bytes: Vec<u8>,
    style: Style,
}

fn padded(text: &str) -> Vec<u8> {
    text.bytes().chain([b' '; 32]).take(32).collect()
}

impl Writer {
    fn add(&mut self, parts: &[&[u8]]) -> usize {
        let at = self.bytes.len();
        self.bytes.extend(parts.concat());
        at
    }

    fn ordered(&self, little: &[u8]) -> Vec<u8> {
        if self.style.big_endian { little.iter().rev().copied().collect() } else { little.to_vec() }
    }

    fn number(&self, number: usize, width: usize) -> Vec<u8> {
        match self.style.old {
            true => format!("{:0width$X}", number as u32).into(),
            false => self.ordered(&number.to_le_bytes()[..width]),
        }
    }

    fn pointer(&self, at: Option<usize>) -> Vec<u8> {
        let (block, offset) = at.map_or((0, 4096), |at| (at / 4096, at % 4096));
        [self.number(block, 8), self.number(offset, 4)].concat()
    }

    /// Gives where the record starts, and where its closing tag is.
    fn record(&mut self, [opening, closing]: [&str; 2], body: &[u8]) -> [usize; 2] {
        let end = self.bytes.len() + 16 + body.len();
        [self.add(&[opening.as_bytes(), &self.pointer(Some(end)), body, closing.as_bytes()]), end]
    }

    fn encode(&self, data: &Data) -> (Vec<usize>, Vec<u8>) {
        let text = |text: String| (vec![text.len()], text.into_bytes());
        let integer = |value: &i64| self.ordered(&value.to_le_bytes()[..if self.style.long_integers { 8 } else { 4 }]);
        let real = |&value: &f64| match self.style.single_reals {
            true => self.ordered(&(value as f32).to_le_bytes()),
            false => self.ordered(&value.to_le_bytes()),
        };
        match data {
            Data::None => (Vec::new(), Vec::new()),
            Data::Text(words) => text(words.clone()),
            Data::Link(file, path) => text(format!("{file}>{path}")),
            Data::Integers(shape, values) => (shape.clone(), values.iter().flat_map(integer).collect()),
            Data::Reals(shape, values) => (shape.clone(), values.iter().flat_map(real).collect()),
        }
    }

    /// Gives the number of chunks, and where the one chunk or their table is.
    fn data(&mut self, bytes: &[u8]) -> (usize, Option<usize>) {
        let length = if self.style.chunked && bytes.len() > 64 { bytes.len() / 3 + 1 } else { bytes.len().max(1) };
        let chunks: Vec<_> = bytes.chunks(length).map(|chunk| self.record(["DaTa", "dEnD"], chunk)).collect();
        if chunks.len() < 2 {
            return (chunks.len(), chunks.first().map(|chunk| chunk[0]));
        }
        let table: Vec<u8> = chunks.iter().flatten().flat_map(|&at| self.pointer(Some(at))).collect();
        (chunks.len(), Some(self.record(["DCtb", "dcTE"], &table)[0]))
    }

    fn node(&mut self, node: &Node) -> usize {
        let mut table = Vec::new();
        for child in &node.children {
            let at = self.node(child);
            table.extend([padded(&child.name), self.pointer(Some(at))].concat());
        }
        let table = (!table.is_empty()).then(|| self.record(["SNTb", "snTE"], &table)[0]);
        let (shape, bytes) = self.encode(&node.data);
        let (chunks, data) = self.data(&bytes);
        let dimensions: Vec<u8> = (0..12).flat_map(|n| self.number(*shape.get(n).unwrap_or(&0), 8)).collect();
        self.add(&[
            b"NoDe",
            &padded(&node.name),
            &padded(&node.label),
            format!("{0:08X}{0:08X}", node.children.len()).as_bytes(),
            &self.pointer(table),
            &padded(self.style.data_type(&node.data)),
            format!("{:02X}", shape.len()).as_bytes(),
            &dimensions,
            format!("{chunks:04X}").as_bytes(),
            &self.pointer(data),
            b"TaiL",
        ])
    }
}
