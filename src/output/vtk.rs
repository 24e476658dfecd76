//! VTK's XML formats, with arrays appended as raw bytes.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use bytemuck::Pod;

use crate::grid::Point;

const BYTE_ORDER: &str = if cfg!(target_endian = "big") { "BigEndian" } else { "LittleEndian" };

/// Elements computed between writes: few enough to stay in the cache, enough to make a system call cheap.
const CHUNK: usize = 1 << 15;

/// What an array can hold. Every component takes eight bytes.
pub(super) trait Element: Pod {
    const TYPE: &str;
}

impl Element for f64 {
    const TYPE: &str = "Float64";
}

impl Element for Point {
    const TYPE: &str = "Float64";
}

impl Element for i64 {
    const TYPE: &str = "Int64";
}

type WriteValues<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + 'a>;

/// A named array whose values are computed as they are written.
pub(super) struct Array<'a> {
    attributes: String,
    bytes: u64,
    write: WriteValues<'a>,
}

impl<'a> Array<'a> {
    pub fn new<T: Element>(name: &str, count: usize, value: impl Fn(usize) -> T + 'a) -> Self {
        let write = move |out: &mut dyn Write| {
            let mut chunk = Vec::with_capacity(count.min(CHUNK));
            (0..count).step_by(CHUNK).try_for_each(|start| {
                chunk.clear();
                chunk.extend((start..count.min(start + CHUNK)).map(&value));
                out.write_all(bytemuck::cast_slice(&chunk))
            })
        };
        Self {
            attributes: format!(r#"type="{}" Name="{name}" NumberOfComponents="{}""#, T::TYPE, size_of::<T>() / 8),
            bytes: (count * size_of::<T>()) as u64,
            write: Box::new(write),
        }
    }

    pub fn of<T: Element>(name: &str, values: &'a [T]) -> Self {
        Self::new(name, values.len(), |index| values[index])
    }
}

/// A file of one piece.
pub(super) struct DataSet<'a> {
    /// Such as `StructuredGrid`.
    pub kind: &'static str,
    pub attributes: String,
    pub piece_attributes: String,
    /// Such as `Points` and `CellData`, each with its arrays.
    pub sections: Vec<(&'static str, Vec<Array<'a>>)>,
}

impl DataSet<'_> {
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let Self { kind, attributes, piece_attributes, sections } = self;
        let mut out = BufWriter::new(File::create(path)?);
        writeln!(out, "{}\n<{kind} {attributes}>\n<Piece {piece_attributes}>", opening(kind))?;
        let mut offset = 0;
        for (section, arrays) in sections {
            writeln!(out, "<{section}>")?;
            for array in arrays {
                writeln!(out, r#"  <DataArray {} format="appended" offset="{offset}"/>"#, array.attributes)?;
                offset += size_of::<u64>() as u64 + array.bytes;
            }
            writeln!(out, "</{section}>")?;
        }
        write!(out, "</Piece>\n</{kind}>\n<AppendedData encoding=\"raw\">\n_")?;
        for array in sections.iter().flat_map(|(_, arrays)| arrays) {
            out.write_all(&array.bytes.to_ne_bytes())?;
            (array.write)(&mut out)?;
        }
        writeln!(out, "\n</AppendedData>\n</VTKFile>")?;
        out.flush()
    }
}

/// A data set's name and its file.
pub(super) type Listing = (String, String);

/// The text of a `.vtm` file that lists other files in named groups.
pub(super) fn multiblock(groups: &[(&str, Vec<Listing>)]) -> String {
    let mut text = opening("vtkMultiBlockDataSet") + "\n<vtkMultiBlockDataSet>\n";
    for (index, (group, listings)) in groups.iter().enumerate() {
        text += &format!("<Block index=\"{index}\" name=\"{group}\">\n");
        for (index, (name, file)) in listings.iter().enumerate() {
            // XML cannot hold control characters, even escaped.
            let name = quick_xml::escape::escape(name.replace(char::is_control, " "));
            text += &format!("  <DataSet index=\"{index}\" name=\"{name}\" file=\"{file}\"/>\n");
        }
        text += "</Block>\n";
    }
    text + "</vtkMultiBlockDataSet>\n</VTKFile>\n"
}

fn opening(kind: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"{kind}\" version=\"1.0\" byte_order=\"{BYTE_ORDER}\" \
         header_type=\"UInt64\">"
    )
}
