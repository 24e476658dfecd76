//! Where NVRTC may be installed.

use std::env;
use std::path::{Path, PathBuf};

use glob::Pattern;

/// What the loader may find among the system's libraries.
const NAMES: [&str; 4] = ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"];
/// Within a prefix: the folders of a toolkit or a conda environment, and those of pip's packages.
const IN_PREFIX: [&str; 2] = ["lib*", "lib/python3*/*-packages/nvidia/*/lib"];

/// Absolute paths, and names for the loader to look up, from the most explicit choice to the least. A library may come
/// more than once. Folders are read only as far as the iterator is.
pub fn candidates() -> impl Iterator<Item = PathBuf> {
    let on_library_path = listed("LD_LIBRARY_PATH").into_iter().flat_map(|folder| libraries(&folder, "."));
    let installed = prefixes().flat_map(|prefix| IN_PREFIX.map(|folders| libraries(&prefix, folders)).concat());
    on_library_path.chain(NAMES.map(PathBuf::from)).chain(installed)
}

fn prefixes() -> impl Iterator<Item = PathBuf> {
    // `scripts/run` builds `target/release/fulmar`, and installs in `.tools/venv`.
    let of_checkout = env::current_exe().ok().and_then(|program| {
        let target = program.ancestors().nth(2).filter(|folder| folder.ends_with("target"))?;
        Some(target.with_file_name(".tools").join("venv"))
    });
    let named = ["CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().flat_map(listed);
    let of_programs = listed("PATH").into_iter().filter(|folder| folder.is_absolute() && folder.ends_with("bin"));
    of_checkout
        .into_iter()
        .chain(named)
        .chain(of_programs.filter_map(|folder| folder.parent().map(Path::to_owned)))
        .chain(dirs::home_dir().map(|home| home.join(".local")))
        .chain(["/usr/local/cuda*", "/opt/cuda*"].into_iter().flat_map(matching))
}

/// The folders of an environment variable.
fn listed(variable: &str) -> Vec<PathBuf> {
    let folders = env::var_os(variable).unwrap_or_default();
    env::split_paths(&folders).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

/// The files in those subfolders of `root` that match a pattern.
fn libraries(root: &Path, folders: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{folders}/libnvrtc.so*", Pattern::escape(&root.to_string_lossy()));
    let mut files: Vec<_> = matching(&pattern).filter_map(|file| file.canonicalize().ok()).collect();
    files.dedup();
    files
}

fn matching(pattern: &str) -> impl Iterator<Item = PathBuf> + use<> {
    glob::glob(pattern).into_iter().flatten().flatten()
}
