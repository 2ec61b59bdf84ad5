package dev.coppice.service.api.datasets;

import dev.coppice.lib.dataset.ReadOptions;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.messages.DriverRequest;
import dev.coppice.service.api.JsonBodies;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.api.datasets.DatasetResource.DatasetView;
import dev.coppice.service.catalog.Dataset;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.datasets.DatasetPages;
import dev.coppice.service.datasets.DatasetReadings;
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
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;

/** The options with which a dataset's files are read. They can be changed without sending or naming the files again. */
@Path("/api/v1/datasets")
@Tag(name = "Datasets")
@Produces(MediaType.APPLICATION_JSON)
@RecordsCaller
public class ReadingResource {
    private static final int ROWS = 20;
    private static final String EXAMPLE = """
            {"csv": {"nullValues": ["-"]}}""";

    private final DatasetCatalog catalog;
    private final DatasetReadings readings;
    private final DatasetPages pages;
    private final JsonBodies json;

    ReadingResource(DatasetCatalog catalog, DatasetReadings readings, DatasetPages pages, JsonBodies json) {
        this.catalog = catalog;
        this.readings = readings;
        this.pages = pages;
        this.json = json;
    }

    @GET
    @Path("{name}/reading")
    @Operation(summary = "Describe how a dataset's files are read, and which columns are in doubt")
    public ReadingView describeReading(@RestPath @Parameter(example = "taxi") String name) {
        Dataset dataset = catalog.get(name);
        return ReadingView.of(catalog.source(dataset).map(ReadOptions::of).orElse(null), dataset.snapshot());
    }

    @POST
    @Path("{name}/reading/preview")
    @Operation(
            summary = "Try other options on a dataset's files",
            description = "Gives the columns and the first rows that they would give. Nothing is stored.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = ReadOptions.class),
                            example = EXAMPLE))
    @RunOnVirtualThread
    public ReadingView previewReading(
            @RestPath @Parameter(example = "taxi") String name, @Context HttpServerRequest http) {
        ReadOptions options = json.read(http, ReadOptions.class);
        Snapshot snapshot = readings.inspect(name, options);
        ReadingView view = ReadingView.of(options, snapshot);
        try {
            return view.withRows(pages.inTurn(new DriverRequest.Preview(snapshot, null, ROWS), Previews::rows), null);
        } catch (CoppiceException e) {
            // The columns are still of use, since one of their types may be what has to change.
            if (e.code() == ErrorCode.INVALID_DATA || e.code() == ErrorCode.TOO_LARGE) {
                return view.withRows(null, e.getMessage());
            }
            throw e;
        }
    }

    @PUT
    @Path("{name}/reading")
    @Operation(
            summary = "Read an upload or registered files again, with these options in place of the present ones",
            description = "It takes a new snapshot. Unfinished jobs keep the one that they have pinned.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = ReadOptions.class),
                            example = EXAMPLE))
    @RunOnVirtualThread
    public DatasetView changeReading(
            @RestPath @Parameter(example = "trips") String name, @Context HttpServerRequest http) {
        return DatasetView.of(readings.change(name, json.read(http, ReadOptions.class)));
    }
}
