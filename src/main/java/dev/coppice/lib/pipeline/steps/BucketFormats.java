package dev.coppice.lib.pipeline.steps;

import static dev.coppice.lib.pipeline.steps.StepFields.checkFields;
import static dev.coppice.lib.pipeline.steps.StepFields.choice;
import static dev.coppice.lib.pipeline.steps.StepFields.fields;
import static dev.coppice.lib.pipeline.steps.StepFields.invalid;
import static dev.coppice.lib.pipeline.steps.StepFields.names;
import static dev.coppice.lib.pipeline.steps.StepFields.seed;
import static dev.coppice.lib.pipeline.steps.StepFields.whole;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.IntStream;

/** The JSON forms of {@code bucketize}, {@code hash} and {@code cross}. */
final class BucketFormats {
    private static final int MAX_RANGES = 10_000;
    private static final int MAX_HASH_BUCKETS = 1 << 30;

    static final StepFormat<Step.Bucketize> BUCKETIZE = new StepFormat<>(
            "bucketize",
            Step.Bucketize.class,
            BucketFormats::bucketize,
            step -> fields("columns", step.columns(), "bounds", step.bounds(), "as", step.as()));

    static final StepFormat<Step.Quantiles> QUANTILES = new StepFormat<>(
            "bucketize",
            Step.Quantiles.class,
            BucketFormats::bucketize,
            step -> fields("columns", step.columns(), "quantiles", step.quantiles(), "as", step.as()));

    static final StepFormat<Step.Hash> HASH = new StepFormat<>(
            "hash",
            Step.Hash.class,
            BucketFormats::hash,
            step -> fields("columns", step.columns(), "buckets", step.buckets(), "seed", step.seed(), "as", step.as()));

    static final StepFormat<Step.Cross> CROSS = new StepFormat<>(
            "cross",
            Step.Cross.class,
            BucketFormats::cross,
            step -> fields("columns", step.columns(), "name", step.name()));

    private BucketFormats() {}

    private static Step bucketize(JsonNode body, String place) {
        checkFields(body, place, "columns", "bounds", "quantiles", "as");
        if (body.hasNonNull("bounds") == body.hasNonNull("quantiles")) {
            throw invalid(place, "it takes either a list of 'bounds' or a number of 'quantiles'.");
        }
        List<String> columns = names(body.path("columns"), place + ".columns");
        Step.Coding as = choice(body, "as", Step.Coding.values(), place);
        return body.hasNonNull("bounds")
                ? new Step.Bucketize(columns, bounds(body.get("bounds"), place + ".bounds"), as)
                : new Step.Quantiles(columns, (int) whole(body, "quantiles", 2, MAX_RANGES, 0, place), as);
    }

    private static List<Double> bounds(JsonNode list, String place) {
        if (!list.isArray()
                || list.isEmpty()
                || list.size() >= MAX_RANGES
                || !list.valueStream().allMatch(bound -> bound.isNumber() && Double.isFinite(bound.doubleValue()))) {
            throw invalid(place, "it must be a list of 1 to " + (MAX_RANGES - 1) + " numbers.");
        }
        List<Double> bounds = list.valueStream().map(JsonNode::doubleValue).toList();
        if (IntStream.range(1, bounds.size()).anyMatch(i -> bounds.get(i) <= bounds.get(i - 1))) {
            throw invalid(place, "each must be greater than the one before.");
        }
        return bounds;
    }

    private static Step hash(JsonNode body, String place) {
        checkFields(body, place, "columns", "buckets", "seed", "as");
        if (!body.hasNonNull("buckets")) {
            throw invalid(place, "it needs a number of 'buckets'.");
        }
        return new Step.Hash(
                names(body.path("columns"), place + ".columns"),
                (int) whole(body, "buckets", 2, MAX_HASH_BUCKETS, 0, place),
                seed(body, place),
                choice(body, "as", Step.Coding.values(), place));
    }

    private static Step cross(JsonNode body, String place) {
        if (!body.isObject()) {
            return new Step.Cross(names(body, place), null);
        }
        checkFields(body, place, "columns", "name");
        return new Step.Cross(
                names(body.path("columns"), place + ".columns"),
                body.hasNonNull("name") ? StepFields.name(body.get("name"), place + ".name") : null);
    }
}
