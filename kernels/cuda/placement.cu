// Which thread block does which block of work.
//
// A PERSISTENT launch is SM-centric (Wu and others, ICS 2015): the work is cut into one run for each multiprocessor that
// may be used, and thread blocks pull from the run of the one that they find themselves on, and then from the others.
// CUDA promises nothing of where they land, so the last to leave does whatever is left.

struct Placement {
    unsigned blocks, multiprocessors;
    // A cache line for each counter: the thread blocks that have left, then the work taken from each run.
    unsigned* counters;

    __device__ unsigned* taken(unsigned run) const { return counters + 32 * (run + 1); }
    __device__ unsigned start(unsigned run) const { return (unsigned long long)blocks * run / multiprocessors; }
};

#if PERSISTENT
#define NONE 0xffffffffu

// The first run from `from` on that has work left. The lanes of a warp look at one each.
INLINE unsigned find_run(const Placement& placement, unsigned from) {
    for (unsigned step = 0; step < placement.multiprocessors; step += 32) {
        const unsigned run = (from + step + threadIdx.x) % placement.multiprocessors;
        const unsigned taken = *(volatile unsigned*)placement.taken(run);
        const unsigned found = __ballot_sync(WARP, placement.start(run) + taken < placement.start(run + 1));
        if (found) return __shfl_sync(WARP, run, __ffs(found) - 1);
    }
    return NONE;
}

// The first warp calls this for its thread block.
INLINE unsigned claim(const Placement& placement, unsigned& run, bool& is_last) {
    for (;;) {
        if (run != NONE) {
            const unsigned taken = __shfl_sync(WARP, threadIdx.x == 0 ? atomicAdd(placement.taken(run), 1) : 0, 0);
            if (placement.start(run) + taken < placement.start(run + 1)) return placement.start(run) + taken;
            run = find_run(placement, run);
        } else if (is_last) {
            for (unsigned n = threadIdx.x; n < placement.multiprocessors; n += 32) *placement.taken(n) = 0;
            return NONE;
        } else {
            __threadfence();
            const unsigned left = threadIdx.x == 0 ? atomicInc(placement.counters, gridDim.x - 1) : 0;
            is_last = __shfl_sync(WARP, left, 0) == gridDim.x - 1;
            if (!is_last) return NONE;
            __threadfence();
            run = find_run(placement, 0);
        }
    }
}

template <class Body> INLINE void for_each_block(const Placement& placement, Body body) {
    __shared__ unsigned claimed;
    unsigned run;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(run));
    if (run >= placement.multiprocessors) {
        // Leaving at once would draw the launch's other thread blocks to this multiprocessor.
        __nanosleep(3000);
        run = NONE;
    }
    for (bool is_last = false;;) {
        if (threadIdx.x < 32) {
            const unsigned next = claim(placement, run, is_last);
            if (threadIdx.x == 0) claimed = next;
        }
        __syncthreads();
        const unsigned block = claimed;
        __syncthreads();
        if (block == NONE) return;
        body(block);
    }
}
#else
template <class Body> INLINE void for_each_block(const Placement&, Body body) { body(blockIdx.x); }
#endif
