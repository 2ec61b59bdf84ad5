package dev.coppice.service.api.jobs;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.messages.PoolStatus;
import dev.coppice.service.api.JsonBodies;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.supervisor.PoolControl;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.time.Duration;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The pool of workers. */
@Path("/api/v1/cluster")
@Tag(name = "Cluster")
@Produces(MediaType.APPLICATION_JSON)
@Blocking
@RecordsCaller
public class ClusterResource {
    public record Size(Integer workers) {
        public Size {
            if (workers == null) {
                throw invalidRequest("'workers' is required.");
            }
        }
    }

    private final PoolControl pool;
    private final JsonBodies json;

    ClusterResource(PoolControl pool, JsonBodies json) {
        this.json = json;
        this.pool = pool;
    }

    @GET
    @Operation(summary = "List the workers, with their GPUs")
    public PoolStatus describeCluster() {
        return pool.describe();
    }

    @PUT
    @Path("size")
    @Operation(summary = "Grow or shrink the pool", description = "A running job keeps its workers until it ends.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = Size.class),
                            example = "{\"workers\": 1}"))
    @RunOnVirtualThread
    public PoolStatus resizeCluster(
            @RestQuery @Parameter(description = "Seconds to wait until the pool has that size") @Nullable String wait,
            @Context HttpServerRequest http) {
        long patience = QueryParameters.number(wait, "wait", 0, 3600, 0);
        return pool.resize(json.read(http, Size.class).workers(), Duration.ofSeconds(patience));
    }
}
