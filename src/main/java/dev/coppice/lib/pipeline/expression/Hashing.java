package dev.coppice.lib.pipeline.expression;

import static dev.coppice.lib.table.ColumnType.INTEGER;

import dev.coppice.lib.table.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * Chooses rows by a 32-bit hash, made of primitives so that every executor has the same. Its products stay under 2^63,
 * since DuckDB refuses to overflow. A change here changes which rows a stored seed selects.
 */
public final class Hashing {
    /** The purpose of the validation split; the samples of a pipeline have the purposes 1, 2 and so on. */
    static final int HOLDOUT = 0;

    /** One more than the greatest hash. */
    public static final long END = 1L << 32;

    public static final int SHUFFLE = -1;
    public static final int SORT_SAMPLE = -2;

    public static final int EVALUATION = -4;
    private static final int TAG = -3;
    private static final int BUCKET = -32;
    private static final int FOLD = -16;

    private static final long LOW_BITS = 0xFFFF_FFFFL;

    /** The value of a {@link Op#FILE_KEY}. */
    record FileSalt(long salt, int shift) {}

    private Hashing() {}

    /** True for about {@code fraction} of the rows, by their file's place and their number in it. */
    public static Expr rows(Graph g, double fraction, long seed, int purpose) {
        return below(g, row(g, seed, purpose), fraction);
    }

    /** A number below 2^32 for each row. */
    public static Expr row(Graph g, long seed, int purpose) {
        return row(g, seed, purpose, 0);
    }

    /** The rows that the validation split would hold out if the files came {@code fileShift} places later. */
    public static Expr heldOutRows(Graph g, double fraction, long seed, int fileShift) {
        return below(g, splitRow(g, seed, fileShift), fraction);
    }

    /** The number below {@link #END} by which the validation split chooses a row. */
    public static Expr splitRow(Graph g, long seed, int fileShift) {
        return row(g, seed, HOLDOUT, fileShift);
    }

    private static Expr row(Graph g, long seed, int purpose, int fileShift) {
        long salt = scramble(scramble(seed) + purpose);
        Expr first = g.leaf(Op.FILE_KEY, INTEGER, new FileSalt(salt, fileShift));
        Expr second = g.leaf(Op.FILE_KEY, INTEGER, new FileSalt(~salt, fileShift));
        return mix(g, g.longs(Op.ADD_LONG, g.leaf(Op.ROW, INTEGER, null), first), second);
    }

    /** A double for each row, below 2^24 so that float32 holds it. */
    public static Expr tag(Graph g) {
        return Conversions.cast(g, g.longs(Op.SHIFT_RIGHT, row(g, 0, TAG), 8), ColumnType.DOUBLE);
    }

    /** True for about {@code fraction} of the distinct values. Missing is one value. */
    public static Expr groups(Graph g, Expr group, double fraction, long seed) {
        return below(g, splitGroup(g, group, seed), fraction);
    }

    /** The number below {@link #END} by which the validation split chooses a group. */
    public static Expr splitGroup(Graph g, Expr group, long seed) {
        Expr bits = g.coalesce(bits(g, group), g.of(scramble(0)));
        Expr high = mix(g, g.longs(Op.SHIFT_RIGHT, bits, 32), g.of(key(seed, 0)));
        Expr once = mix(g, g.longs(Op.BIT_XOR, bits, high), g.of(key(seed, 1)));
        return mix(g, once, g.of(key(seed, 2)));
    }

    /** The fold of each row from 0, or of each value of {@code group}. It has no relation to the validation split. */
    public static Expr fold(Graph g, @Nullable Expr group, int folds, long seed) {
        Expr hash = group == null ? row(g, seed, FOLD) : splitGroup(g, group, scramble(seed) + FOLD);
        return g.longs(Op.SHIFT_RIGHT, g.longs(Op.MULTIPLY_LONG, hash, folds), 32);
    }

    /**
     * A value's bucket from 0, or missing. It has no relation to the validation split. Text that is a whole number
     * hashes as that number, so that an id keeps its bucket whichever type a dataset has inferred for it.
     */
    public static Expr bucket(Graph g, Expr value, int buckets, long seed) {
        Expr key = value.type() == ColumnType.STRING
                ? g.coalesce(g.call(Op.PARSE_LONG, INTEGER, value), bits(g, value))
                : value;
        Expr hash = splitGroup(g, key, scramble(seed) + BUCKET);
        return g.where(
                g.not(g.isMissing(value)), g.longs(Op.SHIFT_RIGHT, g.longs(Op.MULTIPLY_LONG, hash, buckets), 32));
    }

    static long key(long salt, int index) {
        return scramble(scramble(salt) + index) >>> 32;
    }

    /** A whole double gives its integer's bits, so that widening a column does not move its groups. */
    public static Expr bits(Graph g, Expr value) {
        return switch (value.type()) {
            case STRING -> g.call(Op.TEXT_HASH, INTEGER, g.coalesce(value, g.of("")));
            case TIMESTAMP -> g.longs(Op.ADD_LONG, value, 0);
            case DOUBLE -> {
                Expr fraction = g.math(Op.MULTIPLY, g.math(Op.REMAINDER, value, 1.0), 0x1p62);
                yield g.longs(Op.BIT_XOR, Conversions.cast(g, value, INTEGER), Conversions.cast(g, fraction, INTEGER));
            }
            default -> Conversions.cast(g, value, INTEGER);
        };
    }

    /** Two rounds of shift and multiply on the low 32 bits, with constants from Chris Wellons's hash prospector. */
    private static Expr mix(Graph g, Expr value, Expr key) {
        Expr x = g.longs(Op.BIT_AND, value, LOW_BITS);
        x = g.longs(Op.BIT_XOR, x, g.longs(Op.SHIFT_RIGHT, x, 16));
        x = g.longs(Op.BIT_AND, g.longs(Op.MULTIPLY_LONG, x, 0x21f0_aaad), LOW_BITS);
        x = g.longs(Op.BIT_XOR, g.longs(Op.BIT_XOR, x, key), g.longs(Op.SHIFT_RIGHT, x, 15));
        return g.longs(Op.BIT_AND, g.longs(Op.MULTIPLY_LONG, x, 0x735a_2d97), LOW_BITS);
    }

    private static Expr below(Graph g, Expr hash, double fraction) {
        return g.less(hash, g.of(Math.round(fraction * 0x1p32)));
    }

    /** SplitMix64's output function. */
    private static long scramble(long value) {
        long x = value + 0x9e37_79b9_7f4a_7c15L;
        x = (x ^ (x >>> 30)) * 0xbf58_476d_1ce4_e5b9L;
        x = (x ^ (x >>> 27)) * 0x94d0_49bb_1331_11ebL;
        return x ^ (x >>> 31);
    }
}
