package dev.coppice.frame.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.frame.SplitFiles;
import dev.coppice.frame.duckdb.TextRecords.Row;
import dev.coppice.spec.BadRows;
import dev.coppice.spec.Dialect;
import dev.coppice.spec.FileColumn;
import dev.coppice.storage.LocalFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a text file. DuckDB reads the file itself, in parallel, if it can. If it meets a malformed row, or the
 * dialect is beyond it, it reads a standard copy of the well-formed rows, whose making names or counts the others.
 */
final class TextScan implements AutoCloseable {
    private static final int CHECK_EVERY = 4096;
    private static final int COPY_BYTES = 1 << 18;

    private final DuckDb db;
    private final Selection selection;
    private final Dialect dialect;
    private final TextQuery query;
    private final String name;
    private final SplitFiles files;
    private @Nullable LocalFile local;
    private final int width;
    private final ScratchFolder scratch;
    private final Map<Long, String> sampledFaults = new TreeMap<>();
    private final List<BadRows.Sample> malformed = new ArrayList<>();
    private long skipped;
    private boolean quotedLineBreaks;
    private boolean threadsDisagreed;

    TextScan(DuckDb db, SplitFiles files, Selection selection) {
        this.db = db;
        this.selection = selection;
        this.dialect = Objects.requireNonNull(selection.layout().dialect());
        this.query = new TextQuery(selection, dialect);
        this.name = selection.fileName();
        this.files = files;
        this.width = selection.layout().columns().size();
        this.scratch = new ScratchFolder(Path.of(db.settings().scratchDir()));
    }

    /**
     * Hands {@code reader} a {@link TextQuery}, and may do so once more if that fails.
     *
     * @param limit how many rows are wanted at most
     */
    void run(long limit, Consumer<String> reader) {
        db.reading(name);
        try {
            // The first rows of a cloud file are not worth fetching all of it.
            local = limit == Long.MAX_VALUE ? files.open(selection.split(), List.of()) : null;
            boolean direct = !dialect.has(Dialect.Trait.EMPTY_ROWS)
                    && !dialect.has(Dialect.Trait.LOOSE_QUOTES)
                    && !dialect.padShortRows();
            if (direct && local != null) {
                try {
                    String file = scratch.plainName(dialect.gzip() || !isUtf8() ? plainCopy() : local.path());
                    reader.accept(query.over(TextSource.relation(db, file, width, dialect)));
                    return;
                } catch (CoppiceException e) {
                    if (!DuckDbErrors.isMalformedText(e)) {
                        throw e;
                    }
                    threadsDisagreed = DuckDbErrors.isLostThread(e);
                    scratch.close();
                }
            }
            Path copy = copy(limit);
            reader.accept(query.over(TextSource.standardRelation(
                    db, copy, width, quotedLineBreaks ? TextSource.Threads.ONE : TextSource.Threads.ALL)));
        } catch (IOException e) {
            throw TextSource.failure(name, e);
        } finally {
            db.reading(null);
        }
    }

    /** Fails unless the second query is sure to start with the rows that the first one gave. */
    void checkResumable() {
        if (threadsDisagreed && quotedLineBreaks) {
            throw new CoppiceException(
                    ErrorCode.INVALID_DATA,
                    "Cannot read %s in parallel: late in the file, quoted text has lines that look like rows. Save it as Parquet."
                            .formatted(name));
        }
    }

    private boolean isUtf8() {
        return dialect.encoding().equals("UTF-8");
    }

    /** Unzipped, and in UTF-8. DuckDB's own gzip reader checks neither the length nor the checksum. */
    private Path plainCopy() throws IOException {
        Path plain = scratch.newPath();
        try (InputStream raw = bytes();
                InputStream in = dialect.gzip() ? TextSource.unzip(raw) : raw;
                OutputStream out = Files.newOutputStream(plain)) {
            Reader text = isUtf8() ? null : TextSource.decode(in, dialect.encoding());
            Writer encoded = new OutputStreamWriter(out, UTF_8);
            byte[] bytes = new byte[COPY_BYTES];
            char[] chars = new char[COPY_BYTES];
            for (int count; (count = text == null ? in.read(bytes) : text.read(chars)) >= 0; ) {
                db.throwIfCancelled();
                if (text == null) {
                    out.write(bytes, 0, count);
                } else {
                    encoded.write(chars, 0, count);
                }
            }
            encoded.flush();
        }
        return plain;
    }

    private InputStream bytes() throws IOException {
        return local == null ? files.stream(selection.split()) : Files.newInputStream(local.path());
    }

    private Path copy(long limit) throws IOException {
        Path copy = scratch.newPath();
        try (InputStream in = bytes();
                Writer out = Files.newBufferedWriter(copy)) {
            TextRows rows = rows(in, this::reportMalformed);
            Row row;
            for (long count = 0; count < limit && (row = rows.next()) != null; count++) {
                pollAt(count);
                TextRows.write(row, width, out);
                quotedLineBreaks |= row.hasLineBreak();
            }
        }
        return copy;
    }

    private TextRows rows(InputStream in, Consumer<BadRows.Sample> onMalformed) throws IOException {
        var text = TextSource.decode(dialect.gzip() ? TextSource.unzip(in) : in, dialect.encoding());
        List<String> names =
                selection.layout().columns().stream().map(FileColumn::column).toList();
        return new TextRows(new TextRecords(text, name, dialect), name, dialect, names, onMalformed);
    }

    private void reportMalformed(BadRows.Sample sample) {
        if (!dialect.skipBadRows()) {
            throw refusal(sample);
        }
        pollAt(skipped++);
        if (malformed.size() < BadRows.MAX_SAMPLES) {
            malformed.add(sample);
        }
    }

    /** Takes note of a row's {@link TextQuery#FAULT}, and fails unless bad rows are skipped. Rows come in order. */
    void reportFault(long row, String fault) {
        skipped++;
        if (sampledFaults.size() < BadRows.MAX_SAMPLES) {
            sampledFaults.put(row, fault);
        }
        if (!dialect.skipBadRows()) {
            throw refusal(badRows().samples().getFirst());
        }
    }

    /** Counts bad rows that come after the sampled ones. */
    void reportMoreFaults(long count) {
        skipped += count;
    }

    /** Reads the file again as far as the last sampled fault, to find the lines. */
    BadRows badRows() {
        List<BadRows.Sample> located = new ArrayList<>();
        if (!sampledFaults.isEmpty()) {
            try (InputStream in = bytes()) {
                TextRows rows = rows(in, _ -> {});
                Row row;
                for (long number = 0; located.size() < sampledFaults.size() && (row = rows.next()) != null; number++) {
                    pollAt(number);
                    String fault = sampledFaults.get(number);
                    if (fault != null) {
                        located.add(new BadRows.Sample(name, row.line(), query.explain(fault)));
                    }
                }
            } catch (IOException e) {
                throw TextSource.failure(name, e);
            }
        }
        return new BadRows(
                skipped,
                Stream.concat(malformed.stream(), located.stream())
                        .sorted(Comparator.comparingLong(BadRows.Sample::line))
                        .limit(BadRows.MAX_SAMPLES)
                        .toList());
    }

    private static CoppiceException refusal(BadRows.Sample sample) {
        return new CoppiceException(
                ErrorCode.INVALID_DATA,
                "Cannot read %s: line %d: %s. To leave such rows out, set csv.onBadRow to skip."
                        .formatted(sample.file(), sample.line(), sample.reason()));
    }

    private void pollAt(long count) {
        if (count % CHECK_EVERY == 0) {
            db.throwIfCancelled();
        }
    }

    @Override
    public void close() {
        try (scratch) {
            if (local != null) {
                local.close();
            }
        }
    }
}
