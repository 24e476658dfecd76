//! Writers of the formats that Fulmar reads, which share no code with it.

pub mod adf;
pub mod cgns;
pub mod hdf;
pub mod plot3d;

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use tempfile::NamedTempFile;

pub fn saved(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
