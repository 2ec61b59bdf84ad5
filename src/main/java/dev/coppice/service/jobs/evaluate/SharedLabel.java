package dev.coppice.service.jobs.evaluate;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.evaluate.EvaluatePlan;
import dev.coppice.service.serving.StoredModel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Settles the one label that all the versions are measured against. It passes through the steps of a version that was
 * trained on it, as in a {@code score} job, and otherwise comes straight from the dataset.
 */
final class SharedLabel {
    private SharedLabel() {}

    /** {@code versions} are the {@code models}, bound to the dataset. */
    static EvaluatePlan.Truth of(
            @Nullable String asked,
            Objectives.Kind kind,
            List<StoredModel> models,
            List<EvaluatePlan.Version> versions,
            Schema dataset) {
        String name = asked == null ? trainedOn(models) : asked;
        List<StoredModel> trained = models.stream()
                .filter(stored -> labelOf(stored).map(Schema::key).equals(Optional.of(Schema.key(name))))
                .toList();
        checkMadeAlike(trained, name);
        Recipe source = trained.isEmpty()
                ? new Recipe(
                        new Schema(List.of(dataset.require(name, "'label'"))),
                        Map.of(),
                        List.of(),
                        List.of(),
                        null,
                        Map.of())
                : versions.get(models.indexOf(trained.getFirst())).recipe();
        Column label = Plan.compile(source.columns(), source.steps(), new Holdout.None())
                .output()
                .require(name, "'label'");
        List<String> classes = classes(models, label);
        Feature feature = new Feature(label.name(), label.type(), classes.isEmpty() ? null : classes);
        return new EvaluatePlan.Truth(
                label.name(),
                kind,
                classes,
                new Recipe(source.columns(), source.rename(), source.steps(), List.of(feature), null, source.rules()));
    }

    private static Optional<String> labelOf(StoredModel stored) {
        return Optional.ofNullable(stored.model().manifest().provenance().training())
                .map(training -> training.request().label());
    }

    private static String trainedOn(List<StoredModel> models) {
        List<String> labels = models.stream()
                .flatMap(stored -> labelOf(stored).stream())
                .distinct()
                .toList();
        Checks.that(!labels.isEmpty(), "'label' is required, since an imported model does not know its own.");
        Checks.that(
                labels.stream().map(Schema::key).distinct().count() == 1,
                "'label' is required, since the versions were trained on different ones: " + String.join(", ", labels)
                        + ".");
        return labels.getFirst();
    }

    /** One version may predict a column and another its logarithm, under the same name. */
    private static void checkMadeAlike(List<StoredModel> trained, String label) {
        Map<List<?>, Integer> known = new HashMap<>();
        List<Integer> formulas = trained.stream()
                .map(stored -> formula(stored.model().manifest(), label, known))
                .toList();
        for (int i = 1; i < trained.size(); i++) {
            Checks.that(
                    formulas.get(i).equals(formulas.getFirst()),
                    "Cannot compare the versions in 'models': the steps of %s and of %s make the label '%s' differently. If they do predict the same thing, give 'label' a column that holds it under another name."
                            .formatted(
                                    trained.getFirst().reference(),
                                    trained.get(i).reference(),
                                    label));
        }
    }

    /** A number that is the same for labels which are computed alike, from whole numbers or not. */
    private static int formula(Manifest manifest, String label, Map<List<?>, Integer> known) {
        Expr root = Plan.compile(manifest.columns(), manifest.steps(), new Holdout.None())
                .column(label);
        Map<Expr, Integer> numbers = new HashMap<>();
        for (Expr node : Program.of(List.of(root)).nodes()) {
            List<Integer> args = node.args().stream()
                    .map(arg -> requireNonNull(numbers.get(arg)))
                    .toList();
            Object value = node.op() == Op.INPUT ? Schema.key(node.text()) : node.value();
            numbers.put(
                    node,
                    node.op() == Op.TO_DOUBLE || node.op() == Op.DEFINED
                            ? args.getFirst()
                            : known.computeIfAbsent(Arrays.asList(node.op(), value, args), _ -> known.size()));
        }
        return requireNonNull(numbers.get(root));
    }

    /** The classes by their codes, on which the versions must agree. */
    private static List<String> classes(List<StoredModel> models, Column label) {
        List<String> first = classes(models.getFirst(), label);
        for (StoredModel stored : models) {
            List<String> own = classes(stored, label);
            Checks.that(
                    own.equals(first),
                    "Cannot compare the versions in 'models': %s has the classes %s, and %s has %s. They must be the same, with the same positive one."
                            .formatted(models.getFirst().reference(), first, stored.reference(), own));
        }
        return first;
    }

    private static List<String> classes(StoredModel stored, Column label) {
        Checks.that(
                stored.model().manifest().classes() != null
                        || (label.type() != ColumnType.STRING && label.type() != ColumnType.UNSUPPORTED),
                "Cannot use the %s column '%s' as the 'label': %s predicts numbers, or knows its classes only by theirs."
                        .formatted(label.type(), label.name(), stored.reference()));
        Classes classes = stored.model().classes(label.type());
        return classes == null ? List.of() : classes.byCode();
    }
}
