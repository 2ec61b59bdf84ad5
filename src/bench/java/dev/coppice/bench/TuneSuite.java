package dev.coppice.bench;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.service.cli.TaxiRecipe;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times a {@code tune} job beside one {@code train} job for each of its trials, on the same warm service. */
@Command(name = "tune", description = "A tune job, beside one train job for each trial")
final class TuneSuite extends Suite {
    enum Part {
        HALVING,
        WHOLE
    }

    @Option(names = "part", split = ",", description = "Some of: ${COMPLETION-CANDIDATES}")
    List<Part> parts = List.of(Part.values());

    @Option(names = "device", description = "cpu or cuda; by default the GPU if there is one")
    @Nullable
    Processor processor;

    @Option(names = "rows", description = "The rows of the table; the default depends on the device")
    @Nullable
    Integer rows;

    @Option(names = "trials", description = "The trials")
    int trials = 20;

    @Override
    void run(Report report) {
        String device = requireNonNullElseGet(processor, Processor::fastest).toString();
        int rows = requireNonNullElse(this.rows, device.equals("cuda") ? 13_500_000 : 500_000);
        ObjectNode train = TaxiRecipe.job().put("device", device);
        train.putObject("params");
        ObjectNode tune = JsonNodeFactory.instance
                .objectNode()
                .put("type", "tune")
                .put("trials", trials)
                .put("compareDefault", false)
                .set("train", train);

        try (TripFiles trips = new TripFiles(rows);
                ServiceProcess service = trips.serve(Map.of());
                ApiClient api = new ApiClient(service.base())) {
            // It loads the libraries and fills the file cache.
            api.run(train.deepCopy().put("rounds", 1).toString(), _ -> {});
            Timed halved = Timed.of(api, tune);
            List<Timed> jobs = halved.result()
                    .path("leaderboard")
                    .valueStream()
                    .map(trial -> Timed.of(api, train.deepCopy().set("params", trial.path("params"))))
                    .toList();
            double apart = jobs.stream().mapToDouble(Timed::seconds).sum();
            double best = jobs.stream()
                    .mapToDouble(
                            job -> job.result().at("/metrics/validation/rmse").asDouble())
                    .min()
                    .orElseThrow();

            report.section(
                    "Tune: %d trials of 100 rounds on %,d rows of Parquet on %s".formatted(jobs.size(), rows, device));
            compare("With halving", halved, apart, best, report);
            if (parts.contains(Part.WHOLE)) {
                compare(
                        "Every trial to its end",
                        Timed.of(api, tune.deepCopy().put("reduction", 1)),
                        apart,
                        best,
                        report);
            }
        }
    }

    private static void compare(String line, Timed tuned, double apart, double best, Report report) {
        report.time(line, "s", tuned.seconds(), "a job a trial", apart);
        report.time(
                line + ": the winner's validation RMSE",
                "$",
                tuned.result().at("/best/metrics/validation/rmse").asDouble(),
                "the best job",
                best);
    }

    private record Timed(JsonNode result, double seconds) {
        static Timed of(ApiClient api, ObjectNode job) {
            long start = System.nanoTime();
            JsonNode result = api.run(job.toString(), _ -> {});
            return new Timed(result, (System.nanoTime() - start) / 1e9);
        }
    }
}
