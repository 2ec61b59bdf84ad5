package dev.coppice.service.datasets;

import dev.coppice.lib.csv.Formulas;
import dev.coppice.lib.dataset.DownloadFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.DriverSettings;
import dev.coppice.service.catalog.Dataset;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.supervisor.DriverSupervisor;
import dev.coppice.service.supervisor.JobSettings;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Has whole datasets read and encoded by a process of their own, so that downloads and previews cannot harm each other. */
@Singleton
public final class DatasetDownloads {
    /** Each has a memory budget in that process, and a share of its heap. */
    private static final int MAX_DOWNLOADS = 8;

    private final Semaphore places = new Semaphore(MAX_DOWNLOADS);
    private final DatasetCatalog catalog;
    private final DriverSupervisor driver;
    private final ReaderProcess process;

    DatasetDownloads(DatasetCatalog catalog, DriverSupervisor driver, JobSettings settings, DriverSettings jobs) {
        this.catalog = catalog;
        this.driver = driver;
        process = new ReaderProcess("downloads", settings, jobs);
    }

    /** The names of the columns to write: those that were asked for, or else all. None is left out silently. */
    public static List<String> columns(Snapshot snapshot, List<String> asked) {
        try {
            return snapshot.select(asked.isEmpty() ? snapshot.schema().names() : asked)
                    .names();
        } catch (CoppiceException e) {
            throw asked.isEmpty()
                    ? new CoppiceException(e.code(), e.getMessage() + " 'columns' names those to download.", e)
                    : e;
        }
    }

    /** Waits for the first bytes, so that an early failure is thrown here. The caller closes the stream. */
    public DriverStream open(String name, List<String> asked, DownloadFormat format, Formulas formulas)
            throws IOException {
        driver.checkReadsFiles();
        DriverStream stream = new DriverStream();
        try {
            stream.start(socket -> send(name, asked, format, formulas, socket));
            return stream;
        } catch (IOException | RuntimeException e) {
            stream.close();
            throw e;
        }
    }

    /** The snapshot's files stay until the driver has answered, even if the dataset is replaced or deleted. */
    private CompletableFuture<?> send(
            String name, List<String> asked, DownloadFormat format, Formulas formulas, String socket) {
        Dataset dataset = catalog.hold(name);
        if (!places.tryAcquire()) {
            catalog.release(dataset);
            throw new CoppiceException(
                    ErrorCode.OVERLOADED, MAX_DOWNLOADS + " downloads are under way. Try again shortly.");
        }
        return CompletableFuture.completedFuture(dataset.snapshot())
                .thenCompose(snapshot -> process.send(
                        new DriverRequest.Download(snapshot, columns(snapshot, asked), format, formulas, socket)))
                .whenComplete((_, _) -> {
                    places.release();
                    Thread.startVirtualThread(() -> catalog.release(dataset));
                });
    }

    @PreDestroy
    void stop() {
        process.stop();
    }
}
