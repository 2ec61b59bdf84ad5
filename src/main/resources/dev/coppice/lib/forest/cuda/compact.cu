// Scores large batches on trees of any shape. A thread turns ROWS rows into one-byte ranks, and takes them down unpadded
// trees that pass through shared memory a chunk at a time. Shared-memory loads bound it, so a node is a single word and
// each lane's ranks lie in a bank of their own. RankTables.java and TreeChunks.java describe the layout.

// A slot has four rows for each lane, which SHARING warps divide among them.
constexpr int SLOT_BYTES = 4 * 32;
constexpr int SHARING = 4 / ROWS;
constexpr u32 MISSING = 0xffff;

// A byte for each of a thread's rows.
#if ROWS == 4
typedef u32 RowBytes;
#else
typedef unsigned short RowBytes;
#endif

struct __align__(16) Column {
    int feature;
    int kind;
    int categories;
    int endSlot;  // its slots' descriptions start where the column before it ends
};

// A batch of RANK_COLUMNS columns, whose search trees have the same number of levels.
struct __align__(8) Batch {
    int levels;
    int table;
};

template <typename T>
__device__ inline T& shared(u32 address) {
    return *(T*) __cvta_shared_to_generic(address);
}

// Ranks a warp's rows. Its lanes read neighbouring features, which share a cache line, and pass them through `scratch`,
// so that a lane then searches for its own row and the whole warp searches one table.
template <typename Number>
__device__ inline void rankRows(const Number* data, long long firstRow, int rows, int features, const Batch* batches,
                                int batchCount, const Column* columns, const Sum* tables, const u32* slots, Sum floor,
                                Sum* scratch, u32 ranks) {
    const int lane = threadIdx.x & 31;
    const int lastRow = (int) min(rows - 1 - firstRow, ROWS * 32LL);
    data += firstRow * features;
    Number next[RANK_COLUMNS];
    auto fetch = [&](int batch, int r) {
        const u32 feature = columns[batch * RANK_COLUMNS + (lane & 7)].feature;
        const u32 last = lastRow * features + feature;
        u32 index = (r * 32 + (lane >> 3)) * features + feature;
#pragma unroll
        for (int i = 0; i < 8; i++, index += 4 * features) next[i] = data[min(index, last)];
    };
    fetch(0, 0);
    for (int b = 0, slot = 0; b < batchCount; b++) {
        const Batch batch = batches[b];
        const Sum* table = tables + batch.table;
        const Column* mine = columns + b * RANK_COLUMNS;
        u32 pairs[RANK_COLUMNS][ROWS / 2] = {};
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            __syncwarp();
#pragma unroll
            for (int i = 0; i < 8; i++) scratch[(lane & 7) * SCRATCH_STRIDE + i * 4 + (lane >> 3)] = (Sum) next[i];
            __syncwarp();
            fetch(min(b + (r + 1) / ROWS, batchCount - 1), (r + 1) % ROWS);
            Sum value[RANK_COLUMNS];
            u32 at[RANK_COLUMNS];
#pragma unroll
            for (int c = 0; c < RANK_COLUMNS; c++) {
                value[c] = scratch[c * SCRATCH_STRIDE + lane];
                at[c] = RANK_COLUMNS + c;
            }
#pragma unroll 1
            for (int level = 0; level < batch.levels; level++) {
#pragma unroll
                for (int c = 0; c < RANK_COLUMNS; c++) {
                    at[c] = 2 * at[c] + (value[c] > __ldg(table + at[c]));
                }
            }
#pragma unroll
            for (int c = 0; c < RANK_COLUMNS; c++) {
                const Sum v = value[c];
                u32 rank = v != v ? MISSING : at[c] & ((1 << batch.levels) - 1);
                if (!PLAIN) {
                    if (mine[c].kind == COLUMN_NONZERO && fabs(v) <= (Sum) ZERO) rank = MISSING;
                    if (mine[c].kind == COLUMN_CATEGORY) rank = categoryCode(v, mine[c].categories, floor);
                }
                pairs[c][r / 2] |= rank << (r % 2 * 16);
            }
        }
#pragma unroll
        for (int c = 0; c < RANK_COLUMNS; c++) {
#pragma unroll 1
            for (const int end = mine[c].endSlot; slot < end; slot++) {
                const u32 description = slots[slot];
                const int mode = description & 0xff;
                u32 bytes = 0;
#pragma unroll
                for (int r = 0; r < ROWS; r++) {
                    const int rank = pairs[c][r / 2] >> (r % 2 * 16) & 0xffff;
                    int byte = min(max(rank - (int) (description >> 16), 0), 255);
                    if (rank == MISSING) byte = mode == SLOT_MISSING_RIGHT ? 255 : 0;
                    if (!PLAIN && mode >= SLOT_CODE_LOW) byte = mode == SLOT_CODE_LOW ? rank & 255 : rank >> 8;
                    bytes |= (u32) byte << 8 * r;
                }
                shared<RowBytes>(ranks + slot * SLOT_BYTES) = bytes;
            }
        }
    }
}

// Where a thread finds a chunk's nodes and its rows' ranks in shared memory.
struct Cursor {
    u32 nodes;  // less the bit that marks a split, so that a node's high half indexes it
    u32 ranks;
    bool wideCodes;

    // The child that row r takes, or the node itself if it is a leaf.
    __device__ int step(int node, int r) const {
        const u32 slot = __dp4a((u32) node, (u32) SLOT_BYTES, ranks) + r;
        u32 rank = slot - r;  // for a leaf, any value that needs no instruction
        if ( node < 0) rank = shared<unsigned char>(slot);
        u32 child = __dp2a_lo(node + rank * 256, 0x400u, nodes);
        if (!PLAIN) {
            const bool category = (node & 0x8000ff00) == 0x80000000;
            u32 high = 0;
            u32 bits = 0;
            if (category && wideCodes) high = shared<unsigned char>(slot + SLOT_BYTES);
            if (category) bits = shared<u32>(child + 8 + 4 * (rank >> 5) + 32 * high);
            child += 4 * (bits >> (rank & 31) & 1);
        }
        if (node < 0) node = shared<int>(child);
        return node;
    }

    __device__ float add(float sum, int leaf, float leafScale) const {
        return __fmaf_rn(__uint_as_float(__funnelshift_r(leaf, leaf, 1)), leafScale, sum);
    }

    __device__ double add(double sum, int leaf, double) const {
        return sum + shared<double>(nodes + SPLIT_BIT * 4 + leaf);
    }
};

// Adds TREES trees to each row's sum, and returns the last one's header.
template <int TREES>
__device__ inline u32 addTrees(const Cursor& cursor, u32 records, Sum leafScale, Sum (&sum)[ROWS]) {
    int node[TREES][ROWS];
    int depth = 0;
    u32 header;
#pragma unroll
    for (int t = 0; t < TREES; t++) {
        const uint4 top = shared<uint4>(records + 16 * t);  // two levels in one load, for all rows
        const u32 bytes = shared<RowBytes>(__dp4a(top.y, (u32) SLOT_BYTES, cursor.ranks));
#pragma unroll
        for (int r = 0; r < ROWS; r++) node[t][r] = (bytes >> 8 * r & 0xff) > top.y >> 8 ? top.w : top.z;
        header = top.x;
        depth = max(depth, (int) (header & TREE_DEPTH));
    }
#pragma unroll 1
    for (; depth > 0; depth--) {
#pragma unroll
        for (int t = 0; t < TREES; t++) {
#pragma unroll
            for (int r = 0; r < ROWS; r++) node[t][r] = cursor.step(node[t][r], r);
        }
    }
#pragma unroll
    for (int t = 0; t < TREES; t++) {
#pragma unroll
        for (int r = 0; r < ROWS; r++) sum[r] = cursor.add(sum[r], node[t][r], leafScale);
    }
    return header;
}

// Starts a copy to shared memory, which awaitCopies ends. GPUs before Ampere copy at once.
__device__ inline void startCopy(u32 to, const uint4* from, int count) {
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to + 16 * i), "l"(from + i) : "memory");
#else
        shared<uint4>(to + 16 * i) = from[i];
#endif
    }
}

__device__ inline void awaitCopies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

// Shared memory holds the warps' ranks, and then two chunks: one is walked while the next arrives.
extern "C" __global__ void __launch_bounds__(COMPACT_MAX_THREADS, 1)
    compact(const void* data, int doubles, int rows, Sum* out, int link, double scale, int features, int outputs,
            double categoryFloor, const double* intercepts, const Batch* batches, const Column* columns,
            const Sum* tables, const u32* slots, const int2* chunks, const uint4* words, int batchCount, int slotCount,
            int wideCodes, int chunkBytes, double leafScale, int together) {
    const Predictions to = {out, outputs, link, scale};
    const int warp = threadIdx.x >> 5;
    const int lane = threadIdx.x & 31;
    const long long firstRow = ((long long) blockIdx.x * blockDim.x + warp * 32) * ROWS;
    const u32 base = (u32) __cvta_generic_to_shared(sharedMemory);
    const u32 ranks = base + warp / SHARING * slotCount * SLOT_BYTES + lane * 4 + warp % SHARING * ROWS;
    const u32 buffers = base + blockDim.x / (32 * SHARING) * slotCount * SLOT_BYTES;
    const bool working = firstRow < rows;
    if (working) {
        Sum* scratch = &shared<Sum>(buffers) + warp * RANK_COLUMNS * SCRATCH_STRIDE;
        if (doubles) {
            rankRows((const double*) data, firstRow, rows, features, batches, batchCount, columns, tables, slots,
                     (Sum) categoryFloor, scratch, ranks);
        } else {
            rankRows((const float*) data, firstRow, rows, features, batches, batchCount, columns, tables, slots,
                     (Sum) categoryFloor, scratch, ranks);
        }
    }
    __syncthreads();

    RowWriter writer[ROWS];
    Sum sum[ROWS];
    int output = 0;
#pragma unroll
    for (int r = 0; r < ROWS; r++) sum[r] = (Sum) intercepts[0];
    // A chunk's entry is where it starts, and its number of trees. The last two have none.
    int2 chunk = chunks[0];
    int2 next = chunks[1];
    startCopy(buffers, words + chunk.x, next.x - chunk.x);
    for (int index = 0; chunk.y > 0; index++) {
        const int2 after = chunks[index + 2];
        awaitCopies();
        startCopy(buffers + (~index & 1) * chunkBytes, words + next.x, after.x - next.x);
        const u32 start = buffers + (index & 1) * chunkBytes;
        const Cursor cursor = {start - SPLIT_BIT * 4, ranks, wideCodes != 0};
        for (int tree = 0, run = 0; working && tree < chunk.y;) {
            if (run == 0) run = shared<u32>(start + 16 * tree) >> TREE_RUN_SHIFT;
            const int most = min(run, together);
            const int count = most >= 4 ? 4 : min(most, 2);
            const u32 header = count == 4   ? addTrees<4>(cursor, start + 16 * tree, (Sum) leafScale, sum)
                               : count == 2 ? addTrees<2>(cursor, start + 16 * tree, (Sum) leafScale, sum)
                                            : addTrees<1>(cursor, start + 16 * tree, (Sum) leafScale, sum);
            tree += count;
            run -= count;
            if (header & TREE_ENDS_OUTPUT) {
#pragma unroll
                for (int r = 0; r < ROWS; r++) {
                    const long long row = firstRow + r * 32 + lane;
                    if (row < rows) writer[r].put(to, row, output, sum[r]);
                    sum[r] = (Sum) intercepts[min(output + 1, outputs - 1)];
                }
                output++;
            }
        }
        chunk = next;
        next = after;
    }
}
