//! Plot3D grids, in text and in binary.
//!
//! The format does not say which of its flavours a file is. Each flavour reads the header in its own way and so
//! promises a length; the file is of the flavour whose promise it keeps.

mod binary;
mod layout;
mod text;

use super::input::Input;
use crate::grid::Block;

/// The blocks of a file, or what is wrong with it. The file is read twice: to measure it, then for its values.
pub fn parse(input: &Input) -> Result<Vec<Block>, String> {
    // A binary file starts with a small integer, which has a zero byte.
    if input.head().iter().take(4).any(|&byte| byte == 0) { binary::parse(input) } else { text::parse(input) }
}
