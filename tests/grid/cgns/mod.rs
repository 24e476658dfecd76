//! CGNS files, written here in both containers.

mod conditions;
mod connections;
mod physics;
mod program;
mod published;
mod tree;

use fulmar::case::BoundaryEntry;
use fulmar::internals::grid::{Grid, GridError, Source, load};

use crate::support::*;
use crate::writers::cgns::*;
use crate::writers::saved;

/// Loads a tree from ADF and from HDF5, which must agree. In 3-D, z is up.
fn loaded(root: &Node, entries: &[BoundaryEntry]) -> Result<Grid, GridError> {
    let solid = root.children.iter().any(|base| matches!(&base.data, Data::Integers(_, counts) if counts[0] == 3));
    let [adf, hdf5] = [0, 1].map(|style| {
        let file = saved(root.file(Style::numbered(style)));
        load(&Source { file: file.path().into(), map: None, up: solid.then_some(2) }, entries).inspect(assert_sound)
    });
    let seen = |grid: &Result<Grid, GridError>| grid.as_ref().ok().map(|grid| (outline(grid), grid.blocks.clone()));
    assert_eq!(seen(&adf), seen(&hdf5), "{adf:?} from ADF, but {hdf5:?} from HDF5");
    adf
}

/// The far field on the sides of a 5 x 4 zone, from their names.
fn far(sides: &str) -> Vec<Node> {
    let range = |side| match side {
        "imin" => [[1, 1], [1, 4]],
        "imax" => [[5, 1], [5, 4]],
        "jmin" => [[1, 1], [5, 1]],
        _ => [[5, 4], [1, 4]],
    };
    let condition = |side| condition(side, "BCFarfield", range(side)).with([Node::word("FamilyName", "far")]);
    sides.split(' ').map(condition).collect()
}

/// A 5 x 4 zone that has these conditions besides the far field off jmin, and these nodes in its base.
fn plate(conditions: Vec<Node>, beside: Vec<Node>) -> Node {
    let zone = zone("Plate", &lattice([5, 4, 1]), [conditions, far("imin imax jmax")].concat(), vec![]);
    root([base("Base", 2, [zone]).with(beside)])
}
