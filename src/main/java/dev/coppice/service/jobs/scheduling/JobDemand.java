package dev.coppice.service.jobs.scheduling;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.messages.JobRequest;
import dev.coppice.messages.allreduce.AllReduceRequest;
import dev.coppice.messages.sweep.SweepRequest;
import dev.coppice.messages.transform.TransformRequest;
import dev.coppice.messages.tuning.TuneRequest;
import dev.coppice.service.catalog.Isolation;
import java.util.Collection;

/**
 * What a job asks of the pool.
 *
 * @param workers the fewest that it starts on
 * @param mostWorkers as many as it can use, if they are idle
 * @param team how many of them share one copy of the rows, and all-reduce
 * @param bytes a generous estimate of the memory in which one copy of its rows is handled without spilling
 * @param gpuBytes the same on a GPU
 */
public record JobDemand(
        Device device,
        int workers,
        int mostWorkers,
        int team,
        long bytes,
        long gpuBytes,
        Isolation isolation,
        boolean wholeBudget) {

    /** A value takes 8 bytes or so, and one operator may use only a part of a job's budget. */
    private static final long BYTES_A_VALUE = 64;

    /** For long texts, and since a row group is decoded on the GPU only if it is within a sixteenth of the budget. */
    private static final long BYTES_A_STORED_BYTE = 16;

    /**
     * One partition of a whole-table step may fill a 24th of a GPU's budget, and each row has its position beside its values. With
     * less room the rows would be written to blocks and read back.
     */
    private static final long HELD_ROWS_FACTOR = 6;

    public static JobDemand of(JobRequest request, Collection<Snapshot> inputs) {
        Device device = requireNonNullElse(request.device(), Device.AUTO);
        int workers = requireNonNullElse(request.workers(), 1);
        long bytes = (long) inputs.stream().mapToDouble(JobDemand::bytes).sum();
        return switch (request) {
            case TuneRequest tune -> {
                int team = requireNonNullElse(tune.train().workers(), 1);
                int most = tune.trials() == null ? Integer.MAX_VALUE : team * tune.trials();
                int asked = Math.min(workers, most);
                yield tune.workers() == null
                        ? new JobDemand(device, team, most, team, bytes, bytes, Isolation.NONE, false)
                        : new JobDemand(device, asked, asked, team, bytes, bytes, Isolation.NONE, false);
            }
            // Their results are timings.
            case SweepRequest _, AllReduceRequest _ ->
                new JobDemand(device, workers, workers, workers, bytes, bytes, Isolation.WORKERS, true);
            case TransformRequest transform
            when transform.steps() != null && transform.steps().stream().anyMatch(JobDemand::holdsRows) ->
                new JobDemand(
                        device, workers, workers, workers, bytes, bytes * HELD_ROWS_FACTOR, Isolation.NONE, false);
            default -> new JobDemand(device, workers, workers, workers, bytes, bytes, Isolation.NONE, false);
        };
    }

    private static boolean holdsRows(Step step) {
        return step instanceof Step.WholeTable && !(step instanceof Step.Union);
    }

    private static double bytes(Snapshot input) {
        return Math.max(
                (double) input.rows() * input.schema().columns().size() * BYTES_A_VALUE,
                (double) input.bytes() * BYTES_A_STORED_BYTE);
    }

    /** This demand, with at least the isolation and the budget that earlier attempts have shown the job to need. */
    public JobDemand atLeast(Isolation needed, boolean whole) {
        Isolation stricter = needed.compareTo(isolation) > 0 ? needed : isolation;
        return new JobDemand(device, workers, mostWorkers, team, bytes, gpuBytes, stricter, wholeBudget || whole);
    }

    JobDemand onAtMost(int left) {
        return new JobDemand(
                device,
                Math.min(workers, left),
                Math.min(mostWorkers, left),
                Math.min(team, left),
                bytes,
                gpuBytes,
                isolation,
                wholeBudget);
    }
}
