package dev.coppice.service.cli;

import static java.util.stream.Collectors.joining;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.model.Device;
import dev.coppice.messages.PoolStatus;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code doctor URL [WORKERS]}: checks the pool of a running service, whose queue finds the workers for that. */
final class PoolDoctor {
    private PoolDoctor() {}

    /** Gives the exit status. */
    static int run(List<String> arguments) {
        if (!String.join(" ", arguments).matches("https?://[\\w.-]+(:\\d{1,5})?/?( \\d{1,6})?")) {
            System.err.println("doctor takes a service's URL, such as http://head:8080, and then a number of workers.");
            return 2;
        }
        Checklist checks = new Checklist();
        try (ApiClient api = new ApiClient(URI.create(arguments.getFirst()), System.getenv("COPPICE_API_KEY"))) {
            check(new PoolCheck(api), arguments.size() > 1 ? Integer.valueOf(arguments.get(1)) : null, checks);
        } catch (CoppiceException e) {
            checks.fail("Service", e.getMessage());
        } catch (UncheckedIOException | IllegalArgumentException e) {
            checks.fail("Service", "No Coppice answers at " + arguments.getFirst() + ": " + e.getMessage());
        }
        return checks.finish("The pool");
    }

    private static void check(PoolCheck pool, @Nullable Integer asked, Checklist checks) {
        PoolStatus status = pool.status();
        int gpus = PoolCheck.gpus(status);
        // A pool that is empty while idle grows for the job.
        int workers = asked != null
                ? asked
                : gpus > 0 ? gpus : Math.max(2, status.workers().size());
        if (asked == null && Math.min(workers, status.maxWorkers()) < 2) {
            checks.skip("All-reduce", "It takes two workers.");
        } else {
            checks.check("All-reduce", () -> pool.allReduce(Device.AUTO, workers));
        }
        // Last, so that it sees the workers that the pool has just gained.
        checks.check("Workers", () -> describe(pool.status()));
    }

    private static String describe(PoolStatus status) {
        String unusable = status.workers().stream()
                .filter(worker -> worker.gpu() != null && worker.gpuProblem() != null)
                .map(worker -> "On " + worker.host() + ", " + worker.gpuProblem())
                .distinct()
                .collect(joining("; "));
        Checklist.require(unusable.isEmpty(), unusable);
        return "%d ready in '%s', with %d GPU(s)"
                .formatted(status.workers().size(), status.master(), PoolCheck.gpus(status));
    }
}
