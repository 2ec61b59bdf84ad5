package dev.coppice.lib.forest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.forest.format.ForestReader;
import dev.coppice.lib.forest.format.Rounds;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** A model that another library trained on synthetic rows, with that library's own answers. */
public record ReferenceModel(String name, Map<String, byte[]> files) {
    private static final Map<String, Map<String, byte[]>> FOLDERS = unpack("/forest/reference-models.zip");

    /** Written by {@code src/test/peers/foreign_models.py}. */
    private static final Map<String, Map<String, byte[]>> FOREIGN = unpack("/forest/foreign-models.zip");

    /** XGBoost's and LightGBM's models with constant leaves. */
    public static List<ReferenceModel> all() {
        return FOLDERS.keySet().stream().map(ReferenceModel::named).toList();
    }

    public static ReferenceModel named(String name) {
        return new ReferenceModel(name, FOLDERS.getOrDefault(name, FOREIGN.get(name)));
    }

    /** The models of ONNX and CatBoost, and those with linear leaves, that have this file beside them. */
    public static List<ReferenceModel> foreign(String having) {
        return FOREIGN.keySet().stream()
                .map(ReferenceModel::named)
                .filter(model -> model.files.containsKey(having))
                .toList();
    }

    /** The model, as JSON or as text if it is there in several formats. */
    public byte[] file() {
        return Stream.of("model.json", "model.txt", "model.cbm", "model.onnx")
                .filter(files::containsKey)
                .map(files::get)
                .findFirst()
                .orElseThrow();
    }

    public String text() {
        return new String(file(), UTF_8);
    }

    /** With every round, as the answers were computed. */
    public Forest forest() {
        return ForestReader.read(file(), Rounds.ALL);
    }

    /** The input rows, with columns bound by name and strings coded by the model's own vocabulary. */
    public Matrix rows(Forest forest) {
        List<String[]> lines = csv("input.csv");
        List<String> header = List.of(lines.getFirst());
        Matrix rows = Matrix.allocate(
                Precision.FLOAT64, lines.size() - 1, forest.features().size());
        for (int column = 0; column < rows.columns(); column++) {
            ForestFeature feature = forest.features().get(column);
            for (int row = 0; row < rows.rows(); row++) {
                rows.set(row, column, encode(feature, lines.get(row + 1)[header.indexOf(feature.name())]));
            }
        }
        return rows;
    }

    /** Checks values and margins against the library's. */
    public void check(Forest forest, Scorer scorer) {
        Matrix rows = rows(forest);
        assertMatches("expected.csv", scorer.score(forest, rows, Output.VALUE), 1e-5);
        assertMatches("margin.csv", scorer.score(forest, rows, Output.MARGIN), 1e-5);
    }

    public void assertMatches(String file, double[] actual, double tolerance) {
        double[] expected = csv(file).stream()
                .skip(1)
                .flatMap(Arrays::stream)
                .mapToDouble(Double::parseDouble)
                .toArray();
        assertThat(actual.length).as("numbers in %s of %s", file, name).isEqualTo(expected.length);
        for (int i = 0; i < expected.length; i++) {
            if (!(Math.abs(actual[i] - expected[i]) <= tolerance * Math.max(1, Math.abs(expected[i])))) {
                throw new AssertionError(
                        "%s/%s, number %d: %s, not %s".formatted(name, file, i, actual[i], expected[i]));
            }
        }
    }

    @Override
    public String toString() {
        return name;
    }

    private static double encode(ForestFeature feature, String cell) {
        if (feature.categories() != null) {
            int code = feature.categories().indexOf(cell);
            return code < 0 ? Double.NaN : code;
        }
        return cell.isEmpty() ? Double.NaN : Double.parseDouble(cell);
    }

    /** The lines of a file, its header first. */
    public List<String[]> csv(String file) {
        return new String(files.get(file), UTF_8)
                .lines()
                .map(line -> line.split(",", -1))
                .toList();
    }

    private static Map<String, Map<String, byte[]>> unpack(String resource) {
        Map<String, Map<String, byte[]>> folders = new TreeMap<>();
        try (InputStream in = ReferenceModel.class.getResourceAsStream(resource);
                ZipInputStream zip = new ZipInputStream(in)) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                String[] path = entry.getName().split("/", -1);
                if (path.length == 2 && !entry.isDirectory()) {
                    folders.computeIfAbsent(path[0], folder -> new TreeMap<>()).put(path[1], zip.readAllBytes());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return folders;
    }
}
