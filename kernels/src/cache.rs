//! What is kept on disk from run to run: machine code, tunings, and what a machine can do. Any of it may be deleted.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub fn folder() -> Option<PathBuf> {
    static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let named = std::env::var_os("FULMAR_CACHE").filter(|name| !name.is_empty());
        named.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("fulmar")))
    });
    FOLDER.clone()
}

/// An entry ends with a checksum, since the driver trusts what it is given.
fn checksum(content: &[u8]) -> [u8; 8] {
    xxhash_rust::xxh3::xxh3_64(content).to_le_bytes()
}

/// Nothing if the entry is missing or damaged.
pub fn read(path: &Path) -> Option<Vec<u8>> {
    let entry = std::fs::read(path).ok()?;
    let (content, sum) = entry.split_last_chunk()?;
    (checksum(content) == *sum).then(|| content.to_vec())
}

/// Writes by renaming, so that other processes see a whole entry or none.
pub fn write(path: &Path, content: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().expect("an entry is in the cache's folder");
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&[content, &checksum(content)].concat())?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
