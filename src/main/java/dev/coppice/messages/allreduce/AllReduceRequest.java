package dev.coppice.messages.allreduce;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.model.Device;
import dev.coppice.messages.JobRequest;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An {@code allReduce} job, which times the exchange that training makes between workers.
 *
 * @param bytes the sizes of the messages to time
 */
public record AllReduceRequest(
        String type,
        Integer workers,
        @Nullable List<Integer> bytes,
        @Nullable Device device,
        @Nullable Integer timeoutSeconds,
        @Nullable Map<String, String> tags)
        implements JobRequest {
    private static final int MAX_SIZES = 20;
    private static final int MAX_BYTES = 128 << 20;

    public AllReduceRequest {
        Checks.that(workers != null && workers >= 2, "'workers' must be at least 2, since one exchanges nothing.");
        Checks.that(
                bytes == null
                        || (!bytes.isEmpty()
                                && bytes.size() <= MAX_SIZES
                                && bytes.stream().allMatch(AllReduceRequest::isSize)),
                "'bytes' must be up to " + MAX_SIZES + " multiples of 8, each from 8 to " + MAX_BYTES + ".");
        Checks.positive(timeoutSeconds, "timeoutSeconds");
    }

    private static boolean isSize(@Nullable Integer bytes) {
        return bytes != null && bytes > 0 && bytes <= MAX_BYTES && bytes % Long.BYTES == 0;
    }

    /** By default one number, for the latency; about the histograms of a tree's level; and enough for the bandwidth. */
    public List<Integer> sizes() {
        return requireNonNullElse(bytes, List.of(Long.BYTES, 1 << 20, 64 << 20));
    }

    @Override
    public List<String> inputs() {
        return List.of();
    }
}
