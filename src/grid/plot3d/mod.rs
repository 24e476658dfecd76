//! Plot3D grids, in text and in binary.
//!
//! The format does not say which of its flavours a file is. Each flavour reads the header in its own way and so
//! promises a length; the file is of the flavour whose promise it keeps.

mod binary;
mod layout;
mod text;

use super::Block;
use super::input::Input;

/// The blocks of a file, or what is wrong with it. The file is read twice: to measure it, then for its values.
pub(super) fn parse(input: &Input) -> Result<Vec<Block>, String> {
    let bytes = input.head();
    let adf = bytes.get(4..).is_some_and(|rest| rest.starts_with(b"ADF Database"));
    if adf || bytes.starts_with(b"\x89HDF\r\n\x1a\n") {
        return Err("CGNS files (ADF or HDF5) are not supported; export the grid as Plot3D".into());
    }
    // A binary file starts with a small integer, which has a zero byte.
    if bytes.iter().take(4).any(|&byte| byte == 0) { binary::parse(input) } else { text::parse(input) }
}
