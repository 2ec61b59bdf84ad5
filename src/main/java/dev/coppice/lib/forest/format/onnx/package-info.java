/**
 * Reads an ONNX graph that is a tree ensemble. The graph is followed once, with symbols for its tensors: what it does to the
 * inputs is folded into the splits, and what it does to the scores into the leaves and the link. Any other operator is refused.
 */
@NullMarked
package dev.coppice.lib.forest.format.onnx;

import org.jspecify.annotations.NullMarked;
