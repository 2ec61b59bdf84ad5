package dev.coppice.executor.scoring;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Scorer;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.Reasons;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.table.Column;
import dev.coppice.messages.scoring.Explain;
import dev.coppice.messages.scoring.ScoreColumns;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows each row's predictions with its SHAP values or its strongest reasons, in the order of {@link ScoreColumns}.
 * It works on the host, a slice of a block at a time, so its memory depends on neither the block nor the model's width.
 */
final class ExplainingScorer implements Scorer {
    /** The SHAP values of a slice on the CPU, where every thread has one: 4 MiB. */
    private static final int CPU_SLICE_VALUES = 1 << 19;

    /** On a GPU one thread scores, and a slice must have rows enough to keep the device busy: 32 MiB. */
    private static final int GPU_SLICE_VALUES = 1 << 22;

    /** Keeps the slices of a narrow model short too, since a cancellation is seen only between them. */
    private static final int MAX_SLICE_ROWS = 1 << 15;

    private final ModelScorer scorer;
    private final Device device;
    private final Runnable throwIfCancelled;
    private final List<Column> columns;
    private final List<String> features;
    private final int margins;
    private final int sliceRows;

    /** Null where every SHAP value is written. */
    private final @Nullable Reasons reasons;

    /** {@code scorer} is that of {@code model}, which must be a forest, and stays the caller's to close. */
    ExplainingScorer(ModelScorer scorer, Model model, Explain explain, Device device, Runnable throwIfCancelled) {
        this.scorer = scorer;
        this.device = device;
        this.throwIfCancelled = throwIfCancelled;
        columns = Stream.concat(scorer.outputs().stream(), ScoreColumns.explanation(model, explain).stream())
                .toList();
        features = model.manifest().features().stream().map(Feature::name).toList();
        margins = model.width(Output.MARGIN);
        int values = device == Device.CUDA ? GPU_SLICE_VALUES : CPU_SLICE_VALUES;
        sliceRows = Math.clamp(values / ScoreColumns.contributions(model), 1, MAX_SLICE_ROWS);
        reasons = explain instanceof Explain.Top(int top) ? new Reasons(model, top) : null;
    }

    @Override
    public Recipe recipe() {
        return scorer.recipe();
    }

    @Override
    public Precision precision() {
        return scorer.precision();
    }

    @Override
    public List<Column> outputs() {
        return columns;
    }

    @Override
    public List<String> dictionary() {
        return reasons == null ? List.of() : features;
    }

    @Override
    public void score(Block rows, long outputs) {
        Matrix all = scorer.at(outputs, rows.rows(), columns.size());
        for (int from = 0; from < rows.rows(); from += sliceRows) {
            throwIfCancelled.run();
            int count = Math.min(sliceRows, rows.rows() - from);
            Block slice =
                    rows.slice(from, count, (long) features.size() * precision().bytes());
            Matrix inputs = scorer.at(slice.features(), count, features.size());
            Matrix out = all.slice(from, count);
            if (device == Device.CUDA) {
                Matrix staged = Matrix.allocate(precision(), count, columns.size());
                fill(staged, ModelScorer.onHost(inputs), slice);
                Gpu.get().copyToDevice(staged.data(), out.data().address());
            } else {
                fill(out, inputs, slice);
            }
        }
    }

    /** {@code out} and {@code inputs}, which are the features of {@code rows}, lie on the host. */
    private void fill(Matrix out, Matrix inputs, Block rows) {
        Matrix values = scorer.predictFromHost(inputs, rows);
        Matrix contributions = Matrix.of(scorer.explain(inputs), rows.rows() * margins, features.size() + 1);
        for (int row = 0; row < rows.rows(); row++) {
            int column = copy(values, row, out, row, 0);
            if (reasons == null) {
                for (int margin = 0; margin < margins; margin++) {
                    column = copy(contributions, row * margins + margin, out, row, column);
                }
                continue;
            }
            for (int list = 0; list < reasons.lists(); list++) {
                int line = row * margins + (reasons.multiclass() ? reasons.predictedClass(values, row) : list);
                for (int feature : reasons.strongest(contributions, line)) {
                    out.set(row, column++, feature);
                    out.set(row, column++, contributions.get(line, feature));
                }
            }
        }
    }

    /** Copies a line into a row of {@code out} from {@code column} on, and gives the column after it. */
    private static int copy(Matrix from, int line, Matrix out, int row, int column) {
        for (int i = 0; i < from.columns(); i++) {
            out.set(row, column + i, from.get(line, i));
        }
        return column + from.columns();
    }
}
