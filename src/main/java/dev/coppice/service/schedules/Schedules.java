package dev.coppice.service.schedules;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.Names;
import dev.coppice.lib.json.Json;
import dev.coppice.messages.JobSubmission;
import dev.coppice.service.api.RequestParser;
import dev.coppice.service.catalog.Schedule;
import dev.coppice.service.catalog.ScheduleCatalog;
import dev.coppice.service.datasets.Datasets;
import dev.coppice.service.jobs.JobQueue;
import jakarta.inject.Singleton;
import java.time.Instant;

/** Checks a schedule when it is made, so that a mistake does not wait for its first run to show. */
@Singleton
public final class Schedules {
    private final ScheduleCatalog catalog;
    private final JobQueue queue;
    private final Datasets datasets;

    Schedules(ScheduleCatalog catalog, JobQueue queue, Datasets datasets) {
        this.catalog = catalog;
        this.queue = queue;
        this.datasets = datasets;
    }

    /** Says whether the name is new. */
    public boolean put(String name, Schedule.Definition definition) {
        Names.checked(name, "schedule");
        Instant first = new CronTimes(definition.cron(), definition.timeZone()).after(Instant.now());
        try {
            JobSubmission submission = submission(name, definition);
            Checks.that(submission.after().isEmpty(), "'after' names single jobs, so a schedule cannot have it.");
            queue.check(submission.request());
            submission.request().inputs().forEach(datasets::checkRefreshable);
        } catch (CoppiceException e) {
            throw new CoppiceException(e.code(), "Cannot schedule 'job'. " + e.getMessage(), e);
        }
        return catalog.put(name, definition, first);
    }

    /** The schedule's job, with the tag that says where it came from. */
    static JobSubmission submission(String name, Schedule.Definition definition) {
        ObjectNode job = Json.read(definition.job(), ObjectNode.class);
        if (!job.hasNonNull("tags") || job.get("tags").isObject()) {
            job.withObjectProperty("tags").put("schedule", name);
        }
        return RequestParser.parse(Json.write(job).getBytes(UTF_8), JobSubmission.class);
    }
}
