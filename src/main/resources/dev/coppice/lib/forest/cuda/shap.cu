// Exact SHAP values, with the arithmetic of TreeShap.java. A thread takes one row through one pass of one tree. Every
// row visits every split, so a warp never diverges. ShapSteps.java describes the layout.

struct __align__(16) Column {
    int feature;
    int kind;
    int categories;
    int unused;
};

struct __align__(16) Test {
    double threshold;  // of a categorical split, its first bit
    int column;
    int flags;
};

struct __align__(16) Split {
    double share;
    int feature;
    int factors;  // its entry in its pass's table
    double leftLeaf;
    double rightLeaf;
};

struct __align__(16) Pass {
    int firstStep;
    int endStep;
    int firstSplit;
    int table;
    int output;
    int unused;
    double rounder;
};

// A number at each point of a pass's quadrature.
struct Points {
    double at[POINTS];
};

// Writes each column's values side by side, with NaN for what is missing and a category as its code. Clears the sums.
extern "C" __global__ void shapColumns(const void* data, int doubles, int rows, int stride, int features, int narrow,
                                       double categoryFloor, const Column* columns, int columnCount, double* values,
                                       double* sums, int sumCount) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < sumCount * stride) sums[index] = 0;
    if (index >= columnCount * stride) return;
    const Column column = columns[index / stride];
    const Rows input = {data, doubles != 0};
    double value = input.at((long long) min(index % stride, rows - 1) * features + column.feature);
    if (narrow) value = (float) value;
    if (column.kind == COLUMN_CATEGORY) value = categoryCode(value, column.categories, categoryFloor);
    if (column.kind == COLUMN_NONZERO && fabs(value) <= ZERO) value = __longlong_as_double(-1LL);
    values[index] = value;
}

// Bit i says whether the row goes left at the i-th of the next 32 splits. Deciding them together overlaps their loads.
__device__ inline u32 decide(const Test* tests, const double* row, int stride, const u32* categoryBits) {
    u32 left = 0;
#pragma unroll 16
    for (int i = 0; i < 32; i++) {
        const Test test = tests[i];
        const double value = __ldg(row + test.column * stride);
        bool right = value != value ? (test.flags & TEST_MISSING_GOES_RIGHT) != 0 : value > test.threshold;
        if (test.flags & TEST_CATEGORY) {
            const u32 bit = (u32) test.threshold + (u32) value;
            right = __ldg(categoryBits + (bit >> 5)) >> (bit & 31) & 1;
        }
        left |= (u32) !right << i;
    }
    return left;
}

__device__ inline Points load(const double2* from, int stride) {
    const double2 low = from[0];
    const double2 high = from[stride];
    return {{low.x, low.y, high.x, high.y}};
}

__device__ inline void store(double2* to, const Points& points) {
    to[0] = make_double2(points.at[0], points.at[1]);
    to[SHAP_THREADS] = make_double2(points.at[2], points.at[3]);
}

extern "C" __global__ void __launch_bounds__(SHAP_THREADS)
    shap(const double* values, int stride, int features, const Pass* passes, const int2* steps, const Test* tests,
         const Split* splits, const double2* factors, const u32* categoryBits, double* sums) {
    const int tiles = stride / SHAP_THREADS;
    const Pass pass = passes[blockIdx.x / tiles];
    const int row = blockIdx.x % tiles * SHAP_THREADS + threadIdx.x;
    double2* stack = (double2*) sharedMemory + threadIdx.x;
    sums += pass.output * features * stride + row;

    Points reach = {{1, 1, 1, 1}};
    Points value = {};
    // A bit a level: whether the row goes left there, and whether it follows the path there and at every split above on
    // the same feature. Bit 0 of the second stands for no split.
    unsigned long long goesLeft = 0;
    unsigned long long follows = 1;
    u32 decisions = 0;
    int2 next = steps[pass.firstStep];
    for (int at = pass.firstStep; at < pass.endStep; at++) {
        const int2 step = next;
        next = steps[at + 1];
        const Split split = splits[step.x];
        const int level = step.y & 63;
        const double2* table = factors + 4LL * (pass.table + split.factors);
        if (step.y & STEP_ENTERS) {
            if ((step.x - pass.firstSplit) % 32 == 0) decisions = decide(tests + step.x, values + row, stride, categoryBits);
            goesLeft = goesLeft & ~(1ULL << level) | (unsigned long long) (decisions & 1) << level;
            decisions >>= 1;
        }
        const bool live = follows >> (step.y >> 6 & 63) & 1;
        const bool left = goesLeft >> level & 1;
        const double pull = live ? (left ? 1.0 : 0.0) - split.share : 0.0;
        Points weight = load(table, 1);
#pragma unroll
        for (int q = 0; q < POINTS; q++) weight.at[q] = split.share + pull * weight.at[q];

        double2* saved = stack + (step.y >> STEP_STACK_SHIFT) * 2 * SHAP_THREADS;
        if (!(step.y & STEP_ENTERS)) reach = load(saved, SHAP_THREADS);
        if (step.y & (STEP_TO_LEFT | STEP_TO_RIGHT)) {
            const bool toLeft = step.y & STEP_TO_LEFT;
            if (step.y & STEP_ENTERS) {
                store(saved, reach);
            } else {
                store(saved + 2 * SHAP_THREADS, value);
            }
#pragma unroll
            for (int q = 0; q < POINTS; q++) {
                const double toTheLeft = reach.at[q] * weight.at[q];
                reach.at[q] = toLeft ? toTheLeft : reach.at[q] - toTheLeft;
            }
            follows = follows & ~(1ULL << level) | (unsigned long long) (live && left == toLeft) << level;
            continue;
        }

        Points leftValue = value;
        if (step.y & STEP_LEFT_LEAF) {
            leftValue = {{split.leftLeaf, split.leftLeaf, split.leftLeaf, split.leftLeaf}};
        } else if (!(step.y & STEP_RIGHT_LEAF)) {
            leftValue = load(saved + 2 * SHAP_THREADS, SHAP_THREADS);
        }
        if (step.y & STEP_RIGHT_LEAF) value = {{split.rightLeaf, split.rightLeaf, split.rightLeaf, split.rightLeaf}};
        const Points slope = load(table + 2, 1);
        double credit = 0;
#pragma unroll
        for (int q = 0; q < POINTS; q++) {
            const double gap = leftValue.at[q] - value.at[q];
            value.at[q] += weight.at[q] * gap;
            credit += reach.at[q] * gap * slope.at[q];
        }
        if (live) atomicAdd(sums + split.feature * stride, credit * pull + pass.rounder - pass.rounder);
    }
}

// Turns the sums into rows: for each output, a number a feature and then the bias.
extern "C" __global__ void shapRows(const double* sums, int rows, int stride, int features, int outputs,
                                    const double* biases, double* out) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= rows * outputs * (features + 1)) return;
    const int feature = index % (features + 1);
    const int output = index / (features + 1) % outputs;
    const int row = index / (features + 1) / outputs;
    out[index] = feature == features ? biases[output] : sums[(output * features + feature) * stride + row];
}
