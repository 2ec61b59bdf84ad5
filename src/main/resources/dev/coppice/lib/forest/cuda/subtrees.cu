// Scores small batches on numeric forests. Loads of nodes from the second-level cache bound the walk, so a block first turns
// its rows into one-byte ranks, and each load then takes a row down three levels. SubtreeLayout.java describes the layout.

struct __align__(16) Slot {
    int feature;
    int flags;  // the levels of its search tree, and above them the SLOT_ bits
    int table;
    int firstRank;
};

struct Walker {
    const uint4* roots;
    const u32* bodies;
    const unsigned char* ranks;
    int rowBits;

    // A test is a slot, and above it the greatest rank that goes left.
    __device__ u32 goesRight(u32 test) const { return ranks[(test & 0xff) << rowBits] > (test >> 8 & 0xff); }

    template <int TREES>
    __device__ void descend(int tree, int apart, int trees, Sum* leaves) const {
        uint4 node[TREES];
        u32 body[TREES];
        u32 splits = 0;
#pragma unroll
        for (int i = 0; i < TREES; i++) {
            const bool exists = tree + i * apart < trees;
            node[i] = exists ? __ldg(roots + tree + i * apart) : make_uint4(0, 0, 0, 0);
            body[i] = exists ? __ldg(bodies + tree + i * apart) : 0;
            splits |= node[i].w;
        }
        while (splits != 0) {
            u32 next[TREES];
#pragma unroll
            for (int i = 0; i < TREES; i++) {
                // A leaf's words are no tests, so it reads the first slot.
                const bool split = node[i].w != 0;
                const u32 first = goesRight(node[i].w);
                const u32 second = goesRight(node[i].z >> 16 * first);
                const u32 third = goesRight(split ? (first ? node[i].y : node[i].x) >> 16 * second : 0);
                next[i] = body[i] + (node[i].w >> 16) + 4 * first + 2 * second + third;
            }
#pragma unroll
            for (int i = 0; i < TREES; i++) {
                if (node[i].w != 0) node[i] = __ldg(roots + next[i]);
            }
            splits = 0;
#pragma unroll
            for (int i = 0; i < TREES; i++) splits |= node[i].w;
        }
#pragma unroll
        for (int i = 0; i < TREES; i++) unpack(node[i], leaves[i * blockDim.x]);
    }
};

extern "C" __global__ void __launch_bounds__(BLOCK_MAX_THREADS, 1)
    subtrees(const void* data, int doubles, int rows, Sum* out, int link, double scale, int features, int outputs,
             double, const double* intercepts, const int* firstTrees, const uint4* roots, const u32* bodies,
             const Slot* slots, const Sum* tables, int trees, int rowBits, int stride, int slotCount, int sectors) {
    Block block({out, outputs, link, scale}, intercepts, firstTrees, trees, rowBits, rows);
    Slot slot = slots[min(block.lane, slotCount - 1)];
    // While the rows arrive, `sectors` of the search trees are brought into the first-level cache. The store only keeps the loads.
    block.copyToTile({data, doubles != 0}, features, stride, [&] {
        u32 seen = 0;
#pragma unroll 4
        for (int i = threadIdx.x; i < sectors; i += blockDim.x) seen ^= __ldg((const u32*) tables + 8 * i);
        if (seen == 1) block.leaves[threadIdx.x] = 0;
    });
    __syncthreads();

    unsigned char* ranks = (unsigned char*) (block.tile + (stride << rowBits)) + block.place;
    for (int index = block.lane; index < slotCount && block.place < block.present; index += block.lanes) {
        if (index != block.lane) slot = slots[index];
        const Sum value = block.tile[block.place * stride + slot.feature];
        const int levels = slot.flags & 31;
        int at = 1;
        for (int level = 0; level < levels; level++) at = 2 * at + (value > __ldg(tables + slot.table + at));
        const bool missing = value != value || ((slot.flags & SLOT_NONZERO) && fabs(value) <= (Sum) ZERO);
        const int rank = min(max(at - (1 << levels) - slot.firstRank, 0), 255);
        ranks[index << rowBits] = !missing ? rank : slot.flags & SLOT_MISSING_RIGHT ? 255 : 0;
    }
    block.score(Walker{roots, bodies, ranks, rowBits});
}
