package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.TensorProto.DataType.BOOL;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.DOUBLE;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.INT64;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.STRING;
import static dev.coppice.lib.model.export.onnx.OnnxGraph.ROWS;
import static dev.coppice.lib.pipeline.Tables.batch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.model.export.onnx.OnnxProgram.Value;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.PipelineConformance;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.pipeline.evaluator.Evaluator;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The executors' conformance suite, in ONNX Runtime. A column that the export refuses is left to the JVM. */
@Tag("slow")
class OnnxProgramTest extends PipelineConformance {
    private static final Set<Op> INEXPRESSIBLE = EnumSet.of(
            Op.DOUBLE_TEXT,
            Op.TIMESTAMP_TEXT,
            Op.PARSE_TIMESTAMP,
            Op.LENGTH,
            Op.SLICE,
            Op.LOWER,
            Op.UPPER,
            Op.SPLIT_PART,
            Op.REGEXP_EXTRACT,
            Op.TEXT_HASH,
            Op.ROW,
            Op.FILE_KEY);

    /** The runtime's Java binding garbles a code point of four bytes, so the suite's one travels as this. */
    private static final String EMOJI = "\uE000";

    private int refused;

    @Override
    protected List<List<String>> run(Batch input, List<Step> steps) {
        Plan plan = Plan.compile(input.schema(), steps, new Holdout.None());
        List<Expr> results = new ArrayList<>(plan.columns());
        results.add(plan.kept());
        List<Values> columns = run(input, results);
        List<List<String>> cells =
                Tables.cells(new Batch(plan.output(), columns.subList(0, results.size() - 1), input.rows()));
        return IntStream.range(0, input.rows())
                .filter(row -> "true".equals(Cells.text(columns.getLast(), ColumnType.BOOLEAN, row)))
                .mapToObj(cells::get)
                .toList();
    }

    private List<Values> run(Batch input, Iterable<Expr> results) {
        OnnxGraph graph = new OnnxGraph();
        Map<String, Object> feed = OnnxRuntime.inputs(input);
        OnnxProgram program = new OnnxProgram(inputs(graph, input, feed), VocabularyStore.inMemory());
        Map<Expr, List<String>> outputs = new HashMap<>();
        for (Expr result : results) {
            try {
                Value value = program.column(result);
                Tensor data = value.data().type() == BOOL ? value.data().as(INT64) : value.data();
                outputs.put(
                        result,
                        List.of(graph.output("data", data, ROWS), graph.output("missing", value.missing(), ROWS)));
            } catch (OnnxProgram.Inexpressible e) {
                refused++;
                assertThat(Program.of(List.of(e.node)).nodes())
                        .anyMatch(node -> INEXPRESSIBLE.contains(node.op()) || ordersStrings(node));
            }
        }
        Map<String, Object> answers = outputs.isEmpty()
                ? Map.of()
                : OnnxRuntime.run(graph.model("test").build(), feed);
        List<Values> columns = new ArrayList<>();
        for (Expr result : results) {
            List<String> names = outputs.get(result);
            columns.add(
                    names == null
                            ? new Evaluator(Program.of(List.of(result)))
                                    .run(input, 0, row -> row)
                                    .getFirst()
                            : values(answers.get(names.getFirst()), (boolean[]) answers.get(names.getLast())));
        }
        return columns;
    }

    private static boolean ordersStrings(Expr node) {
        return (node.op() == Op.LESS || node.op() == Op.LESS_OR_EQUAL)
                && node.arg(0).type() == ColumnType.STRING;
    }

    /** Each column has a mask of its own, since the suite uses the integer that an export takes for missing. */
    private static Map<String, Value> inputs(OnnxGraph graph, Batch input, Map<String, Object> feed) {
        Map<String, Value> inputs = new LinkedHashMap<>();
        for (String name : input.schema().names()) {
            int column = input.schema().indexOf(name);
            boolean[] missing = new boolean[input.rows()];
            IntStream.range(0, input.rows())
                    .forEach(row -> missing[row] = input.columns().get(column).isMissing(row));
            feed.put(name + "?", missing);
            if (feed.get(name) instanceof String[] texts) {
                Arrays.setAll(texts, row -> texts[row].replace("😀", EMOJI));
            }
            Tensor data = switch (input.schema().columns().get(column).type()) {
                case DOUBLE -> graph.input(name, DOUBLE, ROWS);
                case BOOLEAN -> graph.input(name, DOUBLE, ROWS).as(BOOL);
                case INTEGER, TIMESTAMP -> graph.input(name, INT64, ROWS);
                case STRING, UNSUPPORTED -> graph.input(name, STRING, ROWS);
            };
            inputs.put(name, new Value(data, graph.input(name + "?", BOOL, ROWS)));
        }
        return inputs;
    }

    private static Values values(Object data, boolean[] missing) {
        return switch (data) {
            case double[] doubles -> new Values.Doubles(doubles);
            case long[] longs -> new Values.Longs(longs, missing);
            default -> {
                String[] strings = (String[]) data;
                Arrays.setAll(strings, row -> missing[row] ? null : strings[row].replace(EMOJI, "😀"));
                yield new Values.Strings(strings);
            }
        };
    }

    @Test
    void textIsTrimmedComparedAndReadWithoutARefusal() {
        String texts = "?;; ;   ;a;  A  b  ;É ;İ;K;\u212A;line\nbreak;.*;TRUE; no ;-0;+12;9223372036854775807;"
                + "9223372036854775808;-9223372036854775808;-0009223372036854775809;1.;.;1e;-INF;nan;0x10;1e-300";
        Batch input = batch("s string", texts.split(";", -1));
        for (String expression : List.of(
                "trim(s) || '|'",
                "lower(trim(s)) = 'é'",
                "trim(lower(s)) IN ('a  b', 'i', 'k', 'K', '', '.*', 'x', 'y')",
                "coalesce(lower(s), 'a') = 'a'",
                "s ILIKE '%K'",
                "replace(s, ' ', '_ _')",
                "s LIKE 'line_break'",
                "CAST(s AS boolean)",
                "CAST(s AS integer)",
                "CAST(s AS double)")) {
            List<Step> steps = List.of(new Step.Derive(Map.of("e", expression)));
            assertThat(run(input, steps)).as(expression).isEqualTo(Tables.evaluate(input, steps));
        }
        assertThat(refused).isZero();
    }

    @Test
    void anglesAreWithinFourUlpEvenNearTheMultiplesOfPi() {
        Random random = new Random(7);
        List<String> values = DoubleStream.concat(
                        IntStream.range(0, 500).mapToDouble(i -> random.nextInt(1 << (i % 26)) * Math.PI / 2),
                        IntStream.range(0, 4000).mapToDouble(i -> Math.scalb(random.nextDouble(-1, 1), i % 12 * 3 - 9)))
                .mapToObj(Cells::text)
                .toList();
        Batch input = batch("x double", values);
        for (String function : List.of("sin", "cos", "tan", "asin", "acos", "atan")) {
            List<Step> steps = List.of(new Step.Derive(Map.of("x", function + "(x)")));
            List<String> expected = Tables.lines(Tables.evaluate(input, steps));
            List<String> actual = Tables.lines(run(input, steps));
            assertThat(IntStream.range(0, values.size())
                            .filter(row -> {
                                double wanted = Cells.parseDouble(expected.get(row));
                                return !actual.get(row).equals(expected.get(row))
                                        && !(Math.abs(Cells.parseDouble(actual.get(row)) - wanted)
                                                <= 4 * Math.ulp(wanted));
                            })
                            .mapToObj(values::get))
                    .as(function)
                    .isEmpty();
        }
        assertThat(refused).isZero();
    }
}
