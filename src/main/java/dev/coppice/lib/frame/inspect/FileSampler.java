package dev.coppice.lib.frame.inspect;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.arrow.ArrowField;
import dev.coppice.lib.arrow.ArrowType;
import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.csv.inference.DatePatterns;
import dev.coppice.lib.csv.inference.TextHead;
import dev.coppice.lib.csv.inference.TextInspection;
import dev.coppice.lib.csv.inference.TextSource;
import dev.coppice.lib.dataset.Compression;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.dataset.FieldPath;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.arrow.ArrowFile;
import dev.coppice.lib.frame.duckdb.scan.ParquetFooter;
import dev.coppice.lib.frame.text.StoredText;
import dev.coppice.lib.frame.text.TextHeads;
import dev.coppice.lib.frame.text.TextStreams;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.ColumnType;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Fetches a Parquet file's footer, counts an Arrow file's batches, or inspects text. Thread-safe.
 *
 * @param jsonBytes how far a file of JSON Lines is searched for keys
 */
record FileSampler(
        Storage storage,
        ScratchFiles scratch,
        CsvOptions options,
        ColumnNaming naming,
        DatePatterns dates,
        int headBytes,
        long jsonBytes) {
    private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);
    private static final int TRAILER_BYTES = 8;
    private static final int TAIL_BYTES = 64 << 10;
    private static final int MAX_FOOTER_BYTES = 1 << 30;

    /** The name only says which end of the file to look at first. */
    private static final Pattern LIKELY_TEXT =
            Pattern.compile("(?i).*\\.(csv|tsv|psv|txt|jsonl|ndjson|arrows?|feather|gz|zst)");

    FileSample sample(StoredFile file) {
        String name = file.location().label();
        try {
            Optional<FileSample> footer = LIKELY_TEXT.matcher(name).matches() ? Optional.empty() : footer(file);
            return footer.isPresent() ? footer.get() : fromTheStart(file, name);
        } catch (IOException e) {
            throw TextStreams.failure(name, Compression.NONE, e);
        }
    }

    private FileSample fromTheStart(StoredFile file, String name) throws IOException {
        try (var in = new PushbackInputStream(storage.open(file, 0, Long.MAX_VALUE), FileKind.FIRST_BYTES)) {
            FileKind kind = FileKind.of(name, in);
            if (kind == FileKind.ARROW) {
                return new FileSample.Inspected(inspectArrow(file, name));
            } else if (kind != FileKind.PARQUET) {
                return inspect(file, TextHeads.read(in, file, kind.compression(), options, headBytes));
            }
        }
        return footer(file)
                .orElseThrow(() -> invalidData(
                        "Cannot read %s: it starts as Parquet but has no footer, so it is cut short or still being written. Copy it again."
                                .formatted(name)));
    }

    private FileFacts inspectArrow(StoredFile file, String name) {
        ArrowFile arrow = new ArrowFile(storage, file);
        List<FieldNode> fields = new ArrayList<>();
        for (ArrowField field : arrow.fields()) {
            if (field.type() instanceof ArrowType.Unsupported(String type) && naming.declares(field.name())) {
                throw invalidRequest(
                        "Cannot read column '%s' of %s: Arrow's type %s is read as no other. Remove it from types."
                                .formatted(field.name(), name, type));
            }
            ColumnType type = field.type().columnType();
            FieldPath path = FieldPath.ROOT.child(field.name(), fields.size());
            fields.add(new FieldNode(field.name(), type, null, new FieldSource.Stored(path, type, null), List.of()));
        }
        Warnings warnings = new Warnings();
        FlatColumns columns = FlatColumns.of(fields, fields.size(), naming, name, warnings);
        return FileFacts.counted(file, FileFormat.ARROW, columns, arrow.countBatches(), warnings);
    }

    private FileSample inspect(StoredFile file, TextHead head) {
        try {
            TextSource source = StoredText.of(storage, file, head);
            if (JsonSample.isJsonLines(head, options)) {
                return new JsonSample(file, head, source, options, naming).read(jsonBytes);
            }
            TextInspection.Result found = new TextInspection(head, options, dates).inspect(naming, source);
            boolean exact = head.isWhole() || found.columns().isEmpty();
            return new FileSample.Inspected(new FileFacts(
                    file,
                    FileFormat.CSV,
                    new FlatColumns(found.columns(), List.of(), found.columns().size()),
                    found.dialect(),
                    found.rows(),
                    exact,
                    List.of(),
                    found.tableBytes(),
                    found.warnings()));
        } catch (IOException e) {
            throw TextStreams.failure(head.name(), head.compression(), e);
        }
    }

    /** Text that happens to end in PAR1 has no length before it that fits. */
    private Optional<FileSample> footer(StoredFile file) throws IOException {
        byte[] tail;
        try (InputStream in = storage.open(file, Math.max(0, file.bytes() - TAIL_BYTES), TAIL_BYTES)) {
            tail = in.readAllBytes();
        }
        if (tail.length < TRAILER_BYTES
                || !Arrays.equals(tail, tail.length - MAGIC.length, tail.length, MAGIC, 0, MAGIC.length)) {
            return Optional.empty();
        }
        long length = TRAILER_BYTES
                + Integer.toUnsignedLong(
                        ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt(tail.length - TRAILER_BYTES));
        if (length > Math.min(MAX_FOOTER_BYTES, file.bytes() - MAGIC.length)) {
            return Optional.empty();
        }
        Path path = scratch.fresh();
        try (OutputStream out = Files.newOutputStream(path)) {
            out.write(MAGIC);
            if (length > tail.length) {
                try (InputStream in = storage.open(file, file.bytes() - length, length - tail.length)) {
                    in.transferTo(out);
                }
            }
            int kept = (int) Math.min(length, tail.length);
            out.write(tail, tail.length - kept, kept);
        }
        return Optional.of(new FileSample.Footer(new ParquetFooter.Copy(file, path)));
    }
}
