package dev.coppice.service.api.lineage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.Limit;
import dev.coppice.service.api.JsonBodies;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.api.transport.Bodies;
import dev.coppice.service.catalog.RetentionCatalog;
import dev.coppice.service.catalog.RetentionRule;
import dev.coppice.service.retention.Retention;
import dev.coppice.service.retention.RetentionReport;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** The rule that removes old versions, jobs and changes. */
@Path("/api/v1/retention")
@Tag(name = "Lineage")
@Produces(MediaType.APPLICATION_JSON)
@RecordsCaller
public class RetentionResource {
    private static final String EXAMPLE = """
            {"versions": {"olderThanDays": 90, "keepLast": 5}, "jobs": {"olderThanDays": 30}}""";

    private final Retention retention;
    private final RetentionCatalog catalog;
    private final JsonBodies json;
    private final Bodies bodies;

    RetentionResource(Retention retention, RetentionCatalog catalog, JsonBodies json, Bodies bodies) {
        this.bodies = bodies;
        this.retention = retention;
        this.catalog = catalog;
        this.json = json;
    }

    @GET
    @Operation(summary = "Describe the retention rule, which is empty until it is set")
    public RetentionRule describeRetention() {
        return catalog.rule();
    }

    @PUT
    @Operation(summary = "Set the retention rule", description = "It is applied every ten minutes. `{}` turns it off.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = RetentionRule.class),
                            example = EXAMPLE))
    @RunOnVirtualThread
    public RetentionRule setRetention(@Context HttpServerRequest http) {
        RetentionRule rule = json.read(http, RetentionRule.class);
        catalog.setRule(rule);
        return rule;
    }

    @POST
    @Path("dry-run")
    @Operation(
            summary = "See what a rule would remove, and what it would keep because that is in use",
            description = "It changes nothing.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = RetentionRule.class),
                            example = EXAMPLE))
    @RunOnVirtualThread
    public RetentionReport tryRetention(@Context HttpServerRequest http) {
        return retention.dryRun(json.read(http, RetentionRule.class));
    }

    @POST
    @Path("run")
    @Operation(summary = "Apply the stored rule now")
    @RunOnVirtualThread
    public RetentionReport runRetention(@Context HttpServerRequest http) {
        // Whoever sends a rule, or a flag for a dry run, must not get the stored rule's removals.
        Checks.that(
                bodies.read(
                        http,
                        Limit.JSON_SIZE,
                        body -> new String(body, UTF_8).strip().matches("(\\{\\s*})?")),
                "This route takes no body: it applies the stored rule. To try a rule, send it to /api/v1/retention/dry-run.");
        return retention.run();
    }
}
