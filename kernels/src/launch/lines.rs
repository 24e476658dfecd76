//! The lines of one launch.

use std::ops::Range;

use super::field::Field;

#[derive(Clone)]
pub struct Lines<'a> {
    /// The first slot of each line, and the end of the last: on the device, and on the host.
    pub starts: Field<u32>,
    pub host_starts: &'a [u32],
    pub lines: Range<usize>,
    pub scratch: Field<f32>,
}

impl Lines<'_> {
    pub fn slots(&self) -> Range<usize> {
        self.host_starts[self.lines.start] as usize..self.host_starts[self.lines.end] as usize
    }
}
