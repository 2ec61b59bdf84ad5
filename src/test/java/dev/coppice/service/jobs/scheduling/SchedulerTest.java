package dev.coppice.service.jobs.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.model.Device;
import dev.coppice.messages.Placement;
import dev.coppice.messages.PoolStatus;
import dev.coppice.service.catalog.Isolation;
import dev.coppice.service.catalog.WaitingFor;
import dev.coppice.service.catalog.WaitingFor.WaitReason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchedulerTest {
    private static final long GIB = 1L << 30;
    private static final long SMALL = 0;
    private static final long HUGE = 1000 * GIB;

    private final Scheduler scheduler = new Scheduler(8);
    private final List<Candidate> queue = new ArrayList<>();
    private final Map<Long, Placement> running = new HashMap<>();
    private PoolStatus pool = pool(1);
    private Scheduler.Decision last;
    private long ids;
    private double now;

    @Test
    void smallJobsShareAWorkerUpToItsLimit() {
        IntStream.range(0, 10).forEach(_ -> submit("a", 0, demand(1, SMALL)));

        assertThat(start()).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L);
        assertThat(last.waiting().get(9L).reason()).isEqualTo(WaitReason.CAPACITY);
        assertThat(last.waiting().get(9L).jobs()).hasSize(8);
        assertThat(last.waiting().get(10L))
                .extracting(WaitingFor::reason, WaitingFor::jobs)
                .containsExactly(WaitReason.TURN, List.of("9"));
        end(3);
        assertThat(start()).containsExactly(9L);
    }

    @Test
    void jobsSpreadOverIdleWorkersBeforeTheyShareOne() {
        pool = pool(3);
        IntStream.range(0, 3).forEach(_ -> submit("a", 0, demand(1, SMALL)));

        start();

        assertThat(scheduler.jobsByWorker()).isEqualTo(Map.of("0", 1, "1", 1, "2", 1));
        assertThat(scheduler.company(1)).isEqualTo(Company.IN_THE_POOL);
        submit("a", 0, demand(1, SMALL));
        start();
        end(4);
        assertThat(scheduler.company(1)).isEqualTo(Company.ON_A_WORKER);
    }

    @Test
    void smallJobsPassALargeOneOnlyInTheRoomThatItWillLeave() {
        submit("a", 0, demand(1, 15 * GIB));
        start();
        long large = submit("a", 0, demand(1, HUGE));
        IntStream.range(0, 4).forEach(_ -> submit("a", 0, demand(1, SMALL)));

        assertThat(start()).containsExactly(3L, 4L);
        assertThat(last.waiting().get(large).jobs()).contains("1");
        end(3);
        assertThat(start()).containsExactly(5L);
        end(1);
        assertThat(start()).containsExactly(large);
    }

    @Test
    void aHigherPriorityGoesFirstButNotForEver() {
        long humble = submit("a", -1, alone());
        int passed = 0;
        for (submit("a", 5, alone()); !start().contains(humble); submit("a", 5, alone())) {
            end(ids);
            passed++;
        }

        assertThat(passed).isEqualTo(QueueOrder.MAX_OVERTAKES);
    }

    @Test
    void callersGetEqualTimeWhateverTheyHaveQueued() {
        IntStream.range(0, 50).forEach(_ -> submit("many", 0, alone()));
        IntStream.range(0, 3).forEach(_ -> submit("few", 0, alone()));
        List<Long> order = new ArrayList<>();
        for (int turn = 0; turn < 6; turn++) {
            order.addAll(start());
            now += order.getLast() <= 50 ? 25 : 10;
            end(order.getLast());
        }

        assertThat(order).containsExactly(1L, 51L, 52L, 53L, 2L, 3L);
    }

    @Test
    void callersTakeTurnsWhenSeveralJobsStartAtOnce() {
        IntStream.range(0, 10).forEach(_ -> submit("a", 0, demand(1, SMALL)));
        IntStream.range(0, 10).forEach(_ -> submit("b", 0, demand(1, SMALL)));

        assertThat(start()).containsExactly(1L, 11L, 2L, 12L, 3L, 13L, 4L, 14L);
    }

    @Test
    void jobsThatAllReduceShareNoWorkerWithEachOther() {
        pool = pool(2);
        submit("a", 0, demand(2, SMALL));
        submit("a", 0, demand(2, SMALL));
        submit("a", 0, demand(1, SMALL));

        assertThat(start()).containsExactly(1L, 3L);
    }

    @Test
    void aJobThatLacksWorkersGrowsThePoolAndHoldsUpNobody() {
        submit("a", 0, demand(4, HUGE));
        submit("a", 0, demand(1, HUGE));

        assertThat(start()).containsExactly(2L);
        assertThat(last.waiting().get(1L).detail()).isEqualTo("It needs 4 worker(s), and the pool has 1.");
        assertThat(last.workers()).isEqualTo(4);
    }

    @Test
    void aBacklogGrowsThePoolUpToItsMaximum() {
        IntStream.range(0, 3).forEach(_ -> submit("a", 0, demand(1, HUGE)));
        start();
        assertThat(last.workers()).isEqualTo(3);

        IntStream.range(0, 30).forEach(_ -> submit("a", 0, demand(1, HUGE)));
        start();
        assertThat(last.workers()).isEqualTo(pool.maxWorkers());
    }

    @Test
    void aJobWaitsForAGpuAndDoesNotFallBackOnAnIdleCpu() {
        pool = new PoolStatus("host", 2, null, 8, List.of(worker("cpu", 16, 32 * GIB, null), gpu("gpu")));
        submit("a", 0, demand(1, HUGE));
        submit("a", 0, demand(1, HUGE));
        submit("a", 0, new JobDemand(Device.CPU, 1, 1, 1, HUGE, HUGE, Isolation.NONE, false));

        assertThat(start()).containsExactly(1L, 3L);
        assertThat(running.get(1L).workers()).containsExactly("gpu");
    }

    @Test
    void tuningTakesTheIdleWorkersInWholeTeams() {
        pool = pool(6);
        submit("a", 0, demand(1, SMALL));
        submit("a", 0, new JobDemand(Device.AUTO, 2, 40, 2, SMALL, SMALL, Isolation.NONE, false));

        start();

        assertThat(running.get(2L).workers()).containsExactly("1", "2", "3", "4");
    }

    @Test
    void aJobThatIsIsolatedOnThePoolRunsWithNoOther() {
        pool = pool(2);
        submit("a", 0, demand(1, SMALL));
        submit("a", 0, demand(1, SMALL).atLeast(Isolation.POOL, false));
        submit("a", 0, demand(1, SMALL));

        assertThat(start()).containsExactly(1L);
        end(1);
        assertThat(start()).containsExactly(2L);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            # cores, MB of host budget, MB of GPU budget, MB that the job needs, parts
            16, 32768, 40000,      1,  1
            16, 32768, 40000,   5000,  3
            16, 32768,  8000,   5000, 12
            16, 32768, 40000, 900000, 14
             8,  4096,      ,      1,  3
            16,  4096,      ,      1,  4
            16,  4096,      , 900000, 12
             1,   512,      ,      1, 16
            16, 32768,   512,      1, 16
            """)
    void aShareDependsOnTheJobAndTheWorker(int cores, long host, Long gpu, long needed, int parts) {
        PoolStatus.Worker worker = worker("0", cores, host << 20, gpu == null ? null : gpu << 20);

        assertThat(MemoryShares.parts(demand(1, needed << 20), worker, 1)).isEqualTo(parts);
    }

    /** New jobs keep the queue full, so one that could be passed for ever would never start. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void noWorkerIsOverbookedAndNoJobStarves(int seed) {
        Random random = new Random(seed);
        pool = pool(3);
        Map<Long, JobDemand> demands = new HashMap<>();
        long early = 60;
        for (int step = 0; ids < early || queue.stream().anyMatch(job -> job.job() <= early); step++) {
            assertThat(step).as("steps until the early jobs have started").isLessThan(3000);
            while (queue.size() < 10 || queue.stream().allMatch(job -> job.job() <= early)) {
                JobDemand demand = ids < early
                        ? demand(1 + random.nextInt(3), random.nextLong(60 * GIB))
                                .atLeast(List.of(Isolation.values()).get(Math.max(0, random.nextInt(8) - 5)), false)
                        : demand(1, SMALL);
                demands.put(submit("c" + random.nextInt(3), ids < early ? 0 : random.nextInt(3), demand), demand);
            }
            start();
            for (PoolStatus.Worker worker : pool.workers()) {
                List<Long> there = running.keySet().stream()
                        .filter(job -> running.get(job).workers().contains(worker.id()))
                        .toList();
                assertThat(there.stream()
                                .mapToInt(job -> running.get(job).of(0).parts())
                                .sum())
                        .isLessThanOrEqualTo(Placement.PARTS);
                boolean isolated =
                        there.stream().anyMatch(job -> demands.get(job).isolation() != Isolation.NONE);
                assertThat(there).hasSizeLessThanOrEqualTo(isolated ? 1 : 8);
            }
            now += random.nextInt(60);
            end(List.copyOf(running.keySet()).get(random.nextInt(running.size())));
        }
    }

    private long submit(String caller, int priority, JobDemand demand) {
        queue.add(new Candidate(++ids, caller, priority, demand));
        return ids;
    }

    private Set<Long> start() {
        last = scheduler.schedule(queue, pool, now);
        running.putAll(last.starts());
        queue.removeIf(job -> running.containsKey(job.job()));
        assertThat(last.waiting().keySet())
                .containsExactlyInAnyOrderElementsOf(
                        queue.stream().map(Candidate::job).toList());
        return last.starts().keySet();
    }

    private void end(long job) {
        running.remove(job);
        scheduler.release(job, now);
    }

    private static JobDemand demand(int workers, long bytes) {
        return new JobDemand(Device.AUTO, workers, workers, workers, bytes, bytes, Isolation.NONE, false);
    }

    private static JobDemand alone() {
        return demand(1, SMALL).atLeast(Isolation.NONE, true);
    }

    private static PoolStatus pool(int workers) {
        return new PoolStatus(
                "host",
                workers,
                null,
                8,
                IntStream.range(0, workers).mapToObj(id -> gpu("" + id)).toList());
    }

    private static PoolStatus.Worker gpu(String id) {
        return worker(id, 16, 32 * GIB, 40 * GIB);
    }

    private static PoolStatus.Worker worker(String id, int cores, long memory, Long gpuBudget) {
        return new PoolStatus.Worker(
                id, "host", "host", 1, cores, memory, gpuBudget, null, gpuBudget == null ? "none" : null);
    }
}
