package dev.coppice.lib.pipeline;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.ColumnType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One column that a step must learn a statistic of.
 *
 * @param step its index among the plan's steps
 * @param type the column's own
 * @param value a double, or for {@code categorify} the key that is counted; never NaN
 * @param condition true for the rows that count
 */
public record Fit(int step, Step.Fittable how, String column, ColumnType type, Expr value, Expr condition) {
    /** The error of an executor that is given {@code Op.UNFITTED}. */
    public static CoppiceException notFitted() {
        return new CoppiceException(ErrorCode.INVALID_MODEL, "Cannot run the steps: one of them was never fitted.");
    }

    /** Whether the statistic comes from each value's count, and not from moments. */
    public boolean isCounted() {
        return switch (how) {
            case Step.Categorify _, Step.Quantiles _ -> true;
            case Step.Impute impute -> impute.strategy() == Step.Strategy.MEDIAN;
            case Step.Normalize _, Step.Keyed _ -> false;
        };
    }

    /** The steps, with those of {@code fits} given their statistics, which are in the same order. */
    public static List<Step> settle(List<Step> steps, List<Fit> fits, List<Statistic> statistics) {
        Map<Integer, Map<String, Statistic>> byStep = new HashMap<>();
        List<Step> settled = new ArrayList<>(steps);
        for (int i = 0; i < fits.size(); i++) {
            Fit fit = fits.get(i);
            Map<String, Statistic> columns = byStep.computeIfAbsent(fit.step, _ -> new LinkedHashMap<>());
            columns.put(fit.column, statistics.get(i));
            settled.set(fit.step, new Step.Fitted(fit.how, Collections.unmodifiableMap(columns)));
        }
        return List.copyOf(settled);
    }
}
