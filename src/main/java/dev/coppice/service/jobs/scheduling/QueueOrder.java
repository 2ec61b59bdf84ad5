package dev.coppice.service.jobs.scheduling;

import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Whose turn it is: by priority, then the caller who has held the least of the pool lately, then the oldest job. The
 * oldest of all goes first once enough others have gone before it, so that no job waits for ever.
 */
final class QueueOrder {
    static final int MAX_OVERTAKES = 16;

    private static final double HALF_LIFE_SECONDS = Duration.ofMinutes(10).toSeconds();

    /** What a caller holds now counts as held for this long, so that callers take turns when several jobs start at once. */
    private static final double HOLDING_SECONDS = 60;

    /** Parts of workers times seconds, by caller. */
    private final Map<String, Double> used = new HashMap<>();

    private double countedUntil;
    private long oldest;
    private int overtakes;

    /** Charges callers for what they have held since the last call. */
    void charge(Collection<Reservation> held, double now) {
        double seconds = now - countedUntil;
        countedUntil = now;
        double kept = Math.pow(0.5, seconds / HALF_LIFE_SECONDS);
        double weighted = (1 - kept) * HALF_LIFE_SECONDS / Math.log(2);
        used.replaceAll((_, usage) -> usage * kept);
        used.values().removeIf(usage -> usage < 1e-3);
        held.forEach(each -> used.merge(each.caller(), each.parts() * weighted, Double::sum));
    }

    List<Candidate> sort(Collection<Candidate> waiting, Collection<Reservation> held) {
        long first = waiting.stream().mapToLong(Candidate::job).min().orElse(0);
        if (first != oldest) {
            oldest = first;
            overtakes = 0;
        }
        Map<String, Double> usage = new HashMap<>(used);
        held.forEach(each -> usage.merge(each.caller(), each.parts() * HOLDING_SECONDS, Double::sum));
        return waiting.stream()
                .sorted(Comparator.comparing((Candidate each) -> each.job() != oldest || overtakes < MAX_OVERTAKES)
                        .thenComparing(Candidate::priority, Comparator.reverseOrder())
                        .thenComparingDouble(each -> usage.getOrDefault(each.caller(), 0.0))
                        .thenComparingLong(Candidate::job))
                .toList();
    }

    /** Notes that the job at this place of the last sorted queue has started. */
    void started(List<Candidate> sorted, int place) {
        if (sorted.subList(0, place + 1).stream().noneMatch(each -> each.job() == oldest)) {
            overtakes++;
        }
    }
}
