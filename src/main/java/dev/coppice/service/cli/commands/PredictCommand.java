package dev.coppice.service.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.json.Json;
import dev.coppice.service.cli.ApiClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "predict",
        description = "Predict a few rows in one request, and print CSV. For a large table, use score.",
        footer = {
            "%nExamples:",
            "  coppice predict fare --value vendor=CMT --value passengers=2 --value distance=3.2",
            "  coppice predict fare@staging today.csv --id trip_id > fares.csv"
        })
final class PredictCommand extends ClientCommand {
    /** Past this no service takes a body, so the file is not read into memory. */
    private static final int MAX_BYTES = 256 << 20;

    enum Format {
        CSV("text/csv"),
        JSON("application/json"),
        ARROW("application/vnd.apache.arrow.stream");

        private final String contentType;

        Format(String contentType) {
            this.contentType = contentType;
        }
    }

    @Parameters(index = "0", paramLabel = "MODEL", description = "A reference, such as fare, fare@3 or fare@staging.")
    private String model = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "FILE", description = "The rows, or - for standard input.")
    private @Nullable String file;

    @Option(
            names = "--value",
            paramLabel = "COLUMN=VALUE",
            description = "One row, in place of a file. An empty value is missing.")
    private List<String> values = new ArrayList<>();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, json (a request's body) or arrow. By default what the file's name says, else csv.")
    private @Nullable Format format;

    @Option(names = "--csv", paramLabel = "OPTION=VALUE", description = "A CSV option. Repeat one that is a list.")
    private List<String> csv = new ArrayList<>();

    @Option(names = "--id", paramLabel = "COLUMN", description = "Print this column beside the predictions.")
    private @Nullable String id;

    @Option(names = "--margin", description = "Leave out the link function.")
    private boolean margin;

    @Override
    ExitStatus run(ApiClient api, Output output) throws IOException {
        if ((file == null) == values.isEmpty()) {
            throw new UsageException("Give a file of rows, - for standard input, or one row by --value.");
        }
        List<Map.Entry<String, String>> query = new ArrayList<>(ApiPaths.pairs("--csv", csv));
        if (id != null) {
            query.add(Map.entry("id", id));
        }
        if (margin) {
            query.add(Map.entry("output", "margin"));
        }
        Format sent = file == null ? Format.JSON : format != null ? format : formatOf(file);
        byte[] body = api.call(
                "POST",
                ApiPaths.model(model) + "/predict" + ApiPaths.query(query),
                BodyPublishers.ofByteArray(file == null ? row() : read(file)),
                "Content-Type",
                sent.contentType);
        if (output.json()) {
            output.shell().out().writeBytes(body);
            output.shell().out().println();
        } else {
            PredictionTable.write(
                    Json.read(new String(body, UTF_8), JsonNode.class),
                    id,
                    output.shell().out());
        }
        return ExitStatus.DONE;
    }

    private byte[] row() {
        ObjectNode request = JsonNodeFactory.instance.objectNode();
        ObjectNode row = request.putArray("rows").addObject();
        ApiPaths.pairs("--value", values)
                .forEach(value -> row.put(value.getKey(), value.getValue().isEmpty() ? null : value.getValue()));
        return request.toString().getBytes(UTF_8);
    }

    private byte[] read(String name) throws IOException {
        try (InputStream in = LocalFiles.open(name, shell())) {
            byte[] bytes = in.readNBytes(MAX_BYTES);
            if (in.read() >= 0) {
                throw new UsageException(name + " is too large for one request. Upload it, and use 'coppice score'.");
            }
            return bytes;
        }
    }

    private static Format formatOf(String file) {
        return switch (FileDownload.extension(file)) {
            case "json" -> Format.JSON;
            case "arrow", "arrows", "feather" -> Format.ARROW;
            case "parquet", "pq", "jsonl", "ndjson" ->
                throw new UsageException(
                        "A request holds CSV, JSON or Arrow. Upload " + file + ", and use 'coppice score'.");
            default -> Format.CSV;
        };
    }
}
