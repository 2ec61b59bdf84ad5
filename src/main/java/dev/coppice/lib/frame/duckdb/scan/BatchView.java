package dev.coppice.lib.frame.duckdb.scan;

import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.frame.RowScan;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.Iterator;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Batches as a relation that one query can read. DuckDB's threads ask for them, one at a time. */
public final class BatchView implements AutoCloseable {
    private final StreamedView view;
    private final Schema schema;

    /** No batch is empty. */
    public BatchView(DuckDb db, Schema schema, Iterator<Batch> batches) {
        this.schema = schema;
        view = new StreamedView(db, schema, new Batches(batches));
    }

    /** {@code names} gives each column's name by its place. Timestamps are BIGINT. */
    public String relation(IntFunction<String> names) {
        return IntStream.range(0, schema.size())
                .mapToObj(i -> (schema.columns().get(i).type() == ColumnType.TIMESTAMP
                                ? "epoch_us(" + SplitSql.column(i) + ")"
                                : SplitSql.column(i))
                        + " AS " + names.apply(i))
                .collect(Collectors.joining(", ", "(SELECT ", " FROM " + view.name() + ")"));
    }

    @Override
    public void close() {
        view.close();
    }

    private static final class Batches implements RowScan<ArrowBatch> {
        private final Iterator<Batch> batches;
        private long given;
        private long limit = Long.MAX_VALUE;

        Batches(Iterator<Batch> batches) {
            this.batches = batches;
        }

        @Override
        public @Nullable Rows<ArrowBatch> next() {
            if (given >= limit || !batches.hasNext()) {
                return null;
            }
            Batch batch = batches.next();
            int count = (int) Math.min(batch.rows(), limit - given);
            given += count;
            return new Rows<>(
                    ArrowBatch.of(batch.slice(0, count)),
                    0,
                    given - count,
                    IntStream.range(0, count).toArray());
        }

        @Override
        public void stopAfter(long goodRows) {
            limit = goodRows;
        }

        @Override
        public long rows() {
            return given;
        }

        @Override
        public ReadReport report() {
            return ReadReport.NONE;
        }

        @Override
        public void close() {}
    }
}
