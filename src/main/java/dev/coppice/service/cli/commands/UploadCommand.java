package dev.coppice.service.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Names;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.service.cli.ProgressBar;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "upload",
        description = "Make a dataset of a local file, or of files in storage, which are read where they lie.",
        footer = {
            "%nExamples:",
            "  coppice upload trips trips.csv --type zip=string --csv nullValues=-999",
            "  coppice upload taxi 'gs://lake/taxi/*.parquet' --connection lake"
        })
final class UploadCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "DATASET", description = "Its name. A dataset of that name is replaced.")
    private String dataset = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "SOURCE",
            description = "A file of CSV, JSON Lines, Parquet or Arrow; - for standard input; or URIs and globs.")
    private List<String> sources = new ArrayList<>();

    @Option(names = "--type", paramLabel = "COLUMN=TYPE", description = "Set a column's type.")
    private List<String> types = new ArrayList<>();

    @Option(names = "--csv", paramLabel = "OPTION=VALUE", description = "A CSV option. Repeat one that is a list.")
    private List<String> csv = new ArrayList<>();

    @Option(names = "--connection", paramLabel = "NAME", description = "Through which the URIs are reached.")
    private @Nullable String connection;

    @Option(names = "--replace", description = "Let URIs take the place of an upload, which is then deleted.")
    private boolean replace;

    @Override
    ExitStatus run(ApiClient api, Output output) throws IOException {
        boolean uris = sources.stream().allMatch(source -> source.contains("://"));
        if (!uris && (sources.size() > 1 || connection != null)) {
            throw new UsageException("An upload is one local file. Several files, or a connection, need URIs.");
        }
        JsonNode answer = uris ? register(api) : upload(api, output);
        output.warnings(answer);
        output.result(
                answer,
                List.of("%s: %s%,d rows, %d columns"
                        .formatted(
                                answer.path("name").asText(),
                                answer.path("rowsExact").asBoolean() ? "" : "about ",
                                answer.path("rows").asLong(),
                                answer.path("columns").size())));
        return ExitStatus.DONE;
    }

    private JsonNode upload(ApiClient api, Output output) throws IOException {
        List<Map.Entry<String, String>> query = new ArrayList<>(ApiPaths.pairs("--csv", csv));
        ApiPaths.pairs("--type", types)
                .forEach(type -> query.add(Map.entry("types." + type.getKey(), type.getValue())));
        long size = LocalFiles.size(sources.getFirst());
        try (InputStream file = LocalFiles.open(sources.getFirst(), shell());
                ProgressBar bar = output.bar()) {
            checkNameAndKey(api);
            BodyPublisher body = BodyPublishers.ofInputStream(() -> LocalFiles.showing(file, size, bar));
            return api.send(
                    "PUT",
                    ApiPaths.dataset(dataset) + "/content" + ApiPaths.query(query),
                    size > 0 ? BodyPublishers.fromPublisher(body, size) : body);
        }
    }

    /** The HTTP client reads a refusal only once it has sent the whole file. */
    private void checkNameAndKey(ApiClient api) {
        try {
            var _ = api.get(ApiPaths.dataset(Names.checked(dataset, "dataset")));
        } catch (CoppiceException e) {
            if (e.code() != ErrorCode.NOT_FOUND) {
                throw e;
            }
        }
    }

    private JsonNode register(ApiClient api) {
        ObjectNode request = JsonNodeFactory.instance.objectNode();
        sources.forEach(request.putArray("uris")::add);
        request.put("connection", connection).put("replace", replace);
        ApiPaths.pairs("--type", types)
                .forEach(type -> request.withObjectProperty("types").put(type.getKey(), type.getValue()));
        for (Map.Entry<String, String> option : ApiPaths.pairs("--csv", csv)) {
            ObjectNode options = request.withObjectProperty("csv");
            switch (option.getKey()) {
                case "nullValues" -> options.withArrayProperty("nullValues").add(option.getValue());
                case "columns" ->
                    List.of(option.getValue().split(",", -1)).forEach(options.withArrayProperty("columns")::add);
                default -> options.put(option.getKey(), option.getValue());
            }
        }
        return api.send("PUT", ApiPaths.dataset(dataset), request.toString());
    }
}
