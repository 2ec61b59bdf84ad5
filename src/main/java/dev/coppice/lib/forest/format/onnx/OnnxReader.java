package dev.coppice.lib.forest.format.onnx;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Link.Kind;
import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.ModelFile;
import dev.coppice.lib.forest.ModelFile.Labels;
import dev.coppice.lib.forest.format.onnx.Ensemble.Weight;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Builds a forest from an ONNX file. */
public final class OnnxReader {
    private static final Set<String> ENSEMBLES =
            Set.of("TreeEnsembleRegressor", "TreeEnsembleClassifier", "TreeEnsemble");

    private final GraphInputs inputs;
    private final Map<String, Value> values = new HashMap<>();

    private OnnxReader(GraphProto graph) {
        inputs = new GraphInputs(graph);
        values.putAll(inputs.values());
        graph.getInitializerList().forEach(tensor -> values.put(tensor.getName(), new Constant(tensor)));
    }

    public static ModelFile read(byte[] file) {
        GraphProto graph = ModelParser.parse(file).getGraph();
        if (graph.getNodeList().stream().noneMatch(node -> ENSEMBLES.contains(node.getOpType()))) {
            List<String> types = graph.getNodeList().stream()
                    .map(node -> ModelErrors.quote(node.getOpType()))
                    .distinct()
                    .limit(5)
                    .toList();
            throw ModelErrors.unsupported(
                    "it is an ONNX graph with no tree ensemble among its operators " + types, "Send a model of trees");
        }
        OnnxReader reader = new OnnxReader(graph);
        graph.getNodeList().forEach(reader::follow);
        return reader.build(reader.answer(graph));
    }

    /** ONNX lists each node after those that it reads. */
    private void follow(NodeProto node) {
        Operator operator = new Operator(
                node,
                node.getInputList().stream()
                        .filter(name -> !name.isEmpty())
                        .map(this::value)
                        .toList());
        List<Value> results = results(operator);
        if (node.getOutputCount() != results.size()) {
            throw operator.damaged("has " + node.getOutputCount() + " outputs where " + results.size() + " belong");
        }
        for (int i = 0; i < results.size(); i++) {
            values.put(node.getOutput(i), results.get(i));
        }
    }

    private Value value(String name) {
        Value value = values.get(name);
        if (value == null) {
            throw ModelErrors.damaged("nothing gives its tensor " + ModelErrors.quote(name));
        }
        return value;
    }

    private List<Value> results(Operator operator) {
        if (operator.type().equals("Constant") && operator.has("value")) {
            return List.of(operator.tensor("value"));
        }
        if (operator.type().equals("Identity")) {
            return List.of(operator.input(0));
        }
        for (Value input : operator.inputs()) {
            if (input instanceof Scores scores) {
                return List.of(scores.apply(operator));
            }
        }
        Value first = operator.inputs().isEmpty() ? null : operator.input(0);
        if (first instanceof Columns in) {
            EnsembleOperators trees = new EnsembleOperators(inputs, operator, in);
            return switch (operator.type()) {
                case "TreeEnsembleRegressor" -> List.of(trees.regressor());
                case "TreeEnsembleClassifier" -> List.of(new Value.Label(), trees.classifier());
                case "TreeEnsemble" -> List.of(trees.ensemble());
                default -> List.of(new Preprocessing(inputs, operator, in).apply());
            };
        }
        if (first instanceof Value.Label && Set.of("Cast", "Reshape").contains(operator.type())) {
            return List.of(first);
        }
        throw operator.unsupported("works on constants or labels, which cannot be followed");
    }

    /** The one output that holds scores. Labels, and lists of the classes, say nothing more. */
    private Scores answer(GraphProto graph) {
        List<Scores> found = graph.getOutputList().stream()
                .map(output -> value(output.getName()))
                .filter(Scores.class::isInstance)
                .map(Scores.class::cast)
                .toList();
        if (found.size() != 1) {
            throw ModelErrors.unsupported(
                    found.size() + " of its outputs hold the scores of trees",
                    "Convert it with one output of predictions or probabilities");
        }
        return found.getFirst();
    }

    private ModelFile build(Scores scores) {
        Labels labels = scores.labels();
        if (labels != null && scores.link() == Kind.IDENTITY && !areVotes(scores)) {
            throw ModelErrors.unsupported(
                    "it is a classifier whose scores are not probabilities", "Convert it without raw_scores");
        }
        // A binary model gives the second class's probability alone, and a softmax of two is the sigmoid of their
        // difference.
        boolean pair = labels != null && scores.intercepts().length == 2;
        double ofFirst = scores.link() == Kind.SOFTMAX ? -1 : 0;
        TreeLowering lowering = new TreeLowering(inputs);
        for (Scores.Part part : scores.parts()) {
            lowering.add(part.trees(), part.columns(), weight -> {
                double value = weight.value() * part.factor();
                return pair
                        ? new Weight(0, weight.target() == 0 ? ofFirst * value : value)
                        : new Weight(weight.target(), value);
            });
        }
        double[] intercepts = pair ? new double[1] : scores.intercepts();
        Forest forest = new Forest(
                inputs.library(),
                labels == null ? "regression" : intercepts.length == 1 ? "binary" : "multiclass",
                new Link(pair && scores.link() == Kind.SOFTMAX ? Kind.SIGMOID : scores.link(), 1),
                inputs.features(),
                intercepts,
                lowering.trees(),
                Math.ceilDiv(lowering.trees().size(), intercepts.length));
        return new ModelFile(forest, labels);
    }

    /** Whether the leaves are shares of a probability, as a random forest's are. */
    private static boolean areVotes(Scores scores) {
        return scores.parts().stream()
                .allMatch(part -> part.factor() == 1
                        && part.trees().weights().allMatch(weight -> weight.value() >= 0 && weight.value() <= 1));
    }
}
