package dev.coppice.service.api.datasets;

import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.table.Column;
import dev.coppice.service.api.Examples;
import dev.coppice.service.api.JsonBodies;
import dev.coppice.service.api.Paging;
import dev.coppice.service.api.QueryFilter;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.Searching;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.api.transport.Bodies;
import dev.coppice.service.catalog.Dataset;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.catalog.Origin;
import dev.coppice.service.catalog.Page;
import dev.coppice.service.datasets.Datasets;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

/** Datasets. */
@Path("/api/v1/datasets")
@Tag(name = "Datasets")
@Produces(MediaType.APPLICATION_JSON)
@RecordsCaller
public class DatasetResource {
    /** A dataset's present snapshot. {@code deltaVersion} is given for one Delta table. */
    public record DatasetView(
            String name,
            FileFormat format,
            int files,
            long bytes,
            long rows,
            boolean rowsExact,
            List<Column> columns,
            List<String> warnings,
            @Nullable Long deltaVersion,
            String origin,
            Instant updatedAt) {

        static DatasetView of(Dataset dataset) {
            Snapshot snapshot = dataset.snapshot();
            return new DatasetView(
                    dataset.name(),
                    snapshot.format(),
                    snapshot.files().size(),
                    snapshot.bytes(),
                    snapshot.rows(),
                    snapshot.rowsExact(),
                    snapshot.schema().columns(),
                    snapshot.warnings(),
                    snapshot.deltaVersion(),
                    dataset.origin().name().toLowerCase(Locale.ROOT),
                    dataset.updatedAt());
        }
    }

    private final Datasets datasets;
    private final DatasetCatalog catalog;
    private final JsonBodies json;
    private final Bodies bodies;

    DatasetResource(Datasets datasets, DatasetCatalog catalog, JsonBodies json, Bodies bodies) {
        this.json = json;
        this.bodies = bodies;
        this.datasets = datasets;
        this.catalog = catalog;
    }

    @GET
    @Operation(summary = "List datasets by name")
    public Page<DatasetView> listDatasets(
            @RestQuery @Parameter(description = "Only the one with exactly this name") @Nullable String name,
            @RestQuery
                    @Parameter(description = "Any of `upload`, `uris`, `job` and `log`, with commas between them")
                    @Nullable
                    String origin,
            @RestQuery @Parameter(description = "Any of `csv`, `parquet`, `jsonl` and `arrow`") @Nullable String format,
            @RestQuery
                    @Parameter(
                            description =
                                    "`name`, `updatedAt`, `rows` or `bytes`. A minus before it reverses the order")
                    @Nullable
                    String sort,
            @BeanParam Searching searching,
            @BeanParam Paging paging) {
        return catalog.list(
                        Searching.choices(origin, "origin", Origin.values()),
                        Searching.choices(format, "format", FileFormat.values()),
                        searching
                                .query(paging, sort, "name", "updatedAt", "rows", "bytes")
                                .named(name))
                .map(DatasetView::of);
    }

    @PUT
    @Path("{name}")
    @Operation(
            summary = "Register files (201), or take a new snapshot of them (200)",
            description = "`file:` URIs must lie in COPPICE_LOCAL_ROOTS; for this example, that must include /srv.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = DatasetRequest.class),
                            example = Examples.REGISTER))
    @RunOnVirtualThread
    public RestResponse<DatasetView> registerDataset(
            @RestPath @Parameter(example = "my-trips") String name, @Context HttpServerRequest http) {
        return answer(datasets.register(name, json.read(http, DatasetRequest.class)));
    }

    @PUT
    @Path("{name}/content")
    @Operation(
            summary = "Upload Parquet, Arrow IPC, or CSV or JSON Lines that is plain or compressed",
            description = "The `csv` options are query parameters, and `types.COLUMN=string` sets a type.")
    @RequestBody(
            content = {
                @Content(
                        mediaType = "text/csv",
                        schema = @Schema(type = SchemaType.STRING, format = "binary"),
                        example = Examples.TRIPS),
                @Content(
                        mediaType = MediaType.APPLICATION_OCTET_STREAM,
                        schema = @Schema(type = SchemaType.STRING, format = "binary"))
            })
    @RunOnVirtualThread
    @QueryFilter.CsvParameters(upload = true)
    public RestResponse<DatasetView> uploadDataset(
            @RestPath @Parameter(example = "trips") String name, @Context HttpServerRequest request)
            throws IOException {
        if (Bodies.hasType(request, MediaType.MULTIPART_FORM_DATA)) {
            throw new CoppiceException(
                    ErrorCode.UNSUPPORTED_MEDIA_TYPE, "Send the file itself as the body, not a form: curl -T FILE.");
        }
        DatasetRequest options = QueryParameters.upload(request);
        try (InputStream body = bodies.stream(request, datasets.uploadBufferBytes())) {
            return answer(datasets.upload(name, body, options));
        }
    }

    @POST
    @Path("{name}/demo")
    @Operation(
            summary = "Make a dataset of the 200,000 synthetic taxi trips of `coppice demo`",
            description = "It replaces nothing: a name that is in use is a 409.")
    @ResponseStatus(201)
    @RunOnVirtualThread
    public DatasetView addDemoDataset(@RestPath @Parameter(example = "demo-trips") String name) {
        return DatasetView.of(datasets.addDemo(name));
    }

    @GET
    @Path("{name}")
    @Operation(summary = "Describe a dataset")
    public DatasetView describeDataset(@RestPath @Parameter(example = "taxi") String name) {
        return DatasetView.of(catalog.get(name));
    }

    @DELETE
    @Path("{name}")
    @Operation(summary = "Delete a dataset, and its files if Coppice wrote them")
    public void deleteDataset(@RestPath @Parameter(example = "trips") String name) {
        datasets.delete(name);
    }

    private static RestResponse<DatasetView> answer(Datasets.Registered registered) {
        return RestResponse.status(
                registered.created() ? Response.Status.CREATED : Response.Status.OK,
                DatasetView.of(registered.dataset()));
    }
}
