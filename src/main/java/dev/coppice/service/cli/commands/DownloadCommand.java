package dev.coppice.service.cli.commands;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.coppice.service.cli.ApiClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "download",
        description = "Save a whole dataset, or export a model.",
        footer = {
            "%nExamples:",
            "  coppice download scored scored.parquet",
            "  coppice download scored | head",
            "  coppice download --model fare@3 fare.onnx"
        })
final class DownloadCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "A dataset, or with --model a model's reference.")
    private String name = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "FILE", description = "By default standard output.")
    private String file = LocalFiles.STANDARD;

    @Option(names = "--model", description = "NAME is a model.")
    private boolean model;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = {
                "Of a dataset: csv, parquet or arrow. By default what the file's name says, and csv on standard output.",
                "Of a model: bundle, onnx, triton, mlflow or its own library's name. By default onnx for .onnx, else bundle."
            })
    private @Nullable String format;

    @Option(names = "--option", paramLabel = "NAME=VALUE", description = "Another query parameter of the download.")
    private List<String> options = new ArrayList<>();

    @Option(names = "--force", description = "Replace the file if it exists.")
    private boolean force;

    @Override
    ExitStatus run(ApiClient api, Output output) throws IOException {
        boolean standard = file.equals(LocalFiles.STANDARD);
        if (standard && output.json()) {
            throw new UsageException("With --json, name a file to save to.");
        }
        String chosen = format != null ? format : defaultFormat();
        List<Map.Entry<String, String>> query = new ArrayList<>(List.of(Map.entry("format", chosen)));
        query.addAll(ApiPaths.pairs("--option", options));
        String route = model ? ApiPaths.model(name) + "/export" : ApiPaths.dataset(name) + "/content";
        long bytes = new FileDownload(file, force).fetch(api, route + ApiPaths.query(query), output);
        if (!standard) {
            output.result(
                    JsonNodeFactory.instance
                            .objectNode()
                            .put("file", file)
                            .put("format", chosen)
                            .put("bytes", bytes),
                    List.of("%s: %,d bytes".formatted(file, bytes)));
        }
        return ExitStatus.DONE;
    }

    private String defaultFormat() {
        if (model) {
            return FileDownload.extension(file).equals("onnx") ? "onnx" : "bundle";
        }
        return file.equals(LocalFiles.STANDARD) ? "csv" : FileDownload.datasetFormat(file);
    }
}
