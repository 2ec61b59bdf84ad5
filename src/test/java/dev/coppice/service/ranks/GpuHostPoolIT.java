package dev.coppice.service.ranks;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.cli.DoctorIT;
import dev.coppice.service.jobs.AllReduceIT;
import dev.coppice.service.jobs.ScoreIT;
import dev.coppice.service.jobs.Transforms;
import dev.coppice.service.jobs.training.TuneIT;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plain {@code serve} on a machine with three GPUs, through each type of job. */
class GpuHostPoolIT extends GpuRanksTestBase {
    private static final String TREES = "`features`: [`x`, `colour`], `rounds`: 3, `params`: {`max_depth`: 3}";

    GpuHostPoolIT() {
        super(Pool.HOST, 3);
    }

    @Test
    void hasAWorkerOnEachGpu() {
        assertThat(body(service.get("/api/v1/cluster"), 200).path("master").asText())
                .isEqualTo("host");
        assertThat(workers())
                .extracting(worker -> worker.at("/gpu/name").asText())
                .containsOnly("Pretended 0", "Pretended 1", "Pretended 2");
        assertThat(workers()).noneMatch(worker -> worker.has("gpuProblem"));
    }

    @Test
    void goesOnFromAVersionWithTwoEmptyRanks() {
        String parent = ranks.train(ranks.spread, TREES, 3).path("model").asText();
        String more = "`continueFrom`: `%s@1`, `rounds`: 2".formatted(parent);

        ranks.agree(ranks.whole, new RankRequest("continuing", more, 0.1), 3);
    }

    /** Two of NCCL's communicators in one process could deadlock, and a job without one must be able to run beside it. */
    @Test
    void jobsThatArriveTogetherEndAsEachWouldAlone() {
        JsonNode alone = ranks.train(ranks.spread, TREES, 1);

        List<String> jobs = Stream.of(3, 1, 2, 1)
                .map(workers -> service.submit(ranks.request(ranks.spread, TREES, workers)))
                .toList();

        jobs.forEach(job -> Ranks.assertSameMetrics(ranks.resultOf(job), alone, 0.1));
    }

    @Test
    void scoresAsTheCpuDoes() {
        String model = ranks.train(ranks.spread, TREES, 1).path("model").asText() + "@1";

        JsonNode scored =
                service.train(ScoreIT.score(ranks.spread, model, "on-gpus", ", `device`: `cuda`, `workers`: 3"));
        service.train(ScoreIT.score(ranks.spread, model, "on-cpu", ", `device`: `cpu`"));

        assertThat(scored.path("workers").asInt()).isEqualTo(3);
        assertThat(ScoreIT.predictions(service, "on-gpus"))
                .hasSize(3000)
                .containsExactly(ScoreIT.predictions(service, "on-cpu"), within(1e-4));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{`shuffle`: {`seed`: 3}}",
                "{`sort`: `y`}",
                "{`groupBy`: {`keys`: `x`, `aggregates`: {`n`: `count(*)`, `total`: `sum(w)`}}}, {`sort`: `x`}"
            })
    void rowsThatChangeRanksEndAsOnOneCpuWorker(String steps) {
        JsonNode onGpus = service.train(
                Transforms.request(ranks.spread, "`device`: `cuda`, `workers`: 3, `steps`: [" + steps + "]"));
        JsonNode onCpu = service.train(Transforms.request(ranks.spread, "`device`: `cpu`, `steps`: [" + steps + "]"));

        assertThat(onGpus.at("/tableSteps/0/partitions").asInt()).isEqualTo(3);
        List<String> expected = Transforms.lines(service, onCpu);
        assertThat(expected).hasSizeGreaterThan(40);
        assertThat(Transforms.lines(service, onGpus)).isEqualTo(expected);
    }

    @Test
    void aTeamOfRanksTunesAsOneRankDoes() {
        String space = "`space`: {`max_depth`: [1, 3]}";
        String fields = "`features`: [`x`, `colour`], `rounds`: 3, `device`: `cuda`, `workers`: ";

        JsonNode team = service.train(TuneIT.tune(TestService.request(ranks.spread, fields + 2), space));
        JsonNode alone = service.train(TuneIT.tune(TestService.request(ranks.spread, fields + 1), space));

        assertThat(team.at("/best/workers").asInt()).isEqualTo(2);
        assertThat(team.path("leaderboard").findValuesAsText("max_depth")).containsExactly("3", "1");
        Ranks.assertSameMetrics(team.path("best"), alone.path("best"), 0.1);
    }

    @Test
    void sweepsOverRanks() {
        JsonNode sweep = service.train(json("{`type`: `sweep`, `workerCounts`: [1, 2], `samples`: 2, `train`: ")
                + TestService.request(ranks.spread, TREES + ", `device`: `cuda`") + "}");

        assertThat(sweep.path("summary").findValuesAsText("workers")).containsExactly("1", "2");
        assertThat(sweep.path("samples").valueStream().map(sample -> sample.path("rows")))
                .hasSize(4)
                .containsOnly(sweep.at("/summary/0/rows"));
    }

    @Test
    void timesNcclsAllReduceWhichDoctorPrints() throws IOException {
        AllReduceIT.checkTimings(service, "cuda", 2);

        assertThat(DoctorIT.doctor(Map.of(), 0, service.process().base().toString()))
                .containsPattern("ok +All-reduce +3 workers on 1 host.*NCCL");
    }
}
