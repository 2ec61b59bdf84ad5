package dev.coppice.service.machines.batch;

import dev.coppice.service.machines.Machine;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The commands of Slurm 20.02 and later. */
final class Slurm implements BatchSystem {
    @Override
    public List<String> submit(String jobName, String variable, Path script) {
        return List.of("sbatch", "--job-name=" + jobName, "--no-requeue", "--export=" + variable, script.toString());
    }

    /** {@code --all} takes in hidden partitions, and {@code %A} is what a job sees as {@code SLURM_JOB_ID}. */
    @Override
    public List<String> list(String jobName) {
        return List.of("squeue", "--me", "--all", "--noheader", "--name=" + jobName, "--format=%A|%T|%r");
    }

    @Override
    public List<Machine> parse(String output, String jobName) {
        return output.lines().filter(line -> !line.isBlank()).map(Slurm::job).toList();
    }

    private static Machine job(String line) {
        String[] fields = line.strip().split("\\|", 3);
        if (fields.length < 3 || !fields[0].matches("\\d+")) {
            throw Commands.failure("Cannot read this line of squeue: " + line);
        }
        Machine.State state = switch (fields[1]) {
            case "PENDING", "CONFIGURING", "REQUEUED", "REQUEUE_FED" -> Machine.State.QUEUED;
            case "REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT" -> Machine.State.FAILED;
            case "COMPLETING", "STAGE_OUT", "REVOKED" -> Machine.State.LEAVING;
            // A suspended job's worker falls silent, and the join timeout then ends the job.
            default -> Machine.State.STARTED;
        };
        return new Machine(fields[0], fields[0], state, fields[1] + (fields[2].equals("None") ? "" : ", " + fields[2]));
    }

    @Override
    public List<String> cancel(String jobName, List<String> ids) {
        return Stream.concat(Stream.of("scancel", "--name=" + jobName), ids.stream())
                .toList();
    }
}
