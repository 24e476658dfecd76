// A recurrence along lines, in two launches. `prepare` forms the sources of all slots at once. `run` has one group of
// threads for each line; it loads AHEAD slots together, so that memory's latency is paid once for them all.
// `work` holds a row of values for each slot of the launch.

#define AHEAD 8

extern "C" __global__ void __launch_bounds__(THREADS)
prepare(const __grid_constant__ Args args, const Placement placement, unsigned first_slot, unsigned count, float* work) {
    for_each_block(placement, [&](unsigned block) {
        const unsigned thread = block * THREADS + threadIdx.x, index = thread / ROWS;
        const float value = source(args, first_slot + min(index, count - 1));
        if (index < count) work[thread] = value;
    });
}

template <bool BACKWARD>
INLINE void pass(const Args& args, unsigned from, unsigned length, bool live, float* work) {
    const auto position = [&](unsigned n) { return BACKWARD ? length - 1 - min(n, length - 1) : min(n, length - 1); };
    float carried = BACKWARD ? start_backward(args, from + length - 1) : start_forward(args, from);
    for (unsigned n = 0; __any_sync(WARP, n < length); n += AHEAD) {
        float held[AHEAD][HELD], input[AHEAD], old[AHEAD];
#pragma unroll
        for (int a = 0; a < AHEAD; ++a) {
            const unsigned slot = from + position(n + a);
            if (BACKWARD) fetch_backward(args, slot, held[a]); else fetch_forward(args, slot, held[a]);
            if (BACKWARD) old[a] = current(args, slot);
            input[a] = work[position(n + a) * ROWS];
        }
#pragma unroll
        for (int a = 0; a < AHEAD; ++a) {
            const bool stores = live && n + a < length;
            carried = BACKWARD ? step_backward(args, held[a], input[a], carried)
                               : step_forward(args, held[a], input[a], carried);
            if (BACKWARD) finish(args, from + position(n + a), stores, old[a], carried);
            else if (stores) work[position(n + a) * ROWS] = carried;
        }
    }
}

// A thread block is one warp, so that few lines still spread over the multiprocessors.
ENTRY(32) run(const __grid_constant__ Args args, const Placement placement, const unsigned* __restrict__ starts,
              unsigned first_slot, unsigned count, float* work) {
    for_each_block(placement, [&](unsigned block) {
        const unsigned index = (block * 32 + threadIdx.x) / ROWS, line = min(index, count - 1);
        const unsigned from = starts[line], length = starts[line + 1] - from;
        float* own = work + (from - first_slot) * ROWS + ROW;
        pass<false>(args, from, length, index < count, own);
        pass<true>(args, from, length, index < count, own);
    });
}
