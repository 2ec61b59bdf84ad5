package dev.coppice.lib.pipeline.expression;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.vocabulary.TableColumn;
import dev.coppice.lib.pipeline.vocabulary.Timeline;
import dev.coppice.lib.table.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A typed node of a compiled pipeline. Within one plan equal nodes are the same object, so each is computed once. */
public final class Expr {
    private static final int MANY = 1 << 20;

    final int id;
    final int depth;
    final boolean mayBeNaN;

    /** How many strings this one is joined from, which bounds its length. */
    final int pieces;

    private final Op op;
    private final ColumnType type;
    private final List<Expr> args;
    private final @Nullable Object value;

    Expr(int id, Op op, ColumnType type, List<Expr> args, @Nullable Object value) {
        this.id = id;
        this.op = op;
        this.type = type;
        this.args = args;
        this.value = value;
        depth = 1 + args.stream().mapToInt(arg -> arg.depth).max().orElse(0);
        pieces = op == Op.CONCAT
                ? Math.min(MANY, args.get(0).pieces + args.get(1).pieces)
                : value instanceof StringFunctions.Replacement replacement
                        ? (int) Math.min(MANY, (long) args.getFirst().pieces * replacement.growth())
                        : args.stream()
                                .filter(arg -> arg.type == ColumnType.STRING)
                                .mapToInt(arg -> arg.pieces)
                                .max()
                                .orElse(1);
        mayBeNaN = type == ColumnType.DOUBLE && mayBeNaN(op, args);
    }

    private static boolean mayBeNaN(Op op, List<Expr> args) {
        boolean inherited = args.stream().anyMatch(arg -> arg.mayBeNaN);
        return switch (op) {
            case INPUT, LITERAL, GATHER, DEFINED, TO_DOUBLE, PARSE_DOUBLE -> false;
            case ABS, FLOOR, CEIL, EXP, ATAN, IF, COALESCE -> inherited;
            case ADD, SUBTRACT, MULTIPLY, DIVIDE ->
                inherited
                        || args.stream()
                                .noneMatch(arg -> arg.value instanceof Double d && Double.isFinite(d) && d != 0);
            default -> true;
        };
    }

    public Op op() {
        return op;
    }

    public ColumnType type() {
        return type;
    }

    public List<Expr> args() {
        return args;
    }

    public Expr arg(int index) {
        return args.get(index);
    }

    /** What the operation holds beside its arguments; see {@link Op}. */
    public @Nullable Object value() {
        return value;
    }

    public <T> T value(Class<T> kind) {
        return kind.cast(requireNonNull(value));
    }

    /** The name of an input, the pattern of a {@code LIKE}, or the characters that a {@code TRIM} drops. */
    public String text() {
        return (String) requireNonNull(value);
    }

    /** The distinct values that a lookup looks among, in the form of literals. */
    public List<?> keys() {
        return (List<?>) requireNonNull(value);
    }

    /** The value of a {@link Op#FILE_KEY} in the file at this place. */
    public long fileKey(int place) {
        return value instanceof Hashing.FileSalt(long salt, int shift) ? Hashing.key(salt, place + shift) : place;
    }

    public Statistic.Codes codes() {
        return (Statistic.Codes) requireNonNull(value);
    }

    public TableColumn.Id column() {
        return (TableColumn.Id) requireNonNull(value);
    }

    public Timeline.Id timeline() {
        return (Timeline.Id) requireNonNull(value);
    }

    /** Whether this is the condition that every row meets. */
    public boolean isTrue() {
        return isLiteral() && type == ColumnType.BOOLEAN && Long.valueOf(1).equals(value);
    }

    public boolean isLiteral() {
        return op == Op.LITERAL;
    }

    public boolean isNull() {
        return op == Op.LITERAL && value == null;
    }
}
