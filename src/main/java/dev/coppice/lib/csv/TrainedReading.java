package dev.coppice.lib.csv;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.dataset.Layout;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.TextColumn;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.TextFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a model's training files were read, and so how other text is read for it. The model settles types and adds its
 * missing markers. A file that shows how it writes numbers or dates is believed, and otherwise the model's forms hold.
 *
 * @param layouts of the training files; none unless they were text
 */
public record TrainedReading(List<Layout> layouts) {
    private static final int MAX_LAYOUTS = 32;

    /**
     * A column of a dataset that is to be read as a model's.
     *
     * @param name its name afterwards: its own, or a new one if it is also to stay as it is
     * @param wanted the model's column
     */
    public record Target(String source, String name, Column wanted, boolean keepsPadding) {}

    public static TrainedReading of(Snapshot training) {
        return new TrainedReading(
                isInterpreted(training)
                        ? training.layouts().stream()
                                .limit(MAX_LAYOUTS)
                                .map(TrainedReading::asCsv)
                                .toList()
                        : List.of());
    }

    /** JSON Lines passes on its markers and dates as the same table in plain CSV would. */
    private static Layout asCsv(Layout layout) {
        Dialect dialect = dialect(layout);
        if (!dialect.has(Dialect.Trait.JSON_LINES)) {
            return layout;
        }
        return new Layout(
                layout.columns().stream().map(own -> own.at(null)).toList(),
                dialect.withMarks(",", "\"", "\"").withStart(0, true).withTraits(List.of()),
                layout.overrides());
    }

    /** Whether rules for text decide what its values are. A job's CSV has the values that its Parquet would. */
    private static boolean isInterpreted(Snapshot dataset) {
        return dataset.layouts().stream()
                .anyMatch(
                        layout -> layout.dialect() != null && !layout.dialect().has(Dialect.Trait.VERBATIM));
    }

    /** The format of a column in the first training file that has it; a plain one if none has. */
    public TextFormat format(Column column) {
        return format(column, layouts.stream());
    }

    /**
     * The column's format in text with this delimiter. A delimiter other than the training files' suggests another
     * locale, whose numbers differ too.
     */
    public TextFormat format(Column column, String delimiter) {
        List<Layout> alike = alike(column, delimiter);
        return alike.isEmpty() ? format(column).withNumberMarks(false, "") : format(column, alike.stream());
    }

    private List<Layout> alike(Column column, String delimiter) {
        return layouts.stream()
                .filter(layout -> dialect(layout).delimiter().equals(delimiter))
                .filter(layout -> layout.textColumn(column.name()).isPresent())
                .toList();
    }

    /**
     * Why a field with an {@linkplain FileColumn#AMBIGUOUS_POINT ambiguous point} cannot be read as the model's column.
     * It can be if training files with its delimiter had marks in that column, and its own file does not contradict them.
     *
     * @param fields what the file alone would make of each of its fields
     */
    public Optional<String> pointDoubt(Column column, String delimiter, List<TextFormat> fields) {
        boolean settled = format(column, delimiter).decimalComma()
                || (expectsPoint(column, delimiter) && fields.stream().noneMatch(TextFormat::decimalComma));
        return !column.type().isIntegerOrDouble() || settled
                ? Optional.empty()
                : Optional.of(
                        "Column '%s' has a point before three digits, which may be a decimal mark or may group thousands. Neither these rows nor the training files show which."
                                .formatted(column.name()));
    }

    /** Whether the delimiter, or the training files that have it, suggest that the column's decimal mark is a point. */
    public boolean expectsPoint(Column column, String delimiter) {
        boolean trainedWithPoint = alike(column, delimiter).stream()
                .flatMap(layout -> layout.textColumn(column.name()).stream())
                .map(TextColumn::format)
                .anyMatch(format ->
                        format.type() == ColumnType.DOUBLE || format.thousands().equals(","));
        return column.type().isIntegerOrDouble()
                && !format(column, delimiter).decimalComma()
                && (trainedWithPoint || delimiter.equals(","));
    }

    /**
     * Why a field's marks cannot be believed: the file's other decimal commas are all in what the model knows as text.
     *
     * @param textKeys the {@linkplain Schema#key keys} of the dataset's columns that are strings for the model
     */
    private Optional<String> commaDoubt(Layout layout, Target target, Set<String> textKeys) {
        int field = layout.indexOf(target.source);
        if (field < 0 || !target.wanted.type().isIntegerOrDouble()) {
            return Optional.empty();
        }
        TextFormat own = layout.textFormat(field);
        boolean readsMarks = own.decimalComma()
                && (own.type() == ColumnType.DOUBLE || own.thousands().equals("."));
        if (!readsMarks || format(target.wanted).decimalComma()) {
            return Optional.empty();
        }
        String ownKey = Schema.key(target.source);
        List<String> withCommas = layout.columns().stream()
                .filter(other -> other.type() == ColumnType.DOUBLE && FileColumn.DECIMAL_COMMA.equals(other.form()))
                .map(FileColumn::column)
                .filter(other -> !Schema.key(other).equals(ownKey))
                .toList();
        if (withCommas.isEmpty() || !withCommas.stream().map(Schema::key).allMatch(textKeys::contains)) {
            return Optional.empty();
        }
        return Optional.of(
                "Column '%s' is read with a decimal comma, as is '%s', which is text for the model. Make that one a string with types."
                        .formatted(target.source, withCommas.getFirst()));
    }

    private Optional<String> pointDoubt(Layout layout, Target target) {
        int field = layout.indexOf(target.source);
        if (field < 0
                || !FileColumn.AMBIGUOUS_POINT.equals(
                        layout.columns().get(field).form())) {
            return Optional.empty();
        }
        List<TextFormat> fields = IntStream.range(0, layout.columns().size())
                .mapToObj(layout::textFormat)
                .toList();
        return pointDoubt(target.wanted, dialect(layout).delimiter(), fields)
                .map(doubt -> doubt + " Set csv.decimal or csv.thousands to say which.");
    }

    /** Whether the training files wrote the column's dates in several ways, so that none of them is the model's. */
    private boolean mixesDates(Column column) {
        return layouts.stream()
                        .flatMap(layout -> layout.textColumn(column.name()).stream())
                        .flatMap(text -> Stream.ofNullable(text.format().datePattern()))
                        .distinct()
                        .count()
                > 1;
    }

    private TextFormat format(Column column, Stream<Layout> candidates) {
        List<TextFormat> formats = candidates
                .flatMap(layout -> layout.textColumn(column.name()).stream())
                .map(TextColumn::format)
                .toList();
        TextFormat plain = TextFormat.plain(column.type());
        if (formats.isEmpty()) {
            return plain;
        }
        TextFormat numbers =
                formats.stream().filter(TextFormat::decimalComma).findFirst().orElse(formats.getFirst());
        Optional<String> dates = formats.stream()
                .flatMap(format -> Stream.ofNullable(format.datePattern()))
                .findFirst()
                .filter(_ -> !mixesDates(column));
        return plain.withNullValues(numbers.nullValues())
                .withNumberMarks(numbers.decimalComma(), numbers.thousands())
                .withDatePattern(dates.orElse(null));
    }

    /**
     * How to read a field as the model's column.
     *
     * @param own what the field's file alone would make of it
     * @param guessed whether the marks or the date pattern in {@code own} are a guess
     */
    public TextFormat format(Column column, String delimiter, TextFormat own, boolean guessed) {
        TextFormat format = format(column, delimiter);
        boolean showsNumbers = own.decimalComma() || !own.thousands().isEmpty() || own.type() == ColumnType.DOUBLE;
        if (showsNumbers && !(guessed && own.type() == ColumnType.DOUBLE)) {
            format = format.withNumberMarks(own.decimalComma(), own.thousands());
        }
        if (own.datePattern() != null && !guessed) {
            format = format.withDatePattern(own.datePattern());
        }
        return format.withNullValues(Stream.concat(format.nullValues().stream(), own.nullValues().stream())
                .distinct()
                .toList());
    }

    /** A dataset of text in which these columns are read as the model's. Other formats have types of their own, and stay. */
    public Snapshot apply(Snapshot dataset, List<Target> targets) {
        if (!isInterpreted(dataset)) {
            return dataset;
        }
        // A folder's value has been converted already.
        List<Target> inFiles = targets.stream()
                .filter(target -> dataset.files().stream()
                        .noneMatch(file -> file.partition().containsKey(target.source)))
                .toList();
        Set<String> textKeys = inFiles.stream()
                .filter(target -> target.wanted.type() == ColumnType.STRING)
                .map(target -> Schema.key(target.source))
                .collect(Collectors.toSet());
        List<Column> columns = new ArrayList<>(dataset.schema().columns());
        Map<String, String> doubts = new HashMap<>(dataset.doubts());
        for (Target target : inFiles) {
            Column column = new Column(target.name, target.wanted.type());
            int index = dataset.schema().indexOf(target.name);
            if (index < 0) {
                columns.add(column);
            } else {
                columns.set(index, column);
            }
            doubts.remove(target.name);
            String doubt = dataset.doubts().get(target.source);
            boolean guessedDates =
                    dataset.schema().require(target.source, "the dataset").type() == ColumnType.TIMESTAMP
                            && column.type() == ColumnType.TIMESTAMP;
            if (doubt != null && guessedDates && format(target.wanted).datePattern() == null) {
                doubts.put(target.name, doubt);
            }
            dataset.layouts().stream()
                    .flatMap(layout ->
                            pointDoubt(layout, target).or(() -> commaDoubt(layout, target, textKeys)).stream())
                    .findFirst()
                    .ifPresent(marks -> doubts.put(target.name, marks));
        }
        List<Layout> changed = dataset.layouts().stream()
                .map(layout -> new Layout(
                        layout.columns(),
                        layout.dialect(),
                        Stream.concat(
                                        inFiles.stream().flatMap(target -> column(dataset, layout, target).stream()),
                                        layout.overrides().stream())
                                .toList()))
                .toList();
        return dataset.withColumns(new Schema(columns), changed, doubts);
    }

    /** As {@link #apply}, for each column under its own name that {@code trained} has. A fraction stays a fraction. */
    public Snapshot retype(Snapshot dataset, Schema trained) {
        return apply(
                dataset,
                dataset.schema().columns().stream()
                        .flatMap(own -> trained
                                .find(own.name())
                                .filter(wanted -> wanted.type() != ColumnType.UNSUPPORTED)
                                .map(wanted -> new Target(own.name(), own.name(), atLeastAsWide(wanted, own), false))
                                .stream())
                        .toList());
    }

    /** The wanted column, as a double if it is an integer and the dataset's own holds fractions. */
    public static Column atLeastAsWide(Column wanted, Column own) {
        return wanted.type() == ColumnType.INTEGER && own.type() == ColumnType.DOUBLE
                ? new Column(wanted.name(), ColumnType.DOUBLE)
                : wanted;
    }

    private Optional<TextColumn> column(Snapshot dataset, Layout layout, Target target) {
        boolean guessed = dataset.doubts().containsKey(target.source);
        return layout.textColumn(target.source)
                .map(own -> new TextColumn(
                        target.name,
                        own.field(),
                        format(target.wanted, dialect(layout).delimiter(), own.format(), guessed)
                                .withPaddingKept(target.keepsPadding)));
    }

    public List<Dialect> dialects() {
        return layouts.stream().map(TrainedReading::dialect).toList();
    }

    private static Dialect dialect(Layout layout) {
        return requireNonNull(layout.dialect());
    }
}
