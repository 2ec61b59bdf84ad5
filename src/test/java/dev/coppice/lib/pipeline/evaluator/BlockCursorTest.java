package dev.coppice.lib.pipeline.evaluator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.PipelineConformance;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Values;
import java.util.List;
import java.util.stream.Stream;

/** In every case of the suite, blocks give the bits that single rows do. */
class BlockCursorTest extends PipelineConformance {
    @Override
    protected List<List<String>> run(Batch input, List<Step> steps) {
        Plan plan = Plan.compile(input.schema(), steps, new Holdout.None());
        List<Expr> results =
                Stream.concat(plan.columns().stream(), Stream.of(plan.kept())).toList();
        Evaluator evaluator = new Evaluator(Program.of(results));
        List<Values> expected = evaluator.run(input, 0, row -> row);
        BlockCursor cursor = evaluator.blocks(input);
        int first = 0;
        while (first < input.rows()) {
            // Short blocks, so that each finds what the last one left.
            int rows = cursor.evaluate(first, Math.min(input.rows(), first + 3));
            for (int i = 0; i < results.size() * rows; i++) {
                assertThat(value(cursor.result(i / rows), i % rows))
                        .isEqualTo(value(expected.get(i / rows), first + i % rows));
            }
            first += rows;
        }
        return Tables.evaluate(input, steps);
    }

    private static Object value(Values values, int row) {
        return values.isMissing(row)
                ? null
                : switch (values) {
                    case Values.Doubles doubles -> Double.doubleToRawLongBits(doubles.values()[row]);
                    case Values.Longs longs -> longs.values()[row];
                    case Values.Strings strings -> strings.values()[row];
                };
    }
}
