package dev.coppice.lib.error;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * How much one request may ask for. Each is a setting under {@code coppice.limits}, and reaches the driver and the
 * workers as a system property. What is held in memory is by default also kept to a part of the heap.
 */
public enum Limit {
    /** The body of any request but a prediction, an upload or an import. By default 8M. */
    JSON_SIZE(8 << 20, "bytes"),

    /** The nesting of any JSON request. By default 64. */
    JSON_DEPTH(64, "levels"),

    /**
     * A page of a dataset's {@code /rows}. A value counts its text and its column's name, the name as at least 16
     * bytes. By default 32M.
     */
    PREVIEW_SIZE(32 << 20, "bytes"),

    /** An upload, which streams to storage. By default 256G. */
    UPLOAD_SIZE(256L << 30, "bytes"),

    /** A gzip or zstd file, unpacked. By default 1024G. */
    DECOMPRESSED_SIZE(1L << 40, "bytes"),

    /**
     * An imported model, unpacked. By default 512M, or a sixteenth of the heap if that is less. No setting allows more
     * than 512M.
     */
    MODEL_SIZE(Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 16), "bytes"),

    /**
     * One table of a lookup, a targetEncode or a groupStats step, as a model keeps it. By default 256M. No setting allows
     * more than 1G.
     */
    KEYED_TABLE_SIZE(256 << 20, "bytes"),
    /** The rows of a prediction request. By default 10,000,000. */
    ROWS(10_000_000, "rows"),

    /**
     * The inputs, features or outputs of a prediction request. A SHAP contribution counts four times, and a reason
     * eight times and once more for each four characters of the longest feature's name. By default
     * 134,217,728, or one for each 128 bytes of heap if that is less.
     */
    VALUES(Math.min(1 << 27, Runtime.getRuntime().maxMemory() / 128), "values"),

    /** The nesting of an expression, a stored model's too. By default 32. */
    EXPRESSION_DEPTH(32, "levels"),

    /** The columns of a dataset. By default 10,000. */
    COLUMNS(10_000, "columns"),

    /** The files of a dataset. By default 1,000,000. */
    FILES(1_000_000, "files"),

    /** The unfinished jobs. One more is a 429. By default 1,000. */
    QUEUED_JOBS(1_000, "jobs");

    private static final Map<Limit, Long> CONFIGURED = new ConcurrentHashMap<>();

    private final long initial;
    private final String unit;

    Limit(long standard, String unit) {
        this.initial = Long.getLong(property(), standard);
        this.unit = unit;
    }

    /** The flags that give another JVM the limits that were configured here. */
    public static List<String> flags() {
        return Stream.of(values())
                .filter(limit -> CONFIGURED.containsKey(limit) || System.getProperty(limit.property()) != null)
                .map(limit -> "-D" + limit.property() + "=" + limit.value())
                .toList();
    }

    private String property() {
        return "coppice.limits." + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public String variable() {
        return "COPPICE_LIMITS_" + name();
    }

    /** Call it at the start, before anything is checked. */
    public void configure(long value) {
        if (value < 1) {
            throw invalidRequest(variable() + " must be positive.");
        }
        CONFIGURED.put(this, value);
    }

    public long value() {
        return CONFIGURED.getOrDefault(this, initial);
    }

    /** The limit, capped so that it fits the length of an array. */
    public int intValue() {
        return (int) Math.min(value(), 1 << 30);
    }

    /** {@code subject} starts a sentence, as in "The upload". */
    public void check(long amount, String subject) {
        if (amount > value()) {
            throw exceeded(subject);
        }
    }

    public CoppiceException exceeded(String subject) {
        return new CoppiceException(
                ErrorCode.TOO_LARGE,
                "%s has more than the %d %s that %s allows.".formatted(subject, value(), unit, variable()));
    }
}
