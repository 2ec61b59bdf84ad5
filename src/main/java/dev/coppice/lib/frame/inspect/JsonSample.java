package dev.coppice.lib.frame.inspect;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.coppice.lib.csv.JsonLine;
import dev.coppice.lib.csv.RecordScanner;
import dev.coppice.lib.csv.RowFault;
import dev.coppice.lib.csv.RowLayout;
import dev.coppice.lib.csv.RowStream;
import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.csv.inference.InferredColumn;
import dev.coppice.lib.csv.inference.TextHead;
import dev.coppice.lib.csv.inference.TextSource;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.dataset.FieldPath;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.ColumnType;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys and rows that registration finds in a file of JSON Lines. It reads far, since a key may first appear on any line. */
final class JsonSample implements FileSample {
    private static final Pattern START = Pattern.compile("(?:\\xef\\xbb\\xbf)?\\s*(\\[\\s*)?\\{(\\s*)[\"}]");
    private static final int START_BYTES = 4 << 10;

    private final StoredFile file;
    private final TextSource source;
    private final Dialect dialect;
    private final CsvOptions options;
    private final ColumnNaming naming;
    private final JsonKey root;
    private final Warnings warnings = new Warnings();
    private final long estimatedBytes;
    private final JsonLine line = new JsonLine();
    private final JsonValues.Parsers parsers;
    private long lineNumber;
    private long lines;
    private long rows;
    private long keys;
    private boolean whole;
    private boolean onlyContainers = true;

    JsonSample(StoredFile file, TextHead head, TextSource source, CsvOptions options, ColumnNaming naming) {
        this.file = file;
        this.source = source;
        this.options = options;
        this.naming = naming;
        dialect = JsonLine.dialect(head.dialect(options));
        estimatedBytes = Math.round(head.length() / head.share());
        root = new JsonKey(naming);
        parsers = JsonValues.Parsers.of(options);
    }

    /** Whether the text starts as JSON Lines does. Other JSON is refused. */
    static boolean isJsonLines(TextHead head, CsvOptions options) {
        int from = head.records(JsonLine.dialect(head.dialect(options))).position();
        Matcher start =
                START.matcher(new String(head.text(), from, Math.min(START_BYTES, head.length() - from), ISO_8859_1));
        if (!start.lookingAt()) {
            return false;
        }
        if (start.group(1) != null || start.group(2).contains("\n")) {
            throw oneDocument(head.name());
        }
        boolean csvOnly = Stream.of(
                        options.delimiter(),
                        options.quote(),
                        options.header(),
                        options.columns(),
                        options.decimal(),
                        options.thousands(),
                        options.padShortRows(),
                        options.footerLines())
                .anyMatch(Objects::nonNull);
        if (csvOnly) {
            throw invalidRequest(
                    "Cannot read %s: it is JSON Lines, whose only csv options are nullValues, dateFormat, onBadRow, encoding and skipLines. Remove the others."
                            .formatted(head.name()));
        }
        return true;
    }

    private static CoppiceException oneDocument(String file) {
        return invalidData(
                "Cannot read %s: it is JSON, but not with one row's object on each line. Write it as JSON Lines, as pandas does with to_json(orient=\"records\", lines=True)."
                        .formatted(file));
    }

    /** Reads up to so many bytes of text. */
    JsonSample read(long maxBytes) throws IOException {
        RowLayout layout = new RowLayout(dialect, List.of(), List.of());
        String firstFault = null;
        long malformed = 0;
        try (InputStream text = source.open()) {
            RowStream stream = new RowStream(text, dialect, 0, maxBytes);
            boolean cut = false;
            while (stream.next()) {
                RecordScanner record = stream.record();
                cut = !record.isTerminated() && stream.bytesRead() == maxBytes;
                lineNumber = stream.line();
                RowFault tooLong = layout.shapeFault(record, 0);
                if (tooLong != null) {
                    throw invalidData(
                            "Cannot read %s: line %d: %s. If it holds the whole table, write one object on each line."
                                    .formatted(name(), lineNumber, tooLong.explain(layout)));
                }
                if (!cut && !layout.passesOver(record)) {
                    lines++;
                    String fault = readLine(record);
                    if (fault != null && malformed++ == 0) {
                        firstFault = "line %d: %s".formatted(lineNumber, fault);
                    }
                }
            }
            whole = !cut && text.read() < 0;
            rows = whole ? lines : Math.max(lines, Math.round((double) lines * estimatedBytes / stream.bytesRead()));
        }
        if (malformed == lines && firstFault != null) {
            throw invalidData("Cannot read %s: %s.".formatted(name(), firstFault));
        } else if (whole && lines == 1 && onlyContainers && keys > 0) {
            throw oneDocument(name());
        } else if (firstFault != null) {
            warnOfBadLines(malformed, firstFault);
        }
        return this;
    }

    /** A line is checked before it is looked into, so that a broken one adds no key. */
    private @Nullable String readLine(RecordScanner record) {
        String fault = line.parse(record, JsonParser::skipChildren);
        return fault != null ? fault : line.parse(record, parser -> readObject(parser, root));
    }

    private void readObject(JsonParser parser, JsonKey object) throws IOException {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (!object.has(name) && ++keys > Limit.COLUMNS.value()) {
                throw new CoppiceException(
                        ErrorCode.TOO_LARGE,
                        "%s If the keys of an object are data, read it as a string with types."
                                .formatted(Limit.COLUMNS.exceeded(name()).getMessage()));
            }
            JsonKey key = object.child(name);
            JsonToken token = parser.nextToken();
            onlyContainers &= token.isStructStart() || !object.path().names().isEmpty();
            if (token == JsonToken.START_OBJECT) {
                key.noteObject();
            }
            if (key.isWhole()) {
                parser.skipChildren();
            } else if (token == JsonToken.START_OBJECT) {
                readObject(parser, key);
            } else if (!JsonLine.isNull(parser)) {
                line.take(parser);
                key.values().add(token, line, lineNumber, parsers);
            }
        }
    }

    private void warnOfBadLines(long count, String first) {
        warnings.add(
                "malformed",
                "%s has %s%s, %s. The first is %s."
                        .formatted(
                                name(),
                                whole ? "" : "at least ",
                                Warnings.count(count, "bad row"),
                                dialect.skipBadRows()
                                        ? "which jobs will skip"
                                        : "on which jobs will fail unless csv.onBadRow is skip",
                                first));
    }

    String name() {
        return file.location().label();
    }

    JsonKey root() {
        return root;
    }

    /** Whether every line was read. */
    boolean isWhole() {
        return whole;
    }

    FileFacts facts() {
        FlatColumns flat = FlatColumns.of(root.fields(), 0, naming, name(), warnings);
        Map<FieldPath, JsonKey> byPath = root.descendants().collect(Collectors.toMap(JsonKey::path, key -> key));
        List<InferredColumn> fields = new ArrayList<>();
        for (InferredColumn field : flat.fields()) {
            ColumnType declared = naming.declared(field.column());
            if (declared == null && flat.sources().get(fields.size()) instanceof FieldSource.Stored stored) {
                requireNonNull(byPath.get(stored.path())).values().explain(field.column(), name(), warnings);
            }
            ColumnType type = declared == null ? field.type() : declared;
            long patterns = type == ColumnType.TIMESTAMP && options.dateFormat() != null ? 1 : 0;
            fields.add(new InferredColumn(field.name(), field.column(), type, null, patterns, field.text()));
        }
        root.descendants().filter(key -> !key.isLeaf()).forEach(this::warnOfValuesAmongObjects);
        if (!whole) {
            warnings.add(
                    "keys",
                    "Keys were looked for in the first %d rows of %s. To read one that appears only later, name it in types."
                            .formatted(lines, name()));
        }
        FlatColumns columns = new FlatColumns(fields, flat.sources(), fields.size());
        return new FileFacts(file, FileFormat.JSONL, columns, dialect, rows, whole, List.of(), null, warnings);
    }

    private void warnOfValuesAmongObjects(JsonKey key) {
        JsonValues.Example value = key.values().first();
        if (value != null) {
            warnings.add(
                    "mixed " + key.path().dotted(),
                    "'%s' holds objects, but also %s (line %d of %s), which is a bad row for a job that reads its fields. Name that in csv.nullValues, or read it as a string with types."
                            .formatted(key.path().dotted(), Warnings.quote(value.text()), value.line(), name()));
        }
    }
}
