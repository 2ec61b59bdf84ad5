package dev.coppice.messages.tuning;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.search.SearchSpace;
import dev.coppice.messages.DriverRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A checked {@link TuneRequest}.
 *
 * @param accepted for each parameter that has a list of values, what XGBoost is given for each
 * @param replaced the training plan's parameters that give way to the drawn ones, under whichever spelling
 * @param reduction 1 for no halving
 * @param foldsIfSmall whether a small table is dealt into folds, though the request names none
 * @param workers null for as many as are ready
 */
public record TunePlan(
        SearchSpace space,
        Map<String, List<Object>> accepted,
        List<String> replaced,
        int trials,
        long seed,
        int reduction,
        boolean foldsIfSmall,
        @Nullable Default untuned,
        @Nullable Integer budgetSeconds,
        @Nullable Integer workers,
        List<String> warnings) {
    /**
     * What the training request does by itself.
     *
     * @param recipe whether it leaves the rest to the default recipe
     */
    public record Default(Map<String, Object> params, int rounds, int earlyStoppingRounds, boolean recipe) {}

    public record Done(DriverRequest.Trained trained, TuneResult result) {}

    /** A trial's parameters, from the training plan's and the drawn ones. */
    public Map<String, Object> params(Map<String, Object> fixed, Map<String, Object> drawn) {
        Map<String, Object> params = new LinkedHashMap<>(fixed);
        params.keySet().removeAll(replaced);
        for (SearchSpace.Dimension dimension : space.dimensions()) {
            Object value = requireNonNull(drawn.get(dimension.name()));
            List<Object> values = accepted.get(dimension.name());
            params.put(
                    dimension.name(),
                    values == null ? value : values.get(dimension.values().indexOf(value)));
        }
        return params;
    }
}
