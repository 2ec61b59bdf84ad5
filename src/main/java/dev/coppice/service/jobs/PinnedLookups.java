package dev.coppice.service.jobs;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.pipeline.keyed.LookupStep;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.Map;

/** Checks a request's lookups against the datasets that were pinned for them. */
public final class PinnedLookups {
    private PinnedLookups() {}

    /** The steps, with the types of their lookups' datasets. A table that is sure to be too large is refused now. */
    public static List<Step> bind(List<Step> steps, Map<String, Snapshot> datasets) {
        List<Step> bound = LookupStep.bind(
                steps, name -> requireNonNull(datasets.get(name)).schema());
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i) instanceof Step.Lookup lookup) {
                String place = StepCompiler.place(lookup, i);
                Snapshot snapshot = requireNonNull(datasets.get(lookup.dataset()));
                List<Column> read = LookupStep.read(lookup, snapshot.schema(), place);
                var _ = snapshot.select(
                        read.stream().map(Column::name).distinct().toList());
                long leastRowBytes = read.stream()
                        .skip(lookup.on().size())
                        .mapToLong(column -> column.type() == ColumnType.STRING ? Integer.BYTES : Long.BYTES)
                        .sum();
                Limit.KEYED_TABLE_SIZE.check(
                        snapshot.rowsExact() ? snapshot.rows() * leastRowBytes : 0,
                        "The table of '%s' in %s".formatted(lookup.dataset(), place));
            }
        }
        return bound;
    }
}
