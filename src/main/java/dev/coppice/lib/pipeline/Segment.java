package dev.coppice.lib.pipeline;

import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.pipeline.table.TablePlan;
import dev.coppice.lib.pipeline.table.UnionPlan;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Steps that one pass over a table can run: some that work row by row, and then perhaps one whole-table step.
 *
 * @param first the first step's index in the whole list
 */
public record Segment(int first, List<Step> steps, Step.@Nullable WholeTable last) {
    /** Cuts steps into at least one segment. Only the last may lack a whole-table step. */
    public static List<Segment> of(List<Step> steps) {
        List<Segment> segments = new ArrayList<>();
        int first = 0;
        boolean ordered = true;
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i) instanceof Step.WholeTable last) {
                segments.add(
                        new Segment(first, List.copyOf(steps.subList(first, i)), ordered ? last : withoutOrder(last)));
                ordered &= last instanceof Step.Sort
                        || last instanceof Step.Union
                        || (last instanceof Step.Shuffle && segments.size() == 1);
                first = i + 1;
            }
        }
        if (first < steps.size() || segments.isEmpty()) {
            segments.add(new Segment(first, List.copyOf(steps.subList(first, steps.size())), null));
        }
        return segments;
    }

    /** The step for rows whose order depends on the workers and the device, and so must not break a window's ties. */
    private static Step.WholeTable withoutOrder(Step.WholeTable step) {
        return step instanceof Step.Window window
                ? new Step.Window(window.keys(), window.orderBy(), window.descending(), window.columns(), true)
                : step;
    }

    /** Checks steps of every kind, and gives the columns that come of them. {@code datasets} finds another dataset's. */
    public static Schema output(Schema input, List<Step> steps, Function<String, Schema> datasets) {
        Schema schema = input;
        for (Segment segment : of(steps)) {
            schema = segment.output(schema, datasets);
        }
        return schema;
    }

    private Schema output(Schema input, Function<String, Schema> datasets) {
        if (last != null && !(last instanceof Step.Union)) {
            Schema joined = last instanceof Step.Join join ? datasets.apply(join.dataset()) : null;
            return new TablePlan(input, steps, last, joined, first).operation().output();
        }
        Schema own = new Plan(input, steps, new Holdout.None(), first).output();
        if (last instanceof Step.Union union) {
            List<Schema> tables = Stream.concat(
                            Stream.of(own), union.datasets().stream().map(datasets))
                    .toList();
            return new UnionPlan(union, tables, StepCompiler.place(union, first + steps.size())).output();
        }
        return own;
    }

    /** The datasets that some steps join or unite. */
    public static List<String> joined(List<Step> steps) {
        return steps.stream()
                .flatMap(step -> step instanceof Step.WholeTable whole ? whole.datasets().stream() : Stream.empty())
                .distinct()
                .toList();
    }
}
