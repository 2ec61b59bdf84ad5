package dev.coppice.service.tracking;

import com.google.common.base.Ascii;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What MLflow is to show of a job or a trial, with its names and values made fit for that.
 *
 * @param key by which it is found again
 * @param status in MLflow's words
 */
record Run(
        String key,
        String name,
        String status,
        Instant start,
        @Nullable Instant end,
        Map<String, String> params,
        Map<String, String> tags,
        List<Metric> metrics,
        List<Run> children) {
    private static final int MAX_KEY = 250;
    private static final int MAX_VALUE = 5000;

    /** The server keeps one of several that are equal in all four. */
    record Metric(String key, double value, long timestamp, long step) {
        Metric {
            key = fitKey(key);
        }
    }

    Run {
        params = fit(params);
        tags = fit(tags);
    }

    private static Map<String, String> fit(Map<String, String> values) {
        Map<String, String> fitting = new LinkedHashMap<>();
        values.forEach((key, value) -> fitting.putIfAbsent(fitKey(key), cut(value.replace('\0', ' '), MAX_VALUE)));
        return fitting;
    }

    /** MLflow takes few signs in a name, and none that could be read as a path. */
    private static String fitKey(String key) {
        String plain = key.replace("@", "_at_").replaceAll("[^\\p{L}\\p{Nd}_. -]|^\\.|^$", "_");
        return cut(plain, MAX_KEY);
    }

    private static String cut(String text, int most) {
        return Ascii.truncate(text, most, "...").replaceFirst("[\\uD800-\\uDBFF](?=\\.\\.\\.$)", "");
    }
}
