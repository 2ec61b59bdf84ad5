package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.Table;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/** Reads what a {@link BlockWriter} or DuckDB wrote, with as many blocks under way as the budget has lanes. */
final class BlockReader {
    private BlockReader() {}

    /** Lends {@code action} each block, in order. */
    static void read(List<Path> blocks, ProgramRunner passes, Consumer<Table> action) {
        Iterator<Path> unread = blocks.iterator();
        Deque<PrefetchedTables> ahead = new ArrayDeque<>();
        try {
            while (unread.hasNext() || !ahead.isEmpty()) {
                passes.throwIfCancelled();
                while (unread.hasNext() && ahead.size() < passes.budget().lanes()) {
                    Path block = unread.next();
                    ahead.add(new PrefetchedTables(more -> {
                        var _ = more.test(Table.readParquet(block.toFile()));
                    }));
                }
                try (PrefetchedTables next = ahead.removeFirst()) {
                    next.drain(table -> {
                        try (table) {
                            action.accept(table);
                        }
                        return true;
                    });
                }
            }
        } finally {
            ahead.forEach(PrefetchedTables::close);
        }
    }
}
