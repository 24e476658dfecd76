//! VTK's XML formats, with each array inline, in base64.
//!
//! Raw appended arrays would be a quarter smaller, but are not XML: with Expat 2.6, or an older one that has its fixes,
//! ParaView 5.11 cannot read them (VTK issue 19258).

use std::collections::HashMap;
use std::fs::File;
use std::hash::Hash;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use bytemuck::Pod;

use super::base64_stream::Base64Stream;
use crate::grid::Point;

const BYTE_ORDER: &str = if cfg!(target_endian = "big") { "BigEndian" } else { "LittleEndian" };

/// What an array can hold.
pub(super) trait Element: Pod {
    const TYPE: &str;
}

impl Element for f64 {
    const TYPE: &str = "Float64";
}

impl Element for f32 {
    const TYPE: &str = "Float32";
}

impl Element for i64 {
    const TYPE: &str = "Int64";
}

/// A named array, without its values.
pub(super) struct Array {
    attributes: String,
    bytes: u64,
}

impl Array {
    /// Of so many items, each of `width` components.
    pub fn new<T: Element>(name: &str, count: usize, width: usize) -> Self {
        Self {
            attributes: format!(r#"type="{}" Name="{name}" NumberOfComponents="{width}""#, T::TYPE),
            bytes: (count * width * size_of::<T>()) as u64,
        }
    }
}

/// The place of an array's next values in a file.
pub(super) struct Cursor(Base64Stream);

impl Cursor {
    pub fn write<T: Element>(&mut self, file: &File, values: &[T]) -> io::Result<()> {
        self.0.write(file, bytemuck::cast_slice(values))
    }
}

/// A file of one piece.
pub(super) struct DataSet {
    /// Such as `StructuredGrid`.
    pub kind: &'static str,
    pub attributes: String,
    pub piece_attributes: String,
    /// Such as `Points` and `CellData`, each with its arrays.
    pub sections: Vec<(&'static str, Vec<Array>)>,
}

impl DataSet {
    /// Writes all of the file but its values, and gives a cursor for each array. So the arrays can be filled side by
    /// side.
    pub fn create(&self, path: &Path) -> io::Result<(File, Vec<Cursor>)> {
        let Self { kind, attributes, piece_attributes, sections } = self;
        let (file, mut end, mut cursors) = (File::create(path)?, 0, Vec::new());
        let mut markup = format!("{}\n<{kind} {attributes}>\n<Piece {piece_attributes}>\n", opening(kind));
        for (section, arrays) in sections {
            markup += &format!("<{section}>\n");
            for Array { attributes, bytes } in arrays {
                markup += &format!("<DataArray {attributes} format=\"binary\">\n");
                file.write_all_at(markup.as_bytes(), end)?;
                // An array's length is encoded in one stream with its values.
                let mut stream = Base64Stream::new(end + markup.len() as u64, size_of::<u64>() as u64 + bytes);
                stream.write(&file, &bytes.to_ne_bytes())?;
                (end, markup) = (stream.end(), "\n</DataArray>\n".into());
                cursors.push(Cursor(stream));
            }
            markup += &format!("</{section}>\n");
        }
        file.write_all_at(format!("{markup}</Piece>\n</{kind}>\n</VTKFile>\n").as_bytes(), end)?;
        Ok((file, cursors))
    }
}

/// Polygons or lines, with named arrays.
#[derive(Default)]
pub(super) struct PolyData {
    has_lines: bool,
    points: Vec<Point>,
    connectivity: Vec<i64>,
    offsets: Vec<i64>,
    pub cell_arrays: Vec<(String, Vec<f64>)>,
    pub point_arrays: Vec<(String, Vec<f64>)>,
}

impl PolyData {
    pub fn new(has_lines: bool) -> Self {
        Self { has_lines, ..Self::default() }
    }

    /// Adds a cell. Corners with one key are one point, of which `on_new` is told the first time.
    pub fn add<K: Hash + Eq>(
        &mut self,
        corners: impl Iterator<Item = (K, Point)>,
        numbers: &mut HashMap<K, i64>,
        mut on_new: impl FnMut(&K),
    ) {
        for (key, point) in corners {
            self.connectivity.push(*numbers.entry(key).or_insert_with_key(|key| {
                on_new(key);
                self.points.push(point);
                self.points.len() as i64 - 1
            }));
        }
        self.offsets.push(self.connectivity.len() as i64);
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        let (shape, points, cells) =
            (if self.has_lines { "Lines" } else { "Polys" }, self.points.len(), self.offsets.len());
        let arrays = |arrays: &[(String, Vec<f64>)], count: usize| {
            arrays
                .iter()
                .map(|(name, values)| Array::new::<f64>(name, count, values.len().checked_div(count).unwrap_or(1)))
                .collect()
        };
        let (file, mut cursors) = DataSet {
            kind: "PolyData",
            attributes: String::new(),
            piece_attributes: format!(r#"NumberOfPoints="{points}" NumberOf{shape}="{cells}""#),
            sections: vec![
                ("Points", vec![Array::new::<f64>("points", points, 3)]),
                (
                    shape,
                    vec![
                        Array::new::<i64>("connectivity", self.connectivity.len(), 1),
                        Array::new::<i64>("offsets", cells, 1),
                    ],
                ),
                ("CellData", arrays(&self.cell_arrays, cells)),
                ("PointData", arrays(&self.point_arrays, points)),
            ],
        }
        .create(path)?;
        cursors[0].write(&file, self.points.as_flattened())?;
        cursors[1].write(&file, &self.connectivity)?;
        cursors[2].write(&file, &self.offsets)?;
        let arrays = self.cell_arrays.iter().chain(&self.point_arrays);
        cursors[3..].iter_mut().zip(arrays).try_for_each(|(cursor, (_, values))| cursor.write(&file, values))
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

/// The text of a `.pvd` file that lists other files by their times. Their names must need no escaping.
pub(super) fn collection(files: impl Iterator<Item = (f64, String)>) -> String {
    let entries: String =
        files.map(|(time, file)| format!("  <DataSet timestep=\"{time}\" file=\"{file}\"/>\n")).collect();
    format!("{}\n<Collection>\n{entries}</Collection>\n</VTKFile>\n", opening("Collection"))
}

/// Undoes [`collection`].
pub(super) fn collected(text: &str) -> impl Iterator<Item = (f64, &str)> {
    text.lines().filter_map(|line| {
        let (time, rest) = line.split_once("timestep=\"")?.1.split_once('"')?;
        Some((time.parse().ok()?, rest.split_once("file=\"")?.1.split_once('"')?.0))
    })
}

fn opening(kind: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"{kind}\" version=\"1.0\" byte_order=\"{BYTE_ORDER}\" \
         header_type=\"UInt64\">"
    )
}
