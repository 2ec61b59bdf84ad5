package dev.coppice.service.jobs;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.OrphanFiles;
import jakarta.inject.Singleton;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;

/** Deletes what ended jobs have left: checkpoints, unfinished outputs, and snapshots that only they still used. */
@Singleton
final class JobCleanup {
    private static final Logger LOG = Logger.getLogger(JobCleanup.class);
    private static final Pattern CHECKPOINT = Pattern.compile("checkpoints/(\\d{1,18})-\\d+/.*");

    private final JobCatalog jobs;
    private final DatasetCatalog datasets;
    private final OrphanFiles orphans;
    private final OutputFolders folders;
    private final Storage storage;

    JobCleanup(JobCatalog jobs, DatasetCatalog datasets, OrphanFiles orphans, OutputFolders folders, Storage storage) {
        this.jobs = jobs;
        this.datasets = datasets;
        this.orphans = orphans;
        this.folders = folders;
        this.storage = storage;
    }

    /** Cleans up after a job that has ended. A failure of the store does not change the job's state. */
    void after(Job job) {
        datasets.dropUnusedSnapshots();
        if (job.startedAt() == null) {
            return;
        }
        orphans.sweepJob(job.id());
        orphans.claim(JobAttempt.checkpoints(job), null).close();
        try {
            folders.tidyAfter(job);
        } catch (CoppiceException e) {
            LOG.warnf("Job %d may have left files in its output folder. %s", job.id(), e.getMessage());
        }
        jobs.setCleanedUp(job.id());
    }

    /** Does what a crash between a job's end and its cleanup left undone. */
    void recover() {
        jobs.needingCleanup().forEach(this::after);
        try {
            storage.list(Location.stored("checkpoints")).stream()
                    .map(file -> CHECKPOINT.matcher(file.location().path()))
                    .filter(Matcher::matches)
                    .map(path -> Long.parseLong(path.group(1)))
                    .distinct()
                    .flatMap(id -> jobs.find(id).stream())
                    .filter(job -> job.state().ended())
                    .forEach(this::after);
        } catch (CoppiceException e) {
            LOG.warn("Old checkpoints stay for now. " + e.getMessage());
        }
    }
}
