package dev.coppice.lib.xgboost;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.frame.Block;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.SideColumn;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Gives a block's side columns to a proxy matrix, under XGBoost's names. XGBoost copies them at once. */
final class SideInfo {
    private SideInfo() {}

    static void set(MemorySegment proxy, Block block, TrainingSetup setup) {
        long[] labels = block.addresses(SideColumn.LABEL);
        String array = XgboostCApi.floats(labels[0], block.rows(), labels.length);
        set(
                proxy,
                "label",
                labels.length == 1 || block.rows() == 0
                        ? array
                        : array.replace("}", ",\"strides\":[4," + (labels[1] - labels[0]) + "]}"));
        if (block.rows() == 0) {
            return;
        }
        setOffsets(proxy, block);
        if (block.lanes().contains(SideColumn.UPPER_BOUND)) {
            setLane(proxy, "label_lower_bound", block, SideColumn.LABEL);
            setLane(proxy, "label_upper_bound", block, SideColumn.UPPER_BOUND);
        }
        if (setup.kind() == Objectives.Kind.RANKING) {
            setGroups(proxy, Predicted.of(new float[0], block, setup.device()));
        } else if (!setup.classWeights().isEmpty()) {
            set(
                    proxy,
                    "weight",
                    requireNonNull(Predicted.of(new float[0], block, setup.device())
                            .weighted(setup.classWeights())
                            .weights()));
        } else {
            setLane(proxy, "weight", block, SideColumn.WEIGHT);
        }
    }

    static void setOffsets(MemorySegment proxy, Block block) {
        setLane(proxy, "base_margin", block, SideColumn.OFFSET);
    }

    /** A ranker takes a weight for each group. */
    private static void setGroups(MemorySegment proxy, Predicted rows) {
        int[] starts = rows.groupStarts();
        float[] sizes = new float[starts.length - 1];
        float[] weights = new float[sizes.length];
        for (int group = 0; group < sizes.length; group++) {
            sizes[group] = starts[group + 1] - starts[group];
            weights[group] = (float) rows.weight(starts[group]);
        }
        set(proxy, "group", sizes);
        if (rows.weights() != null) {
            set(proxy, "weight", weights);
        }
    }

    private static void setLane(MemorySegment proxy, String field, Block block, SideColumn side) {
        if (block.lanes().contains(side)) {
            set(proxy, field, XgboostCApi.floats(block.address(side), block.rows(), 1));
        }
    }

    private static void set(MemorySegment proxy, String field, float[] values) {
        try (Arena arena = Arena.ofConfined()) {
            set(
                    proxy,
                    field,
                    XgboostCApi.floats(
                            arena.allocateFrom(ValueLayout.JAVA_FLOAT, values).address(), values.length, 1));
        }
    }

    private static void set(MemorySegment proxy, String field, String array) {
        XgboostCApi.call("XGDMatrixSetInfoFromInterface", proxy, field, array);
    }
}
