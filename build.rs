//! Refuses an HDF5 that cannot turn its file locks off, before that becomes an error in the middle of the source.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // `hdf5-metno-sys` names each release up to the one that it has found.
    let is_at_least = |version| std::env::var_os(format!("DEP_HDF5_VERSION_{version}")).is_some();
    if !is_at_least("1_10_7") || (is_at_least("1_12_0") && !is_at_least("1_12_1")) {
        println!(
            "cargo::error=Fulmar needs HDF5 1.10.7 or later, and not 1.12.0. Install a newer one, such as conda-forge's \
             `hdf5`, and set HDF5_DIR to its prefix."
        );
    }
}
