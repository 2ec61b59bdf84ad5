// What the kernels for small batches share. A block takes 2^rowBits rows, and its threads divide the trees among them in
// lanes: from one row with a thread for every tree, for the least latency, to 32 rows. Leaves meet in shared memory, where
// one thread for each row and output adds them in order. RowBlocks.java sizes the blocks.

// The stride is the least odd number that holds a row, so that rows start in different banks. A thread asks for several
// numbers before it stores any, since wide rows are bound by the loads in flight. It calls `meanwhile` as the first arrive.
template <typename Number, typename Work>
__device__ inline void copyRows(const Number* from, int count, int features, int stride, Sum* tile, Work meanwhile) {
    constexpr int IN_FLIGHT = 8;
    int first = threadIdx.x;
    do {
        Number number[IN_FLIGHT];
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++) {
            int i = first + k * blockDim.x;
            number[k] = i < count ? from[i] : 0;
        }
        if (first == threadIdx.x) meanwhile();
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++) {
            u32 i = first + k * blockDim.x;
            if (i < count) tile[stride == features ? i : i + i / (u32) features] = (Sum) number[k];
        }
        first += IN_FLIGHT * blockDim.x;
    } while (first < count);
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

// One thread's part in its block.
struct Block {
    const Predictions to;
    const double* intercepts;
    const int* firstTrees;
    const int trees;
    const int rowBits;
    const long long firstRow;
    const int present;
    const int place = threadIdx.x & ((1 << rowBits) - 1);
    const int lane = threadIdx.x >> rowBits;
    const int lanes = blockDim.x >> rowBits;
    const int apart = to.outputs | 1;
    Sum* const leaves = (Sum*) sharedMemory;
    Sum* const margins = leaves + blockDim.x * BLOCK_TREES;
    Sum* const tile = margins + (apart << rowBits);

    // The output that it is adding up. A lane takes every `lanes`-th.
    int output;
    int begin;
    int end;
    Sum sum;

    // The rows may be in host memory, so whatever else comes from afar is asked for here, before them.
    __device__ Block(Predictions to, const double* intercepts, const int* firstTrees, int trees, int rowBits, int rows)
        : to(to), intercepts(intercepts), firstTrees(firstTrees), trees(trees), rowBits(rowBits),
          firstRow((long long) blockIdx.x << rowBits), present((int) min(1LL << rowBits, rows - firstRow)) {
        startOutput(lane);
    }

    __device__ void startOutput(int next) {
        output = next;
        if (output < to.outputs) {
            begin = firstTrees[output];
            end = firstTrees[output + 1];
            sum = (Sum) intercepts[output];
        }
    }

    template <typename Work>
    __device__ void copyToTile(Rows input, int features, int stride, Work meanwhile) const {
        const long long first = firstRow * features;
        if (input.doubles) {
            copyRows((const double*) input.data + first, present * features, features, stride, tile, meanwhile);
        } else {
            copyRows((const float*) input.data + first, present * features, features, stride, tile, meanwhile);
        }
    }

    // `walker.descend<N>` takes this thread's row down N trees that are `lanes` apart, and stores their leaves.
    template <typename Walker>
    __device__ void score(const Walker& walker) {
        const int mine = place < present ? trees : 0;
        int first = 0;
        do {
            __syncthreads();
            if (trees <= lanes) {
                walker.template descend<1>(lane, lanes, mine, leaves + threadIdx.x);
            } else if (trees <= 2 * lanes) {
                walker.template descend<2>(lane, lanes, mine, leaves + threadIdx.x);
            } else {
                walker.template descend<BLOCK_TREES>(first + lane, lanes, mine, leaves + threadIdx.x);
            }
            __syncthreads();
            const int beyond = first + lanes * BLOCK_TREES;
            while (output < to.outputs) {
                const int stop = min(end, beyond) - first;
#pragma unroll 16
                for (int i = max(begin - first, 0); i < stop; i++) sum += leaves[(i << rowBits) + place];
                if (end > beyond) break;
                margins[place * apart + output] = sum;
                startOutput(output + lanes);
            }
            first = beyond;
        } while (first < trees);
        __syncthreads();
        writeRows(to, firstRow, present, margins, apart);
    }
};

__device__ inline void unpack(uint4 node, float& number) {
    number = __uint_as_float(node.x);
}

__device__ inline void unpack(uint4 node, double& number) {
    number = __hiloint2double(node.y, node.x);
}
