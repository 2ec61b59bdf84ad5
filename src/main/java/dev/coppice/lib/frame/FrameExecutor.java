package dev.coppice.lib.frame;

import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.table.Batch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs a pipeline over files in bounded memory. Every executor gives the same rows, in the splits' order. */
public interface FrameExecutor extends AutoCloseable {
    /**
     * How often each value of the output columns occurs among the kept rows, keyed by the names given. It gives up on
     * a column with more than {@code limit} distinct values, and stops reading once it has given up on all.
     */
    Map<String, ValueCounts> count(Scan scan, List<String> columns, int limit);

    /** The rows to train and validate on, from one pass. The caller closes them, before it closes this executor. */
    PreparedRows prepare(Scan scan, List<Feature> features, Label label);

    /** Writes the held-out rows as they were read, with every supported raw column, and returns their number. */
    long writeHeldOut(Scan scan, Path parquetFile);

    /** Writes the kept rows as Parquet. Parts are numbered from 0, in the rows' order. */
    WrittenRows write(Scan scan, Export export, FileSink sink);

    /** Has the scorer score the held-out rows, as {@link Plan#heldOutExample} describes them, and drops its outputs. */
    void scoreHeldOut(Scan scan, Scorer scorer);

    /** Gives the consumer some nodes of the scan's plan on the host, for the rows where the condition is true, in order. */
    ReadReport compute(Scan scan, List<Expr> results, Expr condition, Consumer<Batch> consumer);

    Fitter fitter();

    TableOperator tables();

    /** The kept rows after the steps, on the host. A column of an unsupported type is all missing. */
    void rows(Scan scan, Consumer<Batch> consumer);

    @Override
    void close();
}
