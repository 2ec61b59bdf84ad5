package dev.coppice.driver.training;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.model.TrainedRows;
import dev.coppice.lib.model.Validation;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.messages.training.TrainPlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Narrows a job's validation rows to those that neither of two versions was trained on. */
final class UnseenRows {
    private final Snapshot snapshot;
    private final String dataset;
    private final Storage storage;
    private final Holdout own;

    /** By file: the rows that are left, or {@link Holdout.None}. */
    private final List<Holdout> left;

    /** {@code heldOut} is the holdout that the job settled on. */
    UnseenRows(TrainPlan trainPlan, Holdout heldOut, Storage storage) {
        this.storage = storage;
        Validation validation = requireNonNullElse(trainPlan.request().validation(), Validation.DEFAULT);
        snapshot = requireNonNullElse(trainPlan.validationSnapshot(), trainPlan.snapshot());
        dataset = requireNonNullElse(validation.dataset(), trainPlan.request().dataset());
        own = trainPlan.validationSnapshot() == null ? heldOut : new Holdout.All();
        left = new ArrayList<>(Collections.nCopies(snapshot.files().size(), own));
    }

    Snapshot snapshot() {
        return snapshot;
    }

    /** The rows of the file at this place in the snapshot. */
    Holdout holdout(int file) {
        return left.get(file);
    }

    /** Whether any validation row may have been removed. */
    boolean isNarrowed() {
        return left.stream().anyMatch(holdout -> !holdout.equals(own));
    }

    /**
     * Removes the rows that a job trained on.
     *
     * @param steps that job's
     * @param ownSteps those of the job whose validation rows these are
     */
    void remove(TrainedRows trained, List<Step> steps, List<Step> ownSteps) {
        Map<Long, Integer> places = new HashMap<>();
        IntStream.range(0, trained.files().size())
                .forEach(place -> places.put(trained.files().get(place).uri(), place));
        boolean byValues = trained.holdout() instanceof Holdout.Where
                || (trained.holdout() instanceof Holdout.Fraction split && split.groupBy() != null);
        for (int place = 0; place < left.size(); place++) {
            StoredFile file = snapshot.files().get(place).file();
            Integer named = places.get(TrainedRows.hash(file.location().uri()));
            Integer same =
                    named != null && isUnchanged(file, trained.files().get(named)) ? named : startsAs(file, trained);
            boolean overlaps = same != null
                    || named != null
                    || (trained.replaced() && trained.dataset().equals(dataset));
            if (!overlaps) {
                continue;
            }
            if (byValues) {
                narrow(place, trained.holdout().equals(own) && steps.equals(ownSteps), trained.holdout(), steps, 0);
            } else if (same != null && trained.holdout() instanceof Holdout.Fraction) {
                narrow(
                        place,
                        trained.holdout().equals(own) && same == place,
                        trained.holdout(),
                        List.of(),
                        same - place);
            } else if (same != null && trained.holdout() instanceof Holdout.Hashed) {
                narrow(
                        place,
                        trained.holdout().equals(own) && same == place && steps.equals(ownSteps),
                        trained.holdout(),
                        steps,
                        same - place);
            } else {
                left.set(place, new Holdout.None());
            }
        }
    }

    private void narrow(int place, boolean sameRows, Holdout other, List<Step> steps, int fileShift) {
        if (!sameRows && !(left.get(place) instanceof Holdout.None)) {
            left.set(place, new Holdout.Both(left.get(place), other, steps, fileShift));
        }
    }

    private static boolean isUnchanged(StoredFile file, TrainedRows.FileMark mark) {
        return file.location().isStored()
                || (file.bytes() == mark.bytes() && TrainedRows.hash(file.version()) == mark.version());
    }

    /** The place of the trained file that this one is a copy of, perhaps with more rows at its end. */
    private @Nullable Integer startsAs(StoredFile file, TrainedRows trained) {
        for (int place = 0;
                left.size() <= TrainedRows.MAX_SAMPLED_FILES
                        && place < trained.files().size();
                place++) {
            TrainedRows.FileMark mark = trained.files().get(place);
            if (mark.content() != null
                    && mark.bytes() <= file.bytes()
                    && mark.content() == TrainedRows.content(storage, file, mark.bytes())) {
                return place;
            }
        }
        return null;
    }
}
