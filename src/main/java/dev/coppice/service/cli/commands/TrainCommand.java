package dev.coppice.service.cli.commands;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "train",
        description = "Train a new version of a model. With no parameters, the job chooses them.",
        footer = {
            "%nExamples:",
            "  coppice train fare trips --label fare",
            "  coppice train fare trips --label fare --param max_depth=8 --rounds 300 --promote default",
            "  coppice train zones trips --algorithm kmeans --features lat,lon --param k=8"
        })
final class TrainCommand extends SubmitCommand {
    @Parameters(index = "0", paramLabel = "MODEL", description = "The model that gets the version.")
    private String model = "";

    @Parameters(index = "1", paramLabel = "DATASET", description = "The rows to train on.")
    private String dataset = "";

    @Option(names = "--label", paramLabel = "COLUMN", description = "The column to predict.")
    private @Nullable String label;

    @Option(
            names = "--features",
            split = ",",
            paramLabel = "COLUMN",
            description = "Names or globs; by default the other columns.")
    private List<String> features = new ArrayList<>();

    @Option(names = "--exclude", split = ",", paramLabel = "COLUMN", description = "Names or globs to leave out.")
    private List<String> exclude = new ArrayList<>();

    @Option(
            names = "--categorical",
            split = ",",
            paramLabel = "COLUMN",
            description = "Integer features that are categories.")
    private List<String> categorical = new ArrayList<>();

    @Option(names = "--algorithm", paramLabel = "NAME", description = "xgboost, randomForest or kmeans.")
    private @Nullable String algorithm;

    @Option(names = "--param", paramLabel = "NAME=VALUE", description = "A parameter of the algorithm.")
    private List<String> params = new ArrayList<>();

    @Option(names = "--rounds", paramLabel = "N", description = "Boosting rounds.")
    private @Nullable Integer rounds;

    @Option(names = "--promote", paramLabel = "ALIAS", description = "Move this alias to the new version.")
    private @Nullable String promote;

    @Option(
            names = "--request",
            paramLabel = "FILE",
            description = "JSON with more fields, such as steps. Options override it.")
    private @Nullable String file;

    @Override
    JobFields request() throws IOException {
        JobFields request = file == null ? new JobFields() : JobFields.read(file, shell());
        request.set("type", "train")
                .set("model", model)
                .set("dataset", dataset)
                .set("label", label)
                .set("features", features)
                .set("exclude", exclude)
                .set("categorical", categorical)
                .set("algorithm", algorithm)
                .set("rounds", rounds)
                .set("promote", "alias", promote);
        ApiPaths.pairs("--param", params)
                .forEach(param -> request.set("params", param.getKey(), JobFields.value(param.getValue())));
        return request;
    }
}
