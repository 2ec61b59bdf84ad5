package dev.coppice.service.jobs.training;

import dev.coppice.lib.model.Metrics;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoublePredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The XGBoost parameters that a job may set, and the values that each takes. None names a file or a host. */
public final class ParameterRules {
    /** {@code expected} completes the sentence "it must be ...". */
    public record Rule(String expected, Predicate<Object> accepts, List<String> choices) {}

    /** XGBoost's second spellings. */
    private static final Map<String, String> SYNONYMS =
            Map.of("learning_rate", "eta", "min_split_loss", "gamma", "reg_lambda", "lambda", "reg_alpha", "alpha");

    private static final String WHOLE = "a whole number";
    private static final Map<String, Rule> RULES = new TreeMap<>();

    static {
        add(
                "eta gamma lambda alpha min_child_weight max_delta_step scale_pos_weight",
                number("at least 0", x -> x >= 0));
        add(
                "subsample colsample_bytree colsample_bylevel colsample_bynode",
                number("above 0 and at most 1", x -> x > 0 && x <= 1));
        add("rate_drop skip_drop", number("from 0 to 1", x -> x >= 0 && x <= 1));
        add("tweedie_variance_power", number("at least 1 and below 2", x -> x >= 1 && x < 2));
        add("huber_slope aft_loss_distribution_scale", number("above 0", x -> x > 0));
        add("base_score", number("that is finite", x -> true));
        add("max_depth max_leaves seed", whole(0));
        add(
                "trees num_parallel_tree max_cat_to_onehot max_cat_threshold max_cached_hist_node num_target"
                        + " lambdarank_num_pair_per_sample",
                whole(1));
        add("max_bin num_class", whole(2));
        add(
                "one_drop seed_per_iteration ndcg_exp_gain lambdarank_normalization lambdarank_score_normalization",
                choice("true false 0 1"));
        add("lambdarank_pair_method", choice("topk mean"));
        add("aft_loss_distribution", choice("normal logistic extreme"));
        add("booster", choice("gbtree dart"));
        add("tree_method", choice("hist"));
        add("grow_policy", choice("depthwise lossguide"));
        add("sampling_method", choice("uniform gradient_based"));
        add("sample_type", choice("uniform weighted"));
        add("normalize_type", choice("tree forest"));
        add("multi_strategy", choice("one_output_per_tree multi_output_tree"));
        add(
                "objective",
                choice("reg:squarederror reg:squaredlogerror reg:logistic reg:pseudohubererror reg:absoluteerror"
                        + " reg:quantileerror reg:gamma reg:tweedie count:poisson survival:cox binary:logistic"
                        + " multi:softprob survival:aft rank:ndcg rank:map rank:pairwise"));
        add("quantile_alpha", oneOrMore(number("from 0 to 1", x -> x >= 0 && x <= 1)));
        add(
                "eval_metric",
                oneOrMore(new Rule("a metric's name", value -> Metrics.isXgboosts(value.toString()), Metrics.XGBOOST)));
        Rule signs =
                positions("-1, 0 or 1 by feature, such as {\"price\": -1}, or for each in turn, such as [1, 0, -1]");
        add(
                "monotone_constraints",
                new Rule(
                        signs.expected(),
                        value -> value instanceof Map<?, ?> byName
                                ? Arrays.asList(-1, 0, 1).containsAll(byName.values())
                                : signs.accepts().test(value),
                        List.of()));
        add("interaction_constraints", positions("lists of features' positions, such as [[0, 1], [2, 3]]"));
    }

    private ParameterRules() {}

    public static @Nullable Rule find(String name) {
        return RULES.get(canonical(name));
    }

    public static String canonical(String name) {
        return SYNONYMS.getOrDefault(name, name);
    }

    public static boolean isWhole(String name) {
        Rule rule = find(name);
        return rule != null && rule.expected().startsWith(WHOLE);
    }

    public static List<String> names() {
        return Stream.concat(RULES.keySet().stream(), SYNONYMS.keySet().stream())
                .sorted()
                .toList();
    }

    public static List<String> words(String text) {
        return List.of(text.split(" ", -1));
    }

    private static void add(String names, Rule rule) {
        words(names).forEach(name -> RULES.put(name, rule));
    }

    private static Rule number(String range, DoublePredicate holds) {
        return new Rule(
                "a number " + range,
                value -> value instanceof Number x && Float.isFinite(x.floatValue()) && holds.test(x.doubleValue()),
                List.of());
    }

    private static Rule whole(int least) {
        return new Rule(
                WHOLE + " from " + least + " to " + Integer.MAX_VALUE,
                value -> value instanceof Integer x && x >= least,
                List.of());
    }

    private static Rule choice(String choices) {
        List<String> names = words(choices);
        return new Rule("one of " + String.join(", ", names), value -> names.contains(value.toString()), names);
    }

    private static Rule oneOrMore(Rule each) {
        return new Rule(
                each.expected() + ", or a list of them",
                value -> value instanceof List<?> list
                        ? !list.isEmpty()
                                && list.stream()
                                        .allMatch(item ->
                                                item != null && each.accepts().test(item))
                        : each.accepts().test(value),
                each.choices());
    }

    private static Rule positions(String expected) {
        return new Rule(expected, value -> value.toString().matches("[\\[(][-\\d,\\s\\[\\]]*[])]"), List.of());
    }
}
