package dev.coppice.lib.forest.format;

import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Link.Kind;
import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.ModelFile.Labels;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a CatBoost model's loss function means: the link of its {@code predict} or {@code predict_proba}, and its classes. */
record CatBoostObjective(String name, Link link, @Nullable Labels labels) {
    /** The entries of a model's metadata that are JSON, and that say what it predicts. */
    static final List<String> DOCUMENTS = List.of("params", "loss_function", "class_params", "multiclass_params");

    static final String BORDER = "binclass_probability_threshold";

    /** From here on a double no longer tells neighbouring integers apart. */
    private static final double EXACT = 0x1p53;

    static CatBoostObjective of(Fields info, int outputs) {
        Fields owner = info.has("loss_function") || !info.has("params") ? info : info.object("params");
        String name = owner.has("loss_function") ? owner.object("loss_function").text("type") : "custom";
        String key = info.has("class_params") ? "class_params" : "multiclass_params";
        Fields classes = info.has(key) ? info.object(key) : new Fields(Map.of());
        Kind kind = switch (name) {
            case "Logloss", "CrossEntropy", "Focal", "MultiClassOneVsAll", "MultiLogloss", "MultiCrossEntropy" ->
                Kind.SIGMOID;
            case "MultiClass" -> Kind.SOFTMAX;
            case "Poisson", "Tweedie" -> Kind.EXP;
            case "RMSE",
                    "MAE",
                    "MAPE",
                    "Quantile",
                    "MultiQuantile",
                    "LogLinQuantile",
                    "Expectile",
                    "Lq",
                    "Huber",
                    "LogCosh",
                    "RMSPE",
                    "MultiRMSE",
                    "MultiRMSEWithMissingValues",
                    "Cox",
                    "SurvivalAft",
                    "PairLogit",
                    "PairLogitPairwise",
                    "YetiRank",
                    "YetiRankPairwise",
                    "QueryRMSE",
                    "QuerySoftMax",
                    "QueryCrossEntropy",
                    "GroupQuantile",
                    "LambdaMart",
                    "StochasticFilter",
                    "StochasticRank",
                    "PythonUserDefinedMultiTarget" -> Kind.IDENTITY;
            case "custom", "PythonUserDefinedPerObject" ->
                !info.has(key) ? Kind.IDENTITY : outputs == 1 ? Kind.SIGMOID : Kind.SOFTMAX;
            default ->
                throw ModelErrors.unsupported(
                        "the loss function " + ModelErrors.quote(name) + " is not supported", "Train it with another");
        };
        boolean oneClassARow = (kind == Kind.SIGMOID || kind == Kind.SOFTMAX)
                && !name.equals("MultiLogloss")
                && !name.equals("MultiCrossEntropy");
        double border = info.has(BORDER) ? Numerals.real(BORDER, info.text(BORDER)) : 0.5;
        return new CatBoostObjective(name, new Link(kind, 1), oneClassARow ? labels(classes, outputs, border) : null);
    }

    /** {@code class_to_label} has each output's place among the {@code class_names}, or with no names its label. */
    private static Labels labels(Fields classes, int outputs, double border) {
        int count = Math.max(2, outputs);
        double[] places = new double[count];
        Arrays.setAll(places, output -> output);
        if (classes.has("class_to_label")) {
            places = classes.numbers("class_to_label", count);
        }
        if (classes.values().get("class_names") instanceof List<?>) {
            return new Labels(ColumnType.STRING, at(places, classes.list("class_names", String.class)), border);
        }
        double[] named = classes.has("class_names") ? classes.numbers("class_names") : new double[0];
        List<Double> labels = named.length == 0
                ? Arrays.stream(places).boxed().toList()
                : at(places, Arrays.stream(named).boxed().toList());
        if (!labels.stream().allMatch(label -> Math.abs(label) < EXACT)) {
            throw ModelErrors.unsupported("a class's label is a number beyond 2^53", "Train it with labels of text");
        }
        if ("Boolean".equals(classes.values().get("class_label_type"))) {
            return new Labels(
                    ColumnType.BOOLEAN,
                    labels.stream().map(label -> String.valueOf(label != 0)).toList(),
                    border);
        }
        boolean whole = labels.stream().allMatch(label -> label == Math.rint(label));
        return new Labels(
                whole ? ColumnType.INTEGER : ColumnType.DOUBLE,
                labels.stream().map(Cells::text).toList(),
                border);
    }

    private static <T> List<T> at(double[] places, List<T> names) {
        if (!Arrays.stream(places).allMatch(place -> place >= 0 && place < names.size())) {
            throw ModelErrors.damaged("'class_to_label' points beyond its " + names.size() + " 'class_names'");
        }
        return Arrays.stream(places).mapToObj(place -> names.get((int) place)).toList();
    }
}
