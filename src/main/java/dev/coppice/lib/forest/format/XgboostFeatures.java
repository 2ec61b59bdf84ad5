package dev.coppice.lib.forest.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.ForestFeature;
import dev.coppice.lib.forest.ModelErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An XGBoost model's feature names and types, and the vocabularies that it has stored since 3.1. */
final class XgboostFeatures {
    /** From here on a double no longer tells neighbouring integers apart. */
    private static final double EXACT = 0x1p53;

    /** By XGBoost's number for each unsigned type. UBJSON has only signed ones, so a large value reads as negative. */
    private static final Map<Integer, Double> UNSIGNED_RANGES = Map.of(10, 0x1p8, 12, 0x1p16, 14, 0x1p32, 16, 0x1p64);

    private XgboostFeatures() {}

    static List<ForestFeature> read(
            Fields learner, Fields model, int[] version, ForestReader.Vocabularies vocabularies) {
        int count = learner.object("learner_model_param").count("num_feature", 0);
        ModelErrors.requireAtMost(count, Forest.MAX_FEATURES, "features");
        List<String> names = forEach(learner, "feature_names", String.class, count);
        List<String> types = forEach(learner, "feature_types", String.class, count);
        List<Fields> encodings =
                model.has("cats") ? forEach(model.object("cats"), "enc", Fields.class, count) : List.of();
        List<ForestFeature> features = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            String name = names.isEmpty() ? "f" + i : names.get(i);
            List<String> categories = encodings.isEmpty() || vocabularies == ForestReader.Vocabularies.SKIP
                    ? null
                    : vocabulary(name, encodings.get(i), version);
            boolean categorical =
                    categories != null || (!types.isEmpty() && types.get(i).equals("c"));
            features.add(new ForestFeature(name, categorical, categories));
        }
        return features;
    }

    private static <T> List<T> forEach(Fields parent, String name, Class<T> type, int features) {
        List<T> items = parent.list(name, type);
        if (!items.isEmpty() && items.size() != features) {
            throw ModelErrors.damaged("'" + name + "' has " + items.size() + " entries for " + features + " features");
        }
        return items;
    }

    private static @Nullable List<String> vocabulary(String feature, Fields encoding, int[] version) {
        List<String> categories =
                encoding.has("offsets") ? strings(feature, encoding, version) : integers(feature, encoding);
        return categories.isEmpty() ? null : categories;
    }

    /** Strings are stored as in Arrow: their bytes end to end, and where each starts. */
    private static List<String> strings(String feature, Fields encoding, int[] version) {
        int[] offsets = encoding.integers("offsets");
        int[] values = encoding.integers("values");
        byte[] bytes = new byte[values.length];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) values[i];
            if (bytes[i] < 0 && version[0] == 3 && version[1] < 4) {
                throw ModelErrors.unsupported(
                        "the categories of " + ModelErrors.quote(feature)
                                + " are not all ASCII, and XGBoost before 3.4 saves such text cut short",
                        "Train it with XGBoost 3.4 or newer");
            }
        }
        List<String> categories = new ArrayList<>();
        for (int i = 0; i + 1 < offsets.length; i++) {
            if (offsets[i] < 0 || offsets[i] > offsets[i + 1] || offsets[i + 1] > bytes.length) {
                throw ModelErrors.damaged(
                        "the categories of " + ModelErrors.quote(feature) + " lie outside their text");
            }
            categories.add(new String(bytes, offsets[i], offsets[i + 1] - offsets[i], UTF_8));
        }
        return categories;
    }

    private static List<String> integers(String feature, Fields encoding) {
        List<String> categories = new ArrayList<>();
        double range = encoding.has("type") ? UNSIGNED_RANGES.getOrDefault(encoding.integer("type"), 0.0) : 0;
        for (double stored : encoding.numbers("values")) {
            double value = stored < 0 ? stored + range : stored;
            if (!(Math.abs(value) < EXACT) || value != Math.rint(value)) {
                throw ModelErrors.unsupported(
                        "a category of " + ModelErrors.quote(feature)
                                + " is neither a string nor an integer below 2^53",
                        "Train it with that column as strings");
            }
            categories.add(Long.toString((long) value));
        }
        return categories;
    }
}
