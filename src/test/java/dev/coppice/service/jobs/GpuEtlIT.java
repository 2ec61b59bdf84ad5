package dev.coppice.service.jobs;

import static dev.coppice.service.jobs.Transforms.lines;
import static dev.coppice.service.jobs.Transforms.request;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.GpuTestBase;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Fitting and transform jobs on the GPU. */
class GpuEtlIT extends GpuTestBase {
    @Test
    void theCriteoFiguresComeOut() throws IOException {
        Criteo.checkFigures(TestService.shared(), "cuda", 1);
    }

    @Test
    void predictEqualsTheScoreJobAfterEveryStep() {
        StepParity.check(TestService.shared(), "cuda");
    }

    @Test
    void aScoreJobExplainsAsTheServiceDoes() {
        ExplainParity parity = new ExplainParity(TestService.shared(), "cuda", 1);
        parity.checkRegression();
        parity.checkClasses();
        parity.checkImportedModels();
    }

    @Test
    void anEvaluateJobGivesTheCpusFigures() {
        Evaluations evaluations = new Evaluations(TestService.shared());
        for (String request : List.of(evaluations.regressions(), evaluations.classifiers())) {
            JsonNode onGpu = evaluations.run(request + ", `device`: `cuda`");

            assertThat(onGpu.path("device").asText()).isEqualTo("cuda");
            Evaluations.assertSameFigures(onGpu, evaluations.run(request + ", `device`: `cpu`"), 1e-4);
        }
    }

    @Test
    void aUnionAndAWindowGiveTheCpusRows() {
        TestService service = TestService.shared();
        String dataset = service.upload(Tables.prices(400));
        String job = """
                `device`: `%s`, `steps`: [{`derive`: {`own`: `1`}}, {`union`: {`datasets`: [`%s`], `allowMissingColumns`: true}},
                {`window`: {`keys`: `colour`, `orderBy`: `shop`, `columns`: {`n`: `row_number()`, `before`: `lag(own)`,
                 `total`: `sum(y)`, `recent`: `mean(x / 3) OVER (ROWS 5 PRECEDING)`}}}, {`sort`: [`colour`, `n`]}]""";

        JsonNode result = service.train(request(dataset, job.formatted("cuda", dataset)));

        assertThat(result.path("device").asText()).isEqualTo("cuda");
        assertThat(result.path("warnings")).isEmpty();
        assertThat(lines(service, result))
                .hasSize(801)
                .isEqualTo(lines(service, service.train(request(dataset, job.formatted("cpu", dataset)))));
    }

    @Test
    void aChainOfWholeTableStepsGivesTheCpusRows() {
        TestService service = TestService.shared();
        String dataset = service.upload(Tables.prices(3000));
        String job = """
                `device`: `%s`, `steps`: [{`shuffle`: {}}, {`join`: {`dataset`: `%s`, `on`: [`x`, `shop`], `how`: `left`, `allowRepeatedKeys`: true}},
                {`groupBy`: {`keys`: [`colour`, `shop`], `aggregates`: {`n`: `count(*)`, `top`: `max(y_right)`}}},
                {`categorify`: {`columns`: `colour`}}, {`sort`: [`colour`, `shop`]}]""";

        JsonNode result = service.train(request(dataset, job.formatted("cuda", dataset)));

        assertThat(result.path("device").asText()).isEqualTo("cuda");
        assertThat(lines(service, result))
                .hasSize(61)
                .isEqualTo(lines(service, service.train(request(dataset, job.formatted("cpu", dataset)))));
    }
}
