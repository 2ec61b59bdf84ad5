package dev.coppice.lib.forest;

import dev.coppice.lib.forest.SplitColumns.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Seeded forests of awkward shapes, and rows that sit on their edges. */
public final class RandomForests {
    private static final double[] EDGES = {
        0.0,
        -0.0,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Float.MAX_VALUE,
        -Float.MAX_VALUE,
        Float.MIN_VALUE,
        -Float.MIN_VALUE,
        Tree.ZERO,
        -Tree.ZERO,
        1e300,
        -1e300,
        1e-300,
        -0.5,
        -1,
        0.5,
        1 << 24,
        3e9
    };

    /**
     * A family of forests.
     *
     * @param leaves the most in a tree
     * @param lopsided the chance that the next split goes to one of the newest leaves
     * @param values how many distinct thresholds a feature draws from
     */
    public record Shape(
            String name,
            int features,
            int trees,
            int leaves,
            int depth,
            double lopsided,
            int values,
            int categories,
            int outputs) {}

    public static final List<Shape> SHAPES = List.of(
            new Shape("tiny", 1, 1, 2, 1, 0, 3, 0, 1),
            new Shape("constant", 2, 3, 1, 0, 0, 1, 0, 2),
            new Shape("no trees", 2, 0, 1, 0, 0, 1, 0, 3),
            new Shape("shallow", 7, 37, 16, 4, 0, 16, 0, 1),
            new Shape("full", 11, 23, 256, 8, 0, 256, 0, 1),
            new Shape("bushy", 5, 9, 900, 11, 0, 5000, 0, 2),
            new Shape("deep", 9, 5, 4096, 18, 0.1, 300, 0, 1),
            new Shape("huge", 9, 3, 20_000, 24, 0.1, 300, 7, 1),
            new Shape("lopsided", 6, 13, 300, 300, 0.97, 40, 0, 1),
            new Shape("wide", 700, 41, 64, 7, 0, 20, 0, 1),
            new Shape("very wide", 20_000, 9, 32, 6, 0, 20, 3, 1),
            new Shape("many trees", 4, 1300, 6, 3, 0, 30, 0, 2),
            new Shape("categorical", 6, 21, 60, 7, 0.2, 30, 70, 1),
            new Shape("many categories", 4, 7, 30, 6, 0, 30, 3000, 3),
            new Shape("many outputs", 8, 150, 12, 5, 0, 30, 5, 67),
            new Shape("sixty features", 60, 45, 40, 9, 0.3, 100, 0, 3),
            new Shape("only categories", 1, 6, 9, 6, 0.5, 1, 12, 1));

    public static Shape shape(String name) {
        return SHAPES.stream()
                .filter(shape -> shape.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    public record Case(Shape shape, Library library, long seed) {
        public Forest forest() {
            return new RandomForests(this).forest();
        }

        @Override
        public String toString() {
            return shape.name() + ", " + library + ", seed " + seed;
        }
    }

    private final Shape shape;
    private final Library library;
    private final SplittableRandom random;

    private RandomForests(Case of) {
        shape = of.shape();
        library = of.library();
        random = new SplittableRandom(of.seed());
    }

    /** Every shape for each library, {@code seeds} times. */
    public static List<Case> cases(int seeds) {
        List<Case> cases = new ArrayList<>();
        for (int i = 0; i < seeds; i++) {
            for (Shape shape : SHAPES) {
                for (Library library : List.of(Library.XGBOOST, Library.LIGHTGBM)) {
                    cases.add(new Case(shape, library, cases.size()));
                }
            }
        }
        return cases;
    }

    private Forest forest() {
        List<Tree> trees = IntStream.range(0, shape.trees())
                .mapToObj(i -> tree(random.nextInt(shape.outputs())))
                .toList();
        List<ForestFeature> features = IntStream.range(0, shape.features())
                .mapToObj(i -> new ForestFeature("f" + i, false, null))
                .toList();
        Link link = new Link(
                List.of(Link.Kind.values()).get(random.nextInt(Link.Kind.values().length)),
                random.nextBoolean() ? 1 : 0.25);
        return new Forest(
                library,
                "random",
                link,
                features,
                random.doubles(shape.outputs()).toArray(),
                trees,
                1);
    }

    private Tree tree(int output) {
        int leaves = random.nextInt(3) == 0 ? 1 + random.nextInt(shape.leaves()) : shape.leaves();
        List<Node> nodes = new ArrayList<>(List.of(leaf()));
        List<int[]> open = new ArrayList<>(List.of(new int[] {0, 0}));
        while (nodes.size() < 2 * leaves - 1 && !open.isEmpty()) {
            int pick = random.nextDouble() < shape.lopsided()
                    ? Math.max(0, open.size() - 1 - random.nextInt(2))
                    : random.nextInt(open.size());
            int[] place = open.remove(pick);
            int left = nodes.size();
            int feature = random.nextInt(shape.features());
            nodes.set(
                    place[0],
                    new Node.Split(
                            feature, test(feature), random.nextBoolean(), left, left + 1, 1 + random.nextInt(50)));
            for (int child = left; child <= left + 1; child++) {
                nodes.add(leaf());
                if (place[1] + 1 < shape.depth()) {
                    open.add(new int[] {child, place[1] + 1});
                }
            }
        }
        return Tree.of("tree", output, nodes.size(), nodes::get);
    }

    private Node leaf() {
        return new Node.Leaf(library.precision().round(random.nextGaussian() / 4), random.nextInt(50));
    }

    private Node.Test test(int feature) {
        if (shape.categories() > 0 && feature % 3 == 0 && (shape.features() == 1 || random.nextInt(20) > 0)) {
            return new Node.Among(random.ints(random.nextInt(shape.categories() + 1), 0, shape.categories())
                    .toArray());
        }
        // Neighbours share a float32, so a float64 forest must tell them apart.
        int value = random.nextInt(shape.values());
        double threshold = random.nextInt(40) == 0
                ? EDGES[random.nextInt(EDGES.length)]
                : Math.sin(value >> 1) * (feature + 1) + (value & 1) * (library == Library.LIGHTGBM ? 1e-13 : 1e-3);
        return new Node.Above(
                library.precision().round(threshold),
                library == Library.LIGHTGBM && feature % 4 == 1 && random.nextBoolean());
    }

    /** Values on thresholds, a step of either precision beside them, edge values, and missing ones. */
    public static Matrix rows(Forest forest, Precision precision, int count, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Matrix rows = Matrix.allocate(precision, count, forest.features().size());
        for (int row = 0; row < count; row++) {
            for (Column column : forest.columns().all()) {
                if (rows.get(row, column.feature()) == 0 || random.nextBoolean()) {
                    rows.set(row, column.feature(), value(column, random));
                }
            }
        }
        return rows;
    }

    private static double value(Column column, SplittableRandom random) {
        double[] thresholds = column.thresholds();
        double near =
                thresholds.length == 0 ? random.nextInt(column.codes()) : thresholds[random.nextInt(thresholds.length)];
        return switch (random.nextInt(10)) {
            case 0 -> Double.NaN;
            case 1 -> EDGES[random.nextInt(EDGES.length)];
            case 2 -> Math.nextUp(near);
            case 3 -> Math.nextDown(near);
            case 4 -> Math.nextUp((float) near);
            case 5 -> Math.nextDown((float) near);
            case 6 -> near + random.nextGaussian();
            default -> near;
        };
    }
}
