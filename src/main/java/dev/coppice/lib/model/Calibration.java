package dev.coppice.lib.model;

import java.util.List;

/**
 * The mapping that calibrated a classifier, and that its trees now hold: each margin times the slope, plus its intercept.
 * This is a stored format.
 */
public record Calibration(double slope, List<Double> intercepts) {
    /** The mapping of row-major margins. */
    public float[] apply(float[] margins) {
        float[] mapped = new float[margins.length];
        for (int i = 0; i < mapped.length; i++) {
            mapped[i] = (float) (slope * margins[i] + intercepts.get(i % intercepts.size()));
        }
        return mapped;
    }
}
