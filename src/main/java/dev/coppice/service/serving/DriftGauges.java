package dev.coppice.service.serving;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.drift.ColumnDrift;
import dev.coppice.lib.drift.DriftStatus;
import dev.coppice.service.catalog.ModelVersion;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What Prometheus is told of one version's drift. An index that cannot be judged yet is NaN. */
final class DriftGauges {
    private final MeterRegistry registry;
    private final Tags tags;
    private final List<Meter> meters = new ArrayList<>();
    private volatile List<ColumnDrift> columns = List.of();
    private volatile long sampledRows;

    DriftGauges(MeterRegistry registry, ModelVersion version) {
        this.registry = registry;
        this.tags =
                Tags.of(ModelMeters.MODEL, version.model(), ModelMeters.VERSION, Integer.toString(version.version()));
    }

    void show(List<ColumnDrift> latest, long rows) {
        columns = latest;
        sampledRows = rows;
        if (meters.isEmpty()) {
            gauge("rows", tags, () -> sampledRows);
            IntStream.range(0, latest.size()).forEach(i -> register(() -> columns.get(i)));
        }
    }

    private void register(Supplier<ColumnDrift> column) {
        Tags named = tags.and("feature", column.get().name());
        gauge("psi", named, () -> judged(column.get(), column.get().psi()));
        gauge("flagged", named, () -> judged(column.get(), column.get().status() == DriftStatus.DRIFTED ? 1.0 : 0.0));
        rates("missing.ratio", named, () -> column.get().missing());
        if (column.get().unseen() != null) {
            rates("unseen.ratio", named, () -> requireNonNull(column.get().unseen()));
        }
    }

    private static double judged(ColumnDrift column, @Nullable Double value) {
        return value == null || column.status() == DriftStatus.TOO_FEW_ROWS ? Double.NaN : value;
    }

    private void rates(String name, Tags named, Supplier<ColumnDrift.Rate> rate) {
        gauge(name, named.and("rows", "training"), () -> rate.get().training());
        gauge(
                name,
                named.and("rows", "recent"),
                () -> requireNonNullElse(rate.get().recent(), Double.NaN));
    }

    private void gauge(String name, Tags named, Supplier<Number> value) {
        meters.add(Gauge.builder("coppice.drift." + name, value).tags(named).register(registry));
    }

    void remove() {
        meters.forEach(registry::remove);
        meters.clear();
    }
}
