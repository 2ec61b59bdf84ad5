package dev.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Writes a cell's forest as XGBoost JSON. Thresholds come from the cell's bins, and lie within what their ancestors leave. */
final class GridModel {

    private final GridCell cell;
    private final SplittableRandom random;
    private final int[] lefts;
    private final int[] parents;
    private final int[] features;
    private final int[] bins;

    /** The share of uniform rows that reaches each node. */
    private final float[] covers;

    private GridModel(GridCell cell, int tree) {
        this.cell = cell;
        random = new SplittableRandom(tree);
        int size = 2 * cell.leaves() - 1;
        lefts = new int[size];
        parents = new int[size];
        features = new int[size];
        bins = new int[size];
        covers = new float[size];
        covers[0] = 1;
        parents[0] = Integer.MAX_VALUE;
    }

    static byte[] json(GridCell cell) {
        int outputs = cell.outputs();
        Map<String, Object> model = Map.of(
                "gbtree_model_param", Map.of("num_parallel_tree", "1", "num_trees", Integer.toString(cell.trees())),
                "iteration_indptr",
                        IntStream.rangeClosed(0, cell.trees() / outputs)
                                .map(i -> i * outputs)
                                .toArray(),
                "tree_info",
                        IntStream.range(0, cell.trees()).map(i -> i % outputs).toArray(),
                "trees",
                        IntStream.range(0, cell.trees())
                                .mapToObj(i -> new GridModel(cell, i).tree(i))
                                .toList());
        String classes = Integer.toString(outputs == 1 ? 0 : outputs);
        Map<String, Object> learner = Map.of(
                "attributes", Map.of(),
                "feature_names", List.of(),
                "feature_types",
                        IntStream.range(0, cell.features())
                                .mapToObj(i -> cell.isCategorical(i) ? "c" : "float")
                                .toList(),
                "gradient_booster", Map.of("name", "gbtree", "model", model),
                "learner_model_param",
                        Map.of(
                                "base_score",
                                "5E-1",
                                "num_class",
                                classes,
                                "num_feature",
                                Integer.toString(cell.features()),
                                "num_target",
                                "1"),
                "objective",
                        outputs == 1
                                ? Map.of("name", "reg:squarederror", "reg_loss_param", Map.of("scale_pos_weight", "1"))
                                : Map.of(
                                        "name",
                                        "multi:softprob",
                                        "softmax_multiclass_param",
                                        Map.of("num_class", classes)));
        return Json.write(Map.of("learner", learner, "version", List.of(3, 0, 0)))
                .getBytes(UTF_8);
    }

    private Map<String, Object> tree(int id) {
        if (cell.growth() == null) {
            grow();
        } else {
            growBestFirst();
        }
        int size = lefts.length;
        float[] conditions = new float[size];
        for (int node = 0; node < size; node++) {
            conditions[node] = lefts[node] > 0 ? (float) bins[node] / cell.bins() : random.nextInt(-999, 1000) / 1e4f;
        }
        int[] types = IntStream.range(0, size)
                .map(node -> lefts[node] > 0 && cell.isCategorical(features[node]) ? 1 : 0)
                .toArray();
        int[] categorical =
                IntStream.range(0, size).filter(node -> types[node] == 1).toArray();
        int half = GridCell.CATEGORIES / 2;
        Map<String, Object> tree = new HashMap<>();
        tree.put("id", id);
        tree.put(
                "tree_param",
                Map.of(
                        "num_deleted",
                        "0",
                        "num_feature",
                        Integer.toString(cell.features()),
                        "num_nodes",
                        Integer.toString(size),
                        "size_leaf_vector",
                        "1"));
        tree.put(
                "left_children",
                IntStream.of(lefts).map(left -> left > 0 ? left : -1).toArray());
        tree.put(
                "right_children",
                IntStream.of(lefts).map(left -> left > 0 ? left + 1 : -1).toArray());
        tree.put("parents", parents);
        tree.put("split_indices", features);
        tree.put("split_conditions", conditions);
        tree.put("split_type", types);
        tree.put("default_left", random.ints(size, 0, cell.hasMissing() ? 2 : 1).toArray());
        tree.put("categories_nodes", categorical);
        tree.put(
                "categories_segments",
                IntStream.range(0, categorical.length).map(i -> i * half).toArray());
        tree.put("categories_sizes", Collections.nCopies(categorical.length, half));
        tree.put(
                "categories",
                IntStream.of(categorical)
                        .flatMap(_ -> random.ints(0, GridCell.CATEGORIES)
                                .distinct()
                                .limit(half)
                                .sorted())
                        .toArray());
        tree.put("sum_hessian", covers);
        for (String unused : List.of("base_weights", "loss_changes")) {
            tree.put(unused, new float[size]);
        }
        return tree;
    }

    /** Grows level by level, as XGBoost numbers its nodes. In a ragged tree a level takes an even share of the splits left. */
    private void grow() {
        int size = 1;
        for (int first = 0, level = 0; level < cell.depth(); level++) {
            List<Integer> open =
                    new ArrayList<>(IntStream.range(first, size).boxed().toList());
            Collections.shuffle(open, random);
            first = size;
            int share = Math.ceilDiv((lefts.length - size) / 2, cell.depth() - level);
            for (int node : open.stream()
                    .limit(cell.leaves() == 1 << cell.depth() ? open.size() : share)
                    .sorted()
                    .toList()) {
                split(node, size);
                size += 2;
            }
        }
        if (size != lefts.length) {
            throw new IllegalStateException(cell + " has room for only " + size + " nodes");
        }
    }

    /** Splits the leaf with the greatest gain first, which is its cover times a random factor. */
    private void growBestFirst() {
        record Leaf(int node, int depth, double gain) {}
        PriorityQueue<Leaf> open =
                new PriorityQueue<>(Comparator.comparingDouble(Leaf::gain).reversed());
        open.add(new Leaf(0, 0, 1));
        for (int size = 1; size < lefts.length; size += 2) {
            Leaf leaf = open.remove();
            split(leaf.node(), size);
            for (int child = size; child <= size + 1 && leaf.depth() + 1 < cell.depth(); child++) {
                open.add(new Leaf(child, leaf.depth() + 1, covers[child] * Math.exp(random.nextGaussian())));
            }
        }
    }

    private void split(int node, int left) {
        int feature = cell.growth() == null
                ? random.nextInt(cell.features())
                : (int) (Math.pow(random.nextDouble(), 2) * cell.features());
        int low = 0;
        int high = cell.bins();
        for (int child = node; child != 0; child = parents[child]) {
            int parent = parents[child];
            if (features[parent] == feature && child == lefts[parent]) {
                high = Math.min(high, bins[parent]);
            } else if (features[parent] == feature) {
                low = Math.max(low, bins[parent]);
            }
        }
        features[node] = feature;
        bins[node] = high - low < 2 ? high : random.nextInt(low + 1, high);
        float share = cell.isCategorical(feature) || high - low < 2 ? 0.5f : (float) (bins[node] - low) / (high - low);
        covers[left] = covers[node] * share;
        covers[left + 1] = covers[node] * (1 - share);
        lefts[node] = left;
        parents[left] = node;
        parents[left + 1] = node;
    }
}
