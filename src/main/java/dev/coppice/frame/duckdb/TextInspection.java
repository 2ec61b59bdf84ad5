package dev.coppice.frame.duckdb;

import dev.coppice.error.CoppiceException;
import dev.coppice.frame.duckdb.TextRecords.Row;
import dev.coppice.spec.BadRows;
import dev.coppice.spec.CsvOptions;
import dev.coppice.spec.Dialect;
import dev.coppice.spec.Dialect.Trait;
import dev.coppice.storage.StoredFile;
import java.io.IOException;
import java.io.StringReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Learns a text file's dialect, columns and rows from its head. */
final class TextInspection {
    private final DuckDb db;
    private final TextHead head;
    private final CsvOptions options;
    private final Warnings warnings = new Warnings();
    private final List<Long> lines = new ArrayList<>();
    private BadRows.@Nullable Sample firstMalformed;
    private long malformed;
    private @Nullable Row last;

    TextInspection(DuckDb db, TextHead head, CsvOptions options) {
        this.db = db;
        this.head = head;
        this.options = options;
    }

    FileFacts inspect(StoredFile file, ColumnNaming naming, DatePatterns dates) throws IOException {
        TextSniffer.Result sniffed = new TextSniffer(db, head, options, warnings).sniff();
        List<String> names = sniffed.names();
        if (names.isEmpty()) {
            return new FileFacts(file, List.of(), sniffed.dialect(), 0, true, List.of(), warnings);
        }
        List<String> columns = naming.columns(names, head.name(), warnings);
        Path copy = db.scratch().newPath();
        Dialect dialect = copyRows(sniffed.dialect(), columns, copy);
        warnOfShape(names, dialect);

        String fields =
                IntStream.range(0, names.size()).mapToObj(TextSource::field).collect(Collectors.joining(", "));
        String cells = """
                SELECT place, row, %s AS cell FROM (SELECT unnest(range(%d)) AS place, row, unnest([%s]) AS field
                FROM (SELECT row_number() OVER () - 1 AS row, * FROM %s))""".formatted(
                        TextSource.withoutNulls("field", dialect),
                        names.size(),
                        fields,
                        TextSource.standardRelation(db, copy, names.size(), TextSource.Threads.ONE));
        List<Spellings> spellings = Spellings.of(db, cells, names.size(), dialect.thousands(), dates);
        TextTypes types = new TextTypes(
                spellings, options, dates, row -> "line " + lines.get((int) row) + " of " + head.name(), warnings);
        if (dialect.delimiter().equals(";")) {
            types.warnOfDoubtfulPoints(columns, spellings);
        }
        List<FileFacts.Field> typed = IntStream.range(0, names.size())
                .mapToObj(i ->
                        types.field(names.get(i), columns.get(i), spellings.get(i), naming.declared(columns.get(i))))
                .toList();
        long rows = Math.round((lines.size() + malformed) / head.share());
        return new FileFacts(file, typed, dialect, rows, head.isWhole(), List.of(), warnings);
    }

    /** Writes the head's well-formed rows as standard CSV, and adds their traits to the dialect. */
    private Dialect copyRows(Dialect dialect, List<String> columns, Path copy) throws IOException {
        TextRecords records = new TextRecords(new StringReader(head.text()), head.name(), dialect);
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        TextRows rows =
                new TextRows(records, head.name(), dialect.withTraits(List.of(Trait.EMPTY_ROWS)), columns, sample -> {
                    firstMalformed = malformed++ == 0 ? sample : firstMalformed;
                });
        try (Writer out = Files.newBufferedWriter(copy)) {
            for (Row row = rows.next(); row != null; row = rows.next()) {
                lines.add(row.line());
                last = row;
                if (row.hasLineBreak()) {
                    traits.add(Trait.QUOTED_LINE_BREAKS);
                }
                TextRows.write(row, columns.size(), out);
            }
        } catch (CoppiceException e) {
            boolean cutInsideQuotes =
                    !head.isWhole() && records.position() >= head.text().length();
            if (!cutInsideQuotes) {
                throw e;
            }
        }
        if (records.sawLooseQuotes()) {
            traits.add(Trait.LOOSE_QUOTES);
        }
        if (rows.emptyRows() > 0) {
            traits.add(Trait.EMPTY_ROWS);
            warnings.add(
                    "empty",
                    "%s: rows of nothing but delimiters are passed over like blank lines (%d seen)."
                            .formatted(head.name(), rows.emptyRows()));
        }
        return dialect.withTraits(List.copyOf(traits));
    }

    private void warnOfShape(List<String> names, Dialect dialect) {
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
                                    firstMalformed.line(),
                                    firstMalformed.reason()));
        }
        if (last != null && last.fields().getFirst().strip().matches("(?i)(grand )?totals?:?|sum")) {
            warnings.add(
                    "total",
                    "%s: line %d looks like a row of totals, and is read as data. Remove it if it is one."
                            .formatted(head.name(), last.line()));
        }
        if (names.size() == 1
                && options.delimiter() == null
                && names.getFirst().strip().matches("(?s).*[\\s,;|:^~\\p{Cntrl}].*")) {
            warnings.add(
                    "delimiter",
                    "%s is read as one column, %s. If it has more, set csv.delimiter."
                            .formatted(head.name(), Warnings.quote(names.getFirst())));
        }
    }
}
