//! The studies' cases and recipes, which the program carries so that it needs no checkout.

use std::{env, fs};

use tempfile::TempDir;

use crate::output::{self, OutputError};

macro_rules! with_text {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../", $path)))),*] };
}

const FILES: &[(&str, &str)] = with_text![
    "cases/naca0012.toml",
    "cases/onera_m6.toml",
    "cases/rae2822.toml",
    "meshes/bump.toml",
    "meshes/bump_3d.toml",
    "meshes/cylinder.toml",
    "meshes/expansion.toml",
    "meshes/flat_plate.toml",
    "meshes/onera_m6.toml",
    "meshes/tube.toml",
    "validation/bow_shock.toml",
    "validation/bump.toml",
    "validation/bump_3d.toml",
    "validation/corner.toml",
    "validation/couette.toml",
    "validation/cylinder.toml",
    "validation/ddes_plate.toml",
    "validation/ddes_stall.toml",
    "validation/e387.toml",
    "validation/meshes/bow_shock_3.toml",
    "validation/meshes/bow_shock_8.toml",
    "validation/meshes/cone.toml",
    "validation/meshes/couette.toml",
    "validation/meshes/ddes_plate.toml",
    "validation/meshes/ddes_stall.toml",
    "validation/meshes/taylor_green.toml",
    "validation/meshes/vortex_curved.toml",
    "validation/meshes/vortex_square.toml",
    "validation/meshes/wedge.toml",
    "validation/naca0012.toml",
    "validation/naca0012_euler.toml",
    "validation/nlf0416.toml",
    "validation/plate.toml",
    "validation/published_channel.toml",
    "validation/published_rae2822.toml",
    "validation/sod.toml",
    "validation/taylor_green.toml",
    "validation/vortex.toml",
];

/// A temporary folder that has them as the project does.
pub fn unpack() -> Result<TempDir, OutputError> {
    output::writing(&env::temp_dir(), |parent| {
        let folder = TempDir::new_in(parent)?;
        for (path, text) in FILES {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().expect("each file is in a folder"))?;
            fs::write(path, text)?;
        }
        Ok(folder)
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::case::Case;

    /// Few of them are solved in a test.
    #[test]
    fn every_case_of_the_folder_is_carried_with_its_recipe() {
        let carried = super::unpack().unwrap();
        for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("validation")).unwrap() {
            let path = carried.path().join("validation").join(entry.unwrap().file_name());
            if !path.is_dir() {
                let case = Case::read(&path, &[]).unwrap();
                assert!(case.settings().grid.file.is_some() || case.size().is_some(), "{}", path.display());
            }
        }
    }
}
