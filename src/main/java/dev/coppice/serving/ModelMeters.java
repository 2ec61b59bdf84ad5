package dev.coppice.serving;

import dev.coppice.error.CoppiceException;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What Prometheus is told of one model, over all its versions. */
public final class ModelMeters {
    private static final String TAG = "model";

    private final MeterRegistry registry;
    private final String model;
    private final Timer latency;
    private final DistributionSummary batches;
    private final LongAdder queuedRows = new LongAdder();

    ModelMeters(MeterRegistry registry, String model) {
        this.registry = registry;
        this.model = model;
        latency = Timer.builder("coppice.prediction")
                .description("From a request's last byte to its answer")
                .tag(TAG, model)
                .serviceLevelObjectives(LongStream.iterate(10_000, nanos -> nanos < 20e9, nanos -> 4 * nanos)
                        .mapToObj(Duration::ofNanos)
                        .toArray(Duration[]::new))
                .register(registry);
        batches = DistributionSummary.builder("coppice.batch.rows")
                .description("Rows that the engine scored in one call")
                .tag(TAG, model)
                .serviceLevelObjectives(1, 8, 64, 512, 4096, 32_768, 262_144)
                .register(registry);
        Gauge.builder("coppice.queue.rows", queuedRows, LongAdder::sum)
                .description("Rows that wait or are being scored")
                .tag(TAG, model)
                .register(registry);
    }

    public void answered(long nanos, @Nullable Throwable failure) {
        if (failure == null) {
            latency.record(nanos, TimeUnit.NANOSECONDS);
        } else {
            registry.counter(
                            "coppice.prediction.errors",
                            TAG,
                            model,
                            "code",
                            CoppiceException.from(failure).code().wireName())
                    .increment();
        }
    }

    void scored(int rows) {
        batches.record(rows);
    }

    void queued(int rows) {
        queuedRows.add(rows);
    }

    void remove() {
        registry.getMeters().stream()
                .filter(meter -> model.equals(meter.getId().getTag(TAG)))
                .forEach(registry::remove);
    }
}
