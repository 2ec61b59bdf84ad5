package dev.coppice.bench;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.format.ForestReader;
import dev.coppice.lib.forest.format.Rounds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model to measure, with rows for it.
 *
 * @param xgboost its file, if XGBoost can read that
 * @param distinct rows that are repeated to fill a larger batch
 */
record BenchModel(String name, Forest forest, byte @Nullable [] xgboost, Matrix distinct) {
    private static final String ROWS_SUFFIX = ".rows.f32";
    private static final int GENERATED_ROWS = 100_000;

    static BenchModel of(GridCell cell) {
        byte[] file = GridModel.json(cell);
        return new BenchModel(cell.label(), cell.forest(file), file, cell.batch(GENERATED_ROWS));
    }

    /** The files NAME.ubj, NAME.json and NAME.txt that have float32 rows in NAME.rows.f32 beside them. */
    static List<Path> find(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            List<Path> found = files.filter(
                            file -> file.toString().matches(".*\\.(ubj|json|txt)") && Files.exists(rowsOf(file)))
                    .sorted()
                    .toList();
            if (found.isEmpty()) {
                throw CoppiceException.invalidRequest(
                        "Cannot find a model in " + folder + ": each needs its rows in NAME" + ROWS_SUFFIX + ".");
            }
            return found;
        }
    }

    private static Path rowsOf(Path model) {
        return Path.of(model.toString().replaceFirst("\\.\\w+$", ROWS_SUFFIX));
    }

    static BenchModel read(Path path) {
        try {
            byte[] file = Files.readAllBytes(path);
            Forest forest = ForestReader.read(file, Rounds.ALL);
            byte[] rows = Files.readAllBytes(rowsOf(path));
            int features = forest.features().size();
            return new BenchModel(
                    path.getFileName().toString(),
                    forest,
                    forest.library() == Library.XGBOOST ? file : null,
                    new Matrix(
                            MemorySegment.ofArray(rows),
                            Precision.FLOAT32,
                            rows.length / Float.BYTES / features,
                            features));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Rows on the heap, in the forest's precision. */
    Matrix rows(int count) {
        Matrix rows = Matrix.allocate(forest.precision(), count, distinct.columns());
        for (int first = 0; first < count; first += distinct.rows()) {
            int some = Math.min(distinct.rows(), count - first);
            distinct.slice(0, some).copyTo(rows.slice(first, some));
        }
        return rows;
    }
}
