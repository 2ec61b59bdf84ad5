package dev.coppice.service.api.predictions;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowField;
import dev.coppice.lib.arrow.ArrowType;
import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.PredictionIntervals;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import dev.coppice.messages.scoring.Explain;
import dev.coppice.messages.scoring.ScoreColumns;
import dev.coppice.service.serving.ServedVersion;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.common.util.MediaTypeHelper;
import org.jspecify.annotations.Nullable;

/** Answers as an Arrow stream: any ids, and then the columns that a {@code score} job would write. */
record ArrowAnswer(ServedVersion served, @Nullable Ids ids) {
    private static final MediaType ARROW = MediaType.valueOf(ArrowWriter.MEDIA_TYPE);

    /** Whether the request's {@code Accept} prefers it. */
    static boolean isWantedBy(HttpServerRequest request) {
        String accept = request.getHeader(HttpHeaders.ACCEPT);
        if (accept == null || !accept.contains(ArrowWriter.MEDIA_TYPE)) {
            return false;
        }
        try {
            List<MediaType> types = new ArrayList<>(MediaTypeHelper.parseHeader(accept));
            MediaTypeHelper.sortByWeight(types);
            return types.getFirst().getSubtype().equals(ARROW.getSubtype());
        } catch (IllegalArgumentException _) {
            throw invalidRequest("Cannot read the Accept header: " + accept);
        }
    }

    Response predictions(Matrix scored, Output kind) {
        PredictionIntervals intervals = served.model().manifest().intervals();
        Stream<Matrix> parts = intervals != null && kind == Output.VALUE
                ? Stream.of(scored, intervals.around(scored))
                : Stream.of(scored);
        return answer(
                ScoreColumns.predictions(served.model(), kind),
                parts.flatMap(part -> columns(part, 1)).toList(),
                scored.rows());
    }

    /** {@code contributions} has a line for each of the rows of {@code features} and each margin. */
    Response explanations(Matrix features, Matrix contributions, Explain explain) {
        Model model = served.model();
        Limit.COLUMNS.check(ScoreColumns.explanationSize(model, explain), "The explanation");
        List<Values> values = explain instanceof Explain.Top(int top)
                ? new ReasonsAnswer(model, top).columns(features, contributions)
                : columns(contributions, model.width(Output.MARGIN)).toList();
        return answer(ScoreColumns.explanation(model, explain), values, features.rows());
    }

    /** The columns of a matrix in which each row of the answer takes so many lines. */
    private static Stream<Values> columns(Matrix matrix, int lines) {
        return IntStream.range(0, lines * matrix.columns()).mapToObj(i -> {
            int line = i / matrix.columns();
            int column = i % matrix.columns();
            double[] values = new double[matrix.rows() / lines];
            Arrays.setAll(values, row -> matrix.get(row * lines + line, column));
            return new Values.Doubles(values);
        });
    }

    private Response answer(List<Column> names, List<Values> values, int rows) {
        List<ArrowField> fields = new ArrayList<>();
        List<ArrowColumn> columns = new ArrayList<>();
        if (ids != null) {
            if (names.stream().anyMatch(own -> Schema.key(own.name()).equals(Schema.key(ids.name())))) {
                throw invalidRequest(
                        "Cannot echo '" + ids.name() + "': the answer has a column of that name. Rename the id.");
            }
            fields.add(new ArrowField(ids.name(), ids.column().type()));
            columns.add(ids.column());
        }
        for (int i = 0; i < names.size(); i++) {
            fields.add(ArrowField.of(names.get(i)));
            columns.add(new ArrowColumn(ArrowType.of(names.get(i).type()), values.get(i), rows));
        }
        Map<String, String> metadata = Map.of(
                "model", served.version().model(),
                "version", Integer.toString(served.version().version()));
        return Response.ok(ArrowWriter.toBytes(fields, columns, metadata), ARROW)
                .build();
    }
}
