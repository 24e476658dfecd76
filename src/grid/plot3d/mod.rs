//! Plot3D grids, in text and in binary.
//!
//! The format does not say which of its flavours a file is. Each flavour reads the header in its own way and so
//! promises a length; the file is of the flavour whose promise it keeps.

mod binary;
mod layout;
mod text;

use super::Block;

/// The blocks of a file, or what is wrong with it.
pub(super) fn parse(bytes: Vec<u8>) -> Result<Vec<Block>, String> {
    let adf = bytes.get(4..).is_some_and(|rest| rest.starts_with(b"ADF Database"));
    if adf || bytes.starts_with(b"\x89HDF\r\n\x1a\n") {
        return Err("CGNS files (ADF or HDF5) are not supported; export the grid as Plot3D".into());
    }
    // A binary file starts with a small integer, which has a zero byte.
    if bytes.iter().take(4).any(|&byte| byte == 0) {
        binary::parse(bytes)
    } else {
        text::parse(&String::from_utf8_lossy(&bytes))
    }
}
