package dev.coppice.service.api.predictions;

import dev.coppice.lib.arrow.ArrowReader;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.model.Model;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.transport.Bodies;
import dev.coppice.service.api.transport.DecodingMemory;
import dev.coppice.service.serving.PredictionCall;
import dev.coppice.service.serving.ServedVersion;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A body of raw rows, in whichever form its request says. */
final class RowsBody implements PredictionCall.Rows {
    /** Starts the media types of both a stream and a file. */
    private static final String ARROW = "application/vnd.apache.arrow.";

    private final Bodies bodies;
    private final byte[] body;
    private final @Nullable CsvOptions csv;
    private final boolean arrow;

    /** {@code parameters} are the route's own, and so no {@code csv} options. */
    RowsBody(Bodies bodies, HttpServerRequest request, byte[] body, String... parameters) {
        this.bodies = bodies;
        this.body = body;
        csv = Bodies.hasType(request, "text/csv") ? QueryParameters.csv(request, parameters) : null;
        arrow = csv == null && (ArrowReader.isArrow(body) || Bodies.hasType(request, ARROW));
    }

    /** What {@code use} makes of the rows' features and their ids. An Arrow body's columns count as memory until then. */
    CompletableFuture<Response> answer(
            Model model, @Nullable String id, BiFunction<Matrix, @Nullable Ids, CompletableFuture<Response>> use) {
        if (!arrow) {
            SentRows rows = readText(model, id);
            return use.apply(model.encode(rows.inputs()), rows.ids());
        }
        DecodingMemory memory = bodies.decodingMemory();
        return CompletableFuture.completedFuture(body)
                .thenApply(bytes -> ArrowRows.read(model, bytes, id, memory))
                .thenCompose(rows -> use.apply(model.encode(rows.inputs()), rows.ids()))
                .whenComplete((_, _) -> memory.close());
    }

    @Override
    public Matrix features(ServedVersion served) {
        Model model = served.model();
        try (DecodingMemory memory = bodies.decodingMemory()) {
            return model.encode((arrow ? ArrowRows.read(model, body, null, memory) : readText(model, null)).inputs());
        }
    }

    private SentRows readText(Model model, @Nullable String id) {
        return csv != null ? CsvRows.read(model, body, csv, id) : JsonRows.read(model, body, id);
    }
}
