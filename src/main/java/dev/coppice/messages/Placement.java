package dev.coppice.messages;

import java.time.Duration;
import java.util.List;

/** The workers that are reserved for one attempt at a job, in the order of their ranks. */
public record Placement(List<Share> shares) {
    /** A worker's memory budget, on the host and on its GPU alike, is reserved in so many equal parts. */
    public static final int PARTS = 16;

    /** How long a job that should have stopped may go on in a process that other jobs are using too. */
    public static final Duration SHARED_GRACE = Duration.ofMinutes(1);

    /** So many parts of the worker with this id. */
    public record Share(String worker, int parts) {}

    /** In local mode all ranks are on the one worker. */
    public Share of(int rank) {
        return shares.get(rank % shares.size());
    }

    public List<String> workers() {
        return shares.stream().map(Share::worker).toList();
    }
}
