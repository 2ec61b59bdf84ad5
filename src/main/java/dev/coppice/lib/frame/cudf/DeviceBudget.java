package dev.coppice.lib.frame.cudf;

/**
 * How a job's share of the GPU is spent: half on decoding and computing, and a third on prepared rows. XGBoost has
 * the rest, and the first half too once the rows are prepared.
 */
record DeviceBudget(long shareBytes) {
    private static final long MIB = 1 << 20;

    /** The bytes that cuDF may allocate. */
    long working() {
        return shareBytes / 2;
    }

    /** What cuDF's pool keeps between jobs, since growing it again is slow. */
    long retained() {
        return Math.min(working() / 2, 8192 * MIB);
    }

    long blocks() {
        return shareBytes / 3;
    }

    /** How many runs are decoded at once. */
    int lanes() {
        return Math.clamp(working() / (4096 * MIB), 1, 4);
    }

    /** The stored bytes of the row groups that are read together. One run more than there are lanes is on the device. */
    long run() {
        return Math.min(working() / 16, 256 * MIB);
    }

    /** The stored bytes of the largest single row group that is put on the device. */
    long rowGroup() {
        return working() / 8;
    }

    /** cuDF's pass limit: the pages that are decompressed at once. */
    long pass() {
        return Math.min(working() / 4 / lanes(), 4096 * MIB);
    }

    /** cuDF's chunk limit: one decoded table. */
    long chunk() {
        return Math.min(working() / 32, 1024 * MIB);
    }

    /** The text that is decoded at once. Its index takes up to eight times this, if it is all blank lines. */
    int textWindow() {
        return (int) Math.min(working() / 64, 128 * MIB);
    }

    /** The text that waits on the device to be decoded. */
    long textAhead() {
        return working() / 8;
    }

    /** The rows of a whole-table step, or the counts of a fit, that wait on the device. Joining them takes a few times this. */
    long held() {
        return Math.min(working() / 8, 1536 * MIB);
    }

    /** What a partition of a whole-table step is planned at, since keys are never spread evenly. */
    long partition() {
        return held() * 2 / 3;
    }

    /** All that a window takes at its peak. Nothing is read or written meanwhile. */
    long window() {
        return working() / 4 * 3;
    }

    /** The vocabularies that stay on the device through a pass. */
    long vocabularies() {
        return working() / 8;
    }

    /** The rows of one file that is written. Each file costs the GPU some time whatever its size. */
    long part() {
        return Math.min(chunk(), 256 * MIB);
    }

    /** The tables that are being encoded and written at once. */
    long writing() {
        return working() / 8;
    }

    /** The same for blocks, which are written while the held rows are on the device twice over. */
    long writingBlocks() {
        return writing() / 2;
    }

    /** The rows to compute at once, if a row holds so many columns at the peak. */
    int rowsAtOnce(int columns) {
        return Math.clamp(Math.min(working() / 4, 4096 * MIB) / (Long.BYTES * (long) columns), 1, 1 << 24);
    }
}
