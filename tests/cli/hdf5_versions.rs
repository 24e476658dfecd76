//! The build script's check of HDF5.

use std::path::Path;
use std::process::Command;

use crate::project::printed;

#[test]
fn an_hdf5_that_would_not_compile_is_refused_with_the_minimum() {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("build.rs"), folder.path().join("build"));
    printed(Command::new("rustc").args(["--edition", "2024", "-o"]).arg(&program).arg(source), 0);
    let releases = ["1_8_21", "1_10_6", "1_10_7", "1_10_11", "1_12_0", "1_12_1", "1_14_6", "2_0_0"];
    for (number, found) in releases.into_iter().enumerate() {
        let variables = releases[..=number].iter().map(|release| (format!("DEP_HDF5_VERSION_{release}"), "1"));
        let text = printed(Command::new(&program).env_clear().envs(variables), 0);
        let is_refused = text.contains("cargo::error=Fulmar needs HDF5 1.10.7 or later, and not 1.12.0");
        assert_eq!(is_refused, ["1_8_21", "1_10_6", "1_12_0"].contains(&found), "{found}");
    }
}
