package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.lib.pipeline.table.SumDigits;
import dev.coppice.lib.pipeline.table.WindowFunction;
import dev.coppice.lib.table.ColumnType;

/**
 * Aggregates over a frame for each row. cuDF's rolling windows visit every row of every frame, which is quadratic in a
 * busy key. Here sums and counts are differences of prefix sums, and extremes take a pass for each doubling of the
 * longest frame. Columns are lent, and the caller closes what it is given.
 */
final class FrameAggregates {
    private final DeviceFrames.Bounds frame;
    private final int rows;

    FrameAggregates(DeviceFrames.Bounds frame) {
        this.frame = frame;
        rows = (int) frame.from().getRowCount();
    }

    ColumnVector countRows() {
        return frame.to().sub(frame.from(), DType.INT64);
    }

    ColumnVector of(WindowFunction.Aggregate aggregate, ColumnVector values) {
        return switch (aggregate) {
            case COUNT -> count(values);
            case SUM, MEAN -> {
                try (ColumnSlot sum = new ColumnSlot(sum(values));
                        ColumnVector count = count(values);
                        ColumnVector any = count.castTo(DType.BOOL8)) {
                    if (aggregate == WindowFunction.Aggregate.MEAN) {
                        sum.apply(BinaryOp.TRUE_DIV, count);
                    }
                    sum.update(ColumnVector::nansToNulls);
                    yield Columns.where(any, sum.get());
                }
            }
            case MIN -> extreme(values, BinaryOp.NULL_MIN);
            case MAX -> extreme(values, BinaryOp.NULL_MAX);
            case FIRST, LAST -> {
                try (ColumnVector row = Indices.upTo(rows)) {
                    yield choose(
                            values,
                            row,
                            values,
                            aggregate == WindowFunction.Aggregate.FIRST ? BinaryOp.NULL_MIN : BinaryOp.NULL_MAX);
                }
            }
        };
    }

    private ColumnVector count(ColumnVector values) {
        if (values.getNullCount() == 0) {
            return countRows();
        }
        try (ColumnVector present = values.isNotNull()) {
            return total(present);
        }
    }

    /** As {@link SumDigits} says. It is 0 for a frame with no value. */
    private ColumnVector sum(ColumnVector values) {
        try (Scalar zero = Scalar.fromDouble(0);
                ColumnSlot finite = new ColumnSlot(values.replaceNulls(zero));
                ColumnVector above = equalTo(finite.get(), Double.POSITIVE_INFINITY);
                ColumnVector below = equalTo(finite.get(), Double.NEGATIVE_INFINITY);
                ColumnVector infinite = above.or(below, DType.BOOL8);
                ColumnSlot sum = new ColumnSlot(Columns.constant(ColumnType.DOUBLE, 0.0, rows))) {
            finite.update(all -> infinite.ifElse(zero, all));
            SumDigits digits = digits(finite.get(), Columns.sum(infinite) > 0);
            for (SumDigits.Place place : digits.places()) {
                try (ColumnSlot term = new ColumnSlot(finite.share())) {
                    term.apply(BinaryOp.MOD, place.nextUnit());
                    term.apply(BinaryOp.DIV, place.unit());
                    term.update(this::total);
                    term.cast(DType.FLOAT64);
                    term.apply(BinaryOp.MUL, place.unit());
                    sum.apply(BinaryOp.ADD, term.get());
                }
            }
            if (digits.infinite()) {
                addWhereAny(sum, above, Double.POSITIVE_INFINITY);
                addWhereAny(sum, below, Double.NEGATIVE_INFINITY);
            }
            return sum.share();
        }
    }

    private static SumDigits digits(ColumnVector finite, boolean infinite) {
        try (ColumnSlot sizes = new ColumnSlot(finite.abs());
                Scalar greatest = sizes.get().max();
                ColumnVector zeros = equalTo(finite, 0)) {
            if (greatest.getDouble() == 0) {
                return new SumDigits(1, 1, true, infinite);
            }
            sizes.update(all -> zeros.ifElse(greatest, all));
            try (Scalar least = sizes.get().min();
                    ColumnVector floors = sizes.get().floor();
                    ColumnVector fractional = floors.notEqualTo(sizes.get())) {
                return new SumDigits(least.getDouble(), greatest.getDouble(), Columns.sum(fractional) == 0, infinite);
            }
        }
    }

    private void addWhereAny(ColumnSlot sum, ColumnVector flags, double value) {
        try (ColumnSlot term = new ColumnSlot(total(flags));
                Scalar then = Scalar.fromDouble(value);
                Scalar otherwise = Scalar.fromDouble(0)) {
            term.cast(DType.BOOL8);
            term.update(any -> any.ifElse(then, otherwise));
            sum.apply(BinaryOp.ADD, term.get());
        }
    }

    /** Each frame's sum of values that are never null, each first cut to a long. */
    private ColumnVector total(ColumnVector values) {
        try (ColumnSlot before = new ColumnSlot(values.castTo(DType.INT64));
                ColumnVector zero = Columns.sequence(0, 1)) {
            before.update(ColumnVector::prefixSum);
            before.update(sums -> ColumnVector.concatenate(zero, sums));
            try (ColumnVector low = Indices.gather(before.get(), frame.from())) {
                before.update(sums -> Indices.gather(sums, frame.to()));
                return before.get().sub(low, DType.INT64);
            }
        }
    }

    private ColumnVector extreme(ColumnVector values, BinaryOp op) {
        if (!values.getType().equals(DType.STRING)) {
            return fold(values, op);
        }
        try (Table distinct = StableSort.distinct(values);
                ColumnVector codes = StableSort.codes(values, distinct)) {
            return choose(values, codes, distinct.getColumn(0), op);
        }
    }

    /** The entry of {@code choices} at each frame's extreme index, of the rows that have a value. */
    private ColumnVector choose(ColumnVector values, ColumnVector indices, ColumnVector choices, BinaryOp op) {
        try (ColumnVector present = values.isNotNull();
                ColumnSlot chosen = new ColumnSlot(Columns.where(present, indices));
                Scalar beyond = Scalar.fromInt((int) choices.getRowCount())) {
            chosen.update(candidates -> fold(candidates, op));
            chosen.update(found -> found.replaceNulls(beyond));
            return Indices.gather(choices, chosen.get());
        }
    }

    /**
     * A sparse table, of which one level is kept at a time. A level holds the extreme of {@code span} rows from each
     * row, and two such spans cover a frame that is under twice as long.
     */
    private ColumnVector fold(ColumnVector values, BinaryOp op) {
        try (ColumnVector sizes = frame.size();
                Scalar longest = sizes.max();
                Scalar missing = Scalar.fromNull(values.getType());
                ColumnSlot level = new ColumnSlot(values.incRefCount());
                ColumnSlot result = new ColumnSlot(ColumnVector.fromScalar(missing, rows))) {
            for (int span = 1; span <= longest.getInt(); span *= 2) {
                try (Scalar least = Scalar.fromInt(span);
                        ColumnVector covered = sizes.greaterOrEqualTo(least);
                        ColumnSlot both = new ColumnSlot(Indices.gather(level.get(), frame.from()))) {
                    combine(both, op, level.get(), Indices.plus(frame.to(), -span));
                    result.update(shorter -> covered.ifElse(both.get(), shorter));
                }
                combine(level, op, level.get(), Indices.from(span, rows));
            }
            return result.share();
        }
    }

    /** It closes the indices. */
    private static void combine(ColumnSlot slot, BinaryOp op, ColumnVector values, ColumnVector indices) {
        try (indices;
                ColumnVector others = Indices.gather(values, indices)) {
            slot.apply(op, others);
        }
    }

    private static ColumnVector equalTo(ColumnVector values, double value) {
        try (Scalar constant = Scalar.fromDouble(value)) {
            return values.equalTo(constant);
        }
    }
}
