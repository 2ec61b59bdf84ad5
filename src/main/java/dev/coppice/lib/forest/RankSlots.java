package dev.coppice.lib.forest;

import dev.coppice.lib.forest.SplitColumns.Column;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The bytes into which a kernel turns a row, so that every numeric split is {@code byte > limit}.
 *
 * <p>A slot holds a column's rank within a window of 255 thresholds, with a missing value as 0 or as 255. So a column has a slot
 * for each window and default direction that its splits use. A categorical column has a slot for its code, which is followed by
 * one for the code's high byte if any column needs that.
 */
public final class RankSlots {
    private static final int MAX_SLOTS = 256;
    private static final int WINDOW = 255;

    /** Ranks and codes pass through 16 bits, of which the greatest value marks a missing number. */
    private static final int MAX_RANK = 0xfffe;

    /** What a slot holds. */
    public enum Mode {
        MISSING_LEFT,
        MISSING_RIGHT,
        CODE_LOW,
        CODE_HIGH
    }

    /** {@code column} is a place in {@link SplitColumns#all}, and {@code firstRank} the rank that becomes 0. */
    public record Slot(int column, Mode mode, int firstRank) {}

    private final SplitColumns columns;
    private final boolean wideCodes;
    private final List<Slot> slots = new ArrayList<>();

    /** For each column and default direction, the numbers of its slots by their first ranks. */
    private final List<TreeMap<Integer, Integer>> windows = new ArrayList<>();

    /** Empty if a row would take no slots, or more than a byte can number. */
    public static Optional<RankSlots> of(Forest forest) {
        List<Column> all = forest.columns().all();
        if (all.isEmpty()
                || all.size() > MAX_SLOTS
                || all.stream().anyMatch(column -> column.thresholds().length + column.codes() > MAX_RANK)) {
            return Optional.empty();
        }
        return Optional.of(new RankSlots(forest)).filter(made -> made.slots.size() <= MAX_SLOTS);
    }

    private RankSlots(Forest forest) {
        columns = forest.columns();
        wideCodes = columns.all().stream().anyMatch(column -> column.codes() > 256);
        List<BitSet> used =
                Stream.generate(BitSet::new).limit(2L * columns.all().size()).toList();
        for (Tree tree : forest.trees()) {
            for (int node = 0; node < tree.size(); node++) {
                if (!tree.isLeaf(node) && tree.kind(node) != Tree.Kind.CATEGORY) {
                    used.get(key(tree, node)).set(rank(tree, node));
                }
            }
        }
        for (int key = 0; key < used.size(); key++) {
            TreeMap<Integer, Integer> numbers = new TreeMap<>();
            int column = key / 2;
            if (key % 2 == 0 && columns.all().get(column).kind() == Tree.Kind.CATEGORY) {
                numbers.put(0, slots.size());
                slots.add(new Slot(column, Mode.CODE_LOW, 0));
                if (wideCodes) {
                    slots.add(new Slot(column, Mode.CODE_HIGH, 0));
                }
            }
            BitSet ranks = used.get(key);
            for (int first = ranks.nextSetBit(0); first >= 0; first = ranks.nextSetBit(first + WINDOW)) {
                numbers.put(first, slots.size());
                slots.add(new Slot(column, key % 2 == 0 ? Mode.MISSING_LEFT : Mode.MISSING_RIGHT, first));
            }
            windows.add(numbers);
        }
    }

    private int key(Tree tree, int node) {
        boolean right = tree.kind(node) != Tree.Kind.CATEGORY && tree.missingGoesRight(node);
        return 2 * columns.indexOf(tree, node) + (right ? 1 : 0);
    }

    private int rank(Tree tree, int node) {
        return columns.of(tree, node).rank(tree.threshold(node));
    }

    /** In the order of their columns, each of which has at least one. */
    public List<Slot> all() {
        return Collections.unmodifiableList(slots);
    }

    public int count() {
        return slots.size();
    }

    public boolean wideCodes() {
        return wideCodes;
    }

    /** A split's slot, and above it the greatest byte that goes left. That is 255 for a categorical split alone. */
    public int test(Tree tree, int node) {
        TreeMap<Integer, Integer> numbers = windows.get(key(tree, node));
        if (tree.kind(node) == Tree.Kind.CATEGORY) {
            return WINDOW << 8 | numbers.firstEntry().getValue();
        }
        int rank = rank(tree, node);
        Map.Entry<Integer, Integer> window = numbers.floorEntry(rank);
        return (rank - window.getKey()) << 8 | window.getValue();
    }
}
