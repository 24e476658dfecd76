// One group of threads for each item, which calls the recorded `item`. Groups past the end repeat the last item without
// storing, so that whole warps take part in every shuffle.

extern "C" __global__ void __launch_bounds__(128) run(const __grid_constant__ Args args, unsigned count) {
    const unsigned index = thread_index() / ROWS;
    item(args, min(index, count - 1), index < count);
}
