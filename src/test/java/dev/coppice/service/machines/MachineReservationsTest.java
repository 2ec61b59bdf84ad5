package dev.coppice.service.machines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.json.Json;
import dev.coppice.messages.Placement;
import dev.coppice.messages.PoolStatus;
import dev.coppice.messages.PoolStatus.Worker;
import dev.coppice.service.machines.ScaledPool.Member;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MachineReservationsTest {
    private List<Worker> workers = List.of(worker(1, "a"), worker(2, "a"), worker(3, "b"));
    private boolean inCharge = true;
    private final MachineReservations pool = new MachineReservations(() -> workers, () -> inCharge);

    private static Worker worker(int id, String machine) {
        return Json.read(Json.write(Map.of("id", "" + id, "host", "host", "machine", machine)), Worker.class);
    }

    /** Starts a job on the first worker that it is offered, and gives that worker's id. */
    private String start(long job) {
        return pool.place(
                new PoolStatus("spark://head:7077", 3, null, 3, workers),
                offered -> offered.workers().getFirst().id(),
                id -> Map.of(job, new Placement(List.of(new Placement.Share(id, 1)))));
    }

    @Test
    void aMachineIsRetiredOnlyWhenNoJobHoldsAnyOfItsWorkers() {
        start(1);
        start(2);
        pool.release(1);
        assertThat(pool.retire("a")).isFalse();
        assertThat(pool.demand()).isEqualTo(1);
        pool.release(2);
        assertThat(pool.retire("a")).isTrue();
        assertThat(start(3)).isEqualTo("3");
    }

    @Test
    void aHeldMachineIsBusyEvenWhileTheDriverShowsNoWorkers() {
        start(1);
        workers = List.of();
        assertThat(pool.members()).containsExactly(new Member("a", true, 1));
    }

    @Test
    void theWorkersOfAMachineThatIsGoneGetNoJobButThoseOfItsNamesakeDo() {
        pool.members();
        pool.forget("a");
        assertThat(start(1)).isEqualTo("3");
        workers = List.of(worker(1, "a"), worker(4, "a"));
        assertThat(start(2)).isEqualTo("4");
    }

    @Test
    void aReplicaThatHasLostTheLeaseRetiresNothing() {
        inCharge = false;
        assertThat(pool.retire("b")).isFalse();
    }
}
