package dev.coppice.service.jobs;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.service.canary.CanaryRules;
import dev.coppice.service.catalog.DataSettings;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.Lease;
import dev.coppice.service.catalog.LogFiles;
import dev.coppice.service.catalog.OrphanFiles;
import dev.coppice.service.machines.OnDemandPool;
import dev.coppice.service.predictionlog.LiveGauges;
import dev.coppice.service.predictionlog.LogMaintenance;
import dev.coppice.service.retention.Retention;
import dev.coppice.service.schedules.ScheduleRunner;
import dev.coppice.service.serving.Baselines;
import dev.coppice.service.serving.DriftMonitor;
import dev.coppice.service.serving.LogWriter;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.serving.Traffic;
import dev.coppice.service.serving.VersionRequests;
import dev.coppice.service.supervisor.DriverSupervisor;
import dev.coppice.service.supervisor.PoolControl;
import dev.coppice.service.tracking.Tracking;
import dev.coppice.service.webhooks.Webhooks;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import org.jboss.logging.Logger;

/** This service's life among others: it starts and stops the jobs' machinery, and keeps up with what the others do. */
@Singleton
final class Replica {
    private static final Logger LOG = Logger.getLogger(Replica.class);
    private static final Duration TICK = Duration.ofMillis(400);
    private static final Duration TRACKING_INTERVAL = Duration.ofSeconds(1);
    private static final Duration RULE_INTERVAL = Duration.ofSeconds(1);
    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(5);
    private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(10);
    private static final Duration RETENTION_INTERVAL = Duration.ofMinutes(10);

    private final Database database;
    private final Lease lease;
    private final OrphanFiles orphans;
    private final DriverSupervisor driver;
    private final JobRelay relay;
    private final JobRunner runner;
    private final PoolControl pool;
    private final ModelDirectory models;
    private final Traffic traffic;
    private final DriftMonitor drift;
    private final OnDemandPool machines;
    private final Webhooks webhooks;
    private final Tracking tracking;
    private final LiveJobs live;
    private final ScheduleRunner schedules;
    private final VersionRequests requests;
    private final Baselines baselines;
    private final Retention retention;
    private final LogWriter logWriter;
    private final LogFiles logFiles;
    private final LogMaintenance logs;
    private final LiveGauges gauges;
    private final CanaryRules rules;
    private final DataSettings settings;
    private volatile boolean stopping;

    Replica(
            Database database,
            Lease lease,
            OrphanFiles orphans,
            DriverSupervisor driver,
            JobRelay relay,
            JobRunner runner,
            PoolControl pool,
            ModelDirectory models,
            Traffic traffic,
            DriftMonitor drift,
            OnDemandPool machines,
            Webhooks webhooks,
            Tracking tracking,
            LiveJobs live,
            ScheduleRunner schedules,
            VersionRequests requests,
            Baselines baselines,
            Retention retention,
            LogWriter logWriter,
            LogFiles logFiles,
            LogMaintenance logs,
            LiveGauges gauges,
            CanaryRules rules,
            DataSettings settings) {
        this.database = database;
        this.lease = lease;
        this.orphans = orphans;
        this.driver = driver;
        this.relay = relay;
        this.runner = runner;
        this.pool = pool;
        this.models = models;
        this.traffic = traffic;
        this.drift = drift;
        this.machines = machines;
        this.webhooks = webhooks;
        this.tracking = tracking;
        this.live = live;
        this.schedules = schedules;
        this.requests = requests;
        this.baselines = baselines;
        this.retention = retention;
        this.logWriter = logWriter;
        this.logFiles = logFiles;
        this.logs = logs;
        this.gauges = gauges;
        this.rules = rules;
        this.settings = settings;
    }

    void start(@Observes StartupEvent event) {
        if (!database.shared()) {
            orphans.sweepUntouchedSince(Instant.now());
        }
        if (!settings.serveOnly()) {
            lease.renewOrTake();
            driver.start(lease.held());
            runner.start();
            if (machines.enabled()) {
                repeat("grow and shrink the pool", TICK, machines::tick);
            }
            repeat("run schedules", TICK, schedules::startDue);
            repeat("apply the retention rule", RETENTION_INTERVAL, retention::runIfHolder);
            repeat("compact prediction logs", TICK, logs::tick);
            repeat("apply the rules of canaries", RULE_INTERVAL, rules::applyAll);
            repeat(
                    "track jobs in MLflow",
                    TRACKING_INTERVAL,
                    () -> tracking.deliver(id -> live.ifWatched(id).map(LiveJob::transcript)));
            repeat("sweep the events of webhooks", SWEEP_INTERVAL, webhooks::sweep);
            webhooks.targets()
                    .forEach(target ->
                            repeat("call the webhook '" + target.name() + "'", TICK, () -> webhooks.deliver(target)));
        }
        repeat("save the counts of traffic", SAVE_INTERVAL, this::saveCounts);
        repeat("note the versions in use", TICK, requests::save);
        repeat("show the metrics of logs", SAVE_INTERVAL, gauges::refresh);
        repeat("keep the files of downloads", SAVE_INTERVAL, logFiles::renewDownloads);
        if (!database.shared()) {
            return;
        }
        repeat("follow models", TICK, models::follow);
        repeat("follow baselines", TICK, baselines::follow);
        repeat("follow prediction logs", TICK, logWriter::follow);
        repeat("follow jobs", TICK, relay::exchange);
        Duration term = settings.database().leaseTerm();
        repeat("keep new files", term, orphans::touch);
        if (!settings.serveOnly()) {
            repeat("renew the lease", term.dividedBy(8), this::renew);
            // Apart from the renewal, which may be waiting for the database.
            repeat("heed the lease", TICK, () -> driver.start(lease.held()));
            repeat("share the pool", TICK, pool::share);
            repeat(
                    "sweep",
                    SWEEP_INTERVAL,
                    () -> orphans.sweepUntouchedSince(Instant.now().minus(term.multipliedBy(6))));
        }
    }

    private void saveCounts() {
        requests.save();
        traffic.save();
        drift.save();
    }

    private synchronized void renew() {
        if (!stopping) {
            lease.renewOrTake();
        }
    }

    void stop(@Observes ShutdownEvent event) throws InterruptedException {
        runner.stop();
        synchronized (this) {
            stopping = true;
        }
        try {
            lease.release();
        } catch (CoppiceException e) {
            LOG.warn("The lease will have to run out. " + e.getMessage());
        }
        try {
            saveCounts();
        } catch (CoppiceException e) {
            LOG.warn("The last counts of traffic are lost. " + e.getMessage());
        }
        try {
            logWriter.flush();
        } catch (CoppiceException e) {
            LOG.warn("The last rows of prediction logs are lost. " + e.getMessage());
        }
    }

    /** An outage is logged when it begins and when it ends. */
    private void repeat(String purpose, Duration pause, Runnable work) {
        Thread.ofPlatform().name(purpose).daemon().start(() -> {
            boolean failing = false;
            while (!stopping) {
                try {
                    work.run();
                    if (failing) {
                        LOG.infof("Can %s again", purpose);
                    }
                    failing = false;
                } catch (RuntimeException e) {
                    if (!failing && !stopping) {
                        LOG.warnf(
                                "Cannot %s. %s",
                                purpose, CoppiceException.from(e).getMessage());
                    }
                    failing = true;
                }
                LockSupport.parkNanos(pause.toNanos());
            }
        });
    }
}
