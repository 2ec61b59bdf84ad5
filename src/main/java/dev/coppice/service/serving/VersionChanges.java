package dev.coppice.service.serving;

import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.training.TrainPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How a version differs, for callers, from the one that it would replace. Each entry completes "It ...". */
public record VersionChanges(List<String> inputs, List<String> outputs) {
    private static final int NAMES_SHOWN = 20;

    /** The changes that a request has allowed. */
    public record Allowed(boolean inputs, boolean outputs) {
        public static Allowed of(@Nullable Boolean newInputs, @Nullable Boolean newOutputs) {
            return new Allowed(Boolean.TRUE.equals(newInputs), Boolean.TRUE.equals(newOutputs));
        }
    }

    /** {@code tensorsSent} is whether callers send features as tensors, to which a change of the steps matters too. */
    public static VersionChanges between(Model present, Model next, boolean tensorsSent) {
        List<String> inputs = new ArrayList<>();
        List<String> needs = Compatibility.newNeeds(present, next);
        if (!needs.isEmpty()) {
            inputs.add("needs " + shown(needs));
        }
        List<Feature> before = present.manifest().features();
        List<Feature> after = next.manifest().features();
        Optional<String> otherFeatures =
                otherFeatures(before, after.stream().map(Feature::name).toList());
        // A feature more or less, from the same columns, matters only to tensors, which it makes fail and not mislead.
        boolean sameColumns = needs.isEmpty()
                && present.inputs().accepted().size()
                        == next.inputs().accepted().size();
        boolean matters = tensorsSent || !sameColumns || before.size() == after.size();
        otherFeatures.ifPresentOrElse(
                change -> {
                    if (matters) {
                        inputs.add(change);
                    }
                },
                () -> IntStream.range(0, before.size())
                        .filter(i -> !Compatibility.sameCodes(before.get(i), after.get(i)))
                        .limit(NAMES_SHOWN)
                        .forEach(i -> inputs.add("gives the categories of '%s' other codes"
                                .formatted(after.get(i).name()))));
        if (tensorsSent && inputs.isEmpty() && !Compatibility.sameFeatures(present, next)) {
            inputs.add("makes its features by other steps or statistics, and callers send them as input__0");
        }
        Double marker = present.manifest().provenance().missing();
        if (marker != null
                && !marker.equals(next.manifest().provenance().missing())
                && next.manifest().provenance().training() == null) {
            inputs.add("does not read " + Cells.text(marker) + " as missing");
        }
        List<String> outputs = new ArrayList<>();
        if (!Compatibility.sameOutputs(present, next)) {
            outputs.add(
                    "predicts %s, and not %s".formatted(Compatibility.outputs(next), Compatibility.outputs(present)));
        }
        otherLabel(present.manifest(), next.manifest().labels()).ifPresent(outputs::add);
        if (present.manifest().intervals() != null && next.manifest().intervals() == null) {
            outputs.add("gives no prediction intervals");
        }
        return new VersionChanges(inputs, outputs);
    }

    /**
     * The changes that are known before training. Default features are settled only by the rows, and with steps the
     * features are not the inputs.
     */
    public static VersionChanges planned(Manifest present, TrainPlan trainPlan) {
        Optional<String> features = trainPlan.request().features() == null
                        || trainPlan.request().steps() != null
                        || trainPlan.request().pipeline() != null
                        || !present.steps().isEmpty()
                ? Optional.empty()
                : otherFeatures(
                        present.predictorFeatures(),
                        trainPlan.features().stream().map(Column::name).toList());
        return new VersionChanges(
                features.stream().toList(),
                otherLabel(present, trainPlan.request().labelNames()).stream().toList());
    }

    private static Optional<String> otherFeatures(List<Feature> present, List<String> next) {
        List<String> names = present.stream().map(Feature::name).toList();
        return keys(names).equals(keys(next))
                ? Optional.empty()
                : Optional.of("has the features [%s], and not [%s]".formatted(shown(next), shown(names)));
    }

    /** LightGBM writes the spaces of a name as underscores. */
    private static List<String> keys(List<String> names) {
        return names.stream().map(name -> Schema.key(name).replace(' ', '_')).toList();
    }

    private static Optional<String> otherLabel(Manifest present, List<String> next) {
        List<String> labels = present.labels();
        return labels.isEmpty()
                        || next.isEmpty()
                        || labels.stream()
                                .map(Schema::key)
                                .toList()
                                .equals(next.stream().map(Schema::key).toList())
                ? Optional.empty()
                : Optional.of("predicts the label '%s', and not '%s'"
                        .formatted(String.join("', '", next), String.join("', '", labels)));
    }

    private static String shown(List<String> names) {
        return String.join(", ", names.subList(0, Math.min(names.size(), NAMES_SHOWN)))
                + (names.size() > NAMES_SHOWN ? " and " + (names.size() - NAMES_SHOWN) + " more" : "");
    }

    /** Why the change is refused, if it is. {@code prefix} is where the request has the fields that allow it. */
    public Optional<String> refusal(Allowed allowed, int presentVersion, String prefix) {
        List<String> changes = new ArrayList<>();
        List<String> fields = new ArrayList<>();
        if (!allowed.outputs() && !outputs.isEmpty()) {
            changes.addAll(outputs);
            fields.add("'" + prefix + "allowNewOutputs'");
        }
        if (!allowed.inputs() && !inputs.isEmpty()) {
            changes.addAll(inputs);
            fields.add("'" + prefix + "allowNewInputs'");
        }
        return changes.isEmpty()
                ? Optional.empty()
                : Optional.of("It %s. Callers of version %d may not expect that. If they do, set %s to true."
                        .formatted(String.join("; it ", changes), presentVersion, String.join(" and ", fields)));
    }
}
