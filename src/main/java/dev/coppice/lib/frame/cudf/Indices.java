package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;

/** Columns of row numbers, which are INT32 and never null. The caller closes whatever it is given. */
final class Indices {
    private Indices() {}

    /** From 0, and without {@code count} itself. */
    static ColumnVector upTo(int count) {
        return from(0, count);
    }

    static ColumnVector from(int first, int count) {
        try (Scalar start = Scalar.fromInt(first)) {
            return ColumnVector.sequence(start, count);
        }
    }

    static ColumnVector plus(ColumnVector indices, int offset) {
        try (Scalar constant = Scalar.fromInt(offset)) {
            return indices.add(constant, DType.INT32);
        }
    }

    /** A negative index counts from the end, and one beyond either end gives null. */
    static ColumnVector gather(ColumnVector values, ColumnVector indices) {
        try (Table table = new Table(values);
                Table gathered = table.gather(indices)) {
            return gathered.getColumn(0).incRefCount();
        }
    }
}
