package dev.coppice.lib.pipeline.expression;

import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Several filters as one condition, which still tells them apart. An executor that selects rows by such a condition
 * counts, in the same pass, how many each filter was the first to drop.
 *
 * @param passed an integer, never missing: how many of the filters a row passes before it fails one
 */
public record FilterChain(Expr passed, int filters) {
    /** The condition that two or more filters are all true: an {@link Op#AND} whose value is the chain. */
    public static Expr of(Graph g, List<Expr> filters) {
        List<Expr> failed = filters.stream()
                .map(filter -> g.not(g.coalesce(filter, g.of(false))))
                .toList();
        List<Expr> counts =
                LongStream.rangeClosed(0, filters.size()).mapToObj(g::of).toList();
        int half = filters.size() / 2;
        return g.call(
                Op.AND,
                filters.getFirst().type(),
                List.of(
                        Graph.balanced(filters.subList(0, half), g::and),
                        Graph.balanced(filters.subList(half, filters.size()), g::and)),
                new FilterChain(Predicates.firstTrue(g, failed, counts), filters.size()));
    }

    public static Optional<FilterChain> in(Expr condition) {
        return condition.value() instanceof FilterChain chain ? Optional.of(chain) : Optional.empty();
    }
}
