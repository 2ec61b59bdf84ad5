package dev.coppice.executor.training;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.executor.TaskContext;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.PreparedRows;
import dev.coppice.lib.frame.RowCounts;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.OutputSpec;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.training.ParentVersion;
import dev.coppice.messages.training.TrainRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A worker's rows, ready for training. Closing it frees them and their executor. */
public final class WorkerRows implements AutoCloseable {
    /**
     * {@code parent} is the version that is continued, and {@code heldOutFolder} is where held-out rows are written if
     * they are wanted. {@code workFolder} is shared by the workers, and deleted when the job ends.
     */
    public record Input(
            TrainingScans share,
            TrainingSetup setup,
            Label label,
            OutputSpec outputs,
            @Nullable ParentVersion parent,
            TrainRequest.OnMissingLabel onMissingLabel,
            @Nullable Location heldOutFolder,
            Location workFolder) {}

    private final Input input;
    private final TaskContext context;

    /** The rows of the training dataset, then of any validation dataset, and last of any test dataset. */
    private final List<PreparedRows> prepared = new ArrayList<>();

    /** A ranker's parts once their groups are together, which then stand for the prepared ones. */
    private final Map<String, GroupExchange.Grouped> grouped = new HashMap<>();

    private @Nullable GroupExchange exchange;
    private @Nullable FrameExecutor executor;

    WorkerRows(Input input, TaskContext context) {
        this.input = input;
        this.context = context;
    }

    void prepare() {
        try {
            FrameExecutor opened = context.executor(input.setup().device());
            executor = opened;
            if (input.heldOutFolder() != null) {
                saveHeldOut(opened, input.heldOutFolder());
            }
            for (Scan scan : input.share().scansWithTest()) {
                prepared.add(opened.prepare(scan, input.setup().features(), input.label()));
            }
            // From here on the files may change, since their rows are not read again.
            context.storage().verifyLeased();
        } catch (RuntimeException | Error e) {
            // The others would otherwise finish their own ETL before they heard of it.
            context.fail(e);
            throw e;
        }
    }

    private void saveHeldOut(FrameExecutor opened, Location folder) {
        Path file = Path.of(context.share().scratchDir(), UUID.randomUUID() + ".parquet");
        try {
            try {
                if (opened.writeHeldOut(input.share().train(), file) > 0) {
                    try (InputStream content = Files.newInputStream(file)) {
                        context.storage().write(folder.child("part-%05d.parquet".formatted(context.rank())), content);
                    }
                }
            } finally {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw new CoppiceException(ErrorCode.STORAGE_FAILED, "Cannot save the held-out rows: " + e, e);
        }
    }

    /** The counts over all workers. Where they allow no training, every worker fails alike. */
    Provenance.Rows count(Collective workers) {
        RowCounts own = prepared.getFirst().counts();
        long unlabelled = prepared.stream()
                .mapToLong(rows -> rows.counts().missingLabel())
                .sum();
        long[] sums = Arrays.stream(workers.sum(
                        (double) own.read(),
                        (double) own.kept(),
                        (double) own.train(),
                        (double) heldOut().counts().validation(),
                        (double) prepared.getLast().counts().validation(),
                        (double) unlabelled))
                .mapToLong(sum -> (long) sum)
                .toArray();
        Provenance.Rows rows = new Provenance.Rows(
                sums[0], sums[1], sums[2], sums[3], input.share().test() == null ? null : sums[4], sums[5]);
        check(rows);
        return rows;
    }

    private void check(Provenance.Rows rows) {
        if (rows.missingLabel() > 0 && input.onMissingLabel() == TrainRequest.OnMissingLabel.FAIL) {
            throw invalid("the label '%s' is missing in %d row(s)%s. Set 'onMissingLabel' to 'drop' to leave them out."
                    .formatted(
                            String.join("' or '", input.label().columns()),
                            rows.missingLabel(),
                            rows.test() == null ? "" : ", counting the test dataset's"));
        }
        if (rows.train() == 0) {
            throw invalid("no row is left to train on: %d were read, %d passed the steps, and %d were held out."
                    .formatted(rows.read(), rows.kept(), rows.validation()));
        }
        if (rows.test() != null && rows.test() == 0) {
            throw invalid("no row of the test dataset passes the steps, which apply to it too.");
        }
        Holdout holdout = input.share().train().holdout();
        boolean chosen = input.share().validation() != null
                || !(holdout instanceof Holdout.None || holdout instanceof Holdout.Fraction);
        // With no holdout, only trials that are dealt into folds stop early.
        boolean needed = holdout instanceof Holdout.Fraction
                && (input.setup().earlyStoppingRounds() > 0 || input.heldOutFolder() != null);
        if (rows.validation() == 0 && (chosen || needed)) {
            throw invalid("'validation' gives no rows. Widen it, or set its 'fraction' to 0 to train without any.");
        }
    }

    /** Brings each group's rows together. Every worker calls it. */
    void regroup(Provenance.Rows all, Collective workers) {
        GroupExchange opened = new GroupExchange(input, context, workers);
        exchange = opened;
        parts(all).forEach((part, blocks) -> grouped.put(part, opened.regroup(blocks)));
    }

    /** This worker's training and validation rows. */
    long ownRows() {
        return ownTrainingRows() + rows("validation", heldOut().counts().validation());
    }

    long ownTrainingRows() {
        return rows("train", prepared.getFirst().counts().train());
    }

    Blocks train() {
        return blocks("train", prepared.getFirst().train());
    }

    Blocks validation() {
        return blocks("validation", heldOut().validation());
    }

    private long rows(String part, long read) {
        GroupExchange.Grouped moved = grouped.get(part);
        return moved == null ? read : moved.rows();
    }

    private Blocks blocks(String part, Blocks read) {
        GroupExchange.Grouped moved = grouped.get(part);
        return moved == null ? read : moved.blocks();
    }

    private PreparedRows heldOut() {
        return prepared.get(input.share().validation() == null ? 0 : 1);
    }

    /** The parts that the job has rows of, by their names in its result. */
    Map<String, Blocks> parts(Provenance.Rows all) {
        Map<String, Blocks> parts = new LinkedHashMap<>();
        parts.put("train", train());
        if (all.validation() > 0) {
            parts.put("validation", validation());
        }
        if (all.test() != null) {
            parts.put("test", blocks("test", prepared.getLast().validation()));
        }
        return parts;
    }

    /** Of all the datasets, but for what the steps dropped, which is of the training dataset. */
    ReadReport report() {
        return prepared.stream()
                .map(rows -> rows.counts().report().withDropped(List.of()))
                .reduce(ReadReport.NONE, ReadReport::plus)
                .withDropped(prepared.getFirst().counts().report().dropped());
    }

    private static CoppiceException invalid(String reason) {
        return invalidData("Cannot train: " + reason);
    }

    @Override
    public void close() {
        if (exchange != null) {
            exchange.close();
        }
        prepared.forEach(PreparedRows::close);
        if (executor != null) {
            executor.close();
        }
    }
}
