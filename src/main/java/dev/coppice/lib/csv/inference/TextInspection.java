package dev.coppice.lib.csv.inference;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.csv.RecordScanner;
import dev.coppice.lib.csv.RowFault;
import dev.coppice.lib.csv.RowLayout;
import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.text.TextFormat;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Learns a text file's dialect, columns and rows from its head. */
public final class TextInspection {
    private static final Pattern MAY_BE_COLUMNS = Pattern.compile("[\\s,;|:^~\\p{Cntrl}]");

    /**
     * An empty file has no columns.
     *
     * @param rows an estimate unless the head is the whole file
     * @param tableBytes as in {@link dev.coppice.lib.dataset.DataFile}
     */
    public record Result(
            Dialect dialect,
            List<InferredColumn> columns,
            long rows,
            @Nullable Long tableBytes,
            Warnings warnings) {}

    private TextHead head;
    private @Nullable Long tableBytes;
    private final CsvOptions options;
    private final DatePatterns dates;
    private final Warnings warnings = new Warnings();
    private @Nullable RowFault firstMalformed;
    private long rows;
    private long malformed;
    private long emptyRows;

    public TextInspection(TextHead head, CsvOptions options, DatePatterns dates) {
        this.head = head;
        this.options = options;
        this.dates = dates;
    }

    public Result inspect(ColumnNaming naming, TextSource source) throws IOException {
        TextSniffer.Result sniffed = new TextSniffer(head, options, dates, warnings).sniff();
        List<String> names = sniffed.names();
        if (names.isEmpty()) {
            return new Result(sniffed.dialect(), List.of(), 0, null, warnings);
        }
        tableBytes = new TextFooter(head, source, sniffed.dialect()).tableBytes(options.footerLines(), warnings);
        head = tableBytes == null ? head : head.upTo(tableBytes);
        boolean unseen = options.footerLines() == null && !source.isSeekable();
        return inspect(
                unseen ? sniffed.dialect().withTrait(Dialect.Trait.UNSEEN_END) : sniffed.dialect(),
                sniffed.spelt(),
                naming.columns(names, head.name(), warnings),
                naming::declared);
    }

    /**
     * How a field would be read if its file were registered alone, and whether that is a guess.
     *
     * @param ambiguousPoint as in {@link FileColumn#AMBIGUOUS_POINT}
     */
    public record Reading(TextFormat format, boolean guessed, boolean ambiguousPoint) {}

    /** How each field is read, in a file whose dialect and names are known. {@code isText} names those that hold text. */
    public List<Reading> readings(Dialect dialect, List<String> names, Predicate<String> isText) {
        Result found = inspect(
                dialect, names, ColumnNaming.distinct(names), name -> isText.test(name) ? ColumnType.STRING : null);
        long shared = found.columns.stream()
                .mapToLong(InferredColumn::datePatterns)
                .filter(set -> set != 0)
                .reduce(DatePatterns.ANY, (a, b) -> a & b);
        return found.columns.stream()
                .map(column -> {
                    long set = dates.settle(column.datePatterns(), shared);
                    TextFormat format = TextFormat.plain(Objects.requireNonNullElse(column.type(), ColumnType.STRING))
                            .withNumberMarks(FileColumn.DECIMAL_COMMA.equals(column.form()), found.dialect.thousands())
                            .withDatePattern(set == 0 ? null : dates.first(set));
                    return new Reading(
                            format,
                            dates.isAmbiguous(set)
                                    || warnings.doubt(column.column()).isPresent(),
                            FileColumn.AMBIGUOUS_POINT.equals(column.form()));
                })
                .toList();
    }

    /** {@code declared} gives a column's type, or null to infer it. */
    private Result inspect(
            Dialect known, List<String> names, List<String> columns, Function<String, @Nullable ColumnType> declared) {
        Dialect dialect = known;
        List<Spellings> spellings = classify(dialect, columns);
        String mark = dialect.thousands().isEmpty()
                ? GroupMarks.proven(withoutText(spellings, columns, declared), options.decimal())
                        .orElse(null)
                : null;
        if (mark != null) {
            dialect = dialect.withThousands(mark);
            spellings = classify(dialect, columns);
            warnings.add(
                    "thousands",
                    "%s: '%s' is read as the mark between groups of digits. Set csv.thousands and csv.decimal if it is not."
                            .formatted(head.name(), mark));
        }
        if (emptyRows > 0) {
            dialect = dialect.withTrait(Dialect.Trait.EMPTY_ROWS);
        }
        warnOfShape(names, new RowLayout(dialect, columns, List.of()));
        TextTypes types = new TextTypes(
                withoutText(spellings, columns, declared),
                dialect.delimiter(),
                options.decimal(),
                dialect.thousands(),
                dates,
                line -> "line " + line + " of " + head.name(),
                warnings);
        List<Spellings> values = spellings;
        List<InferredColumn> typed = IntStream.range(0, names.size())
                .mapToObj(i -> types.field(names.get(i), columns.get(i), values.get(i), declared.apply(columns.get(i))))
                .toList();
        return new Result(dialect, typed, Math.round((rows + malformed) / head.share()), tableBytes, warnings);
    }

    /** A list such as {@code 1,5} in a column of text says nothing of how the file writes numbers. */
    private static List<Spellings> withoutText(
            List<Spellings> spellings, List<String> columns, Function<String, @Nullable ColumnType> declared) {
        return IntStream.range(0, columns.size())
                .filter(i -> declared.apply(columns.get(i)) != ColumnType.STRING)
                .mapToObj(spellings::get)
                .toList();
    }

    /** The column that some loose values would make, such as those of folders' names. {@code places} names their keys. */
    public static InferredColumn infer(
            String name,
            ColumnNaming naming,
            Map<Integer, String> values,
            DatePatterns dates,
            LongFunction<String> places,
            Warnings warnings) {
        SpellingClassifier classifier = new SpellingClassifier(List.of(), "", dates);
        Spellings spellings = new Spellings();
        values.forEach((place, value) -> {
            byte[] text = value.getBytes(UTF_8);
            classifier.add(spellings, text, 0, text.length, place);
        });
        String column = naming.renamed(name);
        return new TextTypes(List.of(spellings), ",", null, "", dates, places, warnings)
                .field(name, column, spellings, naming.declared(column));
    }

    private List<Spellings> classify(Dialect dialect, List<String> columns) {
        RowLayout layout = new RowLayout(dialect.withTraits(List.of(Dialect.Trait.EMPTY_ROWS)), columns, List.of());
        SpellingClassifier classifier = new SpellingClassifier(dialect, dates);
        Spellings[] spellings =
                Stream.generate(Spellings::new).limit(columns.size()).toArray(Spellings[]::new);
        RecordScanner in = head.records(dialect);
        if (dialect.header() && in.next() && in.fatal() != null) {
            throw unreadable(new RowFault(in.fatal(), in.recordLine(), 0, 0, ""), layout);
        }
        rows = 0;
        malformed = 0;
        emptyRows = 0;
        while (in.next() && !head.cutsShort(in)) {
            if (layout.passesOver(in)) {
                emptyRows += in.fields() > 1 ? 1 : 0;
                continue;
            }
            RowFault fault = layout.shapeFault(in, 0);
            if (fault == null) {
                rows++;

                for (int i = Math.min(spellings.length, in.fields()) - 1; i >= 0; i--) {
                    classifier.add(spellings[i], in.bytes(i), in.start(i), in.end(i), in.recordLine() + 1L);
                }
            } else if (fault.kind().isFatal()) {
                throw unreadable(fault, layout);
            } else if (malformed++ == 0) {
                firstMalformed = fault;
            }
        }
        return List.of(spellings);
    }

    private CoppiceException unreadable(RowFault fault, RowLayout layout) {
        return invalidData(
                "Cannot read %s: line %d: %s.".formatted(head.name(), fault.line() + 1, fault.explain(layout)));
    }

    private void warnOfShape(List<String> names, RowLayout layout) {
        Dialect dialect = layout.dialect();
        if (emptyRows > 0) {
            warnings.add(
                    "empty",
                    "%s: rows of nothing but delimiters are passed over like blank lines (%d seen)."
                            .formatted(head.name(), emptyRows));
        }
        if (firstMalformed != null) {
            warnings.add(
                    "malformed",
                    "%s has %s%s, %s. The first is line %d: %s."
                            .formatted(
                                    head.name(),
                                    head.isWhole() ? "" : "at least ",
                                    Warnings.count(malformed, "bad row"),
                                    dialect.skipBadRows()
                                            ? "which jobs will skip"
                                            : "on which jobs will fail unless csv.onBadRow is skip",
                                    firstMalformed.line() + 1,
                                    firstMalformed.explain(layout)));
        }
        if (names.size() == 1
                && options.delimiter() == null
                && MAY_BE_COLUMNS.matcher(names.getFirst().strip()).find()) {
            warnings.add(
                    "delimiter",
                    "%s is read as one column, %s. If it has more, set csv.delimiter."
                            .formatted(head.name(), Warnings.quote(names.getFirst())));
        }
    }
}
