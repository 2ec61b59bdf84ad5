package dev.coppice.service.ranks;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A kind of training that must give on several ranks what it gives on one. {@link #all} is run on two CPU workers, on two
 * and three GPU ranks, and on both devices with ranks that have no rows.
 *
 * @param fields of a {@code train} request, with backticks as quotes, over the columns of {@link #csv}
 * @param percent how far each metric may be from that of one rank
 */
record RankRequest(String name, String fields, double percent) {
    /** Each value has a bin of its own, so the trees differ only by rounding. */
    private static final double SAME = 0.1;

    /** Each rank draws its own sample of the rows, or stops at another round. */
    private static final double SAMPLED = 25;

    /** XGBoost starts from the plain mean of the ranks' own quantiles, and three rounds do not make up for that. */
    private static final double OTHER_START = 60;

    /** To test another kind of request, add it here. Keep its rounds few: ranks that share a GPU take turns. */
    static List<RankRequest> all() {
        return List.of(
                trees("regression", "`label`: `y`", "", SAME),
                trees("binary", "`label`: `high`", "`eval_metric`: [`auc`, `logloss`]", SAME),
                trees("multiclass", "`label`: `size`", "`eval_metric`: [`auc`, `mlogloss`]", SAME),
                trees("vector leaves", "`label`: `size`", "`multi_strategy`: `multi_output_tree`", SAME),
                trees("weights", "`label`: `high`, `weight`: `w`", "", SAME),
                trees("counts", "`label`: `w`", "`objective`: `count:poisson`", SAME),
                trees("absolute error", "`label`: `y`", "`objective`: `reg:absoluteerror`", SAMPLED),
                trees(
                        "quantile",
                        "`label`: `y`",
                        "`objective`: `reg:quantileerror`, `quantile_alpha`: 0.8",
                        OTHER_START),
                trees("sampling", "`label`: `y`", "`subsample`: 0.8, `colsample_bynode`: 0.7", SAMPLED),
                trees("dart", "`label`: `y`", "`booster`: `dart`, `rate_drop`: 0.5", SAMPLED),
                trees(
                        "leaf-wise, stopping early",
                        "`label`: `y`, `earlyStoppingRounds`: 1",
                        "`grow_policy`: `lossguide`, `max_leaves`: 4",
                        SAME),
                trees(
                        "a feature that is missing on some ranks",
                        "`label`: `y`, `steps`: [{`derive`: {`x`: `CASE WHEN part < 2 THEN x END`}}]",
                        "",
                        SAME),
                trees(
                        "keyed steps",
                        "`label`: `y`, `steps`: [{`groupStats`: {`keys`: `shop`, `column`: `x`}}, {`derive`: {`shop`: `x_by_shop_mean`}}, {`targetEncode`: {`columns`: `colour`}}]",
                        "",
                        SAME),
                trees("offset", "`label`: `y`, `offset`: `w`", "", SAME),
                trees("ranking", "`label`: `high`, `group`: `w`, `validation`: {`where`: `w = 5`}", "", SAME),
                trees("several labels", "`label`: null, `labels`: [`y`, `w`]", "", SAME),
                trees(
                        "survival",
                        "`label`: `w`, `labelUpperBound`: `end`, `steps`: [{`derive`: {`end`: `CASE WHEN high THEN w END`}}]",
                        "",
                        SAME),
                trees(
                        "class weights, calibrated",
                        "`label`: `high`, `classWeights`: `balanced`, `calibrate`: true, `threshold`: {`maximize`: `f1`}",
                        "",
                        SAME),
                trees(
                        "folds with intervals",
                        "`label`: `y`, `validation`: {`folds`: 2}, `intervals`: {`coverage`: 0.8}",
                        "",
                        SAMPLED),
                forest("regression forest", "y"),
                forest("multiclass forest", "size"),
                new RankRequest(
                        "k-means",
                        "`algorithm`: `kmeans`, `label`: null, `features`: [`x`, `y`], `params`: {`k`: 3}",
                        0),
                // With nothing to learn, its folds stop early.
                new RankRequest("default recipe", "`label`: `noise`, `features`: [`shop`], `params`: {}", SAMPLED));
    }

    private static RankRequest trees(String name, String fields, String params, double percent) {
        return new RankRequest(
                name,
                "%s, `features`: [`x`, `colour`, `shop`], `rounds`: 3, `params`: {`max_depth`: 3%s}"
                        .formatted(fields, params.isEmpty() ? "" : ", " + params),
                percent);
    }

    private static RankRequest forest(String name, String label) {
        return new RankRequest(
                name,
                "`algorithm`: `randomForest`, `label`: `%s`, `features`: [`x`, `colour`, `shop`], ".formatted(label)
                        + "`params`: {`trees`: 4, `max_depth`: 3, `colsample_bynode`: 1}",
                SAMPLED);
    }

    /**
     * The rows of some parts, each of 500 rows. {@code y} grows with {@code part}, so a model that missed one rank's rows is
     * far off. {@code high} has two classes, {@code size} has three, and {@code w} is a whole number from 1.
     */
    static String csv(int from, int count) {
        return IntStream.range(from, from + count)
                .mapToObj(RankRequest::rows)
                .collect(Collectors.joining("", "part,x,colour,shop,w,noise,high,size,y\n", ""));
    }

    private static String rows(int part) {
        Random random = new Random(part);
        StringBuilder rows = new StringBuilder();
        for (int row = 0; row < 500; row++) {
            int x = random.nextInt(40);
            int colour = random.nextInt(3);
            double y = x + 10 * colour + 5 * part + 3 * random.nextGaussian();
            List<Object> cells = List.of(
                    part,
                    x,
                    List.of("red", "green", "blue").get(colour),
                    random.nextInt(10),
                    1 + x / 10 + part + random.nextInt(2),
                    random.nextGaussian(),
                    y > 40,
                    y < 30 ? "small" : y < 50 ? "medium" : "large",
                    y);
            rows.append(cells.stream().map(String::valueOf).collect(Collectors.joining(",", "", "\n")));
        }
        return rows.toString();
    }

    @Override
    public String toString() {
        return name;
    }
}
