//! Chooses the instruction sets that the kernels are compiled for. Each takes about as long to build as the first.

use std::env;

const VARIABLE: &str = "FULMAR_INSTRUCTION_SETS";
/// From the widest.
const X86: [&str; 3] = ["avx512", "avx2", "sse2"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    println!("cargo::rustc-check-cfg=cfg(has_avx512, has_avx2, has_sse2, has_neon)");
    let is_cross = env::var_os("HOST") != env::var_os("TARGET");
    let sets = match env::var(VARIABLE).unwrap_or_default().as_str() {
        _ if env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|target| target == "aarch64") => &["neon"],
        _ if env::var_os("CARGO_FEATURE_AVX2_ONLY").is_some() => &X86[1..2],
        "" | "all" => &X86,
        "supported" | "widest" if is_cross => &X86,
        "supported" => supported(),
        "widest" => &supported()[..1],
        other => return println!("cargo::error={VARIABLE} is `{other}`, but must be widest, supported or all"),
    };
    sets.iter().for_each(|set| println!("cargo::rustc-cfg=has_{set}"));
}

/// Those that this processor runs, by the test that the program will make.
fn supported() -> &'static [&'static str] {
    #[cfg(target_arch = "x86_64")]
    {
        let level = fearless_simd::Level::new();
        &X86[usize::from(level.as_avx512().is_none()) + usize::from(level.as_avx2().is_none())..]
    }
    #[cfg(not(target_arch = "x86_64"))]
    &X86
}
