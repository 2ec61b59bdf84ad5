package dev.coppice.service.machines.batch;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.service.machines.Machine;
import dev.coppice.service.machines.MachineGroup;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** The service's user's batch jobs that are named after the master which they join. No other job is ever touched. */
public final class BatchJobs implements MachineGroup {
    private final BatchSystem system;
    private final Path script;
    private final String master;
    private final String jobName;
    private final Function<List<String>, String> run;

    BatchJobs(BatchSystem system, Path script, String master, Function<List<String>, String> run) {
        this.system = system;
        this.script = script;
        this.master = master;
        this.jobName = "coppice-" + master.substring("spark://".length()).replace(':', '-');
        this.run = run;
    }

    public static MachineGroup slurm(Path script, String master) {
        return new BatchJobs(new Slurm(), script, master, Commands::run);
    }

    public static MachineGroup gridEngine(Path script, String master) {
        return new BatchJobs(new GridEngine(), script, master, Commands::run);
    }

    @Override
    public List<Machine> list() {
        return system.parse(run.apply(system.list(jobName)), jobName);
    }

    @Override
    public Operation growTo(int total) {
        for (int present = staying().size(); present < total; present++) {
            var _ = run.apply(system.submit(jobName, "COPPICE_CLUSTER_MASTER=" + master, script));
        }
        return Operation.DONE;
    }

    @Override
    public Operation remove(List<Machine> machines) {
        List<String> ids = machines.stream().map(Machine::id).toList();
        if (ids.isEmpty()) {
            return Operation.DONE;
        }
        try {
            var _ = run.apply(system.cancel(jobName, ids));
        } catch (CoppiceException e) {
            // Both systems report an error for a job that has just ended by itself.
            if (staying().stream().anyMatch(ids::contains)) {
                throw e;
            }
        }
        return Operation.DONE;
    }

    private List<String> staying() {
        return list().stream()
                .filter(job -> job.state() != Machine.State.LEAVING)
                .map(Machine::id)
                .distinct()
                .toList();
    }
}
