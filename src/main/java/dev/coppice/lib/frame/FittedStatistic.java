package dev.coppice.lib.frame;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.steps.KeyedTable;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.pipeline.vocabulary.ZipFiles;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import org.jspecify.annotations.Nullable;

/**
 * One column's statistic, as a step keeps it.
 *
 * @param archive where its vocabulary was stored, if it has one
 */
public record FittedStatistic(
        @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
        @JsonSubTypes({
            @JsonSubTypes.Type(Statistic.Scale.class),
            @JsonSubTypes.Type(KeyedTable.class),
            @JsonSubTypes.Type(Statistic.Fill.class),
            @JsonSubTypes.Type(Statistic.Bounds.class),
            @JsonSubTypes.Type(Statistic.Codes.class)
        })
        Statistic statistic,

        @Nullable Location archive,
        @Nullable String warning) {
    /** The statistic that these moments give. It needs no storage. */
    public static FittedStatistic of(Fit fit, Summary.Moments moments) {
        if (Math.max(-moments.least(), moments.most()) > Summary.Moments.LARGEST) {
            throw infinite(fit, "mean");
        }
        // Rounding must not make a constant vary.
        boolean constant = moments.least() == moments.most();
        double mean = constant ? moments.least() : moments.mean();
        double deviation = constant ? 0 : Math.sqrt(moments.squares() / (moments.rows() - 1));
        return new FittedStatistic(
                fit.how() instanceof Step.Normalize
                        ? new Statistic.Scale(mean, deviation)
                        : new Statistic.Fill(mean, moments.rows()),
                null,
                moments.rows() == 0 ? empty(fit) : null);
    }

    /** A vocabulary becomes an archive of its own in the folder. */
    public static FittedStatistic of(Fit fit, Summary summary, Storage storage, Location folder) {
        return switch (summary) {
            case Summary.Moments moments -> of(fit, moments);
            case Summary.Middle(long rows, double low, double high) -> {
                double median = low == high ? low : low / 2 + high / 2;
                if (!Double.isFinite(median)) {
                    throw infinite(fit, "median");
                }
                yield new FittedStatistic(new Statistic.Fill(median, rows), null, rows == 0 ? empty(fit) : null);
            }
            case Summary.Cuts(List<Double> values) -> {
                // JSON has no infinity.
                List<Double> bounds = values.stream()
                        .map(value -> Math.min(value, Double.MAX_VALUE))
                        .distinct()
                        .toList();
                String warning = "Column '%s' has fewer than two different values, so it has one bucket."
                        .formatted(fit.column());
                yield new FittedStatistic(new Statistic.Bounds(bounds), null, bounds.isEmpty() ? warning : null);
            }
            case Summary.Ranking(int size, Path file) -> {
                Statistic.Codes codes = new Statistic.Codes(UUID.randomUUID().toString(), fit.type(), size);
                Location archive = folder.child(codes.vocabulary() + ".zip");
                ZipFiles.write(storage, archive, zip -> {
                    // It is read again at once.
                    zip.setLevel(Deflater.NO_COMPRESSION);
                    zip.putNextEntry(VocabularyStore.entry(codes));
                    Files.copy(file, zip);
                });
                String warning =
                        "Column '%s' has no value common enough for a code of its own.".formatted(fit.column());
                yield new FittedStatistic(codes, archive, size == 0 ? warning : null);
            }
        };
    }

    /** The pipeline once one pass has learnt its fits. */
    public static FittedPipeline settle(FittedPipeline pipeline, List<Fit> fits, List<FittedStatistic> learnt) {
        return new FittedPipeline(
                Fit.settle(
                        pipeline.steps(),
                        fits,
                        learnt.stream().map(FittedStatistic::statistic).toList()),
                Stream.concat(
                                pipeline.archives().stream(),
                                learnt.stream().flatMap(each -> Stream.ofNullable(each.archive)))
                        .toList());
    }

    private static String empty(Fit fit) {
        return "Column '%s' has no value in the rows that its step was fitted on, so that step leaves it as it is."
                .formatted(fit.column());
    }

    private static CoppiceException infinite(Fit fit, String statistic) {
        return invalidData(
                "Cannot find the %s of '%s': it holds infinity, or a number too large to square. Clip it first."
                        .formatted(statistic, fit.column()));
    }
}
