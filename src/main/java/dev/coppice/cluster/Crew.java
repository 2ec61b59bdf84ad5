package dev.coppice.cluster;

import dev.coppice.spec.Device;
import java.util.List;

/**
 * The workers that a job has been given.
 *
 * @param device {@code cuda} or {@code cpu}
 * @param warnings where that is less than the job hoped for
 */
record Crew(Device device, int workers, List<String> warnings) {}
