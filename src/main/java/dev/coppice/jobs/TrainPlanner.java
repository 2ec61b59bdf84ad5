package dev.coppice.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.pipeline.Holdout;
import dev.coppice.pipeline.Plan;
import dev.coppice.pipeline.Step;
import dev.coppice.spec.Device;
import dev.coppice.spec.Objectives;
import dev.coppice.spec.Snapshot;
import dev.coppice.spec.TrainRequest;
import dev.coppice.spec.TrainTask;
import dev.coppice.spec.Validation;
import dev.coppice.table.Column;
import dev.coppice.table.ColumnType;
import dev.coppice.table.Schema;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a {@code train} request against its datasets, and settles its defaults. It reads no rows. */
final class TrainPlanner {
    private TrainPlanner() {}

    /**
     * @param steps those of any saved pipeline, and then the request's own
     * @param snapshots by dataset, for each of the request's inputs
     */
    static TrainTask plan(TrainRequest request, List<Step> steps, Map<String, Snapshot> snapshots) {
        Snapshot snapshot = requireNonNull(snapshots.get(request.dataset()));
        Validation validation = requireNonNullElse(request.validation(), Validation.DEFAULT);

        Holdout holdout = validation.holdout();
        Plan plan = Plan.compile(snapshot.schema(), steps, holdout);
        Column label = plan.output().require(requireNonNull(request.label()), "label");
        if (plan.isFitted(label.name())) {
            throw invalid(
                    "Cannot predict '%s': a fitted step changes it, and predictions would not be in its own units. Leave it out of that step's 'columns'."
                            .formatted(label.name()));
        }
        Parameters parameters = new Parameters(request);
        checkLabel(label, parameters.used().get("objective"), request);
        FeatureChoice choice = FeatureChoice.of(request, plan, label);

        String other = validation.dataset();
        Snapshot validationSnapshot = other == null ? null : requireNonNull(snapshots.get(other));
        if (other != null) {
            checkValidationDataset(other, requireNonNull(validationSnapshot), steps, label, choice);
        } else if (holdout instanceof Holdout.None && parameters.earlyStoppingRounds() > 0) {
            throw invalid("'earlyStoppingRounds' needs validation rows, and this validation holds none out.");
        }
        if (validation.output() != null && validation.output().dataset().equals(request.dataset())) {
            throw invalid("'validation.output' would replace the training dataset. Give it another name.");
        }
        Device device = requireNonNullElse(request.device(), Device.AUTO);
        int workers = requireNonNullElse(request.workers(), 1);

        return new TrainTask(
                request,
                snapshot,
                validationSnapshot,
                holdout,
                label,
                choice.features(),
                choice.categorical(),
                parameters.used(),
                parameters.rounds(),
                parameters.earlyStoppingRounds(),
                device,
                workers,
                Stream.concat(parameters.warnings().stream(), choice.warnings().stream())
                        .toList());
    }

    private static void checkLabel(Column label, @Nullable Object objective, TrainRequest request) {
        if (label.type() == ColumnType.TIMESTAMP || label.type() == ColumnType.UNSUPPORTED) {
            throw invalid("Cannot predict '%s': its type is %s. Derive a number, a string or a boolean from it."
                    .formatted(label.name(), label.type()));
        }
        if (objective == null || Objectives.classifies(objective.toString())) {
            return;
        }
        if (label.type() == ColumnType.STRING) {
            throw invalid("Cannot use the objective %s: the label '%s' is a string. Leave the objective out, or cast"
                            .formatted(objective, label.name())
                    + " the label.");
        }
        Objectives.checkNoBinaryOptions(request, objective.toString());
    }

    private static void checkValidationDataset(
            String name, Snapshot snapshot, List<Step> steps, Column label, FeatureChoice choice) {
        String place = "the validation dataset '" + name + "'";
        Schema schema;
        try {
            schema = Plan.compile(snapshot.schema(), steps, new Holdout.All()).output();
        } catch (CoppiceException e) {
            throw new CoppiceException(e.code(), "Cannot apply the steps to " + place + ". " + e.getMessage(), e);
        }
        for (Column wanted :
                Stream.concat(choice.features().stream(), Stream.of(label)).toList()) {
            ColumnType found = schema.require(wanted.name(), place).type();
            if (found != wanted.type() && !(isNumber(found) && isNumber(wanted.type()))) {
                throw invalid("Column '%s' is %s in the training dataset, but %s in %s. Set its type in 'types'."
                        .formatted(wanted.name(), wanted.type(), found, place));
            }
        }
    }

    private static boolean isNumber(ColumnType type) {
        return type == ColumnType.INTEGER || type == ColumnType.DOUBLE;
    }

    private static CoppiceException invalid(String message) {
        return new CoppiceException(ErrorCode.INVALID_REQUEST, message);
    }
}
