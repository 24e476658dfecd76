//! Half precision, eight numbers at a time.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use half::f16;

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{_MM_FROUND_TO_NEAREST_INT, _mm256_cvtph_ps, _mm256_cvtps_ph};

    use fearless_simd::prelude::*;
    use fearless_simd::{f32x8, u16x8};

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn widen(avx2: Avx2, halves: [u16; 8]) -> [f32; 8] {
            let wide: f32x8<_> = _mm256_cvtph_ps(u16x8::simd_from(avx2, halves).into()).simd_into(avx2);
            wide.into()
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn narrow(avx2: Avx2, values: [f32; 8]) -> [u16; 8] {
            let halves: u16x8<_> =
                _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(f32x8::simd_from(avx2, values).into()).simd_into(avx2);
            halves.into()
        }
    );
}

#[inline(always)]
pub fn widen<S: Simd>(simd: S, halves: [u16; 8]) -> f32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return x86::widen(avx2, halves).simd_into(simd);
    }
    widen_portably(halves).simd_into(simd)
}

#[inline(always)]
pub fn narrow<S: Simd>(simd: S, values: [f32; 8]) -> [u16; 8] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return x86::narrow(avx2, values);
    }
    let _ = simd;
    narrow_portably(values)
}

#[inline(never)]
fn widen_portably(halves: [u16; 8]) -> [f32; 8] {
    halves.map(|bits| f16::from_bits(bits).to_f32())
}

#[inline(never)]
fn narrow_portably(values: [f32; 8]) -> [u16; 8] {
    values.map(|value| f16::from_f32(value).to_bits())
}
