// What every kernel starts with. `real`, WORDS and the settings of `tuning.rs` are defined before it.

// The kernel's Rust struct. Recorded code reads its members by their offsets.
struct Args {
    unsigned long long word[WORDS];
};

#define INLINE __device__ __forceinline__
#define WARP 0xffffffffu
// A group of eight threads shares an item of block algebra: one thread for each row.
#define ROWS 8
#define ROW (threadIdx.x % ROWS)

#define max_of(a, b) ((a) > (b) ? (a) : (b))
#define ENTRY(threads) extern "C" __global__ void __launch_bounds__(threads, BLOCKS_FOR_REGISTERS(threads))

// The hardware's estimates, refined once at third order. At zero and infinity the error is no number, and they stand.
INLINE bool is_small(double error) { return fabsf(__int_as_float(__double2hiint(error))) < 1; }

template <bool IS_NORMAL = false> INLINE double reciprocal(double x) {
    double estimate;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
    const double error = fma(-x, estimate, 1.0);
    return IS_NORMAL || is_small(error) ? fma(fma(error, error, error), estimate, estimate) : estimate;
}

INLINE double root(double x, bool inverse) {
    double estimate;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
    const double rough = x * estimate, error = fma(-rough, estimate, 1.0), wanted = inverse ? estimate : rough;
    const double refined = fma(fma(error, 0.375, 0.5) * error, wanted, wanted);
    if (inverse) return is_small(error) ? refined : estimate;
    const bool has_no_root = (unsigned)__double2hiint(estimate) << 1 > 0xffe00000u;
    return is_small(error) || has_no_root ? refined : x;
}

// In single precision the estimates suffice. They take subnormal numbers as zero.
template <bool IS_NORMAL = false> INLINE float reciprocal(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

INLINE float root(float x, bool inverse) {
    if (inverse) asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    else asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

INLINE unsigned pack_halves(float low, float high) {
    unsigned word;
    asm("{.reg .f16 a, b; cvt.rn.f16.f32 a, %1; cvt.rn.f16.f32 b, %2; mov.b32 %0, {a, b};}"
        : "=r"(word) : "f"(low), "f"(high));
    return word;
}

INLINE float unpack_half(unsigned word, int which) {
    float value;
    asm("{.reg .f16 a; mov.b16 a, %1; cvt.f32.f16 %0, a;}" : "=f"(value) : "h"((unsigned short)(word >> (16 * which))));
    return value;
}
