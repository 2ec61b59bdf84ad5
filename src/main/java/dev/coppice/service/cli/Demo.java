package dev.coppice.service.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.service.datasets.SyntheticTrips;
import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import jakarta.enterprise.context.Dependent;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;

/** Takes taxi trips to a served fare model, and shows each step. */
@Dependent
@Unremovable
public final class Demo implements QuarkusApplication {
    private static final String EXIT = "--exit";

    private final PrintStream out = System.out;

    @SuppressWarnings("SystemConsoleNull") // Since Java 25 it is again null without a terminal.
    private final boolean terminal = System.console() != null;

    /** Lets the service read the files named, and no others beside its configured roots, then starts it. */
    static void launch(List<String> arguments) throws IOException {
        List<String> roots = new ArrayList<>();
        Optional.ofNullable(System.getenv("COPPICE_LOCAL_ROOTS")).ifPresent(roots::add);
        for (Path file : files(arguments)) {
            if (!Files.exists(file)) {
                System.err.println("No such file: " + file + "\nUsage: coppice demo [" + EXIT + "] [FILE...]");
                System.exit(2);
            }
            roots.add(file.toRealPath().toString().replace(",", "\\,"));
        }
        System.setProperty("coppice.local-roots", String.join(",", roots));
        System.setProperty("quarkus.log.level", "WARN");
        Quarkus.run(Demo.class, arguments.toArray(String[]::new));
    }

    private static List<Path> files(List<String> arguments) {
        return arguments.stream()
                .filter(argument -> !argument.equals(EXIT))
                .map(Path::of)
                .toList();
    }

    @Override
    public int run(String... arguments) throws IOException {
        Config config = ConfigProvider.getConfig();
        String host = config.getValue("quarkus.http.host", String.class).replace("0.0.0.0", "127.0.0.1");
        URI base = URI.create("http://" + host + ":" + config.getValue("quarkus.http.port", String.class));
        String key = config.getOptionalValues("coppice.api-keys", String.class).orElse(List.of()).stream()
                .map(entry -> entry.strip().split(":", 2))
                .filter(parts -> parts[0].matches("(.*=)?(admin|write)"))
                .map(parts -> parts[1])
                .findFirst()
                .orElse(null);
        try (ApiClient api = new ApiClient(base, key)) {
            register(api, files(List.of(arguments)));
            train(api);
            predict(api, base);
        } catch (CoppiceException e) {
            System.err.println("\n" + e.getMessage());
            return 1;
        }
        if (!List.of(arguments).contains(EXIT)) {
            out.println("\nServing on " + base + " (the API: " + base + "/q/swagger-ui). Ctrl-C stops it.");
            Quarkus.waitForExit();
        }
        return 0;
    }

    private void register(ApiClient api, List<Path> files) throws IOException {
        out.println(files.isEmpty() ? "1. Uploading synthetic taxi trips" : "1. Registering taxi trips");
        List<Path> real = new ArrayList<>();
        for (Path file : files) {
            real.add(file.toRealPath());
        }
        long start = System.nanoTime();
        JsonNode dataset = files.isEmpty()
                ? api.send("PUT", "/api/v1/datasets/taxi/content", SyntheticTrips.demoCsv())
                : api.send("PUT", "/api/v1/datasets/taxi", TaxiRecipe.dataset(real));
        out.printf(
                "   %s%,d rows and %d columns in %d file(s), %.1f s%n",
                dataset.path("rowsExact").asBoolean() ? "" : "about ",
                dataset.path("rows").asLong(),
                dataset.path("columns").size(),
                dataset.path("files").asInt(),
                (System.nanoTime() - start) / 1e9);
    }

    private void train(ApiClient api) {
        out.println("2. Training a fare model");
        JsonNode result;
        try (ProgressBar bar = new ProgressBar(out, terminal)) {
            result = api.run(TaxiRecipe.job().toString(), event -> bar.show(event.progress(), event.phase()));
            bar.show(1, "done");
        }
        JsonNode seconds = result.path("seconds");
        out.printf(
                "   fare@%d on %s, from %,d of %,d rows: ETL %.1f s, training %.1f s, %.1f s in all%n",
                result.path("version").asInt(),
                result.path("device").asText(),
                result.at("/rows/kept").asLong(),
                result.at("/rows/read").asLong(),
                seconds.path("etl").asDouble(),
                seconds.path("train").asDouble(),
                seconds.path("total").asDouble());
        out.printf(
                "   Error on %,d held-out trips: $%.2f mean absolute, $%.2f root mean square%n",
                result.at("/rows/validation").asLong(),
                result.at("/metrics/validation/mae").asDouble(),
                result.at("/metrics/validation/rmse").asDouble());
    }

    private void predict(ApiClient api, URI base) {
        String path = "/api/v1/models/fare/predict";
        out.println("3. Predicting a 2.6-mile trip from its raw columns");
        out.printf(
                "   $%.2f%n",
                api.send("POST", path, TaxiRecipe.TRIP).at("/predictions/0").asDouble());
        out.println("\ncurl " + base + path + " -H 'Content-Type: application/json' -d '" + TaxiRecipe.TRIP + "'");
    }
}
