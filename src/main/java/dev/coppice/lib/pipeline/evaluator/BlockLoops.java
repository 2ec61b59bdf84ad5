package dev.coppice.lib.pipeline.evaluator;

import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.table.Values;
import dev.coppice.lib.table.Values.Doubles;
import dev.coppice.lib.table.Values.Longs;

/**
 * The primitives of numbers as loops over a block, with the results of {@link Registers}. Each operation has a loop of
 * its own so that the JIT can vectorize it: choosing the operation for each value took most of a large request's time.
 */
final class BlockLoops {
    private BlockLoops() {}

    /** Fills the first {@code n} values of {@code r}. False if there is no loop for the operation on such values. */
    static boolean run(Op op, Values r, Values a, Values b, Values c, int n) {
        return switch (op) {
            case IF -> a instanceof Longs condition && choose(r, condition, b, c, n);
            case EQUAL, LESS, LESS_OR_EQUAL -> r instanceof Longs out && compare(op, out, a, b, n);
            case TO_DOUBLE -> r instanceof Doubles out && a instanceof Longs from && widen(out.values(), from, n);
            default -> arithmetic(op, r, a, b, n);
        };
    }

    private static boolean arithmetic(Op op, Values r, Values a, Values b, int n) {
        if (r instanceof Doubles out && a instanceof Doubles x && b instanceof Doubles y) {
            return doubles(op, out.values(), x.values(), y.values(), n);
        }
        return r instanceof Longs out && a instanceof Longs x && b instanceof Longs y && longs(op, out, x, y, n);
    }

    /** NaN is missing, and each of these gives NaN for NaN. */
    private static boolean doubles(Op op, double[] r, double[] x, double[] y, int n) {
        switch (op) {
            case DEFINED -> System.arraycopy(x, 0, r, 0, n);
            case ADD -> {
                for (int i = 0; i < n; i++) {
                    r[i] = x[i] + y[i];
                }
            }
            case SUBTRACT -> {
                for (int i = 0; i < n; i++) {
                    r[i] = x[i] - y[i];
                }
            }
            case MULTIPLY -> {
                for (int i = 0; i < n; i++) {
                    r[i] = x[i] * y[i];
                }
            }
            case DIVIDE -> {
                for (int i = 0; i < n; i++) {
                    r[i] = x[i] / y[i];
                }
            }
            case ABS -> {
                for (int i = 0; i < n; i++) {
                    r[i] = Math.abs(x[i]);
                }
            }
            case FLOOR -> {
                for (int i = 0; i < n; i++) {
                    r[i] = Math.floor(x[i]);
                }
            }
            case SQRT -> {
                for (int i = 0; i < n; i++) {
                    r[i] = Math.sqrt(x[i]);
                }
            }
            case LN -> {
                for (int i = 0; i < n; i++) {
                    r[i] = Math.log(x[i]);
                }
            }
            case EXP -> {
                for (int i = 0; i < n; i++) {
                    r[i] = Math.exp(x[i]);
                }
            }
            case SIN -> {
                for (int i = 0; i < n; i++) {
                    r[i] = Math.sin(x[i]);
                }
            }
            case COS -> {
                for (int i = 0; i < n; i++) {
                    r[i] = Math.cos(x[i]);
                }
            }
            case ASIN -> {
                for (int i = 0; i < n; i++) {
                    r[i] = Math.asin(x[i]);
                }
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    /** A divisor is a positive literal, so no value that a missing row holds can fail. */
    private static boolean longs(Op op, Longs out, Longs a, Longs b, int n) {
        long[] r = out.values();
        long[] x = a.values();
        long[] y = b.values();
        switch (op) {
            case ADD_LONG -> {
                for (int i = 0; i < n; i++) {
                    r[i] = x[i] + y[i];
                }
            }
            case MULTIPLY_LONG -> {
                for (int i = 0; i < n; i++) {
                    r[i] = x[i] * y[i];
                }
            }
            case DIVIDE_LONG -> {
                Divisor divisor = Divisor.of(y[0]);
                for (int i = 0; i < n; i++) {
                    r[i] = divisor.quotient(x[i]);
                }
            }
            case REMAINDER_LONG -> {
                Divisor divisor = Divisor.of(y[0]);
                for (int i = 0; i < n; i++) {
                    r[i] = x[i] - divisor.quotient(x[i]) * y[i];
                }
            }
            case SHIFT_RIGHT -> {
                for (int i = 0; i < n; i++) {
                    r[i] = x[i] >> y[i];
                }
            }
            default -> {
                return false;
            }
        }
        missingIfEither(out, a, b, n);
        return true;
    }

    private static void missingIfEither(Longs out, Longs a, Longs b, int n) {
        boolean[] missing = out.missing();
        boolean[] x = a.missing();
        boolean[] y = b.missing();
        for (int i = 0; i < n; i++) {
            missing[i] = x[i] || y[i];
        }
    }

    private static boolean compare(Op op, Longs out, Values a, Values b, int n) {
        long[] r = out.values();
        long ifLess = op == Op.EQUAL ? 0 : 1;
        long ifEqual = op == Op.LESS ? 0 : 1;
        if (a instanceof Doubles(double[] x) && b instanceof Doubles(double[] y)) {
            boolean[] missing = out.missing();
            for (int i = 0; i < n; i++) {
                r[i] = (x[i] < y[i] ? ifLess : 0) | (x[i] == y[i] ? ifEqual : 0);
                missing[i] = Double.isNaN(x[i]) || Double.isNaN(y[i]);
            }
            return true;
        }
        if (a instanceof Longs left && b instanceof Longs right) {
            long[] x = left.values();
            long[] y = right.values();
            for (int i = 0; i < n; i++) {
                r[i] = (x[i] < y[i] ? ifLess : 0) | (x[i] == y[i] ? ifEqual : 0);
            }
            missingIfEither(out, left, right, n);
            return true;
        }
        return false;
    }

    private static boolean choose(Values out, Longs condition, Values b, Values c, int n) {
        long[] truth = condition.values();
        boolean[] unknown = condition.missing();
        if (out instanceof Doubles(double[] r)
                && b instanceof Doubles(double[] x)
                && c instanceof Doubles(double[] y)) {
            for (int i = 0; i < n; i++) {
                r[i] = truth[i] == 1 && !unknown[i] ? x[i] : y[i];
            }
            return true;
        }
        if (out instanceof Longs r && b instanceof Longs x && c instanceof Longs y) {
            for (int i = 0; i < n; i++) {
                Longs from = truth[i] == 1 && !unknown[i] ? x : y;
                r.values()[i] = from.values()[i];
                r.missing()[i] = from.missing()[i];
            }
            return true;
        }
        return false;
    }

    private static boolean widen(double[] r, Longs from, int n) {
        long[] x = from.values();
        boolean[] missing = from.missing();
        for (int i = 0; i < n; i++) {
            r[i] = missing[i] ? Double.NaN : (double) x[i];
        }
        return true;
    }
}
