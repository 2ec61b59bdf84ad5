package dev.coppice.lib.csv.inference;

import static dev.coppice.lib.csv.inference.Spellings.Kind.ALPHANUMERIC;
import static dev.coppice.lib.csv.inference.Spellings.Kind.BOOLEAN;
import static dev.coppice.lib.csv.inference.Spellings.Kind.CODE;
import static dev.coppice.lib.csv.inference.Spellings.Kind.CODE_OR_DOUBLE;
import static dev.coppice.lib.csv.inference.Spellings.Kind.COMMA_OR_GROUPED;
import static dev.coppice.lib.csv.inference.Spellings.Kind.DATE;
import static dev.coppice.lib.csv.inference.Spellings.Kind.DECIMAL_COMMA;
import static dev.coppice.lib.csv.inference.Spellings.Kind.DOUBLE;
import static dev.coppice.lib.csv.inference.Spellings.Kind.FORMATTED;
import static dev.coppice.lib.csv.inference.Spellings.Kind.INTEGER;
import static dev.coppice.lib.csv.inference.Spellings.Kind.ISO_TIME;
import static dev.coppice.lib.csv.inference.Spellings.Kind.LONG_INTEGER;
import static dev.coppice.lib.csv.inference.Spellings.Kind.MISSING;
import static dev.coppice.lib.csv.inference.Spellings.Kind.POINT_OR_GROUPED;

import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.csv.inference.Spellings.Kind;
import dev.coppice.lib.csv.inference.Spellings.Seen;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Gives each text column of a file the narrowest type that changes none of its values, and says why not a narrower. */
final class TextTypes {
    private static final Set<Kind> WHOLE = EnumSet.of(INTEGER, LONG_INTEGER);
    private static final Set<Kind> WITH_POINT = EnumSet.of(INTEGER, DOUBLE, POINT_OR_GROUPED, CODE_OR_DOUBLE);
    private static final Set<Kind> WITH_COMMA = EnumSet.of(INTEGER, DECIMAL_COMMA, COMMA_OR_GROUPED);
    private static final Set<Kind> NUMBERS = EnumSet.range(INTEGER, FORMATTED);
    private static final Set<Kind> TIMES = EnumSet.of(ISO_TIME, DATE);

    private static final int MANY_CODES = 10;

    private final DatePatterns dates;
    private final LongFunction<String> places;
    private final Warnings warnings;
    private final boolean commaGiven;
    private final boolean comma;

    /** Where commas start fractions or do not part the fields, a point is as likely to group digits as to start a fraction. */
    private final boolean pointUnproven;

    /** {@code places} says where a row is, for a message. One sure decimal comma settles a file's doubtful ones. */
    TextTypes(
            List<Spellings> columns,
            String delimiter,
            @Nullable String decimal,
            String thousands,
            DatePatterns dates,
            LongFunction<String> places,
            Warnings warnings) {
        this.dates = dates;
        this.places = places;
        this.warnings = warnings;
        this.commaGiven = ",".equals(decimal) || ".".equals(thousands);
        boolean pointGiven = ".".equals(decimal) || ",".equals(thousands);
        this.comma = commaGiven
                || (!pointGiven
                        && columns.stream().anyMatch(each -> each.has(DECIMAL_COMMA) && each.allOf(WITH_COMMA)));
        this.pointUnproven = (comma || !delimiter.equals(","))
                && !pointGiven
                && columns.stream().noneMatch(each -> each.has(DOUBLE));
    }

    InferredColumn field(String name, String column, Spellings values, @Nullable ColumnType declared) {
        ColumnType type = declared == null ? infer(values) : declared;
        if (declared == null && type == ColumnType.STRING) {
            explain(column, values);
        }
        boolean number = type == null || type.isIntegerOrDouble();
        boolean points = !commaGiven && (values.has(DOUBLE) || values.has(POINT_OR_GROUPED));
        String form = number && comma && !points ? FileColumn.DECIMAL_COMMA : null;
        // Text is marked too, since a model that knows its markers of missing values reads it as numbers.
        if (form == null && pointUnproven && values.has(POINT_OR_GROUPED)) {
            form = FileColumn.AMBIGUOUS_POINT;
            if (type == ColumnType.DOUBLE) {
                warnOfAmbiguousPoint(column, values);
            }
        }
        return new InferredColumn(
                name,
                column,
                type,
                form,
                type == ColumnType.TIMESTAMP ? patterns(values) : 0,
                type == ColumnType.STRING ? text(values) : InferredColumn.Text.OTHER);
    }

    private void warnOfAmbiguousPoint(String column, Spellings values) {
        values.find(POINT_OR_GROUPED)
                .ifPresent(seen -> warnings.addDoubt(
                        "point " + Schema.key(column),
                        column,
                        "Column '%s': the point in %s (%s) may be a decimal mark or may group thousands. Set csv.decimal or csv.thousands to say which."
                                .formatted(column, Warnings.quote(seen.example()), places.apply(seen.row()))));
    }

    private @Nullable ColumnType infer(Spellings values) {
        if (values.values().isEmpty()) {
            return null;
        } else if (values.values().stream().mapToLong(Seen::datePatterns).reduce(DatePatterns.ANY, (a, b) -> a & b)
                != 0) {
            return ColumnType.TIMESTAMP;
        } else if (values.allOf(WHOLE)) {
            return ColumnType.INTEGER;
        } else if (values.allOf(EnumSet.of(BOOLEAN))) {
            return ColumnType.BOOLEAN;
        }
        boolean surePoint = values.has(DOUBLE) || (values.has(POINT_OR_GROUPED) && !comma);
        boolean real = (comma && values.allOf(WITH_COMMA)) || (!commaGiven && surePoint && values.allOf(WITH_POINT));
        return real ? ColumnType.DOUBLE : ColumnType.STRING;
    }

    /** In a column that was declared a timestamp, values that fit no pattern are bad rows and have no say. */
    private long patterns(Spellings values) {
        long set = values.values().stream()
                .mapToLong(Seen::datePatterns)
                .filter(each -> each != 0)
                .reduce(DatePatterns.ANY, (a, b) -> a & b);
        if (set == DatePatterns.ANY || set == 0) {
            return dates.byDefault();
        }
        return set;
    }

    private void explain(String column, Spellings values) {
        if (values.mostOf(NUMBERS)) {
            Optional<Seen> odd = values.firstOutside(NUMBERS)
                    .or(() -> values.firstOutside(commaGiven ? WITH_COMMA : EnumSet.of(INTEGER, DOUBLE)))
                    .or(() -> values.find(DOUBLE));
            odd.ifPresent(seen -> warn(
                    column,
                    seen,
                    !holdsCodes(values),
                    switch (seen.kind()) {
                        case CODE, CODE_OR_DOUBLE, LONG_INTEGER ->
                            "may be a code that a number would change. If the column holds numbers, set its type with types";
                        case DOUBLE,
                                POINT_OR_GROUPED,
                                DECIMAL_COMMA,
                                COMMA_OR_GROUPED,
                                COMMA_GROUPED,
                                POINT_GROUPED,
                                SPACE_GROUPED,
                                SPACED_DIGITS,
                                APOSTROPHE_GROUPED,
                                FORMATTED ->
                            "is not a plain number. Set csv.decimal and csv.thousands to say what the marks mean; other signs must be removed. If the column is text, set its type with types";
                        default ->
                            "is not a number, as most values are. Name it in csv.nullValues, or set the type with types: string, or a number with csv.onBadRow set to skip";
                    }));
        } else if (values.mostOf(TIMES)) {
            values.firstOutside(TIMES)
                    .or(() -> values.find(DATE))
                    .ifPresent(
                            seen -> warn(
                                    column,
                                    seen,
                                    true,
                                    "and the other values fit no one date format. Set csv.dateFormat or csv.nullValues, or its type with types"));
        } else if (values.mostOf(EnumSet.of(BOOLEAN))) {
            values.firstOutside(EnumSet.of(BOOLEAN))
                    .ifPresent(seen -> warn(
                            column,
                            seen,
                            false,
                            "is neither true nor false. If it means missing, name it in csv.nullValues"));
        } else {
            values.find(MISSING)
                    .ifPresent(seen -> warn(
                            column,
                            seen,
                            false,
                            "stays text like its other values. If it means missing, name it in csv.nullValues"));
        }
    }

    private static InferredColumn.Text text(Spellings values) {
        if (holdsCodes(values)) {
            return InferredColumn.Text.CODES;
        }
        boolean words = !values.mostOf(NUMBERS)
                && values.values().stream()
                        .anyMatch(seen -> seen.example().codePoints().anyMatch(Character::isLetter));
        return words ? InferredColumn.Text.WORDS : InferredColumn.Text.OTHER;
    }

    /** Leading zeros, long ids, or many values such as {@code V45.81} among the numbers. */
    private static boolean holdsCodes(Spellings values) {
        long all = values.values().stream().mapToLong(Seen::count).sum();
        long lettered = values.find(ALPHANUMERIC).map(Seen::count).orElse(0L);
        return values.has(CODE)
                || values.allOf(EnumSet.of(INTEGER, LONG_INTEGER, DOUBLE, POINT_OR_GROUPED, CODE_OR_DOUBLE))
                || lettered >= Math.clamp(all / 10, 2, MANY_CODES);
    }

    private void warn(String column, Seen seen, boolean inDoubt, String reason) {
        String message = "Column '%s' is read as text: %s (%s) %s."
                .formatted(column, Warnings.quote(seen.example()), places.apply(seen.row()), reason);
        if (inDoubt) {
            warnings.addDoubt("doubt " + Schema.key(column), column, message);
        } else {
            warnings.add("text " + Schema.key(column), message);
        }
    }
}
