// The path through the caches of a value that the launch does not write, by how often its field is read.

enum Reuse { STREAMED, PARTLY_REUSED, REUSED };

// Texture objects hold words.
template <class T> INLINE T from_texture(unsigned long long texture, int at) {
    if constexpr (sizeof(T) == 8) {
        const uint2 words = tex1Dfetch<uint2>(texture, at);
        return __hiloint2double(words.y, words.x);
    } else {
        const unsigned word = tex1Dfetch<unsigned>(texture, at);
        return *(const T*)&word;
    }
}

template <class T> INLINE T past_first_cache(const T* place) {
    unsigned long long wide;
    unsigned narrow;
    if constexpr (sizeof(T) == 8) asm("ld.global.nc.L1::no_allocate.b64 %0, [%1];" : "=l"(wide) : "l"(place));
    else asm("ld.global.nc.L1::no_allocate.b32 %0, [%1];" : "=r"(narrow) : "l"(place));
    return *(const T*)(sizeof(T) == 8 ? (void*)&wide : (void*)&narrow);
}

// With TEXTURES, the launch has put a texture object in the place of each reused field's address.
template <class T, Reuse REUSE, class Index>
INLINE T read(unsigned long long field, unsigned long long component, Index at) {
    if (TEXTURES && REUSE == REUSED) return from_texture<T>(field, component + at);
    const T* place = (const T*)field + component + at;
    if (!CLASSIFIED || REUSE == REUSED) return __ldg(place);
    return REUSE == STREAMED || blockIdx.x % 8 < BYPASS ? past_first_cache(place) : __ldca(place);
}
