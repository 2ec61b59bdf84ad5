package dev.coppice.lib.pipeline;

import java.util.Locale;

/** What training knows of a row beside its features. Each takes one or more lanes of float32 values. */
public enum SideColumn {
    /** A lane for each label. The first is missing if any is. For survival it is the earliest time of the event. */
    LABEL(1),
    WEIGHT(1),
    /** The margin that the row starts from. */
    OFFSET(1),
    /** The latest time of the event, and infinite if it has not been seen. */
    UPPER_BOUND(1),
    /** A key of 64 bits, in pieces that float32 holds exactly, the lowest first. */
    GROUP(3);

    public static final int KEY_PIECE_BITS = 24;

    private final int lanes;

    SideColumn(int lanes) {
        this.lanes = lanes;
    }

    int lanes() {
        return lanes;
    }

    /** The field of a request that names the column. */
    public String field() {
        return this == UPPER_BOUND ? "labelUpperBound" : name().toLowerCase(Locale.ROOT);
    }
}
