package dev.coppice.service.api.predictions;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowType;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The column that {@code ?id=} asks to have echoed.
 *
 * @param isBare whether JSON writes a row's value without quotes
 */
record Ids(String name, ArrowColumn column, IntPredicate isBare) {
    static Ids of(String name, ArrowColumn column) {
        return new Ids(name, column, row -> switch (column.type()) {
            case ArrowType.Bool _, ArrowType.Int _, ArrowType.Decimal _ -> true;
            case ArrowType.FloatingPoint _ -> Double.isFinite(((Values.Doubles) column.values()).values()[row]);
            default -> false;
        });
    }

    /** The id's position among the columns that were sent. {@code place} completes "absent from ...". */
    static int find(String name, List<String> names, String place) {
        int[] found = IntStream.range(0, names.size())
                .filter(i -> Schema.key(names.get(i)).equals(Schema.key(name)))
                .toArray();
        if (found.length != 1) {
            throw found.length == 0 ? absent(name, place) : twice(name, place);
        }
        return found[0];
    }

    static CoppiceException absent(String name, String place) {
        return new CoppiceException(
                ErrorCode.UNKNOWN_COLUMN,
                "'id' names the column '%s', which is absent from %s.".formatted(name, place));
    }

    static CoppiceException twice(String name, String place) {
        return invalidData("Column '%s' stands twice in %s. Send it once.".formatted(name, place));
    }

    /** Adds the field {@code ids}. */
    void write(JsonAnswer json) {
        json.raw(",\"ids\":").list(column.rows(), row -> {
            String text = column.text(row);
            if (text == null || isBare.test(row)) {
                json.raw(String.valueOf(text));
            } else {
                json.string(text);
            }
        });
    }
}
