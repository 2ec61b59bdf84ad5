package dev.coppice.lib.model;

import org.jspecify.annotations.Nullable;

/**
 * A feature's part in a model. This is a stored format.
 *
 * @param gain its splits' share of the training loss that all splits removed
 * @param meanAbsShap its mean absolute SHAP value on a sample of the training rows; older results have none
 */
public record Importance(
        String feature, double gain, long splits, @Nullable Double meanAbsShap) {}
