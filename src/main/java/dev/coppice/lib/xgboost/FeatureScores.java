package dev.coppice.lib.xgboost;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Importance;
import dev.coppice.lib.pipeline.Feature;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads what XGBoost has added up about each feature of a model. */
final class FeatureScores {
    private FeatureScores() {}

    static List<Importance> importance(MemorySegment booster, List<Feature> features) {
        double[] gains = byFeature(booster, "total_gain", features.size());
        double[] splits = byFeature(booster, "weight", features.size());
        double total = Arrays.stream(gains).sum();
        return IntStream.range(0, gains.length)
                .mapToObj(i -> new Importance(
                        features.get(i).name(),
                        total > 0 && Double.isFinite(total) ? gains[i] / total : 0,
                        (long) splits[i],
                        null))
                .sorted(Comparator.comparingDouble(Importance::gain).reversed())
                .toList();
    }

    private static double[] byFeature(MemorySegment booster, String type, int width) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_LONG);
            MemorySegment names = arena.allocate(ADDRESS);
            MemorySegment scores = XgboostCApi.pointerFrom(
                    "XGBoosterFeatureScore",
                    booster,
                    Json.write(Map.of("importance_type", type, "feature_map", "")),
                    count,
                    names,
                    arena.allocate(JAVA_LONG),
                    arena.allocate(ADDRESS));
            long used = count.get(JAVA_LONG, 0);
            double[] sums = new double[width];
            for (long i = 0; i < used; i++) {
                // Until it is given names, XGBoost calls them f0, f1 and so on.
                String name = XgboostCApi.string(names.get(ADDRESS, 0)
                        .reinterpret(used * ADDRESS.byteSize())
                        .getAtIndex(ADDRESS, i));
                sums[Integer.parseInt(name.substring(1))] =
                        scores.reinterpret(used * Float.BYTES).getAtIndex(JAVA_FLOAT, i);
            }
            return sums;
        }
    }
}
