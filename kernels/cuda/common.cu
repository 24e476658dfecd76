// What every kernel starts with. `real` and WORDS are defined before it.

// The kernel's Rust struct. Recorded code reads its members by their offsets.
struct Args {
    unsigned long long word[WORDS];
};

#define INLINE __device__ __forceinline__
#define WARP 0xffffffffu
// A group of eight threads shares an item of block algebra: one thread for each row.
#define ROWS 8
#define ROW (threadIdx.x % ROWS)

INLINE unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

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
