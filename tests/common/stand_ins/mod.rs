//! Stand-ins for NVIDIA's libraries and for an MPI that is built for CUDA, compiled from the C files beside this one.

use std::path::Path;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

/// The version of CUDA that an NVRTC belongs to, and some of the compute capabilities that the real one lists.
pub type Release = ([u32; 2], &'static str);

pub const NVRTC_12_9: Release = ([12, 9], "50,70,80,90,100,120,121");

/// Each of `definitions` is such as `NAME=value`.
pub fn compile(source: &str, library: &Path, definitions: &[String]) {
    std::fs::create_dir_all(library.parent().unwrap()).unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/common/stand_ins").join(source);
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-o"]).arg(library).arg(source);
    compiler.args(definitions.iter().map(|definition| format!("-D{definition}"))).assert().success();
}

pub fn driver(folder: &Path, [major, minor]: [u32; 2], capability: u32) {
    let definitions = [format!("VERSION={}", 1000 * major + 10 * minor), format!("CAPABILITY={capability}")];
    compile("driver.c", &folder.join("libcuda.so"), &definitions);
}

pub fn nvrtc(library: &Path, ([major, minor], capabilities): Release, more: &[String]) {
    let definitions = [format!("MAJOR={major}"), format!("MINOR={minor}"), format!("CAPABILITIES={capabilities}")];
    compile("nvrtc.c", library, &[&definitions, more].concat());
}
