package dev.coppice.service.api.lineage;

import dev.coppice.service.catalog.ArtifactId;
import dev.coppice.service.catalog.Lineage;
import dev.coppice.service.catalog.LineageGraph;
import dev.coppice.service.catalog.ModelVersion;
import dev.coppice.service.catalog.RequestNames;
import dev.coppice.service.serving.ModelDirectory;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;

/** Where a version came from, and what was made with it. */
@Path("/api/v1/models/{ref}/lineage")
@Tag(name = "Lineage")
@Produces(MediaType.APPLICATION_JSON)
public class VersionLineageResource {
    private final LineageGraph graph;
    private final ModelDirectory models;

    VersionLineageResource(LineageGraph graph, ModelDirectory models) {
        this.graph = graph;
        this.models = models;
    }

    @GET
    @Operation(
            summary = "Trace a version to its jobs, snapshots and callers",
            description = "A deleted version is named by its number.")
    public Lineage traceVersion(@RestPath @Parameter(example = "fare") String ref, @BeanParam LineageParameters asked) {
        return graph.of(
                RequestNames.numbered(ArtifactId.Kind.MODEL, ref).orElseGet(() -> {
                    ModelVersion version = models.resolve(ref);
                    return ArtifactId.model(version.model(), version.version());
                }),
                asked.reach());
    }
}
