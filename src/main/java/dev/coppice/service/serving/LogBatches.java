package dev.coppice.service.serving;

import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowField;
import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import dev.coppice.messages.predictionlog.LogFile;
import dev.coppice.messages.predictionlog.LoggedVersion;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Logged rows as the record batches of one Arrow file, which takes no native code to write. As bytes they give the
 * garbage collector little to copy while they wait. For one thread at a time.
 */
final class LogBatches {
    /** Rows may share a file if these are equal. */
    record Contents(OpenLog log, LoggedVersion version, Schema schema) {}

    private final Contents contents;
    private final List<byte[]> messages = new ArrayList<>();
    private final List<Long> sizes = new ArrayList<>();
    private final LongSummaryStatistics times = new LongSummaryStatistics();
    private long bytes;

    LogBatches(Contents contents) {
        this.contents = contents;
    }

    /** Its first column is the time. */
    void add(Batch batch) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(
                (int) (LogBuffer.CELL_BYTES * batch.rows() * batch.schema().size()));
        try {
            ArrowWriter arrow = start(out);
            out.reset();
            arrow.write(ArrowColumn.of(batch));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        messages.add(out.toByteArray());
        sizes.add((long) batch.rows());
        bytes += out.size();
        Arrays.stream(((Values.Longs) batch.columns().getFirst()).values(), 0, batch.rows())
                .forEach(times);
    }

    Contents contents() {
        return contents;
    }

    long rows() {
        return times.getCount();
    }

    long bytes() {
        return bytes;
    }

    LogFile write(Storage storage, Location location) {
        ByteArrayOutputStream schema = new ByteArrayOutputStream();
        try {
            var _ = start(schema);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        List<ByteArrayInputStream> parts = Stream.of(
                        List.of(schema.toByteArray()), messages, List.of(ArrowWriter.prefix(0)))
                .flatMap(List::stream)
                .map(ByteArrayInputStream::new)
                .toList();
        return LogFile.staged(
                storage.write(location, new SequenceInputStream(Collections.enumeration(parts))),
                contents.schema(),
                List.copyOf(sizes),
                times.getMin(),
                times.getMax());
    }

    private ArrowWriter start(ByteArrayOutputStream out) throws IOException {
        return new ArrowWriter(
                out, contents.schema().columns().stream().map(ArrowField::of).toList(), Map.of());
    }
}
