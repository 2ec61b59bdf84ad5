package dev.coppice.service.api.datasets;

import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.table.Column;
import dev.coppice.messages.SavedPipeline;
import dev.coppice.service.api.Paging;
import dev.coppice.service.api.Searching;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.catalog.ListQuery;
import dev.coppice.service.catalog.Page;
import dev.coppice.service.catalog.PipelineCatalog;
import dev.coppice.service.catalog.PipelineVersion;
import dev.coppice.service.jobs.SavedPipelines;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Saved pipelines. Jobs make them, with {@code savePipeline}. */
@Path("/api/v1/pipelines")
@Tag(name = "Pipelines")
@Produces(MediaType.APPLICATION_JSON)
@RecordsCaller
public class PipelineResource {
    /**
     * One version.
     *
     * @param columns those of the dataset that it was fitted on
     * @param steps each fitted one with its statistics
     */
    public record PipelineView(
            String name,
            int version,
            List<Column> columns,
            List<Step> steps,
            List<Column> output,
            String job,
            String dataset,
            Instant createdAt) {
        static PipelineView of(PipelineVersion version) {
            SavedPipeline saved = version.pipeline();
            return new PipelineView(
                    version.name(),
                    version.version(),
                    saved.columns().columns(),
                    saved.steps(),
                    saved.output().columns(),
                    Long.toString(version.job()),
                    version.dataset(),
                    version.createdAt());
        }
    }

    /** A value of a vocabulary, as text. */
    public record CodeView(int code, String value) {}

    private final PipelineCatalog catalog;
    private final SavedPipelines pipelines;

    PipelineResource(PipelineCatalog catalog, SavedPipelines pipelines) {
        this.catalog = catalog;
        this.pipelines = pipelines;
    }

    @GET
    @Operation(summary = "List saved pipelines by name, each at its newest version")
    public Page<PipelineView> listPipelines(
            @RestQuery @Parameter(description = "Only the one with exactly this name") @Nullable String name,
            @RestQuery @Parameter(description = "The dataset that the newest version was fitted on") @Nullable
                    String dataset,
            @RestQuery @Parameter(description = "`name` or `createdAt`. A minus before it reverses the order") @Nullable
                    String sort,
            @BeanParam Searching searching,
            @BeanParam Paging paging) {
        return catalog.list(
                        dataset,
                        searching.query(paging, sort, "name", "createdAt").named(name))
                .map(PipelineView::of);
    }

    @GET
    @Path("{ref}")
    @Operation(summary = "Describe a saved pipeline", description = "`name` and `name@latest` are its newest version.")
    public PipelineView describePipeline(@RestPath @Parameter(example = "trip-features@1") String ref) {
        return PipelineView.of(catalog.get(ref));
    }

    @GET
    @Path("{ref}/versions")
    @Operation(summary = "List a saved pipeline's versions, oldest first")
    public Page<PipelineView> listPipelineVersions(
            @RestPath @Parameter(example = "trip-features") String ref,
            @RestQuery @Parameter(description = "`version`. A minus before it reverses the order") @Nullable
                    String sort,
            @BeanParam Searching searching,
            @BeanParam Paging paging) {
        ListQuery query = searching.query(paging, sort, "version");
        return query.pageByNumber(
                        catalog.versions(ref).stream()
                                .filter(version -> query.covers(version.createdAt())
                                        && query.finds(version.version() + " " + version.dataset())),
                        version -> (long) version.version())
                .map(PipelineView::of);
    }

    @GET
    @Path("{ref}/vocabularies/{column}")
    @Operation(
            summary = "List the codes of a column, commonest first",
            description = "Codes start at 2. 0 is a missing value, and 1 an unseen or rare one.")
    public Page<CodeView> listCodes(
            @RestPath @Parameter(example = "trip-features") String ref,
            @RestPath @Parameter(example = "rate_code") String column,
            @BeanParam Paging paging) {
        Vocabulary vocabulary = pipelines.vocabulary(catalog.get(ref), column);
        int first = Math.clamp(paging.number(0) - Vocabulary.OTHER, 0, vocabulary.size());
        return paging.page(
                IntStream.range(first, vocabulary.size())
                        .mapToObj(index -> new CodeView(index + Vocabulary.FIRST, vocabulary.text(index))),
                view -> Integer.toString(view.code()));
    }

    @DELETE
    @Path("{ref}")
    @Operation(
            summary = "Delete a version, or with a bare name all of them",
            description = "Models that were trained with it keep their own copy.")
    public void deletePipeline(@RestPath @Parameter(example = "trip-features") String ref) {
        pipelines.delete(ref);
    }
}
