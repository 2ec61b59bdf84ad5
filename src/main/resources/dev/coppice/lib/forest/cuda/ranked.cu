// Scores large batches on shallow trees. Each thread turns its rows into 16-bit ranks, and takes them down complete
// trees that pass through shared memory a chunk at a time. Shared-memory loads bound it, so a node is a single word and
// each lane's ranks lie in a bank of their own. RankedLayout.java describes the layout.

struct __align__(16) Column {
    int feature;
    int kind;
    int levels;  // of its search tree
    int table;  // where its search tree starts, or its categories
};

// Columns that a thread ranks together, so that their loads overlap and neighbours share a trip to memory.
constexpr int TOGETHER = 4;

// Ranks the first `count` of up to TOGETHER columns, for the rows that start at `starts`. A rank's low half is for splits
// that send a missing value left, and its high half for those that send it right.
__device__ inline void rank(const Column* columns, int count, const Sum* tables, Sum floor, Rows input,
                            const long long (&starts)[RANKED_ROWS], u32* to) {
    Column column[TOGETHER];
    Sum value[TOGETHER][RANKED_ROWS];
    u32 at[TOGETHER][RANKED_ROWS];
    int levels = 0;
#pragma unroll
    for (int c = 0; c < TOGETHER; c++) {
        column[c] = columns[min(c, count - 1)];
        levels = max(levels, column[c].levels);
#pragma unroll
        for (int r = 0; r < RANKED_ROWS; r++) {
            value[c][r] = input.at(starts[r] + column[c].feature);
            at[c][r] = 1;
        }
    }
    for (int level = 0; level < levels; level++) {
#pragma unroll
        for (int c = 0; c < TOGETHER; c++) {
            const bool deeper = level < column[c].levels;
#pragma unroll
            for (int r = 0; r < RANKED_ROWS; r++) {
                Sum threshold = __ldg(tables + (deeper ? column[c].table + at[c][r] : 0));
                at[c][r] = deeper ? 2 * at[c][r] + (value[c][r] > threshold) : at[c][r];
            }
        }
    }
#pragma unroll
    for (int c = 0; c < TOGETHER; c++) {
#pragma unroll
        for (int r = 0; r < RANKED_ROWS; r++) {
            Sum v = value[c][r];
            bool missing = v != v || (column[c].kind == COLUMN_NONZERO && fabs(v) <= (Sum) ZERO);
            u32 both = missing ? (u32) RANK_LIMIT << 16 : (at[c][r] - (1 << column[c].levels)) * 0x10001;
            if (!PLAIN && column[c].kind == COLUMN_CATEGORY) both = categoryCode(v, column[c].table, floor) * 0x10001;
            if (c < count) to[(c * RANKED_ROWS + r) * 32] = both;
        }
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
    ranked(const void* data, int doubles, int rows, Sum* out, int link, double scale, int features,
           int outputs, double categoryFloor, const double* intercepts, const Column* columns, const Sum* tables,
           const int* chunks, const uint4* groups, int columnCount, u32 firstCategory, int chunkBytes) {
    const Rows input = {data, doubles != 0};
    const Predictions to = {out, outputs, link, scale};
    const int warp = threadIdx.x >> 5;
    const int lane = threadIdx.x & 31;
    const long long firstRow = ((long long) blockIdx.x * blockDim.x + warp * 32) * RANKED_ROWS + lane;
    const u32 ranks = chunkBytes + (warp * columnCount * RANKED_ROWS * 32 + lane) * 4;
    long long starts[RANKED_ROWS];
#pragma unroll
    for (int r = 0; r < RANKED_ROWS; r++) starts[r] = min(firstRow + r * 32, rows - 1LL) * features;
    for (int c = 0; c < columnCount; c += TOGETHER) {
        u32* target = (u32*) ((char*) sharedMemory + ranks) + c * RANKED_ROWS * 32;
        rank(columns + c, columnCount - c, tables, (Sum) categoryFloor, input, starts, target);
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
