package dev.coppice.service.api.lineage;

import dev.coppice.service.catalog.ArtifactId;
import dev.coppice.service.catalog.Lineage;
import dev.coppice.service.catalog.LineageGraph;
import dev.coppice.service.catalog.PipelineCatalog;
import dev.coppice.service.catalog.PipelineVersion;
import dev.coppice.service.catalog.RequestNames;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;

/** Where a saved pipeline came from, and what applied it. */
@Path("/api/v1/pipelines/{ref}/lineage")
@Tag(name = "Lineage")
@Produces(MediaType.APPLICATION_JSON)
public class PipelineLineageResource {
    private final LineageGraph graph;
    private final PipelineCatalog pipelines;

    PipelineLineageResource(LineageGraph graph, PipelineCatalog pipelines) {
        this.graph = graph;
        this.pipelines = pipelines;
    }

    @GET
    @Operation(summary = "Trace a version of a saved pipeline")
    public Lineage tracePipeline(
            @RestPath @Parameter(example = "trip-features") String ref, @BeanParam LineageParameters asked) {
        return graph.of(
                RequestNames.numbered(ArtifactId.Kind.PIPELINE, ref).orElseGet(() -> {
                    PipelineVersion version = pipelines.get(ref);
                    return ArtifactId.pipeline(version.name(), version.version());
                }),
                asked.reach());
    }
}
