package dev.coppice.messages.training;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Threshold;
import dev.coppice.lib.model.Validation;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.table.Column;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A checked {@link TrainRequest}, with every default settled that does not depend on the rows.
 *
 * @param labels none for k-means
 * @param sides the other columns that training reads, by their names in the steps' output
 * @param categorical the features that are coded as categories
 * @param earlierCodes by feature, the categories of the model's earlier versions, in the order of their codes
 * @param earlyStoppingRounds 0 for none
 * @param fitsOnLabel whether a step is to be fitted on the label, so that rows may not be dealt into folds once encoded
 */
public record TrainPlan(
        TrainRequest request,
        Snapshot snapshot,
        @Nullable Snapshot validationSnapshot,
        @Nullable Snapshot testSnapshot,

        Holdout holdout,
        List<Column> labels,
        Map<SideColumn, String> sides,
        @Nullable ParentVersion parent,
        List<Column> features,
        List<String> categorical,
        Map<String, List<String>> earlierCodes,
        Map<String, Object> params,
        int rounds,
        int earlyStoppingRounds,
        Device device,
        int workers,
        boolean fitsOnLabel,
        List<String> warnings) {

    /** Up to so many rows times features, even two cores grow a tree sooner than a GPU has launched its kernels. */
    private static final long SMALL_TABLE_VALUES = 250_000;

    /** The dataset that the held-out rows are saved as, if any. */
    public @Nullable String heldOutDataset() {
        Validation validation = request.validation();
        return validation == null || validation.output() == null
                ? null
                : validation.output().dataset();
    }

    public boolean clusters() {
        return labels.isEmpty();
    }

    /** The first label of a task that does not {@link #clusters cluster}. */
    public Column requireLabel() {
        return labels.getFirst();
    }

    /** What is read of each row beside its features. {@code classes} are by their codes. */
    public Label label(@Nullable List<String> classes) {
        return new Label(labels.stream().map(Column::name).toList(), classes, sides);
    }

    public @Nullable String positiveClass() {
        return parent == null ? request.positiveClass() : parent.positiveClass();
    }

    public double threshold() {
        return request.threshold() instanceof Threshold.At(double probability)
                ? probability
                : requireNonNullElse(parent == null ? null : parent.threshold(), 0.5);
    }

    public TrainPlan withEarlierCodes(Map<String, List<String>> codes) {
        return with(holdout, testSnapshot, sides, features, codes, warnings);
    }

    public TrainPlan withHoldout(Holdout other) {
        return with(other, testSnapshot, sides, features, earlierCodes, warnings);
    }

    public TrainPlan withSide(SideColumn side, String column) {
        return with(holdout, testSnapshot, label(null).with(side, column).sides(), features, earlierCodes, warnings);
    }

    public TrainPlan withFeatures(List<Column> columns) {
        return with(holdout, testSnapshot, sides, columns, earlierCodes, warnings);
    }

    /** What its validation and its steps allow the default recipe, or {@code tune}, to do with the rows. */
    public RecipeRows allowedRows() {
        return fitsOnLabel ? RecipeRows.ENCODED_BY_LABEL : RecipeRows.allowedBy(request);
    }

    /** Null unless the default recipe applies. */
    public @Nullable RecipeRows recipeRows() {
        return RecipeRows.of(request) == null ? null : allowedRows();
    }

    /** The device for a job that grows thousands of trees on folds. Under {@code auto}, a small table has the CPU. */
    public Device deviceForFolds() {
        return device == Device.AUTO && snapshot.rows() * features.size() <= SMALL_TABLE_VALUES ? Device.CPU : device;
    }

    public TrainPlan withoutTest() {
        return with(holdout, null, sides, features, earlierCodes, warnings);
    }

    /** This plan without some of the default features. {@code reasons} names each, and says why. */
    public TrainPlan without(Map<String, String> reasons) {
        return with(
                holdout,
                testSnapshot,
                sides,
                features.stream()
                        .filter(column -> !reasons.containsKey(column.name()))
                        .toList(),
                earlierCodes,
                Stream.concat(warnings.stream(), reasons.values().stream()).toList());
    }

    private TrainPlan with(
            Holdout heldOut,
            @Nullable Snapshot test,
            Map<SideColumn, String> sideColumns,
            List<Column> columns,
            Map<String, List<String>> codes,
            List<String> allWarnings) {
        return new TrainPlan(
                request,
                snapshot,
                validationSnapshot,
                test,
                heldOut,
                labels,
                sideColumns,
                parent,
                columns,
                categorical.stream()
                        .filter(name -> columns.stream()
                                .anyMatch(column -> column.name().equals(name)))
                        .toList(),
                codes,
                params,
                rounds,
                earlyStoppingRounds,
                device,
                workers,
                fitsOnLabel,
                allWarnings);
    }

    /** This task on so many copies of its datasets. */
    public TrainPlan repeated(int times) {
        return on(
                snapshot.repeated(times),
                validationSnapshot == null ? null : validationSnapshot.repeated(times),
                testSnapshot == null ? null : testSnapshot.repeated(times));
    }

    /** This task on other rows, with no validation or test dataset. */
    public TrainPlan onlyOn(Snapshot rows) {
        return on(rows, null, null);
    }

    private TrainPlan on(Snapshot rows, @Nullable Snapshot validation, @Nullable Snapshot test) {
        return new TrainPlan(
                request,
                rows,
                validation,
                test,
                holdout,
                labels,
                sides,
                parent,
                features,
                categorical,
                earlierCodes,
                params,
                rounds,
                earlyStoppingRounds,
                device,
                workers,
                fitsOnLabel,
                warnings);
    }
}
