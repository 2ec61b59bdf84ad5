package dev.coppice.lib.pipeline.steps;

import dev.coppice.lib.pipeline.DroppedRows;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.FilterChain;
import dev.coppice.lib.pipeline.expression.Graph;
import java.util.ArrayList;
import java.util.List;

/** The conditions of the steps that drop rows, in order, and how a pass's counts go back to those steps. */
public final class StepFilters {
    /** {@code place} is its place in {@code tests}, or -1 if it can drop no row. */
    private record Filter(int step, String type, int place) {}

    private final Graph g;
    private final List<Filter> filters = new ArrayList<>();
    private final List<Expr> tests = new ArrayList<>();

    StepFilters(Graph g) {
        this.g = g;
    }

    void add(int index, Step step, Expr condition) {
        boolean matters = matters(condition);
        filters.add(new Filter(index, StepFormats.key(step), matters ? tests.size() : -1));
        if (matters) {
            tests.add(condition);
        }
    }

    /** A constant among the tests is never true, so no row gets past it. */
    private boolean matters(Expr condition) {
        return !condition.isTrue() && (tests.isEmpty() || !tests.getLast().isLiteral());
    }

    /** True for the rows that pass every step, and then {@code last}. */
    public Expr all(Expr last) {
        List<Expr> all = new ArrayList<>(tests);
        if (matters(last)) {
            all.add(last);
        }
        return all.isEmpty() ? g.of(true) : all.size() == 1 ? all.getFirst() : FilterChain.of(g, all);
    }

    /**
     * What each step dropped in a pass that selected by {@link #all}.
     *
     * @param counts those of the pass's {@link FilterChain}. One filter needs none, since it dropped all that was not kept
     */
    public List<DroppedRows> dropped(long read, long kept, List<Long> counts) {
        return filters.stream()
                .map(filter -> new DroppedRows(
                        filter.step,
                        filter.type,
                        filter.place < 0 ? 0 : counts.isEmpty() ? alone(read - kept) : counts.get(filter.place)))
                .toList();
    }

    private long alone(long rows) {
        if (tests.size() > 1 && rows > 0) {
            throw new IllegalStateException("A pass did not count the rows that each of its filters dropped");
        }
        return rows;
    }
}
