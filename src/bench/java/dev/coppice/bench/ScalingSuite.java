package dev.coppice.bench;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.service.cli.TaxiRecipe;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * What more workers could give the taxi job. One worker that trains on an n-th of the rows does what each of n would, less their
 * exchanges. Where this machine has n GPUs, those are timed beside it.
 */
@Command(name = "scaling", description = "A boosting round on a share of the rows, and on that many GPUs if there are")
final class ScalingSuite extends Suite {
    @Option(names = "rows", description = "The rows of the table; the default depends on the device")
    @Nullable
    Integer rows;

    @Override
    void run(Report report) {
        Processor device = Processor.fastest();
        int rows = requireNonNullElse(this.rows, device == Processor.CUDA ? 54_000_000 : 1_000_000);
        report.section("Scaling: a round of the taxi job, on %,d rows and %s".formatted(rows, device));
        try (TripFiles trips = new TripFiles(rows);
                ServiceProcess service = trips.serve(Map.of());
                ApiClient api = new ApiClient(service.base())) {
            for (int workers : List.of(1, 2, 4, 8)) {
                ObjectNode job = TaxiRecipe.job().put("device", device.toString());
                job.remove("promote");
                ObjectNode share = job.deepCopy();
                // The validation split has a seed of its own.
                share.withArray("steps")
                        .addObject()
                        .putObject("sample")
                        .put("fraction", 1.0 / workers)
                        .put("seed", 1);
                double ideal = millisARound(api, share);
                report.figure("One worker, on 1/%d of the rows".formatted(workers), "ms", ideal);
                if (workers > 1 && workers <= gpus(api)) {
                    double real = millisARound(api, job.put("workers", workers));
                    report.time(workers + " workers, on all the rows", "ms", real, "with no exchange", ideal);
                }
            }
        }
    }

    private static long gpus(ApiClient api) {
        return api.get("/api/v1/cluster").findValuesAsText("uuid").stream()
                .distinct()
                .count();
    }

    /** The mean, from the end of the first round, which also allocates, to the end of the last. */
    private static double millisARound(ApiClient api, ObjectNode job) {
        List<Long> ends = new ArrayList<>();
        api.run(job.toString(), event -> {
            if (event.round() != null) {
                ends.add(System.nanoTime());
            }
        });
        return (ends.getLast() - ends.getFirst()) / 1e6 / (ends.size() - 1);
    }
}
