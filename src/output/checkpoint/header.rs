//! All of a checkpoint but its arrays. It has a checksum of its own, so that damage is not taken for another case.

use hdf5::{Group, H5Type};
use serde_json::Value;

use super::Counts;

/// Raised whenever a reader of the last version would misread the file.
pub(super) const FORMAT_VERSION: u32 = 1;
/// Raised whenever the mesher makes other nodes from the same input. A file without it has 1.
pub(super) const MESHER_VERSION: u32 = 2;

/// The datasets of JSON text. They are plain bytes, because HDF5 keeps strings in a heap that has no checksum.
const TEXTS: [&str; 3] = ["case", "conditions", "controls"];

pub(super) struct Header {
    pub case: Value,
    pub conditions: Value,
    pub restart: Value,
    pub grid_hash: u32,
    /// Of the arrays, with their names, in the order in which they are written.
    pub checksum: u32,
    pub counts: Counts,
}

impl Header {
    pub fn write(&self, file: &Group) -> hdf5::Result<()> {
        let texts = [&self.case, &self.conditions, &self.restart].map(|value| value.to_string().into_bytes());
        for (name, text) in TEXTS.into_iter().zip(&texts) {
            file.new_dataset::<u8>().shape(text.len()).create(name)?.write_raw(text)?;
        }
        write_attribute(file, "format_version", FORMAT_VERSION)?;
        write_attribute(file, "mesher_version", MESHER_VERSION)?;
        write_attribute(file, "grid_hash", self.grid_hash)?;
        write_attribute(file, "checksum", self.checksum)?;
        write_attribute(file, "iterations", self.counts.iterations)?;
        write_attribute(file, "linear_iterations", self.counts.linear_iterations)?;
        write_attribute(file, "seconds", self.counts.seconds)?;
        write_attribute(file, "header_checksum", self.own_checksum(&texts))
    }

    pub fn version(file: &Group) -> hdf5::Result<u32> {
        attribute(file, "format_version")
    }

    pub fn mesher_version(file: &Group) -> u32 {
        attribute(file, "mesher_version").unwrap_or(1)
    }

    pub fn read(file: &Group) -> hdf5::Result<Self> {
        let [case, conditions, restart] = TEXTS.map(|name| file.dataset(name)?.read_raw::<u8>());
        let texts = [case?, conditions?, restart?];
        let [case, conditions, restart] = texts.each_ref().map(|text| serde_json::from_slice(text).unwrap_or_default());
        let counts = Counts {
            iterations: attribute(file, "iterations")?,
            linear_iterations: attribute(file, "linear_iterations")?,
            seconds: attribute(file, "seconds")?,
        };
        let (grid_hash, checksum) = (attribute(file, "grid_hash")?, attribute(file, "checksum")?);
        let header = Self { case, conditions, restart, grid_hash, checksum, counts };
        if attribute::<u32>(file, "header_checksum")? != header.own_checksum(&texts) {
            return Err("the header's checksum does not match".into());
        }
        Ok(header)
    }

    fn own_checksum(&self, texts: &[Vec<u8>]) -> u32 {
        let Counts { iterations, linear_iterations, seconds } = self.counts;
        let numbers = [
            self.grid_hash.into(),
            self.checksum.into(),
            iterations as u64,
            linear_iterations as u64,
            seconds.to_bits(),
        ];
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(bytemuck::bytes_of(&numbers));
        texts.iter().for_each(|text| hasher.update(text));
        hasher.finalize()
    }
}

fn write_attribute<T: H5Type>(file: &Group, name: &str, value: T) -> hdf5::Result<()> {
    file.new_attr::<T>().create(name)?.write_scalar(&value)
}

fn attribute<T: H5Type>(file: &Group, name: &str) -> hdf5::Result<T> {
    file.attr(name)?.read_scalar()
}
