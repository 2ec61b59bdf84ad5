package dev.coppice.service.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The JSON answer of {@code /predict} as CSV, with the column names of a {@code score} job. */
final class PredictionTable {
    private PredictionTable() {}

    static void write(JsonNode answer, @Nullable String id, OutputStream out) throws IOException {
        Map<String, IntFunction<JsonNode>> columns = columns(answer, id);
        CsvWriter csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out);
        csv.writeRecord(columns.keySet());
        for (int i = 0; i < answer.path("predictions").size(); i++) {
            int row = i;
            csv.writeRecord(columns.values().stream()
                    .map(column -> column.apply(row).asText(""))
                    .toList());
        }
        csv.flush();
    }

    private static Map<String, IntFunction<JsonNode>> columns(JsonNode answer, @Nullable String id) {
        Map<String, IntFunction<JsonNode>> values = new LinkedHashMap<>();
        JsonNode predictions = answer.path("predictions");
        if (predictions.path(0).isArray()) {
            for (int i = 0; i < predictions.path(0).size(); i++) {
                int output = i;
                values.put(
                        "prediction_" + answer.path("outputs").path(i).asText(Integer.toString(i)),
                        row -> predictions.path(row).path(output));
            }
        } else {
            values.put("prediction", predictions::path);
        }
        if (answer.has("intervals")) {
            values.put(
                    "prediction_lower",
                    row -> answer.path("intervals").path(row).path(0));
            values.put(
                    "prediction_upper",
                    row -> answer.path("intervals").path(row).path(1));
        }
        if (answer.has("labels")) {
            values.put("predicted_label", answer.path("labels")::path);
        }
        Map<String, IntFunction<JsonNode>> columns = new LinkedHashMap<>();
        if (id != null) {
            columns.put(values.containsKey(id) ? "id" : id, answer.path("ids")::path);
        }
        columns.putAll(values);
        return columns;
    }
}
