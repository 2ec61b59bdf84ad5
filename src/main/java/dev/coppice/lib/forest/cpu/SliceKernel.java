package dev.coppice.lib.forest.cpu;

import static dev.coppice.lib.forest.cpu.CpuForest.TILE_ROWS;
import static dev.coppice.lib.forest.cpu.Scratch.COLUMN_STRIDE;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.SplitColumns.Column;
import dev.coppice.lib.forest.Tree;
import dev.coppice.lib.forest.cpu.ColumnMasks.Split;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Scores 512 rows at a time, a bit a row: {@link ColumnMasks} answers every distinct test, {@link LeafCodes} turns
 * the answers into leaves, and {@link LeafSums} adds those. Its work follows the number of splits, not the depth, and
 * needs only bitwise operations, which vectors of every width have.
 */
final class SliceKernel implements Kernel {
    /** This limit and those below keep a scratch under about 50 MiB. */
    private static final int MAX_COLUMNS = 2048;

    private static final int MAX_BUCKETS = 1 << 17;

    /** Even a stump has a table of 256 leaves. */
    private static final int MAX_TREES = 1 << 16;

    private final Forest forest;
    private final TileColumns tile;
    private final ColumnMasks[] columns;
    private final int masks;
    private final int buckets;

    private final SlicedTree[] trees;

    private final LeafSums sums;
    private final double cyclesPerRow;
    private final double cyclesPerTile;
    private final long bytes;

    /** Empty for a forest with a tree, or a number of tests, that is too large. */
    static Optional<Kernel> of(Forest forest) {
        List<Column> all = forest.columns().all();
        if (all.isEmpty()
                || all.size() > MAX_COLUMNS
                || forest.trees().size() > MAX_TREES
                || forest.trees().stream().anyMatch(tree -> SlicedTree.countTwigs(tree)[0] > LeafCodes.MAX_TWIGS)
                || all.stream().anyMatch(column -> column.thresholds().length + 4L * column.codes() > MAX_BUCKETS)) {
            return Optional.empty();
        }
        List<List<Split>> splits =
                all.stream().<List<Split>>map(column -> new ArrayList<>()).toList();
        for (Tree tree : forest.trees()) {
            for (int node = 0; node < tree.size(); node++) {
                if (!tree.isLeaf(node)) {
                    splits.get(forest.columns().indexOf(tree, node)).add(new Split(tree, node));
                }
            }
        }
        ColumnMasks[] columns = new ColumnMasks[all.size()];
        int masks = 0;
        for (int i = 0; i < columns.length; i++) {
            columns[i] = all.get(i).kind() == Tree.Kind.CATEGORY
                    ? new CategoryMasks(all.get(i), splits.get(i), masks, forest.library())
                    : new NumberMasks(all.get(i), splits.get(i), masks, forest.precision());
            masks += columns[i].masks();
        }
        return masks > LeafCodes.MAX_MASKS ? Optional.empty() : Optional.of(new SliceKernel(forest, columns, masks));
    }

    private SliceKernel(Forest forest, ColumnMasks[] columns, int masks) {
        this.forest = forest;
        this.columns = columns;
        this.masks = masks;
        tile = new TileColumns(forest);
        buckets = Arrays.stream(columns).mapToInt(ColumnMasks::buckets).max().orElse(0);

        List<SlicedTree> sliced = forest.trees().stream()
                .map(tree ->
                        SlicedTree.of(tree, node -> columns[forest.columns().indexOf(tree, node)].maskOf(tree, node)))
                .toList();
        trees = sliced.toArray(SlicedTree[]::new);
        sums = new LeafSums(
                forest.precision(), sliced.stream().map(SlicedTree::leaves).toList());
        long twigs = sliced.stream().mapToLong(tree -> tree.trunk().length + 1).sum();
        cyclesPerRow = 1.5 * trees.length
                + cachePenalty((long) columns.length * COLUMN_STRIDE * Double.BYTES)
                        * Arrays.stream(columns)
                                .mapToDouble(ColumnMasks::cyclesPerRow)
                                .sum();
        cyclesPerTile = cachePenalty((long) masks * Scratch.MASK_BYTES)
                * ((15 + 15.0 * Scratch.MASK_BYTES / Vectors.WIDTH) * (twigs + 3L * trees.length)
                        + Arrays.stream(columns)
                                .mapToDouble(ColumnMasks::cyclesPerTile)
                                .sum());
        bytes = 40 * twigs
                + sums.bytes()
                + Double.BYTES
                        * sliced.stream()
                                .mapToLong(tree -> tree.leaves().length)
                                .sum()
                + Arrays.stream(columns).mapToLong(ColumnMasks::bytes).sum();
    }

    /** Passes over a scratch were measured to take up to twice as long once it outgrows a second-level cache. */
    private static double cachePenalty(long bytes) {
        return 1 + Math.min(1, bytes / 2e6);
    }

    @Override
    public void predict(Matrix rows, Output output, Matrix out) {
        int outputs = forest.width(Output.MARGIN);
        int numbers = Math.max(tile.numbers(), TILE_ROWS * outputs);
        Scratch scratch = Scratch.take(masks, buckets, columns.length, numbers);

        for (int first = 0, count; first < rows.rows(); first += count) {
            count = Math.min(TILE_ROWS, rows.rows() - first);
            tile.read(rows, first, count, scratch);
            for (int i = 0; i < columns.length; i++) {
                columns[i].fill(scratch, i * COLUMN_STRIDE, count);
            }
            for (int k = 0; k < outputs; k++) {
                sum(k, scratch, count);
                sums.finish(scratch, scratch.rows, k, outputs, count);
            }
            Transfers.write(scratch.rows, outputs, forest.link(output), out, first, count, scratch.spare);
        }
        scratch.giveBack();
    }

    private void sum(int output, Scratch scratch, int rows) {
        sums.start(scratch, forest.intercept(output));
        int end = forest.firstTree(output + 1);
        for (int first = forest.firstTree(output); first < end; first += LeafSums.TREES) {
            int count = Math.min(LeafSums.TREES, end - first);
            for (int place = 0; place < count; place++) {
                LeafCodes.find(trees[first + place], scratch, place);
            }
            sums.add(scratch, first, count, rows);
        }
    }

    @Override
    public double cycles(int rows) {
        return cyclesPerRow * rows + cyclesPerTile * Math.ceilDiv(rows, TILE_ROWS);
    }

    @Override
    public long bytes() {
        return bytes;
    }
}
