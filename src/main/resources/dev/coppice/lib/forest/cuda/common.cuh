// What the kernels share. The host defines the LINK_ constants from Link.Kind, and those of the layout classes.
// A scoring kernel is compiled four times. `Sum` is the forest's precision, the type of its thresholds, leaves, sums and
// predictions. `PLAIN` leaves out the rarer kinds of split.

typedef SUM Sum;
typedef unsigned int u32;

extern __shared__ uint4 sharedMemory[];

// Row-major input of either precision.
struct Rows {
    const void* data;
    bool doubles;

    __device__ Sum at(long long index) const {
        return doubles ? (Sum) ((const double*) data)[index] : (Sum) ((const float*) data)[index];
    }
};

// As SplitColumns.Column.code.
__device__ u32 categoryCode(Sum value, u32 categories, Sum floor) {
    if (value > floor && value < (Sum) categories) {
        return (u32) (int) value;
    }
    return value != value ? categories + 1 : categories;
}

__device__ inline double softplus(double x) {
    return fmax(x, 0.0) + log1p(exp(-fabs(x)));
}

__device__ __noinline__ double linkOne(int link, double x) {
    switch (link) {
        case LINK_SIGMOID: return 1 / (1 + exp(-x));
        case LINK_EXP: return exp(x);
        case LINK_SOFTPLUS: return softplus(x);
        case LINK_SIGNED_SQUARE: return x * fabs(x);
        case LINK_STEP: return x > 0 ? 1 : 0;
        default: return x;
    }
}

__device__ inline bool needsWholeRow(int link) {
    return link == LINK_SOFTMAX || link == LINK_SORT || link == LINK_GAPS;
}

// Replaces a row's margins by its values, for the links that need the whole row.
__device__ __noinline__ void linkRow(int link, double scale, Sum* margins, int outputs) {
    if (link == LINK_SOFTMAX) {
        double top = margins[0] * scale;
        for (int i = 1; i < outputs; i++) top = fmax(top, margins[i] * scale);
        double total = 0;
        for (int i = 0; i < outputs; i++) total += exp(margins[i] * scale - top);
        for (int i = 0; i < outputs; i++) margins[i] = (Sum) (exp(margins[i] * scale - top) / total);
    } else if (link == LINK_SORT) {
        for (int i = 1; i < outputs; i++) {
            Sum moving = margins[i];
            int place = i;
            for (; place > 0 && margins[place - 1] > moving; place--) margins[place] = margins[place - 1];
            margins[place] = moving;
        }
        for (int i = 0; i < outputs; i++) margins[i] = (Sum) (margins[i] * scale);
    } else {
        double value = 0;
        for (int i = 0; i < outputs; i++) {
            value = i == 0 ? margins[0] * scale : value + LEAST_GAP + softplus(margins[i] * scale);
            margins[i] = (Sum) value;
        }
    }
}

// Where a launch's predictions go.
struct Predictions {
    Sum* out;
    int outputs;
    int link;
    double scale;
};

// Takes one row's margins in order, and writes its values.
struct RowWriter {
    Sum best;
    int bestOutput;

    __device__ void put(const Predictions& to, long long row, int output, Sum margin) {
        long long first = row * to.outputs;
        bool last = output == to.outputs - 1;
        if (to.link == LINK_IDENTITY && to.scale == 1) {
            to.out[first + output] = margin;
        } else if (to.link == LINK_ARGMAX) {
            if (output == 0 || margin > best) {
                best = margin;
                bestOutput = output;
            }
            if (last) to.out[row] = (Sum) bestOutput;
        } else if (needsWholeRow(to.link)) {
            to.out[first + output] = margin;
            if (last) linkRow(to.link, to.scale, to.out + first, to.outputs);
        } else {
            to.out[first + output] = (Sum) linkOne(to.link, margin * to.scale);
        }
    }
};
