/** Reads XGBoost, LightGBM, CatBoost and ONNX model files, trusting nothing in them. */
@NullMarked
package dev.coppice.lib.forest.format;

import org.jspecify.annotations.NullMarked;
