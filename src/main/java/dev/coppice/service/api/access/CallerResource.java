package dev.coppice.service.api.access;

import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** Tells callers who they are to the service. */
@Path("/api/v1/caller")
@Tag(name = "Access")
@Produces(MediaType.APPLICATION_JSON)
public class CallerResource {
    /**
     * Who sent a request.
     *
     * @param name as changes are recorded
     * @param displayName the address or the name in a token
     */
    public record CallerView(
            String name,
            @Nullable String displayName,

            @Schema(enumeration = {"predict", "read", "write", "admin"})
            String role) {}

    private final Callers callers;
    private final AccessFilter access;

    CallerResource(Callers callers, AccessFilter access) {
        this.callers = callers;
        this.access = access;
    }

    @GET
    @Operation(
            summary = "Get the caller's name and role",
            description = "On a service with no authentication, every caller is anonymous and an admin.")
    public CallerView getCaller(@Context HttpServerRequest request) {
        String name = callers.of(request);
        return new CallerView(
                name.isEmpty() ? "anonymous" : name,
                callers.displayName(request).orElse(null),
                access.roleOf(request).toString());
    }
}
