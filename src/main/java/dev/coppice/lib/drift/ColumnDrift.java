package dev.coppice.lib.drift;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.coppice.lib.table.Cells;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One feature, or the prediction, in training and in recent traffic.
 *
 * @param psi the population stability index, which has {@code drifted} from {@code threshold} on
 * @param bins with the unseen and the missing values last
 */
public record ColumnDrift(
        String name,
        ColumnKind kind,
        DriftStatus status,
        @Nullable Double psi,
        @Nullable Double threshold,
        Rate missing,
        @Nullable Rate unseen,
        List<DriftBin> bins) {
    /**
     * The fewest sampled rows that are judged. With fewer, the index does not follow its large-sample distribution.
     */
    public static final int MIN_ROWS = 200;

    public enum ColumnKind {
        @JsonProperty("number")
        NUMBER,
        @JsonProperty("category")
        CATEGORY
    }

    /** A share of the rows. */
    public record Rate(double training, @Nullable Double recent) {}

    /** The shares of the rows in one bin. That of a number holds {@code from}, and not {@code to}. */
    public record DriftBin(
            String label,
            @Nullable Float from,
            @Nullable Float to,
            double training,
            @Nullable Double recent) {}

    /** The drift of each feature, and then of the prediction. */
    public static List<ColumnDrift> all(Baseline baseline, Counts counts) {
        List<ColumnDrift> columns = new ArrayList<>();
        int first = 0;
        for (Histogram training : baseline.columns()) {
            int end = first + training.shares().length;
            double[] recent = counts.weights() == 0
                    ? null
                    : Arrays.stream(counts.slots(), first, end)
                            .mapToDouble(rows -> (double) rows / counts.weights())
                            .toArray();
            columns.add(of(training, recent, counts.sampledRows()));
            first = end;
        }
        return columns;
    }

    private static ColumnDrift of(Histogram training, double @Nullable [] recent, long sampledRows) {
        boolean known = training.sampledRows() > 0;
        StabilityIndex stability = recent == null || !known ? null : StabilityIndex.of(training, recent, sampledRows);
        boolean categories = training.categories() != null;
        IntFunction<Rate> rate =
                slot -> new Rate(training.shares()[slot], recent == null ? null : rounded(recent[slot]));
        return new ColumnDrift(
                training.name(),
                categories ? ColumnKind.CATEGORY : ColumnKind.NUMBER,
                !known
                        ? DriftStatus.NO_BASELINE
                        : stability == null || sampledRows < MIN_ROWS ? DriftStatus.TOO_FEW_ROWS : stability.status(),
                stability == null ? null : rounded(stability.psi()),
                stability == null ? null : rounded(stability.threshold()),
                rate.apply(training.missingSlot()),
                categories ? rate.apply(training.unseenSlot()) : null,
                IntStream.rangeClosed(0, training.missingSlot())
                        .filter(slot -> categories || slot != training.unseenSlot())
                        .mapToObj(slot -> bin(training, slot, rate.apply(slot)))
                        .toList());
    }

    private static DriftBin bin(Histogram training, int slot, Rate rate) {
        Histogram.Categories categories = training.categories();
        if (slot >= training.unseenSlot() || categories != null) {
            String label = slot == training.missingSlot()
                    ? "(missing)"
                    : slot == training.unseenSlot()
                            ? "(unseen)"
                            : requireNonNull(categories).labels().get(slot);
            return new DriftBin(label, null, null, rate.training(), rate.recent());
        }
        Float from = slot == 0 ? null : training.edges()[slot - 1];
        Float to = slot == training.edges().length ? null : training.edges()[slot];
        String label = from == null
                ? (to == null ? "(any)" : "below " + text(to))
                : to == null ? "above " + text(from) : text(from) + " to " + text(to);
        return new DriftBin(label, from, to, rate.training(), rate.recent());
    }

    private static String text(float edge) {
        return Math.abs(edge) <= Float.MIN_NORMAL
                ? "0"
                : Cells.text(new BigDecimal(edge, new MathContext(4)).doubleValue());
    }

    private static double rounded(double value) {
        return Math.round(value * 1e6) / 1e6;
    }
}
