package dev.coppice.messages.tuning;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.coppice.messages.JobResult;
import dev.coppice.messages.training.TrainResult;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code tune} job found. This is a stored format.
 *
 * @param rungs the rounds after which trials were compared
 * @param leaderboard the trials that got furthest first, and among them the best
 * @param best the result of the model that became the version
 * @param folds on how many each trial was trained and measured, if on any
 * @param resumedTrials how many trials the last attempt found begun, and did not begin again
 */
public record TuneResult(
        String model,
        int version,
        String metric,
        boolean higherIsBetter,
        List<Integer> rungs,
        List<Trial> leaderboard,
        TrainResult best,
        @Nullable Untuned untuned,
        @Nullable Integer folds,
        int workers,
        int resumedTrials,
        List<String> warnings)
        implements JobResult {
    /**
     * One set of parameters, as far as it got.
     *
     * @param params those drawn from the space
     * @param rounds in the model that was scored, which early stopping may have cut
     * @param score the metric on the validation rows, unless it could not be computed
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Trial(
            int trial,
            Map<String, Object> params,
            int rounds,
            @Nullable Double score,
            Map<String, Double> metrics,
            double seconds,
            TrialState state) {}

    /**
     * The training request as it stands, on the same rows.
     *
     * @param published whether it beat the best trial, and so became the version
     */
    public record Untuned(@Nullable Double score, Map<String, Double> metrics, boolean published) {}

    public enum TrialState {
        @JsonProperty("best")
        BEST,
        @JsonProperty("finished")
        FINISHED,
        @JsonProperty("pruned")
        PRUNED
    }

    /** This result once the best trial is a version. */
    public TuneResult published(TrainResult version) {
        return new TuneResult(
                model,
                version.version(),
                metric,
                higherIsBetter,
                rungs,
                leaderboard,
                version,
                untuned,
                folds,
                workers,
                resumedTrials,
                warnings);
    }
}
