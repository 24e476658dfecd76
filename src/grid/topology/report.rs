//! Messages that show faces as TOML for the case file.

use super::region::Region;
use crate::grid::Block;
use crate::grid::error::position;
use crate::model::INDEX_NAMES;

/// The keys offered for a face whose type only the user knows.
pub const ANY_TYPE: &str = "type = \"...\"  # wall, slip_wall, symmetry, farfield, inflow, outflow, extrapolate, ...";

pub const INFLOW: &str = "type = \"inflow\"\n\
    # total_pressure_ratio = 1.2  # over the free stream's static pressure; without it, the free stream's total\n\
    # total_temperature_ratio = 1.05  # likewise";
pub const OUTFLOW: &str = "type = \"outflow\"\npressure_ratio = 1.0  # over the free stream's static pressure";

/// The most items that one message lists.
pub const LISTED: usize = 40;

/// A `[[boundary]]` table.
pub fn table(keys: &str, on: &str) -> String {
    format!("\n[[boundary]]\n{keys}\non = [{on}]")
}

/// A region as a selector.
pub fn selector(blocks: &[Block], region: &Region) -> String {
    let axes = (0..blocks[region.block].dimensions()).filter(|&axis| axis != region.face.axis);
    let range = |axis: usize| {
        format!("{} = [{}, {}]", INDEX_NAMES[axis], region.cells[axis].start + 1, region.cells[axis].end + 1)
    };
    let ranges = axes.map(range).collect::<Vec<_>>().join(", ");
    format!("{{ block = {}, face = \"{}\", {ranges} }}", region.block + 1, region.face)
}

/// A comment that says where a region is.
pub fn whereabouts(blocks: &[Block], region: &Region) -> String {
    let dimensions = blocks[region.block].dimensions();
    let [first, last] = region.ends();
    let [from, middle, to] = [first, region.middle(), last].map(|facet| position(facet.center(blocks), dimensions));
    if first == last { format!("# at {from}") } else { format!("# from {from} through {middle} to {to}") }
}

/// A heading, and under it the first of the items.
pub fn list(heading: &str, items: impl ExactSizeIterator<Item = String>) -> String {
    let left_out = items.len().checked_sub(LISTED).filter(|&count| count > 0);
    let ending = left_out.map(|count| format!("# ... and {count} more"));
    [heading.to_owned()].into_iter().chain(items.take(LISTED)).chain(ending).collect::<Vec<_>>().join("\n")
}
