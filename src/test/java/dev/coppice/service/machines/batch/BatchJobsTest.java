package dev.coppice.service.machines.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.service.machines.Machine;
import dev.coppice.service.machines.Machine.State;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The listings have the form of Slurm 22.05's and Grid Engine 8.1.9's. {@code BatchSystemIT} runs the real programs. */
class BatchJobsTest {
    private static final String NAME = "coppice-head-7077";
    private final List<String> changes = new ArrayList<>();
    private String listing = "";
    private boolean refuses;

    private BatchJobs jobs(BatchSystem system) {
        return new BatchJobs(system, Path.of("/shared/worker.sh"), "spark://head:7077", command -> {
            if (command.equals(system.list(NAME))) {
                return listing;
            }
            if (refuses) {
                throw Commands.failure("refused");
            }
            changes.add(String.join(" ", command));
            return "";
        });
    }

    private static String gridJob(int id, String name, String state) {
        return "<job_list><JB_job_number>%d</JB_job_number><JB_name>%s</JB_name><state>%s</state></job_list>"
                .formatted(id, name, state);
    }

    @Test
    void slurm() {
        BatchJobs jobs = jobs(new Slurm());
        listing = "6|PENDING|Resources\n4|RUNNING|None\n5|COMPLETING|None\n";
        assertThat(jobs.list())
                .containsExactly(
                        new Machine("6", "6", State.QUEUED, "PENDING, Resources"),
                        new Machine("4", "4", State.STARTED, "RUNNING"),
                        new Machine("5", "5", State.LEAVING, "COMPLETING"));
        jobs.growTo(2);
        jobs.growTo(3);
        jobs.remove(jobs.list().subList(0, 2));
        jobs.remove(List.of());
        assertThat(changes)
                .containsExactly(
                        "sbatch --job-name=" + NAME
                                + " --no-requeue --export=COPPICE_CLUSTER_MASTER=spark://head:7077 /shared/worker.sh",
                        "scancel --name=" + NAME + " 6 4");
    }

    @Test
    void gridEngineSeesOnlyItsOwnJobs() {
        BatchJobs jobs = jobs(new GridEngine());
        listing = "<?xml version='1.0'?><job_info><queue_info>" + gridJob(1, NAME, "r") + gridJob(2, NAME + "0", "r")
                + gridJob(3, NAME, "dr") + "</queue_info><job_info>" + gridJob(4, NAME, "hqw") + gridJob(5, NAME, "Eqw")
                + "</job_info></job_info>";
        assertThat(jobs.list())
                .extracting(job -> job.id() + " " + job.state())
                .containsExactly("1 STARTED", "3 LEAVING", "4 QUEUED", "5 FAILED");
        jobs.growTo(4);
        jobs.remove(jobs.list().subList(3, 4));
        assertThat(changes)
                .containsExactly(
                        "qsub -N " + NAME + " -r n -v COPPICE_CLUSTER_MASTER=spark://head:7077 /shared/worker.sh",
                        "qdel 5");
    }

    @Test
    void aListingThatCannotBeReadIsNotTakenForAnEmptyOne() {
        listing = "<comunication_error><AN_text>no qmaster</AN_text></comunication_error>";
        assertThatThrownBy(() -> jobs(new GridEngine()).growTo(1)).hasMessage("qstat gave no list of jobs: no qmaster");
        listing = "CLUSTER: north\n";
        assertThatThrownBy(() -> jobs(new Slurm()).growTo(1)).hasMessageEndingWith("squeue: CLUSTER: north");
        assertThat(changes).isEmpty();
    }

    @Test
    void aFailedCancelMattersOnlyIfTheJobStays() {
        BatchJobs jobs = jobs(new Slurm());
        listing = "4|RUNNING|None\n";
        List<Machine> running = jobs.list();
        refuses = true;
        assertThatThrownBy(() -> jobs.remove(running)).hasMessage("refused");
        listing = "";
        assertThat(jobs.remove(running).poll()).isTrue();
    }

    @Test
    void aCommandSeesNoneOfTheServicesSettings() {
        Map<String, String> environment =
                Map.of("COPPICE_API_KEYS", "admin:key", "SQUEUE_PARTITION", "other", "SLURM_CONF", "/etc/slurm.conf");
        assertThat(Commands.run(List.of("env"), environment, Duration.ofMinutes(1)))
                .isEqualTo("SLURM_CONF=/etc/slurm.conf\n");
    }

    @Test
    void aCommandThatFailsHangsOrIsMissingSaysSo() {
        assertThatThrownBy(() -> Commands.run(List.of("sh", "-c", "echo no such partition >&2; exit 3")))
                .hasMessage("sh ended with status 3: no such partition");
        assertThatThrownBy(() -> Commands.run(List.of("tail", "-f", "/dev/null"), Map.of(), Duration.ZERO))
                .hasMessage("tail did not answer within 0 s.");
        assertThatThrownBy(() -> Commands.run(List.of("/no/sbatch"))).hasMessageStartingWith("Cannot run /no/sbatch");
    }
}
