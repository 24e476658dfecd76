//! The containers, and the zones' coordinates.

use std::fs;

use fulmar::grid::Block;
use fulmar::internals::grid::read_blocks;
use proptest::prelude::*;

use super::*;
use crate::writers::gzipped;

/// What both containers give.
fn read(root: &Node) -> [Result<Vec<Block>, GridError>; 2] {
    [0, 1].map(|style| read_blocks(saved(root.file(Style::numbered(style))).path()))
}

#[track_caller]
fn both_refuse(root: &Node, phrases: &[&str]) {
    for result in read(root) {
        refused(result, phrases);
    }
}

fn of_zones(zones: impl IntoIterator<Item = Node>) -> Node {
    root([base("Base", 3, zones)])
}

fn cube(name: &str, nodes: usize) -> Node {
    zone(name, &lattice([nodes; 3]), vec![], vec![])
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn every_style_reads_back_without_its_rind(
        zones in prop::collection::vec(([2..7usize, 2..7, 2..5], prop::array::uniform6(0..3usize)), 1..4),
        values in prop::collection::vec(-3.0f32..3.0, 97),
        (style, flat, zipped) in (0..64u8, any::<bool>(), any::<bool>()),
    ) {
        let dimensions = if flat { 2 } else { 3 };
        let mut values = values.iter().cycle().map(|&value| f64::from(value));
        let (mut nodes, mut blocks) = (Vec::new(), Vec::new());
        for (number, (mut size, mut rind)) in zones.into_iter().enumerate() {
            if flat {
                (size[2], rind[4], rind[5]) = (1, 0, 0);
            }
            let stored = [0, 1, 2].map(|axis| size[axis] + rind[2 * axis] + rind[2 * axis + 1]);
            let whole = Block::from_fn(stored, |_| [0, 1, 2].map(|c| if c < dimensions { values.next().unwrap() } else { 0.0 }));
            blocks.push(Block::from_fn(size, |[i, j, k]| whole.node([i + rind[0], j + rind[2], k + rind[4]])));
            let planes = rind[..2 * dimensions].iter().map(|&planes| planes as i64).collect();
            let grid = coordinates(&whole).with([Node::new("Rind", "Rind_t", Data::Integers(vec![2 * dimensions], planes))]);
            nodes.push(bare_zone(&format!("Zone {number}"), &size[..dimensions]).with([grid]));
        }
        let bytes = root([base("Base", dimensions as i64, nodes)]).file(Style::numbered(style));
        prop_assert_eq!(read_blocks(saved(if zipped { gzipped(&bytes) } else { bytes }).path()).unwrap(), blocks);
    }

    #[test]
    fn a_file_cut_short_is_refused(kept in 0.0..0.99f64, style in 0..64u8) {
        let bytes = of_zones([cube("A", 3)]).file(Style::numbered(style));
        prop_assert!(read_blocks(saved(&bytes[..(kept * bytes.len() as f64) as usize]).path()).is_err());
    }
}

#[test]
fn a_zone_too_large_to_read_at_once_is_streamed() {
    let block = lattice([120, 90, 70]);
    let root = of_zones([zone("Large", &block, vec![], vec![])]);
    for style in [0, 1, 3, 33] {
        assert_eq!(read_blocks(saved(root.file(Style::numbered(style))).path()).unwrap()[0], block);
    }
}

#[test]
fn zones_go_by_name_within_the_bases_of_most_dimensions() {
    let surface = base("Surface", 2, [zone("Skin", &lattice([9, 9, 1]), vec![], vec![])]);
    let bases =
        [base("A", 3, [cube("blk-2", 3), cube("blk-10", 2), cube("Wake", 5)]), surface, base("B", 3, [cube("A", 4)])];
    for blocks in read(&root(bases)) {
        assert_eq!(blocks.unwrap().iter().map(|block| block.size()[0]).collect::<Vec<_>>(), [5, 2, 3, 4]);
    }
}

#[test]
fn links_are_followed_within_a_file_and_to_others() {
    let folder = tempfile::tempdir().unwrap();
    for style in 0..4 {
        fs::write(folder.path().join("mesh.cgns"), of_zones([cube("Cube", 3)]).file(Style::numbered(style / 2)))
            .unwrap();
        let zones = [
            Node::link("A", "mesh.cgns", "/Base/Cube"),
            bare_zone("B", &[3; 3]).with([
                Node::link("GridCoordinates", "", "/Base/A/GridCoordinates"),
                Node::link("Solution", "elsewhere.cgns", "/Base/B/Solution"),
            ]),
        ];
        let path = folder.path().join("case.cgns");
        fs::write(&path, of_zones(zones).file(Style::numbered(style % 2))).unwrap();
        assert_eq!(read_blocks(&path).unwrap(), [lattice([3; 3]), lattice([3; 3])]);
    }
    both_refuse(&of_zones([Node::link("A", "gone.cgns", "/Base/Cube")]), &["\"/Base/A\"", "gone.cgns", "no such file"]);
    both_refuse(&of_zones([Node::link("A", "", "/Base/B"), Node::link("B", "", "/Base/A")]), &["circle"]);
}

#[test]
fn a_tree_that_multiplies_its_nodes_is_refused() {
    let copies =
        |name: &'static str, path: &'static str| (0..300).map(move |n| Node::link(&format!("{name}{n}"), "", path));
    let base = base("Base", 3, [cube("Cube", 2)]).with(copies("Zone", "/Base/Cube"));
    both_refuse(&root([base]).with(copies("Base", "/Base")), &["over and over"]);
}

#[test]
fn sizes_that_the_file_cannot_hold_are_refused() {
    let promising = |size: usize, shape: usize| {
        let array = |name| Node::new(name, "DataArray_t", Data::Reals(vec![shape; 3], Vec::new()));
        let grid = Node::group("GridCoordinates", ["CoordinateX", "CoordinateY", "CoordinateZ"].map(array));
        of_zones([bare_zone("Huge", &[size; 3]).with([grid])])
    };
    both_refuse(&promising(1000, 1000), &["CoordinateX", "promises 8000000000 bytes", "holds 0"]);
    refused(read_blocks(saved(promising(1000, 1000).file(Style::numbered(33))).path()), &["promises 8000000000"]);
    both_refuse(&promising(2000, 2000), &["limits are"]);
    let mismatched = bare_zone("Huge", &[1000; 3]).with([coordinates(&lattice([2; 3]))]);
    both_refuse(&of_zones([mismatched]), &["2 x 2 x 2 values", "promises 1000 x 1000 x 1000"]);

    let start = gzipped(&of_zones([cube("A", 2)]).file(Style::default()));
    refused(read_blocks(saved([start, gzipped(&[0; 1 << 22]).repeat(70)].concat()).path()), &["gunzip"]);
}

#[test]
fn other_kinds_of_grid_are_refused_by_name() {
    let mut zone = cube("Mixed", 2);
    zone.children[0] = Node::word("ZoneType", "Unstructured");
    both_refuse(&of_zones([cube("A", 2), zone]), &["\"Mixed\" is unstructured"]);
    let mut zone = cube("Duct", 2);
    zone.children[1].children[0].name = "CoordinateR".into();
    both_refuse(&of_zones([zone]), &["only Cartesian", "CoordinateR"]);
    both_refuse(&of_zones([]), &["no 2-D or 3-D zone"]);
}
