package dev.coppice.lib.pipeline.expression;

import static dev.coppice.lib.table.ColumnType.BOOLEAN;
import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;
import static dev.coppice.lib.table.ColumnType.STRING;
import static dev.coppice.lib.table.ColumnType.UNSUPPORTED;

import dev.coppice.lib.pipeline.evaluator.Evaluator;
import dev.coppice.lib.table.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes the nodes of one plan, sharing equal ones and folding constants. Arguments must already have the right types. */
public final class Graph {
    /** DuckDB's planner recurses once a level, on our thread's stack. */
    public static final int MAX_DEPTH = 256;

    private static final int MAX_PIECES = 1000;

    private record Key(
            Op op,
            ColumnType type,
            List<Expr> args,
            @Nullable Object value) {}

    private final Map<Key, Expr> nodes = new HashMap<>();

    public Expr leaf(Op op, ColumnType type, @Nullable Object value) {
        return intern(op, type, List.of(), value);
    }

    public Expr literal(ColumnType type, @Nullable Object value) {
        return leaf(Op.LITERAL, type, value instanceof Double d && d.isNaN() ? null : value);
    }

    public Expr missing(ColumnType type) {
        return literal(type, null);
    }

    /** {@code NULL}, which takes whatever type its place asks for. */
    public Expr untypedNull() {
        return missing(UNSUPPORTED);
    }

    public Expr of(long value) {
        return literal(INTEGER, value);
    }

    public Expr of(double value) {
        return literal(DOUBLE, value);
    }

    public Expr of(boolean value) {
        return literal(BOOLEAN, value ? 1L : 0L);
    }

    public Expr of(String value) {
        return literal(STRING, value);
    }

    public Expr call(Op op, ColumnType type, Expr... args) {
        return call(op, type, List.of(args), null);
    }

    public Expr call(Op op, ColumnType type, List<Expr> args, @Nullable Object value) {
        Expr node = intern(op, type, args, value);
        if (node.pieces > MAX_PIECES) {
            throw new ExpressionException(
                    op == Op.REPLACE
                            ? "its replacements could make a string more than " + MAX_PIECES
                                    + " times as long. Use CASE for whole values."
                            : "it joins more than " + MAX_PIECES + " strings. Join fewer.");
        }
        return args.stream().allMatch(Expr::isLiteral) ? constant(node) : node;
    }

    /** A node that is not folded, since its value does not follow from its argument alone. */
    public Expr stateful(Op op, ColumnType type, Expr argument, Object value) {
        return intern(op, type, List.of(argument), value);
    }

    public Expr stateful(Op op, ColumnType type, List<Expr> arguments, Object value) {
        return intern(op, type, arguments, value);
    }

    private Expr constant(Expr node) {
        Expr literal = literal(node.type(), Evaluator.constant(node));
        if (literal.value() instanceof String text && text.length() > ExpressionParser.MAX_LENGTH) {
            throw new ExpressionException(
                    "it makes a constant of more than " + ExpressionParser.MAX_LENGTH + " characters. Shorten it.");
        }
        return literal;
    }

    Expr math(Op op, Expr... args) {
        return call(op, DOUBLE, args);
    }

    public Expr math(Op op, Expr left, double right) {
        return call(op, DOUBLE, left, of(right));
    }

    public Expr longs(Op op, Expr left, Expr right) {
        return call(op, INTEGER, left, right);
    }

    public Expr longs(Op op, Expr left, long right) {
        return longs(op, left, of(right));
    }

    public Expr defined(Expr value) {
        return value.mayBeNaN ? math(Op.DEFINED, value) : value;
    }

    /** The value in the form in which it is grouped: no NaN, and no negative zero. */
    public Expr canonical(Expr value) {
        return value.type() == DOUBLE ? math(Op.ADD, defined(value), 0.0) : value;
    }

    public Expr equal(Expr left, Expr right) {
        return call(Op.EQUAL, BOOLEAN, defined(left), defined(right));
    }

    public Expr less(Expr left, Expr right) {
        return call(Op.LESS, BOOLEAN, defined(left), defined(right));
    }

    Expr lessOrEqual(Expr left, Expr right) {
        return call(Op.LESS_OR_EQUAL, BOOLEAN, defined(left), defined(right));
    }

    Expr between(Expr value, Expr low, Expr high) {
        return and(lessOrEqual(low, value), lessOrEqual(value, high));
    }

    public Expr not(Expr condition) {
        return call(Op.NOT, BOOLEAN, condition);
    }

    public Expr and(Expr left, Expr right) {
        return left.equals(of(true)) ? right : right.equals(of(true)) ? left : call(Op.AND, BOOLEAN, left, right);
    }

    public Expr or(Expr left, Expr right) {
        return left.equals(of(false)) ? right : right.equals(of(false)) ? left : call(Op.OR, BOOLEAN, left, right);
    }

    public Expr isMissing(Expr value) {
        return call(Op.IS_MISSING, BOOLEAN, defined(value));
    }

    public Expr choose(Expr condition, Expr then, Expr otherwise) {
        if (condition.isLiteral()) {
            return condition.equals(of(true)) ? then : otherwise;
        }
        return then.equals(otherwise) ? then : call(Op.IF, then.type(), condition, then, otherwise);
    }

    /** The value where the condition is true, and else missing. */
    public Expr where(Expr condition, Expr value) {
        return choose(condition, value, missing(value.type()));
    }

    public Expr coalesce(Expr first, Expr second) {
        if (first.isLiteral()) {
            return first.isNull() ? second : first;
        }
        return second.isNull() ? first : call(Op.COALESCE, first.type(), defined(first), second);
    }

    /** The value's index among distinct {@code keys}, or missing. */
    public Expr lookUp(Expr value, List<Object> keys) {
        if (keys.isEmpty()) {
            return missing(INTEGER);
        }
        return call(Op.LOOKUP, INTEGER, List.of(key(value)), List.copyOf(keys));
    }

    /** The value in the form in which it is looked up. */
    public Expr key(Expr value) {
        return value.type() == BOOLEAN ? call(Op.TO_LONG, INTEGER, value) : canonical(value);
    }

    /** Joins one or more values by an associative operation, in a tree of the least depth. */
    public static Expr balanced(List<Expr> values, BinaryOperator<Expr> join) {
        int half = values.size() / 2;
        return half == 0
                ? values.getFirst()
                : join.apply(
                        balanced(values.subList(0, half), join), balanced(values.subList(half, values.size()), join));
    }

    public static Expr checkDepth(Expr node) {
        if (node.depth > MAX_DEPTH) {
            throw tooDeep();
        }
        return node;
    }

    static ExpressionException tooDeep() {
        return new ExpressionException(
                "it is more than " + MAX_DEPTH
                        + " operations deep, counting those of the columns that it uses. Simplify it, or group a long sum in parentheses.");
    }

    private Expr intern(Op op, ColumnType type, List<Expr> args, @Nullable Object value) {
        int id = nodes.size();
        return nodes.computeIfAbsent(new Key(op, type, args, value), _ -> new Expr(id, op, type, args, value));
    }
}
