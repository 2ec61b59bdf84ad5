package dev.coppice.service.serving;

/**
 * A request that has been drawn for its alias's log.
 *
 * @param group as in {@link LogColumns#GROUP}
 * @param time in microseconds
 */
record LogSample(OpenLog log, long move, long group, long time) {}
