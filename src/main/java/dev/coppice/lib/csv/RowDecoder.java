package dev.coppice.lib.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.dataset.BadRows;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.ParsedValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes whole records into columns, which hold until its next call. For one thread at a time. */
public final class RowDecoder {
    /** What became of a record. Rows are numbered whatever their values are, so that numbers do not depend on the columns read. */
    public enum Outcome {
        /** Blank, or malformed CSV, and so without a number. */
        NO_ROW,
        BAD_VALUE,
        ROW
    }

    /**
     * What one call found.
     *
     * @param rows the good ones, which the columns hold
     * @param numbered the good rows and those with a bad value
     * @param faults the first few; the last one stopped the decoding if {@code stopped}
     */
    public record Summary(int rows, int numbered, int lines, int badRows, List<RowFault> faults, boolean stopped) {}

    private final Schema schema;
    private final ColumnBuffer[] columns;
    private final ParsedValue value = new ParsedValue();
    private Outcome[] outcomes = new Outcome[64];
    private int[] numbers = new int[0];
    private int rows;

    public RowDecoder(Schema schema) {
        this.schema = schema;
        columns = schema.columns().stream()
                .map(column -> new ColumnBuffer(column.type()))
                .toArray(ColumnBuffer[]::new);
    }

    /** Stops after {@code maxRows} good rows, and at the first bad one unless the dialect skips those. */
    public Summary decode(RowLayout layout, RecordScanner in, long maxRows) {
        RowLayout.Field[] fields = new RowLayout.Field[columns.length];
        Arrays.setAll(fields, i -> layout.outputs().get(i) instanceof RowLayout.Field field ? field : null);
        JsonDecoder json = layout.keys().isEmpty() ? null : new JsonDecoder(layout, fields, columns);
        List<RowFault> faults = new ArrayList<>();
        int numbered = 0;
        int bad = 0;
        boolean stopped = false;
        rows = 0;
        for (int record = 0; !stopped && rows < maxRows && in.next(); record++) {
            reserve(record);
            outcomes[record] = Outcome.NO_ROW;
            if (layout.passesOver(in)) {
                continue;
            }
            RowFault fault = layout.shapeFault(in, record);
            if (fault == null) {
                fault = json == null ? readValues(fields, in, record) : json.read(in, record, rows);
                numbers[rows] = numbered++;
                outcomes[record] = fault == null ? Outcome.ROW : Outcome.BAD_VALUE;
                if (fault == null) {
                    rows++;
                    continue;
                }
            }
            stopped = fault.kind().isFatal() || !layout.dialect().skipBadRows();
            if (bad++ < BadRows.MAX_SAMPLES || stopped) {
                faults.add(fault);
            }
        }
        fillConstants(layout);
        return new Summary(rows, numbered, in.lines(), bad, faults, stopped);
    }

    /** The fault of the first output whose value is bad, if any. */
    private @Nullable RowFault readValues(RowLayout.Field[] fields, RecordScanner in, int record) {
        for (int i = 0; i < fields.length; i++) {
            if (fields[i] == null) {
                continue;
            }
            ColumnBuffer column = columns[i];
            int field = fields[i].index();
            if (field >= in.fields()) {
                column.setMissing(rows);
                continue;
            }
            if (!column.parse(
                    rows,
                    fields[i].parser(),
                    in.bytes(field),
                    in.start(field),
                    in.end(field),
                    in.isQuoted(field),
                    value)) {
                return RowFault.ofValue(in, record, i, field);
            }
        }
        return null;
    }

    private void fillConstants(RowLayout layout) {
        for (int i = 0; i < columns.length; i++) {
            if (layout.outputs().get(i) instanceof RowLayout.Constant constant) {
                byte[] text = constant.value() == null ? null : constant.value().getBytes(UTF_8);
                long bits = text == null ? 0 : constant.bits();
                for (int row = 0; row < rows; row++) {
                    if (text == null) {
                        columns[i].setMissing(row);
                    } else if (columns[i].type() == ColumnType.STRING) {
                        columns[i].setString(row, text, 0, text.length);
                    } else {
                        columns[i].set(row, bits);
                    }
                }
            }
        }
    }

    private void reserve(int record) {
        if (record == outcomes.length) {
            outcomes = Arrays.copyOf(outcomes, 2 * record);
        }
        if (rows == numbers.length) {
            numbers = Arrays.copyOf(numbers, Math.max(16, 2 * rows));
            for (ColumnBuffer column : columns) {
                column.reserve(numbers.length);
            }
        }
    }

    public int rows() {
        return rows;
    }

    public List<ColumnBuffer> columns() {
        return List.of(columns);
    }

    /** Each good row's position among the numbered ones. */
    public int[] numbers() {
        return Arrays.copyOf(numbers, rows);
    }

    public Outcome outcome(int record) {
        return outcomes[record];
    }

    public Batch toBatch() {
        return new Batch(
                schema, Stream.of(columns).map(column -> column.toValues(rows)).toList(), rows);
    }
}
