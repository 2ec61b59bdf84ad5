// Scores large batches on shallow trees. Each thread turns its rows into 16-bit ranks, and takes them down complete
// trees that pass through shared memory a chunk at a time. Shared-memory loads bound it, so a node is a single word and
// each lane's ranks lie in a bank of their own. RankedLayout.java describes the layout.

struct Column {
    int feature;
    int kind;
    int size;  // the levels of its search tree, or its categories
    int table;  // where its search tree starts
};

// The low half is for splits that send a missing value left, and the high half for those that send it right.
__device__ inline void rank(Sum floor, Column column, const Sum* tables, Sum (&value)[RANKED_ROWS], u32* to) {
    if (column.kind == COLUMN_CATEGORY) {
#pragma unroll
        for (int r = 0; r < RANKED_ROWS; r++) {
            to[r * 32] = categoryCode(value[r], column.size, floor) * 0x10001;
        }
        return;
    }
    u32 at[RANKED_ROWS];
#pragma unroll
    for (int r = 0; r < RANKED_ROWS; r++) at[r] = 1;
    for (int level = 0; level < column.size; level++) {
#pragma unroll
        for (int r = 0; r < RANKED_ROWS; r++) at[r] = 2 * at[r] + (value[r] > __ldg(tables + column.table + at[r]));
    }
#pragma unroll
    for (int r = 0; r < RANKED_ROWS; r++) {
        bool missing = value[r] != value[r] || (column.kind == COLUMN_NONZERO && fabs(value[r]) <= (Sum) ZERO);
        to[r * 32] = missing ? (u32) RANK_LIMIT << 16 : (at[r] - (1 << column.size)) * 0x10001;
    }
}

// Doubles `at`, and adds 1 to go right. `ranks` is where the row's ranks start in shared memory.
__device__ inline u32 step(u32 at, u32 node, u32 ranks, u32 firstCategory, const u32* categoryBits) {
    // One instruction adds the node's low half, and one leaves the comparison with its high half in the sign.
    u32 rank = *(const unsigned short*) ((const char*) sharedMemory + __dp2a_lo(node, 1u, ranks));
    u32 sign = node - rank * 0x10000;
    if (!PLAIN && (node & 0xffff) >= firstCategory) {
        sign = categoryBits[(node >> 16) + (rank >> 5)] << (~rank & 31);
    }
    return __funnelshift_l(sign, at, 1);
}

extern "C" __global__ void __launch_bounds__(RANKED_MAX_THREADS, 1024 / RANKED_MAX_THREADS)
    ranked(const void* data, int doubles, int rows, Sum* out, Sum* spare, int link, double scale, int features,
           int outputs, double categoryFloor, const double* intercepts, const Column* columns, const Sum* tables,
           const int* chunks, const uint4* groups, int columnCount, u32 firstCategory, int chunkBytes) {
    const Rows input = {data, doubles != 0};
    const Predictions to = {out, spare, outputs, link, scale};
    const int warp = threadIdx.x >> 5;
    const int lane = threadIdx.x & 31;
    const long long firstRow = ((long long) blockIdx.x * blockDim.x + warp * 32) * RANKED_ROWS + lane;
    const u32 ranks = chunkBytes + (warp * columnCount * RANKED_ROWS * 32 + lane) * 4;
    for (int c = 0; c < columnCount; c++) {
        const Column column = columns[c];
        Sum value[RANKED_ROWS];
#pragma unroll
        for (int r = 0; r < RANKED_ROWS; r++) {
            value[r] = input.at(min(firstRow + r * 32, rows - 1LL) * features + column.feature);
        }
        rank((Sum) categoryFloor, column, tables, value, (u32*) ((char*) sharedMemory + ranks) + c * RANKED_ROWS * 32);
    }

    RowWriter writer[RANKED_ROWS];
    Sum sum[RANKED_ROWS];
    int output = 0;
#pragma unroll
    for (int r = 0; r < RANKED_ROWS; r++) sum[r] = (Sum) intercepts[0];
    for (int chunk = 0; output < to.outputs; chunk++) {
        const int start = chunks[chunk];
        const int size = chunks[chunk + 1] - start;
        __syncthreads();
        for (int i = threadIdx.x; i < size; i += blockDim.x) sharedMemory[i] = __ldg(groups + start + i);
        __syncthreads();

        for (int group = 0; group < size;) {
            const u32 header = sharedMemory[group].x;
            const int depth = header & GROUP_DEPTH;
            const u32* nodes = (const u32*) (sharedMemory + group);
            const Sum* leaves = (const Sum*) (nodes + (RANKED_TREES << depth));
            const u32* categoryBits = (const u32*) (leaves + (RANKED_TREES << depth));
            u32 at[RANKED_TREES][RANKED_ROWS];
#pragma unroll
            for (int t = 0; t < RANKED_TREES; t++) {
                const uint4 top = *(const uint4*) (nodes + (t << depth));  // two levels in one load, for all rows
#pragma unroll
                for (int r = 0; r < RANKED_ROWS; r++) {
                    u32 second = step(1, top.y, ranks + r * 128, firstCategory, categoryBits);
                    u32 node = second == 2 ? top.z : top.w;
                    at[t][r] = step(second, node, ranks + r * 128, firstCategory, categoryBits);
                }
            }
#pragma unroll 2
            for (int level = 2; level < depth; level++) {
#pragma unroll
                for (int t = 0; t < RANKED_TREES; t++) {
#pragma unroll
                    for (int r = 0; r < RANKED_ROWS; r++) {
                        u32 node = (nodes + (t << depth))[at[t][r]];
                        at[t][r] = step(at[t][r], node, ranks + r * 128, firstCategory, categoryBits);
                    }
                }
            }
#pragma unroll
            for (int t = 0; t < RANKED_TREES; t++) {
#pragma unroll
                for (int r = 0; r < RANKED_ROWS; r++) sum[r] += leaves[(t - 1) * (1 << depth) + (int) at[t][r]];
            }
            if (header & GROUP_ENDS_OUTPUT) {
#pragma unroll
                for (int r = 0; r < RANKED_ROWS; r++) {
                    if (firstRow + r * 32 < rows) writer[r].put(to, firstRow + r * 32, output, sum[r]);
                    sum[r] = (Sum) intercepts[min(output + 1, to.outputs - 1)];
                }
                output++;
            }
            group += header >> GROUP_SIZE_SHIFT;
        }
    }
}
