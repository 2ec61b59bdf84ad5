package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;

/** Small seeded tables and models whose right answers are known. */
public final class Tables {
    public static final List<String> COLOURS = List.of("red", "green", "blue");

    /** The label of a row. */
    public interface Rule {
        Object label(double x, String colour, Random noise);
    }

    private Tables() {}

    /** CSV with a number {@code x} from 0 to 10, a string {@code colour}, an integer {@code shop}, and {@code y}. */
    public static String csv(int rows, Rule rule) {
        Random random = new Random(rows);
        StringBuilder csv = new StringBuilder("x,colour,shop,y\n");
        for (int row = 0; row < rows; row++) {
            double x = random.nextInt(1000) / 100.0;
            String colour = COLOURS.get(random.nextInt(3));
            csv.append(x + "," + colour + "," + row % 20 + "," + rule.label(x, colour, random) + "\n");
        }
        return csv.toString();
    }

    /** y is x, plus 10 for green and 20 for blue, plus a little noise. */
    public static String prices(int rows) {
        return csv(rows, (x, colour, noise) -> x + 10 * COLOURS.indexOf(colour) + 0.1 * noise.nextGaussian());
    }

    /** A LightGBM model of the features a and b: {@code low} where a is at most 5, and else {@code low + 1}. */
    public static byte[] stump(int low) {
        return stumps(low, 0);
    }

    /** The same predictions, from a model that is slow to score: it has {@code idle} more trees, which add nothing. */
    public static byte[] stumps(int low, int idle) {
        String model = stumpText(low);
        String tree = model.substring(model.indexOf("Tree=0"), model.indexOf("end of trees"))
                .replaceFirst("leaf_value=.*", "leaf_value=0 0");
        String more = IntStream.rangeClosed(1, idle)
                .mapToObj(i -> tree.replace("Tree=0", "Tree=" + i))
                .collect(Collectors.joining());
        return model.replace("end of trees", more + "end of trees").getBytes(UTF_8);
    }

    private static String stumpText(int low) {
        return """
                tree
                version=v4
                num_class=1
                num_tree_per_iteration=1
                label_index=0
                max_feature_idx=1
                objective=regression
                feature_names=a b
                feature_infos=[0:10] [0:10]

                Tree=0
                num_leaves=2
                num_cat=0
                split_feature=0
                threshold=5
                decision_type=10
                left_child=-1
                right_child=-2
                leaf_value=%d %d
                leaf_count=1 1
                internal_count=2
                shrinkage=1

                end of trees
                """.formatted(low, low + 1);
    }

    /** The same stump over so many features, named f0, f1 and so on. */
    public static byte[] wideStump(int features) {
        String names = IntStream.range(0, features).mapToObj(i -> "f" + i).collect(Collectors.joining(" "));
        return new String(stump(0), UTF_8)
                .replace("max_feature_idx=1", "max_feature_idx=" + (features - 1))
                .replace("a b", names)
                .replace("[0:10] [0:10]", "[0:10] ".repeat(features).strip())
                .getBytes(UTF_8);
    }

    public static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
