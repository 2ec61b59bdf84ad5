package dev.coppice.service.jobs.training;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.model.Validation;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.preview.FeatureRun;
import dev.coppice.messages.training.TrainPlan;
import dev.coppice.messages.training.TrainRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a training job would learn from.
 *
 * @param leftOut every other column that its steps give
 * @param exact false if a sample stood for the rows, so that the job may count a column's categories otherwise
 */
public record PlannedFeatures(
        List<PlannedFeature> features, List<LeftOutColumn> leftOut, boolean exact, List<String> warnings) {
    /** A feature, which is either a number or {@code categorical}. */
    public record PlannedFeature(String name, ColumnType type, boolean categorical) {}

    /**
     * A column that is no feature.
     *
     * @param cause {@code role} if the job uses it otherwise, {@code request} if {@code features}, {@code exclude} or
     *     {@code continueFrom} leaves it out, and {@code rule} if the job does so of its own accord
     * @param reason the same in a sentence
     */
    public record LeftOutColumn(String name, ColumnType type, String cause, String reason) {}

    static PlannedFeatures of(TrainPlan trainPlan, List<Step> steps, FeatureRun run) {
        TrainRequest request = trainPlan.request();
        Plan plan = Plan.compile(
                trainPlan.snapshot().schema(),
                steps,
                requireNonNullElse(request.validation(), Validation.NONE).anyFold());
        Map<String, String> roles = roles(trainPlan, plan);
        List<Column> excluded = FeatureChoice.named(plan, request.exclude(), "exclude");
        Schema chosen = new Schema(run.features());
        List<String> warnings = new ArrayList<>(run.warnings());
        List<LeftOutColumn> leftOut = new ArrayList<>();
        for (Column column : plan.output().columns()) {
            String name = column.name();
            if (chosen.find(name).isPresent()) {
                continue;
            }
            // Each rule says why in a warning that starts with the column's name.
            Optional<String> rule = warnings.stream()
                    .filter(warning -> warning.startsWith("Column '" + name + "' ") && warning.contains(" left out"))
                    .findFirst();
            rule.ifPresent(warnings::remove);
            String role = roles.get(Schema.key(name));
            if (role != null) {
                leftOut.add(new LeftOutColumn(name, column.type(), "role", role));
            } else if (excluded.contains(column)) {
                leftOut.add(new LeftOutColumn(name, column.type(), "request", "It is in 'exclude'."));
            } else if (rule.isPresent()) {
                leftOut.add(new LeftOutColumn(name, column.type(), "rule", rule.get()));
            } else if (!trainPlan.features().contains(column)) {
                // A planned feature that is gone for no reason was made into a column for each class.
                String reason = trainPlan.parent() == null
                        ? "It is not in 'features'."
                        : "It is no feature of " + trainPlan.parent().reference() + ".";
                leftOut.add(new LeftOutColumn(name, column.type(), "request", reason));
            }
        }
        return new PlannedFeatures(
                run.features().stream()
                        .map(column -> new PlannedFeature(
                                column.name(),
                                column.type(),
                                trainPlan.categorical().contains(column.name())))
                        .toList(),
                leftOut,
                run.exact(),
                warnings);
    }

    private static Map<String, String> roles(TrainPlan trainPlan, Plan plan) {
        Map<String, String> roles = new HashMap<>();
        plan.holdoutColumns().forEach(name -> roles.put(Schema.key(name), "It chooses the validation rows."));
        trainPlan.sides().forEach((side, name) -> roles.put(Schema.key(name), "It is the " + side.field() + "."));
        trainPlan.labels().forEach(label -> roles.put(Schema.key(label.name()), "It is the label."));
        return roles;
    }
}
