package dev.coppice.service.serving;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.service.catalog.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Whether one version of a model can stand in for another, as a canary or a shadow must. */
public final class Compatibility {
    private Compatibility() {}

    /** Whether {@code other} may be the second version of {@code route}, and what to know if so. */
    static List<String> check(ServedVersion main, ServedVersion other, Route route, VersionChanges.Allowed allowed) {
        String role = route.canary() != null ? "canary" : "shadow";
        String refusal = "Cannot make version %d the %s of version %d: it "
                .formatted(other.version().version(), role, route.version());
        if (!outputs(other.model()).equals(outputs(main.model()))) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    refusal
                            + "predicts %s, and not %s. Give it an alias of its own."
                                    .formatted(outputs(other.model()), outputs(main.model())));
        }
        List<String> task =
                VersionChanges.between(main.model(), other.model(), false).outputs();
        if (route.canary() != null && !allowed.outputs() && !task.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    refusal + task.getFirst() + ". If callers expect that, set 'allowNewOutputs' to true.");
        }
        List<String> warnings = new ArrayList<>();
        List<String> needs = newNeeds(main.model(), other.model());
        if (!needs.isEmpty()) {
            String fact = "needs " + String.join(", ", needs);
            if (route.canary() != null && !allowed.inputs()) {
                throw new CoppiceException(
                        ErrorCode.CONFLICT,
                        refusal + fact + ", which callers may not send. If they all do, as a shadow would show, set"
                                + " 'allowNewInputs' to true.");
            }
            warnings.add("The %s %s. It fails each request that does not send that.".formatted(role, fact));
        }
        if (main.model().centres().isPresent()) {
            warnings.add(
                    "Each version numbers its clusters by their centres, so a number may mean another cluster in the %s."
                            .formatted(role));
        }
        if (!sameFeatures(main.model(), other.model())) {
            warnings.add("The %s has other features than version %d, so it gets no input__0 tensors."
                    .formatted(role, route.version()));
        }
        return warnings;
    }

    /** Whether a tensor of features means the same to both. */
    static boolean sameFeatures(Model main, Model other) {
        List<Feature> own = main.manifest().features();
        List<Feature> others = other.manifest().features();
        return own.size() == others.size()
                && IntStream.range(0, own.size())
                        .allMatch(i ->
                                own.get(i).name().equals(others.get(i).name()) && sameCodes(own.get(i), others.get(i)))
                && appliedSteps(main).equals(appliedSteps(other));
    }

    /** Whether both are numbers, or each code that both know stands for one category. */
    static boolean sameCodes(Feature one, Feature other) {
        List<String> first = one.categories();
        List<String> second = other.categories();
        if (first == null || second == null) {
            return first == null && second == null;
        }
        int shared = Math.min(first.size(), second.size());
        return first.subList(0, shared).equals(second.subList(0, shared));
    }

    /**
     * Whether two models predict the same thing. An imported classifier does not know its classes' names, so those are
     * not compared.
     */
    static boolean sameOutputs(Model one, Model other) {
        boolean named = one.manifest().classes() != null && other.manifest().classes() != null;
        if (named || one.forest().isEmpty() || other.forest().isEmpty()) {
            return outputs(one).equals(outputs(other));
        }
        return one.outputStage().kind() == other.outputStage().kind()
                && one.width(Output.VALUE) == other.width(Output.VALUE);
    }

    private static List<Step> appliedSteps(Model model) {
        return model.manifest().steps().stream()
                .filter(step -> !(step instanceof Step.RowChoosing))
                .toList();
    }

    /** Equal for versions whose answers callers read alike. */
    public static String outputs(Model model) {
        Classes classes = model.manifest().classes();
        if (classes != null) {
            return "the classes " + Json.write(classes.names())
                    + (classes.positive() == null ? "" : " by the probability of '" + classes.positive() + "'");
        }
        int width = model.width(Output.VALUE);
        return model.centres()
                .map(centres -> "one of " + centres.count() + " clusters")
                .orElse(
                        switch (model.outputStage().kind()) {
                            case REGRESSION, MULTILABEL, RANKING, SURVIVAL ->
                                width == 1 ? "one number" : width + " numbers";
                            case BINARY -> "a probability";
                            case MULTICLASS -> "the probabilities of " + width + " classes";
                        });
    }

    /** What a request that suits {@code main} may lack for {@code other}. */
    public static List<String> newNeeds(Model main, Model other) {
        List<String> needs = new ArrayList<>();
        for (Column input : other.inputs().accepted().columns()) {
            int position = main.inputs().position(input.name());
            if (position < 0) {
                needs.add("the input '" + input.name() + "'");
                continue;
            }
            Column known = main.inputs().accepted().columns().get(position);
            // A library's file calls every number a double, whole or not.
            boolean untyped = main.manifest().provenance().training() == null
                    && known.type() == ColumnType.DOUBLE
                    && input.type() == ColumnType.INTEGER;
            if (!untyped && !reads(input.type(), known.type())) {
                needs.add(
                        "'%s' as %s".formatted(input.name(), input.type().name().toLowerCase(Locale.ROOT)));
            }
            Stream.concat(
                            Stream.of(known.name()),
                            main.manifest().rename().keySet().stream().sorted())
                    .filter(name -> main.inputs().position(name) == position
                            && other.inputs().position(name) < 0)
                    .forEach(name -> needs.add("'%s' under the name '%s'".formatted(name, input.name())));
        }
        return needs;
    }

    private static boolean reads(ColumnType wanted, ColumnType sent) {
        return wanted == sent
                || wanted == ColumnType.STRING
                || (wanted == ColumnType.DOUBLE && sent == ColumnType.INTEGER);
    }
}
