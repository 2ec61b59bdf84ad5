package dev.coppice.executor.transform;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import java.util.Arrays;
import java.util.List;

/** Guesses, from a worker's first rows, how many partitions its share of a whole-table step would fill. */
public record PartitionEstimateTask() implements Task<TableShare, Double> {
    /** Only the last side is held whole. Its stored size says nothing, since a dictionary can shrink strings without limit. */
    @Override
    public Double run(TableShare share, TaskContext context) {
        TableOperation operation = share.plan().operation();
        TableOperation.Side held = operation.sides().getLast();
        Scan scan = share.scans().getLast();
        List<Expr> texts = held.columns().stream()
                .filter(column -> column.type() == ColumnType.STRING)
                .toList();
        double[] textBytes = {Long.BYTES * (double) texts.size()};
        try (FrameExecutor executor = context.executor(share.device())) {
            if (!texts.isEmpty()) {
                executor.tables().peek(scan, texts, held.kept(), batch -> {
                    textBytes[0] += (double) textBytes(batch) / batch.rows();
                    return false;
                });
            }
            double rowBytes =
                    textBytes[0] + Long.BYTES * (double) (held.columns().size() - texts.size());
            return scan.estimatedRows() / executor.tables().partitionRows(operation, rowBytes, textBytes[0]);
        }
    }

    private static long textBytes(Batch batch) {
        return batch.columns().stream()
                .flatMap(values -> Arrays.stream(((Values.Strings) values).values(), 0, batch.rows()))
                .mapToLong(text -> text == null ? 0 : text.getBytes(UTF_8).length)
                .sum();
    }
}
