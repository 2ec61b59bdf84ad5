package dev.coppice.service.machines;

/**
 * A machine as its cloud or its batch system lists it.
 *
 * @param id what its group removes it by
 * @param name what its workers call it
 * @param detail its state in its group's own words
 */
public record Machine(String id, String name, State state, String detail) {
    public enum State {
        /** It waits for its turn, which may take any time. */
        QUEUED,
        /** It is being made, or is running. */
        STARTED,
        /** It runs nothing and never will, but stays until it is removed. */
        FAILED,
        LEAVING
    }
}
