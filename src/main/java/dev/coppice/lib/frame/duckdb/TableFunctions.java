package dev.coppice.lib.frame.duckdb;

import static dev.coppice.lib.frame.duckdb.binding.JavaFunctions.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.coppice.lib.frame.duckdb.binding.DuckDbCApi;
import dev.coppice.lib.frame.duckdb.binding.JavaFunctions;
import dev.coppice.lib.pipeline.vocabulary.TableColumn;
import dev.coppice.lib.pipeline.vocabulary.Timeline;
import dev.coppice.lib.table.ColumnType;
import java.lang.foreign.MemorySegment;

/** The tables of keyed steps as functions of SQL, for the reasons that a vocabulary is a {@link CodeFunction}. */
final class TableFunctions {
    // A string is its length, then either its bytes with zeros after them, or four of them and the address of all.
    private static final long STRING_BYTES = 16;
    private static final int INLINE_BYTES = 12;

    private TableFunctions() {}

    /** {@link Op#GATHER}. A long string points into the table, which outlives the session's queries. */
    static JavaFunctions.Body gather(TableColumn column, ColumnType type) {
        return (arguments, result) -> {
            long vector = DuckDbCApi.vector(arguments, 0);
            long indices = DuckDbCApi.data(vector);
            long given = DuckDbCApi.validity(vector);
            long values = DuckDbCApi.data(result);
            long found = writableValidity(result, DuckDbCApi.rows(arguments));
            for (long row = 0, rows = DuckDbCApi.rows(arguments); row < rows; row++) {
                long index = isNull(given, row) ? -1 : MEMORY.get(JAVA_LONG_UNALIGNED, indices + row * Long.BYTES);
                if (column.isMissing(index)) {
                    setNull(found, row);
                } else if (type == ColumnType.STRING) {
                    putString(column, index, values + row * STRING_BYTES);
                } else {
                    MEMORY.set(JAVA_LONG_UNALIGNED, values + row * Long.BYTES, column.bits(index));
                }
            }
        };
    }

    /** {@link Op#SEARCH}. */
    static JavaFunctions.Body search(Timeline timeline) {
        return (arguments, result) -> {
            long codes = DuckDbCApi.data(DuckDbCApi.vector(arguments, 0));
            long vector = DuckDbCApi.vector(arguments, 1);
            long times = DuckDbCApi.data(vector);
            long given = DuckDbCApi.validity(vector);
            long values = DuckDbCApi.data(result);
            long found = writableValidity(result, DuckDbCApi.rows(arguments));
            for (long row = 0, rows = DuckDbCApi.rows(arguments); row < rows; row++) {
                long at = row * Long.BYTES;
                if (isNull(given, row)) {
                    setNull(found, row);
                } else {
                    MEMORY.set(
                            JAVA_LONG_UNALIGNED,
                            values + at,
                            timeline.rowsBefore(
                                    MEMORY.get(JAVA_LONG_UNALIGNED, codes + at),
                                    MEMORY.get(JAVA_LONG_UNALIGNED, times + at)));
                }
            }
        };
    }

    private static void putString(TableColumn column, long index, long address) {
        int start = column.offset(index);
        int length = column.offset(index + 1) - start;
        MEMORY.set(JAVA_LONG_UNALIGNED, address, Integer.toUnsignedLong(length));
        MEMORY.set(
                JAVA_LONG_UNALIGNED,
                address + Long.BYTES,
                length <= INLINE_BYTES ? 0 : column.values().address() + start);
        MemorySegment.copy(
                column.values(),
                start,
                MEMORY,
                address + Integer.BYTES,
                length <= INLINE_BYTES ? length : Integer.BYTES);
    }

    /** A mask in which each of so many rows has a value. */
    private static long writableValidity(long vector, int rows) {
        DuckDbCApi.call("vector_ensure_validity_writable", vector);
        long validity = DuckDbCApi.validity(vector);
        MEMORY.asSlice(validity, Math.ceilDiv(rows, Byte.SIZE)).fill((byte) -1);
        return validity;
    }

    private static boolean isNull(long validity, long row) {
        return validity != 0 && (MEMORY.get(JAVA_BYTE, validity + (row >> 3)) >> (row & 7) & 1) == 0;
    }

    private static void setNull(long validity, long row) {
        long at = validity + (row >> 3);
        MEMORY.set(JAVA_BYTE, at, (byte) (MEMORY.get(JAVA_BYTE, at) & ~(1 << (row & 7))));
    }
}
