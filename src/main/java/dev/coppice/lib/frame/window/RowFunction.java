package dev.coppice.lib.frame.window;

import dev.coppice.lib.table.Values;

/** One column of a window's output. It is asked for each row in turn, and may keep state from one to the next. */
interface RowFunction {
    /** Puts the current row's value, unless that is missing, into a cell that is still missing. */
    void write(Values target, int at);

    static void set(Values target, int at, long value) {
        Values.Longs longs = (Values.Longs) target;
        longs.values()[at] = value;
        longs.missing()[at] = false;
    }

    static void set(Values target, int at, double value) {
        ((Values.Doubles) target).values()[at] = value;
    }
}
