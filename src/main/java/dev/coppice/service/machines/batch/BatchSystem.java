package dev.coppice.service.machines.batch;

import dev.coppice.service.machines.Machine;
import java.nio.file.Path;
import java.util.List;

/** A batch system's command lines, and how to read its list of jobs. Options on a command line beat those in a script. */
interface BatchSystem {
    /** Submits one job that is never run twice, with one {@code NAME=value} in its environment. */
    List<String> submit(String jobName, String variable, Path script);

    /** Lists at least this user's unfinished jobs of that name. */
    List<String> list(String jobName);

    /** The jobs of that name in what {@link #list} printed. */
    List<Machine> parse(String output, String jobName);

    List<String> cancel(String jobName, List<String> ids);
}
