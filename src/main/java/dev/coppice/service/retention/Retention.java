package dev.coppice.service.retention;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import dev.coppice.service.catalog.Caller;
import dev.coppice.service.catalog.ChangeLog;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.Lease;
import dev.coppice.service.catalog.ModelCatalog;
import dev.coppice.service.catalog.ModelEntry;
import dev.coppice.service.catalog.ModelVersion;
import dev.coppice.service.catalog.RetentionCatalog;
import dev.coppice.service.catalog.RetentionRule;
import dev.coppice.service.retention.RetentionReport.KeptItem;
import dev.coppice.service.serving.ModelPublisher;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Applies a retention rule. Whatever begins to use a version or a job does so in a transaction, and those run one at a
 * time. So each batch is chosen again inside the transaction that removes it, under the rule as it then stands.
 */
@Singleton
public final class Retention {
    /** Other changes wait for a transaction, so it removes no more than this. */
    private static final int BATCH = 200;

    private static final Caller CALLER = Caller.rule("retention");

    private final Database database;
    private final RetentionCatalog catalog;
    private final ModelCatalog models;
    private final ModelPublisher publisher;
    private final JobCatalog jobs;
    private final ChangeLog changes;
    private final InUse inUse;
    private final Lease lease;

    Retention(
            Database database,
            RetentionCatalog catalog,
            ModelCatalog models,
            ModelPublisher publisher,
            JobCatalog jobs,
            ChangeLog changes,
            InUse inUse,
            Lease lease) {
        this.database = database;
        this.catalog = catalog;
        this.models = models;
        this.publisher = publisher;
        this.jobs = jobs;
        this.changes = changes;
        this.inUse = inUse;
        this.lease = lease;
    }

    /** What a rule would remove now. It need not be the stored one. */
    public RetentionReport dryRun(RetentionRule rule) {
        return new Pass(rule, true).run();
    }

    /** Applies the stored rule. */
    public RetentionReport run() {
        return new Pass(catalog.rule(), false).run();
    }

    /** Every replica calls it from time to time. */
    public void runIfHolder() {
        if (lease.held()) {
            CALLER.run(this::run);
        }
    }

    private final class Pass {
        private final RetentionRule rule;
        private final boolean dryRun;
        private final Instant now = Instant.now();
        private final List<String> removedVersions = new ArrayList<>();
        private final List<String> removedJobs = new ArrayList<>();
        private final List<KeptItem> kept = new ArrayList<>();

        Pass(RetentionRule rule, boolean dryRun) {
            this.rule = rule;
            this.dryRun = dryRun;
        }

        RetentionReport run() {
            if (rule.versions() != null) {
                versions(rule.versions());
            }
            if (rule.jobs() != null) {
                jobs(rule.jobs());
            }
            long entries = 0;
            if (rule.changes() != null) {
                Instant before = daysAgo(rule.changes().olderThanDays());
                entries = dryRun
                        ? changes.countBefore(before)
                        : database.atomically(() -> ruleStands() ? changes.deleteBefore(before) : 0L);
            }
            return RetentionReport.of(dryRun, removedVersions, removedJobs, entries, kept);
        }

        private Instant daysAgo(int days) {
            return now.minus(Duration.ofDays(days));
        }

        private boolean ruleStands() {
            return catalog.rule().equals(rule);
        }

        private void versions(RetentionRule.VersionRetention part) {
            InUse.References references = inUse.references();
            catalog.modelsWithVersionsBefore(daysAgo(part.olderThanDays())).stream()
                    .filter(part::covers)
                    .flatMap(name -> models.find(name).stream())
                    .forEach(model -> versions(model, part, references));
        }

        private void versions(ModelEntry model, RetentionRule.VersionRetention part, InUse.References references) {
            Instant idleSince = daysAgo(requireNonNull(part.idleDays()));
            Map<Integer, String> reasons = inUse.versions(model, references, idleSince);
            List<ModelVersion> unused = new ArrayList<>();
            for (ModelVersion version : old(model, part)) {
                String reason = reasons.get(version.version());
                if (reason == null) {
                    unused.add(version);
                } else {
                    kept.add(new KeptItem(reference(version), null, reason));
                }
            }
            for (List<ModelVersion> batch : Lists.partition(unused, BATCH)) {
                List<ModelVersion> removed = dryRun
                        ? batch
                        : publisher.deleteVersions(model.name(), present -> {
                            Map<Integer, String> fresh = inUse.versions(present, inUse.references(), idleSince);
                            return (ruleStands() ? old(present, part) : List.<ModelVersion>of())
                                    .stream()
                                            .filter(version ->
                                                    batch.contains(version) && !fresh.containsKey(version.version()))
                                            .toList();
                        });
                removed.forEach(version -> removedVersions.add(reference(version)));
            }
        }

        /** Oldest first. The latest is never among them. */
        private List<ModelVersion> old(ModelEntry model, RetentionRule.VersionRetention part) {
            Instant before = daysAgo(part.olderThanDays());
            return model.versions().values().stream()
                    .limit(Math.max(0, model.versions().size() - requireNonNull(part.keepLast())))
                    .filter(version -> !version.createdAt().isAfter(before))
                    .toList();
        }

        private void jobs(RetentionRule.JobRetention part) {
            List<Long> old =
                    catalog.jobsEndedBefore(daysAgo(part.olderThanDays()), requireNonNullElse(part.keepLast(), 0));
            if (old.isEmpty()) {
                return;
            }
            Map<Long, String> reasons = inUse.jobs(old, Set.copyOf(removedVersions));
            List<Long> unused = new ArrayList<>();
            for (long id : old) {
                String reason = reasons.get(id);
                if (reason == null) {
                    unused.add(id);
                } else {
                    kept.add(new KeptItem(null, Long.toString(id), reason));
                }
            }
            for (List<Long> batch : Lists.partition(unused, BATCH)) {
                (dryRun ? batch : database.atomically(() -> remove(batch)))
                        .forEach(id -> removedJobs.add(id.toString()));
            }
        }

        private List<Long> remove(List<Long> batch) {
            Map<Long, String> reasons = inUse.jobs(batch, Set.of());
            List<Long> unused = ruleStands()
                    ? batch.stream()
                            .filter(id ->
                                    !reasons.containsKey(id) && jobs.find(id).isPresent())
                            .toList()
                    : List.of();
            unused.forEach(jobs::delete);
            return unused;
        }
    }

    private static String reference(ModelVersion version) {
        return version.model() + "@" + version.version();
    }
}
