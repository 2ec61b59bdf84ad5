package dev.coppice.service.api.datasets;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.csv.Formulas;
import dev.coppice.lib.dataset.DownloadFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.transport.Answers;
import dev.coppice.service.api.transport.Download;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.datasets.DatasetDownloads;
import dev.coppice.service.datasets.DatasetPages;
import dev.coppice.service.datasets.DriverStream;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** A dataset's rows: a page of them, or all. */
@Path("/api/v1/datasets")
@Tag(name = "Datasets")
public class DatasetRowsResource {
    private static final String CSV = "text/csv";
    private static final String CSV_IN_UTF_8 = CSV + ";charset=UTF-8";
    private static final String PARQUET = "application/vnd.apache.parquet";
    private static final long DOWNLOAD_BYTES = 2L * DriverStream.BUFFER_BYTES;
    private static final int SECONDS_TO_START = 10;

    private final DatasetCatalog catalog;
    private final DatasetPages pages;
    private final DatasetDownloads downloads;
    private final Answers answers;

    DatasetRowsResource(DatasetCatalog catalog, DatasetPages pages, DatasetDownloads downloads, Answers answers) {
        this.catalog = catalog;
        this.pages = pages;
        this.downloads = downloads;
        this.answers = answers;
    }

    @GET
    @Path("{name}/rows")
    @Produces({MediaType.APPLICATION_JSON, CSV})
    @Operation(
            summary = "Show a page of a dataset's rows",
            description = "While rows may follow, the answer has `next`, which is also its `Next-Cursor` header.")
    @RunOnVirtualThread
    public Response previewDataset(
            @RestPath @Parameter(example = "taxi") String name,
            @RestQuery @Parameter(description = "From 0 to 100000; 20 by default") @Nullable String limit,
            @RestQuery @Parameter(description = "The `next` of the previous page") @Nullable String cursor,
            @RestQuery
                    @Parameter(
                            description =
                                    "In CSV, `quote` (the default) puts an apostrophe before text that a spreadsheet would run; `keep` does not")
                    @Nullable
                    String formulas,
            @Context HttpHeaders headers) {
        Formulas writing = Formulas.valueOf(constant(QueryParameters.choice(formulas, "formulas", "quote", "keep")));
        int count = (int) QueryParameters.number(limit, "limit", 0, 100_000, 20);
        boolean csv = headers.getAcceptableMediaTypes().getFirst().getType().equals("text");
        return pages.read(name, cursor, count, (rows, next) -> {
            Response.ResponseBuilder answer = csv
                    ? Response.ok(Previews.csv(rows, writing), CSV_IN_UTF_8)
                    : Response.ok(Previews.json(rows, next), MediaType.APPLICATION_JSON);
            return answer.header("Next-Cursor", next).build();
        });
    }

    @GET
    @Path("{name}/content")
    @Produces(MediaType.WILDCARD)
    @Operation(
            summary = "Download a whole dataset as one file",
            description = "After a failure half way, the connection is closed before the body's end.")
    @APIResponse(
            responseCode = "200",
            description = "OK",
            content = {
                @Content(mediaType = CSV, schema = @Schema(type = SchemaType.STRING)),
                @Content(mediaType = PARQUET, schema = @Schema(type = SchemaType.STRING, format = "binary")),
                @Content(
                        mediaType = ArrowWriter.MEDIA_TYPE,
                        schema = @Schema(type = SchemaType.STRING, format = "binary"))
            })
    @RunOnVirtualThread
    public Response downloadDataset(
            @RestPath @Parameter(example = "taxi") String name,
            @RestQuery
                    @Parameter(description = "`csv`, `parquet` or `arrow`; by default what `Accept` names, or else CSV")
                    @Nullable
                    String format,
            @RestQuery @Parameter(description = "The columns to write, in order; by default all") List<String> columns,
            @RestQuery
                    @Parameter(
                            description =
                                    "In CSV, `quote` puts an apostrophe before text that a spreadsheet would run; `keep` (the default) does not")
                    @Nullable
                    String formulas,
            @Context HttpHeaders headers,
            @Context HttpServerRequest http)
            throws IOException {
        DownloadFormat form = format == null
                ? accepted(headers.getAcceptableMediaTypes().getFirst())
                : DownloadFormat.valueOf(constant(QueryParameters.choice(format, "format", "csv", "parquet", "arrow")));
        Formulas writing = Formulas.valueOf(constant(QueryParameters.choice(formulas, "formulas", "keep", "quote")));
        Snapshot snapshot = catalog.get(name).snapshot();
        // One value is a list with commas, unless a column has that very name.
        List<String> asked = columns.size() == 1 && snapshot.schema().indexOf(columns.getFirst()) < 0
                ? List.of(columns.getFirst().split(",", -1))
                : columns;
        var _ = DatasetDownloads.columns(snapshot, asked);
        Response.ResponseBuilder answer = Response.ok()
                .type(mediaType(form))
                .header(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"" + name + extension(form) + "\"");
        if (!http.method().equals(HttpMethod.HEAD)) {
            answers.checkRoom(http, DOWNLOAD_BYTES);
            answer.entity(download(downloads.open(name, asked, form, writing), form));
        }
        return answer.build();
    }

    private static Download download(DriverStream stream, DownloadFormat format) {
        // An answer whose client has left already is never written.
        CompletableFuture<Void> started = new CompletableFuture<>();
        var _ = started.orTimeout(SECONDS_TO_START, TimeUnit.SECONDS).exceptionally(_ -> {
            stream.close();
            return null;
        });
        return new Download(-1, DOWNLOAD_BYTES, out -> {
            started.complete(null);
            try (stream) {
                stream.transferTo(out);
            } catch (CoppiceException e) {
                spoil(out, format, e);
                throw e;
            }
        });
    }

    /** Ends a broken download with what no reader takes for a file's end, since a proxy may hide that it was cut off. */
    private static void spoil(OutputStream out, DownloadFormat format, CoppiceException failure) throws IOException {
        byte[] reason = ("\"The download broke off. " + failure.getMessage().replace('"', '\'') + "\n").getBytes(UTF_8);
        if (format == DownloadFormat.ARROW) {
            out.write(ArrowWriter.prefix(2 * reason.length));
        }
        out.write(reason);
        out.flush();
    }

    private static DownloadFormat accepted(MediaType type) {
        return switch (type.getType() + "/" + type.getSubtype()) {
            case PARQUET -> DownloadFormat.PARQUET;
            case ArrowWriter.MEDIA_TYPE -> DownloadFormat.ARROW;
            default -> DownloadFormat.CSV;
        };
    }

    private static String mediaType(DownloadFormat format) {
        return switch (format) {
            case CSV -> CSV_IN_UTF_8;
            case PARQUET -> PARQUET;
            case ARROW -> ArrowWriter.MEDIA_TYPE;
        };
    }

    private static String extension(DownloadFormat format) {
        return switch (format) {
            case CSV -> ".csv";
            case PARQUET -> ".parquet";
            case ARROW -> ".arrows";
        };
    }

    private static String constant(String choice) {
        return choice.toUpperCase(Locale.ROOT);
    }
}
