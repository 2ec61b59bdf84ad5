package dev.coppice.service.machines;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.machines.batch.BatchJobs;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * The whole service on a real batch system, which {@code -Dtest.batch=slurm} or {@code sge} names. It must have this
 * machine as its one node, with two slots or more.
 */
@EnabledIfSystemProperty(named = "test.batch", matches = "slurm|sge")
class BatchSystemIT {
    private static final String SYSTEM = System.getProperty("test.batch");
    private static final String SECRET = "a-secret-for-this-pool";
    private static final ConditionFactory SOON =
            await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(300));

    @TempDir
    Path folder;

    private Path script(String name, String commands) throws IOException {
        return Files.writeString(folder.resolve(name), """
                #!/bin/bash
                #SBATCH --output=%1$s/%%j.log
                #$ -S /bin/bash -j y -o %1$s
                %2$s
                """.formatted(folder, commands));
    }

    private static MachineGroup jobs(Path script, String master) {
        return SYSTEM.equals("slurm") ? BatchJobs.slurm(script, master) : BatchJobs.gridEngine(script, master);
    }

    @Test
    void aJobGetsAWorkerAndSurvivesItsPreemptionAndARestartForgetsNone() throws IOException {
        String master = ScaleSetIT.freeMaster();
        Path worker = script("worker.sh", """
                [[ -z $COPPICE_CLUSTER_SECRET ]] || exit 1
                export COPPICE_CLUSTER_SECRET=%s COPPICE_WORKER_CORES=1 SPARK_HOME=$(mktemp -dp %s)
                exec %s/bin/java -Xmx512m -Dlog4j2.configurationFile=driver-log4j2.properties -cp '%s' dev.coppice.executor.runtime.PoolMain worker""".formatted(
                SECRET, folder, System.getProperty("java.home"), System.getProperty("coppice.driver.classpath")));
        MachineGroup own = jobs(worker, master);
        MachineGroup others = jobs(script("other.sh", "sleep 600"), master + "0");
        others.growTo(1);
        try (TestService service = new TestService(
                folder,
                Map.of(
                        "COPPICE_CLUSTER_MASTER",
                        SYSTEM + "://" + worker,
                        "COPPICE_CLUSTER_SECRET",
                        SECRET,
                        "COPPICE_CLUSTER_CHECKPOINT_INTERVAL",
                        "100ms",
                        "COPPICE_MACHINES_MASTER",
                        master,
                        "COPPICE_MACHINES_POLL_INTERVAL",
                        "500ms"))) {
            String job = service.submit(
                    request(service.upload(Tables.prices(10_000)), "`rounds`: 2000, `params`: {`max_depth`: 3}"));
            SOON.until(() -> service.get(job + "/logs").extract().asString().contains("round 200"));
            List<Machine> first = own.list();
            assertThat(body(service.get("/api/v1/cluster"), 200)
                            .at("/workers/0/machine")
                            .asText())
                    .isEqualTo(first.getFirst().name());
            own.remove(first);

            JsonNode ended = service.awaitEnd(job);
            assertThat(ended.at("/result/resumedFromRound").asInt())
                    .as(ended.toString())
                    .isPositive();

            // The restarted service takes the worker that it finds, and the job that waits in the queue.
            service.send("PUT", "/api/v1/cluster/size", "{\"workers\": 2}").statusCode(200);
            SOON.until(() -> own.list().stream()
                            .filter(found -> found.state() != Machine.State.LEAVING)
                            .count()
                    == 2);
            service.process().kill();
            service.start();
            SOON.until(() -> body(service.get("/api/v1/cluster"), 200)
                    .findValuesAsText("state")
                    .contains("idle"));
            service.send("PUT", "/api/v1/cluster/size", "{\"workers\": 0}").statusCode(200);
            SOON.until(() -> own.list().isEmpty());
            assertThat(others.list()).extracting(Machine::state).containsExactly(Machine.State.STARTED);
        } finally {
            own.remove(own.list());
            others.remove(others.list());
        }
    }
}
