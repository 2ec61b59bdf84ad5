package dev.coppice.bench;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.json.Json;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.service.cli.TaxiRecipe;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** A {@code train} job with no options, beside the mean of five early-stopped folds that a practitioner would train. */
@Command(name = "quality", description = "The default model's test loss and time, beside five early-stopped folds")
final class QualitySuite extends Suite {
    private static final int FOLDS = 5;
    private static final String FOLD = "bench_fold";
    private static final int MAX_TEST_ROWS = 50_000;
    private static final Map<String, Object> RECIPE =
            Map.of("eta", 0.03, "max_depth", 6, "subsample", 0.8, "colsample_bytree", 0.8);

    @Option(names = "device", description = "cpu or cuda; by default the GPU if there is one")
    @Nullable
    Processor processor;

    @Option(
            names = "tables",
            description = "A folder of CSV files, each with its label last, to use in place of the generated tables")
    @Nullable
    Path folder;

    @Option(names = "least", description = "Leaves out the tables of fewer rows")
    int least = 1;

    @Option(names = "most", description = "Leaves out the tables of more rows")
    int most = Integer.MAX_VALUE;

    @Option(
            names = "timed",
            description =
                    "Also times the default on so many rows of taxi trips, beside 100 rounds of XGBoost's defaults")
    @Nullable
    Integer timedRows;

    /** The test loss of the mean of some jobs' predictions, and the seconds that the jobs spent in training. */
    private record Outcome(double loss, double seconds) {}

    @Override
    void run(Report report) {
        String device = requireNonNullElseGet(processor, Processor::fastest).toString();
        report.section("Quality on " + device + ": RMSE or log loss on 30% of the rows, and the time of training");
        List<Double> ratios = new ArrayList<>();
        try (TripFiles files = new TripFiles(requireNonNullElse(timedRows, 1000));
                ServiceProcess service = files.serve(Map.of());
                ApiClient api = new ApiClient(service.base());
                Stream<QualityTable> tables = tables()) {
            // It loads the libraries.
            api.run(TaxiRecipe.job().put("device", device).put("rounds", 1).toString(), _ -> {});
            if (timedRows != null) {
                time(api, timedRows, device, report);
            }
            tables.filter(table -> isWanted(table.lines().size()))
                    .forEach(table -> ratios.add(compare(api, table, "table" + ratios.size(), device, report)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        report.figure(
                "Loss over the recipe's, at the geometric mean",
                "%",
                100 * Math.exp(ratios.stream().mapToDouble(Math::log).average().orElse(Double.NaN)));
        report.figure(
                "The same, on the worst table",
                "%",
                100 * ratios.stream().mapToDouble(ratio -> ratio).max().orElse(Double.NaN));
    }

    private static void time(ApiClient api, int rows, String device, Report report) {
        ObjectNode job = TaxiRecipe.job().put("device", device).without(List.of("params", "rounds"));
        JsonNode ours = warmed(api, job);
        JsonNode plain = warmed(api, job.put("rounds", 100));
        String line = "Taxi trips, %,d rows: ".formatted(rows);
        report.time(
                line + "validation RMSE",
                "",
                ours.at("/metrics/validation/rmse").asDouble(),
                "100 rounds",
                plain.at("/metrics/validation/rmse").asDouble());
        report.time(
                line + "training",
                "s",
                ours.at("/seconds/train").asDouble(),
                "100 rounds",
                plain.at("/seconds/train").asDouble());
        report.time(
                line + "the whole job",
                "s",
                ours.at("/seconds/total").asDouble(),
                "100 rounds",
                plain.at("/seconds/total").asDouble());
    }

    /** On a GPU it is the second of two runs, since the first to serve a shape of model also compiles its kernels. */
    private static JsonNode warmed(ApiClient api, ObjectNode job) {
        if (job.path("device").asText().equals("cuda")) {
            api.run(job.toString(), _ -> {});
        }
        return api.run(job.toString(), _ -> {});
    }

    private boolean isWanted(int rows) {
        return rows >= least && rows <= most;
    }

    @SuppressWarnings("StreamResourceLeak") // the caller closes it
    private Stream<QualityTable> tables() throws IOException {
        return folder == null
                ? QualityTable.SHAPES.stream()
                        .filter(shape -> isWanted(shape.rows()))
                        .map(QualityTable::of)
                : Files.list(folder)
                        .filter(file -> file.toString().endsWith(".csv"))
                        .sorted()
                        .map(QualityTable::read);
    }

    private static double compare(ApiClient api, QualityTable table, String name, String device, Report report) {
        int trained =
                table.lines().size() - Math.min(MAX_TEST_ROWS, table.lines().size() * 3 / 10);
        String csv = IntStream.range(0, trained)
                .mapToObj(row -> row % FOLDS + "," + table.lines().get(row))
                .collect(Collectors.joining("\n", FOLD + "," + table.header() + "\n", "\n"));
        api.send("PUT", "/api/v1/datasets/" + name + "/content", "text/csv", csv);
        Map<String, Object> job = Map.of(
                "type",
                "train",
                "dataset",
                name,
                "model",
                name,
                "label",
                QualityTable.label(table.header()),
                "exclude",
                List.of(FOLD),
                "device",
                device);
        List<Map<String, Object>> folds = IntStream.range(0, FOLDS)
                .mapToObj(fold -> {
                    Map<String, Object> request = new HashMap<>(job);
                    request.putAll(Map.of(
                            "params",
                            RECIPE,
                            "rounds",
                            5000,
                            "earlyStoppingRounds",
                            50,
                            "validation",
                            Map.of("where", FOLD + " = " + fold)));
                    return request;
                })
                .toList();
        List<String> test = table.lines().subList(trained, table.lines().size());
        Outcome ours = train(api, List.of(job), table.header(), test);
        Outcome recipe = train(api, folds, table.header(), test);
        String line = "%s, %,d rows".formatted(table.name(), table.lines().size());
        report.time(line + ": loss", "", ours.loss(), "recipe", recipe.loss());
        report.time(line + ": time", "s", ours.seconds(), "recipe", recipe.seconds());
        return ours.loss() / recipe.loss();
    }

    private static Outcome train(ApiClient api, List<Map<String, Object>> jobs, String header, List<String> test) {
        String body = header + "\n" + String.join("\n", test) + "\n";
        double[] means = new double[test.size()];
        double seconds = 0;
        boolean classifies = false;
        for (Map<String, Object> job : jobs) {
            JsonNode result = api.run(Json.write(job), _ -> {});
            seconds += result.at("/seconds/train").asDouble();
            JsonNode answer = api.send(
                    "POST",
                    "/api/v1/models/%s@%d/predict"
                            .formatted(job.get("model"), result.path("version").asInt()),
                    "text/csv",
                    body);
            classifies = answer.has("classes");
            List<String> classes =
                    answer.path("classes").valueStream().map(JsonNode::asText).toList();
            for (int row = 0; row < means.length; row++) {
                JsonNode prediction = answer.path("predictions").path(row);
                means[row] += (classifies
                                ? probability(prediction, classes.indexOf(QualityTable.label(test.get(row))))
                                : prediction.asDouble())
                        / jobs.size();
            }
        }
        return new Outcome(
                classifies
                        ? Arrays.stream(means)
                                .map(p -> -Math.log(Math.max(p, 1e-16)))
                                .average()
                                .orElseThrow()
                        : Math.sqrt(IntStream.range(0, means.length)
                                .mapToDouble(row ->
                                        Math.pow(means[row] - Double.parseDouble(QualityTable.label(test.get(row))), 2))
                                .average()
                                .orElseThrow()),
                seconds);
    }

    /** A binary model gives only the probability of its second class. */
    private static double probability(JsonNode prediction, int label) {
        return prediction.isArray()
                ? prediction.path(label).asDouble()
                : label == 1 ? prediction.asDouble() : 1 - prediction.asDouble();
    }
}
