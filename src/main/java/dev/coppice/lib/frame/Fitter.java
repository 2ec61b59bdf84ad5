package dev.coppice.lib.frame;

import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.table.Batch;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Learns the statistics of fitted steps. The fits come from the scan's own plan, and answers are in their order. */
public interface Fitter {
    /** Fits in one step, on a worker that has all the rows. Vocabularies are left in {@code files}. */
    List<Summary> fit(Scan scan, List<Fit> fits, ScratchFiles files);

    /**
     * For a worker that has some of the rows. It gives each fit's moments, or {@link Summary.Moments#NONE} for a
     * counted one, whose values and counts go to the sink as blocks, with the fit's index as their part.
     */
    List<Summary.Moments> tally(Scan scan, List<Fit> fits, FileSink counts);

    /** Finishes a counted fit from every worker's blocks. */
    Summary summarize(Fit fit, List<Path> counts, ScratchFiles files);

    /** Gives the sink each keyed fit's groups as blocks, with its index as their part. A group may be in several. */
    ReadReport group(Scan scan, List<KeyedFit> fits, FileSink blocks);

    /**
     * Folds a keyed fit's blocks into one row for each value of the grouped columns in {@code by}. A row has those and
     * then the folded columns, and the rows are sorted, with missing values first.
     */
    void merge(TableOperation.Aggregate groups, List<Path> blocks, List<Integer> by, Consumer<Batch> consumer);
}
