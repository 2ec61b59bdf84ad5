package dev.coppice.frame.duckdb;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.error.Limit;
import dev.coppice.spec.Dialect;
import dev.coppice.storage.CappedStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** The ways into a text file: as characters for Java, and as a relation of untyped fields for DuckDB. */
final class TextSource {
    /** Stands for bytes that are not in the encoding. Unicode keeps it out of real text. */
    static final char UNDECODED = '\uFFFF';

    /** Threads guess where rows start, and a quoted line break can mislead them. */
    enum Threads {
        ALL,
        ONE
    }

    private TextSource() {}

    static InputStream unzip(InputStream bytes) throws IOException {
        return new CappedStream(new GZIPInputStream(bytes, 1 << 16), Limit.DECOMPRESSED_SIZE, "A gzip file, unpacked,");
    }

    static Reader decode(InputStream bytes, String encoding) {
        return new InputStreamReader(
                bytes,
                Charset.forName(encoding)
                        .newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(UNDECODED)));
    }

    static String field(int index) {
        return "v" + index;
    }

    /** A UTF-8 file in its own dialect. */
    static String relation(DuckDb db, String file, int width, Dialect dialect) {
        String options = "delim = %s, quote = %s, escape = %s, skip = %d, header = %b"
                .formatted(
                        DuckDb.literal(dialect.delimiter()),
                        DuckDb.literal(dialect.quote()),
                        DuckDb.literal(dialect.escape()),
                        dialect.skipLines(),
                        dialect.header());
        return read(
                db, file, width, dialect.has(Dialect.Trait.QUOTED_LINE_BREAKS) ? Threads.ONE : Threads.ALL, options);
    }

    /** A file of lines from {@link TextRows#write}. */
    static String standardRelation(DuckDb db, Path copy, int width, Threads threads) {
        String options = "delim = ',', quote = '\"', escape = '\"', new_line = '\\n', header = false";
        return read(db, copy.toString(), width, threads, options);
    }

    private static String read(DuckDb db, String file, int width, Threads threads, String options) {
        String columns = IntStream.range(0, width)
                .mapToObj(i -> field(i) + ": 'VARCHAR'")
                .collect(Collectors.joining(", "));
        // Each thread holds a buffer or two, which by default take 32 MB whatever the budget.
        long buffer = Math.clamp(db.settings().memoryBytes() / db.settings().threads() / 16, 1 << 22, 1 << 24);
        return ("read_csv(%s, auto_detect = false, hive_partitioning = false, compression = 'none', comment = '',"
                        + " parallel = %b, buffer_size = %d, max_line_size = %d, columns = {%s}, %s)")
                .formatted(
                        DuckDb.literal(file), threads == Threads.ALL, buffer, TextRecords.MAX_CHARS, columns, options);
    }

    /** A field with the user's words for missing taken out. */
    static String withoutNulls(String field, Dialect dialect) {
        if (dialect.nullValues().isEmpty()) {
            return field;
        }
        String words = dialect.nullValues().stream()
                .map(word -> DuckDb.literal(word.strip()))
                .collect(Collectors.joining(", "));
        return "CASE WHEN NOT list_contains([%s], %s) THEN %s END".formatted(words, TextCasts.strip(field), field);
    }

    static CoppiceException failure(String file, IOException cause) {
        return cause instanceof ZipException || cause instanceof EOFException
                ? new CoppiceException(
                        ErrorCode.INVALID_DATA,
                        "Cannot read %s: its gzip data is cut short or damaged. Copy the file again.".formatted(file),
                        cause)
                : new CoppiceException(
                        ErrorCode.STORAGE_FAILED, "Cannot read %s: %s.".formatted(file, cause.getMessage()), cause);
    }
}
