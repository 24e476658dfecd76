//! Files that other programs wrote.

use std::collections::BTreeMap;

use fulmar::case::Condition;
use fulmar::case::Condition::*;
use fulmar::grid::Block;
use fulmar::internals::grid::{PatchKind, read_blocks};

use super::*;
use crate::common::reference;

struct Published {
    files: &'static [&'static str],
    sizes: Vec<[usize; 3]>,
    /// Each coordinate times its axis (1 to 3) times 1 + its node's place modulo 7.
    sum: f64,
    /// The cell faces of each boundary; those of the interfaces have no name.
    faces: &'static [(&'static str, usize, Option<Condition>)],
}

/// The figures are from h5py's reading of the files, which `cgnsconvert` rewrote where they were ADF.
fn published() -> [Published; 4] {
    [
        Published {
            files: &["5blocks"],
            sizes: vec![[4, 4, 10], [4, 4, 10], [4, 4, 10], [7, 10, 10], [16, 9, 10]],
            sum: 1.40192185733e6,
            faces: &[("", 630, None)],
        },
        Published {
            files: &["grid_97X33X2"],
            sizes: vec![[97, 33, 2]],
            sum: 4.35533799404e7,
            faces: &[("", 32, None), ("Boundary_face_3", 64, Some(WALL)), ("Boundary_face_4", 96, Some(Farfield))],
        },
        Published {
            files: &["sqnz_s.adf", "sqnz_s.hdf"],
            sizes: [vec![[15, 9, 9]; 8], vec![[17, 9, 9]; 4]].concat(),
            sum: 1.80036176880e5,
            faces: &[
                ("", 3840, None),
                ("sym", 1408, Some(Symmetry)),
                ("wall", 1408, Some(SlipWall)),
                ("outflow", 256, Some(SupersonicOutflow)),
            ],
        },
        Published {
            files: &["717_wl_L2", "717_wl_L2.hdf5"],
            sizes: vec![[19, 19, 21], [3, 19, 21], [19, 19, 21], [3, 19, 21], [3, 19, 21]],
            sum: 5.97151453089e6,
            faces: &[
                ("", 4480, None),
                ("wall", 756, Some(WALL)),
                ("Far", 756, Some(Farfield)),
                ("Sym", 800, Some(Symmetry)),
            ],
        },
    ]
}

#[test]
fn sizes_values_and_patches_match_an_independent_reading() {
    let Some(folder) = reference("formats/cgns") else { return };
    for (Published { sizes, sum, faces, .. }, name) in
        published().iter().flat_map(|it| it.files.iter().map(move |name| (it, name)))
    {
        let source = Source { file: folder.join(format!("{name}.cgns.gz")), map: None, up: Some(1) };
        let blocks = read_blocks(&source.file).unwrap();
        assert_eq!(&blocks.iter().map(Block::size).collect::<Vec<_>>(), sizes, "{name}");
        let nodes = blocks.iter().flat_map(|block| block.read_all().unwrap()).enumerate();
        let own: f64 = nodes.map(|(place, [x, y, z])| (1 + place % 7) as f64 * (x + 2.0 * y + 3.0 * z)).sum();
        assert!((own / sum - 1.0).abs() < 1e-10, "{name}: {own:e}");

        let wanting = load(&source, &[]).err().map(|error| entry(Extrapolate, offered(&error.to_string())));
        assert_eq!(wanting.is_some(), name.starts_with(['5', 's']), "{name}");
        let grid = load(&source, wanting.as_slice()).inspect(assert_sound).unwrap();
        let mut found = BTreeMap::new();
        for patch in &grid.patches {
            let boundary = if let PatchKind::Boundary(n) = patch.beyond { Some(&grid.boundaries[n]) } else { None };
            let entry = found.entry(boundary.map_or("", |it| &it.name)).or_insert((0, boundary.map(|it| it.condition)));
            entry.0 += patch.indices().count();
        }
        faces
            .iter()
            .for_each(|&(boundary, count, condition)| assert_eq!(found[boundary], (count, condition), "{name}"));
    }
}

#[test]
fn the_unstructured_bump_is_refused() {
    let Some(file) = reference("formats/cgns/bump_89x41_unstructured.cgns.gz") else { return };
    refused(read_blocks(&file), &["is unstructured"]);
}
