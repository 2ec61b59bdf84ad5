package dev.coppice.lib.frame;

import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.table.Batch;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs whole-table steps. One worker can {@link #run} one. Several each {@link #scatter} their rows into blocks, which
 * are Parquet files, and then {@link #gather} the blocks of their own partitions.
 */
public interface TableOperator {
    /** The rows that a partition should stay under, if each decodes to {@code rowBytes}, {@code textBytes} of them in strings. */
    double partitionRows(TableOperation operation, double rowBytes, double textBytes);

    /** Gives {@code more} some nodes of the scan's plan, in the rows where the condition is true, until it says false. */
    void peek(Scan scan, List<Expr> results, Expr condition, Predicate<Batch> more);

    /** Takes a scan for each side. It writes at least one file, and a sort's parts are numbered in order. */
    TableStepOutcome run(TableOperation operation, List<Scan> scans, FileSink sink);

    /**
     * Gives the sink any number of blocks for each partition, which is their part. It counts the rows that were kept.
     *
     * @param range a row's partition, or null to hash its keys
     */
    WrittenRows scatter(
            TableOperation operation, int side, Scan scan, int partitions, @Nullable Expr range, FileSink blocks);

    /** As {@link #run}, from one partition's blocks of each side, which one kind of operator wrote. */
    TableStepOutcome gather(TableOperation operation, List<List<Path>> blocks, FileSink sink);
}
