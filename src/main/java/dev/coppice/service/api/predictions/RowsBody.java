package dev.coppice.service.api.predictions;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.arrow.ArrowReader;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.table.Batch;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.transport.Bodies;
import dev.coppice.service.api.transport.DecodingMemory;
import dev.coppice.service.serving.PredictionCall;
import dev.coppice.service.serving.ServedVersion;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A body of raw rows, in whichever form its request says. */
final class RowsBody implements PredictionCall.Rows {
    /** Starts the media types of both a stream and a file. */
    private static final String ARROW = "application/vnd.apache.arrow.";

    /** The rows as the version that answers has read them. */
    private record Reading(
            Model model, SentRows rows, @Nullable String loggedId) {}

    private final Bodies bodies;
    private final byte[] body;
    private final @Nullable CsvOptions csv;
    private final boolean arrow;
    private @Nullable Reading first;

    /** {@code parameters} are the route's own, and so no {@code csv} options. */
    RowsBody(Bodies bodies, HttpServerRequest request, byte[] body, String... parameters) {
        this.bodies = bodies;
        this.body = body;
        csv = Bodies.hasType(request, "text/csv") ? QueryParameters.csv(request, parameters) : null;
        arrow = csv == null && (ArrowReader.isArrow(body) || Bodies.hasType(request, ARROW));
    }

    /**
     * What {@code use} makes of the rows' features and their ids. An Arrow body's columns count as memory until then.
     *
     * @param id the column to echo, which must be there
     * @param loggedId where the log finds the ids if none are echoed. A request may lack that column
     */
    CompletableFuture<Response> answer(
            Model model,
            @Nullable String id,
            @Nullable String loggedId,
            BiFunction<Matrix, @Nullable Ids, CompletableFuture<Response>> use) {
        Function<SentRows, CompletableFuture<Response>> score = rows -> {
            first = new Reading(model, rows, id == null ? loggedId : null);
            return use.apply(model.encode(rows.inputs()), id == null ? null : rows.ids());
        };
        if (!arrow) {
            return score.apply(
                    csv == null && id == null && loggedId != null
                            ? JsonRows.readWith(model, body, JsonIds.ifPresent(loggedId))
                            : readText(model, id));
        }
        DecodingMemory memory = bodies.decodingMemory();
        return CompletableFuture.completedFuture(body)
                .thenApply(bytes -> ArrowRows.read(model, bytes, id, memory))
                .thenCompose(score)
                .whenComplete((_, _) -> memory.close());
    }

    @Override
    public Matrix features(ServedVersion served) {
        return readAgain(served.model(), null, rows -> served.model().encode(rows.inputs()));
    }

    @Override
    public Batch inputs(Model model) {
        Reading reading = requireNonNull(first);
        return model.equals(reading.model()) ? reading.rows().inputs() : readAgain(model, null, SentRows::inputs);
    }

    /** The log's column of CSV or Arrow is read only here, where nothing that is wrong with it can reach the caller. */
    @Override
    public IntFunction<@Nullable String> ids(int rows) {
        Reading reading = requireNonNull(first);
        Ids ids = reading.rows().ids();
        if (ids == null && reading.loggedId() != null) {
            try {
                ids = readAgain(reading.model(), reading.loggedId(), Function.identity())
                        .ids();
            } catch (CoppiceException _) {
                // The request has no such column, or none that can be read.
            }
        }
        return ids == null ? _ -> null : ids.column()::text;
    }

    @Override
    public boolean areRead(Model model) {
        Reading reading = requireNonNull(first);
        return model.equals(reading.model()) && (reading.rows().ids() != null || reading.loggedId() == null);
    }

    private <T> T readAgain(Model model, @Nullable String id, Function<SentRows, T> use) {
        try (DecodingMemory memory = bodies.decodingMemory()) {
            return use.apply(arrow ? ArrowRows.read(model, body, id, memory) : readText(model, id));
        }
    }

    private SentRows readText(Model model, @Nullable String id) {
        return csv != null ? CsvRows.read(model, body, csv, id) : JsonRows.read(model, body, id);
    }
}
