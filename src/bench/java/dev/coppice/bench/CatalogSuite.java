package dev.coppice.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.storage.Folders;
import dev.coppice.service.api.Examples;
import dev.coppice.service.cli.ApiClient;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Lists, searches and prunes a large catalog. One job, dataset, pipeline, schedule and version are made through the API,
 * and their rows are copied in SQLite, as an earlier release would have left them. The next start indexes them.
 */
@Command(
        name = "catalog",
        description = "Lists of a large catalog, filtered and sorted, beside fetching all their pages")
final class CatalogSuite extends Suite {
    private static final int PAGE = 50;

    /** {@code n} has the numbers of the copies, as {@code i}. */
    private static final List<String> COPIES = List.of(
            "INSERT INTO snapshots (id, document, created_at, origin) SELECT i, document, created_at - i, origin FROM n, snapshots WHERE id = 1",
            "INSERT INTO datasets SELECT 'trips-' || i, i FROM n",
            "INSERT INTO jobs (id, request, state, result, created_at, started_at, finished_at)"
                    + " SELECT i, json_set(request, '$.model', 'fare-' || i, '$.tags.team', 'team' || (i % 20)),"
                    + " CASE i % 10 WHEN 0 THEN 'cancelled' ELSE state END,"
                    + " CASE i % 10 WHEN 0 THEN NULL ELSE json_set(result, '$.model', 'fare-' || i, '$.pipeline', json('{}')) END,"
                    + " created_at, started_at - i * 7919 % 100000, finished_at FROM n, jobs WHERE id = 1",
            "INSERT INTO models (name, last_version) SELECT 'fare-' || i, 1 FROM n",
            "INSERT INTO model_versions (model, version, bundle, created_at) SELECT 'fare-' || i, 1, bundle, created_at - i FROM n, model_versions WHERE model = 'fare'",
            "INSERT INTO pipelines SELECT 'steps-' || i, 1 FROM n",
            "INSERT INTO pipeline_versions SELECT 'steps-' || i, 1, document, 1, 'trips-' || (i % 100), created_at - i FROM n, pipeline_versions",
            "INSERT INTO schedules (name, cron, time_zone, job, caller, next_run_at)"
                    + " SELECT 'nightly-' || i, cron, time_zone, json_set(job, '$.model', 'fare-' || i), caller, next_run_at + i FROM n, schedules",
            "INSERT INTO changes (changed_at, caller, action, name, details) SELECT i, 'key ' || (i % 20), 'version.created', 'fare-' || i, '{}' FROM n");

    @Option(names = "entries", description = "Of each list")
    int entries = 10_000;

    @Override
    void run(Report report) {
        report.section("Catalog: %,d of each kind of entry, in SQLite; pages of %d".formatted(entries, PAGE));
        try {
            Path folder = Files.createTempDirectory("coppice-bench");
            try {
                seed(folder);
                double few = start(folder);
                copy(folder.resolve("catalog.db"));
                report.time(
                        "The start that indexes an earlier release's catalog",
                        "s",
                        start(folder),
                        "with one entry each",
                        few);
                measure(folder, report);
            } finally {
                Folders.delete(folder);
            }
        } catch (IOException | SQLException e) {
            throw CoppiceException.from(e);
        }
    }

    private static void seed(Path folder) {
        String job = """
                {"type": "train", "dataset": "trips", "model": "fare", "label": "fare", "rounds": 5, "savePipeline": "steps",
                 "steps": [{"normalize": {"columns": ["distance"]}}], "validation": {"where": "passengers = 3"}}""";
        try (ServiceProcess service = new ServiceProcess(folder, Map.of());
                ApiClient api = new ApiClient(service.base())) {
            api.send("PUT", "/api/v1/datasets/trips/content", "text/csv", Examples.TRIPS);
            api.run(job, _ -> {});
            api.send("PUT", "/api/v1/schedules/nightly", "{\"cron\": \"0 0 29 2 *\", \"job\": " + job + "}");
        }
    }

    /** SQLite's driver is among the service's libraries, which are not on a benchmark's class path. */
    private static URL sqliteJar() throws IOException {
        Path libraries = Path.of(System.getProperty("coppice.service.jar")).resolveSibling("lib/main");
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(libraries, "org.xerial.sqlite-jdbc-*")) {
            return jars.iterator().next().toUri().toURL();
        }
    }

    private void copy(Path catalog) throws IOException, SQLException {
        try (URLClassLoader sqlite = new URLClassLoader(new URL[] {sqliteJar()}, ClassLoader.getPlatformClassLoader());
                Connection connection = ServiceLoader.load(Driver.class, sqlite)
                        .findFirst()
                        .orElseThrow()
                        .connect("jdbc:sqlite:" + catalog, new Properties());
                Statement statement = connection.createStatement()) {
            for (String insert : COPIES) {
                statement.execute("WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < " + entries
                        + ") " + insert);
            }
        }
    }

    private static ServiceProcess serve(Path folder) {
        return new ServiceProcess(folder, Map.of("coppice.serve-only", "true"));
    }

    private static double start(Path folder) {
        long start = System.nanoTime();
        try (ServiceProcess _ = serve(folder)) {
            return (System.nanoTime() - start) / 1e9;
        }
    }

    private void measure(Path folder, Report report) {
        try (ServiceProcess service = serve(folder);
                ApiClient api = new ApiClient(service.base())) {
            lines(
                    api,
                    report,
                    "jobs",
                    "",
                    "state=cancelled&type=train&tag=team=team0",
                    "model=fare-77",
                    "q=fare-77",
                    "sort=-duration");
            lines(api, report, "datasets", "", "q=77&sort=-updatedAt", "sort=-bytes");
            lines(api, report, "models", "", "q=77&sort=-updatedAt");
            lines(api, report, "pipelines", "", "dataset=trips-7&sort=-createdAt");
            lines(api, report, "schedules", "", "model=fare-77");
            lines(api, report, "changes", "", "q=fare-77");
            report.figure(
                    "models/fare-77@1/lineage", "ms", millis(() -> api.download("/api/v1/models/fare-77@1/lineage")));
            report.figure(
                    "datasets/trips/lineage, to its limit of 100 jobs",
                    "ms",
                    millis(() -> api.download("/api/v1/datasets/trips/lineage")));
            report.figure(
                    "A dry run of retention, over all versions and jobs",
                    "ms",
                    millis(() -> api.send(
                            "POST",
                            "/api/v1/retention/dry-run",
                            "{\"versions\": {\"olderThanDays\": 0}, \"jobs\": {\"olderThanDays\": 0}}")));
        }
    }

    /** Without filters, a client would fetch the whole list to search or sort it. */
    private static void lines(ApiClient api, Report report, String list, String... queries) {
        double whole = Double.MAX_VALUE;
        for (int run = 0; run < 2; run++) {
            long start = System.nanoTime();
            for (String cursor = ""; cursor != null; ) {
                JsonNode page = api.get("/api/v1/" + list + "?limit=1000" + cursor);
                cursor =
                        page.hasNonNull("next") ? "&cursor=" + page.path("next").asText() : null;
            }
            whole = Math.min(whole, (System.nanoTime() - start) / 1e6);
        }
        for (String query : queries) {
            String path = "/api/v1/" + list + "?limit=" + PAGE + "&" + query;
            String line = "%s?%s (%,d match)"
                    .formatted(list, query, api.get(path).path("total").asLong());
            report.time(line, "ms", millis(() -> api.download(path)), "all its pages", whole);
        }
    }

    private static double millis(Runnable call) {
        return Stopwatch.medians(call)[0] * 1000;
    }
}
