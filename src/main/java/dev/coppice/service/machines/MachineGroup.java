package dev.coppice.service.machines;

import java.util.List;

/**
 * The machines that one pool owns. Their cloud or batch system holds the only record of them, so a new service finds all
 * that an earlier one started. Each failure is a {@code CoppiceException} in the provider's own words.
 */
public interface MachineGroup {
    /** A change that was accepted, and may still be under way. */
    interface Operation {
        Operation DONE = () -> true;

        /** Asks whether it has ended, and throws if it has failed. */
        boolean poll();
    }

    List<Machine> list();

    /** Adds machines until this many are not leaving. It removes none, so it is safe to repeat. */
    Operation growTo(int total);

    /** Removes these machines, which {@link #list} gave, and no others. */
    Operation remove(List<Machine> machines);
}
