//! The streams of a GPU.

/// One of a GPU's streams. Work on different ones may run at once. The CPU does all work as it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Main,
    /// Has the higher priority. It packs and unpacks halos, and works on the cells next to them.
    Priority,
    /// Copies of halos and of streamed fields, to the host and from it.
    Download,
    Upload,
    /// Copies of results, and the freeing of streamed fields.
    Output,
}
