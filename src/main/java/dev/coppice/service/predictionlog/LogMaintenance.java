package dev.coppice.service.predictionlog;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.predictionlog.LogCompaction;
import dev.coppice.messages.predictionlog.LogFile;
import dev.coppice.messages.predictionlog.PeriodMetrics;
import dev.coppice.messages.predictionlog.PeriodMetrics.Span;
import dev.coppice.service.catalog.AliasHistory;
import dev.coppice.service.catalog.AliasMove;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.catalog.Lease;
import dev.coppice.service.catalog.LogCatalog;
import dev.coppice.service.catalog.LogFiles;
import dev.coppice.service.catalog.LogFiles.Entry;
import dev.coppice.service.catalog.LogFiles.Kind;
import dev.coppice.service.catalog.LogMetricsCatalog;
import dev.coppice.service.catalog.OrphanFiles;
import dev.coppice.service.catalog.PredictionLog;
import dev.coppice.service.catalog.Route;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Has the logs compacted, labelled, measured and expired, one at a time. Only the lease's holder does it. */
@Singleton
public final class LogMaintenance {
    private static final Logger LOG = Logger.getLogger(LogMaintenance.class);
    private static final Duration LEAST_PAUSE = Duration.ofSeconds(10);
    private static final Duration MOST_PAUSE = Duration.ofMinutes(5);

    /** A log pauses so many times as long as its pass took. A large one then falls behind, and takes no more of the machine. */
    private static final int PAUSE_FACTOR = 9;

    /** The staged files of one pass. A longer backlog is taken in by passes with no pause between them. */
    private static final int MAX_STAGED_FILES = 256;

    private final Database database;
    private final Lease lease;
    private final LogCatalog catalog;
    private final LogFiles files;
    private final LogMetricsCatalog metrics;
    private final AliasHistory history;
    private final DatasetCatalog datasets;
    private final OrphanFiles orphans;
    private final Storage storage;
    private final LogProcess process;
    private final Map<Long, Instant> nextPass = new HashMap<>();

    LogMaintenance(
            Database database,
            Lease lease,
            LogCatalog catalog,
            LogFiles files,
            LogMetricsCatalog metrics,
            AliasHistory history,
            DatasetCatalog datasets,
            OrphanFiles orphans,
            Storage storage,
            LogProcess process) {
        this.database = database;
        this.lease = lease;
        this.catalog = catalog;
        this.files = files;
        this.metrics = metrics;
        this.history = history;
        this.datasets = datasets;
        this.orphans = orphans;
        this.storage = storage;
        this.process = process;
    }

    /** Runs the passes that are due. For one thread. */
    public void tick() {
        if (!lease.held()) {
            return;
        }
        List<PredictionLog> logs = catalog.list();
        Map<Long, LogFiles.Backlog> backlogs = logs.isEmpty() ? Map.of() : files.backlogs();
        nextPass.keySet().retainAll(logs.stream().map(PredictionLog::id).collect(Collectors.toSet()));
        for (PredictionLog log : logs) {
            if (log.flushesAsked() > log.flushesDone() || isDue(log, backlogs.get(log.id()))) {
                runAndReport(log);
            }
        }
        files.sweep();
    }

    private boolean isDue(PredictionLog log, LogFiles.@Nullable Backlog backlog) {
        Instant now = Instant.now();
        return backlog != null
                && now.isAfter(nextPass.getOrDefault(log.id(), Instant.MIN))
                && (backlog.stagedFiles() > 0
                        || backlog.oldest() < micros(log.settings().rewriteBefore(now)));
    }

    private void runAndReport(PredictionLog log) {
        Instant start = Instant.now();
        try {
            if (!run(log)) {
                return;
            }
            catalog.passEnded(log, null);
        } catch (RuntimeException e) {
            CoppiceException failure = CoppiceException.from(e);
            if (failure.code() == ErrorCode.CONFLICT || forgetLostFiles(log, failure)) {
                return;
            }
            if (log.lastError() == null) {
                LOG.warnf("Cannot compact the log of %s@%s. %s", log.model(), log.alias(), failure.getMessage());
            }
            catalog.passEnded(log, failure.getMessage());
        }
        Duration pause = Duration.between(start, Instant.now()).multipliedBy(PAUSE_FACTOR);
        nextPass.put(
                log.id(),
                Instant.now().plusMillis(Math.clamp(pause.toMillis(), LEAST_PAUSE.toMillis(), MOST_PAUSE.toMillis())));
    }

    /** False if there is more to do at once. */
    private boolean run(PredictionLog log) {
        Instant now = Instant.now();
        long keepFrom = micros(log.settings().keepFrom(now));
        long rewriteBefore = micros(log.settings().rewriteBefore(now));
        List<Entry> all = files.list(log.id());
        // This needs no other process, so retention goes on even while passes fail.
        if (forget(log, all, entry -> entry.file().last() < keepFrom)) {
            return false;
        }
        List<Entry> staged =
                all.stream().filter(entry -> entry.kind().isStaged()).toList();
        if (staged.isEmpty() && all.stream().allMatch(entry -> entry.file().first() >= rewriteBefore)) {
            return true;
        }
        List<Entry> taken = Stream.concat(
                        all.stream().filter(entry -> !entry.kind().isStaged()),
                        staged.stream().limit(MAX_STAGED_FILES))
                .toList();
        compact(
                log,
                taken,
                new LogCompaction(
                        LogFiles.freshLocation(),
                        log.settings().label(),
                        new LogCompaction.Table(
                                LogFiles.only(Kind.ROWS, taken), LogFiles.only(Kind.STAGED_ROWS, taken)),
                        new LogCompaction.Table(
                                LogFiles.only(Kind.LABELS, taken), LogFiles.only(Kind.STAGED_LABELS, taken)),
                        keepFrom,
                        rewriteBefore,
                        catalog.versions(log.id()),
                        canary(log)));
        return staged.size() <= MAX_STAGED_FILES;
    }

    private void compact(PredictionLog log, List<Entry> taken, LogCompaction plan) {
        try (OrphanFiles.Claim claim = orphans.claim(plan.folder(), null)) {
            LogCompaction.Done done = process.ask(new DriverRequest.CompactLog(plan));
            var _ = database.atomically(() -> {
                if (files.replace(log, taken, done.rows(), done.labels(), plan.folder())) {
                    claim.keep();
                }
                done.periods().stream()
                        .filter(period -> !hasLostRows(log, period, plan.keepFrom()))
                        .forEach(period -> metrics.put(log.id(), period));
                return done;
            });
        }
        datasets.dropUnusedSnapshots();
    }

    /** An hour or a day that retention has cut into keeps the figures that it had from more rows. */
    private boolean hasLostRows(PredictionLog log, PeriodMetrics period, long keepFrom) {
        return period.span() != Span.MOVE
                && period.key() * 1000 < keepFrom
                && metrics.find(log.id(), period.span(), period.key())
                        .filter(stored -> stored.labelledRows() > period.labelledRows())
                        .isPresent();
    }

    /** It is read after the files were listed, so that none of them is of a later move. */
    private LogCompaction.@Nullable Canary canary(PredictionLog log) {
        for (AliasMove move : history.before(log.model(), log.alias(), Long.MAX_VALUE, 1)) {
            Route.Canary canary = move.route().canary();
            if (canary != null && canary.rule() != null && canary.rule().metric() != null) {
                return new LogCompaction.Canary(
                        move.id(),
                        move.route().version(),
                        canary.version(),
                        canary.rule().metric());
            }
        }
        return null;
    }

    /** A catalog that was restored from a backup lists files that have since been replaced, and would fail every pass. */
    private boolean forgetLostFiles(PredictionLog log, CoppiceException failure) {
        if (failure.code() != ErrorCode.FILE_CHANGED && failure.code() != ErrorCode.FILE_NOT_FOUND) {
            return false;
        }
        List<Entry> all = files.list(log.id());
        List<Entry> lost = all.stream()
                .filter(entry -> storage.find(entry.file().file().location()).isEmpty())
                .toList();
        if (!forget(log, all, lost::contains)) {
            return false;
        }
        LOG.errorf("%d files of the log of %s@%s are gone from storage.", lost.size(), log.model(), log.alias());
        catalog.countDropped(
                log.id(),
                Stream.of(Kind.ROWS, Kind.STAGED_ROWS)
                        .flatMap(kind -> LogFiles.only(kind, lost).stream())
                        .mapToLong(LogFile::rows)
                        .sum());
        return true;
    }

    /** Retires whole files, and says whether there were any. */
    private boolean forget(PredictionLog log, List<Entry> all, Predicate<Entry> gone) {
        if (all.stream().noneMatch(gone)) {
            return false;
        }
        List<Entry> kept = all.stream().filter(gone.negate()).toList();
        var _ = files.replace(
                log,
                all.stream()
                        .filter(entry -> !entry.kind().isStaged() || gone.test(entry))
                        .toList(),
                LogFiles.only(Kind.ROWS, kept),
                LogFiles.only(Kind.LABELS, kept),
                LogFiles.freshLocation());
        datasets.dropUnusedSnapshots();
        return true;
    }

    static long micros(Instant time) {
        return time.toEpochMilli() * 1000;
    }
}
