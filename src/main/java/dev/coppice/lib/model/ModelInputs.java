package dev.coppice.lib.model;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.csv.TrainedReading;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.InputRule;
import dev.coppice.lib.pipeline.InputUses;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.BatchBuilder;
import dev.coppice.lib.text.Bytes;
import dev.coppice.lib.text.ValueParser;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The raw columns that a model takes, and how their names and values are read on every route. Thread-safe. */
public final class ModelInputs {
    /** With more known strings than this that trimming would change, a column is not trimmed at all. */
    private static final int MAX_VERBATIM = 1000;

    /** Starts the name of a dataset's column as the model reads it, beside which the dataset's own stays. */
    private static final String REREAD = "(for the model) ";

    /** A dataset as a model reads it, and how the model makes its features of that. */
    public record Binding(Snapshot snapshot, Recipe recipe) {}

    private final Manifest manifest;
    private final TrainedReading reading;
    private final InputNames names;
    private final Schema trained;
    private final Schema accepted;
    private final Schema columns;
    private final int[] inputOfColumn;
    private final List<ValueParser> parsers;
    private final Map<String, InputRule> rules = new HashMap<>();
    private final Map<String, List<Integer>> structs = new HashMap<>();
    private final Set<String> keepPadding = new HashSet<>();

    ModelInputs(Manifest manifest, boolean lightGbm, VocabularyStore vocabularies) {
        this.manifest = manifest;
        reading = new TrainedReading(manifest.textLayouts());
        names = new InputNames(manifest, lightGbm);
        InputUses uses = new InputUses(manifest.columns(), manifest.steps(), manifest.features());
        trained = uses.inputs();
        accepted = new Schema(trained.columns().stream()
                .map(input -> input.type() == ColumnType.INTEGER && uses.takesFractions(input.name())
                        ? new Column(input.name(), ColumnType.DOUBLE)
                        : input)
                .toList());
        columns = new Schema(manifest.columns().columns().stream()
                .map(column -> accepted.find(column.name()).orElse(column))
                .toList());
        inputOfColumn = columns.names().stream().mapToInt(accepted::indexOf).toArray();
        names.structs()
                .forEach((name, below) -> structs.put(
                        name,
                        below.stream()
                                .map(this::input)
                                .filter(input -> input >= 0)
                                .toList()));
        parsers = accepted.columns().stream()
                .map(input -> new ValueParser(reading.format(input)))
                .toList();
        for (int i = 0; i < accepted.size(); i++) {
            Column input = accepted.columns().get(i);
            rules.put(
                    input.name(),
                    input.type() == ColumnType.STRING
                            ? textRule(input, uses, vocabularies)
                            : numberRule(parsers.get(i)));
        }
    }

    /** Strings from Parquet were trained on as they stood, so they are trimmed only where that cannot change a known one. */
    private InputRule textRule(Column input, InputUses uses, VocabularyStore vocabularies) {
        boolean fromText = !reading.layouts().isEmpty();
        // A library's file has strings only as categories.
        boolean lookedUp = manifest.provenance().training() == null || uses.isOnlyLookedUp(input.name());
        List<String> known = fromText && !lookedUp
                ? List.of()
                : uses.untrimmedKeys(input.name(), vocabularies)
                        .limit(MAX_VERBATIM + 1)
                        .toList();
        if (!known.isEmpty()) {
            keepPadding.add(input.name());
        }
        boolean trims = (fromText || lookedUp) && known.size() <= MAX_VERBATIM;
        List<String> markers =
                reading.format(input).nullValues().stream().map(Bytes::trim).toList();
        return new InputRule(null, trims, trims ? known : List.of(), markers, spelling(input));
    }

    private InputRule.Spelling spelling(Column input) {
        return manifest.provenance().training() != null
                ? InputRule.Spelling.EXACT
                : manifest.features().stream()
                        .filter(feature -> feature.name().equals(input.name()))
                        .map(Feature::categories)
                        .map(categories -> InputRule.Spelling.of(requireNonNullElse(categories, List.of(""))))
                        .findFirst()
                        .orElse(InputRule.Spelling.EXACT);
    }

    private static InputRule numberRule(ValueParser parser) {
        boolean whole = parser.format().type() == ColumnType.INTEGER;
        List<String> markers = LongStream.of(parser.markerValues())
                .mapToObj(bits -> whole ? Long.toString(bits) : Cells.text(Double.longBitsToDouble(bits)))
                .toList();
        return new InputRule(null, false, List.of(), markers, InputRule.Spelling.EXACT);
    }

    /** The inputs, with the types that they had in training. */
    public Schema trained() {
        return trained;
    }

    /**
     * The inputs, with the types that they are read as. An integer that is only used as a quantity is read as a
     * double.
     */
    public Schema accepted() {
        return accepted;
    }

    public TrainedReading reading() {
        return reading;
    }

    /** Whether text must reach the model with its padding, and a quoted empty string as one. */
    public boolean keepsPadding(String input) {
        return keepPadding.contains(input);
    }

    /** The position among the inputs of a column under any of its names, or -1 if it is not needed. */
    public int position(String name) {
        return input(names.position(name));
    }

    /** Whether the training table had a column of strings under this name, be it an input or not. */
    public boolean isText(String name) {
        int position = names.position(name);
        return position >= 0 && columns.columns().get(position).type() == ColumnType.STRING;
    }

    /** The positions of the inputs that are fields of a struct with this name, at any depth. */
    public List<Integer> fieldsOf(String name) {
        return structs.isEmpty() ? List.of() : structs.getOrDefault(Schema.key(name), List.of());
    }

    /** As {@link #position}, for all the names of a header. */
    public int[] positions(List<String> header) {
        int[] positions = names.positions(header);
        Arrays.setAll(positions, i -> input(positions[i]));
        return positions;
    }

    private int input(int column) {
        return column < 0 ? -1 : inputOfColumn[column];
    }

    /** A builder for rows of typed values. Any text among them is read as in the training files. */
    public BatchBuilder newBatch(int expectedRows) {
        return new BatchBuilder(accepted, parsers, expectedRows);
    }

    /** How the features are made of the {@link #accepted} inputs. */
    public Recipe recipe() {
        return new Recipe(columns, manifest.rename(), manifest.steps(), manifest.features(), null, rules);
    }

    /** Finds the model's columns in a dataset, and reads those of text by the model's types. */
    public Binding bind(Snapshot dataset, @Nullable Label label) {
        return bindAs(REREAD, dataset, label);
    }

    /** As {@link #bind}. Several models can be bound to one dataset in turn, each with its own {@code prefix} for the columns that it adds. */
    public Binding bindAs(String prefix, Snapshot dataset, @Nullable Label label) {
        Map<String, TrainedReading.Target> targets = new LinkedHashMap<>();
        for (Column own : dataset.schema().columns()) {
            int position = names.position(own.name());
            Column wanted = position < 0 ? null : columns.columns().get(position);
            if (wanted != null
                    && wanted.type() != ColumnType.UNSUPPORTED
                    && (!targets.containsKey(wanted.name()) || columns.indexOf(own.name()) == position)) {
                targets.put(
                        wanted.name(),
                        new TrainedReading.Target(
                                own.name(),
                                prefix + wanted.name(),
                                input(position) < 0 ? TrainedReading.atLeastAsWide(wanted, own) : wanted,
                                keepsPadding(wanted.name())));
            }
        }
        Snapshot reread = reading.apply(dataset, new ArrayList<>(targets.values()));
        Map<String, InputRule> bound = new HashMap<>(rules);
        targets.forEach((name, target) -> bound.put(
                name,
                rules.getOrDefault(name, InputRule.NONE)
                        .withSource(reread.schema().indexOf(target.name()) < 0 ? target.source() : target.name())));
        return new Binding(
                reread, new Recipe(columns, manifest.rename(), manifest.steps(), manifest.features(), label, bound));
    }
}
