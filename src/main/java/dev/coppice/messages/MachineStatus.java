package dev.coppice.messages;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * One machine of a pool that starts its own: an instance of a scale set, or a batch job.
 *
 * @param name the instance's host name or the job's id, which its workers give as their {@code machine}
 * @param detail its state in the words of the cloud or the batch system
 */
public record MachineStatus(
        String name, MachineState state, @Nullable String detail) {
    public enum MachineState {
        /** It waits in a batch system's queue. */
        @JsonProperty("queued")
        QUEUED,
        /** It has no worker in the pool yet. */
        @JsonProperty("starting")
        STARTING,
        @JsonProperty("idle")
        IDLE,
        @JsonProperty("busy")
        BUSY,
        /** It was evicted or stopped, or could not be made. */
        @JsonProperty("failed")
        FAILED,
        @JsonProperty("leaving")
        LEAVING
    }
}
