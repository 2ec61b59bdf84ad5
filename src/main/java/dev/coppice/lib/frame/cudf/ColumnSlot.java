package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.BinaryOperable;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import java.util.function.UnaryOperator;

/** Holds one column through a chain of operations, and closes each as soon as the next is made. */
final class ColumnSlot implements AutoCloseable {
    private ColumnVector column;

    /** Takes the column over. */
    ColumnSlot(ColumnVector column) {
        this.column = column;
    }

    /** Lends the column, until the next change. */
    ColumnVector get() {
        return column;
    }

    /** The column, for the caller to close. */
    ColumnVector share() {
        return column.incRefCount();
    }

    /** {@code change} is lent the column, and gives one that this takes over. */
    void update(UnaryOperator<ColumnVector> change) {
        ColumnVector before = column;
        column = change.apply(before);
        before.close();
    }

    /** The result keeps the column's type. */
    void apply(BinaryOp op, BinaryOperable right) {
        update(left -> left.binaryOp(op, right, left.getType()));
    }

    /** With a constant of the column's own type, which is INT32, INT64 or FLOAT64. */
    void apply(BinaryOp op, Number right) {
        DType type = column.getType();
        try (Scalar constant = type.equals(DType.FLOAT64)
                ? Scalar.fromDouble(right.doubleValue())
                : type.equals(DType.INT64) ? Scalar.fromLong(right.longValue()) : Scalar.fromInt(right.intValue())) {
            apply(op, constant);
        }
    }

    void cast(DType type) {
        update(present -> present.castTo(type));
    }

    @Override
    public void close() {
        column.close();
    }
}
