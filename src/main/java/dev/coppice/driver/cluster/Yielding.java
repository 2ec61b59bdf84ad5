package dev.coppice.driver.cluster;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.ToIntFunction;

/**
 * Has a long job pause between its rounds or batches while a job that has just started shares its worker. Neither a GPU
 * nor OpenMP has priorities to set, and a job of many short steps would queue behind the long one at each of them.
 */
final class Yielding {
    /** For how many seconds a job is new. It is also the most that a long one pauses at a stretch. */
    static final double NEW_SECONDS = 2;

    /** {@code jobs} is how many the worker had then, with the new one. */
    private record Arrival(String worker, double time, int jobs) {}

    private final ToIntFunction<String> jobsOn;
    private final DoubleSupplier clock;
    private final Deque<Arrival> arrivals = new ArrayDeque<>();

    /** {@code clock} gives seconds. */
    Yielding(ToIntFunction<String> jobsOn, DoubleSupplier clock) {
        this.jobsOn = jobsOn;
        this.clock = clock;
    }

    /** Notes that a job starts now. */
    synchronized Job start(List<String> workers) {
        double now = clock.getAsDouble();
        forgetOld(now);
        workers.forEach(worker -> arrivals.add(new Arrival(worker, now, jobsOn.applyAsInt(worker))));
        return new Job(workers, now);
    }

    /** A job is there until the service has let its worker go, which is after it has loaded the job's model. */
    private synchronized boolean hasNewJob(String worker, double now) {
        forgetOld(now);
        int jobs = jobsOn.applyAsInt(worker);
        return jobs > 1 && arrivals.stream().anyMatch(each -> each.worker().equals(worker) && jobs >= each.jobs());
    }

    private void forgetOld(double now) {
        arrivals.removeIf(each -> now - each.time() >= NEW_SECONDS);
    }

    /** One job's account of its pauses. It never pauses for longer than it has worked. */
    final class Job {
        private final List<String> workers;
        private final double start;
        private double asked;
        private double allowance;
        private boolean paused;

        private Job(List<String> workers, double start) {
            this.workers = workers;
            this.start = start;
            this.asked = start;
        }

        /** Whether its tasks should wait, and ask again. A job on several workers never does, since all would stand idle. */
        synchronized boolean pauses() {
            double now = clock.getAsDouble();
            allowance = Math.min(NEW_SECONDS, allowance + (paused ? asked - now : now - asked));
            asked = now;
            paused = workers.size() == 1
                    && now - start >= NEW_SECONDS
                    && allowance > 0
                    && hasNewJob(workers.getFirst(), now);
            return paused;
        }
    }
}
