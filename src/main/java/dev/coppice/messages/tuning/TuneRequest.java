package dev.coppice.messages.tuning;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.coppice.lib.error.Checks;
import dev.coppice.messages.training.NestedTrainRequest;
import dev.coppice.messages.training.TrainRequest;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@code tune} job. What is null was left to its default.
 *
 * @param train what each trial does; its {@code workers} train one trial together
 * @param space the values to try, by parameter
 * @param reduction one in so many trials goes on to the next rung; 1 lets all run to the end
 * @param compareDefault whether {@code train} is also run as it stands, and published if no trial beats it
 * @param workers for all trials
 */
public record TuneRequest(
        String type,
        TrainRequest train,
        @Nullable Map<String, Dimension> space,
        @Nullable Integer trials,
        @Nullable Long seed,
        @Nullable String metric,
        @Nullable Integer reduction,
        @Nullable Integer budgetSeconds,
        @Nullable Boolean compareDefault,
        @Nullable Integer workers,
        @Nullable Integer timeoutSeconds,
        @Nullable Map<String, String> tags)
        implements NestedTrainRequest {
    public static final int MAX_TRIALS = 1000;

    /** Some {@code values}, or a range with both ends in it. */
    public record Dimension(
            @Nullable List<Object> values,
            @Nullable Double min,
            @Nullable Double max,
            @Nullable Scale scale) {
        /** A bare list is read as the values. */
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        public static Dimension of(List<Object> values) {
            return new Dimension(values, null, null, null);
        }

        private void check(String name) {
            String field = "'space." + name + "'";
            if (values != null) {
                Checks.that(
                        min == null && max == null && scale == null,
                        field + " takes 'values', or else 'min' and 'max'.");
                Checks.that(!values.isEmpty(), field + " has no values.");
                return;
            }
            Checks.that(
                    min != null && max != null && min <= max,
                    field + " needs 'values', or a 'min' and a 'max' that is no lower.");
            Checks.that(
                    scale != Scale.LOG || requireNonNull(min) > 0,
                    field + " has a log scale, so its 'min' must be above 0.");
        }
    }

    public enum Scale {
        @JsonProperty("linear")
        LINEAR,
        @JsonProperty("log")
        LOG
    }

    public TuneRequest {
        TrainRequest.checkNested(train, "tune");
        Checks.positive(trials, "trials");
        Checks.that(trials == null || trials <= MAX_TRIALS, "'trials' may be at most " + MAX_TRIALS + ".");
        Checks.positive(reduction, "reduction");
        Checks.positive(budgetSeconds, "budgetSeconds");
        Checks.positive(workers, "workers");
        Checks.positive(timeoutSeconds, "timeoutSeconds");
        if (space != null) {
            Checks.that(
                    !space.isEmpty(), "'space' is empty. Name a parameter in it, or leave it out for the usual ones.");
            space.forEach((name, dimension) -> dimension.check(name));
        }
        int together = requireNonNullElse(train.workers(), 1);
        Checks.that(
                workers == null || workers % together == 0,
                "'workers' must be a multiple of 'train.workers', the " + together + " that train one trial together.");
    }
}
