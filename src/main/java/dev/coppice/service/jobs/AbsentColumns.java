package dev.coppice.service.jobs;

import dev.coppice.lib.dataset.DataFile;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.pipeline.NeededInputs;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.table.Column;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Refuses a job in which the rows of some files would vanish, or never be held out, because those files lack a column. */
public final class AbsentColumns {
    private static final int FILES_NAMED = 3;

    private AbsentColumns() {}

    /** A column that the steps fill, or test for being missing, may be absent. */
    public static void check(Snapshot snapshot, Plan plan, @Nullable Column label) {
        if (label != null) {
            check(snapshot, NeededInputs.of(plan.column(label.name())), "the label");
        }
        check(snapshot, NeededInputs.of(plan.kept()), "a filter");
        plan.holdoutColumns()
                .forEach(column -> check(snapshot, NeededInputs.of(plan.column(column)), "the validation split"));
    }

    private static void check(Snapshot snapshot, Set<String> columns, String reader) {
        for (String column : columns) {
            List<Boolean> inLayout = snapshot.layouts().stream()
                    .map(layout -> layout.provides(column))
                    .toList();
            List<DataFile> lacking = snapshot.files().stream()
                    .filter(file -> file.rows() > 0 && !inLayout.get(file.layout()) && !inFolder(file, column))
                    .toList();
            if (!lacking.isEmpty()) {
                throw refusal(snapshot, lacking, column, reader);
            }
        }
    }

    private static boolean inFolder(DataFile file, String column) {
        return file.partition().containsKey(column)
                || file.file().location().path().contains("=" + DataFile.MISSING_PARTITION);
    }

    private static CoppiceException refusal(Snapshot snapshot, List<DataFile> lacking, String column, String reader) {
        String files = lacking.stream()
                .limit(FILES_NAMED)
                .map(file -> file.file().location().label())
                .collect(Collectors.joining(", "));
        List<String> own = snapshot.layouts().get(lacking.getFirst().layout()).columns().stream()
                .map(FileColumn::column)
                .toList();
        return new CoppiceException(
                ErrorCode.UNKNOWN_COLUMN,
                "%d of %d files lack the column '%s', which %s reads: %s%s. %s Register the dataset with a 'rename' or without those files, or fill the column in a step."
                        .formatted(
                                lacking.size(),
                                snapshot.files().size(),
                                column,
                                reader,
                                files,
                                lacking.size() > FILES_NAMED ? " and more" : "",
                                Suggestions.hint(column, own)));
    }
}
