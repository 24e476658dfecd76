// Each face once. A thread block has a tile of cells in the first two axes, and marches through some layers of the third.
// A thread computes the faces before its cell, and hands their other terms on through shared memory; the last warp
// computes those that close the tile. The order of a cell's sum does not depend on the tiles.

#define WORKERS (THREADS - 32)

// Its first cell and strides among cells, and among places; then its size.
struct Tile {
    unsigned cell, row, plane, at, stride_j, stride_k, width, rows, layers;
};

ENTRY(THREADS) run(const __grid_constant__ Args args, const Placement placement, const Tile* __restrict__ tiles) {
    __shared__ real handed[2][UNKNOWNS][THREADS];
    for_each_block(placement, [&](unsigned block) {
        const Tile tile = tiles[block];
        const unsigned thread = threadIdx.x, lane = thread - WORKERS, i = thread % tile.width, j = thread / tile.width;
        const bool closes = thread >= WORKERS, has_cell = thread < tile.width * tile.rows;
        const bool has_face[2] = {has_cell || lane < tile.rows, has_cell || lane < tile.width};
        const unsigned own = tile.at + i + j * tile.stride_j;
        const unsigned face_at[2] = {closes ? tile.at + tile.width + lane * tile.stride_j : own,
                                     closes ? tile.at + lane + tile.rows * tile.stride_j : own};
        const unsigned next[2] = {i + 1 < tile.width ? thread + 1 : WORKERS + j,
                                  j + 1 < tile.rows ? thread + tile.width : WORKERS + i};
        // A face's terms for the cell before it, then for the cell after it.
        real sum[UNKNOWNS] = {}, terms[2 * UNKNOWNS];
#pragma unroll 1
        for (int layer = 2 - DIMENSIONS; layer < (DIMENSIONS == 3 ? (int)tile.layers : 1); ++layer) {
            const unsigned rise = layer * tile.stride_k;
#pragma unroll
            for (int axis = 0; axis < 2; ++axis) {
                if (layer < 0 || !has_face[axis]) continue;
                if (axis == 0) face_0(args, face_at[0] + rise, 1, terms);
                else face_1(args, face_at[1] + rise, tile.stride_j, terms);
                for (int v = 0; v < UNKNOWNS; ++v) handed[axis][v][thread] = terms[v], sum[v] += terms[UNKNOWNS + v];
            }
            real onward[UNKNOWNS] = {};
#if DIMENSIONS == 3
            if (has_cell) {
                face_2(args, own + rise + tile.stride_k, tile.stride_k, terms);
                for (int v = 0; v < UNKNOWNS; ++v) sum[v] += terms[v], onward[v] = terms[UNKNOWNS + v];
            }
#endif
            __syncthreads();
            if (has_cell && layer >= 0)
                for (int v = 0; v < UNKNOWNS; ++v) sum[v] += handed[0][v][next[0]] + handed[1][v][next[1]];
            __syncthreads();
            if (has_cell && layer >= 0) {
                const unsigned cell = tile.cell + i + j * tile.row + layer * tile.plane;
                item(args, cell, own + rise, tile.stride_j, tile.stride_k, sum);
            }
            for (int v = 0; v < UNKNOWNS; ++v) sum[v] = onward[v];
        }
    });
}
