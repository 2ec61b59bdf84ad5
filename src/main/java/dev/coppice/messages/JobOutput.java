package dev.coppice.messages;

import dev.coppice.lib.dataset.OutputFormat;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.Names;
import org.jspecify.annotations.Nullable;

/**
 * The files that a job writes, and the dataset that they become.
 *
 * @param uri an empty folder for them, which stays when the dataset is deleted; by default they lie in Coppice's own storage
 * @param connection through which that folder is reached
 * @param perFile whether each input file gives one output file of its own name
 * @param replace whether it may take the name of a dataset that was uploaded or registered
 * @param format by default Parquet
 */
public record JobOutput(
        String dataset,
        @Nullable String uri,
        @Nullable String connection,
        @Nullable Boolean perFile,
        @Nullable Boolean replace,
        @Nullable OutputFormat format) {
    public JobOutput {
        Names.checked(dataset, "output.dataset");
        Checks.that(connection == null || uri != null, "'output.connection' needs an 'output.uri' to reach.");
    }

    public boolean wantsFileForFile() {
        return Boolean.TRUE.equals(perFile);
    }
}
