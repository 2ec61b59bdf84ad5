package dev.coppice.executor.evaluate;

import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.xgboost.Measure;
import dev.coppice.lib.xgboost.Predicted;
import dev.coppice.lib.xgboost.Scores;

/** What is kept of one version over all the rows, but not by segment. A classifier's residuals stay empty, as does a regression's calibration. */
public record VersionSums(Scores.Sums scores, CalibrationSums calibration, ResidualSums residuals) {
    /** The result takes over these sums' arrays. */
    public VersionSums plus(VersionSums other) {
        return new VersionSums(
                scores.plus(other.scores), calibration.plus(other.calibration), residuals.plus(other.residuals));
    }

    static final class Builder {
        private final Objectives.Kind kind;
        private final Scores scores;
        private final CalibrationSums calibration = CalibrationSums.empty();
        private ResidualSums residuals = ResidualSums.EMPTY;

        Builder(Measure measure) {
            kind = measure.kind();
            scores = new Scores(measure);
        }

        /** Every row has a label and finite predictions. */
        void add(Predicted rows) {
            if (rows.labels().length == 0) {
                return;
            }
            scores.add(rows);
            if (kind == Objectives.Kind.REGRESSION) {
                residuals = residuals.with(rows);
            } else {
                calibration.add(rows);
            }
        }

        VersionSums build() {
            return new VersionSums(scores.sums(), calibration, residuals);
        }
    }
}
