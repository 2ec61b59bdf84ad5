package dev.coppice.service.api.predictions;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.csv.RowDecoder;
import dev.coppice.lib.csv.RowFault;
import dev.coppice.lib.csv.RowLayout;
import dev.coppice.lib.csv.inference.DatePatterns;
import dev.coppice.lib.csv.inference.DelimiterSniffer;
import dev.coppice.lib.csv.inference.TextFooter;
import dev.coppice.lib.csv.inference.TextHead;
import dev.coppice.lib.csv.inference.TextInspection;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelInputs;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.BatchBuilder;
import dev.coppice.lib.text.TextFormat;
import dev.coppice.lib.text.ValueParser;
import java.util.List;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a CSV request as a {@code score} job would read the same file. It is first taken to be written as the training
 * files were. Only if that fails, or could misread a point, is it inspected, as a dataset is when it is registered.
 */
final class CsvRows {
    private static final Pattern POINT_AND_THREE_DIGITS = Pattern.compile("\\d\\.\\d{3}(?!\\d)");
    private static final String FRACTION = "0123456789eE+- ";
    private static final int MAX_FRACTION = 40;

    private final Model model;
    private final ModelInputs inputs;
    private final TextHead text;
    private final CsvOptions options;
    private final CsvHeader header;
    private final RowDecoder decoder;

    private CsvRows(Model model, byte[] body, CsvOptions options) {
        this.model = model;
        this.options = options;
        inputs = model.inputs();
        TextHead all = CsvBody.read(body, options, inputs.reading().dialects());
        header = CsvHeader.find(model, all, options);
        text = TextFooter.strip(all, header.dialect(), options.footerLines());
        decoder = new RowDecoder(inputs.accepted());
    }

    static SentRows read(Model model, byte[] body, CsvOptions options, @Nullable String id) {
        if (options.onBadRow() == CsvOptions.OnBadRow.SKIP) {
            throw invalidRequest("Cannot use 'onBadRow' here: each row that is sent gets an answer.");
        }
        return new CsvRows(model, body, options).read(id);
    }

    private SentRows read(@Nullable String id) {
        Dialect dialect = dialect();
        RowLayout layout = layout(dialect, (input, _) -> inputs.reading().format(input, dialect.delimiter()));
        RowDecoder.Summary found = decode(layout);
        if (found.stopped() || pointMayGroupThousands(dialect)) {
            layout = inspected(DelimiterSniffer.quotesFor(text, dialect, options), layout, !found.stopped());
            found = decode(layout);
        }
        if (found.stopped()) {
            throw refusal(found.faults().getLast(), layout, found.rows() + 1);
        }
        return new SentRows(decoder.toBatch(), id == null ? null : ids(id, layout.dialect()));
    }

    private boolean pointMayGroupThousands(Dialect dialect) {
        if (marksAreGiven()) {
            return false;
        }
        String body = new String(text.text(), 0, text.length(), ISO_8859_1);
        return (!dialect.delimiter().equals(",") || hasQuotedComma(body, dialect.quote()))
                && POINT_AND_THREE_DIGITS.matcher(body).find();
    }

    /** Whether a quoted field ends as a number with a comma does. Every request passes here, and a regex is several times slower. */
    private static boolean hasQuotedComma(String body, String quote) {
        for (int end = quote.isEmpty() ? -1 : body.indexOf(quote); end >= 0; end = body.indexOf(quote, end + 1)) {
            int start = end;
            while (start > 0 && end - start < MAX_FRACTION && FRACTION.indexOf(body.charAt(start - 1)) >= 0) {
                start--;
            }
            if (start > 0 && body.charAt(start - 1) == ',' && Character.isDigit(body.charAt(start))) {
                return true;
            }
        }
        return false;
    }

    private boolean marksAreGiven() {
        return options.decimal() != null || options.thousands() != null;
    }

    /** Each row's field as it is written: no marker means missing, and no padding is trimmed. */
    private Ids ids(String name, Dialect dialect) {
        int field = Ids.find(name, header.names(), "the header");
        Column column = new Column(header.names().get(field), ColumnType.STRING);
        ValueParser verbatim =
                new ValueParser(TextFormat.plain(ColumnType.STRING).withPaddingKept(true));
        RowLayout layout =
                new RowLayout(dialect, header.names(), List.of(new RowLayout.Field(column, name, field, verbatim)));
        RowDecoder ids = new RowDecoder(new Schema(List.of(column)));
        RowDecoder.Summary found = ids.decode(layout, text.rows(dialect), Long.MAX_VALUE);
        if (found.stopped()) {
            throw refusal(found.faults().getLast(), layout, found.rows() + 1);
        }
        return Ids.of(column.name(), ArrowColumn.of(ids.toBatch()).getFirst());
    }

    /**
     * A row of nothing but delimiters is passed over, as in a dataset, unless the request holds only inputs: then it is
     * how a caller writes a row in which all are missing.
     */
    private Dialect dialect() {
        List<Dialect> trained = inputs.reading().dialects();
        boolean emptyRows = header.names().size() > inputs.accepted().size();
        boolean pads =
                requireNonNullElse(options.padShortRows(), trained.stream().anyMatch(Dialect::padShortRows));
        return header.dialect()
                .withTraits(emptyRows ? List.of(Dialect.Trait.EMPTY_ROWS) : List.of())
                .withShortRowsPadded(pads);
    }

    private RowDecoder.Summary decode(RowLayout layout) {
        RowDecoder.Summary found = decoder.decode(layout, text.rows(layout.dialect()), model.maxRows() + 1);
        model.checkRows(found.rows());
        return found;
    }

    /** {@code fits} says that the first layout read every row, so that no input has a decimal comma to show. */
    private RowLayout inspected(Dialect dialect, RowLayout first, boolean fits) {
        List<TextInspection.Reading> own;
        try {
            own = new TextInspection(text, options, new DatePatterns(options.dateFormat()))
                    .readings(dialect, header.names(), inputs::isText);
        } catch (CoppiceException _) {
            // The first reading's fault is reported.
            return first;
        }
        List<TextFormat> formats =
                own.stream().map(TextInspection.Reading::format).toList();
        return layout(dialect, (input, field) -> {
            TextInspection.Reading reading = own.get(field);
            if (reading.ambiguousPoint() && !marksAreGiven()) {
                inputs.reading().pointDoubt(input, dialect.delimiter(), formats).ifPresent(doubt -> {
                    throw inDoubt(doubt);
                });
            }
            if (fits
                    && reading.format().thousands().equals(".")
                    && inputs.reading().expectsPoint(input, dialect.delimiter())) {
                throw inDoubt(
                        "A point in column '%s' may be a decimal mark or may group thousands, since a column that is no input has what look like decimal commas."
                                .formatted(input.name()));
            }
            return inputs.reading().format(input, dialect.delimiter(), reading.format(), reading.guessed());
        });
    }

    private static CoppiceException inDoubt(String doubt) {
        return invalidData(doubt + " Say so with the option 'decimal' or 'thousands', as in '?decimal=.'.");
    }

    /** {@code formats} gives an input's format by its field, and the request's options then change it. */
    private RowLayout layout(Dialect dialect, BiFunction<Column, Integer, TextFormat> formats) {
        RowLayout.Output[] outputs = new RowLayout.Output[inputs.accepted().size()];
        IntStream.range(0, header.names().size())
                .filter(field -> header.positions()[field] >= 0)
                .forEach(field -> {
                    Column input = inputs.accepted().columns().get(header.positions()[field]);
                    TextFormat format =
                            withOptions(formats.apply(input, field)).withPaddingKept(inputs.keepsPadding(input.name()));
                    outputs[header.positions()[field]] =
                            new RowLayout.Field(input, input.name(), field, new ValueParser(format));
                });
        return new RowLayout(dialect, header.names(), List.of(outputs));
    }

    private TextFormat withOptions(TextFormat format) {
        TextFormat result = format;
        if (marksAreGiven()) {
            boolean comma = options.decimal() == null
                    ? ".".equals(options.thousands()) || (format.decimalComma() && !",".equals(options.thousands()))
                    : options.decimal().equals(",");
            result = result.withNumberMarks(comma, requireNonNullElse(options.thousands(), format.thousands()));
        }
        if (options.nullValues() != null) {
            result = result.withNullValues(Stream.concat(format.nullValues().stream(), options.nullValues().stream())
                    .toList());
        }
        return options.dateFormat() == null ? result : result.withDatePattern(options.dateFormat());
    }

    private static CoppiceException refusal(RowFault fault, RowLayout layout, int row) {
        String line = "Cannot read line " + (fault.line() + 1) + ": ";
        String fields = "it has %d fields, and the header has %d. "
                .formatted(fault.index(), layout.names().size());
        String message = switch (fault.kind()) {
            case TOO_FEW_FIELDS -> line + fields + "Set 'padShortRows' if the rest are missing values.";
            case TOO_MANY_FIELDS -> line + fields + "Quote values that hold the delimiter.";
            case OPEN_QUOTE, STRAY_QUOTE, TOO_LONG, BAD_JSON ->
                line + fault.explain(layout).replace("csv.quote", "'quote'") + ".";
            case NOT_TEXT, BAD_VALUE -> {
                Column input = layout.outputs().get(fault.index()).column();
                yield BatchBuilder.unreadable(row, input, fault.value())
                        + switch (input.type()) {
                            case TIMESTAMP -> " The 'nullValues' and 'dateFormat' options say how values are written.";
                            case INTEGER, DOUBLE ->
                                " The 'nullValues', 'decimal' and 'thousands' options say how values are written.";
                            default -> " The 'nullValues' option names texts that mean missing.";
                        };
            }
        };
        return invalidData(message);
    }
}
