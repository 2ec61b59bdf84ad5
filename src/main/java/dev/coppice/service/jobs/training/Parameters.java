package dev.coppice.service.jobs.training;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.messages.training.TrainRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's {@code params}, checked, and with what old notebooks say turned into what XGBoost takes today. */
public final class Parameters {
    private static final List<String> ROUNDS =
            ParameterRules.words("n_estimators num_boost_round num_boost_rounds num_round nround nrounds");
    private static final List<String> DROPPED = ParameterRules.words(
            "silent verbose verbosity verbose_eval debug_synchronize predictor gpu_id n_gpus device nthread n_jobs"
                    + " distributed_dask enable_categorical use_label_encoder validate_parameters");
    /** The parameters that decide what a model's trees add up to, and so cannot change when it is continued. */
    private static final List<String> FROZEN = ParameterRules.words(
            "objective num_class quantile_alpha base_score multi_strategy num_parallel_tree num_target"
                    + " aft_loss_distribution aft_loss_distribution_scale");

    private static final Map<String, String> OLD_VALUES = Map.of(
            "tree_method=gpu_hist", "hist",
            "tree_method=auto", "hist",
            "objective=reg:linear", "reg:squarederror",
            "objective=gpu:reg:linear", "reg:squarederror",
            "objective=gpu:binary:logistic", "binary:logistic",
            // These two grow the same trees as their replacements; labels and ?output=margin give what they gave.
            "objective=multi:softmax", "multi:softprob",
            "objective=binary:logitraw", "binary:logistic");
    private static final Pattern NUMBER = Pattern.compile("-?\\d*\\.?\\d+([eE][-+]?\\d{1,3})?");
    private static final int DEFAULT_ROUNDS = 100;

    private final Map<String, Object> used = new LinkedHashMap<>();
    private final List<String> warnings = new ArrayList<>();
    private final boolean forest;
    private @Nullable Integer rounds;
    private @Nullable Integer earlyStoppingRounds;

    Parameters(TrainRequest request) {
        this(request, Map.of());
    }

    /** {@code inherited} are the parameters of the version that the job continues, if there is one. */
    Parameters(TrainRequest request, Map<String, Object> inherited) {
        forest = request.algorithm() == TrainRequest.Algorithm.RANDOM_FOREST;
        rounds = request.rounds();
        earlyStoppingRounds = request.earlyStoppingRounds();
        requireNonNullElse(request.params(), Map.<String, Object>of())
                .forEach((name, value) -> take(name, plain(value)));
        inherit(inherited);
        used.putIfAbsent("tree_method", "hist");
        if (forest) {
            rounds = ForestParameters.settle(used, request, warnings);
            earlyStoppingRounds = null;
        } else if (used.containsKey("trees")) {
            throw invalid("params.trees is for the algorithm randomForest. Boosting takes 'rounds'.");
        }
        if ("reg:quantileerror".equals(used.get("objective")) && !used.containsKey("quantile_alpha")) {
            throw invalid("The objective reg:quantileerror needs params.quantile_alpha, such as [0.1, 0.5, 0.9].");
        }
    }

    public static boolean namesRounds(String name) {
        return ROUNDS.contains(name);
    }

    Map<String, Object> used() {
        return used;
    }

    List<String> warnings() {
        return warnings;
    }

    int rounds() {
        return requireNonNullElse(rounds, DEFAULT_ROUNDS);
    }

    int earlyStoppingRounds() {
        return requireNonNullElse(earlyStoppingRounds, 0);
    }

    private void inherit(Map<String, Object> inherited) {
        for (String name : FROZEN) {
            if (!inherited.isEmpty()
                    && used.containsKey(name)
                    && !used.get(name).equals(inherited.get(name))) {
                throw invalid("Cannot set params.%s to %s: the version in 'continueFrom' has settled it. Leave it out."
                        .formatted(name, used.get(name)));
            }
        }
        Set<String> given =
                used.keySet().stream().map(ParameterRules::canonical).collect(Collectors.toSet());
        inherited.forEach((name, value) -> {
            if (!given.contains(ParameterRules.canonical(name))) {
                used.put(name, value);
            }
        });
    }

    private void take(String name, Object value) {
        if (forest) {
            ForestParameters.checkName(name);
        }
        if (forest && (name.equals("n_estimators") || name.equals("num_parallel_tree"))) {
            warnings.add("params." + name + " became trees.");
            put("trees", value);
        } else if (forest && ForestParameters.isDropped(name)) {
            warnings.add(ForestParameters.dropped("params." + name));
        } else if (DROPPED.contains(name)) {
            warnings.add("params." + name + " was dropped: the job's own settings decide that.");
        } else if (ROUNDS.contains(name)) {
            rounds = moved(name, value, "rounds", rounds);
        } else if (name.equals("early_stopping_rounds")) {
            earlyStoppingRounds = moved(name, value, "earlyStoppingRounds", earlyStoppingRounds);
        } else if (name.equals("random_state")) {
            warnings.add("params.random_state became seed.");
            put("seed", value);
        } else {
            String modern = OLD_VALUES.get(name + "=" + value);
            if (modern != null) {
                warnings.add("params." + name + ": " + value + " became " + modern + ".");
            }
            put(name, modern == null ? value : modern);
        }
    }

    private int moved(String name, Object value, String field, @Nullable Integer present) {
        if (!(value instanceof Integer count) || count < 1) {
            throw invalid("Cannot use " + value + " for params." + name + ": it must be a whole number, at least 1.");
        }
        if (present != null && !present.equals(count)) {
            warnings.add("params." + name + " was dropped: '" + field + "' is already " + present + ".");
            return present;
        }
        warnings.add("params." + name + " set '" + field + "' to " + count + ".");
        return count;
    }

    private void put(String name, Object value) {
        ParameterRules.Rule rule = ParameterRules.find(name);
        if (rule == null) {
            List<String> known = Stream.concat(ParameterRules.names().stream(), ROUNDS.stream())
                    .toList();
            throw invalid("Unknown parameter '" + name + "' in params. " + Suggestions.hint(name, known));
        }
        if (!rule.accepts().test(value)) {
            Object wrong = value instanceof List<?> list
                    ? list.stream()
                            .map(String::valueOf)
                            .filter(item -> !rule.accepts().test(item))
                            .findFirst()
                            .orElse("")
                    : value;
            String hint = rule.choices().size() > 2 ? " " + Suggestions.hint(wrong.toString(), rule.choices()) : "";
            throw invalid(
                    "Cannot use " + value + " for params." + name + ": it must be " + rule.expected() + "." + hint);
        }
        String canonical = ParameterRules.canonical(name);
        for (Map.Entry<String, Object> other : used.entrySet()) {
            if (ParameterRules.canonical(other.getKey()).equals(canonical)) {
                if (!other.getValue().equals(value)) {
                    throw invalid("params." + name + " and params." + other.getKey()
                            + " are the same parameter, with different values. Keep one.");
                }
                return;
            }
        }
        used.put(name, value);
    }

    /** Notebooks write {@code "0.1"} and {@code 8.0} where they mean 0.1 and 8. */
    static Object plain(Object value) {
        Object number = value instanceof String text && NUMBER.matcher(text).matches() ? Double.valueOf(text) : value;
        return number instanceof Double x && x == x.intValue() ? (Object) x.intValue() : number;
    }

    static CoppiceException invalid(String message) {
        return new CoppiceException(ErrorCode.INVALID_PARAMETER, message);
    }
}
