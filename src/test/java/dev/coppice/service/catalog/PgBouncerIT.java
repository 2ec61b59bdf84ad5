package dev.coppice.service.catalog;

import static dev.coppice.testing.TestService.body;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.testing.PgBouncer;
import dev.coppice.testing.Postgres;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The catalog works when each transaction may get another session. */
class PgBouncerIT {
    @Test
    @Tag("long")
    void migrationsChangesAndJobsWorkInTransactionMode(@TempDir Path folder) throws IOException {
        Map<String, String> settings = new HashMap<>(Postgres.shared().newCatalog());
        try (PgBouncer pooler = new PgBouncer(settings.get("coppice.database.url"))) {
            settings.put("coppice.database.url", pooler.url());
            try (TestService service = new TestService(folder, settings);
                    ExecutorService users = Executors.newFixedThreadPool(6)) {
                List<CompletableFuture<String>> models = IntStream.range(0, 40)
                        .mapToObj(i -> CompletableFuture.supplyAsync(
                                () -> {
                                    service.get("/api/v1/jobs").statusCode(200);
                                    return service.importModel(Tables.stump(i));
                                },
                                users))
                        .toList();
                models.forEach(CompletableFuture::join);
                service.train(TestService.request(service.upload(Tables.prices(50)), "`rounds`: 1"));

                assertThat(body(service.get("/api/v1/models"), 200).path("items"))
                        .hasSize(41);
                assertThat(service.process().log()).doesNotContain("database failed");
            }
        }
    }
}
