//! Checkpoints give back what was written, to the case that wrote it.

use std::fs;
use std::path::Path;

use fulmar::case::{Case, Setup};
use fulmar::output::checkpoint::{self, Checkpoint, Counts};
use tempfile::{TempDir, tempdir};

use crate::samples::{Channel, assert_mentions, outcome};

const COUNTS: Counts = Counts { iterations: 12, linear_iterations: 34, seconds: 5.5 };

fn saved(channel: Channel, overrides: &[&str]) -> (TempDir, Setup, Checkpoint) {
    let folder = tempdir().unwrap();
    let setup = channel.setup(folder.path(), overrides);
    let field = outcome(&setup).field;
    assert!(checkpoint::write(folder.path(), &setup, &field, COUNTS).unwrap());
    (folder, setup, Checkpoint { field, counts: COUNTS })
}

fn refusal(folder: &Path, setup: &Setup) -> String {
    checkpoint::read(folder, setup).unwrap_err().to_string()
}

#[test]
fn the_field_comes_back_bit_for_bit() {
    for channel in Channel::ALL {
        for model in ["flow.model=sa-neg", "flow.model=euler"] {
            let (folder, setup, written) = saved(channel, &[model, "flow.alpha=0.12345678901234567"]);
            assert_eq!(checkpoint::read(folder.path(), &setup).unwrap(), Some(written));
        }
    }
}

#[test]
fn a_folder_with_no_checkpoint_is_no_error() {
    let folder = tempdir().unwrap();
    assert_eq!(checkpoint::read(folder.path(), &Channel::Plane.setup(folder.path(), &[])).unwrap(), None);
}

#[test]
fn a_field_that_is_not_finite_leaves_the_last_checkpoint() {
    let (folder, setup, written) = saved(Channel::Solid, &[]);
    for bad in [f64::NAN, f64::INFINITY] {
        let mut field = written.field.clone();
        field.blocks[1][[5, 2, 1, 4]] = bad;
        assert!(!checkpoint::write(folder.path(), &setup, &field, Counts::default()).unwrap());
    }
    assert_eq!(checkpoint::read(folder.path(), &setup).unwrap(), Some(written));
}

#[test]
fn changed_physics_is_refused_by_name() {
    let (folder, ..) = saved(Channel::Plane, &[]);
    for (change, phrase) in [
        ("flow.mach=0.3", "flow.mach was 0.2, and is now 0.3"),
        ("flow.model=laminar", "flow.model"),
        ("reference.length=1", "flow.reynolds_length"),
        ("gas.gamma=1.3", "gas.gamma"),
        ("turbulence.nu_tilde_ratio=5", "turbulence.nu_tilde_ratio"),
        ("boundary.3.pressure_ratio=0.99", "block 1, face imax"),
        ("boundary.4.type=symmetry", "block 1, face jmax"),
    ] {
        assert_mentions(refusal(folder.path(), &Channel::Plane.setup(folder.path(), &[change])), &[phrase]);
    }
}

#[test]
fn limits_names_and_reference_values_may_change() {
    let (folder, _, written) = saved(Channel::Plane, &[]);
    let changes =
        ["solver.residual_drop=12", "reference.area=1", "boundary.1.name=floor", "output.checkpoint_seconds=1"];
    assert_eq!(checkpoint::read(folder.path(), &Channel::Plane.setup(folder.path(), &changes)).unwrap(), Some(written));
}

#[test]
fn another_grid_of_the_same_size_is_refused() {
    let (folder, ..) = saved(Channel::Plane, &[]);
    fs::write(folder.path().join("channel.xyz"), Channel::Plane.plot3d(0.2500001)).unwrap();
    let setup = Case::read(&folder.path().join("channel.toml"), &[]).unwrap().load().unwrap();
    assert_mentions(refusal(folder.path(), &setup), &["another grid"]);
}

#[test]
fn another_version_or_a_damaged_file_is_refused() {
    let (folder, setup, written) = saved(Channel::Plane, &[]);
    let path = folder.path().join("checkpoint.h5");
    let good = fs::read(&path).unwrap();

    let mut flipped = good.clone();
    let value = written.field.blocks[0][[0, 0, 1, 1]].to_ne_bytes();
    flipped[good.windows(8).position(|bytes| bytes == value).unwrap()] ^= 1;
    for (bytes, phrase) in [(&flipped[..], "checksum"), (&good[..good.len() / 2], "damaged"), (b"text", "damaged")] {
        fs::write(&path, bytes).unwrap();
        assert_mentions(refusal(folder.path(), &setup), &["checkpoint.h5", phrase]);
    }

    fs::write(&path, good).unwrap();
    hdf5::File::open_rw(&path).unwrap().attr("format_version").unwrap().write_scalar(&99).unwrap();
    assert_mentions(refusal(folder.path(), &setup), &["format version is 99"]);
}
