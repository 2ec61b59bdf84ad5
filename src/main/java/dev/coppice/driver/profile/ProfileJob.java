package dev.coppice.driver.profile;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.executor.profile.ProfileTask;
import dev.coppice.executor.profile.Profiler;
import dev.coppice.executor.profile.SketchSize;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.DroppedRows;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.profile.ProfileRequest;
import dev.coppice.messages.profile.ProfileResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A {@code profile} job on the driver: one pass on every worker, and a merge. */
public final class ProfileJob {
    private ProfileJob() {}

    public static ProfileResult run(DriverRequest.Profile work, JobContext context) {
        long start = System.nanoTime();
        ProfileRequest request = work.request();
        Snapshot snapshot = work.snapshot();
        WorkerAllocation allocation = context.stages()
                .acquire(requireNonNullElse(request.device(), Device.AUTO), requireNonNullElse(request.workers(), 1));
        List<String> warnings = new ArrayList<>(allocation.warnings());
        List<Column> columns = new ArrayList<>();
        Plan plan = request.plan(snapshot);
        for (Column column : request.chosen(plan)) {
            Optional<String> doubt = request.columns() == null && column.type() != ColumnType.UNSUPPORTED
                    ? doubt(snapshot, plan, column)
                    : Optional.empty();
            if (column.type() == ColumnType.UNSUPPORTED) {
                warnings.add("Column '%s' is left out: its type is unsupported.".formatted(column.name()));
            } else if (doubt.isPresent()) {
                warnings.add("Column '%s' is left out. %s".formatted(column.name(), doubt.get()));
            } else {
                columns.add(column);
            }
        }
        SketchSize size = SketchSize.of(columns.size(), allocation.workers());
        List<ProfileTask.Input> inputs = context.splits().shares(snapshot, allocation.workers()).stream()
                .map(splits ->
                        new Scan(snapshot, splits, requireNonNullElse(request.steps(), List.of()), new Holdout.None()))
                .map(scan -> new ProfileTask.Input(scan, columns, size, allocation.device()))
                .toList();
        context.stages().report(JobEvent.phase("profiling", 0));
        Profiler total = new Profiler(columns, size);
        context.stages().run(new ProfileTask(), inputs).forEach(total::merge);
        return new ProfileResult(
                allocation.device(),
                allocation.workers(),
                total.rows(),
                DroppedRows.ifAny(plan.dropped(
                        total.rows().read(), total.rows().kept(), total.report().dropped())),
                total.report().badRows(),
                total.report().textRowsIfAny(),
                total.profiles(request),
                new ProfileResult.Seconds(
                        Duration.ofNanos(System.nanoTime() - start).toMillis() / 1000.0),
                warnings);
    }

    /** Why the reading of a column that this one is made from is in doubt. */
    private static Optional<String> doubt(Snapshot snapshot, Plan plan, Column column) {
        return Program.of(List.of(plan.column(column.name()))).inputs().names().stream()
                .map(snapshot.doubts()::get)
                .filter(Objects::nonNull)
                .findFirst();
    }
}
