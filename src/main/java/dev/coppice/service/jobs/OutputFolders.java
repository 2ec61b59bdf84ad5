package dev.coppice.service.jobs;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.WriteJournal;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobOutput;
import dev.coppice.messages.JobRequest;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.JobState;
import dev.coppice.service.datasets.Datasets;
import jakarta.inject.Singleton;
import java.io.ByteArrayInputStream;
import java.util.UUID;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The folders that jobs write datasets to. A user's own must be empty, so that nothing is overwritten. While a job is
 * under way a hidden file in it names the job, by which a later attempt knows the leftovers of an earlier one.
 */
@Singleton
public final class OutputFolders {
    private static final Logger LOG = Logger.getLogger(OutputFolders.class);

    /** Closing it removes what was written, unless the dataset was registered. */
    public final class Folder implements AutoCloseable {
        private final JobOutput output;
        private final Location location;
        private final Location parquet;
        private final @Nullable Location marker;
        private final JobAttempt attempt;

        private Folder(JobOutput output, Location location, @Nullable Location marker, JobAttempt attempt) {
            this.output = output;
            this.location = location;
            this.marker = marker;
            this.attempt = attempt;
            parquet = OutputDataset.of(output).csv()
                    ? attempt.output(Location.stored("work/" + UUID.randomUUID()))
                    : location;
        }

        /** Where the job writes its Parquet files. */
        public Location location() {
            return parquet;
        }

        /** The snapshot to register, of those files in the format that was asked for. */
        public Snapshot finish(Snapshot written) {
            return parquet.equals(location)
                    ? written
                    : attempt.ask(new DriverRequest.WriteCsv(written, parquet, location));
        }

        /** Call it in the transaction that ends the job. */
        public void register(Snapshot snapshot) {
            OutputDataset.of(output).register(datasets, snapshot, marker == null ? location : null);
        }

        @Override
        public void close() {
            if (marker == null) {
                return;
            }
            try {
                Job now = jobs.get(attempt.job().id());
                // Once another replica has taken the job over, the folder is that attempt's.
                if (now.starts() == attempt.job().starts()) {
                    release(location, now);
                }
            } catch (CoppiceException e) {
                // The marker goes last, so another attempt still knows what is left for its own.
                LOG.warnf("Job %d has left files in %s. %s", attempt.job().id(), location, e.getMessage());
            }
        }
    }

    private final Storage storage;
    private final DatasetCatalog datasets;
    private final JobCatalog jobs;

    OutputFolders(Storage storage, DatasetCatalog datasets, JobCatalog jobs) {
        this.storage = storage;
        this.datasets = datasets;
        this.jobs = jobs;
    }

    /** Checks an output at submission. The catalog is locked then, so it makes no request to a cloud. */
    public void check(JobOutput output, JobRequest request) {
        if (request.inputs().contains(output.dataset())) {
            throw invalidRequest("'output.dataset' would replace '" + output.dataset()
                    + "', which the job reads. Give it another name.");
        }
        OutputDataset.of(output).check(datasets);
        if (output.uri() != null) {
            Location folder = storage.target(output.uri(), output.connection());
            if (!storage.isRemote(folder)) {
                requireEmpty(folder);
            }
        }
    }

    public Folder open(JobOutput output, JobAttempt attempt) {
        OutputDataset.of(output).check(datasets);
        if (output.uri() == null) {
            return new Folder(output, attempt.output(Location.stored(Datasets.freshFolder())), null, attempt);
        }
        Location folder = storage.target(output.uri(), output.connection());
        Location marker = marker(folder, attempt.job());
        if (storage.find(marker).isPresent()) {
            new WriteJournal(storage, folder).undo();
        } else {
            requireEmpty(folder);
            storage.write(marker, new ByteArrayInputStream("A job is writing this folder.\n".getBytes(UTF_8)));
        }
        return new Folder(output, folder, marker, attempt);
    }

    private void requireEmpty(Location folder) {
        if (!storage.list(folder).isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "Cannot write to %s: it holds files already. Empty it, or name another folder.".formatted(folder));
        }
    }

    /** Tidies the folder of a job that has ended with no attempt under way, as after a crash or while it was queued again. */
    void tidyAfter(Job job) {
        String uri = job.request().outputUri();
        if (uri != null) {
            Location folder = storage.target(uri, job.request().outputConnection());
            if (storage.find(marker(folder, job)).isPresent()) {
                release(folder, job);
            }
        }
    }

    private void release(Location folder, Job job) {
        WriteJournal journal = new WriteJournal(storage, folder);
        if (job.state() == JobState.SUCCEEDED) {
            journal.keep();
        } else {
            journal.undo();
        }
        storage.delete(marker(folder, job));
    }

    private static Location marker(Location folder, Job job) {
        return folder.child(
                "_coppice-job-%d-%d".formatted(job.id(), job.createdAt().toEpochMilli()));
    }
}
