package dev.coppice.service.api.lineage;

import dev.coppice.service.api.jobs.JobResource;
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

/** What a job read and made, and the jobs before and after it. */
@Path("/api/v1/jobs/{id}/lineage")
@Tag(name = "Lineage")
@Produces(MediaType.APPLICATION_JSON)
public class JobLineageResource {
    private final LineageGraph graph;

    JobLineageResource(LineageGraph graph) {
        this.graph = graph;
    }

    @GET
    @Operation(summary = "Trace a job that has succeeded")
    public Lineage traceJob(@RestPath @Parameter(example = "1") String id, @BeanParam LineageParameters asked) {
        return graph.ofJob(JobResource.number(id), asked.reach());
    }
}
