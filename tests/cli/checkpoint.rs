//! Checkpoints give back what was written, to the case that wrote it.

use std::fs;
use std::path::Path;

use fulmar::case::{Case, Setup};
use fulmar::internals::output::checkpoint::{self, ResumeError};
use tempfile::{TempDir, tempdir};

use crate::samples::{Channel, State, assert_mentions};

fn saved(channel: Channel, overrides: &[&str]) -> (TempDir, Setup, State) {
    let folder = tempdir().unwrap();
    let setup = channel.setup(folder.path(), overrides);
    let state = State::new(&setup);
    state.write(folder.path(), &setup);
    (folder, setup, state)
}

/// What the channel in `folder` would resume from.
fn try_to_read(folder: &Path, overrides: &[&str]) -> Result<Option<State>, ResumeError> {
    let case = Case::read(&folder.join("channel.toml"), overrides).unwrap();
    let mut setup = case.load().unwrap();
    let Some(found) = checkpoint::read(folder, &case, &mut setup)? else { return Ok(None) };
    let mut state = State(found.checkpoint.clone(), Vec::new());
    found.scatter(&setup.grid, |_, values| state.1.push(values.to_owned()))?;
    Ok(Some(state))
}

fn read(folder: &Path, overrides: &[&str]) -> Option<State> {
    try_to_read(folder, overrides).unwrap()
}

fn refusal(folder: &Path, overrides: &[&str]) -> String {
    try_to_read(folder, overrides).unwrap_err().to_string()
}

#[test]
fn the_state_comes_back_bit_for_bit() {
    for channel in Channel::ALL {
        for model in ["flow.model=sa-neg", "flow.model=euler"] {
            let overrides = [model, "flow.alpha=0.12345678901234567"];
            let (folder, _, written) = saved(channel, &overrides);
            assert_eq!(read(folder.path(), &overrides), Some(written));
        }
    }
}

#[test]
fn a_folder_with_no_checkpoint_is_no_error() {
    let folder = tempdir().unwrap();
    Channel::Plane.setup(folder.path(), &[]);
    assert_eq!(read(folder.path(), &[]), None);
}

#[test]
fn a_field_that_is_not_finite_or_not_whole_leaves_the_last_checkpoint() {
    let (folder, setup, written) = saved(Channel::Solid, &[]);
    for bad in [f64::NAN, f64::INFINITY] {
        let mut spoilt = written.clone();
        spoilt.1[1][[5, 2, 1, 4]] = bad;
        spoilt.write(folder.path(), &setup);
    }
    State(written.0.clone(), written.1[..1].into()).write(folder.path(), &setup);
    assert_eq!(read(folder.path(), &[]), Some(written));
    assert!(
        ["checkpoint.previous.h5", "checkpoint.h5.fulmar-part"].iter().all(|name| !folder.path().join(name).exists())
    );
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
        assert_mentions(refusal(folder.path(), &[change]), &[phrase]);
    }
}

#[test]
fn limits_names_and_reference_values_may_change() {
    let (folder, _, written) = saved(Channel::Plane, &[]);
    let changes =
        ["solver.residual_drop=12", "reference.area=1", "boundary.1.name=floor", "output.checkpoint_seconds=1"];
    assert_eq!(read(folder.path(), &changes), Some(written));
}

#[test]
fn another_grid_of_the_same_size_is_refused() {
    let (folder, ..) = saved(Channel::Plane, &[]);
    fs::write(folder.path().join("channel.xyz"), Channel::Plane.plot3d(0.2500001)).unwrap();
    assert_mentions(refusal(folder.path(), &[]), &["another grid"]);
}

#[test]
fn another_up_axis_is_refused() {
    let (folder, ..) = saved(Channel::Solid, &[]);
    assert_mentions(refusal(folder.path(), &["grid.up=y"]), &["grid.up"]);
}

#[test]
fn another_version_is_refused() {
    let (folder, ..) = saved(Channel::Plane, &[]);
    let file = hdf5::File::open_rw(folder.path().join("checkpoint.h5")).unwrap();
    file.attr("format_version").unwrap().write_scalar(&99).unwrap();
    file.close().unwrap();
    assert_mentions(refusal(folder.path(), &[]), &["format version is 99"]);
}

/// Only the file's padding may change unnoticed, and no damage may pass for another case.
#[test]
fn a_flipped_bit_anywhere_is_found_or_harmless() {
    let (folder, _, written) = saved(Channel::Plane, &[]);
    let path = folder.path().join("checkpoint.h5");
    let good = fs::read(&path).unwrap();
    for place in (0..good.len()).step_by(7) {
        let mut flipped = good.clone();
        flipped[place] ^= 1 << (place % 8);
        fs::write(&path, flipped).unwrap();
        match try_to_read(folder.path(), &[]) {
            Ok(found) => assert_eq!(found.unwrap(), written, "byte {place}"),
            Err(error) => assert_mentions(error, &["checkpoint.h5: it is damaged"]),
        }
    }
    for length in [0, 4, good.len() / 2, good.len() - 1] {
        fs::write(&path, &good[..length]).unwrap();
        assert_mentions(refusal(folder.path(), &[]), &["checkpoint.h5: it is damaged"]);
    }
}
