package dev.coppice.lib.forest.format;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Link.Kind;
import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.Tree;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Builds a forest from LightGBM's text. An early-stopped model is saved only up to its best iteration. */
final class LightGbmReader {
    private static final String END = "\nend of trees";
    private static final String SIGMOID = "sigmoid:";

    private LightGbmReader() {}

    static Forest read(String text, ForestReader.Vocabularies vocabularies) {
        int end = text.indexOf(END);
        String trailer = end < 0 ? "" : text.substring(end);
        // The vocabularies come last, so a file cut after its trees could have lost them.
        boolean needsTrailer = trailer.contains("\nparameters:") || text.contains("\ncat_threshold=");
        if (end < 0 || (needsTrailer && !trailer.contains("\nend of parameters"))) {
            throw ModelErrors.damaged("the file is cut short after " + text.length() + " characters");
        }
        Iterator<String> lines = text.substring(0, end).lines().iterator();
        LightGbmSection header = new LightGbmSection("the header");
        boolean more = fill(header, lines);
        int outputs = header.count("num_tree_per_iteration");
        ModelErrors.requireAtMost(outputs, Forest.MAX_OUTPUTS, "outputs");
        if (outputs == 0) {
            throw ModelErrors.damaged("'num_tree_per_iteration' is 0");
        }
        List<Tree> trees = new ArrayList<>();
        long nodes = 0;
        while (more) {
            LightGbmSection section = new LightGbmSection("tree " + trees.size());
            more = fill(section, lines);
            nodes += 2L * section.count("num_leaves") - 1;
            ModelErrors.requireAtMost(nodes, Forest.MAX_NODES, "nodes");
            trees.add(LightGbmTree.read(section, trees.size() % outputs));
        }
        if (header.has("tree_sizes")) {
            header.words("tree_sizes", trees.size());
        }
        if (trees.size() % outputs != 0) {
            throw ModelErrors.damaged("its " + trees.size() + " trees do not make whole rounds");
        }
        int rounds = trees.size() / outputs;
        List<String> objective = List.of((header.has("objective") ? header.text("objective") : "custom").split(" ", 8));
        double scale = header.has("average_output") ? 1.0 / Math.max(1, rounds) : 1;
        return new Forest(
                Library.LIGHTGBM,
                objective.getFirst(),
                link(objective, scale),
                LightGbmFeatures.read(header, trailer, vocabularies),
                new double[outputs],
                trees,
                rounds);
    }

    /** Reads up to the next tree, and says whether there is one. */
    private static boolean fill(LightGbmSection section, Iterator<String> lines) {
        while (lines.hasNext()) {
            String line = lines.next();
            if (line.startsWith("Tree=")) {
                return true;
            }
            section.add(line);
        }
        return false;
    }

    private static Link link(List<String> objective, double scale) {
        return switch (objective.getFirst()) {
            case "regression", "regression_l1", "huber", "fair", "quantile", "mape" ->
                new Link(objective.contains("sqrt") ? Kind.SIGNED_SQUARE : Kind.IDENTITY, scale);
            case "lambdarank", "rank_xendcg", "custom" -> new Link(Kind.IDENTITY, scale);
            case "poisson", "gamma", "tweedie" -> new Link(Kind.EXP, scale);
            case "binary", "multiclassova" -> new Link(Kind.SIGMOID, scale * steepness(objective));
            case "cross_entropy" -> new Link(Kind.SIGMOID, scale);
            case "cross_entropy_lambda" -> new Link(Kind.SOFTPLUS, scale);
            case "multiclass" -> new Link(Kind.SOFTMAX, scale);
            default ->
                throw ModelErrors.unsupported(
                        "the objective " + ModelErrors.quote(objective.getFirst()) + " is not supported",
                        "Train it with another");
        };
    }

    private static double steepness(List<String> objective) {
        return objective.stream()
                .filter(word -> word.startsWith(SIGMOID))
                .map(word -> Numerals.real("sigmoid", word.substring(SIGMOID.length())))
                .findFirst()
                .orElseThrow(() -> ModelErrors.damaged("its objective has no 'sigmoid'"));
    }
}
