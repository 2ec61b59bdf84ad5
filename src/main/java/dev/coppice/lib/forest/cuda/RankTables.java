package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.RankSlots;
import dev.coppice.lib.forest.SplitColumns.Column;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** What compact.cu needs to fill a row's {@link RankSlots}. */
final class RankTables {
    /** The columns that a warp ranks together. */
    static final int BATCH = 8;

    private RankTables() {}

    static int batches(Forest forest) {
        return Math.ceilDiv(forest.columns().all().size(), BATCH);
    }

    @SuppressWarnings("EnumOrdinal") // the kernel is compiled with these same numbers
    static int code(RankSlots.Mode mode) {
        return mode.ordinal();
    }

    /** The batches, columns, search trees and slots. A slot is its mode, and in the high half its first rank. */
    static List<MemorySegment> of(Forest forest, RankSlots slots) {
        List<Column> columns = forest.columns().all();
        int[] endSlots = new int[columns.size()];
        for (int slot = 0; slot < slots.count(); slot++) {
            endSlots[slots.all().get(slot).column()] = slot + 1;
        }
        IntStream.Builder batches = IntStream.builder();
        IntStream.Builder described = IntStream.builder();
        DoubleStream.Builder tables = DoubleStream.builder();
        for (int first = 0, start = 0; first < columns.size(); first += BATCH) {
            List<double[]> thresholds = new ArrayList<>();
            for (int i = first; i < first + BATCH; i++) {
                int index = Math.min(i, columns.size() - 1);
                Column column = columns.get(index);
                described
                        .add(column.feature())
                        .add(ForestKernels.code(column))
                        .add(column.categories())
                        .add(endSlots[index]);
                thresholds.add(column.thresholds());
            }
            int levels = levels(thresholds);
            batches.add(levels).add(start);
            Arrays.stream(searchTrees(thresholds)).forEach(tables);
            start += BATCH << levels;
        }
        return List.of(
                MemorySegment.ofArray(batches.build().toArray()),
                MemorySegment.ofArray(described.build().toArray()),
                DeviceArrays.inPrecision(tables.build().toArray(), forest.precision()),
                MemorySegment.ofArray(slots.all().stream()
                        .mapToInt(slot -> slot.firstRank() << 16 | code(slot.mode()))
                        .toArray()));
    }

    /** The levels of the deepest of some columns' search trees. */
    static int levels(List<double[]> thresholds) {
        return Integer.SIZE
                - Integer.numberOfLeadingZeros(
                        thresholds.stream().mapToInt(each -> each.length).max().orElseThrow());
    }

    /** The search trees of n columns as one binary heap: the root of column c is entry n + c, and the children of entry i are 2i and 2i + 1. */
    static double[] searchTrees(List<double[]> thresholds) {
        int levels = levels(thresholds);
        double[] heap = new double[thresholds.size() << levels];
        for (int step = 1 << levels, at = thresholds.size(); step > 1; step /= 2) {
            for (double[] column : thresholds) {
                for (int rank = step / 2 - 1; rank < 1 << levels; rank += step) {
                    heap[at++] = rank < column.length ? column[rank] : Double.POSITIVE_INFINITY;
                }
            }
        }
        return heap;
    }
}
