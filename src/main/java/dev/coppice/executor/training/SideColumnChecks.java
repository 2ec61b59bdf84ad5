package dev.coppice.executor.training;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.Floats;
import dev.coppice.lib.xgboost.TrainingSetup;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Checks the side columns of a job's rows. Every worker calls it together, and all fail alike. */
final class SideColumnChecks {
    /** XGBoost's default {@code lambda} and {@code min_child_weight} are each the weight of one row. */
    private static final double SMALL_MEAN = 0.1;

    private SideColumnChecks() {}

    /** Gives any warnings. {@code parts} are by their names in the result, and the first is trained on. */
    static List<String> check(Label label, Map<String, Blocks> parts, TrainingSetup setup, Collective workers) {
        parts.forEach((part, blocks) -> {
            Faults faults = new Faults(label, part, blocks, setup.device(), workers);
            faults.refuse(
                    SideColumn.OFFSET,
                    (offset, _) -> !Float.isFinite(offset),
                    "is missing or infinite",
                    "Use a 'filter' or a 'fillMissing' step.");
            faults.refuse(
                    SideColumn.UPPER_BOUND,
                    (upper, lower) -> !(lower >= 0 && lower <= upper && upper > 0 && Float.isFinite(lower)),
                    "is not above 0, or is below the label, or the label is negative or infinite,",
                    "The label is the earliest time of the event, and this is the latest, or missing if it has not been seen.");
            if (setup.kind() == Objectives.Kind.RANKING) {
                faults.refuse(
                        SideColumn.GROUP, (key, _) -> Float.isNaN(key), "is missing", "Use a 'dropMissing' step.");
            }
        });
        String column = label.sides().get(SideColumn.WEIGHT);
        return column == null
                ? List.of()
                : checkWeights(column, !label.columns().isEmpty() && !setup.growsForest(), parts, setup, workers);
    }

    private interface Fault {
        boolean isIn(float value, float label);
    }

    private record Faults(Label label, String part, Blocks blocks, Device device, Collective workers) {
        void refuse(SideColumn side, Fault fault, String what, String fix) {
            String column = label.sides().get(side);
            if (column == null) {
                return;
            }
            long own = 0;
            for (int i = 0; i < blocks.size(); i++) {
                try (Block block = blocks.open(i)) {
                    float[] values = Floats.read(block.address(side), block.rows(), device);
                    float[] labels = Floats.read(block.address(SideColumn.LABEL), block.rows(), device);
                    own += IntStream.range(0, block.rows())
                            .filter(row -> fault.isIn(values[row], labels[row]))
                            .count();
                }
            }
            long all = workers.sum(new long[] {own})[0];
            if (all > 0) {
                throw invalidData("Cannot train: the %s '%s' %s in %d of the %s rows. %s"
                        .formatted(side.field(), column, what, all, part, fix));
            }
        }
    }

    private static List<String> checkWeights(
            String column, boolean boosts, Map<String, Blocks> parts, TrainingSetup setup, Collective workers) {
        List<String> warnings = new ArrayList<>();
        parts.forEach((part, blocks) -> {
            double[] sums = workers.sum(survey(blocks, setup.device()));
            if (sums[2] > 0) {
                throw invalid(
                        column,
                        "is missing in %.0f of the %s rows. Use a 'fillMissing' or a 'dropMissing' step."
                                .formatted(sums[2], part));
            }
            if (sums[3] > 0) {
                throw invalid(
                        column,
                        "is negative or infinite in %.0f of the %s rows. Use a 'clip' or a 'filter' step."
                                .formatted(sums[3], part));
            }
            if (sums[1] == 0) {
                throw invalid(column, "is 0 in all the %s rows.".formatted(part));
            }
            if (part.equals("train") && sums[1] < SMALL_MEAN * sums[0] && boosts) {
                warnings.add(String.format(
                        Locale.ROOT,
                        "The weight '%s' has a mean of %.2g, so min_child_weight and lambda hold the trees back more than usual. Consider scaling it to a mean of 1.",
                        column,
                        sums[1] / sums[0]));
            }
        });
        return warnings;
    }

    /** The rows, their weight, the rows that lack one, and those whose weight is out of range. */
    private static double[] survey(Blocks blocks, Device device) {
        double[] sums = new double[4];
        for (int i = 0; i < blocks.size(); i++) {
            try (Block block = blocks.open(i)) {
                sums[0] += block.rows();
                for (float weight : requireNonNull(Floats.side(block, SideColumn.WEIGHT, device))) {
                    if (weight >= 0 && weight <= Float.MAX_VALUE) {
                        sums[1] += weight;
                    } else {
                        sums[Float.isNaN(weight) ? 2 : 3]++;
                    }
                }
            }
        }
        return sums;
    }

    private static CoppiceException invalid(String column, String fault) {
        return invalidData("Cannot train: the weight '" + column + "' " + fault);
    }
}
