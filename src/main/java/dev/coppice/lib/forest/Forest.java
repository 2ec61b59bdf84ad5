package dev.coppice.lib.forest;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An immutable tree ensemble. The constructor checks every index and size, so kernels need not.
 *
 * <p>A margin is its intercept plus its trees' leaves, added one at a time, in order, in the library's precision.
 */
public final class Forest {
    public static final int MAX_NODES = 1 << 24;
    public static final int MAX_FEATURES = 100_000;
    public static final int MAX_OUTPUTS = 4096;

    private final Library library;
    private final String objective;
    private final Link link;
    private final List<ForestFeature> features;
    private final double[] intercepts;
    private final List<Tree> trees;
    private final int[] firstTrees;
    private final int rounds;
    private final SplitColumns columns;
    private final boolean linear;

    /** The features in which a fraction is no category. */
    private final int[] exactFeatures;

    /** {@code intercepts} has one number for each margin. */
    public Forest(
            Library library,
            String objective,
            Link link,
            List<ForestFeature> features,
            double[] intercepts,
            List<Tree> trees,
            int rounds) {
        this.library = library;
        this.objective = objective;
        this.link = link;
        this.features = List.copyOf(features);
        this.intercepts = intercepts.clone();
        this.trees =
                trees.stream().sorted(Comparator.comparingInt(Tree::output)).toList();
        this.rounds = rounds;
        if (features.isEmpty() || intercepts.length == 0) {
            throw ModelErrors.damaged("it has no features or no outputs");
        }
        ModelErrors.requireAtMost(features.size(), MAX_FEATURES, "features");
        ModelErrors.requireAtMost(intercepts.length, MAX_OUTPUTS, "outputs");
        ModelErrors.requireAtMost(nodes(), MAX_NODES, "nodes");
        firstTrees = new int[intercepts.length + 1];
        for (Tree tree : trees) {
            if (tree.output() < 0 || tree.output() >= intercepts.length) {
                throw ModelErrors.damaged("a tree adds to output " + tree.output() + " of " + intercepts.length);
            }
            firstTrees[tree.output() + 1]++;
        }
        for (int output = 0; output < intercepts.length; output++) {
            firstTrees[output + 1] += firstTrees[output];
            this.intercepts[output] = precision().round(intercepts[output]);
            if (!Double.isFinite(this.intercepts[output])) {
                throw ModelErrors.damaged("its base score gives a margin of " + intercepts[output]);
            }
        }
        columns = new SplitColumns(this.trees, features.size(), precision());
        linear = trees.stream().flatMap(Tree::linearLeaves).findAny().isPresent();
        if (trees.stream()
                .flatMap(Tree::linearLeaves)
                .flatMapToInt(leaf -> Arrays.stream(leaf.features()))
                .anyMatch(feature -> feature < 0 || feature >= features.size())) {
            throw ModelErrors.damaged("a linear leaf reads a feature that is not among its " + features.size());
        }
        exactFeatures = IntStream.range(0, library.matchesCodesExactly() ? features.size() : 0)
                .filter(i -> features.get(i).categorical() && features.get(i).categories() == null)
                .toArray();
    }

    public Library library() {
        return library;
    }

    public Precision precision() {
        return library.precision();
    }

    /** The library's name for it. */
    public String objective() {
        return objective;
    }

    public Link link(Output output) {
        return output == Output.VALUE ? link : Link.IDENTITY;
    }

    public List<ForestFeature> features() {
        return features;
    }

    /** The numbers that a row's prediction holds. */
    public int width(Output output) {
        return link(output).kind() == Link.Kind.ARGMAX ? 1 : intercepts.length;
    }

    public double intercept(int output) {
        return intercepts[output];
    }

    /** Grouped by output, and within one in the order of training. */
    public List<Tree> trees() {
        return trees;
    }

    /** Where an output's trees start in {@link #trees}. They end where the next one's start, after the last too. */
    public int firstTree(int output) {
        return firstTrees[output];
    }

    /** The boosting rounds that the trees came from. */
    public int rounds() {
        return rounds;
    }

    public long nodes() {
        return trees.stream().mapToLong(Tree::size).sum();
    }

    public SplitColumns columns() {
        return columns;
    }

    /** Whether any leaf is a linear model. Then {@link Tree#value} is not the whole of it, and only {@link Tree#predict} is right. */
    public boolean hasLinearLeaves() {
        return linear;
    }

    /** Whether rows must pass through {@link #withoutFractions} before a kernel may read them. */
    public boolean hasExactCodes() {
        return exactFeatures.length > 0;
    }

    /**
     * Kernels truncate a category. Where the library would not, this replaces each fraction by a number that is in no list. It
     * returns {@code rows} itself if there is none.
     */
    public Matrix withoutFractions(Matrix rows) {
        Matrix whole = null;
        for (int row = 0; hasExactCodes() && row < rows.rows(); row++) {
            for (int feature : exactFeatures) {
                double value = precision().round(rows.get(row, feature));
                if (Math.floor(value) < value) {
                    if (whole == null) {
                        whole = Matrix.allocate(rows.precision(), rows.rows(), rows.columns());
                        rows.copyTo(whole);
                    }
                    whole.set(row, feature, library.categoryFloor());
                }
            }
        }
        return whole == null ? rows : whole;
    }

    /** About how much of the heap it takes. */
    public long bytes() {
        return trees.stream().mapToLong(Tree::bytes).sum() + columns.bytes();
    }

    /** Checks that {@code rows} can be scored, and that {@code out} has the shape of their predictions. */
    public void checkShapes(Matrix rows, Output output, Matrix out) {
        out.checkPredictionsOf(rows, features.size(), width(output));
    }

    /** One row's margins by a plain walk: slow, and the definition of what every kernel must answer. */
    public double[] margins(Matrix rows, int row) {
        double[] margins = intercepts.clone();
        Matrix one = withoutFractions(rows.slice(row, 1));
        double[] values = new double[one.columns()];
        Arrays.setAll(values, feature -> precision().round(one.get(0, feature)));
        for (Tree tree : trees) {
            margins[tree.output()] = precision().round(margins[tree.output()] + tree.predict(values, 0, library));
        }
        return margins;
    }

    /** These trees with one more feature, last, that no tree reads: a margin that takes the intercepts' place. */
    public Forest withOffset(String name) {
        List<ForestFeature> all = Stream.concat(features.stream(), Stream.of(new ForestFeature(name, false, null)))
                .toList();
        return new Forest(library, objective, link, all, new double[intercepts.length], trees, rounds);
    }
}
