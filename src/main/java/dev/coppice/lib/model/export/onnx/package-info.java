/** Writes a model as ONNX: its pipeline, its predictor and its output stage, in standard operators alone. */
@NullMarked
package dev.coppice.lib.model.export.onnx;

import org.jspecify.annotations.NullMarked;
