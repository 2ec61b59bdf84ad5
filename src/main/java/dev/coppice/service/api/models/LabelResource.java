package dev.coppice.service.api.models;

import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.error.Limit;
import dev.coppice.messages.predictionlog.PeriodMetrics;
import dev.coppice.messages.predictionlog.PeriodMetrics.Span;
import dev.coppice.service.api.Paging;
import dev.coppice.service.api.QueryFilter;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.api.transport.Bodies;
import dev.coppice.service.catalog.LogMetricsCatalog;
import dev.coppice.service.catalog.Page;
import dev.coppice.service.catalog.PredictionLog;
import dev.coppice.service.datasets.Datasets;
import dev.coppice.service.predictionlog.LateLabels;
import dev.coppice.service.predictionlog.PredictionLogs;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.ExampleObject;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The true outcomes of an alias's logged predictions, and the metrics that they give. */
@Path("/api/v1/models")
@Tag(name = "Prediction logs")
@Produces(MediaType.APPLICATION_JSON)
@RecordsCaller
public class LabelResource {
    /** How many labels have been stored. */
    public record LabelsTaken(long labels) {}

    /** The versions' metrics on the rows that they scored after one {@code move}, or in the hour or day from {@code start}. */
    public record PeriodView(
            @Nullable Long move, @Nullable Instant start, List<PeriodMetrics.VersionMetrics> versions) {
        static PeriodView of(PeriodMetrics period) {
            return period.span() == Span.MOVE
                    ? new PeriodView(period.key(), null, period.versions())
                    : new PeriodView(null, Instant.ofEpochMilli(period.key()), period.versions());
        }
    }

    private final PredictionLogs logs;
    private final LateLabels labels;
    private final LogMetricsCatalog metrics;
    private final Datasets datasets;
    private final Bodies bodies;

    LabelResource(PredictionLogs logs, LateLabels labels, LogMetricsCatalog metrics, Datasets datasets, Bodies bodies) {
        this.logs = logs;
        this.labels = labels;
        this.metrics = metrics;
        this.datasets = datasets;
        this.bodies = bodies;
    }

    @POST
    @Path("{name}/aliases/{alias}/labels")
    @Operation(
            summary = "Send the true outcomes of logged predictions by their ids, or name a dataset of them",
            description =
                    "An id's last label counts. Any body but JSON is read as an upload is, with the `csv` options as query parameters.")
    @RequestBody(
            content = {
                @Content(
                        mediaType = MediaType.APPLICATION_JSON,
                        examples = {
                            @ExampleObject(name = "rows", value = """
                                    {"rows": [{"trip": "a17", "fare_amount": 12.5}]}"""),
                            @ExampleObject(name = "dataset", value = """
                                    {"dataset": "taxi", "id": "pickup_datetime"}""")
                        }),
                @Content(mediaType = "text/csv", example = "trip,fare_amount\na17,12.5\n"),
                @Content(
                        mediaType = ArrowWriter.MEDIA_TYPE,
                        schema = @Schema(type = SchemaType.STRING, format = "binary"))
            })
    @RunOnVirtualThread
    @QueryFilter.CsvParameters
    public LabelsTaken addLabels(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "default") String alias,
            @RestQuery
                    @Parameter(description = "The column of the ids. By default the log's `id`, or else `id`")
                    @Nullable
                    String id,
            @RestQuery @Parameter(description = "The column of the labels. By default the log's `label`") @Nullable
                    String label,
            @Context HttpServerRequest http)
            throws IOException {
        PredictionLog log = logs.get(name, alias);
        if (isJson(http)) {
            return new LabelsTaken(bodies.read(http, Limit.JSON_SIZE, body -> {
                JsonLabels sent = new JsonLabels(body);
                LateLabels.Columns columns =
                        LateLabels.Columns.of(log, sent.option("id", id), sent.option("label", label));
                String dataset = sent.option("dataset", null);
                return dataset != null
                        ? labels.addDataset(log, dataset, columns)
                        : labels.add(log, writer -> sent.writeRows(columns, writer));
            }));
        }
        CsvOptions csv = QueryParameters.csv(http, "id", "label");
        try (InputStream body = bodies.stream(http, datasets.uploadBufferBytes())) {
            return new LabelsTaken(labels.addFile(log, body, csv, LateLabels.Columns.of(log, id, label)));
        }
    }

    /** Many clients send JSON with no type or as plain text, and {@code curl -d} calls it a form. */
    private static boolean isJson(HttpServerRequest http) {
        return http.getHeader("Content-Type") == null
                || Stream.of(MediaType.APPLICATION_JSON, MediaType.TEXT_PLAIN, MediaType.APPLICATION_FORM_URLENCODED)
                        .anyMatch(type -> http.getHeader("Content-Type").matches("(?i)" + type + " *(;.*)?"));
    }

    @GET
    @Path("{name}/aliases/{alias}/metrics")
    @Operation(summary = "List each version's metrics on the labelled rows of an alias's log, newest first")
    public Page<PeriodView> listMetrics(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "default") String alias,
            @RestQuery @Parameter(description = "`move` (the default), or `day` or `hour` in UTC") @Nullable String by,
            @BeanParam Paging paging) {
        Span span = Span.valueOf(
                QueryParameters.choice(by, "by", "move", "day", "hour").toUpperCase(Locale.ROOT));
        List<PeriodMetrics> periods =
                metrics.before(logs.get(name, alias).id(), span, paging.number(Long.MAX_VALUE), paging.limit() + 1);
        return paging.page(periods.stream(), period -> Long.toString(period.key()))
                .map(PeriodView::of);
    }
}
