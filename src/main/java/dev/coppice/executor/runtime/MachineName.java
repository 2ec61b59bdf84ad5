package dev.coppice.executor.runtime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** What this worker's cloud or batch system calls its machine, by which an autoscaler knows that the machine is in use. */
final class MachineName {
    private MachineName() {}

    /** {@code address} stands in for a host name that cannot be read. */
    static String find(String address) {
        return Environment.text("COPPICE_WORKER_MACHINE")
                .or(() -> Environment.text("SLURM_JOB_ID"))
                .or(() -> Environment.text("SGE_TASK_ID").flatMap(_ -> Environment.text("JOB_ID")))
                .orElseGet(() -> hostName(address));
    }

    /** Java's own lookup would ask a name server. */
    private static String hostName(String otherwise) {
        try {
            String name = Files.readString(Path.of("/proc/sys/kernel/hostname"));
            return name.strip().split("\\.", 2)[0].toLowerCase(Locale.ROOT);
        } catch (IOException e) {
            return otherwise;
        }
    }
}
