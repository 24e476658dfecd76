//! Checkpoints give back what was written, to the case that wrote it.

use std::fs;
use std::path::Path;

use fulmar::case::{Case, Setup};
use fulmar::output::checkpoint::{self, Before, Checkpoint};
use tempfile::{TempDir, tempdir};

use crate::samples::{Channel, assert_mentions, state};

fn saved(channel: Channel, overrides: &[&str]) -> (TempDir, Setup, Checkpoint) {
    let folder = tempdir().unwrap();
    let setup = channel.setup(folder.path(), overrides);
    let state = state(&setup);
    checkpoint::write(folder.path(), &setup, &state, Before::Keep).unwrap();
    (folder, setup, state)
}

fn read(folder: &Path, setup: &Setup) -> Option<Checkpoint> {
    checkpoint::read(folder, setup).unwrap().map(|found| found.checkpoint)
}

fn refusal(folder: &Path, setup: &Setup) -> String {
    checkpoint::read(folder, setup).unwrap_err().to_string()
}

#[test]
fn the_state_comes_back_bit_for_bit() {
    for channel in Channel::ALL {
        for model in ["flow.model=sa-neg", "flow.model=euler"] {
            let (folder, setup, written) = saved(channel, &[model, "flow.alpha=0.12345678901234567"]);
            assert_eq!(read(folder.path(), &setup), Some(written));
        }
    }
}

#[test]
fn a_folder_with_no_checkpoint_is_no_error() {
    let folder = tempdir().unwrap();
    assert_eq!(read(folder.path(), &Channel::Plane.setup(folder.path(), &[])), None);
}

#[test]
fn a_field_that_is_not_finite_leaves_the_last_checkpoint() {
    let (folder, setup, written) = saved(Channel::Solid, &[]);
    for bad in [f64::NAN, f64::INFINITY] {
        let mut spoilt = written.clone();
        spoilt.snapshot.field.blocks[1][[5, 2, 1, 4]] = bad;
        checkpoint::write(folder.path(), &setup, &spoilt, Before::Keep).unwrap();
    }
    assert_eq!(read(folder.path(), &setup), Some(written));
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
    assert_eq!(read(folder.path(), &Channel::Plane.setup(folder.path(), &changes)), Some(written));
}

#[test]
fn another_grid_of_the_same_size_is_refused() {
    let (folder, ..) = saved(Channel::Plane, &[]);
    fs::write(folder.path().join("channel.xyz"), Channel::Plane.plot3d(0.2500001)).unwrap();
    let setup = Case::read(&folder.path().join("channel.toml"), &[]).unwrap().load().unwrap();
    assert_mentions(refusal(folder.path(), &setup), &["another grid"]);
}

#[test]
fn another_up_axis_is_refused() {
    let (folder, ..) = saved(Channel::Solid, &[]);
    assert_mentions(refusal(folder.path(), &Channel::Solid.setup(folder.path(), &["grid.up=y"])), &["grid.up"]);
}

#[test]
fn another_version_is_refused() {
    let (folder, setup, _) = saved(Channel::Plane, &[]);
    let file = hdf5::File::open_rw(folder.path().join("checkpoint.h5")).unwrap();
    file.attr("format_version").unwrap().write_scalar(&99).unwrap();
    file.close().unwrap();
    assert_mentions(refusal(folder.path(), &setup), &["format version is 99"]);
}

/// Only the file's padding may change unnoticed, and no damage may pass for another case.
#[test]
fn a_flipped_bit_anywhere_is_found_or_harmless() {
    let (folder, setup, written) = saved(Channel::Plane, &[]);
    let path = folder.path().join("checkpoint.h5");
    let good = fs::read(&path).unwrap();
    for place in (0..good.len()).step_by(7) {
        let mut flipped = good.clone();
        flipped[place] ^= 1 << (place % 8);
        fs::write(&path, flipped).unwrap();
        match checkpoint::read(folder.path(), &setup) {
            Ok(found) => assert_eq!(found.unwrap().checkpoint, written, "byte {place}"),
            Err(error) => assert_mentions(error, &["checkpoint.h5: it is damaged"]),
        }
    }
    for length in [0, 4, good.len() / 2, good.len() - 1] {
        fs::write(&path, &good[..length]).unwrap();
        assert_mentions(refusal(folder.path(), &setup), &["checkpoint.h5: it is damaged"]);
    }
}
