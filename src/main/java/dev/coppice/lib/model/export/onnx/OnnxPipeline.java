package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.TensorProto.DataType.BOOL;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.DOUBLE;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.FLOAT;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.INT64;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.STRING;
import static dev.coppice.lib.model.export.onnx.OnnxGraph.ROWS;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.model.export.onnx.OnnxProgram.Value;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.InputRule;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A model's raw columns as the inputs of a graph, and the features that its steps make of them. */
final class OnnxPipeline {
    /** A missing string. Unicode keeps this code point from ever being a character. */
    static final String MISSING_TEXT = "\uFFFF";

    /** A missing integer or timestamp: the bits of NumPy's {@code NaT}. */
    static final long MISSING_LONG = Long.MIN_VALUE;

    private final Recipe recipe;
    private final Plan plan;

    OnnxPipeline(Recipe given) {
        recipe = new Recipe(
                new Schema(given.columns().columns().stream()
                        .map(column -> new Column(column.name(), inputType(column, given)))
                        .toList()),
                given.rename(),
                given.steps(),
                given.features(),
                null,
                given.rules());
        plan = plan(recipe.steps().size());
    }

    /** An imported model's categories that were numbers or booleans come as those, so that no text need be read. */
    private static ColumnType inputType(Column column, Recipe recipe) {
        return switch (recipe.rules()
                .getOrDefault(column.name(), InputRule.NONE)
                .spelling()) {
            case EXACT -> column.type();
            case BOOLEAN -> ColumnType.BOOLEAN;
            case NUMBER ->
                recipe.features().stream()
                                .filter(feature -> feature.name().equals(column.name()))
                                .flatMap(feature -> Objects.requireNonNull(feature.categories()).stream())
                                .allMatch(category ->
                                        Cells.text(Cells.parseDouble(category)).equals(category))
                        ? ColumnType.DOUBLE
                        : ColumnType.INTEGER;
        };
    }

    private Plan plan(int steps) {
        return new Plan(recipe.columns(), recipe.rules(), recipe.steps().subList(0, steps), new Holdout.None(), 0);
    }

    /** The raw columns that the features need. */
    Schema inputs() {
        return Program.of(recipe.features().stream().map(plan::feature).toList())
                .inputs();
    }

    /** Declares the inputs, and returns the matrix of features. */
    Tensor features(OnnxGraph graph, VocabularyStore vocabularies, Precision precision) {
        Map<String, Value> inputs = new LinkedHashMap<>();
        inputs().columns().forEach(column -> inputs.put(column.name(), input(graph, column)));
        if (inputs.isEmpty()) {
            throw refused("its features are constants");
        }
        OnnxProgram program = new OnnxProgram(inputs, vocabularies);
        List<Tensor> columns = new ArrayList<>();
        for (Feature feature : recipe.features()) {
            try {
                columns.add(program.column(plan.feature(feature)).data().asMatrix());
            } catch (OnnxProgram.Inexpressible e) {
                throw refused("for the feature '%s', %s %s, which ONNX cannot do exactly"
                        .formatted(feature.name(), step(e.node), e.getMessage()));
            }
        }
        Tensor features = graph.beside(columns);
        return precision == Precision.FLOAT64 ? features : finiteFloats(features);
    }

    private static Value input(OnnxGraph graph, Column column) {
        return switch (column.type()) {
            case DOUBLE -> Value.ofDoubles(graph.input(column.name(), DOUBLE, ROWS));
            case BOOLEAN -> {
                Tensor number = graph.input(column.name(), DOUBLE, ROWS);
                yield new Value(number.as(BOOL), number.isNaN());
            }
            case INTEGER, TIMESTAMP -> {
                Tensor number = graph.input(column.name(), INT64, ROWS);
                yield new Value(number, number.equalTo(graph.of(MISSING_LONG)));
            }
            case STRING, UNSUPPORTED -> {
                Tensor text = graph.input(column.name(), STRING, ROWS);
                yield new Value(text, text.equalTo(graph.of(MISSING_TEXT)));
            }
        };
    }

    /** As {@code FeatureEvaluator.finite}. */
    private static Tensor finiteFloats(Tensor doubles) {
        Tensor capped = doubles.above(Float.MAX_VALUE).choose(doubles.like(Float.MAX_VALUE), doubles);
        return doubles.below(-Float.MAX_VALUE)
                .choose(doubles.like(-Float.MAX_VALUE), capped)
                .as(FLOAT);
    }

    /** The first step after which some column is computed with this node. Each plan has nodes of its own. */
    private String step(Expr node) {
        List<List<Object>> wanted = outline(node);
        for (int i = 0; i < recipe.steps().size(); i++) {
            if (Program.of(plan(i + 1).columns()).nodes().stream()
                    .anyMatch(other -> other.op() == node.op() && outline(other).equals(wanted))) {
                return StepCompiler.place(recipe.steps().get(i), i);
            }
        }
        return "a step";
    }

    private static List<List<Object>> outline(Expr node) {
        return Program.of(List.of(node)).nodes().stream()
                .map(part -> Arrays.asList(part.op(), part.type(), part.value()))
                .toList();
    }

    private static CoppiceException refused(String reason) {
        return new CoppiceException(
                ErrorCode.UNSUPPORTED_MODEL,
                reason + ". Ask for pipeline=false, which gives a model that takes the features.");
    }
}
