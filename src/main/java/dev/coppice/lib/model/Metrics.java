package dev.coppice.lib.model;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.Suggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names of metrics, which are XGBoost's and {@code accuracy}, and what each can measure. */
public final class Metrics {
    /** The values of {@code eval_metric} that take no number. */
    public static final List<String> XGBOOST =
            List.of(("rmse rmsle mae mape mphe logloss error merror mlogloss auc aucpr"
                            + " poisson-nloglik gamma-nloglik gamma-deviance cox-nloglik quantile ndcg map aft-nloglik"
                            + " interval-regression-accuracy")
                    .split(" "));

    /** Of k-means. */
    public static final String INERTIA = "inertia";
    /** Of prediction intervals, as is the next. */
    public static final String COVERAGE = "coverage";

    public static final String INTERVAL_WIDTH = "intervalWidth";

    private static final List<String> WITH_LEVEL = List.of("error", "tweedie-nloglik");
    private static final List<String> OF_RANKING = List.of("ndcg", "map", "pre");
    private static final Pattern WITH_NUMBER = Pattern.compile("(%s)@\\d*\\.?\\d+|(%s)@[1-9]\\d{0,8}"
            .formatted(String.join("|", WITH_LEVEL), String.join("|", OF_RANKING)));
    private static final Set<String> HIGHER_IS_BETTER =
            Set.of("accuracy", "auc", "aucpr", "interval-regression-accuracy");
    private static final Set<String> OF_SURVIVAL = Set.of("aft-nloglik", "interval-regression-accuracy");

    private Metrics() {}

    /** Every name that a result may hold, without the number that some take. The console explains each. */
    public static List<String> reported() {
        return Stream.of(XGBOOST, WITH_LEVEL, OF_RANKING, List.of("accuracy", INERTIA, COVERAGE, INTERVAL_WIDTH))
                .flatMap(Collection::stream)
                .distinct()
                .toList();
    }

    public static boolean isXgboosts(String name) {
        return XGBOOST.contains(name) || WITH_NUMBER.matcher(name).matches();
    }

    public static boolean higherIsBetter(String name) {
        return HIGHER_IS_BETTER.contains(name) || ranks(name);
    }

    private static boolean ranks(String name) {
        return OF_RANKING.contains(name.split("@", 2)[0]);
    }

    /** Whether a metric and a model agree on needing groups, and on needing censored times. */
    public static boolean suits(String name, Objectives.Kind kind) {
        return ranks(name) == (kind == Objectives.Kind.RANKING)
                && OF_SURVIVAL.contains(name) == (kind == Objectives.Kind.SURVIVAL);
    }

    /** The metrics of {@code params.eval_metric}, in order. */
    public static List<String> asked(Map<String, Object> params) {
        return switch (params.get("eval_metric")) {
            case null -> List.of();
            case List<?> names -> names.stream().map(String::valueOf).toList();
            case Object name -> List.of(name.toString());
        };
    }

    /** Whether the metric can be added up from a model's predictions, a part of the rows at a time. */
    public static boolean measures(String name, Objectives.Kind kind) {
        return suits(name, kind)
                && switch (name) {
                    case "accuracy", "auc", "aucpr" -> kind != Objectives.Kind.REGRESSION;
                    case "mlogloss", "merror" -> kind == Objectives.Kind.MULTICLASS;
                    case "cox-nloglik" -> false;
                    default -> kind != Objectives.Kind.MULTICLASS && isXgboosts(name);
                };
    }

    public static void checkKnown(String name, String field) {
        List<String> names =
                Stream.concat(Stream.of("accuracy"), XGBOOST.stream()).toList();
        Checks.that(
                names.contains(name) || isXgboosts(name),
                "Unknown metric '" + name + "' in '" + field + "'. " + Suggestions.hint(name, names));
    }

    /** Refuses a metric that says nothing about a model with these parameters, which name its objective. */
    public static void checkMeasures(String name, String field, Map<String, Object> params) {
        String objective = String.valueOf(params.get("objective"));
        Objectives.Kind kind = Objectives.kind(params);
        Checks.that(
                measures(name, kind) && (!name.equals("quantile") || params.containsKey("quantile_alpha")),
                "Cannot use %s for %s: it does not measure a model whose objective is %s. Use one such as %s."
                        .formatted(name, field, objective, String.join(", ", usual(kind))));
    }

    /** A warning for each part of the rows that lacks a metric which a model with these parameters should report. */
    public static List<String> lacking(Map<String, Object> params, Map<String, Map<String, Double>> byPart) {
        Objectives.Kind kind = Objectives.kind(params);
        List<String> warnings = new ArrayList<>();
        byPart.forEach((part, found) -> {
            List<String> absent = Stream.concat(asked(params).stream(), usual(kind).stream())
                    .distinct()
                    .filter(name -> !found.containsKey(name))
                    .toList();
            if (!absent.isEmpty()) {
                boolean oneClass = kind != Objectives.Kind.REGRESSION && absent.contains("auc");
                warnings.add("Cannot compute %s on the %s rows%s."
                        .formatted(String.join(", ", absent), part, oneClass ? ", which are all of one class" : ""));
            }
        });
        return warnings;
    }

    /** The metrics that every result of this kind has. */
    public static List<String> usual(Objectives.Kind kind) {
        return switch (kind) {
            case REGRESSION -> List.of("rmse", "mae");
            case RANKING -> List.of("ndcg", "ndcg@10", "map");
            case SURVIVAL -> List.of("aft-nloglik");
            case BINARY, MULTILABEL -> List.of("logloss", "accuracy", "auc", "aucpr");
            case MULTICLASS -> List.of("mlogloss", "accuracy", "auc", "aucpr");
        };
    }

    /** JSON has no NaN, so a metric that cannot be computed is left out. */
    public static Map<String, Double> finite(Map<String, Double> metrics) {
        Map<String, Double> kept = new LinkedHashMap<>(metrics);
        kept.values().removeIf(value -> !Double.isFinite(value));
        return kept;
    }
}
