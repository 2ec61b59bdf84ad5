package dev.coppice.lib.pipeline.evaluator;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.evaluator.Evaluator.Instruction;
import dev.coppice.lib.pipeline.expression.Ranges;
import dev.coppice.lib.pipeline.expression.Regex;
import dev.coppice.lib.pipeline.expression.StringFunctions;
import dev.coppice.lib.pipeline.vocabulary.TableColumn;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Timestamps;
import dev.coppice.lib.table.Values;
import org.jspecify.annotations.Nullable;

/** The value of each node in one row, and what each primitive does to them. Every {@code put} answers "is missing". */
final class Registers {
    /** Longs, booleans as 0 and 1, and the bits of doubles. */
    private final long[] bits;

    private final @Nullable String[] texts;
    private final boolean[] missing;

    Registers(int size) {
        this(new long[size], new String[size], new boolean[size]);
    }

    private Registers(long[] bits, @Nullable String[] texts, boolean[] missing) {
        this.bits = bits;
        this.texts = texts;
        this.missing = missing;
    }

    Registers copy() {
        return new Registers(bits.clone(), texts.clone(), missing.clone());
    }

    void run(Instruction[] instructions, int file, long row) {
        for (Instruction in : instructions) {
            boolean skipped = in.strict() && (missing[in.a()] || missing[in.b()] || missing[in.c()]);
            missing[in.result()] = skipped || execute(in, file, row);
        }
    }

    private boolean execute(Instruction in, int file, long row) {
        int r = in.result();
        int a = in.a();
        int b = in.b();
        long i = bits[a];
        long j = bits[b];
        double x = Double.longBitsToDouble(i);
        double y = Double.longBitsToDouble(j);
        return switch (in.op()) {
            case INPUT, LITERAL -> missing[r];
            case ROW -> put(r, row);
            case FILE_KEY -> put(r, in.node().fileKey(file));
            case ADD -> put(r, x + y);
            case SUBTRACT -> put(r, x - y);
            case MULTIPLY -> put(r, x * y);
            case DIVIDE -> put(r, x / y);
            case REMAINDER -> put(r, x % y);
            // C, and so the other executors, give 1 here where Java gives NaN.
            case POWER -> put(r, Math.abs(x) == 1 && Double.isInfinite(y) ? 1.0 : Math.pow(x, y));
            case ATAN2 -> put(r, Math.atan2(x, y));
            case ABS -> put(r, Math.abs(x));
            case FLOOR -> put(r, Math.floor(x));
            case CEIL -> put(r, Math.ceil(x));
            case SQRT -> put(r, Math.sqrt(x));
            case LN -> put(r, Math.log(x));
            case EXP -> put(r, Math.exp(x));
            case SIN -> put(r, Math.sin(x));
            case COS -> put(r, Math.cos(x));
            case TAN -> put(r, Math.tan(x));
            case ASIN -> put(r, Math.asin(x));
            case ACOS -> put(r, Math.acos(x));
            case ATAN -> put(r, Math.atan(x));
            case DEFINED -> put(r, x);
            case ADD_LONG -> put(r, i + j);
            case MULTIPLY_LONG -> put(r, i * j);
            case DIVIDE_LONG -> put(r, i / j);
            case REMAINDER_LONG -> put(r, i % j);
            case BIT_AND -> put(r, i & j);
            case BIT_XOR -> put(r, i ^ j);
            case SHIFT_RIGHT -> put(r, i >> j);
            case EQUAL -> put(r, compare(in) == 0);
            case LESS -> put(r, compare(in) < 0);
            case LESS_OR_EQUAL -> put(r, compare(in) <= 0);
            case NOT -> put(r, i == 0);
            case AND -> (is(a, 0) || is(b, 0)) ? put(r, false) : missing[a] || missing[b] || put(r, true);
            case OR -> (is(a, 1) || is(b, 1)) ? put(r, true) : missing[a] || missing[b] || put(r, false);
            case IS_MISSING -> put(r, missing[a]);
            case IF -> move(r, is(a, 1) ? b : in.c());
            case COALESCE -> move(r, missing[a] ? b : a);
            case LOOKUP -> {
                KeyIndex keys = requireNonNull(in.keys());
                long index = in.argType() == ColumnType.STRING ? keys.indexOf(text(a)) : keys.indexOf(i);
                yield index < 0 || put(r, index);
            }
            case CODE -> {
                Vocabulary vocabulary = requireNonNull(in.vocabulary());
                yield put(
                        r,
                        missing[a]
                                ? Vocabulary.MISSING
                                : in.argType() == ColumnType.STRING ? vocabulary.code(text(a)) : vocabulary.code(i));
            }
            case GATHER -> {
                TableColumn column = requireNonNull(in.column());
                yield column.isMissing(i)
                        || (in.node().type() == ColumnType.STRING ? put(r, column.text(i)) : put(r, column.bits(i)));
            }
            case SEARCH -> put(r, requireNonNull(in.timeline()).rowsBefore(i, j));
            case RANGE_LOOKUP -> put(r, in.node().value(Ranges.class).valueAt(i));
            case UNFITTED -> throw Fit.notFitted();
            case TO_DOUBLE -> put(r, (double) i);
            case TO_LONG -> put(r, in.argType() == ColumnType.DOUBLE ? (long) x : i);
            case LONG_TEXT -> put(r, Long.toString(i));
            case DOUBLE_TEXT -> put(r, Cells.text(x));
            case TIMESTAMP_TEXT -> put(r, Timestamps.format(i));
            case PARSE_LONG -> !Cells.isLong(text(a)) || put(r, Long.parseLong(text(a)));
            case PARSE_DOUBLE -> put(r, Cells.parseDouble(text(a)));
            case PARSE_TIMESTAMP -> put(r, Timestamps.parse(text(a))) || bits[r] == Timestamps.INVALID;
            case CONCAT -> put(r, text(a).concat(text(b)));
            case LOWER -> put(r, StringFunctions.lower(text(a)));
            case UPPER -> put(r, StringFunctions.upper(text(a)));
            case TRIM -> put(r, StringFunctions.trim(text(a), in.node().text()));
            case LENGTH -> put(r, (long) StringFunctions.length(text(a)));
            case SLICE -> put(r, StringFunctions.slice(text(a), j, bits[in.c()]));
            case LIKE -> put(r, StringFunctions.like(text(a), in.node().text()));
            case REPLACE ->
                put(r, in.node().value(StringFunctions.Replacement.class).apply(text(a)));
            case SPLIT_PART ->
                put(r, in.node().value(StringFunctions.Part.class).of(text(a)));
            case REGEXP_EXTRACT -> put(r, in.node().value(Regex.class).extract(text(a)));
            case TEXT_HASH -> put(r, StringFunctions.hash(text(a)));
        };
    }

    void load(int register, Values column, int row) {
        if (column instanceof Values.Doubles doubles) {
            missing[register] = put(register, doubles.values()[row]);
        } else if (column instanceof Values.Longs longs) {
            missing[register] = put(register, longs.values()[row]) || longs.missing()[row];
        } else {
            missing[register] = put(register, ((Values.Strings) column).values()[row]);
        }
    }

    void store(int register, Values column, int row) {
        switch (column) {
            case Values.Doubles doubles -> doubles.values()[row] = numberOrNaN(register);
            case Values.Strings strings -> strings.values()[row] = missing[register] ? null : texts[register];
            case Values.Longs longs -> {
                longs.values()[row] = missing[register] ? 0 : bits[register];
                longs.missing()[row] = missing[register];
            }
        }
    }

    void set(int register, @Nullable Object literal) {
        missing[register] = literal == null
                || (literal instanceof String text ? put(register, text) : put(register, KeyIndex.bits(literal)));
    }

    @Nullable
    Object get(int register, ColumnType type) {
        if (missing[register]) {
            return null;
        }
        return switch (type) {
            case STRING -> texts[register];
            case DOUBLE -> numberOrNaN(register);
            default -> bits[register];
        };
    }

    double numberOrNaN(int register) {
        return missing[register] ? Double.NaN : Double.longBitsToDouble(bits[register]);
    }

    private int compare(Instruction in) {
        if (in.argType() == ColumnType.DOUBLE) {
            double x = Double.longBitsToDouble(bits[in.a()]);
            double y = Double.longBitsToDouble(bits[in.b()]);
            return x < y ? -1 : x > y ? 1 : 0;
        }
        return in.argType() == ColumnType.STRING
                ? StringFunctions.compare(text(in.a()), text(in.b()))
                : Long.compare(bits[in.a()], bits[in.b()]);
    }

    private boolean is(int register, long truth) {
        return !missing[register] && bits[register] == truth;
    }

    private String text(int register) {
        return requireNonNull(texts[register]);
    }

    private boolean move(int to, int from) {
        bits[to] = bits[from];
        texts[to] = texts[from];
        return missing[from];
    }

    private boolean put(int register, double value) {
        bits[register] = Double.doubleToRawLongBits(value);
        return Double.isNaN(value);
    }

    private boolean put(int register, long value) {
        bits[register] = value;
        return false;
    }

    private boolean put(int register, boolean value) {
        return put(register, value ? 1L : 0L);
    }

    private boolean put(int register, @Nullable String value) {
        texts[register] = value;
        return value == null;
    }
}
