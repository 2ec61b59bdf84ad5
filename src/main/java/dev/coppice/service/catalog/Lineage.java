package dev.coppice.service.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.coppice.lib.model.Provenance;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where some artifacts came from, and what was made of them.
 *
 * @param roots the ids of the artifacts that were asked about
 * @param jobs the nearest first, and of equally near ones the newest
 * @param artifacts the roots, and all that those jobs read or made
 * @param truncated whether there is more than the depth and the limit allowed
 */
public record Lineage(List<String> roots, List<LineageJob> jobs, List<Artifact> artifacts, boolean truncated) {
    /**
     * A job that has succeeded. What an earlier release did not keep is absent.
     *
     * @param deleted whether its own record, with its log and result, is gone
     */
    public record LineageJob(
            String id,
            @Nullable String type,
            @Nullable String caller,
            boolean deleted,
            @Nullable Instant createdAt,
            @Nullable Instant finishedAt,
            List<LineageInput> inputs,
            List<String> outputs) {}

    /** An artifact's id, and the field of the request that named it, or {@code step}. */
    public record LineageInput(String artifact, String role) {}

    /**
     * A dataset's snapshot, or a version of a model or a pipeline.
     *
     * @param version the number of the version or the snapshot
     * @param job the job that made it
     * @param endedAt when it was replaced or deleted
     */
    public record Artifact(
            String id,
            String kind,
            String name,
            @Nullable Long version,
            ArtifactState state,
            @Nullable ArtifactOrigin origin,
            @Nullable String job,
            @Nullable String caller,
            @Nullable Instant createdAt,
            @Nullable Instant endedAt,
            @Nullable String format,
            @Nullable Long rows,
            Provenance.@Nullable Data data) {}

    /** The names are a stored format. */
    public enum ArtifactState {
        @JsonProperty("present")
        PRESENT,
        @JsonProperty("replaced")
        REPLACED,
        @JsonProperty("deleted")
        DELETED,
        /** A snapshot that an earlier release did not keep. */
        @JsonProperty("unknown")
        UNKNOWN
    }

    /** The names are a stored format, and include those of {@link Origin}. */
    public enum ArtifactOrigin {
        @JsonProperty("upload")
        UPLOAD,
        @JsonProperty("uris")
        URIS,
        @JsonProperty("job")
        JOB,
        @JsonProperty("log")
        LOG,
        @JsonProperty("import")
        IMPORT,
        /** A version of an earlier release that was imported, or trained by a job that has been deleted. */
        @JsonProperty("unknown")
        UNKNOWN
    }
}
