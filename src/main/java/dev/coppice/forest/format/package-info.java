/** Reads XGBoost and LightGBM model files, trusting nothing in them. */
@NullMarked
package dev.coppice.forest.format;

import org.jspecify.annotations.NullMarked;
