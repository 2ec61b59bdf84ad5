package dev.coppice.service.serving;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.PredictionIntervals;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import dev.coppice.messages.predictionlog.LabelWriter;
import dev.coppice.messages.predictionlog.LogColumns;
import dev.coppice.messages.predictionlog.LoggedVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The rows of one version that are being gathered for one log, by column. For one thread at a time. */
final class LogBuffer {
    /** A number and its flag for missing. */
    static final long CELL_BYTES = 9;

    private static final long STRING_BYTES = 40;
    private static final int MAX_CHUNK_ROWS = 2048;

    /** Strings are reserved for in such steps, since all threads share the count. */
    private static final long RESERVED_BYTES = 4096;

    // The positions of LogColumns.LEADING, and of what follows them.
    private static final int TIME = 0;
    private static final int ID = 1;
    private static final int VERSION = 2;
    private static final int ROLE = 3;
    private static final int MOVE = 4;
    private static final int GROUP = 5;
    private static final int PREDICTIONS = 7;

    /** Rows share a buffer when they have the same columns. {@code raw} is false for features that were sent as a tensor. */
    record Key(OpenLog log, int version, boolean raw) {}

    /** {@code bytes} are what it counts for in the budget. */
    record Chunk(LogBatches.Contents contents, Batch rows, long bytes) {}

    private final LogBatches.Contents contents;
    private final LoggedVersion version;
    private final Schema schema;
    private final int firstInput;
    private final AtomicLong heldBytes;
    private final List<Chunk> full = new ArrayList<>();
    private List<Values> chunk = List.of();
    private int capacity;
    private int used;

    /** What the present chunk takes, and what has been added to {@link #heldBytes} for it. */
    private long bytes;

    private long reserved;

    LogBuffer(Key key, Model model, AtomicLong heldBytes) {
        this.heldBytes = heldBytes;
        version = LoggedVersion.of(key.version(), model);
        String label = key.log().settings().label();
        List<Column> columns = new ArrayList<>(LogColumns.LEADING);
        columns.add(new Column(label, version.labelType()));
        columns.addAll(LogColumns.predictions(model));
        if (model.manifest().classes() != null) {
            columns.add(LogColumns.CLASS);
        }
        firstInput = columns.size();
        if (key.raw()) {
            model.inputs().accepted().columns().forEach(input -> columns.add(LogColumns.input(input, label)));
        } else {
            model.manifest().features().forEach(feature -> columns.add(tensorColumn(model, feature, label)));
        }
        schema = new Schema(columns);
        contents = new LogBatches.Contents(key.log(), version, schema);
    }

    /** A feature that is an input as it stands is logged as that input. */
    private static Column tensorColumn(Model model, Feature feature, String label) {
        return model.inputs()
                .accepted()
                .find(feature.name())
                .filter(input -> model.manifest().steps().isEmpty()
                        && feature.categories() == null
                        && input.type() == ColumnType.DOUBLE)
                .map(input -> LogColumns.input(input, label))
                .orElseGet(() -> LogColumns.feature(feature.name()));
    }

    /** Adds all of an entry's rows, or none if it throws. {@code inputs} is null for a tensor of features. */
    void add(LogEntry entry, @Nullable Batch inputs, Matrix values, IntFunction<@Nullable String> ids) {
        int count = values.rows();
        makeRoom(count);
        LogSample sample = entry.sample();
        for (int row = 0; row < count; row++) {
            int at = used + row;
            set(TIME, at, sample.time());
            set(VERSION, at, version.version());
            set(MOVE, at, sample.move());
            set(GROUP, at, sample.group());
            strings(ID)[at] = counted(LabelWriter.id(ids.apply(row)));
            strings(ROLE)[at] = entry.role();
            setOutputs(entry.served().model(), values, row);
        }
        for (int column = firstInput; column < schema.size(); column++) {
            if (inputs != null) {
                copy(inputs.columns().get(column - firstInput), column, count);
            } else {
                for (int row = 0; row < count; row++) {
                    doubles(column)[used + row] = entry.features().get(row, column - firstInput);
                }
            }
        }
        used += count;
        if (bytes > reserved) {
            heldBytes.addAndGet(bytes + RESERVED_BYTES - reserved);
            reserved = bytes + RESERVED_BYTES;
        }
    }

    private void setOutputs(Model model, Matrix values, int row) {
        int at = used + row;
        for (int output = 0; output < values.columns(); output++) {
            doubles(PREDICTIONS + output)[at] = values.get(row, output);
        }
        PredictionIntervals intervals = model.manifest().intervals();
        if (intervals != null) {
            doubles(PREDICTIONS + 1)[at] = values.precision().round(intervals.lower(values.get(row, 0)));
            doubles(PREDICTIONS + 2)[at] = values.precision().round(intervals.upper(values.get(row, 0)));
        }
        if (model.manifest().classes() != null) {
            strings(firstInput - 1)[at] = model.outputStage().label(values, row, Output.VALUE);
        }
    }

    private void copy(Values source, int column, int count) {
        source.copyTo(chunk.get(column), used, count);
        if (source instanceof Values.Strings texts) {
            for (int row = 0; row < count; row++) {
                var _ = counted(texts.values()[row]);
            }
        }
    }

    /** Chunks grow, so that a quiet log takes little, and are never copied. */
    private void makeRoom(int count) {
        if (used + count > capacity) {
            endChunk();
            capacity = Math.max(count, Math.clamp(2L * capacity, 16, MAX_CHUNK_ROWS));
            chunk = schema.columns().stream()
                    .map(column -> Values.missing(column.type(), capacity))
                    .toList();
            bytes += CELL_BYTES * capacity * schema.size();
        }
    }

    private void endChunk() {
        if (used > 0) {
            full.add(new Chunk(contents, new Batch(schema, chunk, used), reserved));
        }
        used = 0;
        bytes = 0;
        reserved = 0;
    }

    private @Nullable String counted(@Nullable String text) {
        bytes += text == null ? 0 : STRING_BYTES + 2L * text.length();
        return text;
    }

    private void set(int column, int at, long value) {
        Values.Longs longs = (Values.Longs) chunk.get(column);
        longs.values()[at] = value;
        longs.missing()[at] = false;
    }

    private double[] doubles(int column) {
        return ((Values.Doubles) chunk.get(column)).values();
    }

    private @Nullable String[] strings(int column) {
        return ((Values.Strings) chunk.get(column)).values();
    }

    boolean hasFullChunk() {
        return !full.isEmpty();
    }

    /** Removes the full chunks, or with {@code all} every row. No row may be added after that. */
    List<Chunk> take(boolean all) {
        if (all) {
            endChunk();
        }
        List<Chunk> taken = List.copyOf(full);
        full.clear();
        return taken;
    }
}
