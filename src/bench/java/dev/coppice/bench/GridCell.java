package dev.coppice.bench;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.format.ForestReader;
import dev.coppice.lib.forest.format.Rounds;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One generated forest and batch size.
 *
 * @param growth null for trees that are as full as their depth allows
 */
record GridCell(
        Kind kind,
        int features,
        int depth,
        int trees,
        int rows,
        @Nullable Growth growth) {
    /**
     * Trees that look trained: the leaves with most rows tend to be split first, and a few features take most splits.
     *
     * @param bins how many thresholds a feature draws from
     * @param missing whether values are missing, and so splits send them both ways
     */
    record Growth(int leaves, int bins, boolean missing) {}

    GridCell(Kind kind, int features, int depth, int trees, int rows) {
        this(kind, features, depth, trees, rows, null);
    }

    private static GridCell ragged(Kind kind, int features, int depth, int trees, Growth growth) {
        return new GridCell(kind, features, depth, trees, MILLION, growth);
    }

    static final int CATEGORIES = 48;

    private static final int MILLION = 1_000_000;
    private static final int CLASSES = 8;

    enum Kind {
        REGRESSION,
        /** Every fourth feature is categorical. */
        CATEGORICAL,
        MULTICLASS,
        /** We compare and sum in float64, as for LightGBM. XGBoost reads the same rows, but rounds them to float32. */
        FLOAT64
    }

    static final List<GridCell> ALL = List.of(
            new GridCell(Kind.REGRESSION, 8, 4, 16, 1),
            new GridCell(Kind.REGRESSION, 8, 4, 16, MILLION),
            new GridCell(Kind.REGRESSION, 8, 8, 64, MILLION),
            new GridCell(Kind.REGRESSION, 8, 12, 64, 65_536),
            new GridCell(Kind.REGRESSION, 32, 4, 1024, 65_536),
            new GridCell(Kind.REGRESSION, 32, 6, 256, 16),
            new GridCell(Kind.REGRESSION, 32, 6, 256, 256),
            new GridCell(Kind.REGRESSION, 32, 8, 1024, 4096),
            new GridCell(Kind.REGRESSION, 32, 16, 32, 65_536),
            new GridCell(Kind.REGRESSION, 128, 6, 256, 65_536),
            new GridCell(Kind.REGRESSION, 128, 8, 1024, 1),
            new GridCell(Kind.REGRESSION, 128, 12, 128, 4096),
            new GridCell(Kind.REGRESSION, 512, 4, 16, 65_536),
            new GridCell(Kind.REGRESSION, 512, 8, 256, 65_536),
            new GridCell(Kind.REGRESSION, 512, 16, 16, 1024),
            new GridCell(Kind.CATEGORICAL, 8, 8, 64, 256),
            new GridCell(Kind.CATEGORICAL, 32, 6, 64, 262_144),
            new GridCell(Kind.MULTICLASS, 32, 6, 1024, 16_384),
            new GridCell(Kind.MULTICLASS, 128, 4, 64, 262_144),
            new GridCell(Kind.FLOAT64, 8, 6, 64, MILLION),
            new GridCell(Kind.FLOAT64, 32, 8, 256, 65_536));

    /** The shapes that people deploy most: small, wide, leaf-wise, a random forest, and many classes. */
    static final List<GridCell> DEPLOYED = List.of(
            ragged(Kind.REGRESSION, 11, 8, 100, new Growth(228, 256, false)),
            ragged(Kind.REGRESSION, 100, 6, 1000, new Growth(61, 256, true)),
            ragged(Kind.FLOAT64, 50, 30, 500, new Growth(255, 255, false)),
            ragged(Kind.REGRESSION, 30, 16, 100, new Growth(5776, 256, false)),
            ragged(Kind.MULTICLASS, 54, 8, 704, new Growth(148, 256, false)));

    static final List<GridCell> RAGGED = List.of(
            ragged(Kind.REGRESSION, 20, 10, 300, new Growth(300, 256, true)),
            ragged(Kind.REGRESSION, 40, 12, 200, new Growth(1000, 256, false)),
            ragged(Kind.REGRESSION, 16, 24, 50, new Growth(8000, 256, false)),
            ragged(Kind.REGRESSION, 16, 24, 30, new Growth(30_000, 256, false)),
            ragged(Kind.REGRESSION, 120, 8, 500, new Growth(100, 256, true)),
            ragged(Kind.REGRESSION, 300, 7, 400, new Growth(80, 256, false)),
            ragged(Kind.REGRESSION, 24, 9, 300, new Growth(200, 1024, false)),
            ragged(Kind.REGRESSION, 12, 8, 300, new Growth(150, 16_384, true)),
            ragged(Kind.FLOAT64, 30, 20, 1000, new Growth(31, 255, true)),
            ragged(Kind.FLOAT64, 80, 40, 200, new Growth(1023, 255, false)),
            ragged(Kind.CATEGORICAL, 40, 14, 200, new Growth(255, 256, true)),
            ragged(Kind.MULTICLASS, 64, 14, 800, new Growth(63, 256, true)));

    int bins() {
        return growth == null ? 256 : growth.bins();
    }

    boolean hasMissing() {
        return growth == null || growth.missing();
    }

    int outputs() {
        return kind == Kind.MULTICLASS ? CLASSES : 1;
    }

    /** With no growth, trees are complete to depth 10. Deeper ones are ragged, as trained ones are: 2,048 leaves at 12, 8,192 at 16. */
    int leaves() {
        return growth != null ? growth.leaves() : 1 << Math.min(depth, 5 + depth / 2);
    }

    boolean isCategorical(int feature) {
        return kind == Kind.CATEGORICAL && feature % 4 == 0;
    }

    Forest forest(byte[] model) {
        Forest read = ForestReader.read(model, Rounds.ALL);
        if (kind != Kind.FLOAT64) {
            return read;
        }
        double[] intercepts =
                IntStream.range(0, outputs()).mapToDouble(read::intercept).toArray();
        return new Forest(
                Library.LIGHTGBM,
                read.objective(),
                read.link(Output.VALUE),
                read.features(),
                intercepts,
                read.trees(),
                read.rounds());
    }

    /** Uniform values, of which one in fifty may be missing. */
    Matrix batch(int count) {
        SplittableRandom random = new SplittableRandom(1);
        Matrix batch = Matrix.allocate(kind == Kind.FLOAT64 ? Precision.FLOAT64 : Precision.FLOAT32, count, features);
        for (int row = 0; row < count; row++) {
            for (int feature = 0; feature < features; feature++) {
                float value = isCategorical(feature) ? random.nextInt(CATEGORIES) : random.nextFloat();
                batch.set(row, feature, random.nextInt(50) == 0 && hasMissing() ? Float.NaN : value);
            }
        }
        return batch;
    }

    String label() {
        String name = kind == Kind.REGRESSION ? "" : ", " + kind.name().toLowerCase(Locale.ROOT);
        if (growth != null) {
            return String.format(
                    Locale.ROOT,
                    "%d features, %,d trees of %,d leaves, depth to %d, %,d bins%s",
                    features,
                    trees,
                    growth.leaves(),
                    depth,
                    growth.bins(),
                    name);
        }
        return String.format(
                Locale.ROOT, "%d features, depth %d, %,d trees, batch %,d%s", features, depth, trees, rows, name);
    }
}
