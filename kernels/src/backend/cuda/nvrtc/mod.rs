//! Choosing NVIDIA's run-time compiler. A machine may have several, each of which serves only some GPUs and drivers.

mod binding;
mod locations;

use std::fmt;

pub use binding::Nvrtc;

/// Of CUDA: the major and the minor number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub i32, pub i32);

/// The oldest that compiles the skeletons.
const OLDEST: Version = Version(12, 0);
/// The compute capabilities that CUDA 12.9 compiles for, of those that are new enough.
const OF_CUDA_12: [i32; 13] = [70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 103, 120, 121];

/// What machine code must suit.
#[derive(Clone, Copy)]
pub struct Target {
    /// Such as 90.
    pub capability: i32,
    /// Nothing if the code is not to be run.
    pub driver: Option<Version>,
}

impl Target {
    fn objection_to(self, nvrtc: &Nvrtc) -> Option<String> {
        let (oldest, newest) = (nvrtc.capabilities.iter().min(), nvrtc.capabilities.iter().max());
        if nvrtc.version < OLDEST {
            Some(format!("is older than {OLDEST}"))
        } else if self.driver.is_some_and(|driver| nvrtc.version.0 > driver.0) {
            // Machine code loads on any driver of its own major version, or of a later one.
            Some("is too new for the driver".into())
        } else if Some(&self.capability) > newest {
            Some("is too old for the GPU".into())
        } else if Some(&self.capability) < oldest {
            Some("is too new for the GPU".into())
        } else {
            (!nvrtc.capabilities.contains(&self.capability)).then(|| "does not know the GPU".into())
        }
    }

    /// On PyPI.
    fn package(self) -> &'static str {
        if OF_CUDA_12.contains(&self.capability) { "nvidia-cuda-nvrtc-cu12" } else { "nvidia-cuda-nvrtc" }
    }
}

/// The first library that suits the target and passes a trial. Otherwise, what is wrong with each, and what to install.
pub fn choose(
    target: Target,
    trial: impl Fn(&'static Nvrtc) -> crate::error::Result<()>,
) -> Result<&'static Nvrtc, String> {
    let (mut tried, mut objections) = (Vec::new(), String::new());
    for candidate in locations::candidates() {
        let nvrtc = match Nvrtc::open(&candidate) {
            Ok(nvrtc) if tried.contains(&&nvrtc.path) => continue,
            Ok(nvrtc) => nvrtc,
            // A bare name is only a question to the loader.
            Err(_) if candidate.is_relative() => continue,
            Err(reason) => {
                objections += &format!("; {} cannot be used ({reason})", candidate.display());
                continue;
            }
        };
        tried.push(&nvrtc.path);
        match target.objection_to(nvrtc).or_else(|| Some(format!("fails a trial ({})", trial(nvrtc).err()?))) {
            None => return Ok(nvrtc),
            Some(objection) => objections += &format!("; {nvrtc} {objection}"),
        }
    }
    let driver = target.driver.map_or(String::new(), |driver| format!(" and a CUDA {driver} driver"));
    Err(format!(
        "no NVRTC for compute capability {}.{}{driver} was found{objections}. Install one with `pip install --upgrade {}`, \
         or put its folder on LD_LIBRARY_PATH",
        target.capability / 10,
        target.capability % 10,
        target.package()
    ))
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}
