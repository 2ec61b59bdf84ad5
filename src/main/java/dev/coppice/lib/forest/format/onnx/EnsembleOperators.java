package dev.coppice.lib.forest.format.onnx;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Link.Kind;
import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.ModelFile.Labels;
import dev.coppice.lib.forest.format.onnx.Ensemble.Leaf;
import dev.coppice.lib.forest.format.onnx.Ensemble.Weight;
import dev.coppice.lib.table.ColumnType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the three operators that hold trees. In some corners ONNX Runtime does not do what ONNX specifies, so such a model has no
 * one right answer, and is refused.
 */
record EnsembleOperators(GraphInputs graph, Operator operator, Columns in) {
    /** By the numbers that {@code TreeEnsemble} knows them by. */
    private static final List<String> AGGREGATES = List.of("AVERAGE", "SUM", "MIN", "MAX");

    private static final List<String> TRANSFORMS = List.of("NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT");
    private static final String DISPUTED = ", on which ONNX Runtime departs from the specification";
    private static final String USE_OPERATOR =
            "Convert it with the post_transform NONE, and a Sigmoid or Softmax operator after it";

    Scores regressor() {
        return regression(
                Ensemble.ofNodeIds(operator, "target"),
                operator.text("aggregate_function", "SUM"),
                operator.text("post_transform", "NONE"));
    }

    Scores ensemble() {
        String transform = named(TRANSFORMS, operator.integer("post_transform", 0));
        // ONNX Runtime 1.24 takes each of the two for the other.
        if (link(transform) != Kind.IDENTITY) {
            throw operator.unsupported("has the post_transform " + transform + DISPUTED, USE_OPERATOR);
        }
        return regression(
                Ensemble.ofPositions(operator),
                named(AGGREGATES, operator.integer("aggregate_function", 1)),
                transform);
    }

    private static String named(List<String> names, long number) {
        return number >= 0 && number < names.size() ? names.get((int) number) : Long.toString(number);
    }

    private Scores regression(Ensemble trees, String aggregate, String transform) {
        long width = operator.integer("n_targets", 0);
        ModelErrors.requireAtMost(width, Forest.MAX_OUTPUTS, "outputs");
        if (width < 1) {
            throw operator.damaged("has no 'n_targets'");
        }
        Kind link = link(transform);
        if (width == 1 && link != Kind.IDENTITY) {
            throw operator.unsupported(
                    "has the post_transform " + transform + " for one target" + DISPUTED, USE_OPERATOR);
        }
        double factor = switch (aggregate) {
            case "SUM" -> 1;
            case "AVERAGE" -> 1.0 / Math.max(1, trees.roots().length);
            default ->
                throw operator.unsupported(
                        "has the aggregate_function " + ModelErrors.quote(aggregate), "Convert it with SUM or AVERAGE");
        };
        return scores(trees, factor, operator.optionalNumbers("base_values", (int) width), link, null);
    }

    Scores classifier() {
        Labels labels = operator.bytes("classlabels_strings").isEmpty()
                ? new Labels(
                        ColumnType.INTEGER,
                        operator.longs("classlabels_int64s").stream()
                                .map(String::valueOf)
                                .toList(),
                        0.5)
                : new Labels(ColumnType.STRING, operator.strings("classlabels_strings"), 0.5);
        int classes = labels.names().size();
        ModelErrors.requireAtMost(classes, Forest.MAX_OUTPUTS, "outputs");
        Ensemble trees = Ensemble.ofNodeIds(operator, "class");
        String transform = operator.text("post_transform", "NONE");
        Kind link = link(transform);
        if (classes > 2) {
            return scores(trees, 1, operator.optionalNumbers("base_values", classes), link, labels);
        }
        // Converters write two classes as one score, for the second class, which they file under the first.
        boolean oneScore = trees.weights().allMatch(weight -> weight.target() == 0);
        int bases = operator.numbers("base_values").length;
        if (bases > (oneScore ? 1 : 0)) {
            throw operator.unsupported(
                    "has two classes and " + bases + " base_values" + DISPUTED, "Convert it with one score for both");
        }
        if (oneScore
                && (link == Kind.SOFTMAX
                        || (link == Kind.SIGMOID && trees.weights().allMatch(weight -> weight.value() >= 0)))) {
            throw operator.unsupported(
                    "has one score for two classes and the post_transform " + transform
                            + (link == Kind.SIGMOID ? " with no negative leaf" : "") + DISPUTED,
                    USE_OPERATOR);
        }
        return scores(trees, 1, operator.optionalNumbers("base_values", oneScore ? 1 : 2), link, labels);
    }

    private Kind link(String transform) {
        return switch (transform) {
            case "NONE" -> Kind.IDENTITY;
            case "LOGISTIC" -> Kind.SIGMOID;
            case "SOFTMAX" -> Kind.SOFTMAX;
            default ->
                throw operator.unsupported(
                        "has the post_transform " + ModelErrors.quote(transform),
                        "Convert it with NONE, LOGISTIC or SOFTMAX");
        };
    }

    private Scores scores(Ensemble trees, double factor, double[] bases, Kind link, @Nullable Labels labels) {
        if (in.rank() != 2 || in.type() == ElementType.STRING) {
            throw operator.unsupported(
                    "does not take a matrix of numbers", "Convert it with the shape [None, columns]");
        }
        if (trees.weights().anyMatch(weight -> weight.target() < 0 || weight.target() >= bases.length)) {
            throw operator.damaged("has a leaf for an output that is not among its " + bases.length);
        }
        if (Arrays.stream(trees.nodes()).anyMatch(node -> node instanceof Leaf leaf && repeats(leaf.weights()))) {
            throw operator.unsupported(
                    "has a leaf with two weights for one output" + DISPUTED, "Convert it with their sum");
        }
        // Integers are compared as floats.
        Columns read =
                in.type() == ElementType.INTEGER ? new Preprocessing(graph, operator, in).cast(ElementType.FLOAT) : in;
        return new Scores(List.of(new Scores.Part(trees, read.all(), factor)), bases, link, labels);
    }

    private static boolean repeats(List<Weight> weights) {
        return weights.size() > 1
                && weights.stream().mapToInt(Weight::target).distinct().count() < weights.size();
    }
}
