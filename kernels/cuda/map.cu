// One thread for each cell or list item, which calls the recorded `item`, with TOTALS reductions.

struct Reduction {
    unsigned finished;  // blocks so far
    double partials[1];  // TOTALS for each block
};

INLINE double combine(double total, double value) { return LARGEST ? fmax(total, value) : total + value; }

// Combines a block's values in a fixed order. Thread 0 gets the result.
INLINE double over_block(double value) {
    __shared__ double warps[THREADS / 32];
    for (int step = 16; step > 0; step /= 2) value = combine(value, __shfl_down_sync(WARP, value, step));
    __syncthreads();
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
    __syncthreads();
    for (int warp = 1; warp < THREADS / 32; ++warp) value = combine(value, warps[warp]);
    return value;
}

// The block that finishes last combines all blocks' results, in the order of the blocks.
INLINE void over_grid(const double* totals, unsigned own, unsigned blocks, Reduction* reduction, double* results) {
    __shared__ bool last;
    volatile double* partials = reduction->partials;
    for (int k = 0; k < TOTALS; ++k) {
        const double total = over_block(totals[k]);
        if (threadIdx.x == 0) partials[own * TOTALS + k] = total;
    }
    __threadfence();
    if (threadIdx.x == 0) last = atomicInc(&reduction->finished, blocks - 1) == blocks - 1;
    __syncthreads();
    if (!last) return;
    __threadfence();
    for (int k = 0; k < TOTALS; ++k) {
        double total = 0;
        for (unsigned block = threadIdx.x; block < blocks; block += THREADS)
            total = combine(total, partials[block * TOTALS + k]);
        total = over_block(total);
        if (threadIdx.x == 0) results[k] = total;
    }
}

// A box of cells: its first item and its size; then its start and strides among cells, and among places.
struct Portion {
    unsigned first_item, cells_i, cells_j, cell, row, plane, at, stride_j, stride_k;
};

// A list has no portions. `results` is in the host's memory.
ENTRY(THREADS) run(const __grid_constant__ Args args, const Placement placement, unsigned count,
                   const Portion* __restrict__ portions, unsigned portion_count, Reduction* reduction, double* results) {
    for_each_block(placement, [&](unsigned block) {
        double totals[TOTALS + 1] = {};
        for (unsigned index = block * THREADS + threadIdx.x; index < count; index += placement.blocks * THREADS) {
            real values[TOTALS + 1];
#if CELLS
            unsigned low = 0;
            for (unsigned high = portion_count; high - low > 1;) {
                const unsigned middle = (low + high) / 2;
                if (portions[middle].first_item <= index) low = middle; else high = middle;
            }
            const Portion box = portions[low];
            const unsigned local = index - box.first_item, row = local / box.cells_i;
            const unsigned i = local % box.cells_i, j = row % box.cells_j, k = row / box.cells_j;
            const unsigned at = box.at + i + j * box.stride_j + k * box.stride_k;
            item(args, box.cell + i + j * box.row + k * box.plane, at, box.stride_j, box.stride_k, values);
#else
            item(args, index, values);
#endif
            for (int k = 0; k < TOTALS; ++k) totals[k] = combine(totals[k], values[k]);
            if (TOTALS == 0) return;  // such a launch has a thread for every item
        }
        if (TOTALS > 0) over_grid(totals, block, placement.blocks, reduction, results);
    });
}
