package dev.coppice.lib.forest.format;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.Tree;
import java.util.ArrayList;
import java.util.List;

/** Builds a forest from the document that XGBoost's {@code save_model} writes. */
final class XgboostReader {
    private static final int NEWEST_MAJOR_VERSION = 3;

    private XgboostReader() {}

    static Forest read(Fields document, Rounds rounds, ForestReader.Vocabularies vocabularies) {
        Fields learner = learner(document);
        Fields parameters = learner.object("learner_model_param");
        int outputs = Math.max(1, Math.max(parameters.count("num_class", 0), parameters.count("num_target", 1)));
        ModelErrors.requireAtMost(outputs, Forest.MAX_OUTPUTS, "outputs");
        XgboostObjective objective =
                XgboostObjective.named(learner.object("objective").text("name"), document.integers("version"));

        Fields booster = learner.object("gradient_booster");
        Fields model = model(booster);
        List<Fields> stored = model.list("trees", Fields.class);
        int declared = model.object("gbtree_model_param").count("num_trees", stored.size());
        if (declared != stored.size()) {
            throw ModelErrors.damaged("it declares " + declared + " trees, and holds " + stored.size());
        }
        int[] groups = model.integers("tree_info", stored.size());
        // DART's weights stand beside the trees in new files, and one level up in old ones.
        Fields dart = model.has("weight_drop") ? model : booster;
        double[] weights = dart.has("weight_drop") ? dart.numbers("weight_drop", stored.size()) : null;

        int[] roundStarts = roundStarts(model, stored.size(), outputs);
        int served = roundStarts.length - 1;
        if (rounds == Rounds.BEST && learner.has("attributes")) {
            served = (int) Math.min(served, learner.object("attributes").count("best_iteration", served) + 1L);
        }
        List<Tree> trees = new ArrayList<>();
        long nodes = 0;
        for (int i = 0; i < roundStarts[served]; i++) {
            XgboostTree tree = new XgboostTree("tree " + i, stored.get(i), outputs);
            nodes += tree.nodes();
            ModelErrors.requireAtMost(nodes, Forest.MAX_NODES, "nodes");
            trees.addAll(tree.convert(groups[i], weights == null ? 1 : (float) weights[i]));
        }
        return new Forest(
                Library.XGBOOST,
                objective.name(),
                objective.link(),
                XgboostFeatures.read(learner, model, document.integers("version"), vocabularies),
                objective.intercepts(parameters.text("base_score"), outputs),
                trees,
                served);
    }

    private static Fields learner(Fields document) {
        if (document.has("tree_info")) {
            throw ModelErrors.unsupported(
                    "it is the output of LightGBM's dump_model", "Send the text file that save_model writes");
        }
        if (!document.has("learner")) {
            throw ModelErrors.unsupported(
                    "it has no 'learner', so it is not an XGBoost model", "Send the file that save_model writes");
        }
        int[] version = document.integers("version", 3);
        if (version[0] > NEWEST_MAJOR_VERSION) {
            throw ModelErrors.unsupported(
                    "it was saved by XGBoost " + version[0] + "." + version[1], "Save it with XGBoost 1.7 to 3.4");
        }
        Fields learner = document.object("learner");
        if (learner.has("learner_train_param")) {
            throw ModelErrors.unsupported(
                    "it is the output of save_config, which has no trees", "Send the file that save_model writes");
        }
        return learner;
    }

    private static Fields model(Fields booster) {
        String name = booster.text("name");
        return switch (name) {
            case "gbtree", "dart" -> (booster.has("gbtree") ? booster.object("gbtree") : booster).object("model");
            case "gblinear" ->
                throw ModelErrors.unsupported("it is a linear booster (gblinear)", "Train it with booster=gbtree");
            default ->
                throw ModelErrors.unsupported(
                        "its booster is " + ModelErrors.quote(name), "Train it with booster=gbtree or booster=dart");
        };
    }

    /** The first tree of each round, and then the number of trees. */
    private static int[] roundStarts(Fields model, int trees, int outputs) {
        int[] starts;
        if (model.has("iteration_indptr")) {
            starts = model.integers("iteration_indptr");
        } else {
            long each = (long) outputs
                    * Math.max(1, model.object("gbtree_model_param").count("num_parallel_tree", 1));
            starts = new int[(int) (trees / each) + 1];
            for (int round = 0; round < starts.length; round++) {
                starts[round] = (int) (round * each);
            }
        }
        boolean sound = starts.length > 0 && starts[0] == 0 && starts[starts.length - 1] == trees;
        for (int round = 1; round < starts.length; round++) {
            sound &= starts[round - 1] <= starts[round];
        }
        if (!sound) {
            throw ModelErrors.damaged("its " + trees + " trees do not make whole rounds");
        }
        return starts;
    }
}
