package dev.coppice.lib.xgboost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.lib.forest.Link;
import dev.coppice.lib.model.Calibration;
import dev.coppice.lib.model.PredictionIntervals;
import dev.coppice.lib.model.Threshold;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What is fitted to held-out predictions, on rows whose truth is known. */
class FittedOutputsTest {
    private static final Collective ALONE = Collective.join(null, 0);

    private final SplittableRandom random = new SplittableRandom(1);

    /** Rows whose true margins are {@code slope} times their own, plus the intercepts. */
    private List<Predicted> miscalibrated(int rows, double slope, double... intercepts) {
        int outputs = intercepts.length;
        float[] margins = new float[rows * outputs];
        float[] labels = new float[rows];
        for (int row = 0; row < rows; row++) {
            double[] shares = new double[Math.max(2, outputs)];
            for (int i = 0; i < outputs; i++) {
                margins[row * outputs + i] = (float) (3 + 2 * random.nextGaussian());
                shares[shares.length - outputs + i] = slope * margins[row * outputs + i] + intercepts[i];
            }
            new Link(Link.Kind.SOFTMAX, 1).apply(shares, 0, shares.length);
            for (double left = random.nextDouble() - shares[0]; left > 0; left -= shares[(int) labels[row]]) {
                labels[row]++;
            }
        }
        return List.of(new Predicted(margins, labels, null));
    }

    @Test
    void aCalibrationFindsTheTrueMapping() {
        Calibration binary = PlattScaling.fit(miscalibrated(20_000, 0.5, -4), 1, ALONE);
        Calibration three = PlattScaling.fit(miscalibrated(20_000, 1.5, 1, 0, -2), 3, ALONE);

        assertThat(binary.slope()).isCloseTo(0.5, within(0.04));
        assertThat(binary.intercepts().getFirst()).isCloseTo(-4, within(0.2));
        assertThat(three.slope()).isCloseTo(1.5, within(0.06));
        assertThat(three.intercepts().get(0) - three.intercepts().get(2)).isCloseTo(3, within(0.15));
    }

    @Test
    void aCalibrationStaysFiniteAndKeepsTheOrder() {
        Calibration separable = PlattScaling.fit(
                List.of(new Predicted(new float[] {-9, -8, 8, 9}, new float[] {0, 0, 1, 1}, null)), 1, ALONE);
        Calibration reversed = PlattScaling.fit(miscalibrated(2000, -1, 3), 1, ALONE);

        assertThat(separable.slope()).isBetween(1.0, 1.1);
        assertThat(reversed.slope()).isCloseTo(0.01, within(1e-9));
        assertThat(reversed.intercepts().getFirst()).isCloseTo(0, within(0.2));
    }

    @Test
    void aThresholdLiesBetweenTheRowsThatItParts() {
        List<Predicted> rows = List.of(new Predicted(
                new float[] {0.1f, 0.2f, 0.4f, 0.6f, 0.8f, 1},
                new float[] {0, 1, 0, 0, 1, 1},
                new float[] {1, 1, 1, 1, 1, 2}));

        assertThat(ThresholdSearch.find(new Threshold.MinPrecision(1), rows, ALONE))
                .isCloseTo(0.7, within(1e-3));
        assertThat(ThresholdSearch.find(new Threshold.MinPrecision(0.65), rows, ALONE))
                .isCloseTo(0.15, within(1e-3));
        assertThat(ThresholdSearch.find(new Threshold.MinRecall(0.76), rows, ALONE))
                .isCloseTo(0.15, within(1e-3));
        assertThat(ThresholdSearch.find(new Threshold.Maximize("f1"), rows, ALONE))
                .isCloseTo(0.7, within(1e-3));
    }

    /** With 39 rows, a coverage of 0.8 takes the fourth from each end, and a new row lies between them 32 times in 40. */
    @Test
    void intervalsFromFewRowsCoverTheirShareOnAverage() {
        double covered = 0;
        for (int trial = 0; trial < 2000; trial++) {
            float[] labels = new float[39];
            IntStream.range(0, 39).forEach(row -> labels[row] = random.nextFloat());
            PredictionIntervals intervals = new ConformalIntervals(
                            List.of(new Predicted(new float[39], labels, null)), 0.8, null, ALONE)
                    .intervals();
            covered += (intervals.upper(0) - intervals.lower(0)) / 2000;
        }

        assertThat(covered).isCloseTo(0.8, within(0.005));
    }

    @Test
    void aPredictionKeepsItsBandWhenItsLastDigitDiffers() {
        float[] predictions = new float[1600];
        float[] labels = new float[1600];
        for (int row = 0; row < 1600; row++) {
            float level = row < 800 ? 1 : 2;
            predictions[row] = row % 2 == 0 ? level : Math.nextUp(level);
            labels[row] = level + (row < 800 ? 1 : 100) * random.nextFloat();
        }

        PredictionIntervals intervals =
                new ConformalIntervals(List.of(new Predicted(predictions, labels, null)), 0.8, null, ALONE).intervals();

        assertThat(intervals.bands()).hasSize(2);
        assertThat(intervals.upper(1.000001)).isCloseTo(1.9, within(0.05));
        assertThat(intervals.upper(1.999999)).isCloseTo(92, within(5.0));
    }
}
