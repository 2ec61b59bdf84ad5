package dev.coppice.service.api.lineage;

import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.catalog.ArtifactId;
import dev.coppice.service.catalog.Lineage;
import dev.coppice.service.catalog.LineageGraph;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** What was made of a dataset, and what made it. It is found after its deletion too. */
@Path("/api/v1/datasets/{name}/lineage")
@Tag(name = "Lineage")
@Produces(MediaType.APPLICATION_JSON)
public class DatasetLineageResource {
    private final LineageGraph graph;

    DatasetLineageResource(LineageGraph graph) {
        this.graph = graph;
    }

    @GET
    @Operation(summary = "Trace what was made of a dataset, and what made it")
    public Lineage traceDataset(
            @RestPath @Parameter(example = "taxi") String name,
            @RestQuery @Parameter(description = "One snapshot's number; by default all that the name has had") @Nullable
                    String snapshot,
            @BeanParam LineageParameters asked) {
        return snapshot == null
                ? graph.ofDataset(name, asked.reach())
                : graph.of(
                        ArtifactId.dataset(name, QueryParameters.number(snapshot, "snapshot", 1, Long.MAX_VALUE, 0)),
                        asked.reach());
    }
}
