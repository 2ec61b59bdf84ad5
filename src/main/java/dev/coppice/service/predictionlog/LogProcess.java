package dev.coppice.service.predictionlog;

import dev.coppice.lib.error.Futures;
import dev.coppice.lib.storage.StorageSettings;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.DriverSettings;
import dev.coppice.service.datasets.ReaderProcess;
import dev.coppice.service.supervisor.DriverSupervisor;
import dev.coppice.service.supervisor.JobSettings;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;

/** The process that reads and writes the logs' Parquet, apart from jobs and from the service. It starts on demand. */
@Singleton
final class LogProcess {
    private final DriverSupervisor driver;
    private final ReaderProcess process;

    LogProcess(DriverSupervisor driver, JobSettings settings, DriverSettings jobs) {
        this.driver = driver;
        // It caches no cloud files, since a copy would outlast the retention of its rows.
        StorageSettings granted = jobs.storage();
        StorageSettings uncached = new StorageSettings(
                granted.rootUri(), granted.rootConnection(), granted.localRoots(), granted.connections(), 0L);
        process = new ReaderProcess("logs", settings, new DriverSettings(uncached, jobs.host(), jobs.pool(), false));
    }

    /** Refuses a replica that only serves. */
    void checkAvailable() {
        driver.checkReadsFiles();
    }

    <R> R ask(DriverRequest<R> request) {
        checkAvailable();
        return Futures.await(process.send(request));
    }

    @PreDestroy
    void stop() {
        process.stop();
    }
}
