package dev.coppice.service.jobs.tuning;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.Validation;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.search.SearchSpace;
import dev.coppice.messages.training.RecipeRows;
import dev.coppice.messages.training.TrainPlan;
import dev.coppice.messages.training.TrainRequest;
import dev.coppice.messages.tuning.TunePlan;
import dev.coppice.messages.tuning.TuneRequest;
import dev.coppice.service.jobs.training.ForestParameters;
import dev.coppice.service.jobs.training.ParameterRules;
import dev.coppice.service.jobs.training.Parameters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks a {@code tune} request, and settles its defaults. The ends of its space are checked as {@code train} jobs of their own would be. */
public final class TunePlanner {
    private static final int DEFAULT_TRIALS = 20;
    private static final int DEFAULT_REDUCTION = 3;

    /** The best number of rounds depends on what is drawn, so unless the request sets one, each trial finds its own. */
    private static final int DEFAULT_MOST_ROUNDS = 300;

    private static final int DEFAULT_PATIENCE = 20;

    /** Trials share the binned rows, the classes and the metric, so they cannot differ in these. */
    private static final List<String> SHARED = ParameterRules.words(
            "max_bin objective num_class num_target quantile_alpha eval_metric early_stopping_rounds ndcg_exp_gain");

    private static final Map<String, TuneRequest.Dimension> BOOSTING = Map.of(
            "max_depth", range(3, 10, TuneRequest.Scale.LINEAR),
            "eta", range(0.05, 0.4, TuneRequest.Scale.LOG),
            "min_child_weight", range(0.5, 10, TuneRequest.Scale.LOG),
            "subsample", range(0.7, 1, TuneRequest.Scale.LINEAR),
            "colsample_bytree", range(0.5, 1, TuneRequest.Scale.LINEAR),
            "lambda", range(0.1, 10, TuneRequest.Scale.LOG));

    private static final Map<String, TuneRequest.Dimension> FOREST = Map.of(
            "max_depth", range(4, 14, TuneRequest.Scale.LINEAR),
            "min_child_weight", range(1, 20, TuneRequest.Scale.LOG),
            "colsample_bynode", range(0.2, 1, TuneRequest.Scale.LINEAR));

    private final TuneRequest request;
    private final Map<String, TuneRequest.Dimension> space;
    private final Map<String, Object> fixed;

    public TunePlanner(TuneRequest request) {
        this.request = request;
        TrainRequest train = request.train();
        if (train.algorithm() == TrainRequest.Algorithm.KMEANS) {
            throw invalidRequest(
                    "Cannot tune k-means: it has no validation metric. Train it for each k, and compare the inertia.");
        }
        fixed = new LinkedHashMap<>(requireNonNullElse(train.params(), Map.of()));
        if (request.space() == null) {
            space = new HashMap<>(train.algorithm() == TrainRequest.Algorithm.RANDOM_FOREST ? FOREST : BOOSTING);
            fixed.keySet().forEach(name -> space.remove(ParameterRules.canonical(name)));
        } else {
            space = request.space();
            space.keySet()
                    .forEach(name -> fixed.keySet()
                            .removeIf(given -> ParameterRules.canonical(given).equals(ParameterRules.canonical(name))));
        }
        if (space.isEmpty()) {
            throw invalidRequest(
                    "'train.params' sets every parameter of the usual space. Name those to search in 'space'.");
        }
        space.keySet().forEach(this::checkSearchable);
    }

    private void checkSearchable(String name) {
        if (request.train().algorithm() == TrainRequest.Algorithm.RANDOM_FOREST && ForestParameters.isDropped(name)) {
            throw invalidRequest("Cannot search '%s': a random forest is the plain mean of its 'trees', and ignores it."
                    .formatted(name));
        }
        if (request.train().algorithm() == TrainRequest.Algorithm.RANDOM_FOREST && name.equals("num_parallel_tree")) {
            throw invalidRequest("Cannot search 'num_parallel_tree' of a random forest. Search 'trees'.");
        }
        if (SHARED.contains(name)) {
            throw invalidRequest("Cannot search '%s': all trials share it. Set it in 'train.params'.".formatted(name));
        }
        if (ParameterRules.find(name) == null) {
            throw invalidRequest("Cannot search '%s': %s"
                    .formatted(
                            name,
                            Parameters.namesRounds(name)
                                    ? "set 'train.rounds' to the most, and 'train.earlyStoppingRounds' to find the best."
                                    : "it is no parameter. " + Suggestions.hint(name, ParameterRules.names())));
        }
    }

    /** The training request without the parameters that are searched. */
    public TrainRequest train() {
        return with(Map.of());
    }

    /** The planner checks a training request, and settles its defaults. */
    public TunePlan plan(Function<TrainRequest, TrainPlan> planner) {
        TrainPlan base = planner.apply(train());
        boolean folded = base.request().folds() > 0;
        if (base.holdout() instanceof Holdout.None && base.validationSnapshot() == null && !folded) {
            throw invalidRequest("Trials are compared on validation rows, and 'train.validation' holds none out.");
        }
        Map<String, List<Object>> accepted = new HashMap<>();
        List<SearchSpace.Dimension> dimensions = new ArrayList<>();
        space.forEach((name, asked) -> {
            List<Object> values = asked.values();
            if (values == null) {
                double min = requireNonNull(asked.min());
                double max = requireNonNull(asked.max());
                Stream.of(min, max).forEach(end -> checked(Map.of(name, end), planner));
                dimensions.add(new SearchSpace.Dimension(
                        name,
                        List.of(),
                        min,
                        max,
                        asked.scale() == TuneRequest.Scale.LOG,
                        ParameterRules.isWhole(name)));
            } else {
                accepted.put(
                        name,
                        values.stream()
                                .map(value -> checked(Map.of(name, value), planner)
                                        .params()
                                        .getOrDefault(name, value))
                                .toList());
                dimensions.add(SearchSpace.Dimension.of(name, values));
            }
        });
        Set<String> searched =
                space.keySet().stream().map(ParameterRules::canonical).collect(Collectors.toSet());
        if (searched.size() < space.size()) {
            throw invalidRequest("'space' names one parameter under two spellings. Keep one.");
        }
        Optional<String> unfoldable = whyNoFolds(base);
        if (folded && unfoldable.isPresent()) {
            throw invalidRequest("Cannot tune with 'train.validation.folds': " + unfoldable.get());
        }
        SearchSpace search = new SearchSpace(dimensions);
        boolean open = request.trials() == null && request.budgetSeconds() != null;
        int asked = open ? TuneRequest.MAX_TRIALS : requireNonNullElse(request.trials(), DEFAULT_TRIALS);
        long seed = requireNonNullElse(request.seed(), 0L);
        int trials = search.draw(asked, seed).size();
        return new TunePlan(
                search,
                accepted,
                base.params().keySet().stream()
                        .filter(name -> searched.contains(ParameterRules.canonical(name)))
                        .toList(),
                trials,
                seed,
                reduction(),
                unfoldable.isEmpty() && findsItsRounds() && base.allowedRows() == RecipeRows.FREE,
                Boolean.FALSE.equals(request.compareDefault()) ? null : untuned(planner),
                request.budgetSeconds(),
                request.workers(),
                trials < asked && !open
                        ? List.of("The space has only %d combinations, so there were that many trials and not %d."
                                .formatted(trials, asked))
                        : List.of());
    }

    private int reduction() {
        // A forest's trees are averaged over their final number, so it cannot be grown further once compared.
        boolean grows = request.train().algorithm() != TrainRequest.Algorithm.RANDOM_FOREST;
        if (!grows && requireNonNullElse(request.reduction(), 1) > 1) {
            throw invalidRequest(
                    "A random forest's trials cannot be halved: each is grown whole. Leave 'reduction' out.");
        }
        // A budget could end within a rung, and leave no trial with all its rounds.
        return requireNonNullElse(
                request.reduction(), grows && request.budgetSeconds() == null ? DEFAULT_REDUCTION : 1);
    }

    /** Each trial's models are merged into one forest, on folds that are dealt at once and in memory. */
    private Optional<String> whyNoFolds(TrainPlan base) {
        TrainRequest train = base.request();
        Validation validation = requireNonNullElse(train.validation(), Validation.DEFAULT);
        if (train.algorithm() == TrainRequest.Algorithm.RANDOM_FOREST || base.parent() != null) {
            return Optional.of("only new boosted models are merged from folds.");
        }
        if (base.fitsOnLabel()) {
            return Optional.of(
                    "a step is fitted on the label, and trials share rows that are encoded once, so each fold would have seen the others' labels. Hold rows out with 'fraction', 'where' or 'dataset'.");
        }
        if (requireNonNullElse(request.reduction(), 1) > 1) {
            return Optional.of("such trials are not halved. Leave 'reduction' out.");
        }
        if (validation.timeColumn() != null || validation.output() != null) {
            return Optional.of(
                    "'timeColumn' and 'output' are for a 'train' job. To hold out the latest rows, use 'where'.");
        }
        if (train.group() != null && !train.group().equals(validation.groupBy())) {
            return Optional.of("a ranker's folds go by its 'group'. Leave 'groupBy' out.");
        }
        return Stream.of("booster", "rate_drop", "num_parallel_tree", "multi_strategy")
                .filter(name ->
                        space.containsKey(name) || (fixed.containsKey(name) && !"gbtree".equals(fixed.get(name))))
                .findFirst()
                .map(name -> "models with '" + name + "' cannot be merged.");
    }

    private TunePlan.Default untuned(Function<TrainRequest, TrainPlan> planner) {
        TrainRequest train = request.train();
        boolean recipe = RecipeRows.of(train) != null;
        TrainPlan plan = planner.apply(
                recipe ? train : train.with("params", withMetric(requireNonNullElse(train.params(), Map.of()))));
        return new TunePlan.Default(plan.params(), plan.rounds(), plan.earlyStoppingRounds(), recipe);
    }

    private static TuneRequest.Dimension range(double min, double max, TuneRequest.Scale scale) {
        return new TuneRequest.Dimension(null, min, max, scale);
    }

    private TrainPlan checked(Map<String, Object> values, Function<TrainRequest, TrainPlan> planner) {
        try {
            return planner.apply(with(values));
        } catch (CoppiceException e) {
            throw new CoppiceException(e.code(), "'space' allows " + Json.write(values) + ". " + e.getMessage(), e);
        }
    }

    private TrainRequest with(Map<String, Object> values) {
        Map<String, Object> params = new LinkedHashMap<>(fixed);
        params.putAll(values);
        TrainRequest train = request.train().with("params", withMetric(params));
        if (!findsItsRounds()) {
            return train;
        }
        boolean stops = train.earlyStoppingRounds() != null || fixed.containsKey("early_stopping_rounds");
        return (stops ? train : train.with("earlyStoppingRounds", DEFAULT_PATIENCE))
                .with("rounds", DEFAULT_MOST_ROUNDS);
    }

    /** Early stopping and the search both follow the last metric. */
    private Map<String, Object> withMetric(Map<String, Object> params) {
        String metric = request.metric();
        if (metric == null) {
            return params;
        }
        Map<String, Object> all = new LinkedHashMap<>(params);
        all.put(
                "eval_metric",
                Stream.concat(Metrics.asked(params).stream().filter(other -> !metric.equals(other)), Stream.of(metric))
                        .toList());
        return all;
    }

    private boolean findsItsRounds() {
        return request.train().algorithm() != TrainRequest.Algorithm.RANDOM_FOREST
                && request.train().rounds() == null
                && fixed.keySet().stream().noneMatch(Parameters::namesRounds);
    }
}
