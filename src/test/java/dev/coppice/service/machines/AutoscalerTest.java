package dev.coppice.service.machines;

import static dev.coppice.service.machines.FakePool.IDLE_TIMEOUT;
import static dev.coppice.service.machines.FakePool.JOIN_TIMEOUT;
import static dev.coppice.service.machines.FakePool.POLL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.messages.MachineStatus;
import dev.coppice.messages.MachineStatus.MachineState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AutoscalerTest {
    private final FakePool pool = new FakePool();
    private final Group group = new Group();
    private Autoscaler scaler = pool.scale(group, 1, 0, 8);

    /** It fails the test if it is asked to remove a machine that a job holds, or could still be given. */
    private final class Group implements MachineGroup {
        final Map<String, Machine.State> machines = new TreeMap<>();
        Machine.State first = Machine.State.STARTED;
        boolean joins = true;
        boolean down;
        boolean removes = true;
        int made;
        int lists;

        @Override
        public List<Machine> list() {
            lists++;
            fail(down);
            List<Machine> listed = new ArrayList<>();
            machines.forEach((name, state) -> listed.add(new Machine(name, name, state, state.name())));
            return listed;
        }

        @Override
        public Operation growTo(int total) {
            while (machines.size() < total) {
                String name = "m" + made++;
                machines.put(name, first);
                if (joins) {
                    pool.joined.add(name);
                }
            }
            return Operation.DONE;
        }

        @Override
        public Operation remove(List<Machine> doomed) {
            fail(!removes);
            for (Machine machine : doomed) {
                assertThat(pool.busy).doesNotContain(machine.name());
                assertThat(pool.retired).contains(machine.name());
                lose(machine.name());
            }
            return Operation.DONE;
        }

        void lose(String name) {
            machines.remove(name);
            pool.joined.remove(name);
            pool.busy.remove(name);
        }

        private void fail(boolean failing) {
            if (failing) {
                throw new CoppiceException(ErrorCode.DEVICE_UNAVAILABLE, "refused");
            }
        }
    }

    private void need(int workers, int seconds) {
        pool.demand = workers;
        pool.run(seconds);
    }

    @Test
    void growsAtOnceForAJobAndShrinksToZeroAfterTheIdleTime() {
        need(0, 5);
        need(3, 1);
        assertThat(group.machines).hasSize(3);
        pool.busy.addAll(pool.joined);
        pool.run(2 * IDLE_TIMEOUT);
        assertThat(scaler.status().machines()).extracting(MachineStatus::state).containsOnly(MachineState.BUSY);

        pool.busy.clear();
        need(0, IDLE_TIMEOUT - 1);
        assertThat(group.machines).hasSize(3);
        pool.run(3 * POLL);
        assertThat(group.machines).isEmpty();
        assertThat(scaler.status()).isEqualTo(new Autoscaler.Status(0, List.of(), null));
    }

    @Test
    void takesWholeMachinesWithinTheBounds() {
        scaler = pool.scale(group, 4, 1, 12);
        need(0, 1);
        assertThat(group.machines).hasSize(1);
        need(5, 1);
        assertThat(group.machines).hasSize(2);
        need(100, 1);
        assertThat(group.machines).hasSize(3);
        need(0, 2 * IDLE_TIMEOUT);
        assertThat(group.machines).hasSize(1);
    }

    @Test
    void machinesWithMoreWorkersThanWasSaidAreCountedAsTheyAre() {
        pool.workersEach = 4;
        need(1, POLL + 1);
        need(8, POLL + 1);
        assertThat(group.machines).hasSize(2);
    }

    @Test
    void idleMachinesGoWhileALongJobKeepsItsOwn() {
        need(3, POLL + 1);
        pool.busy.add("m0");
        need(1, IDLE_TIMEOUT + 2 * POLL);
        assertThat(group.machines).containsOnlyKeys("m0");
    }

    @Test
    void aJobBetweenTwoLooksCountsAsUse() {
        need(1, POLL + 1);
        need(0, IDLE_TIMEOUT - POLL);
        pool.uses++;
        pool.run(IDLE_TIMEOUT - POLL);
        assertThat(group.machines).hasSize(1);
    }

    @Test
    void aMachineThatAJobTakesAtTheLastMomentStays() {
        need(1, POLL + 1);
        pool.beforeRetiring = () -> pool.busy.add("m0");
        need(0, 2 * IDLE_TIMEOUT);
        assertThat(group.machines).containsOnlyKeys("m0");
    }

    @Test
    void aSizeSetByHandTakesEffectAtOnceButSparesABusyMachine() {
        scaler.resize(3);
        pool.run(POLL + 1);
        assertThat(group.machines).hasSize(3);
        pool.busy.add("m1");
        scaler.resize(0);
        need(1, 1);
        assertThat(group.machines).containsOnlyKeys("m1");
        pool.busy.clear();
        need(0, POLL + 1);
        assertThat(group.machines).isEmpty();
    }

    @Test
    void replacesAMachineThatNeverJoins() {
        group.joins = false;
        need(1, JOIN_TIMEOUT);
        assertThat(group.machines).containsOnlyKeys("m0");
        pool.run(3 * POLL);
        assertThat(group.machines).containsOnlyKeys("m1");
        assertThat(scaler.status().problem())
                .isEqualTo("Machine m0 had no worker in the pool at spark://head:7077 for 300 s"
                        + " (COPPICE_MACHINES_JOIN_TIMEOUT).");
        pool.joined.add("m1");
        pool.run(POLL + 1);
        assertThat(scaler.status().problem()).isNull();
    }

    @Test
    void timeInAQueueDoesNotCountAgainstAMachine() {
        group.joins = false;
        group.first = Machine.State.QUEUED;
        need(1, 10 * JOIN_TIMEOUT);
        group.machines.put("m0", Machine.State.STARTED);
        pool.run(JOIN_TIMEOUT - POLL);
        assertThat(group.machines).containsOnlyKeys("m0");
    }

    @Test
    void aSilentMachineStaysWhileAWorkerOfUnknownNameIsBusy() {
        group.joins = false;
        pool.joined.add("misnamed");
        pool.busy.add("misnamed");
        need(1, 3 * JOIN_TIMEOUT);
        assertThat(group.machines).containsOnlyKeys("m0");
        pool.busy.clear();
        need(0, POLL + 1);
        assertThat(group.machines).isEmpty();
    }

    @Test
    void aNewServiceUsesTheMachinesThatItFindsAndThenRemovesThem() {
        need(2, POLL + 1);
        scaler = pool.scale(group, 1, 0, 8);
        need(0, 30);
        need(2, 30);
        assertThat(group.machines).containsOnlyKeys("m0", "m1");
        scaler = pool.scale(group, 1, 0, 8);
        need(0, IDLE_TIMEOUT + 2 * POLL);
        assertThat(group.machines).isEmpty();
    }

    @Test
    void nothingChangesWhileTheGroupCannotBeListed() {
        need(2, POLL + 1);
        group.down = true;
        need(4, 100);
        need(0, 2 * IDLE_TIMEOUT);
        assertThat(group.machines).hasSize(2);
        assertThat(scaler.status().problem()).isEqualTo("refused");
    }

    @Test
    void machinesThatEndAtOnceAreAskedForLessAndLessOften() {
        group.joins = false;
        for (int second = 0; second < 1000; second++) {
            need(1, 1);
            group.machines.clear();
        }
        // After 0, 10, 30, 70 and 150 s, and then every 160 s.
        assertThat(group.made).isEqualTo(10);
        assertThat(scaler.status().problem()).endsWith("before it could be listed. Its log says why.");
    }

    @Test
    void machinesThatCannotBeRemovedAreNotAddedTo() {
        group.joins = false;
        group.removes = false;
        need(1, 10 * JOIN_TIMEOUT);
        assertThat(group.made).isEqualTo(1);
        group.removes = true;
        pool.run(POLL + 1);
        assertThat(group.machines).containsOnlyKeys("m1");
    }

    @Test
    void anEmptyGroupIsListedRarely() {
        need(0, 100 * POLL);
        assertThat(group.lists).isEqualTo(5);
    }

    static IntStream seeds() {
        return IntStream.range(0, 20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void afterAnyMixOfFaultsItMeetsTheNeedAndThenLeavesNothing(int seed) {
        Random random = new Random(seed);
        for (int step = 0; step < 200; step++) {
            List<String> names = List.copyOf(group.machines.keySet());
            String some = names.isEmpty() ? "none" : names.get(random.nextInt(names.size()));
            switch (random.nextInt(10)) {
                case 0 -> pool.demand = random.nextInt(10);
                case 1 ->
                    pool.joined.stream()
                            .filter(name -> !pool.retired.contains(name) && random.nextBoolean())
                            .forEach(pool.busy::add);
                case 2 -> pool.busy.clear();
                case 3 -> group.lose(some);
                case 4 -> group.machines.replace(some, Machine.State.FAILED);
                case 5 -> group.joins = random.nextBoolean();
                case 6 -> group.down = random.nextInt(3) == 0;
                case 7 -> group.removes = random.nextInt(3) > 0;
                case 8 -> scaler.resize(random.nextInt(9));
                default -> scaler = pool.scale(group, 1, 0, 8);
            }
            pool.run(random.nextInt(120));
            assertThat(group.machines).hasSizeLessThanOrEqualTo(8);
        }
        group.down = false;
        group.joins = true;
        group.removes = true;
        pool.busy.clear();
        need(5, 2 * JOIN_TIMEOUT);
        assertThat(pool.joined).hasSizeGreaterThanOrEqualTo(5);
        need(0, IDLE_TIMEOUT + 2 * POLL);
        assertThat(group.machines).isEmpty();
    }
}
