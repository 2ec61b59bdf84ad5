package dev.coppice.frame.duckdb;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.Limit;
import dev.coppice.frame.duckdb.TextRecords.Row;
import dev.coppice.spec.CsvOptions;
import dev.coppice.spec.Dialect;
import dev.coppice.table.Schema;
import java.io.IOException;
import java.io.StringReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Settles a text file's dialect and column names. DuckDB's sniffer makes the guesses. Left to itself it reads ragged
 * rows as one column, or skips good rows as if they were a title, so each guess is checked against the records.
 */
final class TextSniffer {
    private static final int SAMPLE_LINES = 500;
    private static final int MAX_TITLE_ROWS = 30;
    private static final List<String> ATTEMPTS =
            List.of(", skip = 0", "", ", null_padding = true", ", ignore_errors = true");

    record Result(Dialect dialect, List<String> names) {}

    private record Marks(String delimiter, String quote, String escape) {}

    private record Guess(Marks marks, boolean header, int columns, boolean typed) {}

    private final DuckDb db;
    private final TextHead head;
    private final CsvOptions options;
    private final Warnings warnings;

    TextSniffer(DuckDb db, TextHead head, CsvOptions options, Warnings warnings) {
        this.db = db;
        this.head = head;
        this.options = options;
        this.warnings = warnings;
    }

    Result sniff() throws IOException {
        int skip = Objects.requireNonNullElse(options.skipLines(), 0);
        Marks marks = marks(skip);
        List<Row> rows = rows(dialect(marks, skip, false));
        if (rows.stream().allMatch(row -> row.filled() == 0)) {
            return new Result(dialect(marks, skip, false), List.of());
        }
        int usual = usualWidth(rows);
        int first = 0;
        while (rows.get(first).isBlankLine()
                || (rows.get(first).filled() == 0 && !Boolean.FALSE.equals(options.header()))) {
            first++;
        }
        int belowTitle = options.skipLines() == null ? belowTitle(rows, first, usual) : first;
        boolean header = belowTitle > first && hasHeader(rows.subList(belowTitle, rows.size()), usual);
        if (header) {
            warnings.add(
                    "title",
                    "%s: the text above line %d, from %s on, is taken as a title and left out. Set csv.skipLines if it is not."
                            .formatted(
                                    head.name(),
                                    rows.get(belowTitle).line(),
                                    Warnings.quote(rows.get(first).fields().getFirst())));
            first = belowTitle;
        }
        rows = rows.subList(first, rows.size());
        header = header || hasHeader(rows, usual);
        Dialect dialect = dialect(marks, (int) rows.getFirst().line() - 1, header);
        return new Result(dialect, new TextHeader(head.name(), options, warnings).names(rows, dialect, usual));
    }

    /** The sniffer is slow on wide tables, so a table that is far too wide is refused before it. */
    private void checkWidth(List<String> lines) {
        for (char delimiter : ",;|\t".toCharArray()) {
            long fewest = lines.stream()
                    .mapToLong(line -> line.chars().filter(c -> c == delimiter).count())
                    .min()
                    .orElse(0);
            Limit.COLUMNS.check(fewest / 2, head.name());
        }
    }

    /** The delimiter, quote and escape: the first guess that gives most rows several fields. */
    private Marks marks(int skip) throws IOException {
        List<String> lines = head.text()
                .lines()
                .skip(skip)
                .filter(line -> !line.isBlank())
                .limit(SAMPLE_LINES)
                .toList();
        checkWidth(lines);
        Path sample = Files.write(db.scratch().newPath(), lines);
        String delimiter = options.delimiter() == null ? besideDecimalCommas(lines) : options.delimiter();
        String given = (delimiter == null ? "" : ", delim = " + DuckDb.literal(delimiter))
                + (options.quote() == null ? "" : ", quote = " + DuckDb.literal(options.quote()));
        for (String attempt : ATTEMPTS) {
            for (Guess guess : ask(sample, given + attempt + ", all_varchar = true")) {
                // A file with no quotes in its first lines may have some later.
                Marks marks = marks(
                        Objects.requireNonNullElse(delimiter, guess.marks().delimiter()),
                        "\"",
                        guess.marks().escape());
                if (guess.marks().quote().equals("'") && lines.stream().allMatch(TextSniffer::hasPairedApostrophes)) {
                    marks = marks(marks.delimiter(), "'", guess.marks().escape());
                }
                if (guess.columns() > 1 && usualWidth(rows(dialect(marks, skip, false))) > 1) {
                    return marks;
                }
            }
        }
        return marks(Objects.requireNonNullElse(delimiter, ","), "\"", "");
    }

    private Marks marks(String delimiter, String guessedQuote, String guessedEscape) {
        String quote = Objects.requireNonNullElse(options.quote(), guessedQuote);
        return new Marks(delimiter, quote, guessedEscape.equals("\\") && !quote.isEmpty() ? "\\" : quote);
    }

    private static boolean hasPairedApostrophes(String line) {
        return line.replace("\\'", "").chars().filter(c -> c == '\'').count() % 2 == 0;
    }

    /** The sniffer likes many columns, and so would cut {@code 1,5;2,5} at its commas. */
    private static @Nullable String besideDecimalCommas(List<String> lines) {
        for (String delimiter : List.of(";", "\t", "|")) {
            if (lines.stream().allMatch(line -> line.contains(delimiter))
                    && lines.stream().anyMatch(line -> line.contains(","))
                    && lines.stream()
                            .flatMap(line -> Stream.of(line.split(Pattern.quote(delimiter), -1)))
                            .allMatch(field ->
                                    !field.contains(",") || field.strip().matches("[+-]?[\\d.]+,\\d+"))) {
                return delimiter;
            }
        }
        return null;
    }

    /** No guess where the sniffer finds none. */
    private List<Guess> ask(Path sample, String settings) {
        try {
            return db.list(
                    """
                    SELECT Delimiter, Quote, Escape, HasHeader, len(Columns), len([c FOR c IN Columns IF c.type <> 'VARCHAR']) > 0
                    FROM sniff_csv(%s, comment = '', buffer_size = 4194304, max_line_size = %d%s)""".formatted(DuckDb.literal(sample.toString()), TextRecords.MAX_CHARS, settings),
                    row -> new Guess(
                            new Marks(row.getString(1), row.getString(2), row.getString(3)),
                            row.getBoolean(4),
                            row.getInt(5),
                            row.getBoolean(6)));
        } catch (CoppiceException e) {
            if (!DuckDbErrors.isMalformedText(e)) {
                throw e;
            }
            return List.of();
        }
    }

    /** The first row that is not much emptier than a header would be. */
    private static int belowTitle(List<Row> rows, int first, int width) {
        return IntStream.range(first, Math.min(rows.size(), first + MAX_TITLE_ROWS))
                .filter(i -> rows.get(i).filled() * 2 > width
                        && !rows.get(i).fields().getFirst().startsWith("# "))
                .findFirst()
                .orElse(first);
    }

    private boolean hasHeader(List<Row> rows, int width) throws IOException {
        if (options.header() != null) {
            return options.header();
        }
        List<String> first = rows.getFirst().fields().stream().map(Schema::key).toList();
        List<String> given = options.columns();
        if (given != null && first.equals(given.stream().map(Schema::key).toList())) {
            return true;
        }
        // The sniffer takes a decimal comma, or a date that it does not know, for text, and all text for a header.
        if (first.stream().anyMatch(field -> field.matches("[+-]?\\d+,\\d+|.*\\d:\\d\\d:\\d\\d.*"))) {
            return false;
        }
        Path sample = db.scratch().newPath();
        try (Writer out = Files.newBufferedWriter(sample)) {
            for (Row row : rows) {
                List<String> fields = row.fields().stream()
                        .map(field -> meansMissing(field) ? "" : field.strip())
                        .toList();
                if (row.filled() > 0) {
                    TextRows.write(new Row(row.line(), fields, -1), width, out);
                }
            }
        }
        return ask(sample, ", delim = ',', quote = '\"', escape = '\"', skip = 0").stream()
                .allMatch(guess -> guess.header() && (given == null || guess.typed()));
    }

    private boolean meansMissing(String field) {
        return TextCasts.MISSING.contains(Schema.key(field))
                || (options.nullValues() != null && options.nullValues().contains(field.strip()));
    }

    /** The commonest number of fields; of equally common ones, the first row's or else the largest. */
    private static int usualWidth(List<Row> rows) {
        List<Integer> widths = rows.stream()
                .filter(row -> !row.isBlankLine())
                .map(row -> row.fields().size())
                .toList();
        return widths.stream().collect(Collectors.groupingBy(width -> width, Collectors.counting())).entrySet().stream()
                .max(Map.Entry.<Integer, Long>comparingByValue()
                        .thenComparing(
                                entry -> entry.getKey() > 1 && entry.getKey().equals(widths.getFirst()))
                        .thenComparing(Map.Entry::getKey, Comparator.naturalOrder()))
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    private List<Row> rows(Dialect dialect) throws IOException {
        TextRecords records = new TextRecords(new StringReader(head.text()), head.name(), dialect);
        List<Row> rows = new ArrayList<>();
        try {
            for (Row row; rows.size() < SAMPLE_LINES && (row = records.next()) != null; ) {
                rows.add(row);
            }
        } catch (CoppiceException e) {
            // The head may end inside quotes. Whoever reads it with the final dialect reports a real fault.
            if (rows.isEmpty()) {
                throw e;
            }
        }
        return rows;
    }

    private Dialect dialect(Marks marks, int skipLines, boolean header) {
        return new Dialect(
                head.gzip(),
                head.encoding(),
                marks.delimiter(),
                marks.quote(),
                marks.escape(),
                skipLines,
                header,
                Objects.requireNonNullElse(options.nullValues(), List.of()),
                Objects.requireNonNullElse(options.thousands(), ""),
                Boolean.TRUE.equals(options.padShortRows()),
                options.onBadRow() == CsvOptions.OnBadRow.SKIP,
                List.of());
    }
}
