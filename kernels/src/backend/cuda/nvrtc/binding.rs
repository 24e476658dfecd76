//! One NVRTC library, loaded by its path. cudarc's binding can only take the first that the loader finds.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::Mutex;

use libloading::Library;

use super::Version;

type Status = c_int;
type Program = *mut c_void;
type Texts = *const *const c_char;
type GetSize = unsafe extern "C" fn(Program, *mut usize) -> Status;
type GetBytes = unsafe extern "C" fn(Program, *mut c_char) -> Status;

pub struct Nvrtc {
    pub path: PathBuf,
    pub version: Version,
    /// The compute capabilities that it compiles for.
    pub capabilities: Vec<i32>,
    library: Library,
    /// NVRTC asks the loader for this by name, and the loader may not look in its folder.
    _builtins: Option<Library>,
}

impl Nvrtc {
    /// A library is loaded once, and stays for as long as the process.
    pub fn open(name: &Path) -> Result<&'static Self, String> {
        static OPENED: Mutex<BTreeMap<PathBuf, Result<&'static Nvrtc, String>>> = Mutex::new(BTreeMap::new());
        let load = || Self::load(name).map(|nvrtc| &*Box::leak(Box::new(nvrtc)));
        OPENED.lock().expect("no load panicked").entry(name.to_owned()).or_insert_with(load).clone()
    }

    fn load(name: &Path) -> Result<Self, String> {
        // SAFETY: a library of this name is NVIDIA's. The functions are declared as in `nvrtc.h`, and the list has the
        // length that NVRTC asks for.
        unsafe {
            let library = Library::new(name).map_err(reason)?;
            let get_version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> Status =
                function(&library, c"nvrtcVersion")?;
            let mut version = Version(0, 0);
            check(&library, get_version(&mut version.0, &mut version.1))?;
            let path = file_of(get_version as *const c_void).unwrap_or_else(|| name.to_owned());
            let [get_count, get_list] = [c"nvrtcGetNumSupportedArchs", c"nvrtcGetSupportedArchs"]
                .map(|name| function::<unsafe extern "C" fn(*mut c_int) -> Status>(&library, name));
            let (mut count, mut capabilities) = (0, Vec::new());
            // Before CUDA 11.2 it cannot tell.
            if let (Ok(get_count), Ok(get_list)) = (get_count, get_list) {
                check(&library, get_count(&mut count))?;
                capabilities.resize(count as usize, 0);
                check(&library, get_list(capabilities.as_mut_ptr()))?;
            }
            let _builtins = Library::new(path.with_file_name(format!("libnvrtc-builtins.so.{version}"))).ok();
            Ok(Self { path, version, capabilities, library, _builtins })
        }
    }

    /// The machine code, or else the status and the log.
    pub fn compile(&self, source: &str, options: &[&str]) -> Result<Vec<u8>, String> {
        let (library, text) = (&self.library, |text: &str| CString::new(text).expect("recorded source has no NUL"));
        let (source, options) = (text(source), Vec::from_iter(options.iter().map(|option| text(option))));
        let pointers = Vec::from_iter(options.iter().map(|option| option.as_ptr()));
        // SAFETY: the functions are declared as in `nvrtc.h`. `program` is valid until it is destroyed here, and each
        // buffer has the size that NVRTC asks for.
        unsafe {
            let create: unsafe extern "C" fn(
                *mut Program,
                *const c_char,
                *const c_char,
                c_int,
                Texts,
                Texts,
            ) -> Status = function(library, c"nvrtcCreateProgram")?;
            let compile: unsafe extern "C" fn(Program, c_int, Texts) -> Status =
                function(library, c"nvrtcCompileProgram")?;
            let destroy: unsafe extern "C" fn(*mut Program) -> Status = function(library, c"nvrtcDestroyProgram")?;
            let mut program = null_mut();
            check(library, create(&mut program, source.as_ptr(), null(), 0, null(), null()))?;
            let read = move |get_size, get_bytes| {
                let mut size = 0;
                check(library, function::<GetSize>(library, get_size)?(program, &mut size))?;
                let mut bytes = vec![0u8; size];
                check(library, function::<GetBytes>(library, get_bytes)?(program, bytes.as_mut_ptr().cast()))?;
                Ok(bytes)
            };
            let code = match check(library, compile(program, pointers.len() as c_int, pointers.as_ptr())) {
                Ok(()) => read(c"nvrtcGetCUBINSize", c"nvrtcGetCUBIN"),
                Err(status) => read(c"nvrtcGetProgramLogSize", c"nvrtcGetProgramLog").and_then(|log| {
                    Err(format!("{status}\n{}", String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n'])))
                }),
            };
            check(library, destroy(&mut program)).and(code)
        }
    }
}

impl fmt::Display for Nvrtc {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "NVRTC {} at {}", self.version, self.path.display())
    }
}

/// # Safety
/// `F` is the function's type, and it is not called after the library has been dropped.
unsafe fn function<F: Copy>(library: &Library, name: &CStr) -> Result<F, String> {
    // SAFETY: the caller vouches for it.
    unsafe { library.get::<F>(name) }.map(|symbol| *symbol).map_err(reason)
}

/// The loader's own words are the error's source.
fn reason(error: libloading::Error) -> String {
    error.source().map_or_else(|| error.to_string(), ToString::to_string)
}

fn check(library: &Library, status: Status) -> Result<(), String> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: `nvrtc.h` declares it so, and any text that it gives is static.
    let name = unsafe {
        let name = function::<unsafe extern "C" fn(Status) -> *const c_char>(library, c"nvrtcGetErrorString")?(status);
        (!name.is_null()).then(|| CStr::from_ptr(name))
    };
    Err(name.map_or_else(|| format!("status {status}"), |name| name.to_string_lossy().into_owned()))
}

/// The library that holds a function.
fn file_of(function: *const c_void) -> Option<PathBuf> {
    // SAFETY: zeros are a valid `Dl_info`, and the name that the loader gives lasts as long as its library.
    let name = unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(function, &mut found) != 0).then(|| CStr::from_ptr(found.dli_fname))?
    };
    Path::new(OsStr::from_bytes(name.to_bytes())).canonicalize().ok()
}
