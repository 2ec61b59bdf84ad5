package dev.coppice.service.api.predictions;

import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.OutputStage;
import dev.coppice.lib.model.Predictor;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.messages.scoring.Explain;
import dev.coppice.service.api.Examples;
import dev.coppice.service.api.QueryFilter;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.transport.Bodies;
import dev.coppice.service.serving.ServedVersion;
import io.smallrye.common.annotation.NonBlocking;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.ExampleObject;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Predictions and their explanations, from raw rows. */
@Path("/api/v1/models")
@Tag(name = "Predictions")
@Produces({MediaType.APPLICATION_JSON, ArrowWriter.MEDIA_TYPE})
@NonBlocking
public class PredictResource {
    /** The shape of the answer, for the API's description. */
    public record Predictions(
            String model,
            int version,

            @Schema(description = "With `id`: that column's values, as they were sent") @Nullable
            List<Object> ids,

            @Schema(
                    description =
                            "A number a row, or a list a row for several outputs. From k-means, the cluster's number")
            List<Object> predictions,

            @Nullable List<Object> classes,
            @Nullable List<Object> labels,

            @Schema(description = "From a model of several labels: their names, in the order of a row's predictions")
            @Nullable
            List<String> outputs,

            @Schema(description = "From a model with prediction intervals: each row's lower and upper end") @Nullable
            List<List<Double>> intervals) {}

    /** The shape of the answer, for the API's description. */
    public record Explanations(
            String model,
            int version,

            @Schema(description = "With `id`: that column's values, as they were sent") @Nullable
            List<Object> ids,

            @Schema(description = "Without `top`") @Nullable List<String> features,

            @Schema(
                    description =
                            "Without `top`: a list a row with the bias last, or a list of those for several outputs")
            @Nullable
            List<List<Object>> contributions,

            @Schema(
                    description =
                            "With `top`: a list a row of `feature` and `contribution`, the strongest first. For a multiclass model they are those of the predicted class; other models with several outputs have a list of such lists")
            @Nullable
            List<List<Object>> reasons,

            @Schema(
                    description =
                            "With `top`, for a multiclass model: each row's predicted class, or for an imported model its number")
            @Nullable
            List<Object> labels) {}

    private static final String ID = "A column to echo, which the model need not use";

    private final Inference inference;
    private final Bodies bodies;

    PredictResource(Inference inference, Bodies bodies) {
        this.bodies = bodies;
        this.inference = inference;
    }

    @POST
    @Path("{ref}/predict")
    @Operation(
            summary = "Predict from raw rows",
            description =
                    "With text/csv, the `csv` options are query parameters. An Arrow answer has the columns of a `score` job.")
    @RequestBody(
            content = {
                @Content(
                        mediaType = MediaType.APPLICATION_JSON,
                        examples = {
                            @ExampleObject(name = "rows", value = Examples.ROWS),
                            @ExampleObject(name = "columns", value = Examples.COLUMNS)
                        }),
                @Content(mediaType = "text/csv", example = Examples.CSV_ROWS),
                @Content(
                        mediaType = ArrowWriter.MEDIA_TYPE,
                        schema = @Schema(type = SchemaType.STRING, format = "binary"))
            })
    @APIResponse(
            responseCode = "200",
            description = "OK",
            content = {
                @Content(mediaType = MediaType.APPLICATION_JSON, schema = @Schema(implementation = Predictions.class)),
                @Content(
                        mediaType = ArrowWriter.MEDIA_TYPE,
                        schema = @Schema(type = SchemaType.STRING, format = "binary"))
            })
    @QueryFilter.CsvParameters
    public CompletionStage<Response> predict(
            @RestPath @Parameter(example = "fare") String ref,
            @RestQuery
                    @Parameter(
                            description =
                                    "`value` (the default) or `margin`, which for k-means is the distance from each centre")
                    @Nullable
                    String output,
            @RestQuery @Parameter(description = ID) @Nullable String id,
            @Context HttpServerRequest request) {
        Output kind =
                QueryParameters.choice(output, "output", "value", "margin").equals("value")
                        ? Output.VALUE
                        : Output.MARGIN;
        boolean arrow = ArrowAnswer.isWantedBy(request);
        return inference.run(request, ref, (call, body) -> {
            ServedVersion served = call.served();
            RowsBody rows = new RowsBody(bodies, request, body, "output", "id");
            return rows.answer(
                    served.model(),
                    id,
                    call.loggedId(),
                    (features, ids) -> inference.predict(
                            call,
                            rows,
                            features,
                            kind,
                            scored -> arrow
                                    ? new ArrowAnswer(served, ids).predictions(scored, kind)
                                    : predictions(served, ids, scored, kind)));
        });
    }

    @POST
    @Path("{ref}/explain")
    @Operation(summary = "Explain predictions by exact SHAP values, which add up to the margin")
    @RequestBody(
            content = {
                @Content(mediaType = MediaType.APPLICATION_JSON, example = Examples.ROWS),
                @Content(mediaType = "text/csv", example = Examples.CSV_ROWS),
                @Content(
                        mediaType = ArrowWriter.MEDIA_TYPE,
                        schema = @Schema(type = SchemaType.STRING, format = "binary"))
            })
    @APIResponse(
            responseCode = "200",
            description = "OK",
            content = {
                @Content(mediaType = MediaType.APPLICATION_JSON, schema = @Schema(implementation = Explanations.class)),
                @Content(
                        mediaType = ArrowWriter.MEDIA_TYPE,
                        schema = @Schema(type = SchemaType.STRING, format = "binary"))
            })
    @QueryFilter.CsvParameters
    public CompletionStage<Response> explain(
            @RestPath @Parameter(example = "fare") String ref,
            @RestQuery
                    @Parameter(
                            description =
                                    "Answers with so many of each row's strongest reasons, in place of every contribution",
                            schema = @Schema(type = SchemaType.INTEGER, format = "int32", minimum = "1"))
                    @Nullable
                    String top,
            @RestQuery @Parameter(description = ID) @Nullable String id,
            @Context HttpServerRequest request) {
        int count = (int) QueryParameters.number(top, "top", 1, Integer.MAX_VALUE, 0);
        Explain explain = top == null ? new Explain.All() : new Explain.Top(count);
        boolean arrow = ArrowAnswer.isWantedBy(request);
        return inference.runExplanation(request, ref, (call, body) -> {
            ServedVersion served = call.served();
            RowsBody rows = new RowsBody(bodies, request, body, "top", "id");
            return rows.answer(
                    served.model(),
                    id,
                    call.loggedId(),
                    (features, ids) -> inference
                            .explain(served, features)
                            .thenApply(values -> arrow
                                    ? new ArrowAnswer(served, ids).explanations(features, values, explain)
                                    : explanations(served, ids, features, values, explain))
                            .thenApply(answer -> {
                                call.explained(rows, features);
                                return answer;
                            }));
        });
    }

    private static Response predictions(ServedVersion served, @Nullable Ids ids, Matrix scored, Output kind) {
        JsonAnswer json = begin(served, ids).raw(",\"predictions\":");
        if (kind == Output.VALUE && served.model().predictor() instanceof Predictor.Clusters) {
            json.list(scored.rows(), row -> json.whole(scored.get(row, 0)));
        } else if (scored.columns() == 1) {
            json.list(scored.rows(), row -> json.number(scored, row, 0));
        } else {
            json.list(scored.rows(), row -> json.row(scored, row));
        }
        Manifest manifest = served.model().manifest();
        if (scored.columns() > 1 && manifest.labels().size() > 1) {
            json.raw(",\"outputs\":")
                    .list(scored.columns(), i -> json.string(manifest.labels().get(i)));
        }
        if (manifest.intervals() != null && kind == Output.VALUE) {
            Matrix ends = manifest.intervals().around(scored);
            json.raw(",\"intervals\":").list(ends.rows(), row -> json.row(ends, row));
        }
        Classes classes = manifest.classes();
        if (classes != null) {
            Consumer<String> write = classes.type() == ColumnType.STRING ? json::string : json::raw;
            json.raw(",\"classes\":")
                    .list(
                            classes.names().size(),
                            i -> write.accept(classes.names().get(i)));
            OutputStage stage = served.model().outputStage();
            json.raw(",\"labels\":").list(scored.rows(), row -> write.accept(stage.label(scored, row, kind)));
        }
        return json.raw("}").response();
    }

    private static Response explanations(
            ServedVersion served, @Nullable Ids ids, Matrix rows, Matrix values, Explain explain) {
        JsonAnswer json = begin(served, ids);
        if (explain instanceof Explain.Top(int top)) {
            return new ReasonsAnswer(served.model(), top)
                    .write(json, rows, values)
                    .raw("}")
                    .response();
        }
        List<Feature> features = served.model().manifest().features();
        int outputs = served.model().width(Output.MARGIN);
        json.raw(",\"features\":")
                .list(features.size(), i -> json.string(features.get(i).name()));
        json.raw(",\"contributions\":").list(values.rows() / outputs, row -> {
            if (outputs == 1) {
                json.row(values, row);
            } else {
                json.list(outputs, output -> json.row(values, row * outputs + output));
            }
        });
        return json.raw("}").response();
    }

    private static JsonAnswer begin(ServedVersion served, @Nullable Ids ids) {
        JsonAnswer json = new JsonAnswer()
                .raw("{\"model\":")
                .string(served.version().model())
                .raw(",\"version\":")
                .integer(served.version().version());
        if (ids != null) {
            ids.write(json);
        }
        return json;
    }
}
