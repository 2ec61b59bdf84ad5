// Scores any forest, a node at a time. WalkLayout.java describes the nodes.

// Plain forests have neither categorical splits nor zeros that are missing.
__device__ inline u32 goesRight(uint4 node, Sum value, const u32* categoryBits, Sum floor) {
    Sum threshold;
    unpack(node, threshold);
    bool missing = value != value;
    if (!PLAIN) {
        if (node.z & NODE_CATEGORY) {
            u32 bit = node.x + categoryCode(value, node.y, floor);
            return __ldg(categoryBits + (bit >> 5)) >> (bit & 31) & 1;
        }
        missing |= (node.z & NODE_ZERO_IS_MISSING) && fabs(value) <= (Sum) ZERO;
    }
    return missing ? (node.z & NODE_MISSING_GOES_RIGHT) != 0 : value > threshold;
}

// A node of two words has its left child above bit `childShift` of the second.
__device__ inline uint4 fetch(const uint2* nodes, u32 index, int childShift) {
    const uint2 node = __ldg(nodes + index);
    return make_uint4(node.x, 0, node.y & ((1u << childShift) - 1), node.y >> childShift);
}

__device__ inline uint4 fetch(const uint4* nodes, u32 index, int) {
    return __ldg(nodes + index);
}

template <typename Node, typename Read>
struct Walker {
    const Node* nodes;
    int childShift;
    const u32* categoryBits;
    Sum floor;
    Read read;

    template <int TREES>
    __device__ void descend(int tree, int apart, int trees, Sum* leaves) const {
        uint4 node[TREES];
        u32 splits = 0;
#pragma unroll
        for (int i = 0; i < TREES; i++) {
            node[i] = tree + i * apart < trees ? fetch(nodes, tree + i * apart, childShift) : make_uint4(0, 0, 0, 0);
            splits |= node[i].w;
        }
        while (splits != 0) {
            u32 next[TREES];
#pragma unroll
            for (int i = 0; i < TREES; i++) {
                next[i] = node[i].w + goesRight(node[i], read(node[i].z >> NODE_FEATURE_SHIFT), categoryBits, floor);
            }
#pragma unroll
            for (int i = 0; i < TREES; i++) {
                if (node[i].w != 0) node[i] = fetch(nodes, next[i], childShift);
            }
            splits = 0;
#pragma unroll
            for (int i = 0; i < TREES; i++) splits |= node[i].w;
        }
#pragma unroll
        for (int i = 0; i < TREES; i++) unpack(node[i], leaves[i * blockDim.x]);
    }
};

// With `stride` 0 the rows are read where they lie; else they are first copied to shared memory, that far apart.
extern "C" __global__ void __launch_bounds__(BLOCK_MAX_THREADS, 1)
    walk(const void* data, int doubles, int rows, Sum* out, int link, double scale, int features, int outputs,
         double categoryFloor, const double* intercepts, const int* firstTrees, const void* nodes,
         const u32* categoryBits, int trees, int rowBits, int stride, int childShift) {
    const Rows input = {data, doubles != 0};
    Block block({out, outputs, link, scale}, intercepts, firstTrees, trees, rowBits, rows);
    if (stride != 0) block.copyToTile(input, features, stride, [] {});
    const Sum* row = block.tile + block.place * stride;
    const long long start = (block.firstRow + block.place) * features;
    auto read = [=](int feature) { return stride != 0 ? row[feature] : input.at(start + feature); };
    if (sizeof(Sum) == 4 && childShift != 0) {
        block.score(Walker<uint2, decltype(read)>{(const uint2*) nodes, childShift, categoryBits, (Sum) categoryFloor, read});
    } else {
        block.score(Walker<uint4, decltype(read)>{(const uint4*) nodes, 0, categoryBits, (Sum) categoryFloor, read});
    }
}
