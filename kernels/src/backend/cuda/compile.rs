//! Compiling kernels, behind a cache on disk.

use std::path::PathBuf;
use std::sync::{Arc, Once};

use cudarc::driver::{CudaContext, CudaFunction};
use cudarc::nvrtc::Ptx;

use super::nvrtc::{self, Nvrtc, Target};
use crate::cache;
use crate::error::{Error, Result};

/// The tape has fused what should be.
const OPTIONS: [&str; 2] = ["--std=c++17", "--fmad=false"];

/// An NVRTC, and the compute capability that it compiles for, such as 90.
#[derive(Clone, Copy)]
pub struct Compiler {
    pub nvrtc: &'static Nvrtc,
    pub capability: i32,
}

/// Compiles a kernel from [`Device::recorded_sources`](crate::Device::recorded_sources) for a compute capability such as 90, with
/// or without a GPU. Gives its machine code, or `None` if no NVRTC for that capability is installed.
pub fn compile_for_test(source: &str, capability: i32) -> Option<Result<Vec<u8>>> {
    let nvrtc = nvrtc::choose(Target { capability, driver: None }, |_| Ok(())).ok()?;
    Some(Compiler { nvrtc, capability }.compile(source))
}

/// Where the cache keeps something that belongs to this text.
pub fn entry_for(text: &str, extension: &str) -> Option<PathBuf> {
    let key = xxhash_rust::xxh3::xxh3_128(format!("{OPTIONS:?}{text}").as_bytes());
    cache::folder().map(|folder| folder.join(format!("{key:032x}.{extension}")))
}

impl Compiler {
    /// These entry points of `source`, on a GPU.
    pub fn load(self, context: &Arc<CudaContext>, source: &str, entries: &[String]) -> Result<Vec<CudaFunction>> {
        self.with_machine_code(source, |code| {
            let module = context.load_module(Ptx::from_binary(code))?;
            entries.iter().map(|entry| Ok(module.load_function(entry)?)).collect()
        })
    }

    /// Gives the machine code for `source` to `load`: from the cache if that has a copy that loads, and otherwise
    /// compiled.
    pub fn with_machine_code<T>(self, source: &str, load: impl Fn(Vec<u8>) -> Result<T>) -> Result<T> {
        let Self { nvrtc, capability } = self;
        let path = entry_for(source, &format!("nvrtc_{}.sm_{capability}", nvrtc.version));
        if let Some(loaded) = path.as_deref().and_then(cache::read).and_then(|code| load(code).ok()) {
            return Ok(loaded);
        }
        static NOTICE: Once = Once::new();
        NOTICE.call_once(|| {
            tracing::info!("compiling GPU kernels with {nvrtc}; later runs of this model will find them cached")
        });
        let code = self.compile(source)?;
        if let Some(Err(error)) = path.map(|path| cache::write(&path, &code)) {
            tracing::warn!("a compiled kernel could not be cached, so the next run will compile it again: {error}");
        }
        load(code)
    }

    fn compile(self, source: &str) -> Result<Vec<u8>> {
        let Self { nvrtc, capability } = self;
        let architecture = format!("--gpu-architecture=sm_{capability}");
        nvrtc.compile(source, &[&OPTIONS[..], &[&architecture]].concat()).map_err(|reason| {
            let name = source.lines().next().unwrap_or_default().trim_start_matches("// ");
            Error::Compile(format!("{nvrtc} failed for sm_{capability} in {name}: {reason}"))
        })
    }
}
