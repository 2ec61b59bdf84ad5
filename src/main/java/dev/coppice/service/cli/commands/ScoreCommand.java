package dev.coppice.service.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.cli.ApiClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "score",
        description = "Predict every row of a dataset in a job, which writes another dataset.",
        footer = {"%nExample:", "  coppice score fare trips scored --keep trip_id --reasons 3 --save scored.csv"})
final class ScoreCommand extends SubmitCommand {
    @Parameters(index = "0", paramLabel = "MODEL", description = "A reference, such as fare, fare@3 or fare@staging.")
    private String model = "";

    @Parameters(index = "1", paramLabel = "DATASET", description = "The rows to score.")
    private String dataset = "";

    @Parameters(index = "2", paramLabel = "OUTPUT", description = "The dataset to write.")
    private String written = "";

    @Option(
            names = "--keep",
            split = ",",
            paramLabel = "COLUMN",
            description = "Names or globs of columns to write too.")
    private List<String> keep = new ArrayList<>();

    @Option(
            names = "--label",
            paramLabel = "COLUMN",
            description = "The column to measure against; by default the model's.")
    private @Nullable String label;

    @Option(names = "--explain", description = "Write every SHAP value.")
    private boolean explain;

    @Option(names = "--reasons", paramLabel = "N", description = "Write each row's N strongest reasons.")
    private @Nullable Integer reasons;

    @Option(
            names = "--save",
            paramLabel = "FILE",
            description = "Download the output too, as .csv, .parquet or .arrows.")
    private @Nullable String save;

    @Option(names = "--force", description = "Replace that file if it exists.")
    private boolean force;

    @Override
    JobFields request() throws IOException {
        if (explain && reasons != null) {
            throw new UsageException("Give --explain or --reasons, not both.");
        }
        if (save != null) {
            if (detached()) {
                throw new UsageException("--save waits for the job, so it cannot go with --detach.");
            }
            // Both fail before the job, which may be long.
            var _ = FileDownload.datasetFormat(save);
            new FileDownload(save, force).checkTarget();
        }
        return new JobFields()
                .set("type", "score")
                .set("model", model)
                .set("dataset", dataset)
                .set("output", "dataset", written)
                .set("keep", keep)
                .set("label", label)
                .set("explain", explain ? true : null)
                .set("explain", "top", reasons);
    }

    @Override
    void finish(ApiClient api, JsonNode job, Output output) throws IOException {
        if (save != null) {
            String path = ApiPaths.dataset(job.at("/result/dataset").asText()) + "/content?format="
                    + FileDownload.datasetFormat(save);
            var _ = new FileDownload(save, force).fetch(api, path, output);
        }
    }
}
