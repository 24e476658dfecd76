//! What the test binaries share.

use std::env;
use std::path::{Path, PathBuf};

/// A file or folder of the reference data, which is not part of the project.
///
/// The data is at `$FULMAR_REFERENCE`, or else at `../shared/reference` from the repository. Without it this prints
/// that the test is skipped, and gives nothing.
pub fn reference(name: &str) -> Option<PathBuf> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/reference");
    let root = env::var_os("FULMAR_REFERENCE").map_or_else(beside, PathBuf::from);
    if !root.is_dir() {
        eprintln!("skipped: no reference data at {} for {name}; set FULMAR_REFERENCE", root.display());
        return None;
    }
    Some(root.join(name))
}
