package dev.coppice.service.jobs.scheduling;

import dev.coppice.messages.Placement;
import dev.coppice.service.catalog.Isolation;
import java.util.Collection;
import java.util.List;

/**
 * The room that a job holds, or that is kept for one that waits.
 *
 * @param allReduces whether its workers exchange gradients
 */
record Reservation(long job, String caller, Placement placement, Isolation isolation, boolean allReduces) {

    int parts() {
        return placement.shares().stream().mapToInt(Placement.Share::parts).sum();
    }

    int partsOn(String worker) {
        return placement.shares().stream()
                .filter(share -> share.worker().equals(worker))
                .mapToInt(Placement.Share::parts)
                .sum();
    }

    boolean sharesAWorkerWith(Reservation other) {
        return placement.workers().stream().anyMatch(worker -> other.partsOn(worker) > 0);
    }

    /** Those of {@code held} that this one cannot be added to; none if it fits. */
    List<Reservation> obstacles(Collection<Reservation> held, int jobsPerWorker) {
        if (isolation == Isolation.POOL || held.stream().anyMatch(other -> other.isolation == Isolation.POOL)) {
            return List.copyOf(held);
        }
        return placement.shares().stream()
                .<Reservation>mapMulti((share, obstacles) -> {
                    List<Reservation> there = held.stream()
                            .filter(other -> other.partsOn(share.worker()) > 0)
                            .toList();
                    if (there.size() >= jobsPerWorker || !fits(share, there)) {
                        there.forEach(obstacles);
                    }
                })
                .distinct()
                .toList();
    }

    private boolean fits(Placement.Share share, List<Reservation> there) {
        int taken =
                there.stream().mapToInt(other -> other.partsOn(share.worker())).sum();
        return taken + share.parts() <= Placement.PARTS && there.stream().allMatch(this::tolerates);
    }

    /** Two of NCCL's communicators on one GPU can deadlock each other. */
    private boolean tolerates(Reservation other) {
        return isolation == Isolation.NONE && other.isolation == Isolation.NONE && !(allReduces && other.allReduces);
    }
}
