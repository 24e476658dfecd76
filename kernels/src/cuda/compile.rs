//! NVRTC, behind a cache on disk.

use std::ffi::{CStr, CString};
use std::path::PathBuf;
use std::sync::Once;

use cudarc::nvrtc::{result, sys};

use crate::cache;
use crate::device::{Error, Result};

/// The tape has fused what should be.
const OPTIONS: [&str; 2] = ["--std=c++17", "--fmad=false"];

pub fn is_present() -> bool {
    // SAFETY: this only tries to load NVIDIA's library.
    unsafe { sys::is_culib_present() }
}

/// Compiles a kernel from [`Device::transcript`](crate::Device::transcript) for a compute capability such as 90, with
/// or without a GPU. Gives its machine code, or `None` if NVRTC is not installed.
pub fn compile_for_test(source: &str, capability: i32) -> Option<Result<Vec<u8>>> {
    is_present().then(|| compile(source, capability))
}

/// Where the cache keeps something that belongs to this text.
pub fn entry_for(text: &str, extension: &str) -> Option<PathBuf> {
    let key = xxhash_rust::xxh3::xxh3_128(format!("{OPTIONS:?}{text}").as_bytes());
    cache::folder().map(|folder| folder.join(format!("{key:032x}.{extension}")))
}

/// Gives the machine code for `source` to `load`: from the cache if that has a copy that loads, and otherwise compiled.
pub fn with_machine_code<T>(source: &str, capability: i32, load: impl Fn(Vec<u8>) -> Result<T>) -> Result<T> {
    let path = entry_for(source, &format!("sm_{capability}"));
    if let Some(loaded) = path.as_deref().and_then(cache::read).and_then(|code| load(code).ok()) {
        return Ok(loaded);
    }
    static NOTICE: Once = Once::new();
    NOTICE.call_once(|| tracing::info!("compiling GPU kernels; later runs of this model will find them cached"));
    let code = compile(source, capability)?;
    if let Some(Err(error)) = path.map(|path| cache::write(&path, &code)) {
        tracing::warn!("a compiled kernel could not be cached, so the next run will compile it again: {error}");
    }
    load(code)
}

fn compile(source: &str, capability: i32) -> Result<Vec<u8>> {
    let failed = |error: result::NvrtcError| Error::Compile(error.to_string());
    let text = CString::new(source).expect("recorded source has no NUL");
    let options: Vec<String> =
        OPTIONS.map(String::from).into_iter().chain([format!("--gpu-architecture=sm_{capability}")]).collect();
    let program = result::create_program(&text, None).map_err(failed)?;
    // SAFETY: `program` is valid until it is destroyed here, and `code` has the size that NVRTC asks for.
    unsafe {
        let compiled = result::compile_program(program, &options).and_then(|()| {
            let mut size = 0;
            sys::nvrtcGetCUBINSize(program, &mut size).result()?;
            let mut code = vec![0u8; size];
            sys::nvrtcGetCUBIN(program, code.as_mut_ptr().cast()).result().map(|()| code)
        });
        let log =
            result::get_program_log(program).map(|log| CStr::from_ptr(log.as_ptr()).to_string_lossy().into_owned());
        result::destroy_program(program).map_err(failed)?;
        let log = log.map_err(failed)?;
        let name = source.lines().next().unwrap_or_default().trim_start_matches("// ");
        compiled.map_err(|error| Error::Compile(format!("{error} for sm_{capability} in {name}\n{log}")))
    }
}
