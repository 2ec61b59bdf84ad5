package dev.coppice.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.model.Model;
import dev.coppice.serving.LoadedModel;
import dev.coppice.spec.CsvOptions;
import dev.coppice.table.Batch;
import dev.coppice.table.BatchBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Iterator;
import java.util.List;

/** Reads CSV with a header into a batch, exactly as its options say. Nothing is sniffed. */
final class CsvRows {
    private final Model model;
    private final CsvOptions options;
    private final CsvCells cells;
    private final BatchBuilder batch;

    private CsvRows(LoadedModel loaded, CsvOptions options) {
        this.model = loaded.model();
        this.options = options;
        this.batch = new BatchBuilder(model.inputs());
        this.cells = new CsvCells(loaded, options, batch);
    }

    static Batch read(LoadedModel loaded, byte[] body, CsvOptions options) {
        if (options.onBadRow() == CsvOptions.OnBadRow.SKIP) {
            throw Requests.invalid("Cannot use 'onBadRow' here: each row that is sent gets an answer.");
        }
        if (Boolean.FALSE.equals(options.header()) && options.columns() == null) {
            throw Requests.invalid("CSV needs a header, or else its names in the 'columns' option.");
        }
        if (body.length > 1 && body[0] == 0x1f && body[1] == (byte) 0x8b) {
            throw new CoppiceException(
                    ErrorCode.INVALID_DATA,
                    "Cannot read the CSV: it is gzipped. Send it unzipped, or score it with a job.");
        }
        CsvRows rows = new CsvRows(loaded, options);
        try (CsvReader<CsvRecord> reader = rows.open(body)) {
            reader.skipLines(requireNonNullElse(options.skipLines(), 0));
            rows.readAll(reader.iterator());
        } catch (CsvParseException | IllegalArgumentException | IOException e) {
            throw new CoppiceException(
                    ErrorCode.INVALID_DATA,
                    "Cannot read the CSV: "
                            + requireNonNullElse(e.getCause(), e).getMessage(),
                    e);
        }
        return rows.batch.build();
    }

    private CsvReader<CsvRecord> open(byte[] body) {
        Charset charset = options.encoding() == null ? UTF_8 : Charset.forName(options.encoding());
        String text;
        try {
            text = charset.newDecoder().decode(ByteBuffer.wrap(body)).toString();
        } catch (CharacterCodingException e) {
            throw new CoppiceException(
                    ErrorCode.INVALID_DATA,
                    "Cannot read the CSV: it is not " + charset
                            + " text. Name its character set in the 'encoding' option.",
                    e);
        }
        String quote = requireNonNullElse(options.quote(), "\"");
        return CsvReader.builder()
                .fieldSeparator(requireNonNullElse(options.delimiter(), ","))
                .quoteCharacter(quote.isEmpty() ? '\0' : quote.charAt(0))
                .trimWhitespacesAroundQuotes(
                        requireNonNullElse(options.delimiter(), ",").chars().allMatch(c -> c > ' '))
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .allowUnclosedQuote(false)
                .ofCsvRecord(text.startsWith("\uFEFF") ? text.substring(1) : text);
    }

    private void readAll(Iterator<CsvRecord> records) {
        List<String> names = names(records);
        int[] positions;
        try {
            positions = InputColumns.bind(model, names, "the header");
        } catch (CoppiceException e) {
            throw new CoppiceException(
                    e.code(),
                    e.getMessage() + " The header was read as " + names.size() + " column(s); if that is wrong, set"
                            + " the 'delimiter', 'skipLines' or 'encoding' option.",
                    e);
        }
        while (records.hasNext()) {
            CsvRecord record = records.next();
            // With one column, an empty line is how a missing value is written.
            if (names.size() > 1 && isBlank(record)) {
                continue;
            }
            if (batch.rows() == 0
                    && options.header() == null
                    && record.getFields().equals(options.columns())) {
                continue; // the header, which 'columns' repeats
            }
            checkLength(record, names.size());
            for (int field = 0; field < Math.min(names.size(), record.getFieldCount()); field++) {
                if (positions[field] >= 0) {
                    cells.set(positions[field], record.getField(field));
                }
            }
            batch.endRow();
            model.checkRows(batch.rows());
        }
    }

    private List<String> names(Iterator<CsvRecord> records) {
        if (options.columns() != null && !Boolean.TRUE.equals(options.header())) {
            return options.columns();
        }
        while (records.hasNext()) {
            CsvRecord header = records.next();
            if (!isBlank(header)) {
                return requireNonNullElse(options.columns(), header.getFields());
            }
        }
        throw Requests.invalid("The CSV is empty. It needs a header, and then a line for each row.");
    }

    private void checkLength(CsvRecord record, int expected) {
        int found = record.getFieldCount();
        // A delimiter at the end of a line starts no field.
        boolean extra = found > expected
                && !record.getFields().subList(expected, found).stream().allMatch(String::isBlank);
        if (extra || (found < expected && !Boolean.TRUE.equals(options.padShortRows()))) {
            throw new CoppiceException(
                    ErrorCode.INVALID_DATA,
                    "Cannot read line %d: it has %d fields, and the header has %d. %s"
                            .formatted(
                                    record.getStartingLineNumber(),
                                    found,
                                    expected,
                                    found > expected
                                            ? "Quote values that hold the delimiter."
                                            : "Set 'padShortRows' if the rest are missing values."));
        }
    }

    private static boolean isBlank(CsvRecord record) {
        return record.getFieldCount() == 1 && record.getField(0).isBlank();
    }
}
