// Scores any forest. A block takes 2^rowBits rows, and its threads divide the trees among them: from one row with a
// thread for every few trees, for the least latency, to 32 rows. Leaves meet in shared memory, where one thread
// for each row and output adds them in order. WalkLayout.java describes the nodes.

__device__ inline void unpack(uint4 node, float& number) {
    number = __uint_as_float(node.x);
}

__device__ inline void unpack(uint4 node, double& number) {
    number = __hiloint2double(node.y, node.x);
}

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

// The stride is the least odd number that holds a row, so that rows start in different banks. A thread asks for several
// numbers before it stores any, since wide rows are bound by the loads in flight.
template <typename Number>
__device__ inline void copyRows(const Number* from, int count, int features, int stride, Sum* tile) {
    constexpr int IN_FLIGHT = 8;
    for (int first = threadIdx.x; first < count; first += IN_FLIGHT * blockDim.x) {
        Number number[IN_FLIGHT];
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++) {
            int i = first + k * blockDim.x;
            number[k] = i < count ? from[i] : 0;
        }
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++) {
            u32 i = first + k * blockDim.x;
            if (i < count) tile[stride == features ? i : i + i / (u32) features] = (Sum) number[k];
        }
    }
}

// A node of two words has its left child above bit `childShift` of the second.
__device__ inline uint4 fetch(const uint2* nodes, u32 index, int childShift) {
    const uint2 node = __ldg(nodes + index);
    return make_uint4(node.x, 0, node.y & ((1u << childShift) - 1), node.y >> childShift);
}

__device__ inline uint4 fetch(const uint4* nodes, u32 index, int) {
    return __ldg(nodes + index);
}

// Takes a row down up to TREES trees that are `apart` from each other, and stores their leaves.
template <int TREES, typename Node, typename Read>
__device__ inline void descend(const Node* nodes, int childShift, int tree, int apart, int trees, Read read,
                               const u32* categoryBits, Sum floor, Sum* leaves) {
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
    for (int i = 0; i < TREES; i++) unpack(node[i], leaves[i * blockDim.x + threadIdx.x]);
}

// Writes a block's predictions in one run, which matters when they go to the host. `margins` has a row every `apart`.
__device__ inline void writeRows(const Predictions& to, long long firstRow, int present, Sum* margins, int apart) {
    if (to.link == LINK_ARGMAX) {
        RowWriter writer;
        for (int i = 0; threadIdx.x < present && i < to.outputs; i++) {
            writer.put(to, firstRow + threadIdx.x, i, margins[threadIdx.x * apart + i]);
        }
        return;
    }
    const bool whole = needsWholeRow(to.link);
    if (whole) {
        if (threadIdx.x < present) linkRow(to.link, to.scale, margins + threadIdx.x * apart, to.outputs);
        __syncthreads();
    }
    const bool done = whole || (to.link == LINK_IDENTITY && to.scale == 1);
    for (int i = threadIdx.x; i < present * to.outputs; i += blockDim.x) {
        const Sum margin = margins[i / to.outputs * apart + i % to.outputs];
        to.out[firstRow * to.outputs + i] = done ? margin : (Sum) linkOne(to.link, margin * to.scale);
    }
}

// With `stride` 0 the rows are read where they lie; else they are first copied to shared memory, that far apart.
extern "C" __global__ void __launch_bounds__(WALK_MAX_THREADS, 1)
    walk(const void* data, int doubles, int rows, Sum* out, int link, double scale, int features, int outputs,
         double categoryFloor, const double* intercepts, const int* firstTrees, const void* nodes,
         const u32* categoryBits, int trees, int childShift, int rowBits, int stride) {
    const Rows input = {data, doubles != 0};
    const long long firstRow = (long long) blockIdx.x << rowBits;
    const int present = (int) min(1LL << rowBits, rows - firstRow);
    const int place = threadIdx.x & ((1 << rowBits) - 1);
    const int lane = threadIdx.x >> rowBits;
    const int lanes = blockDim.x >> rowBits;
    const int apart = outputs | 1;
    Sum* leaves = (Sum*) sharedMemory;
    Sum* margins = leaves + blockDim.x * WALK_TREES;
    Sum* tile = margins + (apart << rowBits);

    // The rows may be in host memory, so whatever else comes from afar is asked for before them.
    int output = lane;
    int begin = output < outputs ? firstTrees[output] : trees;
    int end = output < outputs ? firstTrees[output + 1] : trees;
    Sum sum = output < outputs ? (Sum) intercepts[output] : 0;
    const bool narrow = sizeof(Sum) == 4 && childShift != 0;
    if (stride != 0) {
        if (doubles) {
            copyRows((const double*) data + firstRow * features, present * features, features, stride, tile);
        } else {
            copyRows((const float*) data + firstRow * features, present * features, features, stride, tile);
        }
    }
    auto read = [&](int feature) {
        return stride != 0 ? tile[place * stride + feature] : input.at((firstRow + place) * features + feature);
    };

    int first = 0;
    do {
        __syncthreads();
        const int mine = place < present ? trees : 0;
        auto walkTrees = [&](auto* typed) {
            if (trees <= lanes) {
                descend<1>(typed, childShift, lane, lanes, mine, read, categoryBits, (Sum) categoryFloor, leaves);
            } else if (trees <= 2 * lanes) {
                descend<2>(typed, childShift, lane, lanes, mine, read, categoryBits, (Sum) categoryFloor, leaves);
            } else {
                descend<WALK_TREES>(typed, childShift, first + lane, lanes, mine, read, categoryBits, (Sum) categoryFloor, leaves);
            }
        };
        if (narrow) {
            walkTrees((const uint2*) nodes);
        } else {
            walkTrees((const uint4*) nodes);
        }
        __syncthreads();

        // A lane adds up every `lanes`-th output.
        const int beyond = first + lanes * WALK_TREES;
        while (output < outputs) {
            const int stop = min(end, beyond) - first;
#pragma unroll 16
            for (int i = max(begin - first, 0); i < stop; i++) sum += leaves[(i << rowBits) + place];
            if (end > beyond) break;
            margins[place * apart + output] = sum;
            output += lanes;
            if (output < outputs) {
                begin = firstTrees[output];
                end = firstTrees[output + 1];
                sum = (Sum) intercepts[output];
            }
        }
        first = beyond;
    } while (first < trees);
    __syncthreads();
    writeRows({out, outputs, link, scale}, firstRow, present, margins, apart);
}
