package dev.coppice.lib.forest.format.onnx;

/** What is known of a tensor of the graph without running it. */
sealed interface Value permits Constant, Columns, Scores, Value.Label {
    /** A classifier's choice. It is not followed, since a label is chosen anew from the probabilities. */
    record Label() implements Value {}
}
