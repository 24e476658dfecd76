//! A CGNS tree as HDF5.

use std::fs;

use hdf5::types::FixedAscii;
use hdf5::{Group, H5Type};
use tempfile::NamedTempFile;

use super::cgns::{Data, Node, Style};

/// A node that HDF5 cannot hold, such as a second one of the same name, is left out or left incomplete.
pub fn file(root: &Node, style: Style) -> Vec<u8> {
    let path = NamedTempFile::new().unwrap().into_temp_path();
    let mut options = hdf5::File::with_options();
    options.with_fapl(|access| if style.old { access.libver_earliest() } else { access.libver_v18() });
    options.with_fapl(|access| access.file_locking(false)).with_fcpl(|creation| creation.obj_track_times(false));
    let file = options.create(&path).unwrap();
    text(&file, if style.old { " version" } else { " hdf5version" }, "HDF5 Version 1.8.0").unwrap();
    fill(&file, root, style).unwrap_or_default();
    file.close().unwrap();
    fs::read(path).unwrap()
}

fn fill(group: &Group, node: &Node, style: Style) -> hdf5::Result<()> {
    for (key, value) in [("name", &node.name[..]), ("label", &node.label), ("type", style.data_type(&node.data))] {
        let value = FixedAscii::<33>::from_ascii(value).map_err(|error| error.to_string())?;
        group.new_attr::<FixedAscii<33>>().create(key)?.write_scalar(&value)?;
    }
    match &node.data {
        Data::None => {}
        Data::Text(words) => text(group, " data", words)?,
        Data::Integers(shape, values) if style.long_integers => array::<i64, _>(group, shape, values, style)?,
        Data::Integers(shape, values) => array::<i32, _>(group, shape, values, style)?,
        Data::Reals(shape, values) if style.single_reals => array::<f32, _>(group, shape, values, style)?,
        Data::Reals(shape, values) => array::<f64, _>(group, shape, values, style)?,
        Data::Link(file, path) => {
            text(group, " path", &format!("{path}\0"))?;
            if file.is_empty() {
                group.link_soft(path, " link")?;
            } else {
                text(group, " file", &format!("{file}\0"))?;
                group.link_external(file, path, " link")?;
            }
        }
    }
    for child in &node.children {
        let created = group.create_group_builder().obj_track_times(false).create(child.name.as_str());
        created.and_then(|group| fill(&group, child, style)).unwrap_or_default();
    }
    Ok(())
}

fn text(group: &Group, name: &str, words: &str) -> hdf5::Result<()> {
    let codes: Vec<i8> = words.bytes().map(u8::cast_signed).collect();
    group.new_dataset::<i8>().obj_track_times(false).shape([codes.len()]).create(name)?.write_raw(&codes)
}

/// With no values, the dataset is declared but takes no room.
fn array<Stored: H5Type, T: H5Type>(group: &Group, shape: &[usize], values: &[T], style: Style) -> hdf5::Result<()> {
    let shape: Vec<usize> = if style.old { shape.to_vec() } else { shape.iter().rev().copied().collect() };
    let mut builder = group.new_dataset::<Stored>().obj_track_times(false);
    if style.chunked && shape.len() > 1 {
        builder = builder.chunk(shape.iter().map(|length| length.div_ceil(2).min(99)).collect::<Vec<_>>()).deflate(1);
    }
    let dataset = builder.shape(shape).create(" data")?;
    if values.is_empty() { Ok(()) } else { dataset.write_raw(values) }
}
