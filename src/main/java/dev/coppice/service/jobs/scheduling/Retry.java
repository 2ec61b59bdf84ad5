package dev.coppice.service.jobs.scheduling;

import dev.coppice.lib.error.ErrorCode;
import dev.coppice.service.catalog.Isolation;
import java.util.Optional;
import java.util.Set;

/**
 * How a job goes back into the queue after an attempt has failed.
 *
 * <p>Nobody can tell which job crashed a process that several shared. So each of them runs again further from the
 * others, and an attempt counts only when the job had no company to blame. Isolation only grows, which ends that.
 *
 * @param counts whether the failed attempt is one of those that the job is allowed
 */
public record Retry(boolean counts, Isolation isolation, boolean wholeBudget) {
    /** What another job in the same process, on the same GPU or on the same scratch disk can bring about. */
    private static final Set<ErrorCode> CONTAGIOUS = Set.of(
            ErrorCode.DRIVER_LOST,
            ErrorCode.WORKER_LOST,
            ErrorCode.OUT_OF_MEMORY,
            ErrorCode.DEVICE_FAULT,
            ErrorCode.DISK_FULL,
            ErrorCode.STORAGE_FAILED,
            ErrorCode.INTERNAL);

    private static final Set<ErrorCode> TRANSIENT =
            Set.of(ErrorCode.DRIVER_LOST, ErrorCode.WORKER_LOST, ErrorCode.UNAVAILABLE);

    public enum DriverFate {
        ALIVE,
        DIED,
        /** The service ended it: to stop, or because of another job. */
        REPLACED
    }

    /**
     * An attempt that has failed.
     *
     * @param partialBudget whether it had less than all of its workers' memory
     */
    public record Failure(ErrorCode code, DriverFate driver, Company company, boolean partialBudget) {}

    /** Empty if the job has failed for good. {@code isolation} and {@code wholeBudget} are as the attempt had them. */
    public static Optional<Retry> after(Failure failure, Isolation isolation, boolean wholeBudget, int attemptsLeft) {
        if (failure.driver() == DriverFate.REPLACED) {
            return Optional.of(new Retry(false, isolation, wholeBudget));
        }
        boolean suspects = failure.company() == Company.ON_A_WORKER
                || (failure.company() == Company.IN_THE_POOL && failure.driver() == DriverFate.DIED);
        if (suspects && CONTAGIOUS.contains(failure.code()) && isolation != Isolation.POOL) {
            // With the same budget, so that a job that was not to blame gets the result that it would have had.
            return Optional.of(new Retry(false, isolation.stricter(), wholeBudget));
        }
        if (failure.code() == ErrorCode.OUT_OF_MEMORY
                && failure.partialBudget()
                && failure.driver() == DriverFate.ALIVE) {
            return Optional.of(new Retry(false, isolation, true));
        }
        return TRANSIENT.contains(failure.code()) && attemptsLeft > 0
                ? Optional.of(new Retry(true, isolation, wholeBudget))
                : Optional.empty();
    }
}
