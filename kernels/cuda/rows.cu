// One group of threads for each item, which calls the recorded `item`. Groups past the end repeat the last item without
// storing, so that whole warps take part in every shuffle.

ENTRY(THREADS) run(const __grid_constant__ Args args, const Placement placement, unsigned count) {
    for_each_block(placement, [&](unsigned block) {
        const unsigned index = (block * THREADS + threadIdx.x) / ROWS;
        item(args, min(index, count - 1), index < count);
    });
}
