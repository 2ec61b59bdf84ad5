package dev.coppice.service.ranks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.json.Json;
import dev.coppice.testing.TestService;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** GPU ranks whose binned rows do not fit their budgets. If one rank must page its matrix, all do. */
class GpuPagedRanksIT extends GpuRanksTestBase {
    private static final long BUDGET_BYTES = 256 << 20;

    /** Half of them, as 16 features, are more than half of the budget. Each further feature costs turns on the GPU. */
    private static final int ROWS = 17_000_000;

    private static final String FEATURES = IntStream.rangeClosed(2, 17)
            .mapToObj(i -> "`m%d`: `x %% %d`".formatted(i, i))
            .collect(Collectors.joining(","));

    GpuPagedRanksIT() {
        super(Pool.HOST, 2);
    }

    @Override
    Map<String, String> settings() {
        return Map.of(
                "COPPICE_WORKER_GPU_MEMORY_SHARE",
                Double.toString((double) BUDGET_BYTES / Gpu.get().totalBytes()));
    }

    /** The ranks read the rows in order of their {@code id}. */
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "both page,                        id >= 0,      id % 10 = 0",
        "one has few rows and no held-out, id < 9000000, id < 1000",
        "one has no rows,                  id < 8000000, id % 10 = 0"
    })
    void pagedRanksTrainWhatOneDoes(String name, String kept, String heldOut) throws SQLException {
        String fields = """
                `steps`: [{`filter`: `%s`}, {`derive`: {%s}}], `features`: [`m*`], `validation`: {`where`: `%s`},
                `rounds`: 2, `params`: {`max_depth`: 2}""".formatted(kept, FEATURES, heldOut);

        JsonNode result = ranks.agree(register(), new RankRequest(name, fields, 0.1), 2);

        assertThat(result.path("externalMemory").asBoolean()).isTrue();
    }

    private String register() throws SQLException {
        String name = TestService.freshName();
        Path file = service.files().resolve(name + ".parquet");
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duckDb.createStatement()) {
            statement.execute(
                    "COPY (SELECT range AS id, hash(id) %% 1000 / 1 AS x, x %% 7 + id // 2000000 AS y FROM range(%d)) TO '%s'"
                            .formatted(ROWS, file));
        }
        service.send("PUT", "/api/v1/datasets/" + name, Json.write(Map.of("uris", List.of(file.toUri()))))
                .statusCode(201);
        return name;
    }
}
