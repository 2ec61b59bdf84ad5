package dev.coppice.service.tracking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.coppice.testing.FakeMlflow;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MlflowClientTest {
    private static final Map<String, String> PASSWORD = Map.of(
            "MLFLOW_TRACKING_USERNAME", "ann", "MLFLOW_TRACKING_PASSWORD", "open", "MLFLOW_TRACKING_TOKEN", "unused");

    @AutoClose
    private final FakeMlflow server;

    MlflowClientTest() throws IOException {
        server = new FakeMlflow("Basic YW5uOm9wZW4=");
    }

    private MlflowClient client(Map<String, String> environment, Duration timeout) {
        return new MlflowClient(new MlflowAccess(server.url() + "/", environment), "a name & more", timeout);
    }

    private MlflowClient client() {
        return client(PASSWORD, Duration.ofMinutes(1));
    }

    private static Run run(String key, Map<String, String> params, List<Run.Metric> metrics, List<Run> children) {
        return new Run(key, "name", "FINISHED", Instant.EPOCH, Instant.EPOCH, params, Map.of(), metrics, children);
    }

    @Test
    void aLargeRunWithAwkwardNamesArrivesOnceHoweverOftenItIsSent() throws MlflowClient.Failure {
        Map<String, String> params = new HashMap<>(Map.of("../a/b=größe", "x".repeat(9000), "k".repeat(300), ""));
        IntStream.range(0, 120).forEach(i -> params.put("p" + i, "v"));
        List<Run.Metric> curve = IntStream.range(0, 1200)
                .mapToObj(step -> new Run.Metric("ndcg@5", step, 0, step))
                .toList();
        Run run = run("parent", params, curve, List.of(run("child", Map.of(), List.of(), List.of())));
        MlflowClient client = client();

        for (int time = 0; time < 2; time++) {
            client.log(client.open(run).orElseThrow(), run);
        }

        assertThat(server.runs).extracting(stored -> stored.status).containsExactly("FINISHED", "FINISHED");
        assertThat(server.runs.getFirst().params).hasSize(122).containsKey("_._a_b_größe");
        assertThat(server.runs.getFirst().history("ndcg_at_5")).hasSize(1200);
        assertThat(server.runs.getLast().tags).containsEntry("mlflow.parentRunId", "0");
    }

    @Test
    void aRunWhoseCreationWasNotAnsweredIsFoundAgain() throws MlflowClient.Failure {
        Run run = run("key", Map.of(), List.of(), List.of());
        client().open(run("another", Map.of(), List.of(), List.of()));
        server.unanswered.add("runs/create");
        MlflowClient impatient = client(PASSWORD, Duration.ofMillis(300));
        await().until(() -> {
            assertThatThrownBy(() -> impatient.open(run)).hasMessageStartingWith("It did not answer within");
            return server.runs.size() == 2;
        });

        assertThat(client().open(run)).contains("1");
        server.runs.getLast().stage = "deleted";
        assertThat(client().open(run)).isEmpty();
        assertThat(server.runs).hasSize(2);
    }

    @Test
    void aWrongPasswordIsNoFaultOfTheRun() {
        MlflowClient client = client(Map.of("MLFLOW_TRACKING_TOKEN", "wrong"), Duration.ofMinutes(1));

        assertThatThrownBy(() -> client.open(run("key", Map.of(), List.of(), List.of())))
                .hasMessage("It answered 401.")
                .hasFieldOrPropertyWithValue("refusal", "");
    }

    @ParameterizedTest
    @CsvSource({
        "databricks, MLFLOW_WORKSPACE, COPPICE_MLFLOW_URI must be",
        "http://ann:secret@localhost, MLFLOW_WORKSPACE, no password before the host",
        "http://localhost, MLFLOW_TRACKING_PASSWORD, set both",
        "http://localhost, MLFLOW_TRACKING_AWS_SIGV4, is not supported",
        "http://localhost, MLFLOW_TRACKING_SERVER_CERT_PATH, a file of PEM certificates"
    })
    void aSettingThatCannotWorkIsRefusedAtTheStart(String uri, String variable, String message) {
        assertThatThrownBy(() -> new MlflowAccess(uri, Map.of(variable, "value")))
                .hasMessageContaining(message)
                .hasMessageNotContaining("secret");
    }
}
