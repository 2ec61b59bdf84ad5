package dev.coppice.service.datasets;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.dataset.RowPosition;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Futures;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.DriverSettings;
import dev.coppice.service.catalog.Dataset;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.supervisor.DriverSupervisor;
import dev.coppice.service.supervisor.JobSettings;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Previews datasets, a page at a time. A cursor names a snapshot and a position in it, so any replica can follow it. */
@Singleton
public final class DatasetPages {
    private static final Pattern CURSOR = Pattern.compile("(\\w+)-(\\d{1,9})-(\\d{1,18})-(\\d{1,6})");

    private final DatasetCatalog catalog;
    private final DriverSupervisor driver;
    private final ReaderProcess process;

    /** Previews take turns, which bounds their memory here and there. */
    private final ReentrantLock turn = new ReentrantLock(true);

    DatasetPages(DatasetCatalog catalog, DriverSupervisor driver, JobSettings settings, DriverSettings jobs) {
        this.catalog = catalog;
        this.driver = driver;
        process = new ReaderProcess("previews", settings, jobs);
    }

    /** What {@code render} makes of a page and the cursor of the next, if there is one. It runs within the page's turn. */
    public <T> T read(
            String name,
            @Nullable String cursor,
            int limit,
            BiFunction<DriverRequest.TextRows, @Nullable String, T> render) {
        Dataset dataset = catalog.get(name);
        RowPosition from = cursor == null || cursor.isEmpty() ? null : position(dataset, cursor);
        return inTurn(new DriverRequest.Preview(dataset.snapshot(), from, limit), page -> {
            RowPosition next = page.next();
            return render.apply(
                    page,
                    next == null
                            ? null
                            : "%s-%d-%d-%d".formatted(identity(dataset), next.file(), next.row(), next.skip()));
        });
    }

    /** What {@code render} makes of the answer to any preview. It runs within that preview's turn. */
    public <A, T> T inTurn(DriverRequest<A> request, Function<A, T> render) {
        driver.checkReadsFiles();
        turn.lock();
        try {
            return render.apply(Futures.await(process.send(request)));
        } finally {
            turn.unlock();
        }
    }

    /** The time is in it since a restored catalog gives its ids out again. */
    private static String identity(Dataset dataset) {
        return dataset.snapshotId() + "_" + Long.toString(dataset.updatedAt().toEpochMilli(), Character.MAX_RADIX);
    }

    private static RowPosition position(Dataset dataset, String cursor) {
        Matcher parts = CURSOR.matcher(cursor);
        if (!parts.matches()) {
            throw invalidRequest("'cursor' must be the 'next' of an earlier page.");
        }
        if (!parts.group(1).equals(identity(dataset))) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "The cursor is not of the present snapshot of '%s', which may have been replaced. Start again without it."
                            .formatted(dataset.name()));
        }
        return new RowPosition(
                Integer.parseInt(parts.group(2)), Long.parseLong(parts.group(3)), Integer.parseInt(parts.group(4)));
    }

    @PreDestroy
    void stop() {
        process.stop();
    }
}
