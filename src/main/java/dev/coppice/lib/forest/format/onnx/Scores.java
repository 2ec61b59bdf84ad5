package dev.coppice.lib.forest.format.onnx;

import dev.coppice.lib.forest.Link.Kind;
import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.ModelFile.Labels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A tensor after the trees: a link of the sum of some ensembles. It follows the operators that keep it so.
 *
 * @param intercepts one for each score. Two classes may have one score, which is that of the second
 */
record Scores(
        List<Part> parts,
        double[] intercepts,
        Kind link,
        @Nullable Labels labels) implements Value {
    private static final int MAX_PARTS = 4096;

    /** An ensemble, the columns that it reads, and what its leaves are multiplied by. */
    record Part(Ensemble trees, List<Column> columns, double factor) {}

    /** {@code operator} has this among its inputs. */
    Scores apply(Operator operator) {
        return switch (operator.type()) {
            case "ZipMap" -> this;
            case "Cast" ->
                keptIf(ElementType.of(operator.integer("to", 0), "a 'Cast'").isReal(), operator);
            case "Reshape" -> keptIf(Columns.keepsRows(operator.constant(1).numbers(), columns()), operator);
            case "Flatten" -> keptIf(operator.integer("axis", 1) == 1, operator);
            case "Squeeze" -> keptIf(columns() == 1, operator);
            case "Exp" -> linked(Kind.EXP, labels == null, operator);
            case "Softplus" -> linked(Kind.SOFTPLUS, labels == null, operator);
            case "Sigmoid" -> linked(Kind.SIGMOID, true, operator);
            case "Softmax" ->
                linked(Kind.SOFTMAX, intercepts.length > 1 && Math.abs(operator.integer("axis", 1)) == 1, operator);
            case "Mul" -> times(scalar(operator, operator.input(0) instanceof Scores ? 1 : 0), operator);
            case "Div" -> times(1 / scalar(operator, 1), operator);
            case "Add", "Sum" -> sum(operator);
            default -> throw cannotFollow(operator);
        };
    }

    private int columns() {
        return labels == null ? intercepts.length : labels.names().size();
    }

    private Scores keptIf(boolean harmless, Operator operator) {
        if (!harmless) {
            throw cannotFollow(operator);
        }
        return this;
    }

    private Scores linked(Kind kind, boolean fits, Operator operator) {
        keptIf(fits && link == Kind.IDENTITY, operator);
        return new Scores(parts, intercepts, kind, labels);
    }

    private static double scalar(Operator operator, int place) {
        double[] numbers = operator.constant(place).numbers();
        if (numbers.length != 1) {
            throw cannotFollow(operator);
        }
        return numbers[0];
    }

    private Scores times(double factor, Operator operator) {
        if (factor == 1) {
            return this;
        }
        if (link == Kind.EXP && factor > 0) {
            return with(parts, i -> intercepts[i] + Math.log(factor));
        }
        keptIf(link == Kind.IDENTITY && (labels == null || factor > 0), operator);
        return with(
                parts.stream()
                        .map(part -> new Part(part.trees(), part.columns(), part.factor() * factor))
                        .toList(),
                i -> intercepts[i] * factor);
    }

    private Scores sum(Operator operator) {
        List<Part> all = new ArrayList<>();
        double[] sums = new double[intercepts.length];
        for (Value input : operator.inputs()) {
            double[] terms = switch (input) {
                case Scores other
                when other.link == Kind.IDENTITY && other.labels == null && other.columns() == sums.length -> {
                    all.addAll(other.parts);
                    yield other.intercepts;
                }
                case Constant constant when constant.isOneRow() -> constant.numbers();
                default -> throw cannotFollow(operator);
            };
            keptIf(terms.length == 1 || terms.length == sums.length, operator);
            ModelErrors.requireAtMost(all.size(), MAX_PARTS, "ensembles in one sum");
            Arrays.setAll(sums, i -> sums[i] + terms[i % terms.length]);
        }
        return with(all, i -> sums[i]);
    }

    private Scores with(List<Part> changed, IntToDoubleFunction intercept) {
        double[] numbers = new double[intercepts.length];
        Arrays.setAll(numbers, intercept);
        return new Scores(changed, numbers, link, labels);
    }

    private static RuntimeException cannotFollow(Operator operator) {
        return operator.unsupported(
                "changes the trees' scores in a way that cannot be folded into them",
                "Convert a model whose outputs are its trees' sums, or a sigmoid, softmax or exponential of those");
    }
}
