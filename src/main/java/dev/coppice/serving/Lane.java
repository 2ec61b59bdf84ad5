package dev.coppice.serving;

import static java.util.Objects.requireNonNull;

import dev.coppice.catalog.ModelVersion;
import dev.coppice.error.CoppiceException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Counts what one version does in one role: for Prometheus, and since the counts were last taken. Thread-safe. */
final class Lane {
    private final ModelVersion version;
    private final Role role;
    private final ModelMeters meters;
    private final Timer latency;
    private final Tags tags;
    /** A shadow has its own meters from the start, since it may count in them after its version was deleted. */
    private final @Nullable ShadowMeters shadow;

    private record ShadowMeters(Counter dropped, Counter rows, Counter difference, Counter disagreements) {}

    private final long[] latencies = new long[Usage.BUCKETS];
    private final Map<String, Long> errors = new HashMap<>();
    private long rows;
    private long nanos;
    private long dropped;
    private long skipped;
    private @Nullable String lastError;
    private Difference difference = Difference.NONE;

    Lane(ModelVersion version, Role role, ModelMeters meters) {
        this.version = version;
        this.role = role;
        this.meters = meters;
        String number = Integer.toString(version.version());
        tags = Tags.of(ModelMeters.VERSION, number, "role", role.toString());
        latency = meters.timer("coppice.version", "From a prediction request's last byte to its answer", tags);
        Function<String, Counter> counter =
                name -> meters.counter("coppice.shadow." + name, Tags.of(ModelMeters.VERSION, number));
        shadow = role != Role.SHADOW
                ? null
                : new ShadowMeters(
                        counter.apply("dropped"),
                        counter.apply("rows"),
                        counter.apply("difference"),
                        counter.apply("disagreements"));
    }

    ModelVersion version() {
        return version;
    }

    Role role() {
        return role;
    }

    void answered(int count, long took) {
        latency.record(took, TimeUnit.NANOSECONDS);
        synchronized (this) {
            rows += count;
            nanos += took;
            latencies[Usage.bucket(took)]++;
        }
    }

    void failed(Throwable failure) {
        CoppiceException known = CoppiceException.from(failure);
        String code = known.code().wireName();
        meters.counter("coppice.version.errors", tags.and("code", code)).increment();
        synchronized (this) {
            errors.merge(code, 1L, Long::sum);
            // No caller hears a shadow's errors.
            lastError = role == Role.SHADOW ? known.getMessage() : null;
        }
    }

    void dropped() {
        requireNonNull(shadow).dropped().increment();
        synchronized (this) {
            dropped++;
        }
    }

    synchronized void skipped() {
        skipped++;
    }

    void differed(Difference more) {
        ShadowMeters counters = requireNonNull(shadow);
        counters.rows().increment((double) more.rows());
        counters.difference().increment(more.absolute());
        counters.disagreements().increment((double) more.disagreements());
        synchronized (this) {
            difference = difference.plus(more);
        }
    }

    /** What has happened since the last call. */
    synchronized Usage take() {
        Map<Integer, Long> buckets = IntStream.range(0, latencies.length)
                .filter(bucket -> latencies[bucket] > 0)
                .boxed()
                .collect(Collectors.toMap(bucket -> bucket, bucket -> latencies[bucket]));
        Usage usage = new Usage(rows, nanos, buckets, Map.copyOf(errors), lastError, dropped, skipped, difference);
        Arrays.fill(latencies, 0);
        errors.clear();
        rows = nanos = dropped = skipped = 0;
        lastError = null;
        difference = Difference.NONE;
        return usage;
    }
}
