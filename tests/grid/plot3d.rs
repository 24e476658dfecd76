//! Plot3D files, written here in every flavour.

use fulmar::grid::Block;
use fulmar::internals::grid::{GridError, read_blocks};
use proptest::prelude::*;

use crate::support::*;
use crate::writers::plot3d::{Number, Records};
use crate::writers::{gzipped, saved};

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Block>, GridError> {
    read_blocks(saved(bytes).path())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_flavour_reads_back(
        sizes in prop::collection::vec([2..7usize, 2..7, 2..5], 1..5),
        values in prop::collection::vec(prop_oneof![-3.0f32..3.0, -1e-7f32..1e-7, Just(0.0f32), Just(2.0f32)], 97),
        (flat, counted, blanked, zipped) in any::<(bool, bool, bool, bool)>(),
    ) {
        let dimensions = if flat { 2 } else { 3 };
        let mut values = values.iter().cycle().map(|&value| f64::from(value));
        let mut node = || [0, 1, 2].map(|c| if c < dimensions { values.next().unwrap() } else { 0.0 });
        let block = |&[ni, nj, nk]: &[usize; 3]| Block::from_fn([ni, nj, if flat { 1 } else { nk }], |_| node());
        let blocks: Vec<_> = sizes.iter().take(if counted { 4 } else { 1 }).map(block).collect();
        let records = Records::new(&blocks, dimensions, counted, blanked.then_some(1));
        let texts = (0..4).map(|style| records.text(style).into_bytes());
        let binaries = (0..8).map(|bits| records.binary(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0));
        for bytes in texts.chain(binaries) {
            prop_assert_eq!(&read(if zipped { gzipped(&bytes) } else { bytes }).unwrap(), &blocks);
        }
    }

    #[test]
    fn a_file_cut_short_is_never_read_as_the_whole(kept in 0.0..0.99f64, flavour in 0..3usize) {
        let records = Records::new(&[lattice([5, 4, 3]), lattice([3, 4, 3])], 3, true, None);
        let bytes = [records.binary(true, false, true), records.binary(false, true, false), records.text(0).into()];
        prop_assert!(read(&bytes[flavour][..(kept * bytes[flavour].len() as f64) as usize]).is_err());
    }
}

#[test]
fn text_may_be_saved_in_any_usual_way() {
    let blocks = [moved(&lattice([3, 2, 1]), |[x, y, z]| [x - 0.5, 1e-101 * y, z])];
    let clean = Records::new(&blocks, 2, true, None).text(2);
    for text in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("Plate, 3 by 2\n\n# by hand\n{}\n\n", clean.replace('\n', "\n\n")),
        clean.replace('\n', " "),
        clean.replace('\n', "\r"),
        clean.to_lowercase(),
        clean.replace("+1D-101", "0.1-100"),
    ] {
        assert_eq!(read(&text).unwrap(), blocks, "{text}");
    }
}

/// The two hold the same number of values, and differ only in their first line.
#[test]
fn a_count_of_one_is_told_from_a_size_of_one() {
    let plane = [lattice([3, 4, 1])];
    assert_eq!(read(Records::new(&plane, 2, true, Some(1)).text(0)).unwrap(), plane);
    let sheet = [lattice([1, 3, 4])];
    assert_eq!(read(Records::new(&sheet, 3, false, None).text(0)).unwrap(), sheet);
}

#[test]
fn coordinates_may_have_a_record_each() {
    let blocks = [lattice([3, 4, 2])];
    let Records(mut records) = Records::new(&blocks, 3, true, None);
    let data = records.pop().unwrap();
    records.extend(data.chunks(24).map(<[_]>::to_vec));
    assert_eq!(read(Records(records).binary(false, false, true)).unwrap(), blocks);
}

#[test]
fn blanked_nodes_are_refused() {
    let mut records = Records::new(&[lattice([3, 2, 2]), lattice([3, 2, 2])], 3, true, Some(-2));
    assert!(read(records.text(0)).is_ok());
    records.0[3][36 + 5] = Number::Integer(0);
    for bytes in [records.text(1).into_bytes(), records.binary(true, true, true)] {
        refused(read(bytes), &["blanked", "block 2", "i = 3, j = 2, k = 1", "(2.0, 1.0, 0.0)"]);
    }
}

#[test]
fn a_header_that_promises_too_much_is_refused() {
    refused(read("1\n2000 2000 2000\n0.5 1.5"), &["promises", "2000 x 2000 x 2000", "holds 6"]);
    refused(read("1\n4000000000 4000000000 4000000000\n0.5"), &["promises"]);
    refused(read("1\n2000 2000 2000\n24000000000*0."), &["limits are 2000000000 nodes"]);
    refused(read("2000000000\n0.5"), &["at most 100000 blocks"]);
    let mut records = Records::new(&[lattice([2; 3])], 3, true, None);
    records.0[1] = vec![Number::Integer(i32::MAX); 3];
    refused(read(records.binary(false, false, true)), &["promises"]);
    refused(read(records.binary(true, true, false)), &["promises"]);
    refused(read(&records.binary(true, true, true)[..60]), &["cut short", "record 3"]);
}

#[test]
fn a_small_file_that_unpacks_without_end_is_not_read_to_its_end() {
    for (start, filler, cause) in
        [("1\n2 2\n", "0 ", "holds more"), ("1\n2 2\n", "  ", "no number"), ("", "77", "line 1")]
    {
        // The last member is cut short, which a reader that got there would report.
        let bomb = [gzipped(start.as_bytes()), gzipped(filler.repeat(1 << 20).as_bytes()).repeat(40)].concat();
        refused(read(&bomb[..bomb.len() - 9]), &[cause]);
    }
}

#[test]
fn other_files_are_refused_with_the_cause() {
    refused(read("1\n2 2\n0 1 0 1\n0 0 1 l\n"), &["line 4", "\"l\" is not a number"]);
    refused(read("1\n2 2\n0 1 0 1\n0 0 1.0E+00-1.0E+00\n"), &["line 4", "is not a number"]);
    refused(read("1\n2 2\n0 1 0 1\n0*0 0 1 1\n"), &["line 4", "\"0*0\""]);
    refused(read(""), &["not a Plot3D grid"]);
    refused(read("solid wing\nendsolid\n"), &["not a Plot3D grid"]);
    refused(read([0; 64]), &["not a Plot3D grid"]);
    refused(read(b"\x89HDF\r\n\x1a\n\0\0"), &["cut short"]);
    refused(read(gzipped(b"\xc0\xa8\xa3\xa9ADF Database Version")), &["cut short", "ADF"]);
    refused(read(&gzipped(b"1\n2 2\n0 1 0 1\n0 0 1 1\n")[..20]), &["cannot be read"]);
    refused(read_blocks("no/such.xyz".as_ref()), &["no/such.xyz", "cannot be read"]);
}
