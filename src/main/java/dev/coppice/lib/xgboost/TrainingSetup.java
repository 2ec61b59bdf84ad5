package dev.coppice.lib.xgboost;

import dev.coppice.lib.forest.format.XgboostObjective;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.OutputStage;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.SideColumn;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What every worker of a job trains.
 *
 * @param params XGBoost's parameters, with the objective settled, and for a random forest {@code trees}
 * @param earlyStoppingRounds 0 for none
 * @param device where the blocks are, and where XGBoost must run
 * @param lanes those of the blocks
 * @param classWeights by the classes' codes, or none. They multiply the rows' weights in boosting and in early stopping
 */
public record TrainingSetup(
        List<Feature> features,
        Map<String, Object> params,
        int rounds,
        int earlyStoppingRounds,
        Device device,
        List<SideColumn> lanes,
        List<Double> classWeights) {
    private static final int DEFAULT_MAX_BIN = 256;

    /** For rows that have a label and no other side column. */
    public TrainingSetup(
            List<Feature> features, Map<String, Object> params, int rounds, int earlyStoppingRounds, Device device) {
        this(features, params, rounds, earlyStoppingRounds, device, List.of(SideColumn.LABEL), List.of());
    }

    int maxBin() {
        return params.get("max_bin") instanceof Number bins ? bins.intValue() : DEFAULT_MAX_BIN;
    }

    /** Another model on the same rows. */
    public TrainingSetup with(Map<String, Object> otherParams, int otherRounds) {
        return new TrainingSetup(features, otherParams, otherRounds, earlyStoppingRounds, device, lanes, classWeights);
    }

    /** The same with another patience, or with 0 for no early stopping. */
    public TrainingSetup stoppingAfter(int patience) {
        return new TrainingSetup(features, params, rounds, patience, device, lanes, classWeights);
    }

    /** The stage that the model will have when it is served, if these are the parameters that XGBoost itself gets. */
    OutputStage outputStage(@Nullable Classes classes) {
        String objective = String.valueOf(params.get("objective"));
        return OutputStage.of(
                XgboostObjective.named(objective, XgboostCApi.version()).link(), classes);
    }

    public Objectives.Kind kind() {
        return Objectives.kind(params);
    }

    List<String> featureTypes() {
        return features.stream()
                .map(feature -> feature.categories() == null ? "q" : "c")
                .toList();
    }

    public boolean growsForest() {
        return params.containsKey("trees");
    }
}
